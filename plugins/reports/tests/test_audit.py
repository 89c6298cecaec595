import csv
import io

import attrs
import pytest

from quorum_core.testing.renderer_contract import clean_result, sample_result
from quorum_reports.audit import AuditDetail, AuditSummary


def rows(renderer, result):
    return list(csv.DictReader(io.StringIO(renderer.render(result)), strict=True))


def test_a_row_for_each_file_and_totals_that_agree():
    detail = rows(AuditDetail(), sample_result())
    (total,) = rows(AuditSummary(), sample_result())
    assert [row["sha256"] for row in detail] == ["0" * 64, "1" * 64]
    assert (total["files"], total["skipped"], total["verdict"]) == ("2", "2", "REJECT")
    for column in ("size_bytes", "calls", "input_tokens", "output_tokens", "findings", "critical"):
        assert int(total[column]) == sum(int(row[column]) for row in detail) > 0


def test_an_unknown_cost_is_not_zero():
    assert [row["cost_usd"] for row in rows(AuditDetail(), sample_result())] == ["unknown", "0.0"]
    assert rows(AuditSummary(), sample_result())[0]["cost_usd"] == "unknown"


@pytest.mark.parametrize(
    ("path", "cell"),
    [
        *((f"{sign}1+1.py", f"'{sign}1+1.py") for sign in ("=", "+", "-", "@", "\t=", " =")),
        ('a,"b".py', 'a,"b".py'),
        ("a\n=1.py", r"a\n=1.py"),
        ("\r=1.py", r"\r=1.py"),
    ],
)
def test_a_path_is_never_a_formula(path, cell):
    result = clean_result()
    result = attrs.evolve(result, artifacts=(attrs.evolve(result.artifacts[0], path=path),))
    assert [row["path"] for row in rows(AuditDetail(), result)] == [cell]
