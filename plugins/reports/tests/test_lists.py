"""The formats that are only a list of entries: GitLab's Code Quality, and reviewdog's."""

import json
from html import unescape

import attrs
import pyromark
import pytest

from quorum_core import Severity, Status
from quorum_core.result import Quote, Skipped
from quorum_core.testing.renderer_contract import clean_result, sample_result
from quorum_reports.codequality import CodeQualityReport
from quorum_reports.rdjson import RdjsonReport

UNREVIEWED = [status for status in Status if status is not Status.COMPLETE]


def entries(result):
    return json.loads(CodeQualityReport().render(result))


def diagnostics(result):
    return json.loads(RdjsonReport().render(result))["diagnostics"]


def test_a_finding_has_the_fields_that_gitlab_reads(run_with):
    (entry,) = entries(run_with({"description": "Two\nlines."}))
    assert len(entry.pop("fingerprint")) == 64
    assert entry == {
        "description": "Two lines. (id id0)",
        "check_name": "PC-003",
        "severity": "critical",
        "location": {"path": "app.py", "lines": {"begin": 2}},
    }


def test_a_finding_has_the_fields_that_reviewdog_reads(run_with):
    related = Quote(path="spec.md", line=7, end_line=8, text="a\nb")
    (found,) = diagnostics(run_with({"end_line": 4, "related": related}))
    assert "quorum verdict seek id0" in found.pop("message")
    other = {"path": "spec.md", "range": {"start": {"line": 7}, "end": {"line": 8}}}
    assert found == {
        "location": {"path": "app.py", "range": {"start": {"line": 2}, "end": {"line": 4}}},
        "severity": "ERROR",
        "related_locations": [{"location": other}],
    }


def test_severities_keep_their_order(run_with):
    result = run_with(*({"severity": severity} for severity in Severity))
    gitlab = ["blocker", "critical", "major", "minor", "info"]
    assert [entry["severity"] for entry in entries(result)] == gitlab
    reviewdog = ["ERROR", "ERROR", "WARNING", "INFO", "INFO"]
    assert [found["severity"] for found in diagnostics(result)] == reviewdog


def test_fingerprints_differ_even_if_ids_do_not(run_with):
    result = run_with({})
    twice = attrs.evolve(result, artifacts=result.artifacts * 2, status=Status.DEGRADED)
    assert len({entry["fingerprint"] for entry in entries(twice)}) == 3


def test_a_finding_is_new_to_gitlab_only_if_its_severity_changes(run_with):
    changes = [{}, {"line": 9, "description": "Reworded."}, {"severity": Severity.CRITICAL}]
    first, moved, worse = (entries(run_with(change))[0]["fingerprint"] for change in changes)
    assert first == moved
    assert first != worse


def test_only_a_clean_review_is_an_empty_list():
    assert entries(clean_result()) == []
    assert diagnostics(clean_result()) == []
    offline = attrs.evolve(clean_result(Status.OFFLINE), offline_requested=True)
    assert [entry["severity"] for entry in entries(offline)] == ["info"]
    assert [found["severity"] for found in diagnostics(offline)] == ["INFO"]


@pytest.mark.parametrize("status", UNREVIEWED)
@pytest.mark.parametrize("place", ["app.py", "."])
def test_an_incomplete_review_is_an_entry_of_the_worst_severity(status, place):
    result = clean_result(status)
    if place == ".":
        result = attrs.evolve(result, artifacts=())
    (entry,), (found,) = entries(result), diagnostics(result)
    assert (entry["severity"], entry["location"]["path"]) == ("blocker", place)
    assert (found["severity"], found["location"]["path"]) == ("ERROR", place)
    assert "not complete" in entry["description"]
    assert "not complete" in found["message"]


def test_the_same_gap_on_the_target_branch_does_not_hide_this_one():
    skipped = (Skipped(path="big.py", reason="too large", degrades=True),)
    first = attrs.evolve(clean_result(), status=Status.DEGRADED, skipped=skipped)
    (old,), (new,) = entries(first), entries(attrs.evolve(first, run_dir=".quorum/runs/2"))
    assert new["location"]["path"] == "big.py"
    assert old["fingerprint"] != new["fingerprint"]


def test_hostile_text_is_a_code_block_in_a_comment():
    found = diagnostics(sample_result("/close\n@all\n```\n<img src=x>\n\n[a](//example.com)"))
    assert len(found) == 3
    for message in (each["message"] for each in found):
        heading, _, block = pyromark.html(message).partition("<pre><code>")
        assert "@all" not in heading
        assert "<" not in block.removesuffix("</code></pre>\n")
        assert "<img src=x>" in unescape(block)
        assert "\n/" not in message
