"""A mock of GitHub Enterprise Server's REST API, which refuses what GitHub refuses."""

from support.forges import github_graphql
from support.forges import github_shapes as shapes
from support.forges.fields import Maybe, faults, from_query
from support.forges.graph import ENVELOPE
from support.forges.pulls import ROLES, Place
from support.forges.repository import DEFAULT_BRANCH
from support.forges.server import GRAPHQL, PAGING, Host, Refusal

_LONGEST_BODY = 65_536
_MOST_FILES = 3_000
_TOO_LONG = f"Body is too long (maximum is {_LONGEST_BODY} characters)"
_SIDES = {"LEFT": "old", "RIGHT": "new"}
_STATES = {
    None: "PENDING",
    "COMMENT": "COMMENTED",
    "APPROVE": "APPROVED",
    "REQUEST_CHANGES": "CHANGES_REQUESTED",
}
_BODY = {"body": str}
_FILTERS = {"head": Maybe(str), "base": Maybe(str), "state": Maybe(("open", "closed", "all"))}
_DRAFT = {
    "path": str,
    "body": str,
    "line": int,
    "side": Maybe(tuple(_SIDES)),
    "start_line": Maybe(int),
    "start_side": Maybe(tuple(_SIDES)),
}
_REVIEW = {
    "commit_id": Maybe(str),
    "body": Maybe(str),
    "event": Maybe(tuple(filter(None, _STATES))),
    "comments": Maybe([_DRAFT]),
}


def github_host(folder):
    return GitHub(folder).serving()


class GitHub(Host):
    """A public repository, reached with the token of a workflow run.

    `leaves_review_behind` says what a review that is refused for a comment leaves: nothing,
    a pending review with its valid comments (True), or its body alone, published ("submitted").
    """

    project = "team/shop"
    pull_path = pull_refs = "pull"

    def __init__(self, folder):
        super().__init__(folder)
        self.leaves_review_behind = False
        self.access = dict.fromkeys(ROLES, "write")
        self.access |= {"second-maintainer": "maintain", "outsider": "read", "bot": "none"}
        repo = f"/api/v3/repos/(?i:{self.project})"
        pull = rf"{repo}/pulls/(\d+)"
        self._routes = [
            ("POST", GRAPHQL, self._graphql, ENVELOPE),
            ("GET", "/api/v3/user", self._user, {}),
            ("GET", f"{repo}/pulls", self._list_pulls, _FILTERS | PAGING),
            ("GET", f"{repo}/branches/(.+)", self._branch, {}),
            ("GET", f"{repo}/collaborators/([^/]+)/permission", self._permission, {}),
            ("GET", pull, self._get_pull, {}),
            ("GET", f"{pull}/files", self._files, PAGING),
            ("GET", f"{pull}/reviews", self._reviews, PAGING),
            ("POST", f"{pull}/reviews", self._review, _REVIEW),
            ("DELETE", rf"{pull}/reviews/(\d+)", self._delete_review, {}),
            ("POST", f"{pull}/comments", self._start_thread, _DRAFT | {"commit_id": str}),
            ("POST", rf"{pull}/comments/(\d+)/replies", self._reply, _BODY),
            ("POST", rf"{repo}/issues/(\d+)/comments", self._comment, _BODY),
            ("PATCH", rf"{repo}/(issues|pulls)/comments/(\d+)", self._edit, _BODY),
        ]

    def handle(self, request):
        if not request.headers.get("User-Agent"):
            raise _refusal(403, "Please make sure your request has a User-Agent header")
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        request.token_kind = self.kind_of(token) if scheme.lower() in ("token", "bearer") else None
        if not request.token_kind:
            raise _refusal(401, "Bad credentials" if scheme else "Requires authentication")
        handler, shape, parts = _found(self.route(request, self._routes))
        if request.is_write and request.token_kind == "read" and request.path != GRAPHQL:
            raise _refusal(403, github_graphql.NOT_ACCESSIBLE)
        if request.body and request.json is None:
            raise _refusal(400, "Problems parsing JSON")
        if request.method == "GET":
            fields = from_query(request.query, shape)
            wrong = list(faults(fields, shape))
        else:
            fields = request.json if request.body else {}
            wrong = [*faults(request.query, {}), *faults(fields, shape)]
        if wrong:
            raise _refusal(422, "Invalid request.\n\n" + "\n".join(wrong))
        return handler(request, fields, *parts)

    def too_many(self, seconds):
        message = "You have exceeded a secondary rate limit. Please wait before you try again."
        return 403, {"Retry-After": seconds}, _refusal(403, message).reply[2]

    def position(self, version, file, line):
        return {"path": file.new_path, "line": line.new, "side": "RIGHT"}

    def commented(self, pull, thread, comment):
        # Every comment on the diff is part of a review, so a reply gets an empty one.
        if thread.place and not comment.review:
            comment.review = pull.new_review(comment.author, "", pull.latest.head, "COMMENTED")

    def _graphql(self, request, fields):
        return 200, {}, github_graphql.answer(self, request.token_kind, fields)

    def _user(self, request, fields):
        raise _refusal(403, github_graphql.NOT_ACCESSIBLE)

    def _list_pulls(self, request, fields):
        pulls = [self.synced(number) for number in reversed(self.pulls)]
        if "head" in fields:
            owner, colon, branch = fields["head"].partition(":")
            if not colon:
                raise _refusal(422, "Invalid request.\n\nhead must be OWNER:BRANCH")
            pulls = [
                p for p in pulls if (shapes.head_owner(p), p.branch) == (owner.lower(), branch)
            ]
        if fields.get("state") == "closed" or fields.get("base", DEFAULT_BRANCH) != DEFAULT_BRANCH:
            pulls = []
        return self._paged(request, fields, [shapes.listed_pull(pull) for pull in pulls])

    def _get_pull(self, request, fields, number):
        return 200, {}, shapes.whole_pull(_found(self.synced(number)))

    def _branch(self, request, fields, name):
        return 200, {}, shapes.branch(self, name, _found(self.tip(name), "Branch not found"))

    def _permission(self, request, fields, login):
        # The other bot has write access under both its names: only its type gives it away.
        roles = {shapes.login(role): role for role in ROLES} | {"other-bot": "other-bot"}
        role = _found(roles.get(login.lower()), f"{login} is not a user")
        name = self.access[role]
        legacy = {"maintain": "write", "triage": "read"}.get(name, name)
        name = "" if name == "none" else name
        user = shapes.user(self, role) | {"role_name": name}
        return 200, {}, {"permission": legacy, "role_name": name, "user": user}

    def _files(self, request, fields, number):
        pull = _found(self.synced(number))
        files = [shapes.file(pull, file) for file in pull.files()[:_MOST_FILES]]
        return self._paged(request, fields, files)

    def _comment(self, request, fields, number):
        pull = _found(self.synced(number))
        _check_body(fields["body"], "IssueComment")
        thread = pull.new_thread()
        return 201, {}, shapes.comment(pull, thread, pull.add(thread, "bot", fields["body"]))

    def _edit(self, request, fields, kind, id):
        """Write access is enough to edit anybody's comment."""
        on_diff = kind == "pulls"
        pull, thread, comment = self._find_comment(self.pulls.values(), id, on_diff)
        _check_body(fields["body"], "PullRequestReviewComment" if on_diff else "IssueComment")
        pull.rewrite(comment, "bot", fields["body"])
        return 200, {}, shapes.comment(pull, thread, comment)

    def _reply(self, request, fields, number, id):
        pull, thread, parent = self._find_comment([_found(self.synced(number))], id, on_diff=True)
        _found(parent is thread.comments[0], "Parent comment not found")
        if _has_pending_review(pull):
            message = "user_id can only have one pending review per pull request"
            raise _invalid("PullRequestReview", "user_id", message)
        _check_body(fields["body"], "PullRequestReviewComment")
        return 201, {}, shapes.comment(pull, thread, pull.add(thread, "bot", fields["body"]))

    def _start_thread(self, request, fields, number):
        pull, commit = _found(self.synced(number)), fields["commit_id"]
        place = self._place(self._files_to_review(pull, commit), commit, fields)
        thread = pull.new_thread(place)
        return 201, {}, shapes.comment(pull, thread, pull.add(thread, "bot", fields["body"]))

    def _files_to_review(self, pull, commit):
        if _has_pending_review(pull):
            raise _unprocessable("User can only have one pending review per pull request")
        if commit not in self.repository.commits(pull.latest.base, pull.latest.head):
            raise _unprocessable("The commitOID is not part of the pull request")
        base = self.repository.merge_base(pull.latest.start, commit)
        return {file.new_path: file for file in self.repository.diff(base, commit)}

    def _reviews(self, request, fields, number):
        pull = _found(self.synced(number))
        return self._paged(request, fields, [shapes.review(pull, r) for r in pull.all_reviews])

    def _review(self, request, fields, number):
        pull = _found(self.synced(number))
        event, body = fields.get("event"), fields.get("body", "")
        commit = fields.get("commit_id", pull.latest.head)
        files = self._files_to_review(pull, commit)
        if event in ("COMMENT", "REQUEST_CHANGES") and not body.strip():
            raise _unprocessable(f"Body is required for the event {event}")
        if len(body) > _LONGEST_BODY:
            raise _unprocessable(_TOO_LONG)

        valid, refusals = [], []
        for draft in fields.get("comments", ()):
            try:
                valid.append((self._place(files, commit, draft), draft["body"]))
            except Refusal as refusal:
                refusals.append(refusal)
        if not refusals:
            review = _store_review(pull, body, commit, _STATES[event], valid)
            return 200, {}, shapes.review(pull, review)
        if self.leaves_review_behind == "submitted":
            _store_review(pull, body, commit, _STATES[event], [])
        elif self.leaves_review_behind:
            _store_review(pull, body, commit, "PENDING", valid)
        raise refusals[0]

    def _place(self, files, commit, draft):
        if not draft["body"].strip():
            raise _unprocessable("Body can't be blank")
        if len(draft["body"]) > _LONGEST_BODY:
            raise _unprocessable(_TOO_LONG)
        if ("start_line" in draft) != ("start_side" in draft):
            raise _unprocessable("start_line and start_side are required together")
        if not (file := files.get(draft["path"])):
            raise _unprocessable("Path could not be resolved")
        side = _SIDES[draft.get("side", "RIGHT")]
        place = Place(draft["path"], draft["line"], draft.get("start_line"), side, commit, draft)
        last = file.find(side, place.line)
        if not last or self.refuses(place):
            raise _unprocessable("Line could not be resolved")
        if place.start_line is not None:
            first = file.find(_SIDES[draft["start_side"]], place.start_line)
            start = "Pull request review thread start line must"
            if not first or first.hunk != last.hunk:
                raise _unprocessable(f"{start} be part of the same hunk as the line.")
            if file.lines.index(first) >= file.lines.index(last):
                raise _unprocessable(f"{start} precede the end line.")
        return place

    def _delete_review(self, request, fields, number, id):
        pull = _found(self.synced(number))
        review = _found(next((r for r in pull.all_reviews if r.id == int(id)), None))
        if review.state != "PENDING":
            raise _unprocessable("Can not delete a non-pending pull request review")
        pull.all_reviews.remove(review)
        for thread, comment in pull.every_comment():
            if comment.review is review:
                pull.remove(thread, comment)
        return 200, {}, shapes.review(pull, review)

    def _find_comment(self, pulls, id, on_diff):
        for pull in pulls:
            for thread, comment in pull.every_comment():
                if comment.id == int(id) and bool(thread.place) == on_diff:
                    return pull, thread, comment
        raise _refusal(404, "Not Found")

    def _paged(self, request, fields, items):
        items, number, _, last = self.page(items, fields, default_size=30)
        pages = {"prev": number - 1, "first": 1} if number > 1 else {}
        pages |= {"next": number + 1, "last": last} if number < last else {}
        return 200, {"Link": self.links(request, pages)} if pages else {}, items


def _has_pending_review(pull):
    return any(review.state == "PENDING" for review in pull.all_reviews)


def _store_review(pull, body, commit, state, comments):
    review = pull.new_review("bot", body, commit, state)
    for place, text in comments:
        pull.add(pull.new_thread(place), "bot", text, review)
    return review


def _check_body(body, resource):
    if not body.strip():
        raise _invalid(resource, "body", "Body cannot be blank")
    if len(body) > _LONGEST_BODY:
        raise _invalid(resource, "body", _TOO_LONG)


def _found(thing, message="Not Found"):
    if not thing:
        raise _refusal(404, message)
    return thing


def _refusal(status, message, **more):
    about = {"documentation_url": "https://docs.github.com/rest", "status": str(status)}
    return Refusal(status, {"message": message} | more | about)


def _unprocessable(message):
    """The errors of a review are plain strings, and name no comment."""
    return _refusal(422, "Unprocessable Entity", errors=[message])


def _invalid(resource, field, message):
    error = {"resource": resource, "code": "custom", "field": field, "message": message}
    return _refusal(422, "Validation Failed", errors=[error])
