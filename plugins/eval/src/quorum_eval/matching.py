"""Pairs labels with findings, one to one."""

from collections.abc import Mapping, Sequence

import attrs

from quorum_core import Severity, similarity
from quorum_eval.places import Place

SAME_DESCRIPTION = 0.35
"""The similarity at which two descriptions are taken to say the same."""
_RELATED_DESCRIPTION = 0.2


@attrs.frozen(kw_only=True)
class Remark:
    """A label, a trap or a finding: something said about some lines."""

    id: str = ""
    description: str
    severity: Severity = Severity.MEDIUM
    critic: str = ""
    places: tuple[Place, ...] = ()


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
    near_misses: tuple[Pair, ...]
    """Each is also among the misses and the false alarms."""


def compare(label: Remark, finding: Remark) -> Pair:
    gaps = [a.distance(b) for a in label.places for b in finding.places]
    return Pair(
        label=label,
        finding=finding,
        similarity=round(similarity(label.description, finding.description), 3),
        line_distance=min((gap for gap in gaps if gap is not None), default=None),
    )


def is_match(pair: Pair, tolerance: int) -> bool:
    if not pair.label.places:
        return pair.similarity >= SAME_DESCRIPTION
    return pair.line_distance is not None and pair.line_distance <= tolerance


def _is_near(pair: Pair, tolerance: int) -> bool:
    if not pair.label.places:
        return pair.similarity >= _RELATED_DESCRIPTION
    return is_match(pair, 2 * tolerance) or pair.similarity >= SAME_DESCRIPTION


def match(labels: Sequence[Remark], findings: Sequence[Remark], tolerance: int) -> Matching:
    """Find the most pairs; among those, the closest descriptions; then the closest lines."""
    pairs = {
        (i, j): compare(label, finding)
        for i, label in enumerate(labels)
        for j, finding in enumerate(findings)
    }
    chosen = assign({key: _cost(p) for key, p in pairs.items() if is_match(p, tolerance)})
    taken = set(chosen.values())
    left = {(i, j): p for (i, j), p in pairs.items() if i not in chosen and j not in taken}
    near = assign({key: _cost(p) for key, p in left.items() if _is_near(p, tolerance)})
    return Matching(
        matches=tuple(pairs[key] for key in sorted(chosen.items())),
        misses=tuple(label for i, label in enumerate(labels) if i not in chosen),
        false_alarms=tuple(finding for j, finding in enumerate(findings) if j not in taken),
        near_misses=tuple(pairs[key] for key in sorted(near.items())),
    )


def _cost(pair: Pair) -> int:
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
