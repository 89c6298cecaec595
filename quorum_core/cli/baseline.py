"""`quorum baseline`."""

from pathlib import Path

import attrs
import click

from quorum_core.cli import common
from quorum_core.errors import QuorumError
from quorum_core.reviewing import memory
from quorum_core.reviewing.baseline import Accepted, Baseline, load_baseline, update_baseline
from quorum_core.reviewing.saved.copied import find_copied_finding
from quorum_core.reviewing.saved.folder import RunFolder, find_finding
from quorum_core.reviewing.saved.resume import read_settings
from quorum_core.severity import Status
from quorum_core.text import one_line, plural


@click.group("baseline")
def command() -> None:
    """Accept existing findings, in a file that you commit."""


@command.command()
@common.run_argument
@click.option("--reason", default="Existed before Quorum was switched on.", show_default=True)
@common.config_option
def create(run: str | None, reason: str, config: str | None) -> None:
    """Accept every finding of a run, by default the latest. Existing entries stay."""
    workspace = common.workspace(config)
    reason = common.stated_reason(workspace, reason)
    result = RunFolder.find(workspace, run).result()
    if result.status in (Status.PENDING, Status.FAILED):
        raise QuorumError(f"The run is {result.status}. Finish it before you accept its findings.")
    new = [Accepted.of(finding, result, reason) for finding in result.findings]
    _, total = update_baseline(workspace, lambda old: [*old, *new])
    memory.unlearn({entry.id for entry in new}, workspace, common.warn)
    common.show(f"Accepted {plural(len(new), 'finding')}; the baseline holds {total:,}. Commit it.")


@command.command()
@click.argument("finding_id", metavar="ID")
@common.from_option
@click.option("--reason", required=True, help="Why the finding is accepted.")
@common.config_option
def add(finding_id: str, from_file: str | None, reason: str, config: str | None) -> None:
    """Accept one finding of a saved run."""
    workspace = common.workspace(config)
    if from_file is None:
        finding, result = find_finding(workspace, finding_id)
    else:
        finding, result = find_copied_finding(workspace, finding_id, Path(from_file))
    entry = Accepted.of(finding, result, common.stated_reason(workspace, reason))
    update_baseline(workspace, lambda old: [*old, entry])
    memory.unlearn({entry.id}, workspace, common.warn)
    common.show(f"Accepted {entry.id}, a {entry.severity} finding in {one_line(entry.path)}.")
    if from_file is not None and result.change:
        common.show("A review with --diff honours it once the baseline is merged into the base.")


@command.command("list")
@common.format_option("text", "json")
@common.config_option
def list_entries(output_format: str, config: str | None) -> None:
    """List the accepted findings."""
    entries = load_baseline(common.workspace(config)).entries
    if output_format == "json":
        common.show_json(findings=[attrs.asdict(entry) for entry in entries])
    elif entries:
        rows = [[e.id, e.severity, e.path, one_line(e.description, 60), e.reason] for e in entries]
        common.show_table([["ID", "SEVERITY", "PATH", "FINDING", "REASON"], *rows])
    else:
        common.show("No accepted findings.")


@command.command()
@common.run_argument
@common.config_option
def prune(run: str | None, config: str | None) -> None:
    """Drop the entries that a run, by default the latest, shows to be gone, and follow renames.

    An entry stays unless its file is gone, or the critic that reported it reviewed the whole file.
    """
    workspace = common.workspace(config)
    folder = RunFolder.find(workspace, run)
    result, is_diff = folder.result(), read_settings(folder).request.base is not None
    before, after = update_baseline(
        workspace,
        lambda old: Baseline(old, workspace.tree).pruned(result, whole_files=not is_diff),
    )
    common.show(f"Dropped {before - after:,} of {plural(before, 'accepted finding')}.")
