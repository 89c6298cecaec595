"""From the matches in each artifact to rates with intervals."""

import math
from collections.abc import Sequence
from typing import Any

import attrs

from quorum_core import Severity, Verdict
from quorum_eval.matching import Pair, Remark, Ruling, at_least, compare, is_at, match

_Z = 1.959964  # two-sided 95%


@attrs.frozen(kw_only=True)
class Rate:
    """A share with its 95% interval. All three are None when there was nothing to count."""

    value: float | None = None
    low: float | None = None
    high: float | None = None


@attrs.frozen(kw_only=True)
class Spent:
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = 0.0

    @classmethod
    def of(cls, used: Any) -> "Spent":
        """Take the figures from the `usage` of a run, an artifact or a critic, or an estimate."""
        return cls(
            input_tokens=used.input_tokens, output_tokens=used.output_tokens, cost_usd=used.cost_usd
        )


@attrs.frozen(kw_only=True)
class Observed:
    """What a complete review made of one labelled artifact."""

    findings: tuple[Remark, ...] = ()
    verdict: Verdict = Verdict.PASS
    rejected_by: tuple[str, ...] = ()
    """The critic of each rejected quote."""
    usage: Spent = attrs.field(factory=Spent)


@attrs.frozen(kw_only=True)
class Expected:
    """What the annotations say of one artifact."""

    artifact: str
    file_type: str
    labels: tuple[Remark, ...] = ()
    traps: tuple[Remark, ...] = ()
    verdict: Verdict | None = None


@attrs.frozen(kw_only=True)
class FalseAlarm:
    finding: Remark
    trap: str | None = None
    """The description of the false-positive trap at that place."""
    repeat: bool = False
    """The judge found that it says again what another finding says."""


@attrs.frozen(kw_only=True)
class ScoredArtifact:
    artifact: str
    file_type: str
    clean: bool
    expected_verdict: Verdict | None
    verdict: Verdict
    matches: tuple[Pair, ...]
    misses: tuple[Remark, ...]
    false_alarms: tuple[FalseAlarm, ...]
    near_misses: tuple[Pair, ...]
    rejected_by: tuple[str, ...]
    usage: Spent


@attrs.frozen(kw_only=True)
class Score:
    """For one critic, the findings are those it reported and the labels those that name it."""

    findings: int
    matched_findings: int
    labels: int
    matched_labels: int
    precision: Rate
    recall: Rate
    f1: Rate
    false_alarms_on_clean: int
    rejected_quotes: int
    repeats: int = 0
    """How many of the unmatched findings a judge called repeats."""


@attrs.frozen(kw_only=True)
class GroupScore(Score):
    """The score of whole artifacts, which also have verdicts and costs."""

    artifacts: int
    clean_artifacts: int
    clean_artifacts_blocked: int
    blocking_agreement: Rate
    usage: Spent


def score_artifact(
    expected: Expected,
    observed: Observed,
    *,
    tolerance: int,
    min_severity: Severity,
    ruling: Ruling | None = None,
) -> ScoredArtifact:
    def trap_at(finding: Remark) -> str | None:
        sprung = [p for t in expected.traps if is_at(p := compare(t, finding), tolerance)]
        sprung.sort(key=lambda pair: pair.line_distance or 0)
        return sprung[0].label.description if sprung else None

    labels = at_least(min_severity, expected.labels)
    matching = match(labels, at_least(min_severity, observed.findings), tolerance, ruling)
    false_alarms = [
        FalseAlarm(finding=finding, trap=trap_at(finding), repeat=index in matching.repeats)
        for index, finding in enumerate(matching.false_alarms)
    ]
    return ScoredArtifact(
        artifact=expected.artifact,
        file_type=expected.file_type,
        clean=not expected.labels,
        expected_verdict=expected.verdict,
        verdict=observed.verdict,
        matches=matching.matches,
        misses=matching.misses,
        false_alarms=tuple(false_alarms),
        near_misses=matching.near_misses,
        rejected_by=observed.rejected_by,
        usage=observed.usage,
    )


def wilson(hits: float, total: float) -> Rate:
    if not total:
        return Rate()
    share, spread = hits / total, _Z**2 / total
    centre = (share + spread / 2) / (1 + spread)
    half = math.sqrt(spread * (share * (1 - share) + spread / 4)) / (1 + spread)
    return Rate(value=share, low=max(0.0, centre - half), high=min(1.0, centre + half))


def _f1(right: int, findings: int, found: int, labels: int) -> Rate:
    """F1 is 2J / (1 + J) for J = matches / (matches + misses + false alarms), which is a share."""
    if (right and not labels) or (found and not findings):  # a critic with only one of the rates
        return Rate()
    both = right * labels + found * findings
    f1 = 2 * right * found / both if both else 0.0
    total = findings + labels - (right + found) / 2
    overlap = wilson(f1 / (2 - f1) * total, total)
    if overlap.low is None or overlap.high is None:
        return Rate()
    low, high = (2 * share / (1 + share) for share in (overlap.low, overlap.high))
    return Rate(value=f1, low=low, high=high)


def score(artifacts: Sequence[ScoredArtifact], critic: str | None = None) -> Score:
    def count(critics: Sequence[str]) -> int:
        return sum(critic in (None, name) for name in critics)

    right = count([pair.finding.critic for a in artifacts for pair in a.matches])
    found = count([pair.label.critic for a in artifacts for pair in a.matches])
    findings = right + count([f.finding.critic for a in artifacts for f in a.false_alarms])
    labels = found + count([label.critic for a in artifacts for label in a.misses])
    on_clean = [f.finding.critic for a in artifacts if a.clean for f in a.false_alarms]
    return Score(
        findings=findings,
        matched_findings=right,
        labels=labels,
        matched_labels=found,
        precision=wilson(right, findings),
        recall=wilson(found, labels),
        f1=_f1(right, findings, found, labels),
        false_alarms_on_clean=count(on_clean),
        rejected_quotes=count([name for a in artifacts for name in a.rejected_by]),
        repeats=count([f.finding.critic for a in artifacts for f in a.false_alarms if f.repeat]),
    )


def score_group(artifacts: Sequence[ScoredArtifact]) -> GroupScore:
    agreed = [
        a.verdict.blocking == a.expected_verdict.blocking for a in artifacts if a.expected_verdict
    ]
    return GroupScore(
        **attrs.asdict(score(artifacts), recurse=False),
        artifacts=len(artifacts),
        clean_artifacts=sum(a.clean for a in artifacts),
        clean_artifacts_blocked=sum(a.clean and a.verdict.blocking for a in artifacts),
        blocking_agreement=wilson(sum(agreed), len(agreed)),
        usage=total([a.usage for a in artifacts]),
    )


def total(parts: Sequence[Spent]) -> Spent:
    costs = [part.cost_usd for part in parts if part.cost_usd is not None]
    return Spent(
        input_tokens=sum(part.input_tokens for part in parts),
        output_tokens=sum(part.output_tokens for part in parts),
        cost_usd=math.fsum(costs) if len(costs) == len(parts) else None,
    )


def by_critic(artifacts: Sequence[ScoredArtifact]) -> dict[str, Score]:
    names: set[str] = set()
    for a in artifacts:
        names.update(r.critic for pair in a.matches for r in (pair.label, pair.finding))
        names.update((r.critic for r in a.misses), (f.finding.critic for f in a.false_alarms))
        names.update(a.rejected_by)
    return {name: score(artifacts, name) for name in sorted(names) if name}


def by_file_type(artifacts: Sequence[ScoredArtifact]) -> dict[str, GroupScore]:
    kinds = sorted({a.file_type for a in artifacts})
    return {kind: score_group([a for a in artifacts if a.file_type == kind]) for kind in kinds}
