"""The findings that a team has accepted."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence

import attrs

from quorum_core.config.workspace import Tree, Workspace
from quorum_core.errors import QuorumError
from quorum_core.result import Finding, RunResult
from quorum_core.reviewing.critics import PRESCREEN
from quorum_core.severity import Severity
from quorum_core.system import git
from quorum_core.system.documents import Document, parse_document, read_document
from quorum_core.system.files import file_lock, make_folder, make_ignored_folder, write_json
from quorum_core.text import one_line


@attrs.frozen(kw_only=True)
class Accepted:
    """One accepted finding. It holds no source text, so that it can hold no secret."""

    id: str
    anchor: str
    path: str
    severity: Severity
    critic: str = ""
    criterion: str | None = None
    description: str = ""
    reason: str
    caused_by_change: bool = False
    """It was accepted as the doing of a change, so it also covers a change that causes it."""

    @classmethod
    def of(cls, finding: Finding, result: RunResult, reason: str) -> "Accepted":
        names = [field.name for field in attrs.fields(cls) if field.name != "reason"]
        values = {name: getattr(finding, name) for name in names}
        # A review counts a finding that is grouped with others as the change's doing.
        if result.change is not None and finding.also_at:
            values["caused_by_change"] = True
        return cls(reason=reason, **values)


@attrs.frozen(kw_only=True)
class BaselineFile:
    format: int = 1
    findings: tuple[Accepted, ...]


class Baseline:
    def __init__(self, entries: Iterable[Accepted], tree: Tree, *, staged: bool = False) -> None:
        self.entries = tuple(entries)
        self.is_from_base = tree.policy_commit is not None
        self._by_id = {entry.id: entry for entry in self.entries}
        # An entry follows its code to one other file, and only if its own is gone: a copy is new.
        self._gone = _gone({entry.path for entry in self.entries}, tree, staged)
        self._heirs: dict[str, Accepted] = {}
        self._orphans: dict[str, list[Accepted]] = {}
        for entry in self.entries:
            if entry.path in self._gone:
                self._orphans.setdefault(entry.anchor, []).append(entry)

    def entry_for(self, finding: Finding) -> Accepted | None:
        entry = self._by_id.get(finding.id) or self._heirs.get(finding.id)
        if entry is None and self._orphans.get(finding.anchor):
            entry = self._heirs[finding.id] = self._orphans[finding.anchor].pop()
        if entry and (finding.severity.rank <= entry.severity.rank or _is_regraded(entry, finding)):
            return entry
        return None

    def anchors_in(self, path: str) -> set[str]:
        return {entry.anchor for entry in self.entries if entry.path == path}

    def pruned(self, result: RunResult, *, whole_files: bool) -> Iterator[Accepted]:
        """Return the entries that `result` does not show to be gone, under their present paths."""
        found = [f for a in result.artifacts for f in (*a.findings, *a.suppressed)]
        ids = {finding.id for finding in found}
        moved = {finding.anchor: finding for finding in found if finding.id not in self._by_id}
        looked: set[tuple[str, str | None]] = set()
        for artifact in result.artifacts:
            # Under a diff, models are told to look at the change alone.
            critics = [c for c in artifact.critics if whole_files or c.model is None]
            looked.update((artifact.path, c.name) for c in critics if c.status == "returned")
            looked.update((artifact.path, r.id) for r in artifact.prescreen if r.status != "SKIP")
        for entry in self.entries:
            reporter = entry.criterion if entry.critic == PRESCREEN else entry.critic
            if entry.path not in self._gone:
                if entry.id in ids or (entry.path, reporter) not in looked:
                    yield entry
            elif finding := moved.get(entry.anchor):
                yield attrs.evolve(entry, id=finding.id, path=finding.path)


def _is_regraded(entry: Accepted, finding: Finding) -> bool:
    """A credential that was accepted as a guess stays accepted once a rule knows its format."""
    is_the_rules_own = finding.critic == PRESCREEN and not finding.also_reported_by
    return is_the_rules_own and entry.id == finding.id and entry.severity.serious


def _gone(paths: set[str], tree: Tree, staged: bool) -> set[str]:
    """Under a diff, give only the files that the change itself takes away."""
    if staged:
        gone = paths.difference(git.git_paths(tree.root, "ls-files", "-z"))
    else:
        gone = {path for path in paths if not os.path.lexists(tree.root / path)}
    if gone and tree.policy_commit:
        listing = ("ls-tree", "-rz", "--name-only", tree.policy_commit)
        return gone.intersection(git.git_paths(tree.root, *listing))
    return gone


def load_baseline(workspace: Workspace, *, staged: bool = False) -> Baseline:
    tree, setting = workspace.tree, workspace.settings.baseline
    document = tree.policy(setting, optional=True) if setting else None
    return Baseline(_entries(document), tree, staged=staged)


def requested_ids(
    workspace: Workspace, baseline: Baseline, warn: Callable[[str], None], *, staged: bool
) -> tuple[str, ...]:
    """Return the ids that a change adds to the baseline of its base."""
    tree, setting = workspace.tree, workspace.settings.baseline
    if (
        not setting
        or not baseline.is_from_base
        or not (tree.root / setting).is_relative_to(tree.root)
    ):
        return ()
    try:
        entries = _entries(_proposed(tree, setting, staged))
    except QuorumError as error:
        warn(f"This change leaves the baseline unreadable. {error}")
        return ()
    known = {entry.id for entry in baseline.entries}
    return tuple(one_line(entry.id, 40) for entry in entries if entry.id not in known)


def _proposed(tree: Tree, setting: str, staged: bool) -> Document | None:
    name = tree.name(tree.root / setting)
    if not staged:
        return attrs.evolve(tree, policy_commit=None).policy(setting)
    data = git.read_blob(tree.root, ":0", name) if git.is_tracked(tree.root, name) else None
    return None if data is None else parse_document(data, name)


def _entries(document: Document | None) -> tuple[Accepted, ...]:
    if document is None:
        return ()
    return document.structure(document.mapping(), BaselineFile, extra_keys=True).findings


def update_baseline(
    workspace: Workspace, change: Callable[[Sequence[Accepted]], Iterable[Accepted]]
) -> tuple[int, int]:
    """Rewrite the file under a lock, and give its number of entries before and after."""
    tree, setting = workspace.tree, workspace.settings.baseline
    if not setting:
        raise QuorumError("The baseline is switched off. Set `baseline` to a file name.")
    path, own = tree.locate(setting), tree.locate(".quorum")
    make_ignored_folder(own)
    make_folder(path.parent)
    with file_lock(own / "baseline.lock"):
        before = _entries(read_document(path, tree.name(path)) if path.exists() else None)
        after = sorted({e.id: e for e in change(before)}.values(), key=lambda e: (e.path, e.id))
        write_json(path, attrs.asdict(BaselineFile(findings=tuple(after))), durable=True)
    return len(before), len(after)
