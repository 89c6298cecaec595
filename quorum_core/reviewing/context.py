"""A review that is ready to start: its targets are found, and its policy has loaded."""

import os
from collections.abc import Iterator

import attrs

from quorum_core.config.workspace import Workspace
from quorum_core.errors import QuorumError
from quorum_core.events import Event, Listener
from quorum_core.model.models import Models
from quorum_core.repo import changes, targets
from quorum_core.repo.targets import Selection, Target
from quorum_core.result import Skipped
from quorum_core.reviewing import memory
from quorum_core.reviewing.advance import Grading, PreparedFile
from quorum_core.reviewing.baseline import load_baseline
from quorum_core.reviewing.panel import assemble
from quorum_core.reviewing.prepare import Preparer
from quorum_core.reviewing.relationships.links import Links
from quorum_core.reviewing.relationships.manifest import Manifest, load_manifest
from quorum_core.reviewing.request import ReviewRequest
from quorum_core.reviewing.rubrics import Rubrics
from quorum_core.reviewing.source import Source
from quorum_core.reviewing.verdict import load_rules
from quorum_core.rubric import Rubric
from quorum_core.screen.screener import Screener
from quorum_core.system.files import display_path


class Review:
    """Building one reads and checks everything, but writes nothing and calls no model."""

    def __init__(self, workspace: Workspace, request: ReviewRequest, listener: Listener) -> None:
        from quorum_core.opinion.standing import current_opinions

        self.workspace, self.request, self.listener = workspace, request, listener
        settings = workspace.settings
        for warning in workspace.registry.check_review_is_whole():
            self.warn(warning)
        workspace.registry.get("dispatchers", settings.dispatch)
        manifest = load_manifest(workspace, staged=request.staged)
        self.selection = _select(workspace, request, manifest)
        rubrics = Rubrics(workspace)
        rubrics.check_settings()
        self.models = Models(settings, workspace.registry)
        self.panel = assemble(workspace, self.models)
        self.screener = Screener(workspace.registry, settings)
        try:
            standings = current_opinions(workspace, staged=request.staged)
        except QuorumError as error:
            standings = {}
            self.warn(f"Second opinions are not shown. {error}")
        self.grading = Grading(
            rules=load_rules(workspace),
            baseline=load_baseline(workspace, staged=request.staged),
            offline=self.panel.offline,
            standings=standings,
            apply_dismissals=settings.apply_dismissals,
        )
        self.links = Links(
            workspace,
            manifest,
            self.selection,
            model=self.panel.pair_model,
            screener=self.screener,
            staged=request.staged,
        )
        self.learns = settings.learning and settings.depth != "quick"
        self.preparer = Preparer(
            workspace=workspace,
            screener=self.screener,
            rubrics=rubrics,
            panel=self.panel,
            grading=self.grading,
            patterns=self._patterns(),
            links=self.links,
            listener=listener,
        )
        refuse_sole_unreadable(workspace, request, self.selection)

    def warn(self, message: str) -> None:
        self.listener(Event("warning", message))

    def _patterns(self) -> list[memory.KnownIssue]:
        if not self.learns:
            return []
        try:
            known = memory.read_memory(self.workspace)
        except QuorumError as error:
            self.warn(f"Going on without the learning memory, which is left as it is. {error}")
            self.learns = False
            return []
        patterns = memory.for_prompts(known, self.workspace.settings.depth)[: memory.MAX_PATTERNS]
        try:
            # People edit this file, so it may hold what no critic was ever shown.
            mask = self.screener.mask_text
            return [attrs.evolve(p, description=mask(p.description)) for p in patterns]
        except QuorumError:
            return []

    def snapshots(
        self, *, run_code: bool = True
    ) -> Iterator[tuple[Target, PreparedFile] | Skipped]:
        """Prepare the targets one at a time, so that a large batch is never all in memory."""
        for target in self.selection.targets:
            artifact = targets.load(self.workspace, target)
            if isinstance(artifact, Skipped):
                yield artifact
            else:
                yield target, self.preparer.snapshot(target, artifact, run_code=run_code)
        if manifest := self.links.stand_in:
            snapshot = PreparedFile(
                source=Source(manifest, {}),
                sha256=manifest.sha256,
                size=len(manifest.data),
                rubric=Rubric(name="relationships", criteria=()),
                prescreen=(),
                grading=self.grading,
                certain=tuple(self.links.missing_files(manifest.path)),
            )
            yield Target(manifest.path), snapshot


def _select(workspace: Workspace, request: ReviewRequest, manifest: Manifest | None) -> Selection:
    if request.base:
        return changes.select(
            workspace, request.base, request.staged, request.paths, request.patterns
        )
    if request.paths or request.patterns:
        return targets.select(workspace, request.paths or ["."], request.patterns)
    if manifest is None:
        raise QuorumError("Name a file, folder or glob to review, or use --diff or --staged.")
    tree = workspace.tree
    files = [tree.root / side.path for side in manifest.sides]
    present = [display_path(file, tree.cwd) for file in files if os.path.exists(file)]
    return targets.select(workspace, present, ())


def refuse_sole_unreadable(
    workspace: Workspace, request: ReviewRequest, selection: Selection
) -> None:
    """A file that cannot be reviewed is a listed skip in a batch, but an error by itself."""
    entries = selection.entries
    if request.base or len(request.paths) != 1 or len(entries) != 1:
        return
    tree, entry = workspace.tree, entries[0]
    if display_path(targets.absolute(tree.cwd, request.paths[0]), tree.root) == entry.path:
        loaded = targets.load(workspace, entry) if isinstance(entry, Target) else entry
        if isinstance(loaded, Skipped) and loaded.reason != targets.EXCLUDED:
            raise QuorumError(f"Cannot review {loaded.path}: {loaded.reason}.")
