"""The comments that accept a finding, and whether each counts."""

import hashlib
import re
from collections.abc import Iterator

import attrs

from quorum_core import EarlierFinding, Severity, one_line
from quorum_forges import markers
from quorum_forges.board import Board
from quorum_forges.hosts.errors import ForgeError
from quorum_forges.hosts.forge import Comment, Forge
from quorum_forges.ledger import FINDING_ID, Posted

_COMMAND = re.compile(r"(?im)^ {0,3}/quorum(?:[^\S\n]+(\S+)(.*))?$")
# An example in a code block is no decision, and neither is text that readers cannot see.
_NOT_SPOKEN = re.compile(r"(?ms)^ {0,3}(`{3,}+|~{3,}+).*?(?:^ {0,3}\1|\Z)|<!--.*?(?:-->|\Z)")
_MOST_IN_A_COMMENT = 50

_USAGE = "Write `/quorum accept ID REASON`. In a thread with one finding, the id is optional."
_NOT_REPORTED = "Quorum had reported no such finding here when it was written. Check the id."


@attrs.frozen(kw_only=True)
class WaiverRequest:
    comment: Comment
    name: str | None
    """The id of the finding, if the comment or its thread gives one."""
    reason: str
    """Empty if the command is not written as it should be."""

    @property
    def key(self) -> str:
        """GitHub numbers the comments in threads apart from the others."""
        return f"{'t' if self.comment.thread else 'c'}{self.comment.id}"

    def answer_key(self, refusal: str) -> str:
        return hashlib.sha256(f"{self.key} {self.name} {refusal}".encode()).hexdigest()[:16]

    def limit(self, entry: Posted) -> Severity | None:
        """Return the severity that the finding had when the comment was written."""
        return entry.limits.get(self.key, entry.severity)


def requests_on(board: Board) -> Iterator[WaiverRequest]:
    for comment in board.comments:
        if markers.is_quorums(comment):
            continue
        spoken = _NOT_SPOKEN.sub("", comment.body.replace("\r", ""))
        for verb, rest in _COMMAND.findall(spoken)[:_MOST_IN_A_COMMENT]:
            words = rest.split()
            name = words[0].strip("`:,").lower() if words else ""
            if FINDING_ID.fullmatch(name):
                words = words[1:]
            else:
                above = board.findings_above(comment)
                name = above[0] if len(above) == 1 else ""
            reason = one_line(" ".join(words), 500) if verb.lower() == "accept" else ""
            yield WaiverRequest(comment=comment, name=name or None, reason=reason)


class WaiverJudge:
    def __init__(self, forge: Forge, author: str, *, by_author: bool) -> None:
        self._forge, self._author, self._by_author = forge, author, by_author
        self._access_refusals: dict[str, str | None] = {}

    def refusal(self, request: WaiverRequest, entry: Posted | None) -> str | None:
        """Return why a request does not count, as Markdown that repeats nothing of it."""
        comment = request.comment
        if not request.reason:
            return f"It needs the word `accept` and a reason. {_USAGE}"
        if request.name is None:
            return f"It does not say which finding it means. {_USAGE}"
        if comment.editor == "other":
            return "Someone else has edited it. Write it again as a new comment."
        if comment.editor == "unknown":
            return "It has changed, and this host does not say by whom. Write a new comment."
        if comment.is_by_bot:
            return "Only a person can accept a finding."
        if refusal := self._access_refusal(comment.author):
            return refusal
        if comment.author.lower() == self._author.lower() and not self._by_author:
            return (
                "The author of a pull request cannot accept its findings. "
                "Ask someone else with write access."
            )
        if entry is None or request.limit(entry) is None:
            return _NOT_REPORTED
        return None

    def _access_refusal(self, user: str) -> str | None:
        if user not in self._access_refusals:
            try:
                may_write = self._forge.has_write_access(user)
                refusal = (
                    None if may_write else "Only someone with write access can accept a finding."
                )
            except ForgeError as error:
                if error.status not in (403, 404):
                    raise
                refusal = (
                    "Quorum's token may not see who has write access. "
                    "It needs the token of an administrator of this repository."
                )
            self._access_refusals[user] = refusal
        return self._access_refusals[user]

    def earlier_findings(self, board: Board) -> list[EarlierFinding]:
        """Return all that was reported, each with the waiver that reaches furthest."""
        earlier = {name: entry.as_earlier() for name, entry in board.ledger.entries.items()}
        for request in requests_on(board):
            entry = board.ledger.named(request.name or "")
            limit = request.limit(entry) if entry else None
            if entry is None or limit is None or self.refusal(request, entry):
                continue
            known = earlier[entry.id]
            if known.waiver is None or limit.rank > known.severity.rank:
                waiver = f"{request.reason} (by {request.comment.author})"
                earlier[entry.id] = attrs.evolve(known, severity=limit, waiver=waiver)
        return list(earlier.values())
