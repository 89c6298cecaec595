"""Decides from a recheck whether findings are gone.

A finding's id changes with its lines, so a missing id proves nothing. Each finding of the recheck
is traced back to one of the original review by its place and its concern.
"""

import re
from collections.abc import Collection, Sequence

from quorum_core import ArtifactResult, Finding, Status, one_line
from quorum_fix.lines import Change, moved

_NEAR_LINES = 2
_SIMILAR = 0.5


def objections(
    original: ArtifactResult,
    recheck: ArtifactResult,
    claimed: Collection[Finding],
    made: Sequence[Change],
) -> dict[Finding, str]:
    """Give the `claimed` findings that do not count as fixed, each with the reason."""
    if recheck.status is not Status.COMPLETE:
        causes = [f"{c.name}: {c.error}" for c in recheck.critics if c.error] + list(recheck.gaps)
        reason = one_line(f"the recheck was {recheck.status} ({'; '.join(causes)})", 300)
        return dict.fromkeys(claimed, reason.removesuffix(" ()"))
    found = {f: f"{f.critic} did not recheck it" for f in claimed if not _looked_again(f, recheck)}
    others = [f for f in (*original.findings, *original.suppressed) if f not in claimed]
    # A finding that a baseline or a diff hides is still there.
    for finding in (*recheck.findings, *recheck.suppressed):
        earlier = _trace(finding, claimed, others, made)
        said = f"{finding.severity} at line {finding.line}: {one_line(finding.description, 200)}"
        if earlier is not None and earlier in claimed:
            found[earlier] = f"the recheck still reports it, as {said}"
        elif earlier is not None and earlier.severity.rank >= finding.severity.rank:
            others.remove(earlier)
        elif finding.severity.serious:
            suspects = [f for f in claimed if _gap(f, finding, made) <= _NEAR_LINES] or claimed
            found |= dict.fromkeys(suspects, f"the recheck reports something new, {said}")
    return found


def _looked_again(finding: Finding, recheck: ArtifactResult) -> bool:
    if finding.critic == "prescreen":
        return not any(r.id == finding.criterion and r.status == "SKIP" for r in recheck.prescreen)
    return any(c.name == finding.critic and c.status == "returned" for c in recheck.critics)


def _trace(
    finding: Finding, claimed: Collection[Finding], others: list[Finding], made: Sequence[Change]
) -> Finding | None:
    """Give the earlier finding that this one repeats. In doubt, it is one that was claimed."""
    on_new_lines = any(c.new_start < finding.end_line and finding.line <= c.new_end for c in made)

    def repeats(earlier: Finding) -> bool:
        alike = _similarity(earlier, finding) >= _SIMILAR
        near = _gap(earlier, finding, made) <= _NEAR_LINES
        if earlier in claimed:  # the edit may have moved the defect
            return alike or ((near or on_new_lines) and _same_concern(earlier, finding))
        return near and (alike or _same_concern(earlier, finding))

    return max(
        filter(repeats, [*claimed, *others]),
        key=lambda f: (-_gap(f, finding, made), _similarity(f, finding), f in claimed),
        default=None,
    )


def _gap(earlier: Finding, later: Finding, made: Sequence[Change]) -> int:
    first, last = moved(earlier.line, earlier.end_line, made)
    return max(first - later.end_line, later.line - last, 0)


def _same_concern(a: Finding, b: Finding) -> bool:
    if a.criterion and b.criterion:
        return a.criterion == b.criterion
    return not {a.critic, *a.also_reported_by}.isdisjoint({b.critic, *b.also_reported_by})


def _similarity(a: Finding, b: Finding) -> float:
    first, second = (set(re.findall(r"\w{4,}", f.description.casefold())) for f in (a, b))
    return 2 * len(first & second) / (len(first) + len(second) or 1)
