"""Who may accept a finding, and for how long that holds."""

import json
from pathlib import Path

import pytest

from quorum_core.testing import finding
from support.forges.shop import DEFECTIVE, INJECTION, QUERY, RUN

SAMPLE = Path(__file__).with_name("samples") / "comments-format-1.json"


@pytest.fixture
def blocked(gitlab):
    gitlab.open()
    gitlab.review(expect=2)
    return gitlab


def accept(shop, by="maintainer", reason="It is safe."):
    return shop.pull.comment(by, f"/quorum accept {shop.shown_id()} {reason}")


def test_each_comment_that_does_not_count_gets_its_reason_once(mocked):
    pull = mocked.open()
    mocked.review(expect=2)
    name = mocked.shown_id()
    refused = [
        ("maintainer", f"/quorum accept {name}", "needs the word `accept` and a reason"),
        ("maintainer", f"/quorum waive {name} Fine.", "needs the word `accept` and a reason"),
        ("maintainer", "/quorum accept It is fine.", "does not say which finding"),
        ("maintainer", "/quorum accept 0123456789ab Fine.", "no such finding"),
        ("other-bot", f"/quorum accept {name} Fine.", "Only a person"),
    ]
    for by, body, _ in refused:
        pull.comment(by, body)
    pull.reply(pull.threads()[0], "outsider", "/quorum accept Fine.")
    unspoken = ["> {}", "```\n{}\n```", "<!--\n{}\n-->", "    {}", "You could write {}"]
    for form in unspoken:
        pull.comment("maintainer", form.format(f"/quorum accept {name} Fine."))

    mocked.review(expect=2)
    mocked.review(expect=2)

    *answers, in_thread = mocked.answers()
    for answer, (_, _, reason) in zip(answers, refused, strict=True):
        assert reason in answer
    assert "write access" in in_thread
    assert pull.threads()[0].comments[-1].body == in_thread


def test_a_waiver_as_people_type_it_counts_until_it_is_deleted(mocked):
    pull = mocked.open()
    mocked.review(expect=2)
    typed = f"I checked.\r\n\r\n /Quorum  Accept `{mocked.shown_id().upper()}`: it is safe \r\n"
    comment = pull.comment("second-maintainer", "A draft.")
    pull.edit(comment, "second-maintainer", typed)
    mocked.review(expect=0, token="resolve")
    assert "waived: it is safe (by second-maintainer)" in mocked.summary()
    assert pull.threads()[0].resolved

    pull.delete(comment)
    mocked.review(expect=2, token="resolve")
    (thread,) = pull.threads()
    assert not thread.resolved
    assert QUERY in thread.comments[0].body


def test_the_author_may_waive_only_if_the_base_says_so(blocked):
    allowing = {"quorum.yaml": "fail_on: HIGH\nwaivers: {by_author: true}\n"}
    accept(blocked, "author")
    blocked.push(allowing)
    blocked.review(expect=2)

    blocked.project.git("switch", "-q", "main")
    blocked.push(allowing)
    blocked.project.git("switch", "-q", "feature")
    blocked.review(expect=0)


def test_a_waiver_lapses_when_the_severity_rises_and_stays_lapsed(blocked):
    accept(blocked)
    blocked.review(expect=0)
    blocked.says(INJECTION | {"severity": "CRITICAL"})
    blocked.review(expect=2)
    blocked.review(expect=2)
    (thread,) = blocked.pull.threads()
    assert "**CRITICAL**" in thread.comments[0].body
    assert not thread.resolved
    (answer,) = blocked.answers()
    assert "risen from HIGH to CRITICAL" in answer

    accept(blocked)
    blocked.review(expect=0)


def test_a_waiver_outlasts_a_review_that_missed_the_finding_or_failed(blocked):
    accept(blocked)
    blocked.says()
    blocked.review(expect=0)
    blocked.loses_its_model()
    blocked.review(expect=1)
    blocked.says(INJECTION)
    blocked.review(expect=0)
    assert len(blocked.pull.threads()) == 1


def test_the_id_in_a_later_log_and_the_id_in_the_thread_are_both_understood(blocked, tmp_path):
    blocked.says(INJECTION | {"evidence_result": f"{QUERY}\n    {RUN}"})
    saved = tmp_path / "verdict.json"
    result = blocked.review("--format", "json", "--save", saved, expect=2).json
    later_id = result["artifacts"][0]["findings"][0]["id"]
    assert later_id != blocked.shown_id()

    blocked.pull.comment("maintainer", f"/quorum accept {later_id} It is safe.")
    blocked.review(expect=0)
    verified = blocked.quorum("verify")
    assert verified.exit_code == 0, verified.stdout
    added = blocked.quorum("baseline", "add", blocked.shown_id(), "--from", saved, "--reason=Safe")
    assert f"Accepted {later_id}" in added.stdout


def test_a_finding_without_a_thread_can_be_waived_by_its_id(gitlab):
    pull = gitlab.open(base={"quorum.yaml": "fail_on: HIGH\nplugins: {forges: {max_threads: 0}}\n"})
    result = gitlab.review("--format", "json", expect=2).json
    name = result["artifacts"][0]["findings"][0]["id"]
    assert pull.threads() == []
    assert f"`{name}`" in gitlab.summary()
    pull.comment("maintainer", f"/quorum accept {name} It is safe.")
    gitlab.review(expect=0)


def test_a_waiver_covers_neither_a_neighbour_nor_a_copy(blocked):
    accept(blocked)
    leak = finding(QUERY, path="orders.py", description="It exposes addresses.")
    blocked.says(INJECTION, leak)
    result = blocked.review("--format", "json", expect=2).json
    assert [f["description"] for f in result["artifacts"][0]["findings"]] == [leak["description"]]

    blocked.push({"copy.py": DEFECTIVE})
    blocked.says(INJECTION, INJECTION | {"path": "copy.py"})
    result = blocked.review("--format", "json", expect=2).json
    assert [f["path"] for a in result["artifacts"] for f in a["findings"]] == ["copy.py"]


def test_another_defect_that_inherits_the_id_gets_its_own_thread_and_its_own_waiver(gitlab):
    pull = gitlab.open()
    gitlab.says(INJECTION | {"description": "This is SQL injection."})
    gitlab.review(expect=2)
    accept(gitlab)
    gitlab.says(INJECTION | {"description": "This is a race."})
    gitlab.review(expect=2)
    _, second = pull.threads()
    assert "This is a race." in second.comments[0].body
    pull.reply(second, "maintainer", "/quorum accept There is one thread.")
    gitlab.review(expect=0)
    assert len(pull.threads()) == 2


def test_a_summary_that_someone_edited_or_copied_is_not_believed(mocked):
    pull = mocked.open()
    mocked.review(expect=2)
    (summary,) = pull.comments()
    accept(mocked)
    copy = pull.comment("author", summary.body)
    pull.edit(summary.id, "author", f"{summary.body}\n\nMine now.")

    mocked.review(expect=2)
    mocked.review(expect=2)

    assert "Mine now" not in mocked.summary()
    assert [c.body for c in pull.comments() if c.id == copy] == [summary.body]
    assert len(pull.threads()) == 1
    assert "no such finding" in mocked.answers()[0]


def test_resolving_a_thread_on_gitlab_is_no_edit_and_no_waiver(blocked):
    blocked.host.ghost_edits = True
    (thread,) = blocked.pull.threads()
    blocked.pull.resolve(thread, "maintainer")
    blocked.review(expect=2)
    assert blocked.pull.threads()[0].resolved
    blocked.pull.reply(thread, "maintainer", "/quorum accept It is safe.")
    blocked.pull.resolve(thread, "author")
    blocked.review(expect=0)


def test_a_credential_in_a_reason_is_neither_saved_nor_repeated(blocked):
    secret = "ghp_" + "Zq7vK2mXw9pLr4Tb8NcY3sHd6JfG1aUe5oWi"
    accept(blocked, reason=f"I tried it with {secret}")
    done = blocked.review(expect=0)
    saved = [file.read_text() for file in blocked.project.root.glob(".quorum/runs/*/*.json")]
    assert "I tried it with" in blocked.summary()
    assert secret not in "".join([done.stdout, *saved, *blocked.own_bodies()])


def test_comments_of_format_1_still_carry_their_waiver(gitlab):
    stored = json.loads(SAMPLE.read_text("utf-8"))
    pull = gitlab.open()
    pull.comment("bot", stored["summary"])
    thread = pull.start_thread("bot", "orders.py", 11, stored["thread"])
    pull.reply(thread, "maintainer", "/quorum accept It is safe.")
    gitlab.review(expect=0)
    assert len(pull.threads()) == 1
    assert len(pull.comments()) == 1


@pytest.mark.forges
def test_on_gitea_two_findings_share_a_line_so_a_reply_needs_its_id(shop_on):
    shop = shop_on("gitea")
    pull = shop.open()
    shop.says(INJECTION, finding(QUERY, "MEDIUM", description="It exposes addresses."))
    shop.review(expect=2)
    (thread,) = pull.threads()
    pull.reply(thread, "maintainer", "/quorum accept It is safe.")
    shop.review(expect=2)
    assert "does not say which finding" in shop.answers()[0]


@pytest.mark.forges
@pytest.mark.parametrize("owner", ["second-maintainer", "team"])
def test_on_gitea_a_token_without_admin_rights_tells_writers_or_refuses(shop_on, owner):
    shop = shop_on("gitea", owner=owner, bot_access="write")
    shop.open()
    shop.review(expect=2)
    if owner == "team":
        site = shop.host.site
        units = {"repo.code": "read", "repo.pulls": "read"}
        team = site.api("POST", "/orgs/team/teams", {"name": "readers", "units_map": units})
        site.api("PUT", f"/teams/{team['id']}/members/outsider")
        site.api("PUT", f"/teams/{team['id']}/repos/{shop.host.project}")
    accept(shop, "outsider")
    shop.review(expect=2)
    assert ("administrator" if owner == "team" else "write access") in shop.answers()[0]
    accept(shop)
    shop.review(expect=2 if owner == "team" else 0)
