"""Finding regressions and controls, in real Git repositories."""

import datetime

import pytest

from quorum_core import QuorumError
from quorum_eval.history import messages
from quorum_eval.history.mining import mine


def change(project, path, text, message, day="2026-03-01"):
    project.env["GIT_COMMITTER_DATE"] = f"{day}T12:00:00+00:00"
    project.write(path, text)
    return project.commit(message)


def mined(project, kind, since=None, limit=20):
    cases = mine(project.root, since, limit).cases
    return {case.commit: case for case in cases if case.kind == kind}


@pytest.mark.parametrize(
    ("message", "causes"),
    [
        ('Round down\n\nFixes: ABC1234 ("Round up")', ["abc1234"]),
        ("Keep the order (regression from #12) (#15)", ["#12"]),
        ("Keep the order\n\nThis bug was\nintroduced in commit `abc1234`.", ["abc1234"]),
        ("fix: keep the order\n\nIntroduced by PR 12.", ["#12"]),
        ("Keep the order, which !12 broke", ["#12"]),
        ("Keep the order\n\nBroken since https://example.com/a/b/commit/abc1234", ["abc1234"]),
        ("Fix a crash in db.py caused by #12", ["#12"]),
        ("Keep the order\n\nFixes #12", []),
        ("Document the flag\n\nIntroduced in #12.", []),
        ("fix: use the helper introduced in #12", []),
        ("Fix the order. It is not a regression from #12", []),
        ("Fix the order. No regression from #12", []),
        ("Fix a regression in other/project#12", []),
        ("Fix a regression in 2.0", []),
    ],
)
def test_what_a_message_blames(message, causes):
    assert sorted(set(messages.blamed(message))) == causes


@pytest.mark.parametrize(
    ("message", "number"),
    [
        ("Finish #3 (#7) (#12)", "#12"),
        ("Merge pull request #12 from a/b", "#12"),
        ("Merge pull request 'Add it' (#12) from b into main", "#12"),
        ("Merge branch 'b'\n\nSee merge request group/project!12", "#12"),
        ('Revert "Add it (#12)"', None),
        ("Add it\n\n* An earlier step (#12)", None),
    ],
)
def test_which_pull_request_a_commit_is(message, number):
    assert messages.own_number(message) == number


def test_a_squash_is_found_by_its_number_with_the_lines_that_the_fix_changed(project):
    change(project, "a.py", "one\ntwo\n", "Start")
    culprit = change(project, "a.py", "one\ngood\nbad\nworse\ntwo\n", "Add more (#7)")
    change(project, "a.py", "zero\none\ngood\nbad\nworse\ntwo\n", "Move every line down")
    text = "Fix the sum (#9)\n\nA regression from #7.\n\nSigned-off-by: Test <test@example.com>"
    fix = change(project, "a.py", "zero\none\ngood\nfine\ntwo\n", text)
    [case] = mined(project, "regression").values()
    assert (case.commit, case.fix, case.location) == (culprit, fix, ("a.py:3-4",))
    assert case.defect == "Fix the sum (#9). A regression from #7"


def test_a_hash_that_a_squash_has_lost_is_noted_and_is_no_case(project):
    change(project, "a.py", "one\n", "Start")
    project.git("switch", "-qc", "work")
    lost = change(project, "a.py", "two\n", "Try")
    project.git("switch", "-q", "main")
    project.git("merge", "-q", "--squash", "work")
    squash = project.commit("Try (#3)")
    change(project, "a.py", "three\n", f"Fix it\n\nFixes: {lost}")
    with pytest.raises(QuorumError, match=f"not in this history: 1, such as {lost}"):
        mine(project.root, None, 20)
    change(project, "a.py", "one\n", f'Revert "Try (#3)" (#5)\n\nThis reverts commit {lost}.')
    assert list(mined(project, "regression")) == [squash]


def test_a_revert_names_its_commit_and_a_revert_of_that_names_none(project):
    change(project, "a.py", "one\n", "Start")
    culprit = change(project, "a.py", "two\n", "Count to two")
    project.git("revert", "--no-edit", "HEAD")
    project.git("revert", "--no-edit", "HEAD")
    [case] = mined(project, "regression").values()
    assert (case.commit, case.defect, case.location) == (culprit, None, ("a.py:1-1",))


def test_a_merge_is_one_change_and_no_control_if_it_brought_a_regression(project):
    change(project, "a.py", "one\n", "Start")
    merges, steps = [], []
    for number, path in ((4, "b.py"), (5, "c.py"), (6, "d.py")):
        project.git("switch", "-qc", path)
        steps.append(change(project, path, "first\n", f"Begin {path}"))
        change(project, path, "first\nsecond\n", f"Finish {path}")
        project.git("switch", "-q", "main")
        project.git("merge", "-q", "--no-ff", "-m", f"Merge pull request #{number} from a/b", path)
        merges.append(project.git("rev-parse", "HEAD"))
    change(project, "b.py", "first\n", "Drop it\n\nBroken by #4 and regressed in " + steps[1][:8])
    regressions = mined(project, "regression")
    assert set(regressions) == {merges[0], steps[1]}
    assert regressions[merges[0]].location == ("b.py:2-2",)
    assert list(mined(project, "control")) == [merges[2]]


def test_a_cause_must_come_before_its_fix(project):
    change(project, "a.py", "one\n", "Start")
    change(project, "a.py", "two\n", "Avoid a regression from #8, and one broken by #7 (#7)")
    change(project, "a.py", "three\n", "Land later (#8)")
    with pytest.raises(QuorumError, match="No later commit names a commit as the cause"):
        mine(project.root, None, 20)


def test_a_control_is_alike_and_was_never_fixed_or_mentioned(project):
    change(project, "a.py", "one\n", "Start")
    control = change(project, "sound.py", "a\nb\nc\n", "Sound")
    change(project, "notes.md", "a\n", "In another language")
    change(project, "large.py", "line\n" * 50, "Of another size")
    change(project, "fixed.py", "a\n", "Fixed without a word")
    change(project, "named.py", "a\n", "Mentioned (#2)")
    culprit = change(project, "a.py", "one\ntwo\n", "Culprit")
    change(project, "sound.py", "a\nb\nC\n" + "more\n" * 20, "Extend it, after #2")
    change(project, "fixed.py", "b\n" * 20, "Fix a letter")
    change(project, "a.py", "one\n" * 20, f"Repair it\n\nFixes: {culprit}")
    assert list(mined(project, "control")) == [control]


def test_since_and_limit_keep_the_newest(project):
    change(project, "a.py", "0\n", "Start", "2026-01-01")
    culprits = [change(project, "a.py", f"{n}\n", f"Step {n}", f"2026-0{n}-01") for n in (2, 3, 4)]
    change(project, "a.py", "5\n", "".join(f"Fixes: {c}\n" for c in culprits), "2026-05-01")
    since = datetime.date(2026, 3, 1)
    assert list(mined(project, "regression", since)) == [culprits[2], culprits[1]]
    assert list(mined(project, "regression", limit=1)) == [culprits[2]]
    assert "newest 1 of 3" in mine(project.root, None, 1).notes[0]


def test_a_shallow_clone_says_so_and_its_edge_is_no_case(project, tmp_path):
    change(project, "a.py", "0\n", "Start")
    culprits = [change(project, "a.py", f"{n}\n", f"Step {n}") for n in (1, 2, 3)]
    change(project, "a.py", "4\n", "".join(f"Fixes: {c}\n" for c in culprits))
    project.git("clone", "-q", "--depth=3", project.root.as_uri(), str(tmp_path / "shallow"))
    found = mine(tmp_path / "shallow", None, 20)
    assert [case.commit for case in found.cases if case.kind == "regression"] == [culprits[2]]
    assert "git fetch --unshallow" in found.notes[1]


def test_a_partial_clone_is_refused_before_git_downloads_into_it(project, tmp_path):
    change(project, "a.py", "0\n", "Start")
    project.git("config", "uploadpack.allowFilter", "true")
    project.git("clone", "-q", "--filter=blob:none", project.root.as_uri(), str(tmp_path / "part"))
    with pytest.raises(QuorumError, match="partial clone"):
        mine(tmp_path / "part", None, 20)


def test_a_missing_object_costs_only_the_location(project):
    change(project, "a.py", "one\n", "Start")
    culprit = change(project, "a.py", "two\n", "Culprit")
    change(project, "a.py", "three\n", f"Fixes: {culprit}")
    blob = project.git("rev-parse", f"{culprit}:a.py")
    (project.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert mined(project, "regression")[culprit].location == ()
