"""Where the workflow of `quorum init` installs Quorum from."""

import json
from importlib import metadata

import pytest
from setup.initialising import (
    COMMIT,
    GITEA,
    SOURCE,
    init,
    new_files,
    step,
    text_of,
)

from quorum_core import QuorumError
from quorum_core.testing import Project


@pytest.fixture
def installed_from(repo, monkeypatch):
    """Return a function that puts another record of the core's install first on the path."""
    site = repo.home / "site"
    record = site / "quorum_core-0.1.0.dist-info"
    record.mkdir(parents=True)
    for name in ("METADATA", "entry_points.txt"):
        (record / name).write_text(metadata.distribution("quorum-core").read_text(name))
    (site / "quorum_core").mkdir()
    (site / "quorum_core" / "text.py").write_text("x = 1\n")
    (record / "RECORD").write_text("quorum_core/text.py,,\n")
    monkeypatch.syspath_prepend(site)

    def install(**direct_url):
        (record / "direct_url.json").write_text(json.dumps(direct_url))

    return install


@pytest.fixture
def clone(tmp_path, installed_from):
    """Return the clone that Quorum was installed from."""
    quorum = Project(tmp_path / "a $(b)")
    quorum.write("quorum_core/text.py", "x = 1\n")
    quorum.commit()
    quorum.git("update-ref", "refs/remotes/origin/main", "HEAD")
    installed_from(url=quorum.root.as_uri(), dir_info={})
    return quorum


def written_source(repo, given=None):
    output = init("--ci", "gitea", source=given)
    assert "s3cret" not in output + text_of(repo, GITEA)
    return step(repo, GITEA, "Install Quorum")["env"]["QUORUM_SOURCE"], output


def test_a_git_install_gives_its_url_and_commit(repo, installed_from):
    version = {"vcs": "git", "commit_id": COMMIT, "requested_revision": "main"}
    installed_from(url="ssh://git@example.com/quorum.git", vcs_info=version)
    assert written_source(repo)[0] == SOURCE


@pytest.mark.parametrize(
    "origin",
    [
        "git@example.com:team/quorum.git",
        "ssh://git@example.com:2222/team/quorum.git",
        "https://me:s3cret@example.com/team/quorum.git?token=s3cret",
    ],
)
def test_a_clone_gives_its_origin_and_head(repo, clone, origin):
    clone.git("remote", "add", "origin", origin)
    source, output = written_source(repo)
    assert source == f"git+https://example.com/team/quorum.git@{clone.git('rev-parse', 'HEAD')}"
    assert "⚠️" not in output


def test_a_clone_that_has_moved_on_gets_warnings(repo, clone):
    clone.git("remote", "add", "origin", "https://example.com/quorum.git")
    clone.write("quorum_core/text.py", "x = 2\n")
    head = clone.commit()
    clone.write("plugins/new.py", "")
    source, output = written_source(repo)
    assert source.endswith(head)
    for warning in ("uncommitted work", "no longer matches", "does not seem to be pushed"):
        assert warning in output


@pytest.mark.parametrize("origin", ["../quorum", "work:quorum", "https://me:1/s3cret@a.example/q"])
def test_without_a_reachable_origin_the_clone_itself_is_named(repo, clone, origin):
    clone.git("remote", "add", "origin", origin)
    source, output = written_source(repo)
    assert source.startswith("git+file://localhost/")
    assert "/a%20%24%28b%29/project@" in source
    assert "CI must be able to reach it" in output


def test_a_wheel_or_an_unpacked_archive_needs_a_source(repo, clone, installed_from):
    wheel = {"url": "file:///quorum_core-0.1.0-py3-none-any.whl", "archive_info": {}}
    in_another_repository = {"url": (clone.root / "quorum_core").as_uri(), "dir_info": {}}
    for record in ({}, wheel, in_another_repository):
        installed_from(**record)
        with pytest.raises(QuorumError, match="--source git"):
            init("--ci", "github", source=None)
        assert new_files(repo) == set()
    assert written_source(repo, SOURCE)[0] == SOURCE


@pytest.mark.parametrize(
    ("given", "written"),
    [
        ("https://s3cret@example.com/q", "https://example.com/q"),
        ("ssh://git:s3cret@example.com:22/q", "ssh://git@example.com:22/q"),
        (
            'https://example.com/"`a` ${{b}}: c',
            "https://example.com/%22%60a%60%20%24%7B%7Bb%7D%7D%3A%20c",
        ),
    ],
)
def test_a_given_source_is_made_safe(repo, given, written):
    assert written_source(repo, f"git+{given}@{COMMIT}")[0] == f"git+{written}@{COMMIT}"


@pytest.mark.parametrize(
    "given",
    [
        "git+https://me:s3cret@example.com/q@main",
        f"https://example.com/q@{COMMIT}",
        f"git+https://$(id)/q@{COMMIT}",
        f"git+ext://sh/q@{COMMIT}",
    ],
)
def test_a_bad_source_is_refused(repo, given):
    with pytest.raises(QuorumError, match=r"^--source must be [^:]*$"):
        init("--ci", "github", source=given)
    assert new_files(repo) == set()
