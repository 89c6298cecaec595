"""Shows a run's events on stderr."""

import os
import sys
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

import click

from quorum_core.builtin.reports.wording import dollars, log_safe
from quorum_core.events import Event, Listener
from quorum_core.text import one_line, plural

_MOST_WARNINGS = 20
"""Warnings that are printed without `--verbose`. Further ones are only counted."""
_PLAIN_STEPS = 4
# A batch smaller than this is over before lines of progress could tell a log's reader anything.
_FEW_FILES = 10


@contextmanager
def progress(verbose: bool) -> Iterator[Listener]:
    """Return a listener. With `verbose` it prints every message and holds back no warning."""
    display = _Display(verbose)
    try:
        yield display.show
    finally:
        display.close()


class _Display:
    def __init__(self, verbose: bool) -> None:
        self._verbose = verbose
        self._lock = threading.Lock()
        self._bar: _Bar | None = None
        self._total = 0
        self._step = 0
        self._warnings: Counter[str] = Counter()
        self._held_back = 0
        self._printed = False

    def show(self, event: Event) -> None:
        with self._lock:
            if event.kind == "started":
                self._start(event.total)
            elif event.kind == "warning":
                self._warn(event.message)
            elif event.message and (self._verbose or self._narrates(event)):
                self._print(event.message)
            if event.kind in ("answered", "progress") and self._total > 1:
                self._advance(event)

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None
        if self._held_back:
            self._print(f"⚠️ {plural(self._held_back, 'more warning')}; --verbose shows them all.")
        if self._printed and sys.stderr.isatty():
            click.echo(err=True)  # The report follows on the same screen.

    def _narrates(self, event: Event) -> bool:
        return self._total == 1 and event.kind in ("dispatched", "waiting")

    def _start(self, total: int) -> None:
        self._total = total
        if total < 2 or self._bar:
            return
        if sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
            self._bar = _Bar(total)
        else:
            self._print(f"Reviewing {total:,} files...")

    def _advance(self, event: Event) -> None:
        cost = "" if event.cost_usd == 0 else f"cost so far: {dollars(event.cost_usd)}"
        step = event.done * _PLAIN_STEPS // self._total
        if self._bar:
            self._bar.update(event.done, cost)
        elif self._total >= _FEW_FILES and self._step < step < _PLAIN_STEPS:
            self._step = step
            self._print(", ".join(filter(None, [f"{event.done:,} of {self._total:,} files", cost])))

    def _warn(self, message: str) -> None:
        self._warnings[message] += 1
        fresh = self._warnings[message] == 1 and len(self._warnings) <= _MOST_WARNINGS
        if fresh or self._verbose:
            self._print(f"⚠️ {message}")
        else:
            self._held_back += 1

    def _print(self, message: str) -> None:
        line = log_safe(one_line(message))
        self._printed = True
        if self._bar:
            self._bar.print_above(line)
        else:
            click.echo(line, err=True)


class _Bar:
    def __init__(self, total: int) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TimeElapsedColumn

        self._progress = Progress(
            "Reviewing",
            BarColumn(bar_width=24),
            "{task.completed:,} of {task.total:,} files",
            TimeElapsedColumn(),
            "{task.description}",
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            refresh_per_second=4,
        )
        self._task = self._progress.add_task("", total=total)
        self._progress.start()

    def update(self, done: int, cost: str) -> None:
        self._progress.update(self._task, completed=done, description=cost)

    def print_above(self, line: str) -> None:
        self._progress.console.out(line, highlight=False)

    def stop(self) -> None:
        self._progress.stop()
