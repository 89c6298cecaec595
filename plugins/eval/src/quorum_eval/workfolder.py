"""The folder in which the copies are reviewed. Nothing in it, or in its name, tells of labels."""

import json
import os
import shutil
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from quorum_core import QuorumError, Settings, find_program, review, run_git, write_atomic
from quorum_eval.corpus import MANIFEST, Case, sha256

RUNS = "runs"

# What the project's own file may say about how to review. The work folder is outside that project.
_POLICY = (
    "critics",
    "depth",
    "dispatch",
    "timeout",
    "max_file_bytes",
    "fail_on",
    "verdict_rules",
    "disabled_rules",
    "prescreen_ignore",
    "cache",
    "panel",
    "lookups",
    "review_generated",
)


def ignored_folder(path: Path) -> Path:
    """Create a folder. One that is new keeps itself out of `git status`."""
    if not path.is_dir():
        path.mkdir(parents=True, exist_ok=True)
        write_atomic(path / ".gitignore", "*\n")
    return path


def create(parent: Path, folder: Path, cases: Sequence[Case]) -> Path:
    work = ignored_folder(parent) / os.urandom(6).hex()
    work.mkdir()
    # Otherwise a repository above would be the root, with its paths in every prompt.
    if find_program("git"):
        run_git(work, "init", "--quiet", "--template=")
    for case in cases:
        for neutral, path in case.files.items():
            (work / neutral).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(folder / path, work / neutral)
    if relationships := [entry for case in cases for entry in case.relationships]:
        manifest = json.dumps({"relationships": relationships}, indent=2, ensure_ascii=False)
        write_atomic(work / MANIFEST, manifest)
    return work


def last_run(runs: Path) -> Path | None:
    return max((path for path in runs.glob("*") if path.is_dir()), default=None)


def refuse_changed_artifacts(work: Path, folder: Path, cases: Sequence[Case]) -> None:
    for case in cases:
        for neutral, path in case.files.items():
            if not (work / neutral).is_file() or sha256(work / neutral) != sha256(folder / path):
                raise QuorumError(f"{path} is new or has changed. Start a new evaluation.")


def policy_settings(policy: Settings) -> dict[str, Any]:
    """Return the user's policy, without whatever would hide a finding or remember one."""
    return {name: getattr(policy, name) for name in _POLICY} | {
        "learning": False,
        "baseline": "",
        "apply_dismissals": False,
        "fix_loops": 0,
    }


def review_settings(policy: Settings, work: Path, rubrics: dict[str, str]) -> dict[str, Any]:
    fallback = policy.rubrics | ({"*": policy.rubric} if policy.rubric else {})
    return policy_settings(policy) | {
        "rubric": "",
        "rubrics": rubrics | {k: v for k, v in fallback.items() if k not in rubrics},
        "relationships": MANIFEST if (work / MANIFEST).exists() else "",
        "output_dir": RUNS,
    }


def labelled_rubrics(
    folder: Path, cases: Sequence[Case], config: Path | None, warn: Callable[[str], None]
) -> dict[str, str]:
    """Map each copy to the rubric that its annotations name, if that rubric loads."""
    usable = {}
    for name in dict.fromkeys(case.rubric for case in cases if case.rubric):
        reference = str(folder.resolve() / name) if (folder / name).is_file() else name
        if problem := _rubric_problem(reference, config):
            warn(f"{problem} Files labelled with the rubric {name} get their extension's instead.")
        else:
            usable[name] = reference
    return {
        f"/{neutral}": usable[case.rubric]
        for case in cases
        for neutral in case.files
        if case.rubric in usable
    }


def _rubric_problem(rubric: str, config: Path | None) -> str | None:
    """Review an empty file: that finds the rubric exactly as the real review will, at no cost."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "empty.txt").touch()
        quiet = review_settings(Settings(rubric=rubric), Path(scratch), {})
        try:
            review(
                ["empty.txt"], cwd=scratch, config=config, offline=True, cross_check=False, **quiet
            )
        except QuorumError as error:
            return str(error)
    return None
