"""Runs each call on a Dask worker. Dask itself reruns the calls of a worker that dies."""

import functools
import itertools
import queue
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import attrs

from quorum_core import Answer, Document, Failure, QuorumError, Task

_MOST_CONNECT_SECONDS = 10.0
_POLL_SECONDS = 0.5


@attrs.frozen(kw_only=True)
class _Options:
    address: str = attrs.field(validator=attrs.validators.min_len(1))
    max_in_flight: int | None = attrs.field(
        default=None, validator=attrs.validators.optional(attrs.validators.ge(1))
    )


class DaskDispatcher:
    """Makes the calls on the workers of a Dask cluster. Files are masked and judged on the client.

    The options are `address` and `max_in_flight`, which by default is the number of the workers'
    threads. Workers get the settings and the prompts, but no key. Each uses its own keys or login,
    and `localhost` in a `base_url` means the worker. A worker without the key or the plugin fails
    its critics.

    Without a scheduler the run ends after 10 seconds, and without workers after 30, which
    `DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT` changes. If the scheduler is lost, go on with
    `--resume`. A frozen worker holds its calls until the scheduler drops it, by default after five
    minutes. The calls of a dead worker are made again, so you may pay twice, which the usage and
    `--max-cost` do not count. Ctrl-C does not end calls that workers have begun.
    """

    def __init__(self, options: Mapping[str, Any]) -> None:
        if not options.get("address"):
            raise QuorumError(
                "--dispatch dask needs a scheduler. In your own settings file, set "
                "dispatchers: {dask: {address: tcp://HOST:8786}}."
            )
        self._options = Document("dispatchers.dask", "", options).structure(dict(options), _Options)

    def run(
        self, tasks: Iterable[Task], call: Callable[[Task], Answer | Failure]
    ) -> Iterator[tuple[Task, Answer | Failure]]:
        waiting = iter(tasks)
        first = next(waiting, None)
        if first is None:  # a run that the cache answers needs no cluster
            return
        waiting = itertools.chain([first], waiting)
        finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
        running: dict[Any, Task] = {}
        with self._connect() as client:
            while True:
                threads = self._worker_threads(client)
                room = (self._options.max_in_flight or threads) - len(running)
                for task in itertools.islice(waiting, max(room, 0)):
                    # The key is new each time, or Dask would answer a retry from its memory.
                    key = f"quorum-{uuid.uuid4().hex}"
                    future = client.submit(functools.partial(call, task), key=key)
                    running[future] = task
                    future.add_done_callback(finished.put)
                if not running:
                    return
                for future in _arrivals(finished):
                    yield running.pop(future), _outcome(future)

    def _connect(self) -> Any:
        from distributed import Client

        timeout = min(_patience(), _MOST_CONNECT_SECONDS)
        try:
            return Client(self._options.address, timeout=timeout, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError) as error:
            raise QuorumError(
                f"Cannot reach a Dask scheduler at {self._options.address} ({error}). "
                "Start one with `dask scheduler`, or correct dispatchers.dask.address."
            ) from error

    def _worker_threads(self, client: Any) -> int:
        """Count the workers' threads. Without any, Dask would keep the tasks waiting for ever."""
        address, deadline = self._options.address, time.monotonic() + _patience()
        while True:
            try:
                threads: int = sum(client.nthreads(callback_timeout=_patience()).values())
            except Exception as error:  # Dask has no one type for a connection that has ended
                raise QuorumError(
                    f"Lost the Dask scheduler at {address}. Start it again, then use --resume."
                ) from error
            if threads:
                return threads
            if time.monotonic() > deadline:
                raise QuorumError(
                    f"The Dask scheduler has no workers. Start one with `dask worker {address}`."
                )
            time.sleep(_POLL_SECONDS)


def _patience() -> float:
    import dask.config
    from dask.utils import parse_timedelta

    return float(parse_timedelta(dask.config.get("distributed.comm.timeouts.connect")))


def _arrivals(finished: "queue.SimpleQueue[Any]") -> Iterator[Any]:
    """Return the futures that have ended, after a short wait if none has."""
    try:
        yield finished.get(timeout=_POLL_SECONDS)
    except queue.Empty:
        return
    while not finished.empty():
        yield finished.get()


def _outcome(future: Any) -> Answer | Failure:
    try:
        # If the worker has just died with the result, this waits for the rerun.
        outcome: Answer | Failure = future.result(timeout=_patience())
    except Exception as error:
        return Failure("error", f"Dask could not run the call: {type(error).__name__}: {error}")
    finally:
        future.release()
    return outcome
