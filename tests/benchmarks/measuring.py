"""What a whole process costs, and how a benchmark's rows are printed."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple


class Cost(NamedTuple):
    cpu: float
    elapsed: float
    megabytes: float
    stdout: bytes = b""


class Row(NamedTuple):
    measure: str
    value: float
    target: str
    met: bool
    detail: str


def cost(project, *command, env=None, exit_codes=(0,)):
    """Run a command in the project. The figures cover the whole process and its children.

    The memory is an upper bound, since Linux starts a child's peak at that of its parent.
    """
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        started = time.perf_counter()
        with subprocess.Popen(
            command,
            cwd=project.root,
            env=project.env | (env or {}),
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
        ) as process:
            _, status, usage = os.wait4(process.pid, 0)
            elapsed = time.perf_counter() - started
            process.returncode = os.waitstatus_to_exitcode(status)
        stdout.seek(0)
        stderr.seek(0)
        if process.returncode not in exit_codes:
            said = (stdout.read()[-1000:] + stderr.read()[-2000:]).decode(errors="replace")
            sys.exit(f"{' '.join(map(str, command))} exited with {process.returncode}:\n{said}")
        megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
        return Cost(usage.ru_utime + usage.ru_stime, elapsed, megabytes, stdout.read())


def medians(rounds, *actions):
    """Return each action's median cost. They take turns, so that other load falls on all alike."""
    turns = [[action()[:3] for action in actions] for _ in range(rounds)]
    return [
        Cost(*map(statistics.median, zip(*costs, strict=True)))
        for costs in zip(*turns, strict=True)
    ]


def at_most(measure, value, limit, detail):
    return Row(measure, value, f"<= {limit:g}", value <= limit, detail)


def show(rows):
    """Print each row as it is measured, and give the exit code: 1 if a target was missed."""
    missed = False
    for row in rows:
        figures = f"{row.value:9.2f}  {row.target:8} {'met' if row.met else 'MISSED':6}"
        print(f"{row.measure:36}{figures}  {row.detail}", flush=True)
        missed |= not row.met
    return int(missed)
