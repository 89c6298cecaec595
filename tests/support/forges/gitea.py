"""A repository on the real Gitea, driven like the mocks."""

import contextlib
import itertools
import time
from types import SimpleNamespace

import httpx2

_ACCESS = {"author": "write", "maintainer": "write", "second-maintainer": "write", "bot": "write"}
_LOGINS = {"bot": "quorum"}
_SCOPES = {
    "write": ["write:issue", "write:repository", "read:user"],
    "read": ["read:issue", "read:repository", "read:user"],
}


class GiteaSite:
    """The users, and the organisation `team`. Making them takes a while, so tests share them."""

    def __init__(self, server):
        self.server, self.url = server, server.url
        self.client = httpx2.Client(base_url=server.url, trust_env=False, timeout=60)
        self.names = (f"shop{number or ''}" for number in itertools.count())
        self.admin_token = self._new_token(server.admin, "all", ["all"])
        for role in (*_ACCESS, "outsider"):
            name = _LOGINS.get(role, role)
            user = {"username": name, "email": f"{name}@example.com", "password": server.password}
            self.api("POST", "/admin/users", user | {"must_change_password": False})
        self.api("POST", "/orgs", {"username": "team"})
        self.tokens = {kind: self._new_token("quorum", kind, s) for kind, s in _SCOPES.items()}

    def _new_token(self, user, name, scopes):
        wanted, login = {"name": name, "scopes": scopes}, (user, self.server.password)
        reply = self.client.post(f"/api/v1/users/{user}/tokens", json=wanted, auth=login)
        return reply.raise_for_status().json()["sha1"]

    def api(self, method, path, body=None, by=None):
        headers = {"Authorization": f"token {self.admin_token}"}
        headers |= {"Sudo": _LOGINS.get(by, by)} if by else {}
        reply = self.client.request(method, f"/api/v1{path}", json=body, headers=headers)
        assert reply.is_success, f"{method} {path}: {reply.text}"
        return reply.json() if reply.content else None

    def browser(self, user):
        """Return a client that is logged in to the web pages."""
        client = httpx2.Client(base_url=self.url, trust_env=False, timeout=60)
        client.post("/user/login", data={"user_name": user, "password": self.server.password})
        client.get("/")
        return client


class GiteaHost:
    """Only an administrator of an organisation's repository may ask who has write access."""

    def __init__(self, site, owner="team", bot_access="admin"):
        self.site, self.url, name = site, site.url, next(site.names)
        self.project = f"{owner}/{name}"
        path = "/orgs/team/repos" if owner == "team" else f"/admin/users/{owner}/repos"
        site.api("POST", path, {"name": name, "default_branch": "main", "private": True})
        for role, access in (_ACCESS | {"bot": bot_access, "outsider": "read"}).items():
            if role != owner:
                user = f"/repos/{self.project}/collaborators/{_LOGINS.get(role, role)}"
                site.api("PUT", user, {"permission": access})
        address = site.url.replace("://", f"://admin:{site.admin_token}@")
        self.remote = f"{address}/{self.project}.git"

    def token(self, kind="write"):
        return self.site.tokens[kind]

    def open_pull(self, branch, by="author", title="Change the shop"):
        _wait_until(lambda: not self.site.api("GET", f"/repos/{self.project}")["empty"])
        wanted = {"head": branch, "base": "main", "title": title}
        pull = self.site.api("POST", f"/repos/{self.project}/pulls", wanted, by)
        return GiteaPull(self, pull["number"])

    def take_job(self):
        """Register as a runner, and return the next job of Gitea Actions with its real token."""
        site, service = self.site, "/api/actions/runner.v1.RunnerService"
        invitation = site.api("POST", f"/repos/{self.project}/actions/runners/registration-token")
        wanted = {"name": "test", "token": invitation["token"], "labels": ["ubuntu-latest"]}
        runner = site.client.post(f"{service}/Register", json=wanted).json()["runner"]
        login = {"x-runner-uuid": runner["uuid"], "x-runner-token": runner["token"]}
        return _wait_until(
            lambda: (
                site.client.post(f"{service}/FetchTask", json={}, headers=login).json().get("task")
            )
        )


class GiteaPull:
    def __init__(self, host, number):
        self._site, self.number = host.site, number
        self._repository = f"/repos/{host.project}"
        self._pull = f"{self._repository}/pulls/{number}"
        self.url = f"{host.url}/{host.project}/pulls/{number}"

    def catch_up(self, commit):
        """Gitea brings a push to the pull request in the background, and then starts its jobs."""
        path = f"{self._repository}/git/refs/pull/{self.number}/head"
        _wait_until(lambda: commit in str(self._site.api("GET", path)))

    def comment(self, by, body):
        path = f"{self._repository}/issues/{self.number}/comments"
        return self._site.api("POST", path, {"body": body}, by)["id"]

    def reply(self, thread, by, body):
        """The API has no replies, so fill in the form that a person would."""
        with contextlib.closing(self._site.browser(by)) as browser:
            form = {"origin": "timeline", "side": "proposed", "line": thread.line}
            form |= {"path": thread.path, "reply": thread.review, "single_review": "true"}
            form |= {"content": body, "_csrf": browser.cookies["_csrf"]}
            browser.post(f"{self.url}/files/reviews/comments", data=form).raise_for_status()

    def edit(self, id, by, body):
        # Gitea's times are whole seconds.
        time.sleep(1.1)
        self._site.api("PATCH", f"{self._repository}/issues/comments/{id}", {"body": body}, by)

    def delete(self, id):
        self._site.api("DELETE", f"{self._repository}/issues/comments/{id}")

    def comments(self):
        entries = self._site.api("GET", f"{self._repository}/issues/{self.number}/comments")
        return [_comment(entry) for entry in entries]

    def threads(self):
        threads = {}
        pages = (
            self._site.api("GET", f"{self._pull}/reviews?page={n}") for n in itertools.count(1)
        )
        for reviews in itertools.takewhile(bool, pages):
            for review in (review["id"] for review in reviews if review["state"] != "PENDING"):
                entries = self._site.api("GET", f"{self._pull}/reviews/{review}/comments")
                for entry in sorted(entries, key=lambda entry: entry["id"]):
                    place = review, entry["path"], entry["position"], entry["original_position"]
                    threads.setdefault(place, _thread(*place)).comments.append(_comment(entry))
        return sorted(threads.values(), key=lambda thread: thread.comments[0].id)


def _wait_until(is_ready):
    deadline = time.monotonic() + 60
    while not (answer := is_ready()):
        assert time.monotonic() < deadline, "Gitea did not take in the push"
        time.sleep(0.1)
    return answer


def _thread(review, path, new_line, old_line):
    side = "new" if new_line else "old"
    return SimpleNamespace(
        review=review, path=path, line=new_line or old_line, side=side, resolved=False, comments=[]
    )


def _comment(entry):
    login = entry["user"]["login"]
    role = "bot" if login == _LOGINS["bot"] else login
    return SimpleNamespace(id=entry["id"], author=role, body=entry["body"])
