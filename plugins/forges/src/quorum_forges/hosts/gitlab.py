"""GitLab. Only its GraphQL API tells who edited a note."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import quote

import gitlab
import requests

from quorum_core import retry_after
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

_DEVELOPER = 30
# Some releases name the ghost user as the editor of a note that was only resolved.
_NO_EDITOR = (None, "ghost", "ghost1")
_NOTES = """query($project: ID!, $iid: String!, $after: String) { project(fullPath: $project) {
  mergeRequest(iid: $iid) { notes(first: 100, after: $after) {
    nodes { id author { username bot } lastEditedBy { username } }
    pageInfo { hasNextPage endCursor } } } } }"""


class GitLabForge:
    def __init__(self, access: Access, number: int) -> None:
        self._access, self._number = access, number
        self._project = f"/projects/{quote(access.project.path, safe='')}"
        self._request = f"{self._project}/merge_requests/{number}"
        self._user_ids: dict[str, int] = {}
        session = requests.Session()
        session.hooks["response"].append(self._check_reply)
        self._client = gitlab.Gitlab(
            access.project.root, oauth_token=access.token, timeout=TIMEOUT_SECONDS, session=session
        )

    def _check_reply(self, reply: requests.Response, **_: object) -> None:
        """The client would follow a redirect, and wait for as long as the host asks."""
        if reply.status_code == 429:
            raise RateLimitError(retry_after(reply.headers))
        if reply.status_code >= 300:
            is_write = reply.request.method != "GET" and not reply.url.endswith("/graphql")
            raise refused(self._access, reply.status_code, reply.text, is_write=is_write)

    def _send(self, method: str, path: str, body: Any = None, **query: Any) -> requests.Response:
        def attempt() -> requests.Response:
            try:
                return self._client.http_request(method, path, query_data=query, post_data=body)
            except requests.RequestException as error:
                raise unreachable(self._access, error) from None

        return patiently(attempt, self._access)

    def _listed(self, path: str) -> Iterator[Any]:
        for page in itertools.count(1):
            reply = self._send("get", path, per_page=100, page=page)
            yield from reply.json()
            if "next" not in reply.links:
                return

    @functools.cached_property
    def _own_id(self) -> int:
        return int(self._send("get", "/user").json()["id"])

    @understood
    def pull_request(self) -> PullRequest:
        request = self._send("get", self._request).json()
        branch = request["target_branch"]
        tip = self._send("get", f"{self._project}/repository/branches/{quote(branch, safe='')}")
        return PullRequest(
            author=request["author"]["username"],
            is_open=request["state"] == "opened",
            head=request["sha"],
            base_tip=tip.json()["commit"]["id"],
            head_ref=f"refs/merge-requests/{self._number}/head",
            base_ref=f"refs/heads/{branch}",
        )

    @understood
    def patches(self) -> list[FilePatch]:
        return [
            FilePatch(path=file["new_path"], old_path=file["old_path"], hunks=file["diff"] or "")
            for file in self._listed(f"{self._request}/diffs")
        ]

    @understood
    def comments(self) -> list[Comment]:
        discussions = list(self._listed(f"{self._request}/discussions"))
        # Read after the texts, so that an edit in between is not missed.
        details = {int(node["id"].rpartition("/")[2]): node for node in self._note_details()}
        comments = []
        for discussion in discussions:
            thread = None if discussion["individual_note"] else discussion["id"]
            for note in discussion["notes"]:
                if not note["system"] and note["id"] in details:
                    comments.append(self._comment(note, details[note["id"]], thread))
        return comments

    def _note_details(self) -> Iterator[Any]:
        variables = {"project": self._access.project.path, "iid": str(self._number)}
        url = f"{self._access.project.root}/api/graphql"
        while True:
            reply = self._send("post", url, {"query": _NOTES, "variables": variables}).json()
            page = reply["data"]["project"]["mergeRequest"]["notes"]
            yield from page["nodes"]
            if not page["pageInfo"]["hasNextPage"]:
                return
            variables["after"] = page["pageInfo"]["endCursor"]

    def _comment(self, note: Any, details: Any, thread: str | None) -> Comment:
        author, editor = note["author"], (details["lastEditedBy"] or {}).get("username")
        self._user_ids[author["username"]] = author["id"]
        project = self._access.project
        return Comment(
            id=str(note["id"]),
            author=author["username"],
            body=note["body"],
            url=f"{project.root}/{project.path}/-/merge_requests/{self._number}#note_{note['id']}",
            is_own=author["id"] == self._own_id,
            is_by_bot=bool(details["author"] and details["author"]["bot"]),
            editor="author" if editor in (author["username"], *_NO_EDITOR) else "other",
            thread=thread,
            is_resolved=bool(note.get("resolved")),
        )

    @understood
    def has_write_access(self, user: str) -> bool:
        try:
            member = self._send("get", f"{self._project}/members/all/{self._user_ids[user]}")
        except ForgeError as error:
            if error.status == 404:
                return False
            raise
        return bool(member.json()["access_level"] >= _DEVELOPER)

    def suggestion_language(self, spot: Spot) -> str | None:
        return f"suggestion:-{spot.lines_above}+0"

    def add_comment(self, body: str) -> None:
        self._send("post", f"{self._request}/notes", {"body": body})

    def edit(self, comment: Comment, body: str) -> None:
        self._send("put", f"{self._notes_of(comment)}/{comment.id}", {"body": body})

    def reply(self, comment: Comment, body: str) -> None:
        self._send("post", self._notes_of(comment), {"body": body})

    def _notes_of(self, comment: Comment) -> str:
        thread = f"/discussions/{comment.thread}" if comment.thread else ""
        return f"{self._request}{thread}/notes"

    @understood
    def add_threads(self, head: str, threads: Sequence[NewThread]) -> None:
        version = self._send("get", f"{self._request}/versions").json()[0]
        if version["head_commit_sha"] != head:
            raise ForgeError("The merge request got a new commit while its threads were posted.")
        for thread in threads:
            spot = thread.spot
            position = {
                "position_type": "text",
                "base_sha": version["base_commit_sha"],
                "start_sha": version["start_commit_sha"],
                "head_sha": head,
                "old_path": spot.old_path,
                "new_path": spot.path,
                "old_line": spot.old_line,
                "new_line": spot.new_line,
            }
            position = {name: value for name, value in position.items() if value is not None}
            discussion = {"body": thread.body, "position": position}
            self._send("post", f"{self._request}/discussions", discussion)

    def set_resolved(self, comment: Comment, is_resolved: bool) -> None:
        path = f"{self._request}/discussions/{comment.thread}"
        try:
            self._send("put", path, {"resolved": is_resolved})
        except ForgeError as error:
            if error.status != 403:
                raise
