"""`quorum mcp`."""

import signal
from pathlib import Path

import click


@click.command("mcp")
@click.option(
    "--workspace",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    default=".",
    help="Serve the repository that holds this folder, not the working folder's.",
)
def _command(workspace: Path) -> None:
    """Serve review, pre-screen, second opinion and status over stdio.

    Models come from your settings: a client cannot choose one, or confirm a dismissal.
    """
    from quorum_mcp.confinement import workspace_root
    from quorum_mcp.server import make_server

    # An exception would wait for the SDK's thread that reads stdin. The workers stop by themselves.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
    make_server(workspace_root(workspace)).run("stdio")


def make_command() -> click.Command:
    return _command
