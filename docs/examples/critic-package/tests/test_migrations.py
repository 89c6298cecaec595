from pathlib import Path

import pytest

from quorum_core import Artifact, Rubric, review
from quorum_core.testing import CodeCriticContract, ScriptedModel, finding
from quorum_migrations.destructive import DestructiveSql

SAMPLE = (Path(__file__).parents[1] / "sample" / "0007_contact.sql").read_bytes()


class TestContract(CodeCriticContract):
    @pytest.fixture
    def critic(self):
        return DestructiveSql()

    @pytest.fixture
    def faulty(self):
        return Artifact.from_bytes("a.sql", SAMPLE)

    @pytest.fixture
    def clean(self):
        return Artifact.from_bytes("a.sql", b"ALTER TABLE orders ADD COLUMN note text;\n")


@pytest.mark.parametrize(
    ("sql", "lines"),
    [
        ("SELECT 1;\ndrop\n  table orders;\nTRUNCATE carts;", [2, 4]),
        ("/* DROP TABLE a;\n */ INSERT INTO log VALUES ('it''s no DROP TABLE');", []),
        ("SELECT TRUNCATE(price, 2) FROM orders;", []),
    ],
)
def test_only_statements_count(sql, lines):
    artifact = Artifact.from_bytes("a.sql", sql.encode())
    claims = DestructiveSql().review(artifact, Rubric(name="none", criteria=()))
    assert [claim.line for claim in claims] == lines


def test_both_critics_join_a_review(project):
    project.write("a.sql", SAMPLE)
    found = [finding("ADD COLUMN contact text NOT NULL", description="Old rows have no value.")]
    model = ScriptedModel(lambda task: found if task.critic == "migrations" else [])

    critics = ["migrations", "destructive-sql"]
    result = review("a.sql", model="scripted", plugins=[model], critics=critics)

    reported = [(each.critic, each.line) for each in result.findings]
    assert reported == [("destructive-sql", 4), ("migrations", 2)]
