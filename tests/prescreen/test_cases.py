"""The edge cases of tests/cases/prescreen, row by row."""

import csv
from pathlib import Path

import pytest

from quorum_core import Artifact
from quorum_core.config.settings import Settings
from quorum_core.registry import Registry
from quorum_core.screen.screener import Screener

CASES = Path(__file__).parent.parent / "cases" / "prescreen"
ROWS = list(csv.DictReader((CASES / "expected.tsv").read_text().splitlines(), delimiter="\t"))
SCREENER = Screener(Registry(), Settings())


def result_of(file, rule):
    artifact = Artifact.from_bytes(file, (CASES / file).read_bytes(), CASES)
    results = SCREENER.screen(artifact).rules
    assert not [result for result in results if result.crashed]
    return next(result for result in results if result.id == rule)


@pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{row['file']}-{row['check']}")
def test_row(row, recwarn):
    result = result_of(row["file"], row["check"])
    if "SKIP naming the version" in row["why"] and result.status == "SKIP":
        assert "3.12" in result.reason
    else:
        assert result.status == row["status"], row["why"]
    assert not recwarn.list


@pytest.mark.parametrize(
    ("file", "rule", "line"),
    [
        ("ws/formfeed.py", "PS-008", 4),
        ("yaml/k8s_multi_bad.yaml", "PS-005", 4),
        ("enc/utf16.ps1", "PS-002", 2),
        ("enc/cp1252.json", "PS-004", 2),
        ("ws/mixed.txt", "PS-009", 2),
    ],
)
def test_line(file, rule, line):
    assert [hit.line for hit in result_of(file, rule).hits] == [line]
