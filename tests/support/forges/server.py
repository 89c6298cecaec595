"""What both mock hosts share: the HTTP server, its record of requests, and its faults on demand."""

import contextlib
import itertools
import json
import math
import re
import secrets
import socketserver
import threading
import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.message import Message
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlencode

from support.forges.fields import Maybe
from support.forges.graph import is_mutation
from support.forges.pulls import ROLES, Pull
from support.forges.repository import Repository

GRAPHQL = "/api/graphql"
PAGING = {"page": Maybe(int), "per_page": Maybe(int)}


@dataclass(eq=False)
class Request:
    """`path` is as sent, without the query. `time` is from `time.monotonic`."""

    method: str
    path: str
    query: dict
    headers: Message
    body: bytes
    json: object
    is_write: bool
    time: float
    token_kind: str | None = None
    status: int | None = None


class Refusal(Exception):
    def __init__(self, status, body):
        super().__init__(status, body)
        self.reply = (status, {}, body)


class Host:
    """A subclass names its `project`, `pull_path` and `pull_refs`, and gives the replies."""

    def __init__(self, folder):
        self.repository = Repository(Path(folder) / f"{self.project}.git")
        self.remote = self.repository.path
        self.url = None
        self.requests = []
        self.page_size = 100
        self.intercept = None
        self.after = None
        self.refuse_lines = set()
        self.pulls = {}
        self.lock = threading.RLock()
        self._tokens = {kind: secrets.token_hex(20) for kind in ("write", "resolve", "read")}
        # Too large for GraphQL's Int, as the real ids are.
        self._ids = itertools.count(3_000_000_001)
        self._clock = datetime.now(UTC).replace(microsecond=0) - timedelta(hours=1)
        self._next_limit = None
        self._limited_until = -math.inf
        self._errors = []

    def token(self, kind="write"):
        return self._tokens[kind]

    def open_pull(self, branch, by="author", title="Change the shop", fork=False):
        """Open a pull request against main. A fork's branch is pushed to `remote` all the same."""
        assert by in ROLES, f"no such user: {by}"
        with self.lock:
            pull = Pull(self, len(self.pulls) + 1, branch, by, title, fork)
            pull.sync()
            self.pulls[pull.number] = pull
            return pull

    def rate_limit(self, seconds):
        """Refuse the next write, and every request in the `seconds` after it."""
        self._next_limit = seconds

    @contextlib.contextmanager
    def serving(self):
        """Listen. An exception in the mock or in a test's hook is raised at the end."""
        with _Server(("127.0.0.1", 0), _Handler) as server:
            server.host = self
            self.url = f"http://127.0.0.1:{server.server_address[1]}"
            thread = threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True)
            thread.start()
            try:
                yield self
            finally:
                server.shutdown()
                thread.join()
                if self._errors:
                    raise self._errors[0]

    # What a host may do when a pull request changes.

    def pushed(self, pull, before):
        pass

    def commented(self, pull, thread, comment):
        pass

    def resolved(self, thread):
        pass

    # For the subclasses.

    def next_id(self):
        return next(self._ids)

    def now(self):
        """Each event takes a second, so that timestamps tell any two apart."""
        self._clock += timedelta(seconds=1)
        return self._clock

    def kind_of(self, token):
        return next((kind for kind, known in self._tokens.items() if known == token), None)

    def synced(self, number):
        pull = self.pulls.get(int(number))
        if pull:
            pull.sync()
        return pull

    def tip(self, branch):
        """Return where a branch of the project stands. A fork's branch is not one of them."""
        if any(pull.fork and pull.branch == branch for pull in self.pulls.values()):
            return None
        return self.repository.branches().get(branch)

    def refuses(self, place):
        return any((place.path, n) in self.refuse_lines for n in (place.line, place.start_line))

    def route(self, request, routes):
        """Return the handler, the shape of its fields and the path's parts, or None."""
        for method, pattern, handler, shape in routes:
            if method == request.method and (match := re.fullmatch(pattern, request.path)):
                return handler, shape, [unquote(part) for part in match.groups()]
        return None

    def page(self, items, fields, default_size):
        """Return one page of items, its number, its size and the number of the last page."""
        size = min(fields.get("per_page") or default_size, 100, self.page_size)
        number = fields.get("page") or 1
        last = max(1, math.ceil(len(items) / size))
        return items[(number - 1) * size : number * size], number, size, last

    def links(self, request, pages):
        address = f"{self.url}{request.path}"
        return ", ".join(
            f'<{address}?{urlencode(request.query | {"page": number})}>; rel="{relation}"'
            for relation, number in pages.items()
        )

    def answer(self, request):
        self.requests.append(request)
        try:
            # The hooks run without the lock, so that they can wait for the test.
            reply = self.intercept(request) if self.intercept else None
            if reply := reply or self._throttle(request):
                request.status = reply[0]
                return reply
            with self.lock:
                try:
                    reply = self.handle(request)
                except Refusal as refusal:
                    reply = refusal.reply
            request.status = reply[0]
            if self.after:
                self.after(request)
            return reply
        except BaseException as error:  # pytest's own failures are no Exception.
            self._errors.append(error)
            request.status = 500
            return 500, {}, {"message": f"The mock failed: {error!r}"}

    def _throttle(self, request):
        with self.lock:
            if request.is_write and self._next_limit is not None:
                seconds, self._next_limit = self._next_limit, None
                self._limited_until = request.time + seconds
                return self.too_many(math.ceil(seconds))
            left = self._limited_until - request.time
            return self.too_many(math.ceil(left)) if left > 0 else None


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64


class _Handler(BaseHTTPRequestHandler):
    def handle(self):
        with contextlib.suppress(ConnectionError):
            super().handle()

    def log_message(self, *arguments):
        pass

    def _serve(self):
        length = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(length)
        if len(body) < length:
            return
        try:
            data = json.loads(body)
        except ValueError:
            data = None
        path, _, query = self.path.partition("?")
        query = dict(parse_qsl(query, keep_blank_values=True))
        writes = is_mutation(data) if path == GRAPHQL else self.command != "GET"
        request = Request(
            self.command, path, query, self.headers, body, data, writes, time.monotonic()
        )
        self._send(*self.server.host.answer(request))

    def _send(self, status, headers, body):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        usual = {"content-type": "application/json", "content-length": len(content)}
        self.send_response(status)
        for name, value in (usual | {k.lower(): v for k, v in headers.items()}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _serve
