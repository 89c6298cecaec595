"""Changes that could pass a diff review unseen, or block one without cause."""

import pytest

from quorum_core import QuorumError
from support.reviews import PASSWORD, run, says

OLD = "def old(text):\n    return eval(text)\n"
MANIFEST = "relationships:\n  - {{type: implements, spec: {}, impl: app.py}}\n"


def counted(paths=(), **options):
    result = run(says(), paths, offline=True, **options or {"diff": "HEAD"})
    return [(found.path, found.line) for found in result.findings]


@pytest.fixture
def accepted(project):
    project.write("a.py", OLD)
    project.commit()
    assert counted(".", cache=False) == [("a.py", 2)]
    project.quorum("baseline", "create")
    project.commit()
    return project


@pytest.mark.parametrize("above", [True, False])
def test_a_copy_of_an_accepted_line_is_new(accepted, above):
    new = OLD.replace("old", "new")
    accepted.write("a.py", f"{new}\n\n{OLD}" if above else f"{OLD}\n\n{new}")
    assert counted() == [("a.py", 2 if above else 6)]


def test_an_entry_follows_its_code_to_one_file_and_only_in_the_change_that_moves_it(accepted):
    (accepted.root / "a.py").rename(accepted.root / "b.py")
    assert counted() == []
    accepted.write("c.py", OLD)
    assert counted() == counted(".", cache=False) == [("c.py", 2)]
    (accepted.root / "c.py").unlink()
    accepted.commit()
    accepted.write("c.py", OLD)
    assert counted() == [("c.py", 2)]


def test_a_staged_copy_is_new_while_the_index_holds_the_original(accepted):
    (accepted.root / "a.py").rename(accepted.root / "b.py")
    accepted.git("add", "b.py")
    assert counted(staged=True) == [("b.py", 2)]


def test_a_file_that_leaves_a_silenced_folder_is_new(project):
    project.write("quorum.yaml", 'prescreen_ignore: {"fixtures/**": [PS-002]}')
    project.write("fixtures/a.py", f'password = "{PASSWORD}"\n')
    project.commit()
    project.git("mv", "fixtures/a.py", "a.py")
    assert counted() == [("a.py", 1)]


@pytest.mark.parametrize(
    "path", ["built/a.py", "built", "link/a.py", "nested/a.py", "../home/a.py"]
)
def test_a_path_that_git_does_not_compare_is_an_error(app, path):
    app.write(".gitignore", "built/\nnested/\n")
    for folder in ("src", "built", "nested", "../home"):
        app.write(f"{folder}/a.py", OLD)
    (app.root / "link").symlink_to("src")
    app.commit()
    app.git("init", "-q", "nested")
    with pytest.raises(QuorumError, match="Git does not track"):
        counted(path)
    assert counted("src") == []


@pytest.mark.parametrize(("pattern", "message"), [("*.pyy", "holds none"), ("[z-a]", "Invalid")])
def test_a_pattern_that_can_match_nothing_is_an_error(app, pattern, message):
    app.commit()
    done = app.quorum("run", "--diff", "HEAD", "--offline", "-p", pattern)
    assert (done.exit_code, message in done.stderr) == (1, True)


def test_brackets_in_a_file_name_are_no_glob(app):
    app.commit()
    app.write("pages/[user-id].py", OLD)
    assert counted("pages/[user-id].py") == [("pages/[user-id].py", 2)]


def test_a_link_to_itself_is_a_listed_skip(app):
    (app.root / "loop").symlink_to("loop")
    result = run(says(), ["loop", "app.py"])
    assert (result.status, result.skipped[0].path) == ("DEGRADED", "loop")


@pytest.mark.parametrize("how", [{"diff": "HEAD"}, {"staged": True}])
def test_a_change_can_move_a_relationship_but_not_drop_it(app, how):
    def asked():
        app.git("add", "-A")
        model = says()
        result = run(model, (), relationships="rel.yaml", depth="quick", cache=False, **how)
        pairs = [task for task in model.tasks if task.critic == "cross_consistency"]
        return len(pairs), [found.evidence_result for found in result.findings]

    app.write("old.md", "# Spec\n")
    app.write("rel.yaml", MANIFEST.format("old.md"))
    app.commit()
    app.git("mv", "old.md", "new.md")
    assert asked() == (0, ["- {type: implements, spec: old.md, impl: app.py}"])
    app.write("rel.yaml", MANIFEST.format("new.md"))
    assert asked() == (1, [])
    app.commit()
    app.write("new.md", "# Another spec\n")
    (app.root / "rel.yaml").unlink()
    assert asked() == (1, [])
