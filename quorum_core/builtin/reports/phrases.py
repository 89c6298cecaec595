"""Small pieces of the reports' sentences."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime


def some(names: Sequence[str], limit: int) -> str:
    shown = ", ".join(names[:limit])
    return shown if len(names) <= limit else f"{shown} and {len(names) - limit:,} more"


def tally(reasons: Iterable[str]) -> str:
    # What follows a colon or a bracket is particular to one item, such as the user's own reason.
    counts = Counter(re.split(r": | \(", reason, maxsplit=1)[0] for reason in reasons)
    if len(counts) == 1:
        return f"{counts.total():,} ({next(iter(counts))})"
    kinds = [f"{count:,} {reason}" for reason, count in counts.most_common()]
    return f"{counts.total():,} ({some(kinds, 4)})" if counts else ""


def minute(moment: str, zone: str = "") -> str:
    try:
        time = datetime.fromisoformat(moment)
    except ValueError:
        return moment
    return f"{time:%Y-%m-%d %H:%M} {zone or time.tzname() or ''}".strip()


def sentence(text: str) -> str:
    return text if text.endswith((".", "!", "?")) else f"{text}."
