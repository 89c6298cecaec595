"""Cutting an artifact into parts that fit a model's context."""

from collections.abc import Sequence

from quorum_core.task import token_ceiling

Row = tuple[int, str]
"""A line's number and its text. A line too long for one part becomes several rows."""

MIN_BUDGET = 200
_ROW_OVERHEAD = 3
_MAX_OVERLAP_ROWS = 20


def _cost(row: Row) -> int:
    return token_ceiling(row[1]) + _ROW_OVERHEAD


def split(lines: Sequence[str], budget: int) -> list[list[Row]]:
    """Return parts of at most `budget` tokens. Each starts with the end of the one before."""
    parts: list[list[Row]] = [[]]
    used = 0
    for number, line in enumerate(lines, start=1):
        for row in _rows(number, line, budget):
            cost = _cost(row)
            if used + cost > budget:
                parts.append(_overlap(parts[-1], min(budget // 8, budget - cost)))
                used = sum(map(_cost, parts[-1]))
            parts[-1].append(row)
            used += cost
    return parts


def _rows(number: int, line: str, budget: int) -> list[Row]:
    if _cost((number, line)) <= budget:
        return [(number, line)]
    # A character outside ASCII can count as nearly two tokens.
    width = (budget - 2 * _ROW_OVERHEAD) * (6 if line.isascii() else 1) // 2
    step = width - width // 10
    return [(number, line[i : i + width]) for i in range(0, len(line) - width + step, step)]


def _overlap(part: list[Row], room: int) -> list[Row]:
    kept: list[Row] = []
    for row in reversed(part[-_MAX_OVERLAP_ROWS:]):
        room -= _cost(row)
        if room < 0:
            break
        kept.insert(0, row)
    return kept
