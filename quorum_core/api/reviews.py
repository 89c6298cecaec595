"""The review, for callers in Python."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import attrs
import click

from quorum_core.api.console import as_rendered
from quorum_core.config.settings import Settings
from quorum_core.config.workspace import Tree, open_workspace
from quorum_core.errors import QuorumError
from quorum_core.events import Event, Listener, ignore
from quorum_core.registry import Registry
from quorum_core.repo.output import OutputMasker
from quorum_core.repo.revisions import resolve_base
from quorum_core.repo.view import RepoView
from quorum_core.result import EarlierFinding, PrescreenResult, RunResult
from quorum_core.reviewing import pipeline
from quorum_core.reviewing.context import Review
from quorum_core.reviewing.estimate import Estimate, estimate
from quorum_core.reviewing.request import ReviewRequest
from quorum_core.reviewing.saved.copied import read_copied_result
from quorum_core.reviewing.saved.folder import RunFolder
from quorum_core.reviewing.saved.resume import restore_settings
from quorum_core.reviewing.screen_only import screen_files
from quorum_core.screen.screener import Screener

StrPath = str | os.PathLike[str]


def review(
    paths: StrPath | Iterable[StrPath] = (),
    *,
    cwd: StrPath | None = None,
    config: StrPath | None = None,
    patterns: Iterable[str] = (),
    diff: str | None = None,
    staged: bool = False,
    about: str | None = None,
    trust_changes: bool = False,
    resume: StrPath | None = None,
    earlier: Iterable[EarlierFinding] | None = None,
    on_event: Callable[[Event], None] | None = None,
    plugins: Iterable[object] = (),
    plugin_settings: Mapping[str, Mapping[str, object]] | None = None,
    **settings: object,
) -> RunResult:
    """Do what `quorum run` does. Further keywords are settings, such as `model` or `depth`.

    `plugins` are modules or objects with hooks, used beside the installed ones, and
    `plugin_settings` is the setting `plugins`. Bad input raises `QuorumError`. Failed critics do
    not raise, so check the result's `exit_code` or `status`.

    `cwd` is the folder to work in, and the process's own is not changed. `on_event` gets progress
    and warnings. `earlier` holds the findings of an earlier review of this change: one that comes
    again gets `earlier_id`, and does not count if it has a waiver.
    """
    request = ReviewRequest(
        paths=_strings(paths),
        patterns=_strings(patterns),
        diff=diff,
        staged=staged,
        about=about,
        trust_changes=trust_changes,
        config=None if config is None else os.fspath(config),
        earlier=None if earlier is None else tuple(earlier),
    )
    if plugin_settings is not None:
        settings["plugins"] = {name: dict(values) for name, values in plugin_settings.items()}
    tree, listener = Tree.at(cwd), on_event or ignore
    return pipeline.run(*set_up(Registry(plugins), tree, request, resume, settings, listener))


def estimate_review(
    *, diff: str, cwd: StrPath | None = None, config: StrPath | None = None, **settings: object
) -> Estimate:
    """Do what `quorum run --diff BASE --dry-run` does."""
    request = ReviewRequest(diff=diff, config=None if config is None else os.fspath(config))
    return estimate(pipeline.start(Registry(), Tree.at(cwd), request, settings, ignore))


def set_up(
    registry: Registry,
    tree: Tree,
    request: ReviewRequest,
    resume: StrPath | None,
    flags: Mapping[str, object],
    listener: Listener,
) -> tuple[Review, RunFolder | None]:
    """Prepare a new run, or a saved one with its folder."""
    if resume is None:
        return pipeline.start(registry, tree, request, flags, listener), None
    earlier = request.earlier
    if request != ReviewRequest(config=request.config, earlier=earlier):
        raise QuorumError("--resume takes its targets from the saved run. Leave them out.")
    present = open_workspace(registry, tree, request.config, flags)
    folder = RunFolder.find(present, resume)
    workspace, request = restore_settings(folder, present, request.config, flags)
    if earlier is not None:
        request = attrs.evolve(request, earlier=earlier)
    return pipeline.load(workspace, request, listener), folder


def prescreen(
    paths: StrPath | Iterable[StrPath],
    *,
    cwd: StrPath | None = None,
    config: StrPath | None = None,
    patterns: Iterable[str] = (),
    plugins: Iterable[object] = (),
    **settings: object,
) -> PrescreenResult:
    """Do what `quorum prescreen` does."""
    workspace = open_workspace(Registry(plugins), Tree.at(cwd), config, settings)
    return screen_files(workspace, _strings(paths), _strings(patterns), ignore)


def load_run(
    run: StrPath | None = None, *, cwd: StrPath | None = None, config: StrPath | None = None
) -> RunResult:
    """Return the result of a saved run, by default the latest."""
    return RunFolder.find(open_workspace(Registry(), Tree.at(cwd), config), run).result()


def read_result(file: StrPath) -> RunResult:
    """Read a `verdict.json` from elsewhere. Its shape is checked, and nothing that it says."""
    return read_copied_result(Path(file))


def load_settings(
    *,
    cwd: StrPath | None = None,
    config: StrPath | None = None,
    diff: str | None = None,
    **settings: object,
) -> Settings:
    """Return the settings that a review in `cwd` would have. With `diff`, policy is that base's."""
    tree = Tree.at(cwd)
    if diff is not None:
        tree = attrs.evolve(tree, policy_commit=resolve_base(tree, diff).tip)
    return open_workspace(Registry(), tree, config, settings).settings


def tree_root(cwd: StrPath | None = None) -> Path:
    """Return the folder that a run's paths are relative to: the repository's root, or `cwd`."""
    return Tree.at(cwd).root


def mask_output(output: str, *, cwd: StrPath | None = None, config: StrPath | None = None) -> str:
    """Mask the credentials in what the code in `cwd` has printed."""
    workspace = open_workspace(Registry(), Tree.at(cwd), config)
    screener = Screener(workspace.registry, workspace.settings)
    return OutputMasker(workspace, screener, RepoView(workspace, screener)).mask(output)


def render(result: RunResult, format: str = "text") -> str:
    """Return a report in any installed format."""
    return as_rendered(click.unstyle(Registry().build("report_formats", format).render(result)))


def _strings(given: StrPath | Iterable[StrPath]) -> tuple[str, ...]:
    paths: Iterable[StrPath] = [given] if isinstance(given, str | os.PathLike) else given
    return tuple(os.fspath(path) for path in paths)
