"""A change's files and hunks, on real repositories."""

import random

import pytest

from quorum_core import Artifact
from quorum_core.config.workspace import open_workspace
from quorum_core.registry import Registry
from quorum_core.repo import targets
from quorum_core.repo.changes import ChangeSet
from quorum_core.repo.diff import Hunk, compare, unified_diff
from quorum_core.repo.revisions import Uncommitted

BODY = "".join(f"line_{number} = {number}\n" for number in range(20))


def hunks_by_file(base, head):
    workspace = open_workspace(Registry())
    changes, found = ChangeSet(workspace, base, head), {}
    for path, file in changes.files.items():
        is_there = isinstance(file.entry, targets.Target)
        after = targets.load(workspace, file.entry) if is_there else None
        found[path] = (file.old_path, list(changes.diff(path, after)[1].hunks))
    return found


@pytest.mark.parametrize("head", [*Uncommitted, "commit"])
def test_it_holds_removed_text_deletions_and_renames(project, head):
    project.write("auth.py", "load()\ncheck_access()\ndelete()\n")
    project.write("gone.py", "helper = 1\n")
    project.write("emptied.py", "setting = 1\n")
    project.write("old.py", BODY)
    base = project.commit()
    project.write("auth.py", "load()\ndelete()\n")
    project.write("emptied.py", "")
    project.git("rm", "-q", "gone.py", "old.py")
    project.write("new.py", BODY + "more = 1\n")
    project.write("added.py", "fresh = 1\n")
    project.git("add", "-A")
    if head == "commit":
        head = project.commit()
    if head is not Uncommitted.WORKING_TREE:
        project.write("auth.py", "not_under_review()\n")
        project.write("untracked.py", "x = 1\n")
    assert hunks_by_file(base, head) == {
        "added.py": (None, [Hunk(1, added=["fresh = 1"])]),
        "auth.py": ("auth.py", [Hunk(2, removed=["check_access()"])]),
        "emptied.py": ("emptied.py", [Hunk(1, removed=["setting = 1"])]),
        "gone.py": ("gone.py", [Hunk(1, removed=["helper = 1"])]),
        "new.py": ("old.py", [Hunk(21, added=["more = 1"])]),
    }


@pytest.mark.parametrize(("codec", "end"), [("utf-16", "\r\n"), ("utf-8", "\r"), ("utf-8", "\n")])
def test_neither_the_way_of_saving_nor_gits_settings_move_a_hunk(project, codec, end):
    project.write(".gitattributes", "* -diff\n")
    project.write("a.txt", "Ċone\n\ntwo\nthree\nfour\n")
    base = project.commit()
    settings = (
        "[diff]\ninterHunkContext=9\nsuppressBlankEmpty\nexternal=false\n[color]\ndiff=always"
    )
    project.write(".git/order", "*\n")
    (project.home / ".gitconfig").write_text(f"{settings}\n[diff]\norderFile=.git/order")
    project.write("a.txt", "Ċone\n\n2\nthree\n4\n".replace("\n", end).encode(codec))
    expected = [Hunk(3, ["two"], ["2"]), Hunk(5, ["four"], ["4"])]
    assert hunks_by_file(base, Uncommitted.WORKING_TREE) == {"a.txt": ("a.txt", expected)}
    assert unified_diff(["", "a"], ["", "b"]) == ["@@ -1,2 +1,2 @@", " ", "-a", "+b"]


def test_a_line_between_a_removal_and_an_addition_is_untouched():
    diff = compare(["a", "b", "x", "secret", "y"], ["x", "secret", "y", "c", "d"])
    assert not diff.touches(2, 2)
    assert (diff.lines, diff.deletions) == ({4, 5}, {0})


@pytest.mark.parametrize("seed", range(60))
def test_the_hunks_turn_the_old_lines_into_the_new(seed):
    rng = random.Random(seed)
    words = ["", " ", "\t", "0", "1", "  1", "@@ -1 +1 @@", "-", "+x", "\\ No newline", "\f\u2028é"]
    before, after = (rng.choices(words, k=rng.randrange(12)) for _ in range(2))
    lines = list(before)
    for hunk in compare(before, after).hunks:
        place = slice(hunk.start - 1, hunk.start - 1 + len(hunk.removed))
        assert lines[place] == hunk.removed
        lines[place] = hunk.added
    assert lines == after


def test_a_file_outside_the_change_has_no_hunks(project):
    project.write("a.py", BODY)
    commit = project.commit()
    changes = ChangeSet(open_workspace(Registry()), commit, commit)
    assert changes.diff("a.py", Artifact.from_bytes("a.py", BODY.encode()))[1].hunks == ()
