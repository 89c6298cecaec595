"""A pull request's state, and what a test does to it in the name of a user."""

import functools
from dataclasses import dataclass, field
from datetime import datetime

from support.forges.repository import DEFAULT_BRANCH

ROLES = ("author", "maintainer", "second-maintainer", "outsider", "other-bot", "bot")
BOTS = ("other-bot", "bot")


def user_id(role):
    return 101 + ROLES.index(role)


@dataclass(frozen=True)
class SeenComment:
    id: int
    author: str
    body: str


@dataclass(frozen=True)
class SeenThread:
    id: int
    path: str
    line: int
    start_line: int | None
    side: str
    resolved: bool
    comments: list


@dataclass(frozen=True)
class Version:
    """The pull request after a push. `start` is where the target branch stood at that time."""

    id: int
    head: str
    base: str
    start: str
    created: datetime


@dataclass(frozen=True)
class Place:
    """Where a thread was posted. It does not follow its lines through later pushes."""

    path: str
    line: int
    start_line: int | None
    side: str
    commit: str
    as_posted: dict


@dataclass(eq=False)
class Review:
    id: int
    author: str
    body: str
    commit: str
    state: str


@dataclass(eq=False)
class Comment:
    id: int
    author: str
    body: str
    created: datetime
    updated: datetime
    review: Review | None = None
    system: bool = False
    editor: str | None = None
    edited: datetime | None = None

    @property
    def pending(self):
        return self.review is not None and self.review.state == "PENDING"


@dataclass(eq=False)
class Thread:
    """Comments that belong together. A top-level comment is one too, with no place."""

    id: int
    place: Place | None
    resolvable: bool
    comments: list = field(default_factory=list)
    resolver: str | None = None
    resolved_at: datetime | None = None


def _driven(method):
    """Keep requests out while a test acts, and notice any push first."""

    @functools.wraps(method)
    def driven(self, *arguments, **keywords):
        with self.host.lock:
            self.sync()
            return method(self, *arguments, **keywords)

    return driven


class Pull:
    def __init__(self, host, number, branch, author, title, fork):
        self.host = host
        self.id = host.next_id()
        self.number = number
        self.url = f"{host.url}/{host.project}/{host.pull_path}/{number}"
        self.branch = branch
        self.author = author
        self.title = title
        self.fork = fork
        self.versions = []
        self.all_threads = []
        self.all_reviews = []

    # For tests. What they read is a copy, which later changes leave alone.

    @_driven
    def comment(self, by, body):
        return self.add(self.new_thread(), by, body).id

    @_driven
    def start_thread(self, by, path, line, body):
        """Open a thread on a line of the new side, and return it."""
        file = next(file for file in self.files() if file.new_path == path)
        found = file.find("new", line)
        assert found, f"{path}:{line} is not in the diff"
        posted = self.host.position(self.latest, file, found)
        thread = self.new_thread(Place(path, line, None, "new", self.latest.head, posted))
        self.add(thread, by, body)
        return _seen_thread(thread)

    @_driven
    def reply(self, thread, by, body):
        return self.add(self._thread(thread), by, body).id

    @_driven
    def edit(self, id, by, body):
        self.rewrite(self._comment(id)[1], by, body)

    @_driven
    def delete(self, id):
        self.remove(*self._comment(id))

    @_driven
    def resolve(self, thread, by):
        self.set_resolver(self._thread(thread), by)

    @_driven
    def comments(self):
        found = [c for t, c in self.every_comment() if not t.place and not c.system]
        return [_seen(comment) for comment in found]

    @_driven
    def threads(self):
        return [_seen_thread(t) for t in self.all_threads if t.place and not t.comments[0].pending]

    @_driven
    def reviews(self):
        """Return the submitted reviews that have a text of their own. GitLab has none."""
        return [_seen(r) for r in self.all_reviews if r.body and r.state != "PENDING"]

    # For the hosts.

    @property
    def latest(self):
        return self.versions[-1]

    def sync(self):
        repository = self.host.repository
        tips = repository.branches()
        before = self.latest if self.versions else None
        head = tips.get(self.branch, before.head) if before else tips[self.branch]
        start = tips[DEFAULT_BRANCH]
        base = repository.merge_base(start, head)
        if before and (before.head, before.base) == (head, base):
            return
        self.versions.append(Version(self.host.next_id(), head, base, start, self.host.now()))
        repository.set_ref(f"refs/{self.host.pull_refs}/{self.number}/head", head)
        if before and before.head != head:
            self.host.pushed(self, before)

    def files(self, version=None):
        version = version or self.latest
        return self.host.repository.diff(version.base, version.head)

    def every_comment(self):
        pairs = [(thread, comment) for thread in self.all_threads for comment in thread.comments]
        return sorted(pairs, key=lambda pair: pair[1].id)

    def new_thread(self, place=None):
        self.all_threads.append(Thread(self.host.next_id(), place, resolvable=place is not None))
        return self.all_threads[-1]

    def new_review(self, by, body, commit, state):
        self.all_reviews.append(Review(self.host.next_id(), by, body, commit, state))
        return self.all_reviews[-1]

    def add(self, thread, by, body, review=None, system=False):
        assert by in ROLES, f"no such user: {by}"
        now = self.host.now()
        comment = Comment(self.host.next_id(), by, body, now, now, review, system)
        thread.comments.append(comment)
        self.host.commented(self, thread, comment)
        return comment

    def rewrite(self, comment, by, body):
        assert by in ROLES, f"no such user: {by}"
        if body != comment.body:
            comment.body, comment.editor = body, by
            comment.edited = comment.updated = self.host.now()

    def remove(self, thread, comment):
        thread.comments.remove(comment)
        if not thread.comments:
            self.all_threads.remove(thread)

    def set_resolver(self, thread, by):
        """Resolve a thread, or open it again if `by` is None."""
        if (thread.resolver is None) != (by is None):
            thread.resolver = by
            thread.resolved_at = self.host.now() if by else None
            self.host.resolved(thread)

    def _thread(self, seen):
        return {thread.id: thread for thread in self.all_threads}[seen.id]

    def _comment(self, id):
        return {pair[1].id: pair for pair in self.every_comment()}[id]


def _seen(comment):
    return SeenComment(comment.id, comment.author, comment.body)


def _seen_thread(thread):
    place = thread.place
    comments = [_seen(comment) for comment in thread.comments]
    resolved = thread.resolver is not None
    return SeenThread(
        thread.id, place.path, place.line, place.start_line, place.side, resolved, comments
    )
