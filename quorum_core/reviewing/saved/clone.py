"""Checks that this clone holds what a copied result says that it reviewed."""

import hashlib
from pathlib import Path

from quorum_core.config.workspace import Tree
from quorum_core.errors import QuorumError
from quorum_core.result import ArtifactResult, ReviewedChange
from quorum_core.system import git
from quorum_core.system.documents import read_bytes
from quorum_core.system.files import is_inside
from quorum_core.text import one_line


class ReviewedClone:
    """Nothing from the result reaches Git or the disk, but a full hash or a name that Git lists."""

    def __init__(self, tree: Tree, change: ReviewedChange | None, file: Path) -> None:
        """Raise if the clone is on another commit than the reviewed one, or lacks the base."""
        if not tree.is_repository:
            raise QuorumError("--from needs a clone of the reviewed repository. Run this in one.")
        self._root, self._file = tree.root, file
        self._has_the_commit = change is not None and change.head is not None
        listing = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        self._names = set(git.git_paths(self._root, *listing))
        if change is None:
            return
        if change.head is not None:
            self._require_head(self._hash(change.head, "change.head"))
        base = self._hash(change.base, "change.base")
        self._require_base(base)
        # A finding may be about a file that the change deletes.
        self._names.update(git.git_paths(self._root, "ls-tree", "-rz", "--name-only", base))

    def has(self, path: str) -> bool:
        return path in self._names and is_inside(self._root / path, self._root)

    def require(self, artifact: ArtifactResult) -> None:
        """Raise unless the file is here. Where no commit is named, its content must match too."""
        advice = "Check out the commit that was reviewed."
        for path in filter(None, [artifact.path, artifact.old_path]):
            if not self.has(path):
                raise QuorumError(f"{one_line(path, 200)} is not a file of this clone. {advice}")
        if not self._has_the_commit and not self._is_as_reviewed(artifact):
            raise QuorumError(f"{artifact.path} is not as it was reviewed. {advice}")

    def _hash(self, text: str, field: str) -> str:
        if not git.COMMIT_HASH.fullmatch(text):
            raise QuorumError(f"{self._file} is damaged: {field} is not the hash of a commit.")
        return text

    def _require_head(self, head: str) -> None:
        if git.head_commit(self._root) == head:
            return
        steps = f"`git checkout {head}`"
        if not self._has_object(head):
            steps = f"`git fetch origin {head}`, then {steps}"
        raise QuorumError(
            f"{self._file} is the review of commit {head[:12]}, and this clone is on another. "
            f"Run {steps}."
        )

    def _require_base(self, base: str) -> None:
        if not self._has_object(base):
            raise QuorumError(
                f"This clone lacks commit {base[:12]}, the base of the reviewed change. "
                f"Run `git fetch origin {base}`."
            )

    def _has_object(self, name: str) -> bool:
        # Before a repository's first commit, the base is the empty tree.
        return git.git_line(self._root, "cat-file", "-e", f"{name}^{{tree}}") is not None

    def _is_as_reviewed(self, artifact: ArtifactResult) -> bool:
        path = self._root / artifact.path
        if not path.exists():
            return artifact.change == "deleted"
        data = read_bytes(path, artifact.path)
        # Git may have given the two checkouts different line ends.
        with_lf = data.replace(b"\r\n", b"\n")
        versions = (data, with_lf, with_lf.replace(b"\n", b"\r\n"))
        return any(hashlib.sha256(version).hexdigest() == artifact.sha256 for version in versions)
