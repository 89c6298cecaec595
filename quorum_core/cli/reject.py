"""`quorum reject`."""

import getpass

import click

from quorum_core.cli import common
from quorum_core.reviewing.saved.folder import RunFolder
from quorum_core.reviewing.summary import local_time
from quorum_core.system import git


@click.command("reject")
@click.argument("run", type=click.Path())
@click.option("--reason", required=True, help="Why the work is beyond saving.")
@common.report_format_option
@common.config_option
def command(run: str, reason: str, output_format: str, config: str | None) -> None:
    """Record a supervisor's REJECT on a run, with who, when and why."""
    workspace = common.workspace(config)
    renderer = workspace.registry.build("report_formats", output_format)
    by = git.git_line(workspace.tree.root, "config", "user.name") or getpass.getuser()
    at = local_time(workspace.settings.timezone).isoformat()
    result = RunFolder.find(workspace, run).reject(by, at, common.stated_reason(workspace, reason))
    common.show(renderer.render(result))
