"""Small files in the Git folder that say which store is in use, and whose turn is awaited.

They let the prompt hook and a review learn that there is nothing to do without starting Git,
reading a setting or loading a store, so this module imports nothing heavy.
"""

import contextlib
import hashlib
import json
import os
from collections.abc import Iterator
from pathlib import Path

from quorum_core.errors import QuorumError
from quorum_core.system.files import file_lock, make_folder, write_json


class Markers:
    def __init__(self, git_folder: Path) -> None:
        self._folder = git_folder / "quorum"
        self._store_file = self._folder / "store.json"

    @classmethod
    def near(cls, folder: Path) -> "Markers | None":
        """Find the markers of the repository around `folder`. Linked worktrees share them."""
        for parent in (folder, *folder.parents):
            git = parent / ".git"
            if git.is_file():
                git = parent / _first_line(git).removeprefix("gitdir: ")
            if (git / "commondir").is_file():
                return cls((git / _first_line(git / "commondir")).resolve())
            if (git / "HEAD").exists():
                return cls(git)
        return None

    def store(self) -> str | None:
        """Name the store that holds this repository's state, if any was ever saved."""
        return _field(self._store_file, "store") if self._store_file.exists() else None

    def check_store(self, name: str) -> None:
        if (used := self.store()) not in (None, name):
            raise QuorumError(
                f"This repository's second opinions are in the store '{used}', but state_store is "
                f"'{name}', which would reopen spent attempts. Set it back to '{used}', or delete "
                f"{self._store_file} to leave them behind."
            )

    def check_writable(self) -> None:
        """A candidate's marker is written after the model call, too late to find this out."""
        if self._folder.exists() and not os.access(self._folder, os.W_OK):
            raise QuorumError(
                f"Cannot write in {self._folder}: it is read-only. Make it writable or, in an "
                "agent's sandbox, use Quorum's MCP server."
            )

    def claim_store(self, name: str) -> None:
        if self.store() != name:
            make_folder(self._folder)
            with file_lock(self._folder / "store.lock"):
                self.check_store(name)
                write_json(self._store_file, {"format": 1, "store": name}, durable=True)

    def await_turn(self, session: str, root: Path) -> None:
        write_json(self._turn_file(session, root), {"format": 1, "root": str(root)})

    def stop_awaiting(self, session: str, root: Path) -> None:
        # The state is saved by now, and a marker with no candidate does no harm.
        with contextlib.suppress(OSError):
            self._turn_file(session, root).unlink()

    def take_turn(self, session: str) -> Iterator[Path]:
        """Yield the working trees that await this session's next message.

        The marker goes first: whatever fails after that, no later message counts as the next.
        """
        for file in sorted(self._folder.glob(f"turn-{_short_hash(session)}-*.json")):
            with contextlib.suppress(FileNotFoundError):
                try:
                    root = Path(_field(file, "root"))
                finally:
                    file.unlink()
                yield root

    def _turn_file(self, session: str, root: Path) -> Path:
        return self._folder / f"turn-{_short_hash(session)}-{_short_hash(str(root))}.json"


def _short_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:16]


def _first_line(file: Path) -> str:
    return os.fsdecode(file.read_bytes()).partition("\n")[0].rstrip("\r")


def _field(file: Path, name: str) -> str:
    try:
        content = json.loads(file.read_bytes())
        if content["format"] > 1:
            raise QuorumError(f"{file} was written by a newer Quorum. Upgrade to use it.")
        return str(content[name])
    except (ValueError, TypeError, KeyError):
        raise QuorumError(f"{file} is damaged. Delete it.") from None
