"""What every state store must do. Subclass `StoreContract` and give it a `make_store`."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from quorum_core.errors import QuorumError, StaleStateError
from quorum_core.hookspecs import StateStore
from quorum_core.testing.project import Project

MakeStore = Callable[[Path], StateStore]

_STATE = {"text": "é→\n\0\ud800", "numbers": [0.95, 3], "nested": {"nothing": None}}


class StoreContract:
    """Needs the `project` fixture: `-p quorum_core.testing.fixtures`."""

    @pytest.fixture
    def make_store(self) -> MakeStore:
        """Override this with the factory of your `StoreSpec`."""
        raise NotImplementedError

    def damage(self, project: Project) -> None:
        """Override this to corrupt what the store saved in `project`."""
        raise NotImplementedError

    @pytest.fixture
    def store(self, make_store: MakeStore, project: Project) -> StateStore:
        project.write("a.txt", "a\n")
        project.commit()
        return make_store(project.root)

    def test_it_starts_empty_and_reading_writes_nothing(
        self, store: StateStore, project: Project
    ) -> None:
        before = sorted(project.root.rglob("*"))
        assert store.load() == (None, 0)
        assert sorted(project.root.rglob("*")) == before

    def test_another_instance_reads_each_version(
        self, store: StateStore, make_store: MakeStore, project: Project
    ) -> None:
        for version, state in enumerate([_STATE, {}]):
            with store.lock():
                store.save(state, version)
            assert make_store(project.root).load() == (state, version + 1)

    @pytest.mark.parametrize("expected", [0, 2])
    def test_a_stale_writer_changes_nothing(self, store: StateStore, expected: int) -> None:
        with store.lock():
            store.save({"writer": "first"}, 0)
            with pytest.raises(StaleStateError):
                store.save({"writer": "stale"}, expected)
        assert store.load() == ({"writer": "first"}, 1)

    def test_threads_that_share_it_lose_no_update(self, store: StateStore) -> None:
        together = threading.Barrier(4)

        def count(_: int) -> None:
            together.wait()
            with store.lock():
                state, version = store.load()
                time.sleep(0.02)
                store.save({"count": (state or {"count": 0})["count"] + 1}, version)

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(count, range(4)))
        assert store.load() == ({"count": 4}, 4)

    def test_an_error_releases_the_lock(self, store: StateStore) -> None:
        with pytest.raises(ZeroDivisionError), store.lock():
            raise ZeroDivisionError
        with store.lock():
            assert store.load() == (None, 0)

    def test_it_leaves_status_and_history_alone(self, store: StateStore, project: Project) -> None:
        project.write("new.txt", "new\n")
        views = [("status", "--porcelain", "-uall"), ("log",), ("branch", "-a"), ("ls-files", "-s")]
        before = [project.git(*view) for view in views]
        with store.lock():
            store.save(_STATE, 0)
        assert [project.git(*view) for view in views] == before

    def test_it_outlives_new_history(self, store: StateStore, project: Project) -> None:
        with store.lock():
            store.save(_STATE, 0)
        project.git("switch", "-q", "--orphan", "other")
        project.commit()
        project.git("branch", "-D", "main")
        project.git("reflog", "expire", "--expire=now", "--all")
        project.git("gc", "-q", "--prune=now")
        assert store.load() == (_STATE, 1)

    @pytest.mark.parametrize("place", ["unborn branch", "linked worktree"])
    def test_it_works_in(self, make_store: MakeStore, project: Project, place: str) -> None:
        project.git("init", "-q")
        root = project.root
        if place == "linked worktree":
            project.commit()
            root = project.home / "linked"
            project.git("worktree", "add", "-q", str(root))
        store = make_store(root)
        with store.lock():
            store.save(_STATE, 0)
        assert make_store(root).load() == (_STATE, 1)

    def test_damage_is_an_error_that_names_the_place(
        self, store: StateStore, project: Project
    ) -> None:
        """`str(store)` says where the state is. Quorum uses it in its own messages too."""
        with store.lock():
            store.save(_STATE, 0)
        self.damage(project)
        with pytest.raises(QuorumError) as caught:
            store.load()
        assert str(store) in str(caught.value)
        with pytest.raises(QuorumError), store.lock():
            store.save({}, 0)
