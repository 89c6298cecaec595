"""Spreading work that holds the interpreter's lock over the machine's cores."""

import concurrent.futures
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from quorum_core.errors import QuorumError

T = TypeVar("T")
R = TypeVar("R")

_MIN_ITEMS = 16
_MAX_PROCESSES = 8
_inherited: Any = None


def map_on_all_cores(function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """Map in forked processes where that is safe, else in this one.

    Only a fork hands over plugins that cannot be pickled, and does not run the caller's main
    module again. It is safe on Linux, in a process without other threads. A worker forks no more.
    """
    cores = min(_cores_to_fork_for(), _MAX_PROCESSES)
    if cores == 1 or len(items) < _MIN_ITEMS:
        return [function(item) for item in items]
    context = multiprocessing.get_context("fork")
    pool = concurrent.futures.ProcessPoolExecutor(cores, context, _adopt, (function,))
    try:
        return list(pool.map(_apply, items, chunksize=1 + len(items) // (64 * cores)))
    except concurrent.futures.BrokenExecutor:
        raise QuorumError("A worker process died, perhaps for lack of memory.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _cores_to_fork_for() -> int:
    if sys.platform != "linux" or threading.active_count() > 1 or _inherited is not None:
        return 1
    return len(os.sched_getaffinity(0))


def _adopt(function: Callable[[Any], Any]) -> None:
    global _inherited
    _inherited = function
    # The parent reports an interrupt, and ends the pool.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _apply(item: object) -> Any:
    return _inherited(item)
