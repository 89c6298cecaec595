"""Progress and warnings, for callers that want to show them. The library never prints."""

from collections.abc import Callable
from typing import Literal

import attrs

EventKind = Literal["started", "dispatched", "waiting", "answered", "progress", "warning"]


@attrs.frozen
class Event:
    """Something that happened during a run. Ignore kinds that you do not know."""

    kind: EventKind
    message: str = ""
    done: int = attrs.field(default=0, kw_only=True)
    """How many of the run's files are finished."""
    total: int = attrs.field(default=0, kw_only=True)
    cost_usd: float | None = attrs.field(default=None, kw_only=True)


Listener = Callable[[Event], None]


def ignore(_: Event) -> None:
    """The listener of a caller that has none."""
