"""One hash for the state of a working tree, at about the cost of `git status`.

It covers HEAD, the index, changed and untracked files, and submodules. It leaves out ignored files,
Quorum's folders, and an untracked file that the command's own output is redirected to with `>`. A
file written by `| tee` is a change like any other.
"""

import contextlib
import hashlib
import os
import re
import stat
from collections.abc import Collection, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import attrs

from quorum_core.system.files import OWN_FOLDERS
from quorum_core.system.git import run_git
from quorum_core.task import digest

_STATUS = (
    "status",
    "--porcelain=v2",
    "-z",
    "--branch",
    "--no-ahead-behind",
    "--no-renames",
    "--untracked-files=all",
    "--ignore-submodules=none",
)
# How many fields stand before the path: changed, unmerged and untracked entries.
_FIELDS = {"1": 8, "u": 10, "?": 1}
# `git status` does not look at files marked assume-unchanged (lower case) or skip-worktree (S).
_UNWATCHED = re.compile(rb"\0[a-zS] ([^\0]+)")


@attrs.frozen(kw_only=True)
class TreeSnapshot:
    root: Path
    commit: str
    branch: str
    tracked: Mapping[str, str]
    """Each path whose index entry or content may differ from HEAD, to its state."""
    untracked: Mapping[str, str]
    outputs: frozenset[str]
    """The absolute paths of the untracked files that this process prints into."""

    def fingerprint(self, outputs: Collection[str] = ()) -> str:
        """Hash all but Quorum's own output. HEAD and the differences from it fix the index."""
        left_out = relative_to(self.root, self.outputs.union(outputs))
        untracked = {path: state for path, state in self.untracked.items() if path not in left_out}
        return digest(self.commit, self.tracked, untracked)

    def with_output(self, file: Path) -> "TreeSnapshot":
        """Count an untracked file as Quorum's own output, though this process does not write it."""
        path = os.path.realpath(file)
        if relative_to(self.root, [path]).isdisjoint(self.untracked):
            return self
        return attrs.evolve(self, outputs=self.outputs | {path})


def relative_to(root: Path, paths: Collection[str]) -> set[str]:
    inside = (Path(path) for path in paths if Path(path).is_relative_to(root))
    return {path.relative_to(root).as_posix() for path in inside}


def is_own(path: str) -> bool:
    """Tell whether a path is in one of Quorum's folders."""
    return any(part in OWN_FOLDERS for part in path.split("/")[:-1])


def take_snapshot(root: Path) -> TreeSnapshot:
    with ThreadPoolExecutor(1) as pool:
        flags = pool.submit(run_git, root, "ls-files", "-v", "-z")
        entries = os.fsdecode(run_git(root, *_STATUS)).split("\0")[:-1]
    headers = dict(entry[2:].split(" ", 1) for entry in entries if entry[0] == "#")
    tracked = {os.fsdecode(path): "" for path in _UNWATCHED.findall(b"\0" + flags.result())}
    untracked = []
    for entry in (entry for entry in entries if entry[0] in _FIELDS):
        *fields, path = entry.split(" ", _FIELDS[entry[0]])
        if entry[0] == "?":
            untracked += [] if is_own(path) else [path]
        else:
            # From the fourth field on: the modes and object names in HEAD and the index.
            tracked[path] = " ".join(fields[3:])
    return TreeSnapshot(
        root=root,
        commit=headers["branch.oid"],
        branch=headers["branch.head"],
        tracked={p: f"{index} {_state(root, p)}" for p, index in tracked.items() if not is_own(p)},
        untracked={path: _state(root, path) for path in untracked},
        outputs=frozenset(_printed_into(root, untracked)),
    )


def _state(root: Path, name: str) -> str:
    path = os.path.join(root, name)
    try:
        mode = os.lstat(path).st_mode
        if stat.S_ISLNK(mode):
            return f"link {os.readlink(path)}"
        if stat.S_ISREG(mode):
            with open(path, "rb", buffering=0) as stream:
                content = hashlib.file_digest(stream, "sha256").hexdigest()
            return f"{'program' if mode & stat.S_IXUSR else 'file'} {content}"
    except (FileNotFoundError, NotADirectoryError):
        return "absent"
    except PermissionError:
        return "unreadable"
    if os.path.lexists(os.path.join(path, ".git")):
        return f"repository {take_snapshot(Path(path)).fingerprint()}"
    return "other"


def _printed_into(root: Path, untracked: list[str]) -> Iterator[str]:
    streams = []
    for descriptor in (1, 2):
        with contextlib.suppress(OSError):
            streams.append(os.fstat(descriptor))
    files = [stream for stream in streams if stat.S_ISREG(stream.st_mode)]
    for name in untracked if files else ():
        with contextlib.suppress(OSError):
            found = os.lstat(root / name)
            if any(os.path.samestat(found, file) for file in files):
                yield str(root / name)
