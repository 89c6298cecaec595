"""The ordered scales of a review."""

import functools
from enum import StrEnum


class _Scale(StrEnum):
    @property
    def rank(self) -> int:
        """Higher is worse. Compare ranks: the members themselves compare as strings."""
        return _ranks(type(self))[self]


@functools.cache
def _ranks(scale: type[_Scale]) -> dict[_Scale, int]:
    return {member: rank for rank, member in enumerate(scale)}


class Severity(_Scale):
    """How much a finding matters."""

    INFO = "INFO"
    LOW = "LOW"
    MEDIUM = "MEDIUM"
    HIGH = "HIGH"
    CRITICAL = "CRITICAL"

    @property
    def serious(self) -> bool:
        return self in (Severity.HIGH, Severity.CRITICAL)


class Verdict(_Scale):
    """What the findings add up to."""

    PASS = "PASS"
    PASS_WITH_NOTES = "PASS_WITH_NOTES"
    REVISE = "REVISE"
    REJECT = "REJECT"

    @property
    def blocking(self) -> bool:
        return self in (Verdict.REVISE, Verdict.REJECT)


class Status(_Scale):
    """How much of the review took place."""

    COMPLETE = "COMPLETE"
    OFFLINE = "OFFLINE"
    DEGRADED = "DEGRADED"
    PARTIAL = "PARTIAL"
    PENDING = "PENDING"
    FAILED = "FAILED"
