"""`quorum eval`."""

import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs
import click

from quorum_core import Severity, progress
from quorum_eval import comparison, report, running
from quorum_eval.evaluation import Criteria

_LATEST = "latest"
_FILE = click.Path(dir_okay=False, path_type=Path)
_FOLDER = click.Path(file_okay=False, path_type=Path)


def _share(_: click.Context, __: click.Parameter, value: float | None) -> float | None:
    if value is not None and (math.isnan(value) or not 0 <= value <= 1):
        raise click.BadParameter("expected a number from 0 to 1, such as 0.8.")
    return value


@click.command("eval")
@click.argument("folder", required=False, type=_FOLDER)
@click.option("-m", "--model", help="The model to score.")
@click.option("--offline", is_flag=True, default=None, help="Score the panel that needs no model.")
@click.option("-d", "--depth", help="quick, standard or thorough.")
@click.option("-r", "--rubric", help="One rubric for all, in place of those that the labels name.")
@click.option("--critic", "critics", multiple=True, help="Add a critic to the panel.")
@click.option("--dispatch", help="Where, and how many at a time, calls are made.")
@click.option("--timeout", type=float, metavar="SECONDS", help="The limit for each critic.")
@click.option("--max-cost", type=float, metavar="USD", help="Stop before spending more.")
@click.option("--no-cache", is_flag=True, help="Ask again, so that tokens and cost are counted.")
@click.option("--host-family", help="With --model host, whose model answers.")
@click.option("-c", "--config", type=_FILE, envvar="QUORUM_CONFIG", help="Your own settings file.")
@click.option(
    "-o", "--output-dir", type=_FOLDER, default=".quorum/evals", help="Where to save the scores."
)
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["text", "markdown", "json"], case_sensitive=False),
    default="text",
    help="The output format.",
)
@click.option(
    "--line-tolerance",
    type=click.IntRange(min=0),
    help="How many lines a finding may be from its label.  [default: 5]",
)
@click.option(
    "--min-severity",
    type=click.Choice(Severity, case_sensitive=False),
    help="Leave out labels and findings below this.  [default: low]",
)
@click.option("--min-precision", type=float, callback=_share, help="Exit 2 below this share.")
@click.option("--min-recall", type=float, callback=_share, help="Exit 2 below this share.")
@click.option(
    "--resume",
    is_flag=False,
    flag_value=_LATEST,
    metavar="[FILE]",
    help="Go on with a saved evaluation, or score it again. Without FILE, the latest.",
)
@click.option("--compare", nargs=2, type=_FILE, metavar="A B", help="Compare two saved files.")
def _command(
    folder: Path | None,
    config: Path | None,
    output_dir: Path,
    output_format: str,
    resume: str | None,
    compare: tuple[Path, Path] | None,
    no_cache: bool,
    **options: Any,
) -> int:
    """Score a model, rubric or critic on the labelled artifacts in FOLDER.

    FOLDER/annotations/*.annotations.yaml labels the files under FOLDER/artifacts.
    """
    given = {name: value for name, value in options.items() if value not in (None, ())}
    if compare:
        if folder or resume or given:
            raise click.UsageError("--compare takes two saved evaluations and --format alone.")
        compared = comparison.compare(*compare)
        _show(output_format, compared.to_json(), report.describe_comparison(compared))
        return 0
    criteria = {name: given.pop(name) for name in attrs.fields_dict(Criteria) if name in given}
    if resume and os.path.isdir(resume):  # as in `quorum eval --resume FOLDER`
        folder, resume = Path(resume), _LATEST
    with progress(False) as listen:
        evaluator = running.Evaluator(
            config=config.absolute() if config else None,
            flags=given | ({"cache": False} if no_cache else {}),
            criteria=criteria,
            listen=listen,
        )
        if resume:
            saved = running.latest(output_dir, folder) if resume == _LATEST else Path(resume)
            file, evaluation = evaluator.resume(saved)
        elif folder:
            file, evaluation = evaluator.start(folder, output_dir)
        else:
            raise click.UsageError("Give a labelled FOLDER, --resume or --compare.")
    _show(output_format, evaluation.to_json(), report.describe(evaluation, file))
    if output_format == "json":
        click.echo(f"Saved as {click.format_filename(file)}", err=True)
    return evaluation.exit_code


def _show(output_format: str, document: str, sections: Sequence[report.Section]) -> None:
    if output_format == "json":
        click.echo(document, nl=False)
    else:
        click.echo((report.as_text if output_format == "text" else report.as_markdown)(sections))


def make_command() -> click.Command:
    return _command
