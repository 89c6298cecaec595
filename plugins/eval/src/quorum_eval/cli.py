"""`quorum eval`."""

import datetime
import math
import os
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs
import click

from quorum_core import QuorumError, Severity, progress, tree_root
from quorum_eval import report, running, saved, sections
from quorum_eval.comparison import compare
from quorum_eval.evaluation import Criteria, Evaluation
from quorum_eval.history import report as history_report
from quorum_eval.history import running as history_running
from quorum_eval.history.cases import read_cases, write_cases
from quorum_eval.history.comparison import compare_histories
from quorum_eval.history.mining import DEFAULT_LIMIT, Mined, mine
from quorum_eval.history.planning import plan
from quorum_eval.history.scores import HistoryEvaluation
from quorum_eval.options import EvalOptions

_LATEST = "latest"
_FILE = click.Path(dir_okay=False, path_type=Path)
_FOLDER = click.Path(file_okay=False, path_type=Path)


@attrs.frozen(kw_only=True)
class _HistoryFlags:
    since: datetime.datetime | None = None
    limit: int | None = None
    dry_run: bool = False
    save_cases: Path | None = None
    cases: Path | None = None


def _share(_: click.Context, __: click.Parameter, value: float | None) -> float | None:
    if value is not None and (math.isnan(value) or not 0 <= value <= 1):
        raise click.BadParameter("expected a number from 0 to 1, such as 0.8.")
    return value


@click.command("eval")
@click.argument("folder", required=False, type=_FOLDER)
@click.option("--history", is_flag=True, help="Review commits that a later fix named as a cause.")
@click.option(
    "--since",
    type=click.DateTime(["%Y-%m-%d"]),
    metavar="DATE",
    help="With --history, only commits from this day on, as in 2026-01-31.",
)
@click.option(
    "--limit",
    type=click.IntRange(1, 600),
    metavar="N",
    help=f"With --history, the N newest regressions, and half as many controls.  "
    f"[default: {DEFAULT_LIMIT}]",
)
@click.option("--dry-run", is_flag=True, help="With --history, only list the cases and the cost.")
@click.option("--save-cases", type=_FILE, help="With --history, write the cases to a new file.")
@click.option("--cases", type=_FILE, help="With --history, review the cases in this file.")
@click.option("--judge", metavar="MODEL", help="The model that decides which findings match.")
@click.option("-m", "--model", help="The model to score.")
@click.option("--offline", is_flag=True, default=None, help="Score the panel that needs no model.")
@click.option("-d", "--depth", help="quick, standard or thorough.")
@click.option("--lookups", help="When critics may read other files: changes, always or never.")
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
    help="Without a judge, how many lines a finding may be from its label.  [default: 5]",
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
@click.option(
    "--compare", "pair", nargs=2, type=_FILE, metavar="A B", help="Compare two saved files."
)
def _command(
    folder: Path | None,
    history: bool,
    config: Path | None,
    output_dir: Path,
    output_format: str,
    resume: str | None,
    pair: tuple[Path, Path] | None,
    no_cache: bool,
    **values: Any,
) -> int:
    """Score a model, rubric or critic on your repository's history, or on labelled artifacts.

    --history reviews commits that turned out to bring a defect, and controls. Otherwise
    FOLDER/annotations/*.annotations.yaml labels the files under FOLDER/artifacts.
    """
    past = _HistoryFlags(**{name: values.pop(name) for name in attrs.fields_dict(_HistoryFlags)})
    given = {name: value for name, value in values.items() if value not in (None, ())}
    if past != _HistoryFlags() and (resume or not history):
        raise click.UsageError(
            "--since, --limit, --dry-run, --save-cases and --cases are for a new --history."
        )
    if pair:
        if folder or history or resume or given:
            raise click.UsageError("--compare takes two saved evaluations and --format alone.")
        _compare(*pair, output_format)
        return 0
    criteria = {name: given.pop(name) for name in attrs.fields_dict(Criteria) if name in given}
    if resume and os.path.isdir(resume):  # as in `quorum eval --resume FOLDER`
        folder, resume = Path(resume), _LATEST
    if folder and history:
        raise click.UsageError("--history takes no FOLDER. Run it inside the repository.")

    evaluation: Evaluation | HistoryEvaluation
    with progress(False) as listen:
        options = EvalOptions(
            config=config.absolute() if config else None,
            flags=given | ({"cache": False} if no_cache else {}),
            criteria=criteria,
            listen=listen,
            say=_say,
        )
        if resume == _LATEST:
            resume = str(saved.latest(output_dir, folder, history=history))
        if resume:
            file = Path(resume)
            evaluation = _resume(options, file)
        elif history and past.dry_run:
            return _dry_run(options, past, output_format)
        elif history:
            cases, cases_file = _find_cases(past), past.save_cases or past.cases
            file, evaluation = history_running.start(options, cases, cases_file, output_dir)
        elif folder:
            file, evaluation = running.start(options, folder, output_dir)
        else:
            raise click.UsageError("Give --history, a labelled FOLDER, --resume or --compare.")
    _report(evaluation, file, config, output_format)
    return evaluation.exit_code


def _resume(options: EvalOptions, file: Path) -> Evaluation | HistoryEvaluation:
    evaluation = saved.load(file)
    if isinstance(evaluation, HistoryEvaluation):
        return history_running.resume(options, file, evaluation)
    return running.resume(options, file, evaluation)


def _find_cases(past: _HistoryFlags) -> Mined:
    if past.save_cases and os.path.lexists(past.save_cases):
        raise QuorumError(f"{past.save_cases} exists. Name a new file, or read it with --cases.")
    if past.cases and (past.since or past.limit):
        raise click.UsageError("--cases names the commits, so leave out --since and --limit.")
    if past.cases:
        found = Mined(tuple(read_cases(past.cases)))
    else:
        _say("Searching the history...")
        since = past.since.date() if past.since else None
        found = mine(tree_root(), since, past.limit or DEFAULT_LIMIT)
    if past.save_cases:
        write_cases(past.save_cases, found.cases)
    return found


def _dry_run(options: EvalOptions, past: _HistoryFlags, output_format: str) -> int:
    planned = plan(options, _find_cases(past))
    described = history_report.describe_plan(planned, past.save_cases or past.cases)
    _show(output_format, planned.to_json(), described)
    return 0 if planned.estimates else 1


def _compare(file_a: Path, file_b: Path, output_format: str) -> None:
    a, b = saved.load(file_a), saved.load(file_b)
    for file, evaluation in ((file_a, a), (file_b, b)):
        if evaluation.overall is None:
            raise QuorumError(f"{file} is {evaluation.status} and has no scores. Resume it first.")
    if isinstance(a, Evaluation) and isinstance(b, Evaluation):
        folders = compare(file_a, a, file_b, b)
        _show(output_format, folders.to_json(), report.describe_comparison(folders))
    elif isinstance(a, HistoryEvaluation) and isinstance(b, HistoryEvaluation):
        histories = compare_histories(file_a, a, file_b, b)
        described = history_report.describe_history_comparison(histories)
        _show(output_format, histories.to_json(), described)
    else:
        raise QuorumError("An evaluation on history cannot be compared with one of a folder.")


def _report(
    evaluation: Evaluation | HistoryEvaluation, file: Path, config: Path | None, output_format: str
) -> None:
    resume = ["quorum", "eval", "--resume", str(file)]
    # While old scores wait for a new judge, the saved file does not name that judge.
    if judge := evaluation.criteria.judge:
        resume += ["--judge", judge, *(["--config", str(config)] if config else [])]
    if isinstance(evaluation, HistoryEvaluation):
        described = history_report.describe_history(evaluation, file, shlex.join(resume))
    else:
        described = report.describe(evaluation, file, shlex.join(resume))
    _show(output_format, evaluation.to_json(), described)
    if output_format == "json":
        _say(f"Saved as {click.format_filename(file)}")


def _say(message: str) -> None:
    click.echo(message, err=True)


def _show(output_format: str, document: str, described: Sequence[sections.Section]) -> None:
    if output_format == "json":
        click.echo(document, nl=False)
    elif output_format == "text":
        click.echo(sections.as_text(described))
    else:
        click.echo(sections.as_markdown(described))


def make_command() -> click.Command:
    return _command
