"""Whatever goes wrong, nothing is posted twice and nothing passes."""

import itertools
import json
import socket

import pytest

from quorum_core.testing import finding
from support.forges.shop import DEFECTIVE, INJECTION, QUERY, QUERY_LINE, RUN

SECOND = finding(RUN, "MEDIUM", path="orders.py", description="All rows are held in memory.")


def writes(shop):
    return [request for request in shop.host.requests if request.is_write]


def test_a_run_that_is_killed_after_each_write_in_turn_posts_nothing_twice(mocked):
    pull = mocked.open()
    mocked.says(INJECTION, SECOND)
    pull.comment("outsider", "/quorum accept 0123456789ab Fine.")

    for kills in itertools.count():
        with mocked.project.start("pr", "review", pull.url, env=mocked.env()) as process:

            def kill(request):
                # Every run edits the summary again, and an edit can repeat nothing.
                if request.is_write and request.method == "POST":
                    process.kill()

            mocked.host.after = kill
            process.communicate(timeout=120)
        if process.returncode == 2:
            break
        assert kills < 6
        # The next critic quotes one line more, so the finding has another id.
        mocked.says(INJECTION | {"evidence_result": f"def find_orders(name):\n    {QUERY}"}, SECOND)

    assert kills == (3 if mocked.kind == "github" else 4)
    assert [thread.line for thread in pull.threads()] == [QUERY_LINE, QUERY_LINE + 1]
    assert len(mocked.answers()) == 1
    assert mocked.summary().count("[thread](") == 2


def test_an_older_pass_is_down_before_the_critics_are_asked_and_after_a_failure(gitlab):
    pull = gitlab.open()
    gitlab.says()
    gitlab.review(expect=0)
    pull.comment("bot", pull.comments()[0].body)
    gitlab.push({"notes.txt": "More.\n"})
    gitlab.host.requests.clear()
    gitlab.loses_its_model()
    gitlab.review(expect=1)
    assert "no verdict yet" in writes(gitlab)[0].json["body"]
    assert "the review failed" in gitlab.summary()
    assert "exit code 1" in gitlab.summary()

    gitlab.says()
    gitlab.review(expect=0)
    done = gitlab.review("--rubric", "no-such-rubric", expect=1)
    assert "no-such-rubric" in done.stderr
    assert "the review failed" in gitlab.summary()
    assert len(pull.comments()) == 2
    assert "PASS" not in "".join(body.partition("\n")[2] for body in gitlab.own_bodies())


def test_an_incomplete_offline_or_narrowed_review_says_so_and_closes_no_thread(gitlab):
    pull = gitlab.open({"orders.py": DEFECTIVE, "notes.txt": "A note.\n"})
    gitlab.review(expect=2)
    gitlab.says()

    gitlab.review("--offline", "--exclude", "orders.py", expect=0)
    assert "no model was used" in gitlab.summary()
    gitlab.review("--target", "notes.txt", expect=0)
    assert "PASS in a part of the change" in gitlab.summary()
    gitlab.push({"broken.py": b"\0\1\2\3" * 50})
    gitlab.review(expect=3)
    assert "not fully reviewed" in gitlab.summary()
    assert "PASS" not in gitlab.summary()
    assert "`broken.py`" in gitlab.summary()

    assert not pull.threads()[0].resolved


@pytest.mark.parametrize("left_behind", [False, True, "submitted"])
def test_a_refused_line_on_github_costs_only_its_own_thread(github, left_behind):
    github.host.leaves_review_behind = left_behind
    assert_only_the_refused_thread_is_missing(github)
    assert len(github.pull.reviews()) == (left_behind == "submitted")


def test_a_refused_line_on_gitlab_costs_only_its_own_thread(gitlab):
    assert_only_the_refused_thread_is_missing(gitlab)


def assert_only_the_refused_thread_is_missing(shop):
    pull = shop.open()
    shop.says(INJECTION, SECOND)
    shop.host.refuse_lines = {("orders.py", QUERY_LINE + 1)}
    shop.review(expect=2)
    shop.review(expect=2)
    assert [thread.line for thread in pull.threads()] == [QUERY_LINE]
    assert f"> {RUN}" in shop.summary()


def test_a_rate_limit_is_waited_out_unless_it_is_long(mocked):
    pull = mocked.open()
    mocked.host.rate_limit(1)
    mocked.review(expect=2)
    assert [request.status for request in writes(mocked)].count(201) >= 2
    assert sum(request.status in (403, 429) for request in mocked.host.requests) == 1
    assert len(pull.threads()) == 1

    mocked.says()
    mocked.host.rate_limit(3600)
    assert "limiting the rate" in mocked.review(expect=1).stderr


def test_writes_to_github_are_a_second_apart(github, monkeypatch):
    pauses = []
    monkeypatch.setattr("quorum_forges.hosts.github.SECONDS_BETWEEN_WRITES", 1000)
    monkeypatch.setattr("quorum_forges.hosts.github.sleep", pauses.append)
    github.open()
    github.review(expect=2)
    assert [pause > 0 for pause in pauses] == [False] + [True] * (len(writes(github)) - 1)


def test_a_write_that_was_stored_but_answered_with_an_error_is_not_sent_again(mocked):
    pull = mocked.open()

    def lose_the_reply(request):
        if request.is_write and b"quorum:thread" in request.body:
            mocked.host.handle(request)
            return 502, {}, {"message": "Bad gateway"}
        return None

    mocked.host.intercept = lose_the_reply
    assert "502" in mocked.review(expect=1).stderr
    mocked.host.intercept = None
    mocked.review(expect=2)
    assert len(pull.threads()) == 1


def test_a_head_that_moves_during_the_review_gets_no_post_and_no_pass(mocked):
    pull = mocked.open()
    mocked.says()

    def push_meanwhile(request):
        if request.path.endswith("graphql"):
            mocked.host.after = None
            later = mocked.project.git("commit-tree", "-p", "HEAD", "-m", "Later", "HEAD^{tree}")
            mocked.project.git("push", "-q", str(mocked.host.remote), f"{later}:feature")

    mocked.host.after = push_meanwhile
    assert "has moved on" in mocked.review(expect=3).stderr
    assert pull.comments() == []


@pytest.mark.parametrize(
    ("path", "variables"),
    [
        ("pull/1", ("GITHUB_TOKEN", "GITHUB_SERVER_URL")),
        ("-/merge_requests/1", ("GITLAB_TOKEN", "GITLAB_URL")),
        ("pulls/1", ("GITEA_TOKEN", "GITEA_URL")),
    ],
)
def test_a_host_that_is_dead_redirects_or_talks_nonsense_is_named(gitlab, path, variables):
    gitlab.open()
    token, saved = "a-token-of-the-test", gitlab.project.home / "verdict.json"

    def error_at(root, home=None):
        env = dict(zip(variables, (token, home or root), strict=True))
        done = gitlab.quorum("pr", "review", f"{root}/team/shop/{path}", "--save", saved, env=env)
        assert done.exit_code == 1
        assert token not in done.stderr
        assert json.loads(saved.read_text())["status"] == "FAILED"
        return done.stderr

    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        dead = f"http://127.0.0.1:{silent.getsockname()[1]}"
        assert f"No answer from {dead}" in error_at(dead)

    host = gitlab.host
    assert f"together with {variables[1]}={host.url}" in error_at(host.url, home=dead)
    assert host.requests == []
    host.intercept = lambda request: (302, {"Location": f"{host.url}/elsewhere"}, {})
    assert "follows no redirect" in error_at(host.url)
    assert len(host.requests) == 1
    host.intercept = lambda request: (200, {}, b"<html>Sign in</html>")
    assert "not what its API describes" in error_at(host.url)
    host.intercept = lambda request: (401, {}, {"message": f"{token} has expired"})
    assert f"does not accept the token in {variables[0]}" in error_at(host.url)


@pytest.mark.parametrize(
    "url",
    [
        "7",
        "http://127.0.0.1/team/shop/issues/1",
        "http://me:hunter2@127.0.0.1/team/shop/pull/1",
        "http://127.0.0.1/team/../pull/1",
        "http://[::1/team/shop/pull/1",
        "file:///team/shop/pull/1",
    ],
)
def test_what_is_no_pull_request_is_refused_without_repeating_it(project, quorum, url):
    project.commit()
    done = quorum("pr", "review", url)
    assert done.exit_code == 1
    assert "not the address of a pull request" in done.stderr
    assert "hunter2" not in done.stderr


def test_the_token_comes_from_the_keyring_and_never_reaches_the_critic(gitlab, monkeypatch):
    pull, token = gitlab.open(), gitlab.host.token()
    gitlab.review(expect=2)
    assert token not in (gitlab.project.home / "critic-environment.json").read_text()

    stored = {("quorum", gitlab.host.url): token}
    monkeypatch.setattr("keyring.get_password", lambda *name: stored.get(name))
    assert gitlab.quorum("pr", "review", f"{pull.url}/diffs?view=inline#top", env={}).exit_code == 2
