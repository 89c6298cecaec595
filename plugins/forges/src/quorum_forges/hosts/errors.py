"""A request that failed, in the same words for every host."""

import functools
import time
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from quorum_core import QuorumError, one_line
from quorum_forges.hosts.address import Access

P = ParamSpec("P")
T = TypeVar("T")

TIMEOUT_SECONDS = 30.0
_DEFAULT_WAIT_SECONDS = 60.0
_LONGEST_WAIT_SECONDS = 180.0
"""Seconds that `quorum pr` waits for a host's rate limit, before it exits 1."""
_MOST_TRIES = 4
_REFUSED_CONTENT = (400, 422)


class ForgeError(QuorumError):
    """`status` is None if no answer came."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status

    @property
    def is_about_content(self) -> bool:
        return self.status in _REFUSED_CONTENT


class RateLimitError(Exception):
    def __init__(self, seconds: float | None) -> None:
        self.seconds = _DEFAULT_WAIT_SECONDS if seconds is None else seconds


def patiently(request: Callable[[], T], access: Access) -> T:
    """Wait out a rate limit. Nothing else is tried again: the host may have stored the write."""
    waited = 0.0
    for _ in range(_MOST_TRIES):
        try:
            return request()
        except RateLimitError as limit:
            waited += limit.seconds
            if waited > _LONGEST_WAIT_SECONDS:
                break
            time.sleep(limit.seconds)
    raise ForgeError(f"{access.origin} is limiting the rate of requests. Run this again later.")


def unreachable(access: Access, cause: object) -> ForgeError:
    return ForgeError(f"No answer from {access.origin}: {_excerpt(access, cause)}")


def refused(access: Access, status: int, said: object, *, is_write: bool) -> ForgeError:
    token = f"the token in {access.token_source}"
    if status == 401:
        advice = f"It does not accept {token}."
    elif status in (403, 404) and is_write:
        advice = f"Check that {token} may write comments. With a read-only one, use --dry-run."
    elif status in (403, 404):
        advice = f"Check the address, and that {token} may read the pull request."
    elif 300 <= status < 400:
        advice = "Quorum follows no redirect, so give the address that it leads to."
    else:
        advice = ""
    message = f"{access.origin} answered {status} ({_excerpt(access, said)}). {advice}"
    return ForgeError(message.strip(), status)


def understood(method: Callable[P, T]) -> Callable[P, T]:
    """Make a reply of the wrong shape, such as a login page, an error that says so."""

    @functools.wraps(method)
    def checked(*arguments: P.args, **keywords: P.kwargs) -> T:
        try:
            return method(*arguments, **keywords)
        except (ValueError, LookupError, TypeError) as error:
            raise ForgeError(
                f"The host's reply is not what its API describes ({type(error).__name__}). "
                "Check the address."
            ) from error

    return checked


def _excerpt(access: Access, said: object) -> str:
    return one_line(str(said).replace(access.token, "[token]"), 200)
