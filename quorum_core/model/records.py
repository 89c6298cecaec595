"""A run's tasks and their outcomes, as files that are written as they arrive."""

import contextlib
import datetime
import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import attrs

from quorum_core.errors import QuorumError
from quorum_core.model.caller import MAX_ANSWER_CHARACTERS
from quorum_core.system.documents import read_bytes
from quorum_core.system.files import make_folder, write_atomic, write_json
from quorum_core.system.stored import read_stored, restore
from quorum_core.task import Answer, Failure, Outcome, Task, Usage, estimate_tokens
from quorum_core.text import decode


@attrs.frozen(kw_only=True)
class CallRecord:
    """One outcome, as it is stored in `answers/` or `failures/`."""

    format: int = 1
    task: str
    path: str
    critic: str = ""
    cached: bool = False
    answer: Answer | None = None
    failure: Failure | None = None
    reserved_usd: float = 0.0
    """The call's worst case, if the run has a budget."""

    @classmethod
    def of(cls, task: Task, outcome: Outcome, *, cached: bool = False) -> "CallRecord":
        blank = cls(task=task.key, path=task.path, critic=task.critic)
        if isinstance(outcome, Failure):
            return attrs.evolve(blank, failure=outcome)
        return attrs.evolve(blank, answer=outcome, cached=cached)

    @property
    def outcome(self) -> Outcome:
        return self.answer or self.failure or Failure("error", "the saved answer is empty")


@attrs.frozen
class CallLog:
    """The folders `tasks`, `answers` and `failures` under `path`."""

    path: Path

    def save_task(self, task: Task, *, for_host: bool = False) -> None:
        path = self.path / "tasks" / f"{task.key}.json"
        fields = attrs.asdict(task, recurse=False)
        del fields["key"]
        # Without indentation, JSON is written by native code. A batch has many of these files.
        write_atomic(path, json.dumps({"format": 1, "id": task.key, **fields}) + "\n")
        if for_host:
            # Agents' file readers cut long lines, and in JSON the prompt is one line.
            schema = json.dumps(task.schema)
            text = f"{task.system}\n{task.prompt}\nYour answer must match this schema:\n{schema}\n"
            write_atomic(path.with_suffix(".txt"), text)

    def drop_stale_tasks(self, pending: Iterable[str]) -> None:
        """Remove the host's unanswered tasks about content that has changed since."""
        wanted = set(pending)
        for text in (self.path / "tasks").glob("*.txt"):
            if text.stem not in wanted and not self._answer_file(text.stem).exists():
                text.with_suffix(".json").unlink(missing_ok=True)
                text.unlink()

    def save(self, record: CallRecord) -> None:
        if record.answer:
            path = self._answer_file(record.task)
        else:
            # A resumed run asks again, and each failed call stays on record for the audit.
            make_folder(self.path / "failures")
            now = datetime.datetime.now(datetime.UTC)
            path = self.path / "failures" / f"{record.task}.{now:%Y%m%d%H%M%S%f}.json"
        write_json(path, attrs.asdict(record))

    def answer(self, key: str) -> CallRecord | None:
        path = self._answer_file(key)
        return self._record(path) if os.path.exists(path) else None

    def failures(self) -> Iterator[CallRecord]:
        for path in sorted((self.path / "failures").glob("*.json")):
            yield restore(read_stored(path), CallRecord, path)

    def records(self) -> Iterator[CallRecord]:
        """Return every outcome so far, the failed and the outdated too."""
        yield from self.failures()
        yield from filter(None, map(self._record, (self.path / "answers").glob("*.json")))

    def _answer_file(self, key: str) -> Path:
        return self.path / "answers" / f"{key}.json"

    def _record(self, path: Path) -> CallRecord | None:
        """Read Quorum's own record, or a host's raw reply. An empty file is no answer yet."""
        task_file = self.path / "tasks" / path.name
        if not task_file.with_suffix(".txt").exists():
            with contextlib.suppress(QuorumError):
                return restore(read_stored(path), CallRecord, path)
        if not task_file.exists():
            return None
        task = read_stored(task_file)
        blank = CallRecord(task=path.stem, path=task["path"], critic=task["critic"])
        try:
            text, _ = decode(read_bytes(path, limit=MAX_ANSWER_CHARACTERS), str(path))
        except QuorumError as error:
            return attrs.evolve(blank, failure=Failure("error", str(error)))
        usage = Usage(
            input_tokens=estimate_tokens(task["system"], task["prompt"]),
            output_tokens=estimate_tokens(text),
        )
        answer = Answer(text, usage=usage)
        return attrs.evolve(blank, answer=answer) if text.strip() else None
