"""The versions of a repository that can be read and compared."""

import enum

import attrs

from quorum_core.config.workspace import Tree
from quorum_core.errors import QuorumError
from quorum_core.system import git


class Uncommitted(enum.Enum):
    WORKING_TREE = enum.auto()
    INDEX = enum.auto()


Revision = Uncommitted | str
"""The working tree, the index, or a commit by its hash."""


@attrs.frozen
class Base:
    tip: str
    """The commit that policy is read from."""
    fork: str
    """The merge base, which content is compared with."""
    merged: tuple[str, ...] = ()
    """Under --staged alone, the other parents of a merge that is about to be committed."""


def checked_out_commit(tree: Tree) -> str | None:
    """Return HEAD's commit, unless a tracked file differs from it."""
    options = ("--porcelain", "--no-renames", "--untracked-files=no", "--ignore-submodules=dirty")
    if git.run_git(tree.root, "status", *options):
        return None
    return git.head_commit(tree.root)


def resolve_base(tree: Tree, revision: str | None) -> Base:
    """Resolve --diff's revision, or for --staged alone, HEAD."""
    if not tree.is_repository:
        raise QuorumError("--diff and --staged need a Git repository.")

    def commit(name: str) -> str | None:
        return git.git_line(tree.root, "rev-parse", "-q", "--verify", "--end-of-options", name)

    head = git.head_commit(tree.root)
    if revision is None:
        tip = head or str(git.git_line(tree.root, "hash-object", "-t", "tree", "--stdin"))
        merge_head = git.own_file(tree.root, "MERGE_HEAD")
        merged = merge_head.read_text(encoding="ascii").split() if merge_head.exists() else []
        return Base(tip, tip, tuple(merged))
    found = commit(f"{revision}^{{commit}}")
    fork = found and head and git.git_line(tree.root, "merge-base", found, head)
    if found and fork:
        return Base(found, fork)
    problem = f"{revision} shares no history with HEAD" if found else f"no commit named {revision}"
    if git.is_shallow(tree.root):
        raise QuorumError(
            f"Cannot diff: {problem} in this shallow clone. "
            "Run `git fetch --unshallow`, or check out with fetch-depth: 0."
        )
    raise QuorumError(f"Cannot diff: {problem}. Name a branch or commit that this clone has.")
