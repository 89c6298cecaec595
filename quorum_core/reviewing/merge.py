"""Folding findings that report one defect at one place.

The most severe stays, unless its critic `yields_to` another. Different concerns at one place never
merge, and neither do findings that one answer lists at different places.
"""

from collections.abc import Iterable

import attrs

from quorum_core.likeness import SAME_CONCERN, likeness
from quorum_core.reviewing.critics import PRESCREEN
from quorum_core.reviewing.evidence import TOOL, Grounded

# How alike two descriptions must be. A critic that lists two findings means two defects.
_SAME_CRITIC = 0.8
_CORROBORATED = 0.15  # by the same criterion, or by much the same remedy
_SAME_REMEDY = 0.35
# Bounds the work when one answer piles thousands of findings on one line.
_MAX_COMPARISONS = 50
# Two critics may quote different ends of an ordinary line. A minified one holds many statements.
_STATEMENT_CHARACTERS = 120


def merge(findings: Iterable[Grounded]) -> list[Grounded]:
    """Return one finding for each defect, whatever the order in which they arrived."""
    groups: list[list[Grounded]] = []
    open_groups: list[list[Grounded]] = []
    for finding in sorted(findings, key=_position):
        open_groups = [g for g in open_groups[-_MAX_COMPARISONS:] if _overlaps(g, finding)]
        scored = [(_affinity(group, finding), -index) for index, group in enumerate(open_groups)]
        score, index = max(scored, default=(0.0, 0))
        if score > 0:
            open_groups[-index].append(finding)
        else:
            groups.append([finding])
            open_groups.append(groups[-1])
    return [finding for group in groups for finding in _one_for_each_place(group)]


def _one_for_each_place(group: list[Grounded]) -> list[Grounded]:
    """One concern can be several defects: a wide quote or a long line must not make them one."""
    if len(group) == 1:
        return [_survivor(group)]
    places: list[_DefectPlace] = []
    for finding in sorted(group, key=_reading_order):
        fitting = [place for place in places[-_MAX_COMPARISONS:] if place.admits(finding)]
        if not fitting:
            fitting.append(_DefectPlace())
            places += fitting
        max(fitting, key=lambda place: place.closeness(finding)).add(finding)

    leader = _leader(group)
    survivors = []
    for place in places:
        survivor = _survivor(place.members)
        if not any(member is leader for member in place.members):
            survivor = attrs.evolve(survivor, is_recovered=True)
        survivors.append(survivor)
    return survivors


class _DefectPlace:
    """The reports of one defect. They are added in reading order."""

    def __init__(self) -> None:
        self.members: list[Grounded] = []
        # Of members that `_are_apart` treats alike, only the one that ends first need be compared.
        self._first_to_end: dict[object, Grounded] = {}

    def admits(self, finding: Grounded) -> bool:
        return not any(_are_apart(member, finding) for member in self._first_to_end.values())

    def closeness(self, finding: Grounded) -> tuple[bool, bool]:
        members = self._first_to_end.values()
        shares_lines = all(member.quoted.shares_lines(finding.quoted) for member in members)
        return all(member.overlaps(finding) for member in members), shares_lines

    def add(self, finding: Grounded) -> None:
        self.members.append(finding)
        kind = finding.lists, finding.claim.severity.serious, bool(finding.removed)
        self._first_to_end[kind] = min(self._first_to_end.get(kind, finding), finding, key=_end)


def _are_apart(one: Grounded, other: Grounded) -> bool:
    """What one answer lists at two places is two defects, and so are two distant serious claims."""
    if not one.is_in_text_of(other):
        return False
    if one.lists & other.lists:
        return not one.overlaps(other)
    are_serious = one.claim.severity.serious and other.claim.severity.serious
    return are_serious and not one.quoted.overlaps(other.quoted, _STATEMENT_CHARACTERS)


def _reading_order(finding: Grounded) -> tuple[object, ...]:
    return finding.quoted.line, finding.quoted.offsets or (0, 0), precedence(finding)


def _end(finding: Grounded) -> tuple[int, int]:
    return finding.quoted.end_line, (finding.quoted.offsets or (0, 0))[1]


def _position(finding: Grounded) -> tuple[object, ...]:
    span = finding.span
    return finding.source.path, span.line, span.end_line, precedence(finding)


def precedence(finding: Grounded) -> tuple[object, ...]:
    """Most severe first. Among equals a tool leads, since it says the same on every run."""
    claim = finding.claim
    order = -claim.severity.rank, finding.origin != TOOL, finding.merge_order
    return *order, finding.critic, repr(claim), repr(finding.related)


def _overlaps(group: list[Grounded], finding: Grounded) -> bool:
    members = group[:_MAX_COMPARISONS]
    same_file = group[0].source.path == finding.source.path
    return same_file and finding.span.line <= max(member.span.end_line for member in members)


def _affinity(group: list[Grounded], finding: Grounded) -> float:
    """Return how well a finding fits a group, or 0 if it is another concern."""
    members = group[:_MAX_COMPARISONS]
    siblings = [member for member in members if member.critic == finding.critic]
    return max(_fit(member, finding) for member in siblings or members)


def _fit(one: Grounded, other: Grounded) -> float:
    first, second = one.claim, other.claim
    if one.span.end_line < other.span.line:
        return 0.0
    same_criterion = bool(first.criterion) and first.criterion == second.criterion
    score = likeness(first.description, second.description, f"{one.span.text} {other.span.text}")
    if one.critic == other.critic:
        # All that one hunk removes is reported at one line, wherever it stood.
        if (one.removed and one.removed.line) != (other.removed and other.removed.line):
            return 0.0
        # A tool's findings are exact, so only a repeat is a duplicate.
        needed = _SAME_CRITIC if one.origin != TOOL else 1.0 if same_criterion else 2.0
    else:
        remedies = first.remediation or "", second.remediation or ""
        same_remedy = all(remedies) and likeness(*remedies) >= _SAME_REMEDY
        needed = _CORROBORATED if same_criterion or same_remedy else SAME_CONCERN
    return score if score >= needed else 0.0


def _voters(group: list[Grounded]) -> list[Grounded]:
    critics = {member.critic for member in group}
    # If every critic yields to another, none of them does.
    return [member for member in group if critics.isdisjoint(member.yields_to)] or group


def _leader(group: list[Grounded]) -> Grounded:
    """Return the member whose words stay. A pre-screen finding stands whatever the models say."""
    voters = _voters(group)
    of_prescreen = (member for member in voters if member.critic == PRESCREEN)
    return next(of_prescreen, None) or min(voters, key=precedence)


def _survivor(group: list[Grounded]) -> Grounded:
    critics = {member.critic for member in group}
    kept, worst = _leader(group), min(_voters(group), key=precedence)
    return attrs.evolve(
        kept,
        claim=attrs.evolve(kept.claim, severity=worst.claim.severity),
        is_new=any(member.is_new for member in group),
        lists=frozenset(key for member in group for key in member.lists),
        is_caused=any(member.is_caused for member in group),
        is_recovered=all(member.is_recovered for member in group),
        also_reported_by=tuple(sorted(critics - {kept.critic})),
    )
