"""Quorum as an MCP server."""

from quorum_core import CommandSpec, hookimpl, lazy


@hookimpl
def quorum_commands() -> list[CommandSpec]:
    summary = "Serve reviews and second opinions to an agent over MCP."
    return [CommandSpec("mcp", lazy("quorum_mcp.cli:make_command"), help=summary)]
