"""From merged claims to findings: each gets its id, and the reason if it does not count."""

import collections
from collections.abc import Callable, Iterable

import attrs

from quorum_core.config.workspace import Workspace
from quorum_core.errors import QuorumError
from quorum_core.opinion.standing import Standing, Standings, current_opinions
from quorum_core.result import EarlierFinding, Finding
from quorum_core.reviewing.baseline import Accepted, Baseline, load_baseline
from quorum_core.reviewing.evidence import Grounded
from quorum_core.reviewing.following import follow, lines_key
from quorum_core.reviewing.request import ReviewRequest
from quorum_core.reviewing.verdict import VerdictRules, load_rules
from quorum_core.rubric import Rubric
from quorum_core.task import digest

PRE_EXISTING = "pre-existing"
_DISMISSED = "dismissed by a verified second opinion"
_CONTEXT_LINES = 2


@attrs.frozen(kw_only=True)
class Grading:
    """What decides, for a whole run, which findings count and what they add up to."""

    rules: VerdictRules
    baseline: Baseline
    standings: Standings
    apply_dismissals: bool
    earlier: tuple[EarlierFinding, ...] = ()


def load_grading(
    workspace: Workspace, request: ReviewRequest, warn: Callable[[str], None]
) -> Grading:
    try:
        standings = current_opinions(workspace, staged=request.staged)
    except QuorumError as error:
        standings = Standings()
        warn(f"Second opinions are not shown. {error}")
    return Grading(
        rules=load_rules(workspace),
        baseline=load_baseline(workspace, staged=request.staged),
        standings=standings,
        apply_dismissals=workspace.settings.apply_dismissals,
        earlier=request.earlier or (),
    )


def with_spelt_criteria(claims: Iterable[Grounded], rubrics: Iterable[Rubric]) -> list[Grounded]:
    """A finding's id depends on its criterion, so that is spelt as the rubric has it."""
    ids = sorted(criterion.id for rubric in rubrics for criterion in rubric.criteria)
    spellings = {name.upper(): name for name in ids}
    spelt = []
    for grounded in claims:
        if criterion := spellings.get((grounded.claim.criterion or "").upper()):
            grounded = attrs.evolve(
                grounded, claim=attrs.evolve(grounded.claim, criterion=criterion)
            )
        spelt.append(grounded)
    return spelt


def identify(merged: Iterable[Grounded], grading: Grading) -> list[Finding]:
    findings = []
    twins: collections.Counter[tuple[str, str]] = collections.Counter()
    worst_first = sorted(merged, key=lambda g: (-g.claim.severity.rank, g.source.path, g.span.line))
    in_order = sorted(worst_first, key=lambda g: g.is_recovered)
    for grounded in in_order:
        source, span = grounded.source, grounded.span
        label = grounded.claim.criterion or grounded.critic
        if grounded.related:
            label = digest(label, grounded.related.text.split())
        if (old := grounded.removed) and source.before:
            anchor = source.before.anchor(digest(label, "removed"), old.line, old.end_line)
        else:
            anchor = source.anchor(label, span.line, span.end_line, grounded.further_lines)
        # Different concerns may share a criterion and their lines, but never an id.
        twins[source.path, anchor] += 1
        if twins[source.path, anchor] > 1:
            anchor = digest(anchor, twins[source.path, anchor])[:16]
        findings.append(_finding(grounded, anchor))

    standings = grading.standings.by_id(findings)
    pairs = zip(findings, in_order, strict=True)
    judged = [_judge(found, claim, standings.get(found.id), grading) for found, claim in pairs]
    judged = follow(judged, in_order, grading.earlier)
    return sorted(judged, key=lambda found: (-found.severity.rank, found.path, found.line))


def _finding(grounded: Grounded, anchor: str) -> Finding:
    claim, source, span = grounded.claim, grounded.source, grounded.span
    line, end_line = source.file_line(span.line), source.file_line(span.end_line)
    first = max(1, span.line - _CONTEXT_LINES)
    last = min(span.end_line, span.line + 20) + _CONTEXT_LINES
    context = tuple(text[:300] for text in source.lines[first - 1 : last])
    base_line = None
    if grounded.removed and source.before:
        base_line = source.before.file_line(grounded.removed.line)
    if base_line or source.is_notebook:
        # The lines around the quote are not the file's lines around `line`.
        first, context = line, ()
    return Finding(
        id=digest(source.path, anchor)[:12],
        severity=claim.severity,
        critic=grounded.critic,
        criterion=claim.criterion,
        description=claim.description,
        path=source.path,
        line=line,
        end_line=end_line,
        evidence_tool=claim.tool,
        evidence_result=span.text,
        remediation=claim.remediation,
        anchor=anchor,
        origin=grounded.origin,
        also_reported_by=grounded.also_reported_by,
        context_line=first,
        context=context,
        related=grounded.related,
        side="base" if base_line else "head",
        base_line=base_line,
        caused_by_change=grounded.is_caused,
        also_at=grounded.also_at,
        lines_key=lines_key(grounded),
    )


def _judge(
    finding: Finding, grounded: Grounded, standing: Standing | None, grading: Grading
) -> Finding:
    """Attach a current second opinion and, if the finding does not count, the reason."""
    dismissed_at = standing.dismissed_at if standing and grading.apply_dismissals else None
    reason = None
    change, lines = grounded.source.change, range(grounded.span.line, grounded.span.end_line + 1)
    # A copy above an accepted line takes over its id, but the base's baseline never saw it.
    is_copy = change and grading.baseline.is_from_base and not change.copies.isdisjoint(lines)
    accepted = None if is_copy else grading.baseline.entry_for(finding)
    if accepted and not _is_caused_anew(grounded, accepted):
        reason = f"baselined: {accepted.reason}"
    elif not grounded.is_new:
        reason = PRE_EXISTING
    elif standing and dismissed_at and finding.severity.rank <= dismissed_at.rank:
        reason = ". ".join(filter(None, [_DISMISSED, standing.earlier]))
    return attrs.evolve(
        finding, reason=reason, second_opinion=standing.opinion if standing else None
    )


def _is_caused_anew(grounded: Grounded, accepted: Accepted) -> bool:
    """Tell whether the change makes old lines wrong, which were accepted for what they were."""
    change, span = grounded.source.change, grounded.span
    if change is None or grounded.removed or accepted.caused_by_change:
        return False
    is_old_text = not change.adds_within(span.line, span.end_line)
    return is_old_text and (grounded.is_caused or bool(grounded.also_at))
