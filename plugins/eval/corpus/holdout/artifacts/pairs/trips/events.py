"""Encode the events that a rental bike sends when a trip is over."""

import json
from datetime import datetime
from enum import Enum


class Outcome(Enum):
    COMPLETED = "completed"
    CANCELLED = "cancelled"


def encode(outcome: Outcome, started: datetime, ended: datetime, metres: int) -> str:
    """Return one line of the trip log."""
    if started.utcoffset() is None or ended.utcoffset() is None:
        raise ValueError("times must carry a time zone")
    if ended.timestamp() < started.timestamp() or metres < 0:
        raise ValueError("duration and distance cannot be negative")
    event = {
        "outcome": outcome.value,
        "started": round(started.timestamp() * 1000),
        "ended": round(ended.timestamp() * 1000),
        "metres": metres,
    }
    return json.dumps(event) + "\n"
