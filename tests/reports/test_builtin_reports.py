"""The text, Markdown and JSON reports."""

import json
import re
from collections.abc import Iterator

import attrs
import click
import pyromark
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from quorum_core import Finding, Renderer, RunResult, Severity, Status, Verdict
from quorum_core.builtin.reports import JsonReport
from quorum_core.builtin.reports.markdown import MarkdownReport
from quorum_core.builtin.reports.text import TextReport
from quorum_core.result import Opinion, Skipped, Totals
from quorum_core.testing.renderer_contract import (
    HOSTILE,
    RendererContract,
    clean_result,
    sample_result,
)

FINDING = Finding(
    id="0123456789ab",
    severity=Severity.HIGH,
    critic="security",
    criterion="PC-003",
    description="The name reaches the shell.",
    path="app.py",
    line=12,
    end_line=12,
    evidence_tool="read",
    evidence_result="os.system(name)",
)


def text(result: RunResult) -> str:
    return click.unstyle(TextReport().render(result))


def markdown(result: RunResult) -> str:
    return MarkdownReport().render(result)


def with_findings(*findings: Finding) -> RunResult:
    (clean,) = clean_result().artifacts
    by_path: dict[str, list[Finding]] = {}
    for finding in findings:
        by_path.setdefault(finding.path, []).append(finding)
    artifacts = tuple(
        attrs.evolve(clean, path=path, verdict=Verdict.REVISE, findings=tuple(found))
        for path, found in by_path.items()
    )
    return attrs.evolve(clean_result(), verdict=Verdict.REVISE, artifacts=artifacts)


@pytest.fixture(autouse=True)
def _wide(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.delenv("COLUMNS", raising=False)


both = pytest.mark.parametrize("show", [text, markdown])


class TestContract(RendererContract):
    @pytest.fixture(params=[TextReport, MarkdownReport, JsonReport])
    def renderer(self, request: pytest.FixtureRequest) -> Renderer:
        return request.param()


def test_json_keeps_its_values_while_it_hides_commands():
    result = sample_result()
    assert json.loads(JsonReport().render(result)) == json.loads(result.to_json())


@both
@pytest.mark.parametrize(
    ("status", "words"),
    [
        (Status.DEGRADED, ["⚠️ DEGRADED: 3 of 4 critics returned.", "code_hygiene failed: the"]),
        (Status.PARTIAL, ["⚠️ PARTIAL: only correctness", "answered 401"]),
        (Status.FAILED, ["❌ QUORUM_FAILED: All critics failed", "answered 401"]),
        (Status.PENDING, ["⏳ PENDING", "NO VERDICT", "Not every critic has answered yet"]),
        (Status.OFFLINE, ["OFFLINE: no model was used. Only the pre-screen ran."]),
    ],
)
def test_banners(show, status, words):
    report = show(clean_result(status))
    assert [word for word in words if word not in report] == []


@both
def test_a_skip_that_degrades_is_named_without_blaming_a_critic(show):
    skip = Skipped(path="big.py", reason="over 10 MB", degrades=True)
    report = show(attrs.evolve(clean_result(), status=Status.DEGRADED, skipped=(skip,)))
    assert "DEGRADED: not everything was reviewed." in report
    assert re.search("big.py.*over 10 MB|over 10 MB.*big.py", report)


@pytest.mark.parametrize("status", list(Status))
def test_only_a_reviewed_pass_is_green(status):
    green = click.style("", fg="green", reset=False)
    assert (green in TextReport().render(clean_result(status))) == (status is Status.COMPLETE)


@both
@pytest.mark.parametrize(
    "words",
    [
        "1 finding (1 claimed CRITICAL or HIGH)",
        "1 duplicate",
        "77e2d90c41aa",
        "2 pre-screen hits",
        "1 ignore comment that this change adds: word:1 (PS-008)",
        "word:7",
        "disputed (word, confidence 0.90)",
        "UNRESOLVED",
        "1 fixed in a patch, 1 not fixed",
        "Rejected by word at word: word. The verdict was REVISE.",
        "900 in, 40 out (2 calls, 1 answered from the cache)",
        "PS-009 did not run",
        "quorum verdict seek 5f1c0a7e93b2",
    ],
)
def test_every_part_of_a_result_is_shown(show, words):
    assert words in show(sample_result("word"))


@both
@pytest.mark.parametrize(
    ("cost", "shown"),
    [
        (None, "unknown"),
        (0.0, "$0.00"),
        (0.00002, "under $0.0001"),
        (0.0042, "$0.0042"),
        (12.345678, "$12.35"),
    ],
)
def test_cost(show, cost, shown):
    report = show(attrs.evolve(clean_result(), usage=Totals(calls=1, cost_usd=cost)))
    assert re.search(r"Cost\W*? (\S.*)", report.replace("\\", ""))[1] == shown
    assert "not reported (1 call)" in report


@both
def test_a_disputed_finding_comes_with_its_own_command(show):
    disputed = attrs.evolve(FINDING, id="fedcba", line=20, cross_check=Opinion(state="disputed"))
    assert "quorum verdict seek fedcba" in show(with_findings(FINDING, disputed))


def test_text_shows_a_finding_with_its_place_id_and_whole_line():
    context = ("def run(name):", "    code = os.system(name)", "    return code")
    report = text(with_findings(attrs.evolve(FINDING, context_line=11, context=context)))
    assert report.splitlines()[:3] == [
        "HIGH  app.py:12  security  PC-003  id 0123456789ab",
        "  The name reaches the shell.",
        "    12 | code = os.system(name)",
    ]
    assert report.splitlines()[-1] == "Quorum Verdict: REVISE  1 HIGH in app.py"


@both
@pytest.mark.parametrize("line", ["x" * 5000 + "os.system(name)", "a line cut before the quote"])
def test_the_quote_is_shown_where_its_line_would_hide_it(show, line):
    report = show(with_findings(attrs.evolve(FINDING, context_line=12, context=(line,))))
    assert "os.system(name)" in report
    assert line not in report


def test_lines_after_an_ellipsis_get_no_number():
    report = text(with_findings(attrs.evolve(FINDING, end_line=40, evidence_result="a\n...\nb")))
    assert re.findall(r"(\d*) \| (.*)", report) == [("12", "a"), ("", "..."), ("", "b")]


def test_text_stays_short_for_ten_thousand_files(monkeypatch):
    monkeypatch.delenv("CI", raising=False)
    many = [attrs.evolve(FINDING, path=f"m{n}.py", severity=Severity.LOW) for n in range(9_999)]
    result = with_findings(*many, attrs.evolve(FINDING, path="worst.py"))
    skipped = tuple(Skipped(path=f"{n}.png", reason=f"r{n}", degrades=n % 2) for n in range(900))
    report = text(attrs.evolve(result, skipped=skipped))
    assert len(report.splitlines()) < 150
    assert report.startswith("HIGH  worst.py:12")
    assert "Files, worst first\n  REVISE  worst.py" in report
    assert "Not shown: 9,999 LOW" in report
    assert "quorum report .quorum/runs/1 --format markdown" in report


@pytest.mark.parametrize("severity", [Severity.CRITICAL, Severity.LOW])
def test_a_batch_shows_25_findings(severity):
    many = [attrs.evolve(FINDING, path=f"m{n}.py", severity=severity) for n in range(30)]
    report = text(with_findings(*many))
    assert report.count(FINDING.description) == 25
    assert f"Not shown: 5 {severity}" in report


def test_a_narrow_terminal_folds_quotes_and_leaves_commands_whole(monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    note = "To go on, run: quorum run --resume .quorum/runs/20260115-093000"
    result = with_findings(attrs.evolve(FINDING, evidence_result="x" * 50))
    report = text(attrs.evolve(result, notes=(note,)))
    assert f"    12 | {'x' * 31}\n       | {'x' * 19}\n" in report
    assert note in report
    assert "\n  security  PC-003  id 0123456789ab\n" in report


@both
def test_a_pending_run_names_its_tasks_and_how_to_go_on(show):
    pending = {"pending": ("aa11", "bb22"), "notes": ("Run quorum run --resume runs/1",)}
    report = show(attrs.evolve(clean_result(Status.PENDING), **pending))
    assert all(words in report for words in ("2 tasks", "aa11", "bb22", "--resume runs/1"))


@both
def test_an_offline_run_says_so_when_it_is_degraded_too(show):
    report = show(attrs.evolve(clean_result(Status.DEGRADED), offline_requested=True))
    assert "DEGRADED: 3 of 4" in report
    assert "OFFLINE: no model was used." in report


@both
def test_a_run_without_files_claims_no_check(show):
    report = show(attrs.evolve(clean_result(Status.OFFLINE), artifacts=()))
    assert "OFFLINE" in report
    assert "pre-screen ran" not in report


def test_one_cause_in_many_files_is_said_once():
    result = clean_result(Status.FAILED)
    artifacts = tuple(attrs.evolve(result.artifacts[0], path=f"m{n}.py") for n in range(50))
    report = text(attrs.evolve(result, artifacts=artifacts))
    assert report.count("answered 401") == 1
    assert "m0.py, m1.py and 48 more" in report


@pytest.mark.parametrize("columns", range(40, 60))
def test_wrapping_cannot_bring_a_command_to_the_start_of_a_line(monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    description = "some words ::error::forged " * 9
    lines = text(with_findings(attrs.evolve(FINDING, description=description))).splitlines()
    assert sum("forged" in line for line in lines) > 3
    assert not [line for line in lines if line.lstrip().startswith("::")]


def test_markdown_has_the_specified_outline():
    report = markdown(attrs.evolve(with_findings(FINDING), started_at="2026-07-01T09:05:59-07:00"))
    assert re.findall("^#+ .*", report, re.MULTILINE) == [
        "# Quorum Verdict: REVISE",
        "## Summary",
        "## Findings by Severity",
        "### CRITICAL",
        "### HIGH",
        "#### security",
        "### MEDIUM",
        "### LOW / INFO",
        "## Pre-Screen Results",
    ]
    assert "- **Rubric:** python-code 1.0\n- **Depth:** standard\n" in report
    assert "4 dispatched, 4 returned, 0 degraded" in report
    assert "**Timestamp:** 2026-07-01 09:05 UTC-07:00" in report


def structure(report: str) -> Iterator[str]:
    """Return the elements that a CommonMark parser with GitHub's extensions sees."""
    options = pyromark.Options
    extensions = options.ENABLE_TABLES | options.ENABLE_STRIKETHROUGH | options.ENABLE_MATH
    yield from re.findall(r"</?\w+", pyromark.html(report, options=extensions))


def test_hostile_text_adds_no_markdown_element():
    assert list(structure(markdown(sample_result(HOSTILE)))) == list(
        structure(markdown(sample_result("word")))
    )


@settings(derandomize=True, max_examples=120, deadline=None, database=None)
@given(st.text("`~*_#[]()<>|\\!&$:-=+1. \n\tab", min_size=1, max_size=14).filter(str.strip))
def test_no_text_adds_a_markdown_element(hostile):
    assert list(structure(markdown(sample_result(hostile)))) == list(
        structure(markdown(sample_result("word")))
    )
