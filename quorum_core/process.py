"""Running a program for an adapter or a code critic."""

import contextlib
import os
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import IO

import attrs

from quorum_core import system
from quorum_core.task import Failure

MAX_OUTPUT_BYTES = 16_000_000

# Children have their own process groups, so the terminal's Ctrl-C does not reach them.
_running: set[int] = set()


@attrs.frozen(kw_only=True)
class Finished:
    """A program that ended by itself. Exit code 0 does not make its output an answer."""

    returncode: int
    stdout: str
    stderr: str


def run_program(
    arguments: Sequence[str],
    *,
    deadline: float,
    stdin: str = "",
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    watch: Callable[[str], Failure | None] | None = None,
) -> Finished | Failure:
    """Run a program in its own process group, with `stdin` as UTF-8 on a pipe that is closed.

    The whole group ends with the program, at `deadline` (on `time.monotonic()`), on an interrupt,
    past 16 MB of output, or when `watch` returns a failure for a line of stdout.
    """
    name = os.path.basename(arguments[0])
    pipe = subprocess.PIPE
    try:
        child = subprocess.Popen(
            arguments,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            cwd=cwd,
            env=env,
            **system.own_process_group(),
        )
    except OSError as error:
        return Failure("unavailable", f"{arguments[0]} could not be started: {error.strerror}")
    _running.add(child.pid)
    stdout, stderr = bytearray(), bytearray()
    stopped: list[Failure] = []

    def read(stream: IO[bytes], into: bytearray, watched: bool) -> None:
        with stream:
            while line := stream.readline(MAX_OUTPUT_BYTES):
                into += line
                failure = watch(line.decode(errors="replace")) if watch and watched else None
                if len(into) > MAX_OUTPUT_BYTES:
                    failure = Failure("error", f"{name} printed more than 16 MB")
                if failure:
                    stopped.append(failure)
                    system.kill_process_group(child.pid)
                    return

    def write(stream: IO[bytes]) -> None:
        # A program may end without reading its input.
        with contextlib.suppress(OSError), stream:
            stream.write(stdin.encode(errors="replace"))

    exited = _start(child.wait)
    readers = [_start(read, child.stdout, stdout, True), _start(read, child.stderr, stderr, False)]
    _start(write, child.stdin)
    try:
        exited.join(max(0.0, deadline - time.monotonic()))
        if exited.is_alive():
            stopped.append(Failure("timeout", f"{name} timed out"))
    finally:
        system.kill_process_group(child.pid)
        _running.discard(child.pid)
    # A grandchild that left the group may hold the pipes open, so this wait is bounded too.
    for thread in (exited, *readers):
        thread.join(2)
    if stopped:
        return stopped[0]
    return Finished(
        returncode=child.returncode,
        stdout=stdout.decode(errors="replace"),
        stderr=stderr.decode(errors="replace"),
    )


def _start(target: Callable[..., object], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=target, args=arguments, daemon=True)
    thread.start()
    return thread


def kill_running_programs() -> None:
    for pid in list(_running):
        system.kill_process_group(pid)
