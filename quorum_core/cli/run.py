"""`quorum run`."""

import json

import attrs
import click

from quorum_core.cli import common
from quorum_core.cli.review_flags import GivenFlags, ReviewCommand
from quorum_core.reviewing.estimate import ASSUMED_SECONDS_PER_CALL, Estimate
from quorum_core.text import one_line, plural


@click.command("run", cls=ReviewCommand)
@click.argument("paths", nargs=-1, type=click.Path(), metavar="[PATH]...")
@click.option("--diff", metavar="BASE", help="Review what changed since the merge base with BASE.")
@click.option("--staged", is_flag=True, help="Review what is staged for the next commit.")
@click.option("--dry-run", "--estimate-time", "dry_run", is_flag=True, help="Only estimate.")
def command(
    *, paths: tuple[str, ...], diff: str | None, staged: bool, dry_run: bool, flags: GivenFlags
) -> int:
    """Review files, folders or globs.

    Exit 0: passed, and fully reviewed. 1: error, or every critic failed. 2: REVISE or REJECT.
    3: nothing blocking so far, but not fully reviewed.
    """
    request = attrs.evolve(
        flags.request, paths=paths + flags.request.paths, diff=diff, staged=staged
    )
    if dry_run:
        _show_estimate(flags.estimate(request), flags.output_format)
        return 0
    _, code = flags.run(request)
    return code


def _show_estimate(plan: Estimate, output_format: str) -> None:
    if output_format == "json":
        click.echo(json.dumps(attrs.asdict(plan), indent=2))
        return
    cost = "unknown; set `price` in the model's entry"
    if plan.cost_usd is not None:
        cost = f"about ${plan.cost_usd:,.4f}, at worst ${plan.worst_case_cost_usd:,.4f}"
    lines = [
        "Dry run: nothing was sent, and nothing was reviewed.",
        f"Files:  {plan.files:,} to review, {len(plan.skipped):,} skipped",
        f"Calls:  {plan.calls:,}, and {plan.cached_calls:,} already answered",
        f"Tokens: about {plan.input_tokens:,} in and {plan.output_tokens:,} out",
        f"Cost:   {cost}",
        f"Time:   about {plural(-(-plan.seconds // 60), 'minute')}, "
        f"if a call takes {ASSUMED_SECONDS_PER_CALL} s",
        "Look-ups, retries, repairs and stages, such as cross-checks and fixes, come on top.",
        *(f"  review {one_line(path)}" for path in plan.paths[:20]),
        *([f"  and {plan.files - 20:,} more; --format json lists all"] if plan.files > 20 else []),
    ]
    common.show("\n".join(lines))
