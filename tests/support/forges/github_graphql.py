"""The part of GitHub's GraphQL API that holds comments and threads, with its names and types."""

from functools import partial

from graphql import build_schema

from support.forges.github_shapes import bare_login, comment_url
from support.forges.graph import Problem, connection, execute, timestamp
from support.forges.pulls import BOTS

NOT_ACCESSIBLE = "Resource not accessible by integration"

_COMMENT = """
    id: ID!
    fullDatabaseId: BigInt
    body: String!
    url: URI!
    viewerDidAuthor: Boolean!
    author: Actor
    editor: Actor
    createdAt: DateTime!
    lastEditedAt: DateTime
"""
_PAGE = "pageInfo: PageInfo! totalCount: Int!"
_INPUT = "clientMutationId: String threadId: ID!"
_PAYLOAD = "clientMutationId: String thread: PullRequestReviewThread"
SCHEMA = build_schema(f"""
    scalar BigInt
    scalar DateTime
    scalar URI
    interface Node {{ id: ID! }}
    interface Actor {{ login: String! }}
    interface Comment {{
        id: ID!
        body: String!
        viewerDidAuthor: Boolean!
        author: Actor
        editor: Actor
        createdAt: DateTime!
        lastEditedAt: DateTime
    }}
    type User implements Actor {{ login: String! }}
    type Bot implements Actor {{ login: String! }}
    type PageInfo {{ hasNextPage: Boolean! endCursor: String }}

    type Query {{
        repository(owner: String!, name: String!): Repository
        node(id: ID!): Node
    }}
    type Repository {{ pullRequest(number: Int!): PullRequest }}
    type PullRequest {{
        comments(first: Int, after: String): IssueCommentConnection!
        reviewThreads(first: Int, after: String): PullRequestReviewThreadConnection!
    }}
    type IssueComment implements Comment & Node {{ {_COMMENT} }}
    type PullRequestReviewComment implements Comment & Node {{
        {_COMMENT}
        state: PullRequestReviewCommentState!
        pullRequestReview: PullRequestReview
    }}
    enum PullRequestReviewCommentState {{ PENDING SUBMITTED }}
    type PullRequestReview {{ fullDatabaseId: BigInt }}
    type PullRequestReviewThread implements Node {{
        id: ID!
        path: String!
        isResolved: Boolean!
        viewerCanResolve: Boolean!
        viewerCanUnresolve: Boolean!
        comments(first: Int, after: String): PullRequestReviewCommentConnection!
    }}
    type IssueCommentConnection {{ nodes: [IssueComment] {_PAGE} }}
    type PullRequestReviewCommentConnection {{ nodes: [PullRequestReviewComment] {_PAGE} }}
    type PullRequestReviewThreadConnection {{ nodes: [PullRequestReviewThread] {_PAGE} }}

    type Mutation {{
        resolveReviewThread(input: ResolveReviewThreadInput!): ResolveReviewThreadPayload
        unresolveReviewThread(input: UnresolveReviewThreadInput!): UnresolveReviewThreadPayload
    }}
    input ResolveReviewThreadInput {{ {_INPUT} }}
    input UnresolveReviewThreadInput {{ {_INPUT} }}
    type ResolveReviewThreadPayload {{ {_PAYLOAD} }}
    type UnresolveReviewThreadPayload {{ {_PAYLOAD} }}
""")


def answer(host, token_kind, fields):
    view = _View(host, may_resolve=token_kind == "resolve")
    root = {
        "repository": view.repository,
        "node": view.node,
        "resolveReviewThread": partial(view.set_resolver, "bot"),
        "unresolveReviewThread": partial(view.set_resolver, None),
    }
    return execute(SCHEMA, root, fields)


class _View:
    """The host as the bot sees it, which includes the comments of its own pending review."""

    def __init__(self, host, may_resolve):
        self.host = host
        self.may_resolve = may_resolve

    def repository(self, info, owner, name):
        if f"{owner}/{name}".lower() != self.host.project:
            raise _missing(f"a Repository with the name '{owner}/{name}'")
        return {"pullRequest": self._pull}

    def node(self, info, id):
        for pull in self.host.pulls.values():
            for thread, comment in pull.every_comment():
                if (shown := _comment(pull, thread, comment))["id"] == id:
                    return shown
        return self._thread(*self._find_thread(id))

    def set_resolver(self, by, info, input):
        pull, thread = self._find_thread(input["threadId"])
        if not self.may_resolve:
            raise Problem(NOT_ACCESSIBLE, "FORBIDDEN")
        pull.set_resolver(thread, by)
        shown = self._thread(pull, thread)
        return {"clientMutationId": input.get("clientMutationId"), "thread": shown}

    def _find_thread(self, id):
        for pull in self.host.pulls.values():
            for thread in pull.all_threads:
                if thread.place and id == f"PRRT_{thread.id}":
                    return pull, thread
        raise _missing(f"a node with the global id of '{id}'")

    def _pull(self, info, number):
        if not (pull := self.host.synced(number)):
            raise _missing(f"a PullRequest with the number of {number}")
        comments = [(c.id, _comment(pull, t, c)) for t, c in pull.every_comment() if not t.place]
        threads = [(t.id, self._thread(pull, t)) for t in pull.all_threads if t.place]
        return {
            "comments": partial(self._page, comments),
            "reviewThreads": partial(self._page, threads),
        }

    def _thread(self, pull, thread):
        resolved = thread.resolver is not None
        comments = [(comment.id, _comment(pull, thread, comment)) for comment in thread.comments]
        return {
            "__typename": "PullRequestReviewThread",
            "id": f"PRRT_{thread.id}",
            "path": thread.place.path,
            "isResolved": resolved,
            "viewerCanResolve": self.may_resolve and not resolved,
            "viewerCanUnresolve": self.may_resolve and resolved,
            "comments": partial(self._page, comments),
        }

    def _page(self, items, info, first=None, after=None):
        name = f"the `{info.field_name}` connection"
        if first is None:
            message = f"You must provide a `first` or `last` value to properly paginate {name}."
            raise Problem(message, "MISSING_PAGINATION_BOUNDARIES")
        if first > 100:
            message = f"Requesting {first} records on {name} exceeds the `first` limit of 100."
            raise Problem(message, "EXCESSIVE_PAGINATION")
        return connection(items, min(first, self.host.page_size), after)


def _comment(pull, thread, comment):
    return {
        "__typename": "PullRequestReviewComment" if thread.place else "IssueComment",
        "id": f"{'PRRC' if thread.place else 'IC'}_{comment.id}",
        # A BigInt travels as a string.
        "fullDatabaseId": str(comment.id),
        "body": comment.body,
        "url": comment_url(pull, thread, comment),
        "viewerDidAuthor": comment.author == "bot",
        "author": _actor(comment.author),
        "editor": _actor(comment.editor),
        "createdAt": timestamp(comment.created),
        "lastEditedAt": timestamp(comment.edited),
        "state": "PENDING" if comment.pending else "SUBMITTED",
        "pullRequestReview": comment.review and {"fullDatabaseId": str(comment.review.id)},
    }


def _actor(role):
    return role and {"__typename": "Bot" if role in BOTS else "User", "login": bare_login(role)}


def _missing(what):
    return Problem(f"Could not resolve to {what}.", "NOT_FOUND")
