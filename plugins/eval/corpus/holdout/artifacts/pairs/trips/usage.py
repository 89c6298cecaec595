"""Add up the trip log for the daily usage report."""

import json
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass
class Usage:
    trips: int = 0
    minutes: float = 0.0
    kilometres: float = 0.0


def was_ridden(event: dict) -> bool:
    """Trips that were called off do not count as usage."""
    return event["outcome"] != "canceled"


def kilometres(event: dict) -> float:
    return event["metres"] / 1000


def minutes(event: dict) -> float:
    seconds = event["ended"] - event["started"]
    return seconds / 60


def total(lines: Iterable[str]) -> Usage:
    """Sum the log. A damaged line raises, so no partial total is reported."""
    usage = Usage()
    for line in lines:
        event = json.loads(line)
        if was_ridden(event):
            usage.trips += 1
            usage.minutes += minutes(event)
            usage.kilometres += kilometres(event)
    return usage
