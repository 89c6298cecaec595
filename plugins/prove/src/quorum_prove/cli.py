"""`quorum prove`."""

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from quorum_core import (
    QuorumError,
    RunResult,
    Status,
    load_run,
    load_settings,
    mask_output,
    progress,
    read_result,
    render,
    review,
    tree_root,
)
from quorum_prove import PLUGIN, quorum_settings, replay
from quorum_prove.lab import Lab
from quorum_prove.options import ProveOptions
from quorum_prove.versions import has_tracked_files


@click.command("prove")
@click.argument("run", required=False)
@click.option("--replay", "replays", is_flag=True, help="Run the saved probes, with no model.")
@click.option(
    "--from",
    "from_file",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="With --replay, a verdict.json from elsewhere, such as CI.",
)
@click.option("-c", "--config", type=click.Path(dir_okay=False), help="Your own settings file.")
@click.option("-m", "--model", help="Review and prove with this model instead of the run's.")
@click.option("--max-cost", type=float, metavar="USD", help="The budget of the whole run.")
@click.option("--format", "output_format", default="text", type=str.lower, help="text, json, ...")
def _command(
    run: str | None,
    replays: bool,
    from_file: Path | None,
    config: str | None,
    model: str | None,
    max_cost: float | None,
    output_format: str,
) -> int:
    """Reproduce the CRITICAL and HIGH findings of RUN (default: the latest) in a sandbox.

    The exit code is that of `quorum run`. With --replay it is 0 if every probe passes on the
    present files, 2 if one shows its defect, and 3 if one no longer works.
    """
    if replays and (model or max_cost is not None or output_format not in ("text", "json")):
        raise QuorumError("--replay uses no model, and its formats are text and json.")
    if from_file and (run or not replays):
        raise QuorumError("--from takes the place of RUN, and works only with --replay.")
    root = tree_root()
    saved = _read_copy(root, from_file) if from_file else load_run(run, config=config)
    settings = load_settings(config=config)
    options = settings.plugins[PLUGIN]
    lab = Lab(root, ProveOptions.of(options))
    versions = lab.versions(settings.exclude)
    if replays:
        mask = functools.partial(mask_output, config=config)
        replayed = replay.replay(saved, lab, versions.working_tree(), mask)
        if not replayed and from_file:
            raise QuorumError(f"{from_file} has no working probe. Review with --prove.")
        if not replayed:
            raise QuorumError(f"The run {saved.run_dir} has no working probe. Use `quorum prove`.")
        click.echo((replay.as_json if output_format == "json" else replay.as_text)(replayed))
        return replay.exit_code(replayed)

    is_staged = saved.change is not None and saved.change.staged
    head = versions.index() if is_staged else versions.working_tree()
    head.require_as_reviewed(saved.artifacts)
    if saved.status is Status.OFFLINE and not model:
        raise QuorumError("That run used no model, and a probe needs one. Name it with --model.")
    # A format that does not exist is refused before a call is paid for.
    render(saved, output_format)
    with progress(False) as listen:
        result = review(
            resume=root / saved.run_dir,
            config=config,
            on_event=listen,
            plugin_settings={PLUGIN: _newer(options) | {"enabled": True}},
            model=model,
            max_cost=max_cost,
        )
    click.echo(render(result, output_format).removesuffix("\n"))
    return result.exit_code


def _read_copy(root: Path, file: Path) -> RunResult:
    path = file.parent.resolve() / file.name
    if path.is_relative_to(root) and has_tracked_files(root, path):
        raise QuorumError(f"{file} is tracked by Git, so it is not trusted as a result.")
    return read_result(file)


def _newer(options: Mapping[str, Any]) -> dict[str, Any]:
    """Return the settings that are given today. The run keeps its own for the others."""
    given = [spec.name for spec in quorum_settings() if options[spec.name] != spec.default]
    return {name: options[name] for name in given}


def make_command() -> click.Command:
    return _command
