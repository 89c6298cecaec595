"""`quorum init`."""

import sys

import click

from quorum_core.cli import common
from quorum_core.errors import QuorumError
from quorum_core.setup.ci import files
from quorum_core.setup.ci.hosts import CI_PATHS, detect_host
from quorum_core.setup.ci.plan import InitPlan, plan_init
from quorum_core.text import printable


@click.command("init")
@click.option(
    "--ci",
    "host",
    type=click.Choice(list(CI_PATHS), case_sensitive=False),
    help="The host. Default: the one that the remote or the CI files point to.",
)
@click.option(
    "-m", "--model", metavar="NAME[:ID]", help="anthropic or openai. Default: your `model` setting."
)
@click.option(
    "--source",
    metavar="git+URL@COMMIT",
    help="Where CI installs Quorum from. Default: where this install came from.",
)
@click.option("--dry-run", is_flag=True, help="Show the files, and write nothing.")
def command(host: str | None, model: str | None, source: str | None, dry_run: bool) -> None:
    """Set up this repository so that CI reviews its pull requests.

    Writes quorum.yaml and a workflow. It overwrites nothing, and calls no model.
    """
    workspace = common.workspace(None)
    if not workspace.tree.is_repository:
        raise QuorumError("This folder is not in a Git repository. Go to one, or run `git init`.")
    host = host or detect_host(workspace.tree.root) or _ask_for_host()
    plan = plan_init(workspace, host, model, source)

    for path, text in plan.new_files.items():
        if dry_run:
            common.show(printable(f"Would write {path}:\n\n{text}\n"))
        else:
            files.create(plan.root, path, text)
            common.show(f"Wrote {path}")
    _report(plan, dry_run)


def _ask_for_host() -> str | None:
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        return None
    choices = click.Choice([*CI_PATHS, "none"], case_sensitive=False)
    answer: str = click.prompt("Which host runs this repository's CI?", type=choices, err=True)
    return None if answer == "none" else answer


def _report(plan: InitPlan, dry_run: bool) -> None:
    for path, reason in plan.left_alone.items():
        common.show(f"Left {path} alone, because {reason}.")
    for paragraph in filter(None, (plan.notes, plan.cost)):
        common.show(printable("\n".join(["", *paragraph])))
    for warning in plan.warnings:
        common.warn(warning)
    if plan.next_steps:
        steps = [f"  {number}. {step}" for number, step in enumerate(plan.next_steps, start=1)]
        heading = "Nothing was written. After a run without --dry-run:" if dry_run else "Next:"
        common.show("\n".join(["", heading, *steps]))
