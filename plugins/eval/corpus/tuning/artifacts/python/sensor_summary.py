"""Summarise a logger's temperature file.

The file is CSV with the header "sensor,celsius". Its loggers stand in cold
rooms and outdoors. An empty celsius field means that no reading was taken.
"""

import csv
import math
from collections import defaultdict
from pathlib import Path


def parse_reading(field: str) -> float | None:
    if not field.strip():
        return None
    value = float(field)
    if not math.isfinite(value):
        raise ValueError(f"not a temperature: {field!r}")
    return value


def read(path: Path) -> dict[str, list[float]]:
    """Return the readings of each sensor that has any."""
    readings = defaultdict(list)
    with path.open(newline="", encoding="utf-8-sig") as stream:
        rows = csv.DictReader(stream)
        if rows.fieldnames != ["sensor", "celsius"]:
            raise ValueError(f"{path}: unexpected header {rows.fieldnames}")
        for row in rows:
            if None in row or None in row.values():
                raise ValueError(f"{path}:{rows.line_num}: expected two fields")
            value = parse_reading(row["celsius"])
            if value:
                readings[row["sensor"]].append(value)
    return dict(readings)


def median(values: list[float]) -> float:
    """Return the median of a non-empty list, leaving the list unchanged."""
    ordered = sorted(values)
    middle = len(ordered) // 2
    if len(ordered) % 2:
        return ordered[middle]
    return (ordered[middle] + ordered[middle + 1]) / 2


def extremes(values: list[float]) -> tuple[float, float]:
    """Return the lowest and the highest value of a non-empty list."""
    lowest = math.inf
    highest = 0.0
    for value in values:
        lowest = min(lowest, value)
        highest = max(highest, value)
    return lowest, highest


def report(path: Path) -> list[str]:
    lines = []
    for sensor, values in sorted(read(path).items()):
        low, high = extremes(values)
        lines.append(f"{sensor}: {low:.1f} to {high:.1f}, median {median(values):.1f}")
    return lines
