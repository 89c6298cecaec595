"""What Quorum needs of a host. All the rules of posting are written against this."""

from collections.abc import Sequence
from typing import Literal, Protocol

import attrs

Editor = Literal["author", "other", "unknown"]


@attrs.frozen(kw_only=True)
class PullRequest:
    author: str
    is_open: bool
    head: str
    base_tip: str
    """The commit at the tip of the target branch."""
    head_ref: str
    """The ref under which the target repository offers the head, also of a fork."""
    base_ref: str


@attrs.frozen(kw_only=True)
class Comment:
    id: str
    author: str
    body: str
    url: str
    is_own: bool
    """It was written with the account that Quorum uses."""
    is_by_bot: bool = False
    editor: Editor = "author"
    """Who last wrote its text."""
    thread: str | None = None
    """None for a comment on the pull request as a whole."""
    is_resolved: bool = False


@attrs.frozen(kw_only=True)
class FilePatch:
    path: str
    old_path: str
    hunks: str


@attrs.frozen(kw_only=True)
class Spot:
    """Lines of one hunk. The thread hangs on the last of them."""

    path: str
    old_path: str
    old_line: int | None
    """None for an added line."""
    new_line: int | None
    """None for a removed line."""
    lines_above: int = 0


@attrs.frozen(kw_only=True)
class NewThread:
    spot: Spot
    body: str


class Forge(Protocol):
    """One pull request. A request that fails raises `ForgeError`."""

    def pull_request(self) -> PullRequest: ...

    def patches(self) -> list[FilePatch]:
        """Return the diff as the host shows it."""

    def comments(self) -> list[Comment]:
        """Return every published comment. Those of one thread are in the order of writing."""

    def has_write_access(self, user: str) -> bool: ...

    def suggestion_language(self, spot: Spot) -> str | None:
        """Return what follows the fence of a suggestion, or None if the host has none."""

    def add_comment(self, body: str) -> None: ...

    def edit(self, comment: Comment, body: str) -> None: ...

    def reply(self, comment: Comment, body: str) -> None:
        """Write in the comment's thread if that can be done, and else on the pull request."""

    def add_threads(self, head: str, threads: Sequence[NewThread]) -> None:
        """After an error, any number of them may exist."""

    def set_resolved(self, comment: Comment, is_resolved: bool) -> None:
        """Resolve or reopen the comment's thread. Do nothing if the token may not."""
