"""The flags of `quorum run`, for every command that starts a review."""

import os
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, Protocol

import attrs
import click

from quorum_core.api.console import as_rendered
from quorum_core.api.reviews import set_up
from quorum_core.cli import common
from quorum_core.cli.plugin_flags import WithPluginFlags, given_flags
from quorum_core.cli.progress import progress
from quorum_core.config.workspace import Tree, flag_layer
from quorum_core.result import EarlierFinding, RunResult
from quorum_core.reviewing import pipeline
from quorum_core.reviewing.context import Review
from quorum_core.reviewing.estimate import Estimate, estimate
from quorum_core.reviewing.request import ReviewRequest
from quorum_core.severity import Severity, Status

_CONFIRM_ABOVE_FILES = 25
_FLAGS_WITH_PATHS = ("rubric", "critics", "relationships", "output_dir")


def _switch(flag: str, setting: str, value: bool, help: str) -> Callable[[common.F], common.F]:
    """A flag that sets a setting when given, and leaves it to the other layers when not."""

    def choose(_: click.Context, __: click.Parameter, given: bool) -> bool | None:
        return value if given else None

    return click.option(flag, setting, is_flag=True, callback=choose, help=help)


@click.command()
@click.option("-t", "--target", multiple=True, type=click.Path(), help="The same as PATH.")
@common.pattern_option
@common.exclude_option
@click.option("--about", metavar="TEXT", help="What the change is for. Default: commit subjects.")
@click.option(
    "--lookups",
    type=click.Choice(["changes", "always", "never"], case_sensitive=False),
    help="When critics may read the rest of the repository. Default: changes.",
)
@click.option("--trust-changes", is_flag=True, help="Read policy from the working tree, not BASE.")
@click.option("--resume", metavar="RUN", help="Go on with a saved run, under its settings.")
@click.option("-m", "--model", metavar="NAME[:ID]", help="An adapter or an entry under `models:`.")
@_switch("--offline", "offline", True, "Use no model: the pre-screen and the code critics.")
@click.option("--host-family", metavar="FAMILY", help="Whose model answers under --model host.")
@click.option("-r", "--rubric", metavar="NAME|PATH", help="The rubric. Default: by extension.")
@click.option(
    "-d",
    "--depth",
    type=click.Choice(["quick", "standard", "thorough"], case_sensitive=False),
    help="One critic, four, or four on the tier 1 model. Default: standard.",
)
@click.option("--critic", "critics", multiple=True, metavar="NAME|PATH", help="Add a critic.")
@click.option("-R", "--relationships", type=click.Path(), help="Check files against each other.")
@_switch("--cross-check", "cross_check", True, "Put each finding to the opposite model.")
@click.option("--fix-loops", type=click.IntRange(0, 3), help="Rounds of proposing a patch.")
@click.option(
    "--dispatch",
    metavar="NAME",
    help="lightweight (the default: one call at a time), standard (2), performance (4).",
)
@click.option(
    "--timeout", type=float, metavar="SECONDS", help="For each call. Default: 120; thorough: 600."
)
@click.option("--max-cost", type=float, metavar="USD", help="Start no call that could exceed it.")
@_switch("--no-cache", "cache", False, "Neither read nor write cached answers.")
@_switch("--no-learning", "learning", False, "Neither read nor write the learning memory.")
@click.option(
    "--fail-on",
    type=click.Choice([str(s) for s in reversed(Severity)], case_sensitive=False),
    help="Any finding of this severity or worse gives REVISE.",
)
@_switch("--apply-dismissals", "apply_dismissals", True, "Leave out verified dismissals.")
@click.option("--allow-incomplete", is_flag=True, help="Exit 0 when DEGRADED or PARTIAL.")
@click.option("--exit-zero", is_flag=True, help="Exit 0 unless FAILED, PENDING or in error.")
@common.report_format_option
@click.option("-o", "--output-dir", type=click.Path(), help="Default: .quorum/runs.")
@_switch("--audit-report", "audit_report", True, "Save audit CSV files in the run folder.")
@common.config_option
@click.option("-y", "--yes", is_flag=True, help="Do not ask before sending many files.")
@click.option("-v", "--verbose", is_flag=True, help="Show each call on stderr.")
def _shared() -> None:
    """Only holds the options."""


class ReviewCommand(WithPluginFlags):
    """A click command with the flags of `quorum run`. Its function gets them as `flags`.

    Declare it with `@click.command(cls=ReviewCommand)`, and call `flags.review(diff=BASE)`.
    """

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.params += _shared.params

    def invoke(self, ctx: click.Context) -> Any:
        given = {str(option.name): ctx.params.pop(str(option.name)) for option in _shared.params}
        ctx.params["flags"] = GivenFlags(given)
        return super().invoke(ctx)


class ReviewFlags(Protocol):
    """What the user gave a `ReviewCommand`."""

    @property
    def config(self) -> str | None:
        """The file that `--config` names."""

    @property
    def output_format(self) -> str:
        """The value of `--format`."""

    def review(
        self, *, diff: str, earlier: Iterable[EarlierFinding] = (), checkout: Path | None = None
    ) -> tuple[RunResult, int]:
        """Review a change and print its report. Return the result and the exit code.

        `checkout` is another working tree of this repository, to review in place of this one.
        """


class GivenFlags:
    """The `ReviewFlags`, with what only `quorum run` needs of them."""

    def __init__(self, given: Mapping[str, Any]) -> None:
        settings: dict[str, Any] = {**given, "plugins": given_flags()}
        self.config: str | None = settings.pop("config")
        self.output_format: str = settings.pop("output_format")
        self.request = ReviewRequest(
            paths=settings.pop("target"),
            patterns=settings.pop("patterns"),
            about=settings.pop("about"),
            trust_changes=settings.pop("trust_changes"),
            config=self.config,
        )
        self._resume: str | None = settings.pop("resume")
        self._allow_incomplete: bool = settings.pop("allow_incomplete")
        self._exit_zero: bool = settings.pop("exit_zero")
        self._yes: bool = settings.pop("yes")
        self._verbose: bool = settings.pop("verbose")
        self._settings = settings

    def review(
        self, *, diff: str, earlier: Iterable[EarlierFinding] = (), checkout: Path | None = None
    ) -> tuple[RunResult, int]:
        request = attrs.evolve(self.request, earlier=tuple(earlier))
        if self._resume is None:
            request = attrs.evolve(request, diff=diff)
        if checkout is None:
            return self.run(request)
        return self._run(*_moved(checkout, request, self._settings))

    def estimate(self, request: ReviewRequest) -> Estimate:
        registry, tree = common.registry(), Tree.at()
        with progress(self._verbose) as listener:
            review, folder = set_up(registry, tree, request, self._resume, self._settings, listener)
            return estimate(review, folder)

    def run(self, request: ReviewRequest) -> tuple[RunResult, int]:
        return self._run(Tree.at(), request, self._settings)

    def _run(
        self, tree: Tree, request: ReviewRequest, settings: Mapping[str, object]
    ) -> tuple[RunResult, int]:
        registry = common.registry()
        with progress(self._verbose) as listener:
            review, folder = set_up(registry, tree, request, self._resume, settings, listener)
            renderer = registry.build("report_formats", self.output_format)
            if not self._yes and folder is None:
                _confirm_large_batch(review)
            try:
                result = pipeline.run(review, folder)
                code = _exit_code(result, review, self._allow_incomplete, self._exit_zero)
            except pipeline.Interrupted as interrupted:
                result, code = interrupted.result, 130
        common.show(as_rendered(renderer.render(result)))
        return result, code


def _moved(
    checkout: Path, request: ReviewRequest, settings: Mapping[str, Any]
) -> tuple[Tree, ReviewRequest, dict[str, Any]]:
    """Keep the user's own files and runs where they are, while the targets move."""
    here = Tree.at()
    anchored = flag_layer(here, settings).values
    moved = dict(settings) | {key: anchored[key] for key in _FLAGS_WITH_PATHS if key in anchored}
    if not moved["output_dir"]:
        output_dir = common.workspace(request.config).settings.output_dir
        moved["output_dir"] = str(here.locate(output_dir))
    config = request.config or os.environ.get("QUORUM_CONFIG")
    request = attrs.evolve(request, config=config and os.path.abspath(config))
    there = Tree.at(checkout)
    return attrs.evolve(there, cwd=there.root / here.cwd.relative_to(here.root)), request, moved


def _exit_code(result: RunResult, review: Review, allow_incomplete: bool, exit_zero: bool) -> int:
    code = result.exit_code
    if code == 1 or result.status is Status.PENDING:
        return code
    # A failed linter must not be a way around the exit code of an unintended offline run.
    meant_to_be_so = result.offline_requested or not review.panel.offline
    is_incomplete = code == 3 and result.status in (Status.DEGRADED, Status.PARTIAL)
    return 0 if exit_zero or (allow_incomplete and is_incomplete and meant_to_be_so) else code


def _confirm_large_batch(review: Review) -> None:
    settings, files = review.workspace.settings, len(review.selection.targets)
    is_unbounded = not review.panel.offline and settings.max_cost is None
    if is_unbounded and files > _CONFIRM_ABOVE_FILES and sys.stdin.isatty() and sys.stderr.isatty():
        question = f"Send up to {files:,} files to {settings.model}? (--dry-run shows the cost)"
        click.confirm(question, abort=True, err=True)
