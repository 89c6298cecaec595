"""The masked view of the working tree, the index or a commit."""

import pytest

from quorum_core import QuorumError
from quorum_core.config.workspace import open_workspace
from quorum_core.registry import Registry
from quorum_core.repo.revisions import Uncommitted
from quorum_core.repo.view import RepoView
from quorum_core.screen.screener import Screener
from support.reviews import PASSWORD

REVISIONS = ["commit", Uncommitted.INDEX, Uncommitted.WORKING_TREE]


def view_at(revision=Uncommitted.WORKING_TREE, **settings):
    workspace = open_workspace(Registry(), flags=settings)
    screener = Screener(workspace.registry, workspace.settings)
    return RepoView(workspace, screener, "HEAD" if revision == "commit" else revision)


@pytest.mark.parametrize(("revision", "value"), list(zip(REVISIONS, "123", strict=True)))
def test_each_revision_has_its_own_text(project, revision, value):
    project.write("a.py", "value = 1\n")
    project.commit()
    project.write("a.py", "value = 2\n")
    project.git("add", "a.py")
    project.write("a.py", "value = 3\n")
    project.write("new.py", "other = 1\n")
    view = view_at(revision)
    assert view.read("./a.py").lines == [f"value = {value}"]
    assert view.search(f"VALUE = {value}") == ([("a.py", 1, f"value = {value}")], False)
    assert ("new.py" in view.names()) is (revision is Uncommitted.WORKING_TREE)


@pytest.mark.parametrize("revision", REVISIONS)
def test_nothing_private_is_read_or_found(project, revision):
    project.write(".gitignore", "ignored.py\n")
    for name in ("ignored.py", "vendor/a.py", ".quorum/a.py", "../home/a.py"):
        project.write(name, "private = 1\n")
    project.write("big.py", "private = 1\n" * 100)
    project.write("keys.py", f'password = "{PASSWORD}"\n')
    (project.root / "link.py").symlink_to("ignored.py")
    (project.root / "out.py").symlink_to(project.home / "a.py")
    project.commit()
    view = view_at(revision, exclude=["vendor/"], max_file_bytes=1000)
    for name in [
        "ignored.py",
        "vendor/a.py",
        ".quorum/a.py",
        "../home/a.py",
        "link.py",
        "out.py",
        "big.py",
    ]:
        with pytest.raises(QuorumError):
            view.read(name)
    assert view.search("private") == view.search(PASSWORD) == ([], False)
    assert view.read("keys.py").lines == ['password = "__REDACTED__"']


@pytest.mark.parametrize("revision", REVISIONS)
@pytest.mark.parametrize("needle", ["größe(a[0])", "Ö", "([", "-e größe"])
def test_a_search_finds_text_however_it_is_saved(project, revision, needle):
    names = ["cp1252", "utf-16", "utf-32", "utf-8"]
    for codec in names:
        project.write(codec, "Die Datei prüfen: -e Größe(a[0]) ([\n".encode(codec))
    project.commit()
    project.write(".gitignore", "utf-8\n")
    assert [path for path, _, _ in view_at(revision).search(needle)[0]] == names


def test_outside_git_a_nested_ignore_file_hides_as_it_does_from_a_review(project):
    project.write("src/.gitignore", "local.py\n")
    for name in ("src/local.py", "src/app.py", "local.py", ".env", "node_modules/a.js"):
        project.write(name, "x = 1\n")
    assert list(view_at().names()) == ["local.py", "src/app.py"]


@pytest.mark.parametrize("mark", ["--assume-unchanged", "--skip-worktree"])
def test_a_search_finds_an_edit_that_git_was_told_to_overlook(project, mark):
    project.write("a.py", "old = 1\n")
    project.commit()
    project.git("update-index", mark, "a.py")
    project.write("a.py", "edited = 1\n")
    assert view_at().search("edited") == ([("a.py", 1, "edited = 1")], False)
