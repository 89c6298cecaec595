"""Running the sandbox's process, and ending it at a limit.

The limits inside the sandbox hold for each process alone. These hold for all of them together.

Memory that belongs to no process is measured for the whole machine, so other work that takes
gigabytes of it can stop a probe.
"""

import contextlib
import subprocess
import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import IO

import attrs
import psutil

from quorum_core import QuorumError
from quorum_prove.options import MEGABYTE, ProveOptions

STARTED = "quorum-started"

_SECONDS_TO_START = 120
_MOST_PROCESSES = 256
"""Processes at which a probe is stopped."""
_MOST_OUTPUT_BYTES = MEGABYTE
"""Bytes of output at which a probe is stopped."""
_SECONDS_BETWEEN_LOOKS = 0.05
"""Seconds between checks of a probe's memory and processes. It can pass a limit for that long."""


@attrs.frozen(kw_only=True)
class Ending:
    exit_code: int
    stdout: str
    stderr: str
    limit: str | None
    """What the probe did that made Quorum stop it."""


def supervise(
    command: Sequence[str], env: Mapping[str, str], stdin: Iterable[bytes], options: ProveOptions
) -> Ending:
    pipe, held_before = subprocess.PIPE, _held_by_the_kernel()
    try:
        child = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, env=env, cwd="/", start_new_session=True
        )
    except OSError as error:
        raise QuorumError(f"The sandbox {command[0]} cannot start: {error.strerror}.") from error
    stdout, stderr = bytearray(), bytearray()
    threads = [
        threading.Thread(target=_write, args=(child.stdin, stdin), daemon=True),
        threading.Thread(target=_read, args=(child.stdout, stdout), daemon=True),
        threading.Thread(target=_read, args=(child.stderr, stderr), daemon=True),
    ]
    launched, started, limit = time.monotonic(), None, None
    try:
        for thread in threads:
            thread.start()
        while limit is None and not _has_ended(child) and len(stdout) <= _MOST_OUTPUT_BYTES:
            # Starting a container and unpacking the copy are not the probe's time.
            if started is None and STARTED.encode() in stderr:
                started = time.monotonic()
            seconds = options.timeout if started else _SECONDS_TO_START
            if time.monotonic() > (started or launched) + seconds:
                limit = f"ran for more than {seconds:g} s"
            else:
                limit = _limit_passed(_family(child), held_before, options)
    finally:
        _kill(child)
    for thread in threads:
        thread.join(5)
    if len(stdout) > _MOST_OUTPUT_BYTES:
        limit = "printed more than 1 MB"
    return Ending(
        exit_code=child.returncode,
        stdout=stdout.decode(errors="replace"),
        stderr=stderr.decode(errors="replace"),
        limit=limit,
    )


def _has_ended(child: subprocess.Popen[bytes]) -> bool:
    with contextlib.suppress(subprocess.TimeoutExpired):
        child.wait(_SECONDS_BETWEEN_LOOKS)
    return child.returncode is not None


def _limit_passed(
    family: Sequence[psutil.Process], held_before: int, options: ProveOptions
) -> str | None:
    if len(family) > _MOST_PROCESSES:
        return f"started more than {_MOST_PROCESSES} processes"
    resident = 0
    for process in family:
        with contextlib.suppress(psutil.Error):
            resident += process.memory_info().rss
    # The copy, its new files and /tmp are in memory too.
    allowance = (options.memory_mb + 3 * options.disk_mb) * MEGABYTE
    if resident > options.memory_mb * MEGABYTE or _held_by_the_kernel() - held_before > allowance:
        return f"used more than {options.memory_mb:,} MB of memory"
    return None


def _held_by_the_kernel() -> int:
    """Return the memory that belongs to no process, such as that of files without a name."""
    memory = psutil.virtual_memory()
    return int(getattr(memory, "shared", 0) + getattr(memory, "slab", 0))


def _family(child: subprocess.Popen[bytes]) -> list[psutil.Process]:
    try:
        parent = psutil.Process(child.pid)
        return [parent, *parent.children(recursive=True)]
    except psutil.Error:
        return []


def _kill(child: subprocess.Popen[bytes]) -> None:
    """When the sandbox's first process ends, the kernel ends all the others."""
    for process in _family(child) if child.returncode is None else ():
        with contextlib.suppress(psutil.Error):
            process.kill()
    child.kill()
    child.wait()


def _write(stream: IO[bytes], pieces: Iterable[bytes]) -> None:
    # A sandbox that fails to start reads nothing.
    with contextlib.suppress(OSError), stream:
        stream.writelines(pieces)


def _read(stream: IO[bytes], into: bytearray) -> None:
    with stream:
        while len(into) <= _MOST_OUTPUT_BYTES and (piece := stream.readline(65_536)):
            into += piece
