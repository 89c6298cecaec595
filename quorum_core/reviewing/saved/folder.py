"""The run folder: a run's settings, tasks, answers and result.

- `verdict.json` is the result, as `--format json` prints it.
- `settings.json` has the settings and targets, without keys.
- `tasks/` has each request, with credentials masked.
- `answers/`, `failures/` and `lookups/` have each answer, failed call and look-up.

Each file is written in one step as it arrives, so a run survives `kill -9` or a full disk. Only one
process can resume a run at a time.
"""

import contextlib
import datetime
import json
import os
from collections.abc import Iterator
from pathlib import Path

import attrs

from quorum_core.config.workspace import Workspace
from quorum_core.errors import QuorumError
from quorum_core.model.records import CallLog
from quorum_core.result import Finding, Rejection, RunResult
from quorum_core.screen.gate import MaskingGate, map_strings
from quorum_core.severity import Verdict
from quorum_core.system import git
from quorum_core.system.files import (
    file_lock,
    make_folder,
    make_ignored_folder,
    write_atomic,
    write_json,
)
from quorum_core.system.stored import read_stored, restore
from quorum_core.task import digest

SETTINGS = "settings.json"
RESULT = "verdict.json"
_REJECTION = "rejection.json"
_PER_FILE_RESULT = "verdict-per-file.json"
_LOCK = ".lock"
_KEPT = "stages"


@attrs.frozen(kw_only=True)
class KeptText:
    format: int = 1
    text: str


@attrs.frozen
class RunFolder:
    path: Path

    @classmethod
    def create(cls, workspace: Workspace) -> "RunFolder":
        tree = workspace.tree
        parent = tree.locate(workspace.settings.output_dir)
        now = datetime.datetime.now(datetime.UTC)
        # Names sort by time, which is how the latest run is found.
        folder = cls(parent / f"{now:%Y%m%d-%H%M%S-%f}-{os.urandom(2).hex()}")
        try:
            if parent.is_relative_to(tree.root / ".quorum"):
                make_ignored_folder(tree.root / ".quorum")
            make_ignored_folder(folder.path)
        except QuorumError as error:
            raise QuorumError(f"{error} Name a folder for the run with --output-dir.") from error
        return folder

    @classmethod
    def find(cls, workspace: Workspace, run: str | os.PathLike[str] | None) -> "RunFolder":
        """Find a run by its path or its name. Without one, or with `latest`, give the latest."""
        tree, output = workspace.tree, workspace.settings.output_dir
        if run is None or run == "latest":
            if latest := next(saved_runs(workspace), None):
                return latest
            raise QuorumError(f"No saved run in {tree.name(tree.root / output)}. Use `quorum run`.")
        for base in (tree.cwd, tree.root, tree.root / output):
            path = Path(os.path.abspath(base / run))
            path = path.parent if path.name == RESULT else path
            if (path / SETTINGS).is_file():
                if _is_planted(workspace, path):
                    raise QuorumError(f"{run} is tracked by Git, so it is not trusted as a run.")
                return cls(path)
        raise QuorumError(f"Run not found: {run}. Give the folder that `quorum run` printed.")

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        """Keep a second process from asking the same questions."""
        with file_lock(self.path / _LOCK, timeout=1):
            self.refuse_links()
            make_folder(self.path / "tasks")
            make_folder(self.path / "answers")
            yield

    def refuse_links(self) -> None:
        for name in ("tasks", "answers", "failures", "lookups", "patches", _KEPT):
            if (self.path / name).is_symlink():
                raise QuorumError(f"{self.path / name} is a symbolic link. Remove it.")

    @property
    def calls(self) -> CallLog:
        return CallLog(self.path)

    def result(self) -> RunResult:
        path = self.path / RESULT
        if not path.exists():
            raise QuorumError(f"The run has no result yet. Go on with --resume {self.path}")
        return self._with_rejection(restore(read_stored(path), RunResult, path))

    def keep_per_file_result(self) -> Path | None:
        """Keep a copy of a change's result if it dates from when each file was reviewed alone."""
        if not (self.path / RESULT).exists() or self.result().change is not None:
            return None
        write_atomic(self.path / _PER_FILE_RESULT, (self.path / RESULT).read_bytes())
        return self.path / _PER_FILE_RESULT

    def keep_text(self, key: str, text: str) -> str:
        """Save a stage's text unless there is one under this key, and return the one that is."""
        path = self.path / _KEPT / f"{digest(key)[:32]}.json"
        if not path.exists():
            make_folder(path.parent)
            write_json(path, attrs.asdict(KeptText(text=text)))
        return restore(read_stored(path), KeptText, path).text

    def save_result(self, result: RunResult, gate: MaskingGate) -> RunResult:
        """Return the result as it was saved, which is what every report shows."""
        result = self._with_rejection(result)
        text = result.to_json()
        if gate.scrub(text) != text:
            scrubbed = map_strings(gate.scrub, json.loads(text))
            result = restore(scrubbed, RunResult, self.path / RESULT)
            text = result.to_json()
        write_atomic(self.path / RESULT, text)
        return result

    def reject(self, by: str, at: str, reason: str) -> RunResult:
        with file_lock(self.path / _LOCK, timeout=1):
            result = self.result()
            if result.rejection:
                raise QuorumError(f"{result.rejection.by} has already rejected this run.")
            rejection = Rejection(by=by, at=at, reason=reason, previous_verdict=result.verdict)
            write_json(self.path / _REJECTION, {"format": 1, **attrs.asdict(rejection)})
            result = self._with_rejection(result)
            write_atomic(self.path / RESULT, result.to_json())
            return result

    def _with_rejection(self, result: RunResult) -> RunResult:
        """A rejection has a file of its own, so that resuming the run cannot undo it."""
        path = self.path / _REJECTION
        if not path.exists():
            return result
        rejection = restore(read_stored(path), Rejection, path)
        return attrs.evolve(result, verdict=Verdict.REJECT, rejection=rejection)


def _is_planted(workspace: Workspace, path: Path) -> bool:
    tree = workspace.tree
    return tree.is_repository and git.is_tracked(tree.root, tree.name(path.resolve() / SETTINGS))


def saved_runs(workspace: Workspace) -> Iterator[RunFolder]:
    """Return the runs in the output folder, the latest first."""
    parent = workspace.tree.locate(workspace.settings.output_dir)
    for path in sorted(parent.iterdir(), reverse=True) if parent.is_dir() else ():
        if (path / SETTINGS).is_file() and not _is_planted(workspace, path):
            yield RunFolder(path)


def finding_in(result: RunResult, finding_id: str) -> Finding | None:
    """A pull request shows a finding under the first id that it had, so that one works too."""
    wanted = finding_id.strip().lower()
    findings = [f for a in result.artifacts for f in (*a.findings, *a.suppressed)]
    matches = [f for f in findings if f.id == wanted] or [
        f for f in findings if f.earlier_id == wanted
    ]
    return matches[0] if matches else None


def find_finding(workspace: Workspace, finding_id: str) -> tuple[Finding, RunResult]:
    """Return a finding, counted or suppressed, and the latest run that has it."""
    wanted = finding_id.strip().lower()
    for folder in saved_runs(workspace):
        path = folder.path / RESULT
        if wanted and path.is_file() and wanted.encode(errors="replace") in path.read_bytes():
            result = folder.result()
            if finding := finding_in(result, wanted):
                return finding, result
    output = workspace.tree.name(workspace.tree.root / workspace.settings.output_dir)
    raise QuorumError(
        f"No finding with the id {finding_id} in the runs under {output} (the output_dir setting)."
    )
