"""The commands and paths that a report gives, in a form that works where its reader is.

The run folder stays behind on a CI runner. So if the variable `CI` is set, to anything but `false`
or `0`, a report's commands read a downloaded `verdict.json` instead. Such a copy holds no patches
and cannot be resumed. The JSON and the audit files still name the run folder.
"""

import contextlib
import os
import re
import shlex
from collections.abc import Iterator
from contextvars import ContextVar
from pathlib import PurePath

from quorum_core.config.settings import RUNS_FOLDER

_DOWNLOAD = "verdict.json"
DOWNLOAD_HINT = (
    f"To use these commands in your clone, download {_DOWNLOAD} from this job's artifacts (the "
    "workflows of `quorum init` call the artifact quorum), and check out the reviewed commit."
)

_RESUME = re.compile(r"Go on with: quorum run --resume .*?( --max-cost USD)?$", re.DOTALL)
# A format gets nothing but the result, so this tells every format where the result was read.
_copied_file: ContextVar[str | None] = ContextVar("copied_file", default=None)


def is_ci() -> bool:
    return os.environ.get("CI", "").strip().lower() not in ("", "false", "0")


@contextlib.contextmanager
def reporting_from(file: str | None) -> Iterator[None]:
    """Within this block, the commands in a report name `file` and not the run folder."""
    token = _copied_file.set(file)
    try:
        yield
    finally:
        _copied_file.reset(token)


class Directions:
    """The reader of a report has either the run folder, or only a copy of its result."""

    def __init__(self, run_dir: str, *, in_ci: bool) -> None:
        self._run_dir = run_dir
        self._file = _DOWNLOAD if in_ci else _copied_file.get()

    @property
    def has_run_folder(self) -> bool:
        return self._file is None

    def seek(self, finding_id: str) -> str:
        command = ["quorum", "verdict", "seek", finding_id]
        runs = PurePath(self._run_dir).parent.as_posix()
        if self._file:
            command += ["--from", self._file]
        elif runs != RUNS_FOLDER:
            command += ["-o", runs]
        return shlex.join(command)

    def from_option(self) -> str:
        return f" --from {shlex.quote(self._file)}" if self._file else ""

    def report(self) -> str:
        return shlex.join(["quorum", "report", *self._run(), "--format", "markdown"])

    def replay(self) -> str:
        return shlex.join(["quorum", "prove", *self._run(), "--replay"])

    def run_folder(self) -> str:
        return "stayed where the review ran" if self._file else self._run_dir

    def patch(self, name: str) -> str:
        if self._file:
            return "a patch that stayed where the review ran"
        return f"{self._run_dir}/{name}"

    def note(self, text: str) -> str:
        """A copy cannot be resumed. Host mode's note stays, since its reader is in the job."""
        found = _RESUME.search(text)
        if self.has_run_folder or found is None:
            return text
        budget = " with a higher --max-cost" if found[1] else ""
        return f"{text[: found.start()]}Run the review again{budget}."

    def _run(self) -> list[str]:
        return ["--from", self._file] if self._file else [self._run_dir]
