"""Proposes and rechecks patches for Quorum's findings."""

from quorum_core import CommandSpec, FixerSpec, hookimpl, lazy


@hookimpl
def quorum_fixers() -> list[FixerSpec]:
    return [FixerSpec("fix", lazy("quorum_fix.fixer:ReplacementFixer"))]


@hookimpl
def quorum_commands() -> list[CommandSpec]:
    summary = "Propose and recheck a patch for a run's serious findings."
    return [CommandSpec("fix", lazy("quorum_fix.cli:make_command"), help=summary)]
