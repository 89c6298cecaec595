"""`quorum skills`."""

from collections.abc import Iterator, Sequence

import click

from quorum_core.cli import common
from quorum_core.config.workspace import Tree
from quorum_core.setup import installer
from quorum_core.setup.agents import AGENTS
from quorum_core.text import printable

_DONE = {"create": "Created", "update": "Updated", "remove": "Removed", "keep": "Kept"}


@click.group("skills")
def command() -> None:
    """Install Quorum's skills for coding agents."""


@command.command()
@click.option(
    "--agent",
    "agents",
    multiple=True,
    default=AGENTS,
    type=click.Choice(AGENTS, case_sensitive=False),
    help="Only this agent; repeatable. The default is all three.",
)
@click.option("--project", is_flag=True, help="In this repository, not in your home folder.")
@click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")
@click.option("--remove", is_flag=True, help="Take out what an earlier install put in.")
@common.format_option("text", "json")
def install(
    agents: Sequence[str], project: bool, dry_run: bool, remove: bool, output_format: str
) -> None:
    """Write the `quorum` and `seek-verdict` skills, and register the prompt hook."""
    changes = installer.plan(agents, Tree.at().root if project else None, remove=remove)
    if not dry_run:
        installer.apply(changes)
    notes = [] if remove else list(_notes(agents, project))
    if output_format == "json":
        files = [{"path": str(c.path), "action": c.action, "reason": c.reason} for c in changes]
        common.show_json(dry_run=dry_run, files=files, notes=notes)
        return
    lines = [
        f"{f'Would {change.action}' if dry_run else _DONE[change.action]} {change.path}"
        + (f" ({change.reason})" if change.reason else "")
        for change in changes
    ]
    common.show(printable("\n".join([*(lines or ["Nothing is installed there."]), *notes])))


def _notes(agents: Sequence[str], project: bool) -> Iterator[str]:
    yield "Start a new session of the agent to load them."
    if "codex" in agents:
        yield "Codex skips a new hook until you trust it: start `codex`, then use /hooks."
    if project:
        yield "Codex and Copilot run a project's hooks only in a folder that you have trusted."
        yield "These files name this machine's Python, so keep them out of Git."
