"""Scores Quorum's critics on a repository's history and on labelled artifacts."""

from quorum_core import CommandSpec, hookimpl, lazy


@hookimpl
def quorum_commands() -> list[CommandSpec]:
    summary = "Score a model, rubric or critic on your history or on labelled artifacts."
    return [CommandSpec("eval", lazy("quorum_eval.cli:make_command"), help=summary)]
