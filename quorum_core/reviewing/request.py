"""What a run is asked to review."""

import attrs

from quorum_core.config.workspace import Tree
from quorum_core.repo.revisions import Base, Revision, Uncommitted
from quorum_core.result import EarlierFinding


@attrs.frozen(kw_only=True)
class ReviewRequest:
    paths: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()
    diff: str | None = None
    staged: bool = False
    trust_changes: bool = False
    config: str | None = None
    about: str | None = None
    """The author's account of a change, in place of its commits' subjects."""
    base: Base | None = None
    """The commits behind `diff` or `staged`, fixed when the run began."""
    earlier: tuple[EarlierFinding, ...] | None = None
    """None on resuming keeps those of the saved run."""

    @property
    def head(self) -> Revision:
        return Uncommitted.INDEX if self.staged else Uncommitted.WORKING_TREE

    def in_tree(self, tree: Tree) -> Tree:
        """Return the tree with the place that policy is read from."""
        if self.base is None or self.trust_changes:
            return attrs.evolve(tree, policy_commit=None)
        return attrs.evolve(tree, policy_commit=self.base.tip)
