"""The built-in state store: one JSON file in `.sd0x/`, a folder that ignores itself."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from quorum_core.errors import QuorumError, StaleStateError
from quorum_core.system import git
from quorum_core.system.files import file_lock, make_folder, write_atomic

_FOLDER = ".sd0x"


class Sd0xStore:
    """Keeps the state in `.sd0x/quorum-verdicts.json`, in a folder that Git ignores.

    Each linked worktree has its own, and `git clean -xdf` deletes it. A `.sd0x` that is tracked or
    is a symbolic link is an error.
    """

    def __init__(self, root: Path) -> None:
        self._root = root
        self._folder = root / _FOLDER
        # Another tool keeps seek-verdict-state.json in this folder.
        self._file = self._folder / "quorum-verdicts.json"
        self._is_untracked = False

    def __str__(self) -> str:
        return str(self._file)

    @contextlib.contextmanager
    def lock(self) -> Iterator[None]:
        self._prepare()
        with file_lock(self._folder / "quorum-verdicts.lock"):
            yield

    def load(self) -> tuple[dict[str, Any] | None, int]:
        self._check_place()
        try:
            saved = json.loads(self._file.read_bytes())
        except FileNotFoundError:
            return None, 0
        except OSError as error:
            raise QuorumError(f"Cannot read {self}: {error.strerror}.") from error
        except (ValueError, RecursionError):
            saved = None
        match saved:
            case {"format": 1, "version": int(version), "state": dict(state)} if version > 0:
                return state, version
            case {"format": int(number)} if number > 1:
                raise QuorumError(f"{self} was written by a newer Quorum. Upgrade to use it.")
        raise QuorumError(f"{self} is damaged. Restore it; deleting it would reopen every attempt.")

    def save(self, state: dict[str, Any], expected_version: int) -> None:
        self._prepare()
        if self.load()[1] != expected_version:
            raise StaleStateError(f"{self} changed since it was read.")
        saved = {"format": 1, "version": expected_version + 1, "state": state}
        write_atomic(self._file, json.dumps(saved) + "\n", durable=True)

    def _prepare(self) -> None:
        self._check_place()
        make_folder(self._folder)
        # The other tool's ignore file may name only its own files, and a crash may leave none.
        ignore = self._folder / ".gitignore"
        rules = ignore.read_bytes() if ignore.is_file() else b""
        if b"*" not in rules.split():
            write_atomic(ignore, (rules.rstrip() + b"\n*\n").lstrip())

    def _check_place(self) -> None:
        """State that came with a clone, or lies elsewhere, could carry a forged dismissal."""
        for path in (self._folder, self._file):
            if path.is_symlink():
                raise QuorumError(f"{path} is a symbolic link, so it cannot hold state. Remove it.")
        if not self._is_untracked and git.is_tracked(self._root, _FOLDER):
            raise QuorumError(
                f"Git tracks {_FOLDER}, where state is kept. Run `git rm -r --cached {_FOLDER}`."
            )
        self._is_untracked = True
