"""Running a program for an adapter or a code critic."""

import atexit
import contextlib
import contextvars
import os
import re
import shlex
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO

import attrs

from quorum_core.system import platform
from quorum_core.system.search_path import child_environment, find_program
from quorum_core.task import Failure

MAX_OUTPUT_BYTES = 16_000_000
"""Bytes in a program's output or an HTTP reply. Past that, the call is ended and has failed."""

# Without -P a folder named quorum_core in the reviewed tree would be imported and run.
_OWN_ARGUMENTS = "-P -m quorum_core"


class Programs:
    """The programs that one piece of work has running, so that it can end them and no others.

    They have their own process groups, which the terminal's Ctrl-C does not reach.
    """

    def __init__(self) -> None:
        self.ended = False
        self.running: set[int] = set()
        self._parent = os.getpid()

    @contextlib.contextmanager
    def adopting(self) -> Iterator[None]:
        """Own the programs that this thread starts inside the block."""
        token = _owner.set(self)
        try:
            yield
        finally:
            _owner.reset(token)

    def end(self) -> None:
        """End them for good: a thread that is between two programs cannot start the next."""
        self.ended = True
        # A fork inherits this set, but the programs stay its parent's.
        for pid in list(self.running) if os.getpid() == self._parent else ():
            platform.kill_process_group(pid)


_all = Programs()
_owner = contextvars.ContextVar("owner", default=_all)
atexit.register(_all.end)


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
    when Python exits, past 16 MB of output, or when `watch` returns a failure for a line of stdout.
    Neither its name nor the programs that it starts are looked for in the current folder.
    """
    name, owners = os.path.basename(arguments[0]), {_all, _owner.get()}
    cancelled = Failure("error", f"{name} was stopped")
    if any(owner.ended for owner in owners):
        return cancelled
    env = child_environment(os.environ if env is None else env)
    program = _locate(arguments[0], cwd, env)
    if program is None:
        return Failure("unavailable", f"{name} could not be started: it is not on PATH")
    pipe = subprocess.PIPE
    try:
        child = subprocess.Popen(
            [program, *arguments[1:]],
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            cwd=cwd,
            env=env,
            **platform.own_process_group(),
        )
    except OSError as error:
        return Failure("unavailable", f"{arguments[0]} could not be started: {error.strerror}")
    stdout, stderr = bytearray(), bytearray()
    stopped: list[Failure] = []

    def read(stream: IO[bytes], into: bytearray, watched: bool) -> None:
        with stream:
            if failure := _collect(stream, into, watch if watched else None, name):
                stopped.append(failure)
                platform.kill_process_group(child.pid)

    def write(stream: IO[bytes]) -> None:
        # A program may end without reading its input.
        with contextlib.suppress(OSError), stream:
            stream.write(stdin.encode(errors="replace"))

    try:
        for owner in owners:
            owner.running.add(child.pid)
        exited = _start(child.wait)
        readers = [
            _start(read, child.stdout, stdout, True),
            _start(read, child.stderr, stderr, False),
        ]
        _start(write, child.stdin)
        # Short waits notice an owner that ended early, and a signal that another thread received.
        while exited.is_alive() and not any(owner.ended for owner in owners):
            if (left := deadline - time.monotonic()) <= 0:
                break
            exited.join(min(left, 0.2))
        if any(owner.ended for owner in owners):
            stopped.append(cancelled)
        elif exited.is_alive():
            stopped.append(Failure("timeout", f"{name} timed out"))
    finally:
        platform.kill_process_group(child.pid)
        for owner in owners:
            owner.running.discard(child.pid)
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


def _locate(program: str, cwd: Path | None, env: Mapping[str, str]) -> str | None:
    if not os.path.dirname(program):
        return find_program(program, path=env["PATH"])
    path = os.path.abspath(os.path.join(cwd or "", program))
    # If this is no program, starting it gives the reason.
    return find_program(path) or path


def _collect(
    stream: IO[bytes], into: bytearray, watch: Callable[[str], Failure | None] | None, name: str
) -> Failure | None:
    """Read to the end, in pieces, so that one endless line takes no more room than the limit."""
    line_start = 0
    while True:
        piece = stream.readline(65_536)
        into += piece
        if len(into) > MAX_OUTPUT_BYTES:
            return Failure("error", f"{name} printed more than 16 MB")
        if watch and line_start < len(into) and (not piece or piece.endswith(b"\n")):
            if failure := watch(into[line_start:].decode(errors="replace")):
                return failure
            line_start = len(into)
        if not piece:
            return None


def _start(target: Callable[..., object], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=target, args=arguments, daemon=True)
    thread.start()
    return thread


def own_command() -> str:
    """Return a shell command for this very Quorum, whatever `quorum` means on an agent's PATH."""
    return f"{shlex.quote(Path(sys.executable).as_posix())} {_OWN_ARGUMENTS}"


def own_powershell_command() -> str:
    """Return the same command for PowerShell, where a quoted path needs `&` to be run."""
    # PowerShell takes typographic quotes for plain ones, and each is escaped by doubling it.
    python = re.sub("['‘’‚‛]", r"\g<0>\g<0>", sys.executable)
    return f"& '{python}' {_OWN_ARGUMENTS}"
