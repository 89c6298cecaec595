"""What reviews in CI will cost: a budget for each, and an estimate for a recent commit."""

import math
from collections.abc import Iterator, Sequence

import attrs

from quorum_core.config.layers import PROJECT_FILE, make_layer
from quorum_core.config.workspace import Workspace, flag_layer, workspace_from
from quorum_core.errors import QuorumError
from quorum_core.events import ignore
from quorum_core.model.models import Models
from quorum_core.model.prices import cost_of
from quorum_core.repo.revisions import Base, Revision
from quorum_core.reviewing import pipeline
from quorum_core.reviewing.estimate import Estimate, estimate
from quorum_core.reviewing.request import ReviewRequest
from quorum_core.setup.ci.choice import API_PLUGINS, CiModel
from quorum_core.system import git
from quorum_core.task import Usage
from quorum_core.text import one_line, plural, split_lines

_LEAST_BUDGET = 5
# Four calls are in flight under `--dispatch performance`. The fifth share is there to be spent.
_WORST_CASES_IN_A_BUDGET = 5
# A full unit of a change, with the rubric, the guidelines and a round of look-ups.
_LARGE_PROMPT_BYTES = 100_000
_COMMITS_TRIED = 10
# A larger commit is no typical change, and would keep the user waiting.
_MOST_FILES = 100


@attrs.frozen(kw_only=True)
class _CommitRequest(ReviewRequest):
    """A past commit, apart from whatever the working tree holds now."""

    commit: str

    @property
    def head(self) -> Revision:
        return self.commit


def budget_for(workspace: Workspace, model: CiModel) -> int | None:
    """Return `--max-cost` in dollars, or None if it would fail for want of a price."""
    if model.adapter not in workspace.registry.names("model_adapters"):
        return _LEAST_BUDGET
    settings = _as_in_ci(workspace, model, ()).settings
    models = Models(settings, workspace.registry)
    seated = models.model(model.name, tier=1 if settings.depth == "thorough" else 2)
    price = models.price(model.name, seated.id)
    if price is None:
        return None
    worst = Usage(
        input_tokens=_LARGE_PROMPT_BYTES,
        cache_write_tokens=_LARGE_PROMPT_BYTES,
        output_tokens=seated.max_output_tokens,
    )
    return max(_LEAST_BUDGET, math.ceil(_WORST_CASES_IN_A_BUDGET * cost_of(worst, price)))


def recent_cost(
    workspace: Workspace, chosen: CiModel | None, guidelines: Sequence[str]
) -> list[str]:
    """Say what a recent commit would have cost, or why that is not known."""
    installed = workspace.registry.names("model_adapters")
    wanted = [chosen] if chosen else [CiModel(adapter) for adapter in API_PLUGINS]
    models = [model for model in wanted if model.adapter in installed]
    if not models:
        plugins = " or ".join(f"quorum-{API_PLUGINS[model.adapter]}" for model in wanted)
        return [f"There is no estimate of the cost, which needs the plugin {plugins} here."]
    try:
        workspaces = {model.name: _as_in_ci(workspace, model, guidelines) for model in models}
        for request in _recent_commits(workspace):
            estimates = {
                name: estimate(pipeline.load(in_ci, request, ignore))
                for name, in_ci in workspaces.items()
            }
            if any(found.calls for found in estimates.values()):
                return _describe(request, estimates)
    except QuorumError as error:
        return [f"There is no estimate of the cost. {error}"]
    if git.is_shallow(workspace.tree.root):
        return ["There is no estimate of the cost, because this clone is shallow."]
    return ["There is no estimate of the cost, because no recent commit is a change to measure."]


def _as_in_ci(workspace: Workspace, model: CiModel, guidelines: Sequence[str]) -> Workspace:
    """Return the settings that CI will have: the project's, and none of the user's."""
    tree = workspace.tree
    project = tree.policy(PROJECT_FILE, optional=True)
    layers = [make_layer(project, tree.root, confined_to=tree.root)] if project else []
    flags = {"model": model.name, "cache": False, "guidelines": list(guidelines)}
    return workspace_from([*layers, flag_layer(tree, flags)], tree, workspace.registry)


def _recent_commits(workspace: Workspace) -> Iterator[_CommitRequest]:
    root = workspace.tree.root
    options = ("--first-parent", "--no-show-signature", "--encoding=UTF-8", "--format=%H %P%x00%s")
    log = git.git_line(root, "log", f"-{_COMMITS_TRIED}", *options, "HEAD", "--")
    for row in split_lines(log or ""):
        hashes, _, subject = row.partition("\0")
        commit, *parents = hashes.split()
        if not parents:
            return
        files = git.git_paths(root, "diff-tree", "-r", "-z", "--name-only", parents[0], commit)
        if len(files) <= _MOST_FILES:
            yield _CommitRequest(commit=commit, base=Base(parents[0], parents[0]), about=subject)


def _describe(request: _CommitRequest, estimates: dict[str, Estimate]) -> list[str]:
    subject = one_line(request.about or "", 60)
    lines = [f'A review of the commit {request.commit[:7]} ("{subject}") would have cost:']
    for name, found in estimates.items():
        dollars = "an unknown price"
        if found.cost_usd is not None:
            dollars = f"about ${max(found.cost_usd, 0.01):,.2f}"
        size = f"{plural(found.calls, 'call')} on {plural(found.files, 'file')}"
        lines.append(f"  {name}: {dollars}, for {size} and {found.input_tokens:,} prompt tokens")
    return [*lines, "Look-ups, retries and a model's thinking come on top."]
