"""How sure a verifier must be, and how much it must show."""

from decimal import Decimal
from enum import StrEnum

import attrs

from quorum_core.severity import Severity

STREAK_LENGTH = 3
"""Dismissals in a row, of distinct findings, after which the threshold rises. Any other result, or
a change to the tree, ends the streak.
"""


class Priority(StrEnum):
    """A second opinion's severity."""

    NIT = "Nit"
    P2 = "P2"
    P1 = "P1"
    P0 = "P0"

    @property
    def rank(self) -> int:
        """Higher is worse."""
        return list(Priority).index(self)

    @property
    def needs_a_person(self) -> bool:
        return self in (Priority.P0, Priority.P1)

    @property
    def covers(self) -> Severity:
        """The highest review severity that a dismissal at this priority applies to."""
        return [severity for severity in Severity if PRIORITY_OF[severity] is self][-1]


PRIORITY_OF = {
    Severity.CRITICAL: Priority.P0,
    Severity.HIGH: Priority.P1,
    Severity.MEDIUM: Priority.P2,
    Severity.LOW: Priority.NIT,
    Severity.INFO: Priority.NIT,
}


@attrs.frozen
class Threshold:
    """The confidence that a verifier must state, and the number of files that it must quote.

    A quote counts if Quorum showed those lines to the verifier, and their file is tracked by Git or
    is one of the finding's own. A file and its near copies count as one, and so do all the
    untracked files that a `--claim` names. An answer that contradicts an earlier one for the same
    finding and tree is UNRESOLVED.
    """

    confidence: float
    evidence: int
    """How many pieces of independent evidence."""

    def is_met(self, confidence: float, evidence: int) -> bool:
        return confidence >= self.confidence and evidence >= self.evidence


TO_CONFIRM = {
    Priority.P0: Threshold(0.60, 1),
    Priority.P1: Threshold(0.65, 1),
    Priority.P2: Threshold(0.70, 1),
    Priority.NIT: Threshold(0.70, 1),
}
_TO_DISMISS = {
    Priority.P0: Threshold(0.95, 4),
    Priority.P1: Threshold(0.90, 3),
    Priority.P2: Threshold(0.85, 2),
    Priority.NIT: Threshold(0.70, 1),
}


def to_dismiss(priority: Priority, *, after_streak: bool) -> Threshold:
    base = _TO_DISMISS[priority]
    if not after_streak:
        return base
    # As floats, 0.90 + 0.05 exceeds 0.95, and a verifier that says 0.95 would fall short.
    confidence = min(Decimal(str(base.confidence)) + Decimal("0.05"), Decimal("0.99"))
    return Threshold(float(confidence), base.evidence + 1)
