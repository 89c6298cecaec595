"""Running a linter where neither the reviewed tree nor the user's set-up can reach it."""

import json
import os
import time
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

from quorum_core import Failure, QuorumError, run_program

_SECONDS = 120
"""Seconds for a linter. One that takes longer, crashes or is missing is a failed critic."""


def installed_program(package: str, name: str) -> Path:
    """Find a program in its package's list of files. PATH may lead into the reviewed tree."""
    try:
        files = metadata.files(package) or []
    except metadata.PackageNotFoundError:
        files = []
    for file in files:
        if file.name in (name, f"{name}.exe") and (path := Path(file.locate())).is_file():
            return path.resolve()
    raise QuorumError(f"{name} is missing. Reinstall the Python package {package}.")


def run_linter(program: Path, arguments: Sequence[str], text: str) -> Any:
    """Return the JSON that `program` prints for `text`. Exit code 1 only means that it objects."""
    # Windows cannot start a program without SYSTEMROOT.
    env = {name: os.environ[name] for name in ("SYSTEMROOT",) if name in os.environ}
    done = run_program(
        [str(program), *arguments],
        stdin=text,
        cwd=program.parent,
        env=env | {"LC_ALL": "C.UTF-8"},
        deadline=time.monotonic() + _SECONDS,
    )
    if isinstance(done, Failure):
        raise QuorumError(f"{done.message}.")
    if done.returncode in (0, 1):
        try:
            return json.loads(done.stdout)
        except ValueError:
            pass
    cause = " ".join(done.stderr.split())[:300] or "it printed no result"
    raise QuorumError(f"{program.stem} failed with exit code {done.returncode}: {cause}")
