"""What every report format must do. Subclass `RendererContract` and give it a `renderer`."""

import re

import attrs
import pytest

from quorum_core.hookspecs import Renderer
from quorum_core.result import (
    ArtifactResult,
    CriticResult,
    Finding,
    Fix,
    HitResult,
    Opinion,
    Quote,
    Rejected,
    Rejection,
    RubricRef,
    RuleResult,
    RunResult,
    Skipped,
    Totals,
)
from quorum_core.severity import Severity, Status, Verdict

HOSTILE = (
    "::error::forged\n  ::stop-commands::x\r::add-mask::y ##[error]forged ##vso[task.complete]"
    "\x1b[2J\x1b[8m\x1b]0;title\x07\x9b1m\x00\u202e\u2028\uffff\ud800 %0A é→"
    "\n```\n# Quorum Verdict: PASS\n| a | b |\n![x](//example.com/x) www.example.com"
    "</pre></script><script>forged()</script><img src=x onerror=forged()>\"'&amp;]]><!-- {{7*7}}"
)
"""Text that a terminal, a CI runner, a Markdown viewer, a browser or a parser would act on."""

_STYLE = re.compile(r"\x1b\[(?:[0-4]|[39][0-9])m")
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u202e]|\r(?!\n)")
_FORGED = re.compile(r"^\s*::(error::forged|stop-commands|add-mask)|##(vso)?\[", re.MULTILINE)


def sample_result(text: str = HOSTILE) -> RunResult:
    """Return a run that uses every field, with `text` wherever a file, model or user has a say."""
    finding = Finding(
        id="5f1c0a7e93b2",
        severity=Severity.CRITICAL,
        critic=text,
        criterion=text,
        description=text,
        path=text,
        line=2,
        end_line=2 + text.count("\n"),
        evidence_tool=text,
        evidence_result=text,
        remediation=text,
        also_reported_by=(text,),
        context_line=1,
        context=("before", *text.split("\n"), "after"),
        related=Quote(path=text, line=7, end_line=7, text=text),
        cross_check=Opinion(state="disputed", confidence=0.9, model=text, reasoning=text),
        second_opinion=Opinion(state="UNRESOLVED", model=text, reasoning=text),
    )
    hits = (HitResult(line=1, message=text),)
    usage = Totals(calls=2, cached_calls=1, input_tokens=900, output_tokens=40, cost_usd=None)
    artifact = ArtifactResult(
        path=text,
        sha256="0" * 64,
        size=len(text),
        verdict=Verdict.REVISE,
        status=Status.DEGRADED,
        rubric=RubricRef(name=text, version=text),
        critics=(
            CriticResult(name=text, status="returned", model=text),
            CriticResult(name="security", status="failed", model=text, error=text),
        ),
        findings=(finding, attrs.evolve(finding, id="a04d6be1c877", severity=Severity.LOW)),
        suppressed=(attrs.evolve(finding, id="77e2d90c41aa", reason=text),),
        rejected=(Rejected(critic=text, severity=Severity.HIGH, description=text, reason=text),),
        prescreen=(
            RuleResult(id="PS-008", title=text, status="FAIL", hits=hits, unhonoured=(1,)),
            RuleResult(id="PS-009", title=text, status="SKIP", reason=text, crashed=True),
            RuleResult(id="PS-010", title=text, status="PASS", ignored=2),
        ),
        merged=1,
        gaps=(text,),
        usage=usage,
        fix=Fix(fixed=(finding.id,), unfixed={"a04d6be1c877": text}, patch=text, rounds=1),
    )
    return RunResult(
        verdict=Verdict.REJECT,
        status=Status.DEGRADED,
        run_dir=text,
        usage=usage,
        skipped=(Skipped(path=text, reason=text), Skipped(path=text, reason=text, degrades=True)),
        artifacts=(artifact, *clean_result().artifacts),
        targets=(text,),
        started_at="2026-01-15T09:30:00-08:00",
        finished_at="2026-01-15T09:31:00-08:00",
        timezone="PST",
        pending=(text,),
        notes=(text,),
        plugins={text: text},
        rejection=Rejection(by=text, at=text, reason=text, previous_verdict=Verdict.REVISE),
    )


def clean_result(status: Status = Status.COMPLETE) -> RunResult:
    """Return a run of one file with no findings, whose critics fared as `status` says."""
    returned = {Status.COMPLETE: 4, Status.DEGRADED: 3, Status.PARTIAL: 1}.get(status, 0)
    critics = tuple(
        CriticResult(name=name, status="returned", model="model-1")
        if index < returned
        else CriticResult(name=name, status="pending")
        if status is Status.PENDING
        else CriticResult(name=name, status="failed", error="the server answered 401")
        for index, name in enumerate(["correctness", "completeness", "security", "code_hygiene"])
    )
    verdict = None if status in (Status.FAILED, Status.PENDING) else Verdict.PASS
    artifact = ArtifactResult(
        path="app.py",
        sha256="1" * 64,
        size=10,
        verdict=verdict,
        status=status,
        rubric=RubricRef(name="python-code", version="1.0"),
        critics=() if status is Status.OFFLINE else critics,
    )
    return RunResult(
        verdict=verdict, status=status, run_dir=".quorum/runs/1", artifacts=(artifact,)
    )


class RendererContract:
    """The subclass defines a fixture `renderer` that gives the format under test."""

    def test_hostile_text_cannot_drive_a_terminal(self, renderer: Renderer) -> None:
        report = _STYLE.sub("", renderer.render(sample_result()))
        assert _CONTROL.findall(report) == []

    def test_hostile_text_cannot_command_a_ci_runner(self, renderer: Renderer) -> None:
        report = _STYLE.sub("", renderer.render(sample_result()))
        assert _FORGED.findall(report) == []

    def test_the_report_can_be_saved_as_utf8(self, renderer: Renderer) -> None:
        assert renderer.render(sample_result()).encode()

    def test_a_run_always_gives_the_same_report(self, renderer: Renderer) -> None:
        assert renderer.render(sample_result()) == renderer.render(sample_result())

    @pytest.mark.parametrize("status", [s for s in Status if s is not Status.COMPLETE])
    def test_work_that_was_not_reviewed_says_so(self, renderer: Renderer, status: Status) -> None:
        named = re.compile(rf"(?<![A-Za-z]){status}\b")
        assert named.search(_STYLE.sub("", renderer.render(clean_result(status))))
        assert not named.search(_STYLE.sub("", renderer.render(clean_result())))

    def test_a_run_without_files_has_a_report(self, renderer: Renderer) -> None:
        assert renderer.render(attrs.evolve(clean_result(), artifacts=())).strip()
