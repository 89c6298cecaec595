"""`quorum verify`."""

import attrs
import click

from quorum_core.cli import common
from quorum_core.cli.progress import progress
from quorum_core.reviewing import pipeline
from quorum_core.reviewing.saved.folder import RunFolder
from quorum_core.reviewing.saved.replay import verify
from quorum_core.reviewing.saved.resume import restore_settings
from quorum_core.severity import Status
from quorum_core.text import one_line, plural


@click.command("verify")
@common.run_argument
@common.format_option("text", "json")
@common.config_option
def command(run: str | None, output_format: str, config: str | None) -> int:
    """Recheck a saved run's hashes, quotes and verdict against the files, with no model.

    Exit 0: the record holds, whatever its verdict. 2: it does not. 3: it holds, but the run did
    not review everything.

    Stages, such as the cross-check, are not replayed. If the rubric or the prompts have changed
    since the run, neither are the answers, and a warning says so.
    """
    present = common.workspace(config)
    folder = RunFolder.find(present, run)
    workspace, request = restore_settings(folder, present, config, {}, with_plugins=False)
    with progress(False) as listener:
        outcome = verify(pipeline.load(workspace, request, listener), folder)
    if output_format == "json":
        common.show_json(**attrs.asdict(outcome))
    elif outcome.verified:
        common.show(f"✅ The run holds: {outcome.verdict or 'no verdict'}, {outcome.status}.")
    else:
        problems = [f"  - {one_line(problem)}" for problem in outcome.problems]
        common.show("\n".join(["❌ The run does not hold:", *problems]))
    if outcome.not_replayed:
        common.warn(
            f"The answers for {plural(len(outcome.not_replayed), 'file')} were not replayed, "
            "because the rubric, the critics, the model, Quorum or a file that the critics were "
            "shown beside them has changed since."
        )
    if not outcome.verified:
        return 2
    return 0 if outcome.status in (Status.COMPLETE, Status.OFFLINE) else 3
