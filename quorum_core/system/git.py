"""The `git` program, called so that the user's and the repository's settings change nothing."""

import os
import re
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath

from quorum_core.errors import QuorumError
from quorum_core.system import platform
from quorum_core.system.search_path import child_environment, find_program

SUBMODULE_MODE = "160000"
COMMIT_HASH = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")

# A commit hook inherits these. They may be relative to its folder, or name another repository.
_REDIRECTING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_INDEX_FILE")
_DISTORTING = (
    "GIT_DIFF_OPTS",
    "GIT_EXTERNAL_DIFF",
    "GIT_GLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
)
_SETTINGS = ("-c", "core.fsmonitor=false", "-c", "core.quotePath=false", "-c", "color.ui=false")


class GitError(QuorumError):
    """Git is missing, or ended with an error."""


def run_git(
    root: Path, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None
) -> bytes:
    """Run Git in `root` and give its output. A non-zero exit raises `QuorumError`."""
    return _run(root, arguments, stdin, env or {}, accepted=(0,))


def git_answer(root: Path, *arguments: str) -> bytes:
    """Run `grep` or `diff --no-index`, whose exit code 1 is an answer and no error."""
    return _run(root, arguments, b"", {}, accepted=(0, 1))


def _run(
    root: Path,
    arguments: Sequence[str],
    stdin: bytes,
    env: Mapping[str, str],
    accepted: tuple[int, ...],
) -> bytes:
    environment = {k: v for k, v in os.environ.items() if k not in _REDIRECTING + _DISTORTING}
    environment |= {"LC_ALL": "C", "GIT_OPTIONAL_LOCKS": "0", "GIT_LITERAL_PATHSPECS": "1"}
    # `git commit -a` and `git commit FILE` stage into a temporary index, which a hook must read.
    if (index := os.environ.get("GIT_INDEX_FILE")) and Path.cwd().is_relative_to(root):
        environment["GIT_INDEX_FILE"] = str(root / index)
    # A git.cmd would pass the tree's file names through cmd.exe, which reads commands in them.
    program = find_program("git.exe" if platform.is_windows() else "git")
    if program is None:
        raise GitError("Git could not be started: it is not on PATH. Is it installed?")
    try:
        done = subprocess.run(
            [program, "--no-pager", *_SETTINGS, *arguments],
            cwd=root,
            input=stdin,
            env=child_environment(environment | dict(env)),
            capture_output=True,
            check=False,
        )
    except OSError as error:
        raise GitError(f"Git could not be started: {error.strerror}. Is it installed?") from error
    if done.returncode not in accepted:
        cause = " ".join(done.stderr.decode(errors="replace").split())
        raise GitError(f"git {arguments[0]} failed: {cause or f'exit code {done.returncode}'}")
    return done.stdout


def git_line(root: Path, *arguments: str) -> str | None:
    """Return the one line that a query prints, or None if Git says no."""
    try:
        return os.fsdecode(run_git(root, *arguments)).rstrip("\r\n")
    except GitError:
        return None


def git_paths(root: Path, *arguments: str, env: Mapping[str, str] | None = None) -> list[str]:
    """Return the fields of a command that was asked for `-z` output."""
    fields = run_git(root, *arguments, env=env).split(b"\0")
    return [os.fsdecode(field) for field in fields if field]


def own_file(root: Path, name: str) -> Path:
    """Return where Git keeps one of its own files, such as `MERGE_HEAD`."""
    return root / os.fsdecode(run_git(root, "rev-parse", "--git-path", name)).rstrip("\r\n")


def repository_root(folder: Path) -> Path | None:
    top = git_line(folder, "rev-parse", "--show-toplevel")
    return Path(top).resolve() if top else None


def head_commit(root: Path) -> str | None:
    return git_line(root, "rev-parse", "-q", "--verify", "HEAD^{commit}")


def is_shallow(root: Path) -> bool:
    return git_line(root, "rev-parse", "--is-shallow-repository") == "true"


def is_tracked(root: Path, path: str) -> bool:
    """Tell whether the index has `path`, or anything below it."""
    return bool(git_line(root, "ls-files", "--", path))


def read_blob(root: Path, revision: str, path: str) -> bytes | None:
    """Return a file's content at a commit, or None if it is not there."""
    try:
        return run_git(root, "cat-file", "blob", f"{revision}:{path}")
    except GitError:
        # Absent is not the same as unreadable, which must not pass for "no policy".
        if run_git(root, "ls-tree", revision, "--", path):
            raise
        return None


def read_committed(root: Path, commit: str, path: str) -> bytes | None:
    """Like `read_blob`, but follow that commit's symbolic links and submodules."""
    if "\n" in path:
        raise GitError(f"Cannot read {path!r}: its name has a line break.")
    request = os.fsencode(f"{commit}:{path}\n")
    output = run_git(root, "cat-file", "--batch", "--follow-symlinks", stdin=request)
    header, _, content = output.partition(b"\n")
    if not header.endswith(b" missing"):
        if header.split()[1] != b"blob":
            raise GitError(f"{path} does not lead to a file of the commit {commit[:12]}.")
        return content.removesuffix(b"\n")
    for folder in PurePosixPath(path).parents[:-1]:
        for row in git_paths(root, "ls-tree", "-z", commit, "--", str(folder)):
            mode, _, pinned, _ = row.split(maxsplit=3)
            if mode == SUBMODULE_MODE:
                return _read_in_submodule(root, str(folder), pinned, path)
    # This tells a file that is absent from one that cannot be read.
    return read_blob(root, commit, path)


def _read_in_submodule(root: Path, folder: str, commit: str, path: str) -> bytes | None:
    if git_line(root / folder, "cat-file", "-t", commit) != "commit":
        raise GitError(
            f"Cannot read {path}: the submodule {folder} lacks its commit {commit[:12]}. "
            "Check the submodule out, and fetch that commit."
        )
    return read_committed(root / folder, commit, path.removeprefix(f"{folder}/"))
