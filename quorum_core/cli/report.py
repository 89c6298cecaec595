"""`quorum report`."""

from pathlib import Path

import click

from quorum_core.api.console import as_rendered
from quorum_core.builtin.reports.directions import reporting_from
from quorum_core.cli import common
from quorum_core.reviewing.saved.copied import read_masked_result
from quorum_core.reviewing.saved.folder import RunFolder


@click.command("report")
@common.run_argument
@common.from_option
@common.report_format_option
@common.config_option
def command(run: str | None, from_file: str | None, output_format: str, config: str | None) -> None:
    """Show a saved run, by default the latest. Exits 0 whatever the verdict."""
    if run is not None and from_file is not None:
        raise click.UsageError("Give either RUN or --from.")
    workspace = common.workspace(config)
    renderer = workspace.registry.build("report_formats", output_format)
    if from_file is None:
        result = RunFolder.find(workspace, run).result()
    else:
        result = read_masked_result(workspace, Path(from_file))
    with reporting_from(from_file):
        common.show(as_rendered(renderer.render(result)))
