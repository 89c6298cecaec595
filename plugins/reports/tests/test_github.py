import attrs
import pytest

from quorum_core import Severity, Status
from quorum_core.testing.renderer_contract import clean_result, sample_result
from quorum_reports.github import GithubReport


def commands(result):
    lines = GithubReport().render(result).splitlines()
    return [line for line in lines if line.lstrip().startswith("::")]


def test_an_annotation_escapes_its_properties_and_message(run_with):
    (line,) = commands(run_with({"path": "a,b:c%\n.py", "description": "100%\n::error::x, y"}))
    assert line == (
        "::error file=a%2Cb%3Ac%25%0A.py,line=2,endLine=2,title=HIGH security PC-003"
        "::100%25%0A::error::x, y%0A> word%0AFor a second opinion: quorum verdict seek id0"
    )


def test_the_worst_come_first(run_with):
    lines = commands(run_with(*({"severity": severity} for severity in Severity)))
    levels = [line.split()[0] for line in lines]
    assert levels == ["::error", "::error", "::warning", "::notice", "::notice"]
    assert "title=CRITICAL" in lines[0]


def test_hostile_text_adds_no_command_and_the_status_leads():
    status, *findings = commands(sample_result())
    assert status.startswith("::error title=Quorum Verdict%3A REJECT (DEGRADED)::")
    assert len(findings) == 2


@pytest.mark.parametrize("status", list(Status))
def test_what_was_not_reviewed_is_an_error(status):
    levels = [line.split()[0] for line in commands(clean_result(status))]
    assert levels == ([] if status is Status.COMPLETE else ["::error"])


def test_a_chosen_offline_run_is_a_notice():
    (line,) = commands(attrs.evolve(clean_result(Status.OFFLINE), offline_requested=True))
    assert line.startswith("::notice ")


@pytest.fixture
def summary(project, monkeypatch):
    file = project.write("summary.md", "Earlier\n")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(file))
    return file


def test_the_step_summary_is_appended(summary, run_with):
    commands(run_with({}))
    assert summary.read_text("utf-8").startswith("Earlier\n# Quorum Verdict: REVISE\n")


def test_the_step_summary_is_cut_to_githubs_limit(summary, run_with):
    commands(run_with(*[{"description": "é" * 3000}] * 200))
    assert 900_000 < summary.stat().st_size < 1024 * 1024
    assert summary.read_text("utf-8").endswith("gives the whole report.\n")


def test_an_unwritable_step_summary_loses_no_annotation(summary, run_with):
    summary.unlink()
    summary.mkdir()
    finding, warning = commands(run_with({}))
    assert finding.startswith("::error file=app.py")
    assert "Could not write to GITHUB_STEP_SUMMARY" in warning
