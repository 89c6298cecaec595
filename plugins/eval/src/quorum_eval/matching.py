"""Pairs labels with findings, one to one."""

from collections.abc import Mapping, Sequence

import attrs

from quorum_core import Finding, Severity, similarity
from quorum_eval.places import Place

SAME_DESCRIPTION = 0.35
"""The similarity at which two descriptions are taken to say the same."""
_RELATED_DESCRIPTION = 0.2
"""Enough for that if they are also about the same lines."""


@attrs.frozen(kw_only=True)
class Remark:
    """A label, a trap or a finding: something said about some lines."""

    id: str = ""
    description: str
    severity: Severity = Severity.MEDIUM
    critic: str = ""
    places: tuple[Place, ...] = ()

    @classmethod
    def of(cls, finding: Finding, originals: Mapping[str, str]) -> "Remark":
        """`originals` has the real names of files that were reviewed under other ones."""
        quotes = (finding, finding.related) if finding.related else (finding,)
        return cls(
            id=finding.id,
            description=finding.description,
            severity=finding.severity,
            critic=finding.critic,
            places=tuple(Place(originals.get(q.path, q.path), q.line, q.end_line) for q in quotes),
        )


@attrs.frozen(kw_only=True)
class Ruling:
    """What a judge decided. Labels and findings are named by their indexes."""

    reports: frozenset[tuple[int, int]] = frozenset()
    """Each label, with each finding that reports it."""
    repeats: frozenset[tuple[int, int]] = frozenset()
    """Two findings that are one defect."""


@attrs.frozen(kw_only=True)
class Pair:
    label: Remark
    finding: Remark
    similarity: float
    line_distance: int | None
    """None if the label has no line, or none in the finding's file."""


@attrs.frozen(kw_only=True)
class Matching:
    matches: tuple[Pair, ...]
    misses: tuple[Remark, ...]
    false_alarms: tuple[Remark, ...]
    near_misses: tuple[Pair, ...] = ()
    """Each is also among the misses and the false alarms. A judge leaves none."""
    repeats: frozenset[int] = frozenset()
    """The indexes of the false alarms that say again what another finding says."""


def at_least(severity: Severity, remarks: Sequence[Remark]) -> list[Remark]:
    return [remark for remark in remarks if remark.severity.rank >= severity.rank]


def compare(label: Remark, finding: Remark) -> Pair:
    gaps = [a.distance(b) for a in label.places for b in finding.places]
    return Pair(
        label=label,
        finding=finding,
        similarity=round(similarity(label.description, finding.description), 3),
        line_distance=min((gap for gap in gaps if gap is not None), default=None),
    )


def is_at(pair: Pair, tolerance: int) -> bool:
    """Tell whether the finding stands at the label's lines, or for want of lines, says the same."""
    if not pair.label.places:
        return pair.similarity >= SAME_DESCRIPTION
    return pair.line_distance is not None and pair.line_distance <= tolerance


def _is_match(pair: Pair, tolerance: int) -> bool:
    return is_at(pair, tolerance) and pair.similarity >= _RELATED_DESCRIPTION


def _is_near(pair: Pair, tolerance: int) -> bool:
    if not pair.label.places:
        return pair.similarity >= _RELATED_DESCRIPTION
    return is_at(pair, 2 * tolerance) or pair.similarity >= SAME_DESCRIPTION


def match(
    labels: Sequence[Remark],
    findings: Sequence[Remark],
    tolerance: int,
    ruling: Ruling | None = None,
) -> Matching:
    """Find the most pairs. A ruling says which are possible; without one, words and lines do."""
    if ruling is not None:
        return _as_ruled(labels, findings, ruling)
    pairs = {
        (i, j): compare(label, finding)
        for i, label in enumerate(labels)
        for j, finding in enumerate(findings)
    }
    chosen = assign({key: _cost(p) for key, p in pairs.items() if _is_match(p, tolerance)})
    taken = set(chosen.values())
    left = {(i, j): p for (i, j), p in pairs.items() if i not in chosen and j not in taken}
    near = assign({key: _cost(p) for key, p in left.items() if _is_near(p, tolerance)})
    near_misses = tuple(pairs[key] for key in sorted(near.items()))
    return attrs.evolve(_matching(labels, findings, chosen), near_misses=near_misses)


def _as_ruled(labels: Sequence[Remark], findings: Sequence[Remark], ruling: Ruling) -> Matching:
    """Of several reports of one defect, the most severe counts, and the others are repeats."""
    mildness = [Severity.CRITICAL.rank - finding.severity.rank for finding in findings]
    chosen = assign({(i, j): mildness[j] for i, j in sorted(ruling.reports)})
    taken = set(chosen.values())

    groups = [{j} for j in range(len(findings))]
    for one, other in [*ruling.repeats, *((chosen.get(i, j), j) for i, j in ruling.reports)]:
        joined = groups[one] | groups[other]
        for member in joined:
            groups[member] = joined
    others = [j for j in range(len(findings)) if j not in taken]
    repeats = set()
    for index, j in enumerate(others):
        first = min(groups[j], key=lambda member: (member not in taken, mildness[member], member))
        if first != j:
            repeats.add(index)
    return attrs.evolve(_matching(labels, findings, chosen), repeats=frozenset(repeats))


def _matching(
    labels: Sequence[Remark], findings: Sequence[Remark], chosen: Mapping[int, int]
) -> Matching:
    taken = set(chosen.values())
    return Matching(
        matches=tuple(compare(labels[i], findings[j]) for i, j in sorted(chosen.items())),
        misses=tuple(label for i, label in enumerate(labels) if i not in chosen),
        false_alarms=tuple(finding for j, finding in enumerate(findings) if j not in taken),
    )


def _cost(pair: Pair) -> int:
    """The closer descriptions win, and then the closer lines."""
    return round((1 - pair.similarity) * 1000) * 10**15 + (pair.line_distance or 0)


def assign(costs: Mapping[tuple[int, int], int]) -> dict[int, int]:
    """Return the cheapest of the largest one-to-one choices of (row, column) from `costs`.

    Each round adds a pair along the cheapest path that may reassign earlier ones. SciPy has this
    too, but is a large dependency for tables of a few dozen cells.
    """
    chosen: dict[int, int] = {}
    while True:
        owners = {column: row for row, column in chosen.items()}
        to_row = {row: 0 for row, _ in costs if row not in chosen}
        to_column: dict[int, tuple[int, int]] = {}  # its price, and the row that it is reached from
        improved = True
        while improved:
            improved = False
            for (row, column), cost in costs.items():
                if row not in to_row or chosen.get(row) == column:
                    continue
                price = to_row[row] + cost
                if column not in to_column or price < to_column[column][0]:
                    to_column[column], improved = (price, row), True
                    if column in owners:
                        to_row[owners[column]] = price - costs[owners[column], column]
        free = [column for column in to_column if column not in owners]
        if not free:
            return chosen
        released: int | None = min(free, key=to_column.__getitem__)
        while released is not None:
            row = to_column[released][1]
            previous = chosen.get(row)
            chosen[row], released = released, previous
