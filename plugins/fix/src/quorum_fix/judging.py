"""Decides from a recheck whether findings are gone.

A finding's id changes with its lines, so a missing id proves nothing. Each finding of the recheck
is traced back to one of the original review by its place and its concern.

A finding is fixed only if the recheck is complete, its critic took part, no finding has the same
concern at any severity, and nothing serious is new.
"""

import math
from collections.abc import Collection, Sequence

import attrs

from quorum_core import ArtifactResult, Finding, Status, one_line, similarity
from quorum_fix.lines import Change, moved

_NEAR_LINES = 2
_SIMILAR = 0.5


@attrs.frozen
class _Rewrite:
    path: str
    made: Sequence[Change]

    def gap(self, earlier: Finding, later: Finding) -> float:
        """Return the lines between two findings, once the earlier has moved with the changes."""
        gaps = [
            max(first - end, start - last, 0)
            for path, line, end_line in _quotes(earlier)
            for first, last in [moved(line, end_line, self.made if path == self.path else ())]
            for other, start, end in _quotes(later)
            if other == path
        ]
        return min(gaps, default=math.inf)

    def wrote(self, later: Finding) -> bool:
        return any(
            path == self.path and change.new_start < end and start <= change.new_end
            for path, start, end in _quotes(later)
            for change in self.made
        )


def _quotes(finding: Finding) -> list[tuple[str, int, int]]:
    """A contradiction between two files may be reported from either side."""
    quotes = (finding, finding.related) if finding.related else (finding,)
    return [(quote.path, quote.line, quote.end_line) for quote in quotes]


def objections(
    original: ArtifactResult,
    recheck: ArtifactResult,
    claimed: Collection[Finding],
    made: Sequence[Change],
) -> dict[Finding, str]:
    """Return the `claimed` findings that do not count as fixed, each with the reason."""
    if recheck.status is not Status.COMPLETE:
        causes = [f"{c.name}: {c.error}" for c in recheck.critics if c.error] + list(recheck.gaps)
        reason = one_line(f"the recheck was {recheck.status} ({'; '.join(causes)})", 300)
        return dict.fromkeys(claimed, reason.removesuffix(" ()"))
    ran = {rule.id for rule in original.prescreen if rule.status != "SKIP"}
    for rule in recheck.prescreen:
        if rule.status == "SKIP" and rule.id in ran:
            return dict.fromkeys(claimed, f"{rule.id} can no longer check the file: {rule.reason}")
    found = {f: f"{f.critic} did not recheck it" for f in claimed if not _looked_again(f, recheck)}
    edit = _Rewrite(original.path, made)
    others = [f for f in (*original.findings, *original.suppressed) if f not in claimed]
    # A finding that a baseline or a diff hides is still there.
    for finding in (*recheck.findings, *recheck.suppressed):
        earlier = _trace(finding, claimed, others, edit)
        said = f"{finding.severity} at line {finding.line}: {one_line(finding.description, 200)}"
        if earlier is not None and earlier in claimed:
            found[earlier] = f"the recheck still reports it, as {said}"
        elif earlier is not None and earlier.severity.rank >= finding.severity.rank:
            others.remove(earlier)
        elif finding.severity.serious:
            suspects = [f for f in claimed if edit.gap(f, finding) <= _NEAR_LINES] or claimed
            found |= dict.fromkeys(suspects, f"the recheck reports something new, {said}")
    return found


def _looked_again(finding: Finding, recheck: ArtifactResult) -> bool:
    returned = [critic.name for critic in recheck.critics if critic.status == "returned"]
    return finding.critic in ("prescreen", *returned)


def _trace(
    finding: Finding, claimed: Collection[Finding], others: list[Finding], edit: _Rewrite
) -> Finding | None:
    """Return the earlier finding that this one repeats. In doubt, it is one that was claimed."""

    def repeats(earlier: Finding) -> bool:
        alike = _similarity(earlier, finding) >= _SIMILAR
        near = edit.gap(earlier, finding) <= _NEAR_LINES
        if earlier in claimed:  # the edit may have moved the defect
            return alike or ((near or edit.wrote(finding)) and _same_concern(earlier, finding))
        return near and (alike or _same_concern(earlier, finding))

    return max(
        filter(repeats, [*claimed, *others]),
        key=lambda f: (-edit.gap(f, finding), _similarity(f, finding), f in claimed),
        default=None,
    )


def _same_concern(a: Finding, b: Finding) -> bool:
    if a.criterion and b.criterion:
        return a.criterion == b.criterion
    return not {a.critic, *a.also_reported_by}.isdisjoint({b.critic, *b.also_reported_by})


def _similarity(a: Finding, b: Finding) -> float:
    return similarity(a.description, b.description)
