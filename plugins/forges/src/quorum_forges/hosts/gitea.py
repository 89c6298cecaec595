"""Gitea. Its API cannot resolve a thread or reply in one, and does not say who edited a comment."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import quote

import httpx2

from quorum_core import retry_after
from quorum_forges import markers
from quorum_forges.hosts.address import Access
from quorum_forges.hosts.errors import (
    TIMEOUT_SECONDS,
    ForgeError,
    RateLimitError,
    patiently,
    refused,
    understood,
    unreachable,
)
from quorum_forges.hosts.forge import Comment, FilePatch, NewThread, PullRequest, Spot
from quorum_forges.hunks import split_diff

_WRITING = ("write", "admin", "owner")


class GiteaForge:
    def __init__(self, access: Access, number: int) -> None:
        self._access, self._number = access, number
        self._repository = f"/repos/{access.project.path}"
        self._pull = f"{self._repository}/pulls/{number}"
        self._pending_reviews: dict[int, list[str]] = {}

    def _send(self, method: str, path: str, body: object = None, **query: int) -> httpx2.Response:
        access = self._access
        url = f"{access.project.root}/api/v1{path}"

        def attempt() -> httpx2.Response:
            try:
                reply = self._client.request(method, url, json=body, params=query)
            except (httpx2.HTTPError, httpx2.InvalidURL) as error:
                raise unreachable(access, error) from None
            if reply.status_code == 429:
                raise RateLimitError(retry_after(reply.headers))
            if not reply.is_success:
                raise refused(access, reply.status_code, reply.text, is_write=method != "GET")
            return reply

        return patiently(attempt, access)

    @functools.cached_property
    def _client(self) -> httpx2.Client:
        headers = {"Authorization": f"token {self._access.token}"}
        return httpx2.Client(headers=headers, timeout=TIMEOUT_SECONDS, follow_redirects=False)

    @functools.cached_property
    def _own_id(self) -> int:
        return int(self._send("GET", "/user").json()["id"])

    @understood
    def pull_request(self) -> PullRequest:
        pull = self._send("GET", self._pull).json()
        return PullRequest(
            author=pull["user"]["login"],
            is_open=pull["state"] == "open",
            head=pull["head"]["sha"],
            base_tip=pull["base"]["sha"],
            head_ref=f"refs/pull/{self._number}/head",
            base_ref=f"refs/heads/{pull['base']['ref']}",
        )

    def patches(self) -> list[FilePatch]:
        return split_diff(self._send("GET", f"{self._pull}.diff").text)

    @understood
    def comments(self) -> list[Comment]:
        # These two lists are not paged.
        plain = self._send("GET", f"{self._repository}/issues/{self._number}/comments").json()
        comments = [self._comment(entry, None) for entry in plain]
        self._pending_reviews = {}
        for review in self._reviews():
            entries = self._send("GET", f"{self._pull}/reviews/{review['id']}/comments").json()
            if review["state"] != "PENDING":
                comments += [self._comment(entry, _thread_of(entry)) for entry in entries]
            elif review["user"]["id"] == self._own_id:
                self._pending_reviews[review["id"]] = [entry["body"] for entry in entries]
        return sorted(comments, key=lambda comment: int(comment.id))

    def _reviews(self) -> Iterator[Any]:
        """Return those with comments. The total also counts others' hidden, pending reviews."""
        asked_for = 0
        for page in itertools.count(1):
            reply = self._send("GET", f"{self._pull}/reviews", page=page, limit=self._page_size)
            yield from (review for review in reply.json() if review["comments_count"])
            asked_for += self._page_size
            if asked_for >= int(reply.headers["X-Total-Count"]):
                return

    @functools.cached_property
    def _page_size(self) -> int:
        return int(self._send("GET", "/settings/api").json()["max_response_items"])

    def _comment(self, entry: Any, thread: str | None) -> Comment:
        return Comment(
            id=str(entry["id"]),
            author=entry["user"]["login"],
            body=entry["body"],
            url=entry["html_url"],
            is_own=entry["user"]["id"] == self._own_id,
            is_by_bot=entry["user"]["id"] < 0,
            editor="author" if entry["updated_at"] == entry["created_at"] else "unknown",
            thread=thread,
            is_resolved=bool(entry.get("resolver")),
        )

    @understood
    def has_write_access(self, user: str) -> bool:
        path = f"{self._repository}/collaborators/{quote(user, safe='')}/permission"
        try:
            return self._send("GET", path).json()["permission"] in _WRITING
        except ForgeError as error:
            if error.status != 403:
                raise
            # Only an administrator may ask that. Assignees can write, or are in a team that reads.
            assignees = self._send("GET", f"{self._repository}/assignees").json()
            is_assignee = any(assignee["login"] == user for assignee in assignees)
            if is_assignee and self._has_a_team_of_readers():
                raise
            return is_assignee

    def _has_a_team_of_readers(self) -> bool:
        try:
            teams = self._send("GET", f"{self._repository}/teams").json()
        except ForgeError as error:
            # This is the answer for a repository that no organisation owns.
            return error.status != 405
        return any(team["units_map"].get("repo.code") not in _WRITING for team in teams)

    def suggestion_language(self, spot: Spot) -> str | None:
        return None

    def add_comment(self, body: str) -> None:
        self._send("POST", f"{self._repository}/issues/{self._number}/comments", {"body": body})

    def edit(self, comment: Comment, body: str) -> None:
        self._send("PATCH", f"{self._repository}/issues/comments/{comment.id}", {"body": body})

    def reply(self, comment: Comment, body: str) -> None:
        self.add_comment(body)

    def add_threads(self, head: str, threads: Sequence[NewThread]) -> None:
        # A new review would publish what is pending.
        while self._pending_reviews:
            review, bodies = self._pending_reviews.popitem()
            markers.require_left_behind(bodies)
            self._send("DELETE", f"{self._pull}/reviews/{review}")
        comments = []
        for thread in threads:
            spot = thread.spot
            line = (
                {"new_position": spot.new_line}
                if spot.new_line
                else {"old_position": spot.old_line}
            )
            comments.append({"path": spot.path, "body": thread.body, **line})
        review_request = {"commit_id": head, "event": "COMMENT", "comments": comments}
        self._send("POST", f"{self._pull}/reviews", review_request)

    def set_resolved(self, comment: Comment, is_resolved: bool) -> None:
        pass


def _thread_of(entry: Any) -> str:
    """Gitea shows the comments on one line as one conversation, until that line changes."""
    commented_text = entry["diff_hunk"].rstrip("\n").rpartition("\n")[2]
    return f"{entry['path']}:{entry['position']}:{entry['original_position']}:{commented_text}"
