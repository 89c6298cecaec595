"""`review(earlier=...)`: which finding is an earlier one again, and when its waiver holds."""

import random

import attrs
import pytest

from quorum_core import EarlierFinding, review
from quorum_core.testing import ScriptedModel, finding
from support.changes import GUARD, make_shop, remove_guard, review_change

LINES = [f"step_{number} = work({number})" for number in range(1, 21)]


def waived(found):
    fields = attrs.fields_dict(EarlierFinding).keys() - {"waiver"}
    return EarlierFinding(waiver="It is fine.", **{name: getattr(found, name) for name in fields})


def about(first, last, lines=LINES, **fields):
    return finding("\n".join(lines[first - 1 : last]), **fields)


def reviewed(*findings, earlier=()):
    model = ScriptedModel(lambda task: list(findings))
    return review_change(model, depth="quick", cache=False, earlier=earlier, fail_on="HIGH")


@pytest.fixture
def steps(project):
    project.commit()
    project.write("steps.py", "\n".join(LINES) + "\n")
    return project


def test_a_waiver_holds_exactly_while_its_lines_are_unchanged_and_quoted(steps):
    earlier = [waived(reviewed(about(8, 10)).findings[0])]
    chance, outcomes = random.Random(5), set()
    for _ in range(30):
        lines, edited = list(LINES), chance.randint(4, 14)
        lines[edited - 1] += " + 1"
        steps.write("steps.py", "\n" * chance.randint(0, 3) + "\n".join(lines) + "\n")
        first = chance.randint(4, 11)
        last = first + chance.randint(0, 6)
        quoted = set(range(first, last + 1))
        holds = edited not in (8, 9, 10) and bool(quoted & {8, 9, 10})
        holds = holds and len(quoted - {8, 9, 10}) <= 3

        result = reviewed(about(first, last, lines, description="Other words."), earlier=earlier)

        assert result.exit_code == (0 if holds else 2), (edited, first, last)
        outcomes.add(holds)
    assert outcomes == {True, False}


@pytest.mark.parametrize(
    ("later", "holds"),
    [
        ({"description": "Said quite differently."}, True),
        ({"severity": "MEDIUM"}, True),
        ({"severity": "CRITICAL"}, False),
        ({"description": "This is a path traversal."}, False),
        ({"rubric_criterion": "PC-002"}, True),
        ({"rubric_criterion": "PC-002", "description": "Said quite differently."}, False),
    ],
)
def test_a_waiver_is_for_one_concern_up_to_one_severity(steps, later, holds):
    first = about(8, 8, rubric_criterion="PC-001", description="This allows SQL injection.")
    earlier = [waived(reviewed(first).findings[0])]
    assert earlier[0].criterion == "PC-001"
    (artifact,) = reviewed(first | later, earlier=earlier).artifacts
    assert [found.reason for found in artifact.suppressed] == ["waived: It is fine."] * holds
    assert len(artifact.findings) == (not holds)


def test_a_waiver_does_not_pass_to_a_known_neighbour_when_its_own_finding_is_gone(steps):
    slow, wrong = about(8, 8, description="It is slow."), about(8, 8, description="A wrong total.")
    by_words = {found.description: waived(found) for found in reviewed(slow, wrong).findings}
    neighbour = attrs.evolve(by_words["A wrong total."], waiver=None)
    for left in (wrong, slow):
        result = reviewed(left, earlier=[by_words["It is slow."], neighbour])
        assert [found.earlier_id for found in result.findings] == [neighbour.id] * (left is wrong)


def test_a_waiver_of_removed_text_holds(project):
    remove_guard(make_shop(project))
    (found,) = reviewed(finding(GUARD)).findings
    assert found.side == "base"
    assert reviewed(finding(GUARD), earlier=[waived(found)]).exit_code == 0


def test_a_waived_credential_does_not_cover_its_successor(project):
    def with_password(password, earlier=()):
        project.write("settings.py", f'password = "{password}"\n')
        return review(diff="HEAD", offline=True, earlier=earlier, fail_on="LOW").findings

    project.commit()
    earlier = [waived(found) for found in with_password("Zq7" + "vK2mXw9pLr4T")]
    assert earlier
    assert with_password("Zq7" + "vK2mXw9pLr4T", earlier) == ()
    assert with_password("Hd6" + "JfG1aUe5oWiB", earlier)
