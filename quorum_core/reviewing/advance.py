"""The pure heart of a review: a snapshot and the answers so far give more tasks or the result."""

import collections
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

import attrs

from quorum_core.result import ArtifactResult, CriticResult, Finding, RubricRef, RuleResult
from quorum_core.reviewing.baseline import Baseline
from quorum_core.reviewing.consult import Returned, consult
from quorum_core.reviewing.evidence import Grounded
from quorum_core.reviewing.merge import merge
from quorum_core.reviewing.prompts import Question
from quorum_core.reviewing.source import Source
from quorum_core.reviewing.verdict import VerdictRules, artifact_status, verdict_under
from quorum_core.rubric import Rubric
from quorum_core.severity import Status
from quorum_core.task import Failure, Outcomes, Step, digest

if TYPE_CHECKING:
    from quorum_core.opinion.standing import Standing

PRE_EXISTING = "pre-existing"
_CONTEXT_LINES = 2


@attrs.frozen(kw_only=True)
class Grading:
    """What decides, for a whole run, which findings count and what they add up to."""

    rules: VerdictRules
    baseline: Baseline
    offline: bool
    standings: "Mapping[str, Standing]" = attrs.field(factory=dict)
    apply_dismissals: bool = False


@attrs.frozen(kw_only=True)
class PreparedFile:
    """Everything about one artifact that needed the disk or a program."""

    source: Source
    sha256: str
    size: int
    guessed_encoding: str | None = None
    rubric: Rubric
    prescreen: tuple[RuleResult, ...]
    grading: Grading
    certain: tuple[Grounded, ...] = ()
    """Findings that no critic has a say in, such as the pre-screen's."""
    settled: Mapping[str, Returned | Failure] = attrs.field(factory=dict)
    """The critics that ask no model, or cannot."""
    questions: tuple[Question, ...] = ()
    gaps: tuple[str, ...] = ()
    unsafe: bool = False
    """Masking failed, so nothing of the text may be sent or shown."""


def advance(snapshot: PreparedFile, outcomes: Outcomes) -> Step[ArtifactResult]:
    steps = [consult(question, outcomes) for question in snapshot.questions]
    parts: dict[str, list[tuple[Question | None, Step[Returned | Failure | None]]]] = {}
    for question, step in zip(snapshot.questions, steps, strict=True):
        parts.setdefault(question.task.critic, []).append((question, step))
    for name, outcome in snapshot.settled.items():
        parts.setdefault(name, []).append((None, Step(outcome)))
    critics = tuple(_critic_result(name, asked) for name, asked in parts.items())
    values = [step.value for asked in parts.values() for _, step in asked]
    returned = [value for value in values if isinstance(value, Returned)]

    grounded = [*snapshot.certain, *(f for r in returned for f in r.findings)]
    merged = merge(_with_known_criterion(finding, snapshot.rubric) for finding in grounded)
    identified = _identify(merged, snapshot.grading)
    partners = {question.left_to for question in snapshot.questions}
    findings = [finding for finding in identified if finding.path not in partners]
    counted = tuple(finding for finding in findings if finding.reason is None)
    elsewhere = tuple(f.severity for f in identified if f.path in partners and f.reason is None)

    gaps = (*snapshot.gaps, *(r.gap for r in returned if r.gap))
    status = artifact_status(critics, offline=snapshot.grading.offline, has_gaps=bool(gaps))
    status = Status.FAILED if snapshot.unsafe else status
    result = ArtifactResult(
        path=snapshot.source.path,
        sha256=snapshot.sha256,
        size=snapshot.size,
        guessed_encoding=snapshot.guessed_encoding,
        verdict=verdict_under(status, snapshot.grading.rules.verdict(counted, elsewhere)),
        status=status,
        rubric=RubricRef(name=snapshot.rubric.name, version=snapshot.rubric.version),
        critics=critics,
        findings=counted,
        suppressed=tuple(finding for finding in findings if finding.reason is not None),
        rejected=tuple(rejected for r in returned for rejected in r.rejected),
        prescreen=snapshot.prescreen,
        merged=len(grounded) - len(merged),
        elsewhere=elsewhere,
        gaps=gaps,
    )
    return Step.after(steps, result)


def _critic_result(
    name: str, asked: Sequence[tuple[Question | None, Step[Returned | Failure | None]]]
) -> CriticResult:
    """A critic has returned only if it did so for every part."""
    answered = [step.value.model for _, step in asked if isinstance(step.value, Returned)]
    planned = [question.model.id for question, _ in asked if question]
    model = next(filter(None, [*answered, *planned]), None)
    if any(step.tasks for _, step in asked):
        return CriticResult(name=name, status="pending", model=model)
    causes: dict[str, list[str]] = {}
    for question, step in asked:
        if isinstance(step.value, Failure):
            causes.setdefault(step.value.message, []).append(question.label if question else "")
    if not causes:
        return CriticResult(name=name, status="returned", model=model)
    error = "; ".join(
        f"{', '.join(labels)} not reviewed: {cause}" if any(labels) else cause
        for cause, labels in causes.items()
    )
    return CriticResult(name=name, status="failed", model=model, error=error)


def _with_known_criterion(finding: Grounded, rubric: Rubric) -> Grounded:
    """Spell the criterion as the rubric does, since the finding's id depends on it."""
    stated = (finding.claim.criterion or "").upper()
    for criterion in rubric.criteria:
        if criterion.id.upper() == stated:
            return attrs.evolve(finding, claim=attrs.evolve(finding.claim, criterion=criterion.id))
    return finding


def _identify(merged: Iterable[Grounded], grading: Grading) -> list[Finding]:
    findings = []
    twins: collections.Counter[tuple[str, str]] = collections.Counter()
    worst_first = sorted(merged, key=lambda g: (-g.claim.severity.rank, g.source.path, g.span.line))
    for grounded in worst_first:
        source, span = grounded.source, grounded.span
        label = grounded.claim.criterion or grounded.critic
        if grounded.related:
            label = digest(label, grounded.related.text.split())
        anchor = source.anchor(label, span.line, span.end_line, grounded.further_lines)
        # Different concerns may share a criterion and their lines, but never an id.
        twins[source.path, anchor] += 1
        if twins[source.path, anchor] > 1:
            anchor = digest(anchor, twins[source.path, anchor])[:16]
        findings.append(_judge(_finding(grounded, anchor), grounded, grading))
    return findings


def _finding(grounded: Grounded, anchor: str) -> Finding:
    claim, source, span = grounded.claim, grounded.source, grounded.span
    first = max(1, span.line - _CONTEXT_LINES)
    last = min(span.end_line, span.line + 20) + _CONTEXT_LINES
    return Finding(
        id=digest(source.path, anchor)[:12],
        severity=claim.severity,
        critic=grounded.critic,
        criterion=claim.criterion,
        description=claim.description,
        path=source.path,
        line=span.line,
        end_line=span.end_line,
        evidence_tool=claim.tool,
        evidence_result=span.text,
        remediation=claim.remediation,
        anchor=anchor,
        origin=grounded.origin,
        also_reported_by=grounded.also_reported_by,
        context_line=first,
        context=tuple(line[:300] for line in source.lines[first - 1 : last]),
        related=grounded.related,
    )


def _judge(finding: Finding, grounded: Grounded, grading: Grading) -> Finding:
    """Attach a current second opinion and, if the finding does not count, the reason."""
    standing = grading.standings.get(finding.id)
    dismissed_at = standing.dismissed_at if standing and grading.apply_dismissals else None
    reason = None
    change, lines = grounded.source.change, range(finding.line, finding.end_line + 1)
    # A copy above an accepted line takes over its id, but the base's baseline never saw it.
    is_copy = change and grading.baseline.is_from_base and not change.copies.isdisjoint(lines)
    if not is_copy and (accepted := grading.baseline.entry_for(finding)):
        reason = f"baselined: {accepted.reason}"
    elif not grounded.is_new:
        reason = PRE_EXISTING
    elif dismissed_at and finding.severity.rank <= dismissed_at.rank:
        reason = "dismissed by a verified second opinion"
    return attrs.evolve(
        finding, reason=reason, second_opinion=standing.opinion if standing else None
    )
