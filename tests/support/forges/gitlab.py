"""A mock of GitLab's REST API, which refuses what GitLab refuses."""

import time

from support.forges import gitlab_graphql, gitlab_positions
from support.forges import gitlab_shapes as shapes
from support.forges.fields import Maybe, faults, from_query
from support.forges.gitlab_quick_actions import extract
from support.forges.graph import ENVELOPE
from support.forges.pulls import ROLES, user_id
from support.forges.server import GRAPHQL, PAGING, Host, Refusal

DEVELOPER, MAINTAINER = 30, 40
_LONGEST_BODY = 1_000_000
_BODY = {"body": str}
_DISCUSSION = _BODY | {"position": Maybe(gitlab_positions.SHAPE)}
_NO_SCOPE = {
    "error": "insufficient_scope",
    "error_description": "The request requires higher privileges than the access token has.",
    "scope": "api",
}


def gitlab_host(folder):
    return GitLab(folder).serving()


class GitLab(Host):
    """A public project, reached with a project access token that has the Developer role.

    With `ghost_edits`, a note that nobody edited names the user "ghost" as its last editor,
    as it does in some releases.
    """

    project = "team/sub/shop"
    project_id = shapes.PROJECT_ID
    pull_path = "-/merge_requests"
    pull_refs = "merge-requests"

    def __init__(self, folder):
        super().__init__(folder)
        self.quick_actions = []
        self.ghost_edits = False
        self.access = {role: DEVELOPER for role in ROLES if role != "outsider"}
        self.access |= {"maintainer": MAINTAINER, "second-maintainer": MAINTAINER}
        # A slash in a project's path or in a branch's name must be encoded.
        project = f"/api/v4/projects/(?i:{self.project_id}|{self.project.replace('/', '%2F')})"
        pull = rf"{project}/merge_requests/(\d+)"
        thread = f"{pull}/discussions/([^/]+)"
        self._routes = [
            ("POST", GRAPHQL, self._graphql, ENVELOPE),
            ("GET", "/api/v4/user", self._user, {}),
            ("GET", f"{project}/repository/branches/([^/]+)", self._branch, {}),
            ("GET", rf"{project}/members/all/(\d+)", self._member, {}),
            ("GET", pull, self._get_pull, {}),
            ("GET", f"{pull}/versions", self._versions, PAGING),
            ("GET", f"{pull}/diffs", self._diffs, PAGING),
            ("GET", f"{pull}/discussions", self._discussions, PAGING),
            ("POST", f"{pull}/discussions", self._discuss, _DISCUSSION),
            ("POST", f"{pull}/notes", self._note, _BODY),
            ("PUT", rf"{pull}/notes/(\d+)", self._edit, _BODY),
            ("PUT", thread, self._resolve, {"resolved": bool}),
            ("POST", f"{thread}/notes", self._reply, _BODY),
            ("PUT", rf"{thread}/notes/(\d+)", self._edit_in_thread, _BODY),
        ]

    def handle(self, request):
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        bearer = token if scheme.lower() == "bearer" else None
        request.token_kind = self.kind_of(request.headers.get("PRIVATE-TOKEN", bearer))
        if not request.token_kind and request.path == GRAPHQL:
            raise Refusal(401, {"errors": [{"message": "Invalid token"}]})
        if not request.token_kind:
            raise Refusal(401, {"message": "401 Unauthorized"})
        if not (route := self.route(request, self._routes)):
            raise Refusal(404, {"error": "404 Not Found"})
        handler, shape, parts = route
        if request.is_write and request.token_kind == "read" and request.path != GRAPHQL:
            raise Refusal(403, _NO_SCOPE)
        fields = from_query(request.query, shape)
        if request.body:
            if request.headers.get_content_type() != "application/json":
                raise Refusal(415, {"error": "The provided content-type is not supported."})
            if not isinstance(request.json, dict):
                raise Refusal(400, {"error": "message body does not match declared format"})
            fields |= request.json
        if wrong := list(faults(fields, shape)):
            raise Refusal(400, {"error": ", ".join(wrong)})
        return handler(request, fields, *parts)

    def too_many(self, seconds):
        headers = {
            "Content-Type": "text/plain",
            "Retry-After": seconds,
            "RateLimit-Remaining": 0,
            "RateLimit-Reset": int(time.time()) + seconds + 1,
        }
        return 429, headers, b"Retry later\n"

    def position(self, version, file, line):
        return gitlab_positions.position(version, file, line)

    def pushed(self, pull, before):
        count = len(self.repository.commits(before.head, pull.latest.head))
        text = f"added {count} commit{'s' * (count != 1)}"
        pull.add(pull.new_thread(), pull.author, text, system=True)

    def commented(self, pull, thread, comment):
        # A reply turns a single note into a thread.
        thread.resolvable |= len(thread.comments) > 1

    def resolved(self, thread):
        now = self.now()
        for comment in thread.comments:
            comment.updated = now

    def _graphql(self, request, fields):
        return 200, {}, gitlab_graphql.answer(self, fields)

    def _user(self, request, fields):
        return 200, {}, shapes.user(self, "bot") | {"bot": True}

    def _branch(self, request, fields, name):
        return 200, {}, shapes.branch(self, name, _found(self.tip(name), "Branch Not Found"))

    def _member(self, request, fields, id):
        role = _found(next((role for role in self.access if user_id(role) == int(id)), None))
        membership = {"access_level": self.access[role], "expires_at": None}
        return 200, {}, shapes.user(self, role) | membership

    def _get_pull(self, request, fields, number):
        return 200, {}, shapes.merge_request(_found(self.synced(number)))

    def _versions(self, request, fields, number):
        pull = _found(self.synced(number))
        versions = [shapes.version(pull, version) for version in reversed(pull.versions)]
        return self._paged(request, fields, versions)

    def _diffs(self, request, fields, number):
        files = _found(self.synced(number)).files()
        return self._paged(request, fields, [shapes.diff(file) for file in files])

    def _discussions(self, request, fields, number):
        pull = _found(self.synced(number))
        return self._paged(request, fields, [shapes.discussion(pull, t) for t in pull.all_threads])

    def _note(self, request, fields, number):
        pull = _found(self.synced(number))
        body = self._text(fields["body"])
        thread = pull.new_thread()
        return 201, {}, shapes.note(pull, thread, pull.add(thread, "bot", body))

    def _discuss(self, request, fields, number):
        pull = _found(self.synced(number))
        place = gitlab_positions.place(pull, fields["position"]) if "position" in fields else None
        body = self._text(fields["body"])
        thread = pull.new_thread(place)
        thread.resolvable = True
        pull.add(thread, "bot", body)
        return 201, {}, shapes.discussion(pull, thread)

    def _reply(self, request, fields, number, thread_id):
        """A reply leaves a resolved thread resolved."""
        pull, thread = self._find_thread(number, thread_id)
        if thread.comments[0].system:
            raise Refusal(400, {"message": "400 Bad request - Discussion can not be replied to."})
        return (
            201,
            {},
            shapes.note(pull, thread, pull.add(thread, "bot", self._text(fields["body"]))),
        )

    def _resolve(self, request, fields, number, thread_id):
        pull, thread = self._find_thread(number, thread_id)
        if not thread.resolvable:
            raise Refusal(403, {"message": "403 Forbidden"})
        pull.set_resolver(thread, "bot" if fields["resolved"] else None)
        return 200, {}, shapes.discussion(pull, thread)

    def _edit_in_thread(self, request, fields, number, thread_id, id):
        _, thread = self._find_thread(number, thread_id)
        _found(any(comment.id == int(id) for comment in thread.comments))
        return self._edit(request, fields, number, id)

    def _edit(self, request, fields, number, id):
        pull = _found(self.synced(number))
        thread, comment = _found(
            next((p for p in pull.every_comment() if p[1].id == int(id)), None)
        )
        if comment.system or comment.author != "bot":
            raise Refusal(403, {"message": "403 Forbidden"})
        pull.rewrite(comment, "bot", self._text(fields["body"]))
        return 200, {}, shapes.note(pull, thread, comment)

    def _text(self, body):
        """Return what GitLab stores of a body, and record the quick actions that it takes out."""
        if not body.strip():
            raise shapes.invalid_note("note", "can't be blank")
        if len(body) > _LONGEST_BODY:
            raise shapes.invalid_note(
                "note", f"is too long (maximum is {_LONGEST_BODY} characters)"
            )
        text, actions = extract(body)
        self.quick_actions += actions
        if not text:
            raise Refusal(202, {"commands_changes": {}, "summary": actions})
        return text

    def _find_thread(self, number, id):
        pull = _found(self.synced(number))
        thread = next((t for t in pull.all_threads if shapes.discussion_id(t) == id), None)
        return pull, _found(thread, "Discussion Not Found")

    def _paged(self, request, fields, items):
        shown, number, size, last = self.page(items, fields, default_size=20)
        pages = {"prev": number - 1} if number > 1 else {}
        pages |= {"next": number + 1} if number < last else {}
        headers = {
            "Link": self.links(request, pages | {"first": 1, "last": last}),
            "X-Page": number,
            "X-Per-Page": size,
            "X-Prev-Page": pages.get("prev", ""),
            "X-Next-Page": pages.get("next", ""),
            "X-Total": len(items),
            "X-Total-Pages": last,
        }
        return 200, headers, shown


def _found(thing, message="Not found"):
    if not thing:
        raise Refusal(404, {"message": f"404 {message}"})
    return thing
