"""Answers by task key, in the user's cache folder."""

from pathlib import Path

import attrs
import platformdirs

from quorum_core.errors import QuorumError
from quorum_core.system.files import write_json
from quorum_core.system.stored import read_stored, restore
from quorum_core.task import Answer


class Cache:
    def __init__(self) -> None:
        self._folder = platformdirs.user_cache_path("quorum", appauthor=False) / "answers"

    def get(self, key: str) -> Answer | None:
        """A damaged entry is a miss: the question is simply asked again."""
        path = self._file(key)
        try:
            return restore(read_stored(path).get("answer"), Answer, path)
        except QuorumError:
            return None

    def put(self, key: str, answer: Answer) -> None:
        path = self._file(key)
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.parent.mkdir(exist_ok=True)
        except OSError as error:
            raise QuorumError(f"Cannot create {path.parent}: {error.strerror}.") from error
        write_json(path, {"format": 1, "answer": attrs.asdict(answer)})

    def _file(self, key: str) -> Path:
        return self._folder / key[:2] / f"{key}.json"
