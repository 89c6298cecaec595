"""Everything that the files of one review have in common."""

from collections.abc import Sequence

import attrs

from quorum_core.config.workspace import Workspace
from quorum_core.events import Event, Listener
from quorum_core.model.models import Models
from quorum_core.repo.changes import ChangeSet
from quorum_core.repo.generated import GeneratedFiles
from quorum_core.repo.targets import Selection
from quorum_core.repo.view import RepoView
from quorum_core.result import ReviewedChange
from quorum_core.reviewing.findings import Grading
from quorum_core.reviewing.memory import KnownIssue
from quorum_core.reviewing.panel import Panel
from quorum_core.reviewing.relationships.links import Links
from quorum_core.reviewing.request import ReviewRequest
from quorum_core.reviewing.rubrics import Rubrics
from quorum_core.reviewing.saved.lookups import LookupLog
from quorum_core.screen.gate import MaskingGate
from quorum_core.screen.screener import Screener


@attrs.frozen(kw_only=True)
class Review:
    """A review that is ready to start: its targets are found, and its policy has loaded."""

    workspace: Workspace
    request: ReviewRequest
    listener: Listener
    changes: ChangeSet | None
    """None unless a change is under review."""
    selection: Selection
    view: RepoView
    """The repository at the reviewed revision."""
    lookups: LookupLog | None
    """None unless the critics may see more than the reviewed files."""
    generated: GeneratedFiles
    screener: Screener
    gate: MaskingGate
    rubrics: Rubrics
    models: Models
    panel: Panel
    links: Links
    grading: Grading
    known_issues: Sequence[KnownIssue] | None
    """Those for the prompts. None means that the memory is neither read nor written."""
    requested: tuple[str, ...] = ()
    """The ids that a change adds to the baseline."""
    head_commit: str | None = None

    @property
    def summary_of_change(self) -> ReviewedChange | None:
        base, staged = self.request.base, self.request.staged
        if base is None:
            return None
        return ReviewedChange(
            base=base.fork,
            staged=staged,
            requested=self.requested,
            head=self.head_commit,
            earlier_ids=tuple(old.id for old in self.request.earlier or ()),
        )

    def warn(self, message: str) -> None:
        self.listener(Event("warning", message))
