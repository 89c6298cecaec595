"""What a run shows on stderr."""

import io
import sys

import click
import pytest

from quorum_core import Event
from quorum_core.cli.progress import progress


@pytest.fixture
def shown(capsys):
    def show(*events: Event, verbose: bool = False) -> list[str]:
        with progress(verbose) as listener:
            for event in events:
                listener(event)
        out, err = capsys.readouterr()
        assert out == ""
        return err.splitlines()

    return show


def batch(total: int, cost: float | None) -> list[Event]:
    events = [Event("started", total=total)]
    for done in range(1, total + 1):
        events.append(Event("dispatched", "Critic dispatched"))
        events.append(Event("progress", done=done, total=total, cost_usd=cost))
    return events


def test_one_file_is_narrated(shown):
    events = [Event("started", total=1), Event("dispatched", "Sent"), Event("waiting", "Waiting")]
    assert shown(*events, Event("progress", done=1, total=1)) == ["Sent", "Waiting"]


@pytest.mark.parametrize(
    ("cost", "words"), [(1.5, ", cost so far: $1.50"), (None, ", cost so far: unknown"), (0, "")]
)
def test_a_batch_in_a_log_takes_a_few_lines(shown, cost, words):
    steps = [f"{done} of 1,000 files{words}" for done in (250, 500, 750)]
    assert shown(*batch(1000, cost)) == ["Reviewing 1,000 files...", *steps]


def test_warnings_are_capped_and_counted(shown):
    warnings = [Event("warning", f"odd {number // 2}") for number in range(100)]
    lines = shown(*warnings)
    assert lines[:-1] == [f"⚠️ odd {number}" for number in range(20)]
    assert lines[-1] == "⚠️ 80 more warnings; --verbose shows them all."
    assert len(shown(*warnings, verbose=True)) == 100


def test_messages_stay_text(shown):
    lines = shown(Event("dispatched", "::error::x\n\x1b[2J ##[error]"), verbose=True)
    assert lines == [r"\::error::x \x1b[2J #\#[error]"]


def test_a_terminal_gets_a_bar_and_its_cursor_back_after_an_interrupt(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self) -> bool:
            return True

    def interrupted_run() -> None:
        with progress(False) as listener:
            for event in [*batch(30, 0.25)[:15], Event("warning", "[bold]odd[/bold]")]:
                listener(event)
            raise KeyboardInterrupt

    terminal = Terminal()
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "100")
    with pytest.raises(KeyboardInterrupt):
        interrupted_run()
    output = terminal.getvalue()
    assert "7 of 30 files" in click.unstyle(output)
    assert "cost so far: $0.25" in output
    assert "[bold]odd[/bold]" in output
    assert output.rindex("\x1b[?25h") > output.rindex("\x1b[?25l")
