import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from quorum_core import QuorumError, StaleStateError
from quorum_core.testing.store_contract import StoreContract
from quorum_git_notes.store import REF, GitNotesStore


def replace_note(project, text):
    anchor = project.git("notes", "--ref", REF, "list").split()[1]
    project.git("notes", "--ref", REF, "add", "-f", "-m", text, anchor)


class TestContract(StoreContract):
    @pytest.fixture
    def make_store(self):
        return GitNotesStore

    def damage(self, project):
        replace_note(project, '{"format": 1, "vers')


@pytest.fixture
def store(project):
    project.commit()
    store = GitNotesStore(project.root)
    store.save({"n": 1}, 0)
    return store


def test_git_reads_it_as_a_note_that_survives_pruning(project, store):
    project.git("gc", "-q", "--prune=now")
    project.git("notes", "--ref", REF, "prune")
    project.git("fsck", "--strict")
    anchor = project.git("notes", "--ref", REF, "list").split()[1]
    note = project.git("notes", "--ref", REF, "show", anchor)
    assert json.loads(note) == {"format": 1, "version": 1, "state": {"n": 1}}


def test_the_users_identity_signing_and_hooks_play_no_part(project, store):
    project.git("config", "user.useConfigOnly", "true")
    project.git("config", "commit.gpgSign", "true")
    project.write(".git/hooks/reference-transaction", "#!/bin/sh\nexit 1\n").chmod(0o755)
    store.save({"n": 2}, 1)
    assert store.load() == ({"n": 2}, 2)
    assert project.git("log", "--format=%an %cn", REF) == "Quorum Quorum"


def test_writers_without_the_lock_still_have_one_winner(store):
    def write(number):
        try:
            store.save({"n": number}, 1)
        except StaleStateError:
            return None
        return number

    with ThreadPoolExecutor(6) as pool:
        (winner,) = filter(None, pool.map(write, range(2, 8)))
    assert store.load() == ({"n": winner}, 2)


def test_linked_worktrees_share_it(project, store):
    project.git("worktree", "add", "-q", str(project.home / "linked"))
    GitNotesStore(project.home / "linked").save({"n": 2}, 1)
    assert store.load() == ({"n": 2}, 2)


def test_an_ordinary_push_leaves_it_at_home(project, store):
    project.git("init", "-q", "--bare", str(project.home / "remote"))
    project.git("push", "-q", "--all", str(project.home / "remote"))
    assert project.git("ls-remote", "--refs", str(project.home / "remote")).split()[1:] == [
        "refs/heads/main"
    ]


@pytest.mark.parametrize("content", ["", "garbage\n", "1" * 40 + "\n", "HEAD"])
def test_a_broken_ref_is_damage_and_not_a_fresh_start(project, store, content):
    project.write(f".git/{REF}", content.replace("HEAD", project.git("rev-parse", "HEAD")))
    with pytest.raises(QuorumError, match=f"{REF} is damaged"):
        store.load()


def test_a_newer_format_is_refused(project, store):
    replace_note(project, '{"format": 2}')
    with pytest.raises(QuorumError, match="newer Quorum"):
        store.load()


def test_a_lock_left_by_a_killed_git_is_named(project, store):
    project.write(f".git/{REF}.lock", "")
    with pytest.raises(QuorumError, match=r"quorum-verdicts\.lock"):
        store.save({"n": 2}, 1)
    assert store.load() == ({"n": 1}, 1)
