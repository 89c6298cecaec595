"""A pull request's comments, sorted into Quorum's summary, its threads and its answers."""

from collections.abc import Sequence

import attrs

from quorum_forges import markers
from quorum_forges.hosts.forge import Comment
from quorum_forges.ledger import ReportLedger


@attrs.frozen
class OwnThread:
    name: str
    state: str
    """The finding's severity while it counts, and else `aside` or `gone`."""
    comment: Comment


class Board:
    def __init__(self, comments: Sequence[Comment]) -> None:
        self.comments = comments
        self.summary: Comment | None = None
        self.further_summaries: list[Comment] = []
        """Two runs at the same moment can each have posted one."""
        self.ledger = ReportLedger()
        self.threads: dict[str, OwnThread] = {}
        self.answers: set[str] = set()
        for comment in comments:
            self._sort(comment)

    def _sort(self, comment: Comment) -> None:
        packed = markers.value_in(comment, markers.SUMMARY)
        if packed is not None and self.summary is not None:
            self.further_summaries.append(comment)
        elif packed is not None:
            self.summary = comment
            if comment.editor != "other":
                self.ledger = ReportLedger.unpacked(packed)
        elif value := markers.value_in(comment, markers.THREAD):
            name, _, state = value.partition(" ")
            self.threads.setdefault(name, OwnThread(name, state, comment))
        elif value := markers.value_in(comment, markers.ANSWER):
            self.answers.add(value)

    def findings_above(self, reply: Comment) -> list[str]:
        """Return the findings of a reply's thread. Gitea joins the threads on one line."""
        above = self.comments[: self.comments.index(reply)]
        return [
            own.name
            for own in self.threads.values()
            if reply.thread is not None
            and own.comment.thread == reply.thread
            and own.comment in above
            and own.comment.editor != "other"
        ]
