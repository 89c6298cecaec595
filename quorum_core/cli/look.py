"""`quorum look`."""

import click

from quorum_core.builtin.reports.wording import log_safe
from quorum_core.cli import common
from quorum_core.errors import QuorumError
from quorum_core.events import ignore
from quorum_core.repo.lookups import Lookup
from quorum_core.reviewing import pipeline
from quorum_core.reviewing.saved.folder import RunFolder
from quorum_core.reviewing.saved.resume import restore_settings
from quorum_core.text import printable


# The text to search for may well start with a dash.
@click.command("look", context_settings={"ignore_unknown_options": True})
@click.argument("run", type=click.Path())
@click.argument("kind", type=click.Choice(["read", "search"], case_sensitive=False))
@click.argument("argument")
@click.option("--config", type=click.Path(dir_okay=False), help="A settings file of your own.")
def command(run: str, kind: str, argument: str, config: str | None) -> None:
    """Read or search the repository as a critic of RUN may, for a sub-agent in host mode.

    `read` takes PATH, PATH:START-END or a folder. `search` takes text, and ignores case. The result
    is masked, leaves out ignored and excluded files, and is saved with the run.

    If the result is different by the time you resume, the critics are asked again. Quorum does not
    enforce the task's limit on look-ups here, and does not count their tokens.
    """
    present = common.workspace(config)
    folder = RunFolder.find(present, run)
    folder.refuse_links()
    workspace, request = restore_settings(folder, present, config, {}, with_plugins=False)
    review = pipeline.load(workspace, request, ignore)
    if review.lookups is None:
        setting = workspace.settings.lookups
        raise QuorumError(f"This run allows no look-ups: its setting `lookups` is {setting}.")
    review.lookups.attach(folder.path)
    served = review.lookups.serve_host(Lookup(kind, review.screener.mask_text(argument)))
    if served.refusal:
        raise QuorumError(served.refusal)
    common.show(log_safe(printable(served.text)))
