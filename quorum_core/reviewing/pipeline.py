"""A review from start to end. Read it from the top: each step is one call into another module.

change → pre-screen, mask → units → converse → check quotes → merge → stages → verdict
"""

import functools
import os
from collections.abc import Iterator, Mapping

import attrs

from quorum_core.config.workspace import Tree, Workspace, open_workspace
from quorum_core.errors import QuorumError
from quorum_core.events import Event, Listener
from quorum_core.model.budget import require_prices
from quorum_core.model.models import Models
from quorum_core.model.runner import Runner
from quorum_core.registry import Registry
from quorum_core.repo import targets
from quorum_core.repo.changes import ChangeSet
from quorum_core.repo.generated import GeneratedFiles
from quorum_core.repo.revisions import checked_out_commit, resolve_base
from quorum_core.repo.targets import Selection
from quorum_core.repo.view import RepoView
from quorum_core.result import ArtifactResult, RunResult, Skipped
from quorum_core.reviewing import memory
from quorum_core.reviewing.baseline import requested_ids
from quorum_core.reviewing.change.grouping import GROUPING
from quorum_core.reviewing.change.judging import review_change
from quorum_core.reviewing.change.preparing import prepare_change
from quorum_core.reviewing.consult import consult
from quorum_core.reviewing.context import Review
from quorum_core.reviewing.coverage import Coverage
from quorum_core.reviewing.file_result import JudgedFile, file_result
from quorum_core.reviewing.findings import identify, load_grading
from quorum_core.reviewing.merge import merge
from quorum_core.reviewing.panel import assemble
from quorum_core.reviewing.prepare import PreparedFile, prepare_all
from quorum_core.reviewing.relationships.links import Links
from quorum_core.reviewing.relationships.manifest import Manifest, load_manifest
from quorum_core.reviewing.request import ReviewRequest
from quorum_core.reviewing.rubrics import Rubrics
from quorum_core.reviewing.saved.folder import RunFolder
from quorum_core.reviewing.saved.lookups import LookupLog
from quorum_core.reviewing.saved.resume import read_settings, save_settings
from quorum_core.reviewing.staging import Batch, load_stages
from quorum_core.reviewing.summary import RunState, local_time, summarise
from quorum_core.screen.gate import MaskingGate
from quorum_core.screen.screener import Screener
from quorum_core.system.files import display_path, write_atomic
from quorum_core.task import Outcomes, Step

# Named files are asked about in batches, which bounds memory whatever their number.
_BATCH_FILES = 128
"""Named files that are in memory at a time. A change is held in memory whole."""
_BATCH_BYTES = 4_000_000
"""Bytes of named files that are in memory at a time."""
_AUDIT_FORMATS = ("audit-detail", "audit-summary")


class Interrupted(KeyboardInterrupt):
    """Ctrl-C or SIGTERM stopped the run, after what it had was saved."""

    def __init__(self, result: RunResult) -> None:
        super().__init__()
        self.result = result


def start(
    registry: Registry,
    tree: Tree,
    request: ReviewRequest,
    flags: Mapping[str, object],
    listener: Listener,
) -> Review:
    """Step 1: fix the base of the change, and read the settings, with the policy of that base."""
    if request.diff == "":
        raise QuorumError("--diff needs a base, such as origin/main, but it is empty.")
    if request.about is not None and not (request.diff or request.staged):
        raise QuorumError("--about describes a change. Add --diff BASE or --staged.")
    if request.diff or request.staged:
        request = attrs.evolve(request, base=resolve_base(tree, request.diff))
    request = attrs.evolve(request, config=request.config or os.environ.get("QUORUM_CONFIG"))
    workspace = open_workspace(registry, request.in_tree(tree), request.config, flags)
    return load(workspace, request, listener)


def load(workspace: Workspace, request: ReviewRequest, listener: Listener) -> Review:
    """Step 2: find the files, and load all that judges them. A resumed run starts here."""
    settings, registry = workspace.settings, workspace.registry
    screener = Screener(registry, settings)
    gate = MaskingGate(screener)
    listener = gate.before(listener)

    def warn(message: str) -> None:
        listener(Event("warning", message))

    for warning in registry.check_review_is_whole():
        warn(warning)
    registry.get("dispatchers", settings.dispatch)

    manifest = load_manifest(workspace, staged=request.staged)
    if request.base:
        changes = ChangeSet(workspace, request.base.fork, request.head, request.base.merged)
        # Only a model can judge a deletion.
        has_a_model = bool(settings.model) and not settings.offline
        selection = changes.select(request.paths, request.patterns, with_deletions=has_a_model)
        screener.learn(changes.versions(selection))
    else:
        changes = None
        selection = _select_files(workspace, request, manifest)
        screener.learn(targets.load_all(workspace, selection))

    request = _with_masked_waivers(request, screener)
    rubrics = Rubrics(workspace)
    rubrics.check_settings()
    models = Models(settings, registry)
    panel = assemble(workspace, models)
    links = Links(workspace, manifest, selection, panel.pair_model, screener, request.staged)
    grading = load_grading(workspace, request, warn)

    paths = {target.path for target in selection.targets}
    visible = paths | links.partners if settings.lookups == "never" else None
    view = RepoView(workspace, screener, request.head, only=visible)
    lookups = LookupLog(view, gate, workspace.tree.root, settings.depth)
    may_look_up = settings.lookups == "always" or (settings.lookups == "changes" and changes)
    return Review(
        workspace=workspace,
        request=request,
        listener=listener,
        changes=changes,
        selection=selection,
        view=view,
        lookups=lookups if may_look_up else None,
        generated=GeneratedFiles(workspace.tree, paths | (changes.old_paths if changes else set())),
        screener=screener,
        gate=gate,
        rubrics=rubrics,
        models=models,
        panel=panel,
        links=links,
        grading=grading,
        known_issues=memory.recall(workspace, screener, warn),
        requested=requested_ids(workspace, grading.baseline, warn, staged=request.staged),
        head_commit=checked_out_commit(workspace.tree) if request.diff else None,
    )


def run(review: Review, resumed: RunFolder | None = None) -> RunResult:
    """Step 3: review the change or the named files, and save the result. Writing starts here."""
    settings, registry = review.workspace.settings, review.workspace.registry

    # Whatever can be refused is refused before a folder is made or a call is paid for.
    started_at = local_time(settings.timezone).isoformat()
    stages = load_stages(review)
    all_stages = [stage for _, stage in stages]
    audit_formats = _AUDIT_FORMATS if settings.audit_report else ()
    audits = {name: registry.build("report_formats", name) for name in audit_formats}
    require_prices(review.models, [seat.model for seat in review.panel.seats])

    folder = resumed or RunFolder.create(review.workspace)
    with folder.writing():
        if resumed:
            started_at = read_settings(folder).started_at
        if resumed and review.changes and (kept := folder.keep_per_file_result()):
            review.warn(
                "An earlier Quorum made this run, file by file. The critics are now asked about "
                f"the change as a whole. The earlier result stays in {kept}."
            )
        save_settings(folder, review, started_at)
        if review.lookups:
            review.lookups.attach(folder.path)
        titles = {GROUPING: "Grouping of repeats"} | {spec.name: spec.title for spec, _ in stages}
        total = len(review.selection.targets)
        runner = Runner(review.models, review.gate, folder.calls, review.listener, total, titles)
        state = RunState(folder, runner, started_at, Coverage(review))
        if not resumed:
            # If the process is killed, this is what a report of the run will say.
            folder.save_result(summarise(review, state), review.gate)

        review.listener(Event("started", total=total))
        try:
            for judged in (_judge_change if review.changes else _judge_files)(review, state):
                for spec, stage in stages:
                    Batch(review, runner, folder, spec.name, judged, all_stages).run(stage)
                state.add(judged, review)
                if runner.interrupted:
                    break
            else:
                state.finish()
        except KeyboardInterrupt:
            runner.interrupted = True

        folder.calls.drop_stale_tasks(runner.pending)
        result = folder.save_result(summarise(review, state), review.gate)
        for name, renderer in audits.items():
            write_atomic(folder.path / f"{name}.csv", renderer.render(result))
    if runner.interrupted:
        raise Interrupted(result)
    if review.known_issues is not None:
        memory.learn_from(result, review.workspace, review.warn)
    return result


def _judge_change(review: Review, state: RunState) -> Iterator[list[JudgedFile]]:
    """Step 4 for a change: all its files are prepared, asked about and judged together."""
    change = prepare_change(review)
    state.skip(change.skipped)
    (step,) = state.runner.settle([functools.partial(review_change, change)], optional=[GROUPING])
    yield step.value


def _judge_files(review: Review, state: RunState) -> Iterator[list[JudgedFile]]:
    """Step 4 for named files: each is prepared, asked about and judged by itself."""
    for files in _batches(review, state):
        steps = state.runner.settle([functools.partial(review_file, file) for file in files])
        yield [JudgedFile(file, step.value) for file, step in zip(files, steps, strict=True)]


def _batches(review: Review, state: RunState) -> Iterator[list[PreparedFile]]:
    # Offline there is nothing to overlap, and each finished file can show as progress.
    most_files = 1 if review.panel.offline else _BATCH_FILES
    batch: list[PreparedFile] = []
    for prepared in prepare_all(review):
        if isinstance(prepared, Skipped):
            state.skip([prepared])
            continue
        batch.append(prepared)
        if len(batch) == most_files or sum(file.size for file in batch) > _BATCH_BYTES:
            yield batch
            batch = []
    yield batch


def review_file(file: PreparedFile, outcomes: Outcomes) -> Step[ArtifactResult]:
    """A pure step: from the answers so far to more tasks, or to the file's result.

    The runner repeats it as answers arrive from a model, the cache or the run folder.
    """
    consultations = [consult(question, outcomes) for question in file.questions]
    claims = file.grounded_claims(consultations)
    merged = merge(claims)
    findings = identify(merged, file.grading)
    result = file_result(file, consultations, findings, merged=len(claims) - len(merged))
    return Step.after(consultations, result)


def _with_masked_waivers(request: ReviewRequest, screener: Screener) -> ReviewRequest:
    if not request.earlier:
        return request
    masked = tuple(
        attrs.evolve(old, waiver=old.waiver and screener.mask_text(old.waiver))
        for old in request.earlier
    )
    return attrs.evolve(request, earlier=masked)


def _select_files(
    workspace: Workspace, request: ReviewRequest, manifest: Manifest | None
) -> Selection:
    """Without a change, the targets are the named files, or else those of the manifest."""
    if request.paths or request.patterns:
        selection = targets.select(workspace, request.paths or ["."], request.patterns)
        targets.refuse_sole_unreadable(workspace, request.paths, selection)
        return selection
    if manifest is None:
        raise QuorumError("Name a file, folder or glob to review, or use --diff or --staged.")
    tree = workspace.tree
    files = [tree.root / side.path for side in manifest.sides]
    present = [display_path(file, tree.cwd) for file in files if os.path.exists(file)]
    return targets.select(workspace, present, ())
