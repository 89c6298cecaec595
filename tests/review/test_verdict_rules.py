"""The pure rules behind verdicts and statuses, as tables."""

import itertools

import pytest

from quorum_core import Finding, Severity, Status, Verdict
from quorum_core.result import ArtifactResult, CriticResult, RubricRef, Skipped
from quorum_core.reviewing.verdict import (
    VerdictRule,
    VerdictRules,
    artifact_status,
    combine,
    verdict_under,
)

RULES = VerdictRules(
    rules=(
        VerdictRule(severity=Severity.CRITICAL, verdict="REVISE"),
        VerdictRule(severity=Severity.HIGH, at_least=3, verdict="REVISE"),
        VerdictRule(severity=Severity.LOW, verdict="PASS_WITH_NOTES"),
    )
)
RETURNED = (CriticResult(name="critic", status="returned"),)


def found(severity, critic):
    texts = dict.fromkeys(("id", "description", "path", "evidence_tool", "evidence_result"), "x")
    return Finding(severity=Severity(severity), critic=critic, line=1, end_line=1, **texts)


@pytest.mark.parametrize(
    ("own", "related", "verdict"),
    [
        ("", "", "PASS"),
        ("", "HIGH", "PASS_WITH_NOTES"),
        ("INFO", "HIGH HIGH", "PASS_WITH_NOTES"),
        ("LOW", "MEDIUM", "PASS_WITH_NOTES"),
        ("LOW", "HIGH", "REVISE"),
        ("LOW", "HIGH LOW", "REVISE"),
        ("HIGH", "LOW", "PASS_WITH_NOTES"),
        ("", "HIGH HIGH HIGH", "REVISE"),
        ("", "CRITICAL", "REVISE"),
    ],
)
def test_a_serious_relationship_finding_raises_the_verdict_in_any_order(own, related, verdict):
    alone = [found(severity, "security") for severity in own.split()]
    pairs = [found(severity, "cross_consistency") for severity in related.split()]
    assert {RULES.verdict(order) for order in itertools.permutations(alone + pairs)} == {verdict}
    assert RULES.verdict(alone, [finding.severity for finding in pairs]) == verdict


@pytest.mark.parametrize(
    ("critics", "offline", "has_gaps", "status"),
    [
        ("returned pending failed", False, True, "PENDING"),
        ("returned returned", False, True, "DEGRADED"),
        ("returned", True, True, "DEGRADED"),
        ("returned", True, False, "OFFLINE"),
        ("", False, False, "COMPLETE"),
    ],
)
def test_the_status_of_a_file(critics, offline, has_gaps, status):
    results = [CriticResult(name="critic", status=state) for state in critics.split()]
    assert artifact_status(results, offline=offline, has_gaps=has_gaps) == status


@pytest.mark.parametrize(
    ("status", "verdict", "given"),
    [
        ("FAILED", "REVISE", None),
        ("PENDING", "PASS_WITH_NOTES", None),
        ("PENDING", "REVISE", "REVISE"),
        ("PARTIAL", "PASS", "PASS"),
    ],
)
def test_a_verdict_is_withheld_unless_the_status_supports_it(status, verdict, given):
    assert verdict_under(Status(status), Verdict(verdict)) == given


def artifact(status, verdict=None, critics=RETURNED):
    return ArtifactResult(
        path="x",
        sha256="",
        rubric=RubricRef(name="x", version=""),
        status=Status(status),
        verdict=verdict and Verdict(verdict),
        critics=critics,
    )


PASSED, FAILED = artifact("COMPLETE", "PASS"), artifact("FAILED")


@pytest.mark.parametrize(
    ("artifacts", "degrading", "expected"),
    [
        ([PASSED, artifact("COMPLETE", "REVISE")], False, ("REVISE", "COMPLETE")),
        ([PASSED], True, ("PASS", "DEGRADED")),
        ([], False, (None, "DEGRADED")),
        ([PASSED, FAILED], False, ("PASS", "DEGRADED")),
        ([artifact("PARTIAL", "PASS"), FAILED], False, ("PASS", "PARTIAL")),
        ([FAILED, FAILED], False, (None, "FAILED")),
        ([FAILED, artifact("COMPLETE", "PASS", ())], False, (None, "FAILED")),
        ([artifact("FAILED", None, ())], False, (None, "FAILED")),
    ],
)
def test_a_batch_takes_its_worst_and_is_pending_while_anything_is(artifacts, degrading, expected):
    skipped = [Skipped(path="y", reason="", degrades=d) for d in (False, degrading)]
    assert combine(artifacts, skipped) == expected
    blocking = "REVISE" if expected[0] == "REVISE" else None
    assert combine(artifacts, skipped, pending=True) == (blocking, "PENDING")
