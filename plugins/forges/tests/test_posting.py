"""What is reviewed, and what the comments hold."""

import json
import random
import re

import pyromark
import pytest

from quorum_core.testing import finding
from quorum_forges import inert
from support.forges.shop import DEFECTIVE, HOSTILE, INJECTION, QUERY, QUERY_LINE, RUN

# What a host would act on, outside code, once the Markdown is rendered.
ALIVE = re.compile(r"@\w|[#!~%&$]\d|://|www\.|:\w+:|GH-\d|^\s*/\w", re.MULTILINE)
OWN_TAGS = ["h3", "ul", "li", "strong", "sub", "blockquote", "pre", "details", "summary"]


def assert_inert(markdown, own_tags=()):
    page = pyromark.html(markdown, options=pyromark.Options.ENABLE_STRIKETHROUGH)
    outside_code = re.sub(r"(?s)<code[^>]*>.*?</code>|<a href=\"http://127[^>]*>", "", page)
    assert set(re.findall(r"<([a-z!][\w-]*)", outside_code)) <= {"p", *own_tags}, markdown
    assert not ALIVE.search(re.sub("<[^>]*>|&(?:quot|amp|lt|gt);", "", outside_code)), markdown


def test_any_text_stays_text_and_keeps_its_words():
    pieces = [*HOSTILE.split(), *"`*_\\[]<>()|~\n", "``", "```", " ", " ", " ", " ", "word", "1."]
    chance = random.Random(7)
    for _ in range(3000):
        text = "".join(chance.choices(pieces, k=chance.randint(1, 9)))
        assert_inert(inert.prose(text))
        assert_inert(inert.block(text), ["blockquote", "pre"])
        assert re.findall(r"[a-z]+", inert.prose(text)) == re.findall(r"[a-z]+", text)


def test_an_ordinary_sentence_reads_as_it_was_written():
    sentence = 'If `name` is empty (or "None"), find_orders() fails: it isn\'t a read-only call.'
    for text in (sentence, "名称未经转义，会改写查询。", "नाम खाली है।", "Cafe\u0301 – 50%"):
        assert inert.prose(text) == text


def test_hostile_files_findings_and_reasons_stay_text(mocked):
    name = "@maintainer <b>#1`.txt"
    pull = mocked.open({name: f"{HOSTILE}\n"})
    hostile = {"path": name, "description": HOSTILE, "remediation": HOSTILE}
    first_line, last_line = HOSTILE.split("\n")[0], HOSTILE.split("\n")[-1]
    mocked.says(
        finding(HOSTILE, criterion="@maintainer", **hostile),
        finding(first_line, "LOW", **hostile | {"description": "<img src=x> @author"}),
        finding(last_line, criterion="Second", **hostile | {"description": "/close"}),
        finding("not in the file @author", **hostile),
    )
    mocked.review(expect=2)
    pull.reply(pull.threads()[0], "maintainer", f"/quorum accept {' '.join(HOSTILE.split())}")
    before = mocked.own_bodies()
    mocked.review(expect=2)

    assert len(pull.threads()) == 2
    assert mocked.answers() == []
    for body in (*before, *mocked.own_bodies()):
        assert_inert(body.partition("\n")[2], OWN_TAGS)
    assert getattr(mocked.host, "quick_actions", []) == []


def test_a_flood_gets_threads_for_the_worst_alone_and_a_summary_that_fits(github):
    chance = random.Random(3)
    lines = [f"Entry {number} of the list is wrong." for number in range(400)]
    policy = {"quorum.yaml": "fail_on: HIGH\nplugins: {forges: {max_threads: 3}}\n"}
    pull = github.open({"list.txt": "\n".join(lines) + "\n"}, policy)
    github.says(
        *(
            finding(
                line,
                "HIGH" if number >= 397 else "MEDIUM",
                description=chance.randbytes(400).hex(" "),
            )
            for number, line in enumerate(lines)
        )
    )
    github.review(expect=2)
    github.review(expect=2)
    assert [thread.line for thread in pull.threads()] == [398, 399, 400]
    assert "3 HIGH, 397 MEDIUM" in github.summary()
    assert "The rest is in the job's `verdict.json`" in github.summary()
    assert len(pull.reviews()) == 1


def test_a_checked_fix_is_a_suggestion_for_exactly_its_lines(shop):
    pull = shop.open()
    old = f"{QUERY}\n    {RUN}"
    new = 'sql = "SELECT * FROM orders WHERE name = ?"\n'
    new += "    return connection.execute(sql, [name]).fetchall()"
    shop.says(INJECTION, replacements=[{"finding": 1, "line": QUERY_LINE, "old": old, "new": new}])
    shop.review("--fix-loops", "1", expect=2)

    (thread,) = pull.threads()
    body = thread.comments[0].body
    assert ".quorum" not in body
    if shop.kind == "gitea":
        assert f"> -    {QUERY}" in body
        return
    fence = "suggestion" if shop.kind == "github" else "suggestion:-1+0"
    assert f"```{fence}\n    {new}\n```" in body
    assert thread.line == QUERY_LINE + 1
    assert thread.start_line == (QUERY_LINE if shop.kind == "github" else None)


def test_a_fix_that_could_end_its_fence_is_only_shown(gitlab):
    pull = gitlab.open()
    new = 'query = """\n```\n/merge\n"""'
    gitlab.says(
        INJECTION, replacements=[{"finding": 1, "line": QUERY_LINE, "old": QUERY, "new": new}]
    )
    gitlab.review("--fix-loops", "1", expect=2)
    assert "> +/merge" in pull.threads()[0].comments[0].body
    assert gitlab.host.quick_actions == []


def test_a_dry_run_shows_the_comments_and_writes_nothing(github):
    github.open()
    done = github.review("--dry-run", expect=2, token="read")
    assert "Would post the summary" in done.stdout
    assert f"Would post a thread at orders.py:{QUERY_LINE}" in done.stdout
    assert not any(request.is_write for request in github.host.requests)
    assert github.review("--dry-run", "--format", "json", expect=2).json["verdict"] == "REVISE"


def test_the_head_is_reviewed_from_a_shallow_clone_on_another_branch_with_edits(shop, monkeypatch):
    pull, project = shop.open(), shop.project
    clone = project.home / "clone"
    remote = shop.host.remote if shop.kind == "gitea" else shop.host.remote.as_uri()
    project.git("clone", "-q", "--depth=1", remote, str(clone))
    if shop.kind == "gitea":
        # The private repository must then be fetched with Quorum's token.
        project.git("-C", str(clone), "remote", "remove", "origin")
    (clone / "orders.py").write_text("my own work\n")
    (clone / "mine.yaml").write_text("fail_on: LOW\n")
    (clone / ".git/hooks/post-checkout").write_text("#!/bin/sh\ntouch ~/hook-ran\n")
    (clone / ".git/hooks/post-checkout").chmod(0o755)
    state = ("status --porcelain --branch", "for-each-ref", "worktree list")
    before = [project.git("-C", str(clone), *query.split()) for query in state]
    monkeypatch.chdir(clone)
    shop.says(INJECTION | {"severity": "LOW"}, finding(RUN, "MEDIUM", description="Unbounded."))

    result = shop.review("--config", "mine.yaml", "--format", "json", expect=2).json

    assert [artifact["path"] for artifact in result["artifacts"]] == ["orders.py"]
    assert [thread.line for thread in pull.threads()] == [QUERY_LINE + 1]
    assert [project.git("-C", str(clone), *query.split()) for query in state] == before
    assert not (project.home / "hook-ran").exists()
    assert "REVISE" in shop.quorum("report").stdout


def test_a_review_in_host_mode_is_resumed_and_then_posted(gitlab):
    pull = gitlab.open()
    pending = gitlab.review("--model", "host", "--format", "json", expect=3).json
    assert "not fully reviewed" in gitlab.summary()
    answer = gitlab.project.root / pending["run_dir"] / "answers" / f"{pending['pending'][0]}.json"
    answer.write_text(json.dumps({"findings": [INJECTION]}))
    gitlab.review("--resume", pending["run_dir"], expect=2)
    assert len(pull.threads()) == 1

    other = gitlab.quorum("run", "quorum.yaml", "--offline", "--format", "json").json
    assert "not a review of this" in gitlab.review("--resume", other["run_dir"], expect=1).stderr
    assert "PASS" not in gitlab.summary()


@pytest.fixture
def saved(gitlab):
    """A result of plain `quorum run`, outside the tree."""
    gitlab.open()
    file = gitlab.project.home / "verdict.json"
    file.write_text(gitlab.quorum("run", "--diff", "main", "--format", "json").stdout)
    return file


def test_a_saved_result_is_posted_once_and_only_for_its_own_commit(gitlab, saved):
    for _ in range(2):
        assert gitlab.quorum("pr", "post", saved, gitlab.pull.url).exit_code == 0
    assert len(gitlab.pull.threads()) == 1
    assert "This is a saved result" in gitlab.summary()

    gitlab.push({"orders.py": f"\n{DEFECTIVE}"})
    done = gitlab.quorum("pr", "post", saved, gitlab.pull.url)
    assert done.exit_code == 1
    assert "is not a review of the pull request's head" in done.stderr


def test_a_saved_result_is_untrusted_in_every_field(gitlab, saved):
    private = gitlab.project.home / "private.txt"
    private.write_text("@@ -1 +1 @@\n+Not for the pull request.\n")
    result = json.loads(saved.read_text())
    (artifact,) = result["artifacts"]
    (real,) = artifact["findings"]
    texts = ("id", "critic", "criterion", "evidence_result", "lines_key", "earlier_id")
    probe = {"language": HOSTILE, "source": HOSTILE}
    proof = {"outcome": "REPRODUCED", "reason": HOSTILE, "probe": probe}
    forged = real | dict.fromkeys(texts, f"--> {HOSTILE}\ud800") | {"proof": proof}
    forged |= {"annotations": {HOSTILE: {"summary": HOSTILE}}, "also_reported_by": [HOSTILE]}
    artifact["findings"] = [real, real, forged, real | {"line": -5, "end_line": 10**30}]
    artifact["findings"] += [forged | {"path": f"{HOSTILE}{n}" * 300} for n in range(60)]
    artifact |= {"gaps": [HOSTILE], "fix": {"fixed": [real["id"]], "patch": private.name}}
    result |= {"run_dir": str(private.parent), "notes": [HOSTILE], "targets": [HOSTILE] * 2}
    saved.write_text(json.dumps(result))

    done = gitlab.quorum("pr", "post", saved, gitlab.pull.url)

    assert done.exit_code == 0, done.stderr
    for body in gitlab.own_bodies():
        assert_inert(body.partition("\n")[2], OWN_TAGS)
        assert "Not for the pull request" not in body
        assert len(body) < 65_536
    assert gitlab.host.quick_actions == []
