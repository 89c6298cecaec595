"""`quorum verdict`: the second opinion."""

import contextlib
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import attrs
import click

from quorum_core.api.opinions import seek_verdict
from quorum_core.builtin.reports.wording import log_safe
from quorum_core.cli import common
from quorum_core.errors import QuorumError
from quorum_core.events import Event
from quorum_core.opinion import gate
from quorum_core.opinion.display import render_audit, render_opinion
from quorum_core.opinion.journal import Journal
from quorum_core.opinion.records import FindingSource, Intent
from quorum_core.opinion.report import SecondOpinion
from quorum_core.opinion.seeking import Seeker, UnsavedError
from quorum_core.opinion.sessions import calling_agent
from quorum_core.text import one_line

_INTENTS = click.Choice([intent.value for intent in Intent], case_sensitive=False)
_SOURCES = click.Choice([source.value for source in FindingSource], case_sensitive=False)
_timeout_option = click.option(
    "--timeout", type=float, metavar="SECONDS", help="For each call to a verifier. Default: 600."
)
_dispatch_option = click.option(
    "--dispatch", metavar="NAME", help="What runs the calls, as for `quorum run`."
)


def _shared_options(function: Callable[..., int]) -> Any:
    session = click.option("--session", help="Default: the calling agent's, or the terminal's.")
    return session(common.config_option(common.format_option()(function)))


@click.group("verdict")
def command() -> None:
    """Get a blind second opinion on one finding, from a model of another family.

    Exit codes: 0 dismissed, 1 an error or a spent attempt, 2 confirmed, 3 anything else.
    """


@command.command()
@click.argument("finding_id", required=False)
@common.from_option
@click.option("--claim", help="What is supposed to be wrong, without your view of it.")
@click.option("--path", "paths", multiple=True, help="An affected file. Repeatable.")
@click.option("--severity", help="P0, P1, P2 or Nit. It may raise a finding's, never lower it.")
@click.option(
    "--origin", help="Who reported it: a model's family, user, tool or unknown (default)."
)
@click.option("--source", type=_SOURCES, default="review", help="What kind of check raised it.")
@click.option("--intent", type=_INTENTS, default="confirm", help="Never shown to the verifier.")
@click.option("--note", help="For the audit trail only.")
@click.option("-o", "--output-dir", type=click.Path(), help="As given to `quorum run`, if it was.")
@_timeout_option
@_dispatch_option
@_shared_options
def seek(output_format: str, **arguments: Any) -> int:
    """Put a finding from a run, or a claim, to the verifier. There is one try for each intent.

    The intent `clarify` asks only about the impact, and leaves the finding's result as it was. The
    origin and severity of a --claim are your word, so its dismissal applies to no review.
    """
    with _evaluating(output_format):
        opinion = seek_verdict(on_event=_tell, **arguments)
    return _finish(opinion, output_format)


@command.command()
@click.argument("finding_key")
@click.option("--intent", type=_INTENTS, help="The attempt to rebut. Default: the latest.")
@click.option("--evidence", multiple=True, metavar="PATH:START-END", help="Repeatable.")
@_timeout_option
@_dispatch_option
@_shared_options
def rebut(
    finding_key: str,
    intent: str | None,
    evidence: Sequence[str],
    timeout: float | None,
    dispatch: str | None,
    session: str | None,
    config: str | None,
    output_format: str,
) -> int:
    """Show the same verifier further lines, once, without any argument.

    The new answer replaces the old one. Run it in the session of the attempt, with `exclude` and
    `max_file_bytes` as they were then. You cannot rebut after a candidate was turned down.
    """
    workspace = common.workspace(config, {"timeout": timeout, "dispatch": dispatch})
    seeker = Seeker(workspace, session, _tell)
    with _evaluating(output_format):
        opinion = seeker.rebut(finding_key, Intent(intent) if intent else None, evidence)
    return _finish(opinion, output_format)


@command.command()
@click.argument("code")
@_shared_options
def confirm(code: str, session: str | None, config: str | None, output_format: str) -> int:
    """Confirm a dismissal at P0 or P1. Only a person at a terminal can."""
    if calling_agent():
        raise QuorumError(
            "An agent's shell cannot confirm a dismissal. The person must send "
            "`confirm dismiss CODE` as their next message."
        )
    if not (sys.stdin and sys.stdin.isatty()):
        raise QuorumError("Confirming a dismissal needs a terminal, in which a person types yes.")
    return _finish(gate.confirm(_journal(config, session), code, _ask), output_format)


@command.command()
@_shared_options
def decline(session: str | None, config: str | None, output_format: str) -> int:
    """Turn down the dismissal that awaits confirmation. The finding is ACTIVE again."""
    opinion = gate.decline(_journal(config, session))
    if opinion:
        _finish(opinion, output_format)
    else:
        _show_all((), output_format, "No dismissal awaits confirmation in this session.")
    return 0


@command.command()
@_shared_options
def status(session: str | None, config: str | None, output_format: str) -> int:
    """Show the results for this session, branch and working tree."""
    opinions = gate.status(_journal(config, session))
    _show_all(opinions, output_format, "No second opinion holds for this session, branch and tree.")
    return 0


@command.command()
@_shared_options
def log(session: str | None, config: str | None, output_format: str) -> int:
    """Show every attempt, rebuttal and human decision. --session narrows them to one session."""
    journal = _journal(config, session)
    entries = [e for e in journal.read().audit if not session or e.session == journal.session]
    if output_format == "json":
        common.show_json(entries=[attrs.asdict(entry) for entry in entries])
    else:
        common.show(log_safe(render_audit(entries, markdown=output_format == "markdown")))
    return 0


def _journal(config: str | None, session: str | None) -> Journal:
    return gate.open_journal(common.workspace(config), session)


@contextlib.contextmanager
def _evaluating(output_format: str) -> Iterator[None]:
    try:
        yield
    except UnsavedError as error:
        _finish(error.opinion, output_format)
        raise


def _tell(event: Event) -> None:
    click.echo(one_line(event.message), err=True)


def _ask(opinion: SecondOpinion) -> bool:
    click.echo(render_opinion(opinion, markdown=False, decision=False), err=True)
    click.echo("Any other answer keeps the finding, and its attempt stays spent.", err=True)
    click.echo("Type yes to dismiss this finding: ", err=True, nl=False)
    return sys.stdin.readline().strip().lower() == "yes"


def _finish(opinion: SecondOpinion, output_format: str) -> int:
    if output_format == "json":
        common.show(opinion.to_json())
    else:
        common.show(log_safe(render_opinion(opinion, markdown=output_format == "markdown")))
    if opinion.refused:
        raise QuorumError(opinion.refused)
    return opinion.exit_code


def _show_all(opinions: Sequence[SecondOpinion], output_format: str, otherwise: str) -> None:
    if output_format == "json":
        common.show_json(findings=[attrs.asdict(opinion) for opinion in opinions])
    else:
        texts = [render_opinion(o, markdown=output_format == "markdown") for o in opinions]
        common.show(log_safe("\n".join(texts)) or otherwise)
