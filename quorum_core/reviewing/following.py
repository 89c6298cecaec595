"""Recognising the findings of an earlier review of the same change, and applying their waivers."""

import re
from collections.abc import Sequence

import attrs

from quorum_core.likeness import SAME_CONCERN, likeness, name_other_defects
from quorum_core.result import EarlierFinding, Finding
from quorum_core.reviewing.evidence import TOOL, Grounded
from quorum_core.task import digest

_MOST_FURTHER_LINES = 3
_LINES_KEY = re.compile(r"([1-9][0-9]{0,5}):[0-9a-f]+")


def lines_key(grounded: Grounded) -> str:
    return _key_at(grounded, grounded.quoted.line, grounded.quoted.end_line)


def _key_at(grounded: Grounded, first: int, last: int) -> str:
    """The key starts with the number of lines, so that a later review can look for them."""
    related = grounded.related.text.split() if grounded.related else []
    label = digest("lines", bool(grounded.removed), related)
    source = grounded.source
    if grounded.removed and source.before:
        anchor = source.before.anchor(label, first, last)
    else:
        anchor = source.anchor(label, first, last, grounded.further_lines)
    return f"{last - first + 1}:{anchor}"


def follow(
    findings: Sequence[Finding], claims: Sequence[Grounded], earlier: Sequence[EarlierFinding]
) -> list[Finding]:
    """Pair findings with earlier ones, one to one. `claims` holds the claim behind each finding."""
    candidates = []
    for old in earlier:
        for index, (finding, claim) in enumerate(zip(findings, claims, strict=True)):
            if finding.path != old.path:
                continue
            wording = likeness(old.description, finding.description, finding.evidence_result)
            if _has_its_concern(finding, old, wording) and _is_at_its_lines(finding, claim, old):
                # A waiver must not pass to a neighbour while its own finding is there.
                is_exact = finding.lines_key == old.lines_key and _has_its_label(finding, old)
                candidates.append(((is_exact, wording, finding.id == old.id), index, old))

    followed = list(findings)
    taken: set[str] = set()
    for _, index, old in sorted(candidates, key=lambda candidate: candidate[0], reverse=True):
        finding = followed[index]
        if finding.earlier_id or old.id in taken:
            continue
        taken.add(old.id)
        reason = finding.reason
        if reason is None and old.waiver and finding.severity.rank <= old.severity.rank:
            reason = f"waived: {old.waiver}"
        followed[index] = attrs.evolve(finding, earlier_id=old.id, reason=reason)
    return followed


def _has_its_label(finding: Finding, old: EarlierFinding) -> bool:
    if finding.criterion and old.criterion:
        return finding.criterion == old.criterion
    return old.critic in (finding.critic, *finding.also_reported_by)


def _has_its_concern(finding: Finding, old: EarlierFinding, wording: float) -> bool:
    if finding.origin == TOOL:
        # A tool says the same every time, so another rule is another finding.
        return _has_its_label(finding, old)
    if name_other_defects(old.description, finding.description):
        return False
    return _has_its_label(finding, old) or wording >= SAME_CONCERN


def _is_at_its_lines(finding: Finding, claim: Grounded, old: EarlierFinding) -> bool:
    """Tell whether the earlier lines are unchanged, and the claim quotes little besides them."""
    parsed = _LINES_KEY.fullmatch(old.lines_key)
    if parsed is None:
        return False
    if finding.lines_key == old.lines_key:
        return True
    count, quoted = int(parsed[1]), claim.quoted
    source = claim.source.before if claim.removed and claim.source.before else claim.source
    last_start = min(quoted.end_line, len(source.lines) - count + 1)
    for first in range(max(1, quoted.line - count + 1), last_start + 1):
        last = first + count - 1
        further = max(0, first - quoted.line) + max(0, quoted.end_line - last)
        if further <= _MOST_FURTHER_LINES and _key_at(claim, first, last) == old.lines_key:
            return True
    return False
