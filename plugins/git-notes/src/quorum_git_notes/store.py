"""The state as one note under a notes ref of its own, replaced by compare-and-swap."""

import json
import os
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from quorum_core import QuorumError, StaleStateError, file_lock, run_git

REF = "refs/notes/quorum-verdicts"

# The note hangs on this blob, not on a commit, so that it outlives rebases and needs no history.
_ANCHOR = b"Quorum keeps its second opinions in the note on this object.\n"
_IDENTITY = {
    f"GIT_{role}_{part}": value
    for role in ("AUTHOR", "COMMITTER")
    for part, value in (("NAME", "Quorum"), ("EMAIL", "quorum@localhost"))
}
# The user's reference-transaction hook has no say in Quorum's state.
_NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}")


class GitNotesStore:
    """Keeps the state in `refs/notes/quorum-verdicts`. Linked worktrees share the ref and the lock.

    Quorum never pushes or fetches it, but `git push --mirror` does push it, with its claims and
    quotes.
    """

    def __init__(self, root: Path) -> None:
        self._root = root
        self._git_folder = root / self._git("rev-parse", "--git-common-dir")
        self._anchor = self._git("hash-object", "--stdin", stdin=_ANCHOR)

    def __str__(self) -> str:
        return f"The Git note {REF}"

    def lock(self) -> AbstractContextManager[object]:
        return file_lock(self._git_folder / "quorum-notes.lock")

    def load(self) -> tuple[dict[str, Any] | None, int]:
        return self._read(self._tip())

    def save(self, state: dict[str, Any], expected_version: int) -> None:
        tip = self._tip()
        if self._read(tip)[1] != expected_version:
            raise StaleStateError(f"{self} changed since it was read.")
        try:
            commit = self._commit({"format": 1, "version": expected_version + 1, "state": state})
            self._git(*_NO_HOOKS, "update-ref", "--no-deref", REF, commit, tip)
        except QuorumError as error:
            if self._tip() != tip:
                raise StaleStateError(f"{self} changed while it was saved.") from error
            raise QuorumError(f"{self} could not be updated: {error}") from error

    def _commit(self, note: dict[str, Any]) -> str:
        """Write a commit with no parent: the state holds its own history."""
        self._git("hash-object", "-w", "--stdin", stdin=_ANCHOR)
        blob = self._git("hash-object", "-w", "--stdin", stdin=json.dumps(note).encode() + b"\n")
        # The anchor is in the tree too. If `git gc` dropped it, `git notes prune` would follow.
        listing = f"100644 blob {blob}\t{self._anchor}\n100644 blob {self._anchor}\tREADME\n"
        tree = self._git("mktree", stdin=listing.encode())
        return self._git("commit-tree", "--no-gpg-sign", "-m", "Quorum's second opinions", tree)

    def _tip(self) -> str:
        """Return the ref's commit, or the empty string if there is no ref yet."""
        # Git passes over a corrupt ref with a warning, which must not read as a fresh start.
        has_file = (self._git_folder / REF).exists()
        try:
            tip = self._git("for-each-ref", "--format=%(objectname)", REF)
        except QuorumError as error:
            raise self._damaged() from error
        if has_file and not tip:
            raise self._damaged()
        return tip

    def _read(self, tip: str) -> tuple[dict[str, Any] | None, int]:
        if not tip:
            return None, 0
        try:
            note = json.loads(run_git(self._root, "cat-file", "blob", f"{tip}:{self._anchor}"))
            if note["format"] == 1 and isinstance(note["state"], dict) and note["version"] > 0:
                return note["state"], int(note["version"])
            is_newer = note["format"] > 1
        except (QuorumError, ValueError, TypeError, KeyError, RecursionError) as error:
            raise self._damaged() from error
        if is_newer:
            raise QuorumError(f"{self} was written by a newer Quorum. Upgrade to use it.")
        raise self._damaged()

    def _damaged(self) -> QuorumError:
        return QuorumError(
            f"{self} is damaged. Restore it; deleting it would reopen every attempt."
        )

    def _git(self, *arguments: str, stdin: bytes = b"") -> str:
        return os.fsdecode(run_git(self._root, *arguments, stdin=stdin, env=_IDENTITY)).strip()
