"""The hidden first line by which Quorum knows its comments. Anybody can copy one."""

import re
from collections.abc import Iterable

from quorum_core import QuorumError
from quorum_forges.hosts.forge import Comment

SUMMARY = "summary"
THREAD = "thread"
ANSWER = "answer"
REMARK = "remark"

_MARKER = re.compile(r"<!-- quorum:([a-z]+) ([\w+/= ]*) -->")


def marked(kind: str, value: str, body: str) -> str:
    return f"<!-- quorum:{kind} {value} -->\n\n{body}"


def value_in(comment: Comment, kind: str) -> str | None:
    """Return the marker's value, if Quorum's own account wrote the comment."""
    found = _MARKER.match(comment.body)
    return found[2] if found and found[1] == kind and comment.is_own else None


def is_quorums(comment: Comment) -> bool:
    return comment.is_own and _MARKER.match(comment.body) is not None


def require_left_behind(pending_bodies: Iterable[str]) -> None:
    """A failed request can leave a pending review. One that a person is writing must stay."""
    if not all(_MARKER.match(body) for body in pending_bodies):
        raise QuorumError(
            "The token's account has an unfinished review on this pull request. "
            "Submit or discard it, and run this again."
        )
