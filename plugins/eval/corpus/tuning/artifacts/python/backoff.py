"""Retry idempotent calls that fail for a passing reason."""

import logging
import math
import random
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

log = logging.getLogger(__name__)
T = TypeVar("T")


@dataclass(frozen=True)
class Policy:
    """How often to try, counting the first call, and the waits in seconds."""

    attempts: int = 5
    first_delay: float = 0.2
    max_delay: float = 10.0

    def __post_init__(self) -> None:
        if self.attempts < 1:
            raise ValueError("attempts must be at least 1")
        if not 0 < self.first_delay <= self.max_delay < math.inf:
            raise ValueError("delays must be finite, with 0 < first <= max")


def retry(
    operation: Callable[[], T],
    policy: Policy = Policy(),
    transient: tuple[type[Exception], ...] = (ConnectionError, TimeoutError),
    sleep: Callable[[float], None] = time.sleep,
) -> T:
    """Return the result of `operation`, which must enforce its own timeout.

    Errors that are not transient, and the error of the last attempt,
    reach the caller unchanged.
    """
    ceiling = policy.first_delay
    for attempt in range(1, policy.attempts):
        try:
            return operation()
        except transient as error:
            log.warning("attempt %d failed: %s", attempt, type(error).__name__)
        sleep(random.uniform(0, ceiling))
        ceiling = min(ceiling * 2, policy.max_delay)
    return operation()
