"""The fixture `quorum`, for the conftest files that want it."""

import signal
import sys

import pytest

from quorum_core.cli.main import main
from quorum_core.system.platform import termination_signals
from quorum_core.testing.project import Completed


@pytest.fixture
def quorum(project, capsys, monkeypatch):
    """Run the command in this process, which saves its start-up."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["quorum", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        return Completed(ending.value.code, *capsys.readouterr())

    monkeypatch.setenv("QUORUM_DEBUG", "1")
    # With a mock server's thread alive, the command would end the whole process.
    monkeypatch.setattr("quorum_core.cli.main._exit", sys.exit)
    handlers = {number: signal.getsignal(number) for number in termination_signals()}
    yield run
    for number, handler in handlers.items():
        signal.signal(number, handler)
