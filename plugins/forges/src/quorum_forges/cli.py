"""`quorum pr`."""

from pathlib import Path

import click

from quorum_core import ReviewCommand, ReviewFlags, tree_root
from quorum_forges.checkout import require_clone
from quorum_forges.hosts.address import withhold_tokens
from quorum_forges.hosts.locating import locate
from quorum_forges.jobs import NO_RESULT, PullRequestJob, save_result

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.group("pr")
def _command() -> None:
    """Review a pull request on GitHub, GitLab or Gitea, and post the findings there."""


@_command.command(cls=ReviewCommand)
@click.argument("url", required=False)
@click.option("--dry-run", is_flag=True, help="Review, and show what would be posted.")
@click.option("--save", type=_FILE, metavar="FILE", help="Also write verdict.json here.")
def review(url: str | None, dry_run: bool, save: Path | None, flags: ReviewFlags) -> int:
    """Review the pull request at URL, and post a summary and threads. In CI, leave out URL.

    The exit code is that of `quorum run`, or 1 if the result could not be posted.
    """
    if save:
        # Whatever goes wrong, an older result must not be left in its place.
        save_result(NO_RESULT, save)
    require_clone(tree_root())
    located = locate(url)
    withhold_tokens()
    job = PullRequestJob(
        located=located, dry_run=dry_run, shares_stdout=flags.output_format != "text"
    )
    return job.review(flags, save)


@_command.command()
@click.argument("file", type=_FILE)
@click.argument("url", required=False)
@click.option("--dry-run", is_flag=True, help="Show what would be posted.")
def post(file: Path, url: str | None, dry_run: bool) -> int:
    """Post a saved verdict.json, which is read as untrusted data. In CI, leave out URL.

    The exit code is 0 once it is posted, whatever its verdict.
    """
    return PullRequestJob(located=locate(url), dry_run=dry_run).post(file)


def make_command() -> click.Command:
    return _command
