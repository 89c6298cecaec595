"""A change as one piece of work: the files that it adds, edits, renames and deletes."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import PurePosixPath

import attrs

from quorum_core.artifact import Artifact
from quorum_core.config.globs import matcher
from quorum_core.config.workspace import Workspace
from quorum_core.errors import QuorumError
from quorum_core.repo import targets
from quorum_core.repo.diff import FileDiff, compare
from quorum_core.repo.revisions import Revision, Uncommitted
from quorum_core.repo.targets import Selection, Target
from quorum_core.result import Skipped
from quorum_core.system import git
from quorum_core.system.files import display_path
from quorum_core.text import BinaryContentError

DELETED = "deleted"

_SUBMODULE_MODE, _LINK_MODE = "160000", "120000"
_OPTIONS = (
    "--raw -z --no-abbrev -M -l0 --no-ext-diff --no-textconv --no-relative "
    "--ignore-submodules=dirty"
)


@attrs.frozen
class ChangedFile:
    path: str
    entry: Target | Skipped
    """What to review in its place, or why there is nothing."""
    old_path: str | None = None
    """Where it stood in the base, if it was a regular file there. It differs after a rename."""
    old_blob: str = ""


class ChangeSet:
    """What differs between the commit `base` and `head`. Its text is not masked."""

    def __init__(self, workspace: Workspace, base: str, head: Revision) -> None:
        self._workspace = workspace
        self._root, self._base, self._head = workspace.tree.root, base, head
        self._is_excluded = matcher(workspace.settings.exclude)
        self._silencers = [matcher([glob]) for glob in workspace.settings.prescreen_ignore]
        self.files = {file.path: file for file in self._tracked_files()}
        if head is Uncommitted.WORKING_TREE:
            for entry in targets.untracked(workspace):
                self.files[entry.path] = ChangedFile(entry.path, entry)

    def diff(self, path: str, after: Artifact | None) -> tuple[Artifact | None, FileDiff]:
        """Return a file's old version and its hunks. `after` is its content, unless it is deleted.

        The caller gives the content, because it may be a proposed fix.
        """
        if path not in self.files:
            return after, FileDiff()
        before = self._old_version(self.files[path])
        old_lines = before.lines if before else []
        new_lines = after.lines if after else []
        return before, compare(old_lines, new_lines)

    def _old_version(self, file: ChangedFile) -> Artifact | None:
        """Text that was excluded, silenced or of another kind was never reviewed, so it is new."""
        old_path = file.old_path
        if old_path is None or self._is_excluded(old_path):
            return None
        if any(silences(old_path) and not silences(file.path) for silences in self._silencers):
            return None
        if PurePosixPath(old_path).suffix != PurePosixPath(file.path).suffix:
            return None
        data = git.run_git(self._root, "cat-file", "blob", file.old_blob)
        try:
            return Artifact.from_bytes(file.path, data, self._root)
        except BinaryContentError:
            return None

    def _tracked_files(self) -> Iterator[ChangedFile]:
        sides = [self._base]
        if self._head is Uncommitted.INDEX:
            sides.insert(0, "--cached")
        elif isinstance(self._head, str):
            sides.append(self._head)
        fields = iter(git.git_paths(self._root, "diff", *_OPTIONS.split(), *sides, "--"))
        for header in fields:
            old_mode, mode, old_blob, blob, status = header.lstrip(":").split()
            old_path = next(fields)
            path = next(fields) if status[0] in "RC" else old_path
            entry = self._entry(path, status, mode, blob)
            was_a_file = old_mode.startswith("100")
            yield ChangedFile(path, entry, old_path if was_a_file else None, old_blob)

    def _entry(self, path: str, status: str, mode: str, blob: str) -> Target | Skipped:
        if status == "U":
            return Skipped(path=path, reason="it has unresolved conflicts", degrades=True)
        if status == "D":
            return Skipped(path=path, reason=DELETED)
        if mode == _SUBMODULE_MODE:
            return Skipped(path=path, reason=targets.SUBMODULE)
        if mode == _LINK_MODE:
            return Skipped(path=path, reason="a symbolic link")
        if self._head is Uncommitted.WORKING_TREE:
            return targets.file_entry(self._root, path)
        return Target(path, blob)

    def select(self, paths: Sequence[str], patterns: Sequence[str]) -> Selection:
        """Return the changed files, within `paths` and `patterns` if there are any."""
        changed = list(self.files)
        if paths:
            inside = {name for given in paths for name in self._within(given)}
            changed = [name for name in changed if name in inside]
        if patterns:
            is_wanted = matcher(patterns)
            changed = [name for name in changed if is_wanted(name)]
            if not any(map(is_wanted, self.files)):
                # This raises for a misspelt pattern, which must not read as "no change".
                targets.select(self._workspace, [str(self._root)], patterns)
        return targets.apply_excludes(self._workspace, [self.files[name].entry for name in changed])

    def _within(self, given: str) -> list[str]:
        """Return the changed files that a path, folder or glob stands for."""
        scope = display_path(targets.absolute(self._workspace.tree.cwd, given), self._root)
        if below := [name for name in self.files if PurePosixPath(name).is_relative_to(scope)]:
            return below
        # A misspelt path, or one that Git does not see, must not read as "no change" either.
        found = {entry.path for entry in targets.select(self._workspace, [given], ()).entries}
        if found.isdisjoint(self._known_to_git):
            raise QuorumError(
                f"Git does not track {given} here, so its changes are unknown. "
                "Review it without --diff or --staged."
            )
        if os.path.lexists(self._root / scope):
            return []
        return list(filter(matcher([f"/{scope}"]), self.files))

    @cached_property
    def _known_to_git(self) -> set[str]:
        return {*self.files, *git.git_paths(self._root, "ls-files", "-z")}
