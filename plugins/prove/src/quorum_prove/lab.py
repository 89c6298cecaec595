"""Running a probe on one version of the code, and reading what it did."""

import functools
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Any, Literal

import attrs

from quorum_core import Probe, ProbeRun, QuorumError, one_line
from quorum_prove import runners
from quorum_prove.archive import Archive, Member
from quorum_prove.bubblewrap import INSIDE
from quorum_prove.options import ProveOptions
from quorum_prove.sandbox import Execution, Sandbox
from quorum_prove.versions import Version, Versions, has_tracked_files

MARKER_LINE = "DEFECT"

_SHOWN_LINES = 40
"""Lines at the end of a probe's output that a report shows."""
_SHOWN_CHARACTERS = 4_000
"""Characters of a probe's output that a report shows."""
# Far more is masked than shown, so that no credential is cut in two and then not recognised.
_MASKED_CHARACTERS = 24_000
_PACKAGE_FILES = ("pyproject.toml", "setup.py", "setup.cfg")


@attrs.frozen(kw_only=True)
class Focus:
    """The code that a probe is meant to run."""

    path: str
    line: int = 0
    """Zero where the finding's text is not in this version."""
    changed: Sequence[str] = ()


@attrs.frozen(kw_only=True)
class Observation:
    run: ProbeRun
    problem: str = ""
    """For a broken probe, what it did."""
    code_ran: bool = False


class Lab:
    def __init__(self, root: Path, options: ProveOptions) -> None:
        """Raise if no probe could run here."""
        self._root, self._options = root, options
        self.runners = runners.find_runners(root, options)
        readable, self._first_in_path = [], []
        if not options.wrapper:
            exposed = [_exposed(name, root) for name in options.expose]
            readable = [*runners.needed_paths(root, self.runners), *exposed]
            folders = [os.path.dirname(command[0]) for command in self.runners.values()]
            folders += [str(path / "bin") for path in exposed] + list(map(str, exposed))
            self._first_in_path = list(dict.fromkeys(folders))
        self._sandbox = Sandbox(root, options, readable)
        self.why_not = functools.cache(self._why_not)

    def versions(self, exclude: Sequence[str]) -> Versions:
        if Path.home().resolve().is_relative_to(self._root):
            raise QuorumError(
                f"A probe would get a copy of {self._root}, which holds your home folder. "
                "Run Quorum in the project's own folder or repository."
            )
        return Versions(self._root, self._options, exclude, self._sandbox.mounted)

    def _why_not(self, language: str) -> str | None:
        """Say why not even an empty probe runs in this language, if it does not."""
        setting = f"Set plugins.prove.runners.{language}"
        if language not in self.runners:
            return f"No program was found to run {language}. {setting}."
        name = runners.file_name(Probe(language=language, source=""))
        command = [*self.runners[language], name]
        done = self._sandbox.run(command, Archive(), {name: Member(b"")}, self._first_in_path)
        if done.exit_code == 0 or language not in runners.DEFAULT_PROGRAMS:
            return None
        cause = one_line(done.output, 300) or f"it {done.limit or 'failed'}"
        return f"{command[0]} does not start in the sandbox: {cause}. {setting}, or `expose`."

    def run(
        self,
        probe: Probe,
        version: Version,
        focus: Focus,
        mask: Callable[[str], str],
        replaced: Mapping[str, Member] | None = None,
    ) -> Observation:
        copy, name = self._sandbox.copy, runners.file_name(probe)
        watched = [str(focus.line), *(str(copy / path) for path in (focus.path, *focus.changed))]
        further = {
            **(replaced or {}),
            name: Member(probe.source.encode(errors="replace")),
            ".quorum/sitecustomize.py": Member((INSIDE / "tracer.py").read_bytes()),
            ".quorum/watched": Member(os.fsencode("\0".join(watched))),
        }
        folders = [PurePosixPath(".quorum"), *_import_folders(version, focus.path)]
        python_path = ":".join(str(copy / folder) for folder in folders)
        variables = [f"PYTHONPATH={python_path}", "PYTHONUNBUFFERED=1"]
        command = [*variables, *self.runners[probe.language], name]
        done = self._sandbox.run(command, version.archive, further, self._first_in_path)

        result, problem = _reading(done)
        text = done.output[-_MASKED_CHARACTERS:].replace("\r\n", "\n")
        # These paths are the user's own, and have no place in a report or a prompt.
        text = text.replace(f"{copy}/", "").replace(f"{Path.home()}/", "~/")
        exit_code = None if done.limit else done.exit_code
        run = ProbeRun(result=result, exit_code=exit_code, output=_end_of(mask(text)))
        return Observation(run=run, problem=problem, code_ran=done.code_ran)


def check_machine(options: Mapping[str, Any], root: Path) -> None:
    """For `quorum doctor`."""
    Lab(root, ProveOptions.of(options))


def _reading(done: Execution) -> tuple[Literal["passed", "defect", "broken"], str]:
    if done.limit:
        return "broken", f"it {done.limit}, and was stopped"
    has_marker = MARKER_LINE in done.output.replace("\r\n", "\n").split("\n")
    if done.exit_code == 0 and not has_marker:
        return "passed", ""
    if done.exit_code == 1 and has_marker:
        return "defect", ""
    marker = "although it printed" if has_marker else "without printing"
    return "broken", f"it ended with exit code {done.exit_code} {marker} the line {MARKER_LINE}"


def _end_of(output: str) -> str:
    lines = output[-_SHOWN_CHARACTERS:].splitlines(keepends=True)
    end = "".join(lines[-_SHOWN_LINES:])
    return end if end == output else f"[earlier output is left out]\n{end}"


def _import_folders(version: Version, path: str) -> Iterator[PurePosixPath]:
    """Yield the root and its `src`, and the same for each Python project that holds `path`."""
    for folder in reversed(PurePosixPath(path).parents):
        is_project = any((folder / name).as_posix() in version.files for name in _PACKAGE_FILES)
        if is_project or not folder.parts:
            yield folder
            yield folder / "src"


def _exposed(name: str, root: Path) -> Path:
    path = Path(os.path.abspath(root / os.path.expanduser(name)))
    if not path.exists():
        raise QuorumError(f"plugins.prove.expose: {name} does not exist.")
    for place in (path, path.resolve()):
        if place.is_relative_to(root) and has_tracked_files(root, place):
            raise QuorumError(
                f"plugins.prove.expose: Git tracks files in {name}. A probe must see them in its "
                "copy, or it would run the same code for the base and the change."
            )
    return path
