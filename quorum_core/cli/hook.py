"""`quorum hook`: what coding agents run. It runs on every message, so it imports very little."""

import contextlib
import json
import os
import sys
import threading
from pathlib import Path

import click

from quorum_core.errors import QuorumError, describe
from quorum_core.opinion.markers import Markers
from quorum_core.registry import Registry
from quorum_core.text import one_line

# A confirmation needs the tree's fingerprint, and its sender expects to wait for it.
_CONFIRMATION_SECONDS = 30.0
_MESSAGE_SECONDS = 3.0
_TURN_IS_OVER = "No later message will confirm the dismissal; `quorum verdict confirm` still can."


@click.group("hook")
def command() -> None:
    """Entry points for coding agents' hooks. `quorum skills install` registers them."""


@command.command(
    "user-prompt", context_settings={"ignore_unknown_options": True, "allow_extra_args": True}
)
@click.pass_context
def user_prompt(context: click.Context) -> int:
    """Give a user's message, as JSON on stdin, to the dismissal that awaits it. Always exits 0."""
    try:
        folder, sessions, message = _read_payload()
        markers = Markers.near(folder)
        if markers is None:
            return 0
        for session in sessions:
            for root in markers.take_turn(session):
                registry = context.ensure_object(Registry)
                _deliver_in_time(registry, root, markers.store() or "", session, message)
    except Exception as error:
        _warn(describe(error))
    return 0


def _read_payload() -> tuple[Path, list[str], str]:
    try:
        payload = json.loads(b"" if sys.stdin.isatty() else sys.stdin.buffer.read())
    except ValueError:
        payload = None
    if not isinstance(payload, dict):
        raise QuorumError("expected the agent's JSON object on stdin")
    names = payload.get("session_id"), payload.get("sessionId"), os.environ.get("QUORUM_SESSION")
    sessions = dict.fromkeys(name.strip() for name in names if isinstance(name, str))
    message = payload.get("prompt")
    folder = Path(payload.get("cwd") or ".").resolve()
    return folder, list(sessions), message if isinstance(message, str) else ""


def _deliver_in_time(
    registry: Registry, root: Path, store: str, session: str, message: str
) -> None:
    """Never hold up the prompt for long, whoever holds the state's lock."""
    from quorum_core.opinion.gate import take_turn
    from quorum_core.opinion.journal import Journal

    def deliver() -> None:
        try:
            if opinion := take_turn(Journal(registry, root, store, session), message):
                # Agents add this line to their context, so it holds nothing that a model wrote.
                click.echo(f"Quorum: finding {opinion.finding_key} is now {opinion.state}.")
        except Exception as error:
            _warn(f"{describe(error)} {_TURN_IS_OVER}")

    worker = threading.Thread(target=deliver, daemon=True)
    worker.start()
    confirms = message.strip().startswith("confirm dismiss ")
    worker.join(_CONFIRMATION_SECONDS if confirms else _MESSAGE_SECONDS)
    if worker.is_alive():
        _warn(f"the state is busy. {_TURN_IS_OVER}")


def _warn(problem: str) -> None:
    with contextlib.suppress(OSError):
        click.echo(f"⚠️ Quorum's prompt hook: {one_line(problem)}", err=True)
