"""GitHub. Comments are read with GraphQL, which alone tells who edited one."""

import contextlib
import itertools
import os
from collections.abc import Callable, Iterator, Sequence
from time import monotonic, sleep
from typing import Any, TypeVar
from urllib.parse import quote

from githubkit import GitHub
from githubkit.exception import GraphQLFailed, RateLimitExceeded, RequestError, RequestFailed

from quorum_forges import markers
from quorum_forges.hosts.address import Access, home_of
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

T = TypeVar("T")

SECONDS_BETWEEN_WRITES = 1.0

_PAGE = "pageInfo { hasNextPage endCursor }"
_COMMENT = (
    "fullDatabaseId body url viewerDidAuthor author { __typename login } "
    "editor { login } lastEditedAt"
)
_IN_THREAD = f"{{ nodes {{ {_COMMENT} state }} {_PAGE} }}"
_OF_PULL = """query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { page: %s } } }"""
_COMMENTS = _OF_PULL % f"comments(first: 100, after: $after) {{ nodes {{ {_COMMENT} }} {_PAGE} }}"
_THREADS = _OF_PULL % (
    "reviewThreads(first: 50, after: $after) { nodes { id isResolved "
    f"comments(first: 50) {_IN_THREAD} }} {_PAGE} }}"
)
_MORE_IN_THREAD = f"""query($id: ID!, $after: String) {{ node(id: $id) {{
  ... on PullRequestReviewThread {{ comments(first: 100, after: $after) {_IN_THREAD} }} }} }}"""
_RESOLVE = "mutation($id: ID!) { resolveReviewThread(input: {threadId: $id}) { thread { id } } }"
_REOPEN = "mutation($id: ID!) { unresolveReviewThread(input: {threadId: $id}) { thread { id } } }"


class _GitHubApi:
    def __init__(self, access: Access) -> None:
        self._access = access
        self._next_write = 0.0
        self._client = GitHub(
            access.token,
            base_url=_api_url(access.project.root),
            timeout=TIMEOUT_SECONDS,
            follow_redirects=False,
            http_cache=False,
            auto_retry=False,
        )
        # Outside its context, the client makes a new connection for every request.
        contextlib.ExitStack().enter_context(self._client)

    def rest(self, method: str, path: str, body: object = None, **query: Any) -> Any:
        url, is_write = f"/repos/{self._access.project.path}{path}", method != "GET"
        reply = self._call(
            lambda: self._client.request(method, url, json=body, params=query or None), is_write
        )
        if reply.status_code >= 300:
            raise refused(self._access, reply.status_code, "a redirect", is_write=is_write)
        return reply

    def listed(self, path: str, **query: Any) -> Iterator[Any]:
        """Count the pages, so that no Link header can lead the token elsewhere."""
        for page in itertools.count(1):
            reply = self.rest("GET", path, per_page=100, page=page, **query)
            yield from reply.json()
            if 'rel="next"' not in reply.headers.get("link", ""):
                return

    def graphql(self, query: str, **variables: object) -> dict[str, Any]:
        is_write = query.startswith("mutation")
        return self._call(lambda: self._client.graphql(query, variables), is_write)

    def _call(self, send: Callable[[], T], is_write: bool) -> T:
        def attempt() -> T:
            if is_write:
                sleep(max(0.0, self._next_write - monotonic()))
            try:
                return send()
            except RateLimitExceeded as error:
                raise RateLimitError(error.retry_after.total_seconds()) from None
            except RequestFailed as error:
                status, said = error.response.status_code, error.response.text
                if status == 429 or (status == 403 and "secondary rate limit" in said):
                    raise RateLimitError(None) from None
                raise refused(self._access, status, said, is_write=is_write) from None
            except GraphQLFailed as error:
                first = (error.response.errors or [])[0]
                status = {"FORBIDDEN": 403, "NOT_FOUND": 404}.get(first.type or "", 500)
                raise refused(self._access, status, first.message, is_write=is_write) from None
            except RequestError as error:
                raise unreachable(self._access, error.exc) from None
            finally:
                if is_write:
                    self._next_write = monotonic() + SECONDS_BETWEEN_WRITES

        return patiently(attempt, self._access)


def _api_url(root: str) -> str:
    if root == home_of("github") and os.environ.get("GITHUB_API_URL"):
        return os.environ["GITHUB_API_URL"]
    return "https://api.github.com" if root == "https://github.com" else f"{root}/api/v3"


@understood
def open_pull_requests(access: Access, repository: str, branch: str) -> list[int]:
    """Return the numbers of those that come from a branch of `repository`, which may be a fork."""
    head = f"{repository.partition('/')[0]}:{branch}"
    pulls = _GitHubApi(access).listed("/pulls", head=head, state="open")
    return [p["number"] for p in pulls if (p["head"]["repo"] or {}).get("full_name") == repository]


class GitHubForge:
    def __init__(self, access: Access, number: int) -> None:
        self._api, self._number = _GitHubApi(access), number
        self._owner, self._name = access.project.path.split("/")
        self._first_in_thread: dict[str, str] = {}

    @understood
    def pull_request(self) -> PullRequest:
        pull = self._api.rest("GET", f"/pulls/{self._number}").json()
        branch = pull["base"]["ref"]
        # The pull request's own `base.sha` can lag behind the branch.
        tip = self._api.rest("GET", f"/branches/{quote(branch)}").json()["commit"]["sha"]
        return PullRequest(
            author=pull["user"]["login"],
            is_open=pull["state"] == "open",
            head=pull["head"]["sha"],
            base_tip=tip,
            head_ref=f"refs/pull/{self._number}/head",
            base_ref=f"refs/heads/{branch}",
        )

    @understood
    def patches(self) -> list[FilePatch]:
        return [
            FilePatch(
                path=file["filename"],
                old_path=file.get("previous_filename") or file["filename"],
                hunks=file.get("patch") or "",
            )
            for file in self._api.listed(f"/pulls/{self._number}/files")
        ]

    @understood
    def comments(self) -> list[Comment]:
        comments = [_comment(node, None) for node in self._nodes(_COMMENTS)]
        for thread in self._nodes(_THREADS):
            for node in self._in_thread(thread):
                if node["state"] != "PENDING":
                    self._first_in_thread.setdefault(thread["id"], node["fullDatabaseId"])
                    comments.append(_comment(node, thread))
        return comments

    def _nodes(self, query: str) -> Iterator[Any]:
        pull = {"owner": self._owner, "name": self._name, "number": self._number}
        after = None
        while True:
            page = self._api.graphql(query, after=after, **pull)["repository"]["pullRequest"][
                "page"
            ]
            yield from page["nodes"]
            if not page["pageInfo"]["hasNextPage"]:
                return
            after = page["pageInfo"]["endCursor"]

    def _in_thread(self, thread: Any) -> Iterator[Any]:
        page = thread["comments"]
        yield from page["nodes"]
        while page["pageInfo"]["hasNextPage"]:
            after = page["pageInfo"]["endCursor"]
            page = self._api.graphql(_MORE_IN_THREAD, id=thread["id"], after=after)["node"][
                "comments"
            ]
            yield from page["nodes"]

    @understood
    def has_write_access(self, user: str) -> bool:
        try:
            reply = self._api.rest("GET", f"/collaborators/{quote(user, safe='')}/permission")
        except ForgeError as error:
            if error.status == 404:
                return False
            raise
        return reply.json()["permission"] in ("admin", "write")

    def suggestion_language(self, spot: Spot) -> str | None:
        return "suggestion"

    def add_comment(self, body: str) -> None:
        self._api.rest("POST", f"/issues/{self._number}/comments", {"body": body})

    def edit(self, comment: Comment, body: str) -> None:
        kind = "pulls" if comment.thread else "issues"
        self._api.rest("PATCH", f"/{kind}/comments/{comment.id}", {"body": body})

    def reply(self, comment: Comment, body: str) -> None:
        if comment.thread is None:
            self.add_comment(body)
        else:
            first = self._first_in_thread[comment.thread]
            self._api.rest(
                "POST", f"/pulls/{self._number}/comments/{first}/replies", {"body": body}
            )

    def add_threads(self, head: str, threads: Sequence[NewThread]) -> None:
        """Several go in one review, so that people are notified once."""
        pull = f"/pulls/{self._number}"
        self._discard_pending_review()
        comments = [_review_comment(thread) for thread in threads]
        if len(comments) == 1:
            self._api.rest("POST", f"{pull}/comments", {"commit_id": head, **comments[0]})
            return
        body = markers.marked(markers.REMARK, "", "Quorum's summary comment has the verdict.")
        review = {"commit_id": head, "event": "COMMENT", "body": body, "comments": comments}
        self._api.rest("POST", f"{pull}/reviews", review)

    @understood
    def _discard_pending_review(self) -> None:
        """While there is one, GitHub takes no other review and no reply."""
        reviews = f"/pulls/{self._number}/reviews"
        for review in list(self._api.listed(reviews)):
            if review["state"] == "PENDING":
                markers.require_left_behind([review["body"]])
                self._api.rest("DELETE", f"{reviews}/{review['id']}")

    def set_resolved(self, comment: Comment, is_resolved: bool) -> None:
        try:
            self._api.graphql(_RESOLVE if is_resolved else _REOPEN, id=comment.thread)
        except ForgeError as error:
            if error.status != 403:
                raise


def _comment(node: Any, thread: Any) -> Comment:
    # The author and the editor are null once their accounts are deleted.
    author, editor = node["author"] or {}, node["editor"] or {}
    is_as_written = not node["lastEditedAt"] or editor.get("login", "") == author.get("login")
    return Comment(
        id=str(node["fullDatabaseId"]),
        author=author.get("login", "ghost"),
        body=node["body"],
        url=node["url"],
        is_own=node["viewerDidAuthor"],
        is_by_bot=author.get("__typename") == "Bot",
        editor="author" if is_as_written else "other",
        thread=thread["id"] if thread else None,
        is_resolved=bool(thread and thread["isResolved"]),
    )


def _review_comment(thread: NewThread) -> dict[str, object]:
    spot = thread.spot
    side, line = ("RIGHT", spot.new_line) if spot.new_line else ("LEFT", spot.old_line or 0)
    comment: dict[str, object] = {
        "path": spot.path,
        "body": thread.body,
        "side": side,
        "line": line,
    }
    if spot.lines_above:
        comment |= {"start_side": side, "start_line": line - spot.lines_above}
    return comment
