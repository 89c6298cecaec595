"""When a failed call is tried again, and when a model is given up. No adapter decides that."""

import math
import random
import threading
import time
from collections.abc import Mapping

import attrs

from quorum_core.task import Answer, Failure, Outcome

_RETRIES = 2
"""Further tries after a failure that may pass, such as a server error or a lost connection."""
_FIRST_PAUSE_SECONDS = 0.5
_LONGEST_PAUSE_SECONDS = 30.0
# A model that has never answered may be out of quota for good, so it gets less patience.
_COLD_PATIENCE_SECONDS = 20.0
"""Seconds for which a batch waits out a rate limit, if the model has never answered. Once it has, a
batch waits for five times `timeout`.
"""
_UNREACHABLE_CALLS = 4

WITHOUT_OUTPUT = ("unavailable", "rate_limit", "server")
"""The kinds of failure in which the service broke down before a model wrote anything."""


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Return the seconds that a service asks its client to wait, from a reply's headers."""
    from email.utils import mktime_tz, parsedate_tz

    for name, scale in (("retry-after-ms", 1000), ("retry-after", 1)):
        value = headers.get(name, "")
        try:
            seconds = float(value) / scale
        except ValueError:
            date = parsedate_tz(value)
            seconds = mktime_tz(date) - time.time() if date and date[0] < 10_000 else math.nan
        if math.isfinite(seconds):
            return max(0.0, seconds)
    return None


@attrs.define
class RetryPolicy:
    """The policy for one model, with what its calls so far have shown."""

    patient: bool
    """In a batch, a rate limit pauses all calls instead of failing one."""
    timeout: float
    has_budget: bool = False
    lock: threading.Lock = attrs.field(factory=threading.Lock)
    checked: bool = False
    fatal: Failure | None = None
    """Why the model is not called any more."""
    not_before: float = 0.0
    _answered: bool = False
    _unreachable: int = 0
    _limited_since: float | None = None

    def pause_after(self, outcome: Outcome, retries: int, now: float) -> float | None:
        """Return the seconds to wait before the next try, or None if there is to be none."""
        if isinstance(outcome, Answer):
            return None
        backoff = min(_FIRST_PAUSE_SECONDS * 2**retries, _LONGEST_PAUSE_SECONDS)
        backoff *= random.uniform(0.75, 1)
        if self.patient and outcome.kind == "rate_limit":
            return self._pause_all_calls(outcome.retry_after, backoff, now)
        if not outcome.transient or retries >= _RETRIES:
            return None
        has_output = outcome.usage.output_tokens > 0 and outcome.kind not in WITHOUT_OUTPUT
        if self.has_budget and has_output:
            # The budget has reserved one answer for this call, and a part of it is spent.
            return None
        return backoff if outcome.retry_after is None else outcome.retry_after

    def note(self, outcome: Outcome) -> None:
        """Learn from a call's last try."""
        if isinstance(outcome, Answer):
            self._answered, self._unreachable, self._limited_since = True, 0, None
            return
        if outcome.kind == "unavailable":
            self._unreachable += 1
        is_hopeless = not self._answered and self._unreachable >= _UNREACHABLE_CALLS
        if outcome.kind == "auth" or is_hopeless:
            self.fatal = Failure(outcome.kind, outcome.message)

    def _pause_all_calls(self, asked: float | None, backoff: float, now: float) -> float | None:
        self._limited_since = self._limited_since or now
        patience = 5 * self.timeout if self._answered else _COLD_PATIENCE_SECONDS
        is_patient = now - self._limited_since <= patience
        if is_patient or asked is not None:
            self.not_before = max(self.not_before, now + (asked or backoff))
        return self.not_before - now if is_patient else None
