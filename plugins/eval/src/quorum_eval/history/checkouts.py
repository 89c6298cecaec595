"""A copy of one commit and its parents, with nothing that came later."""

import os
import shutil
import stat
from pathlib import Path

from quorum_core import run_git
from quorum_eval.history.cases import HistoryCase

BASE = "HEAD^"

# The user's own hooks and LFS set-up are meant for their work, and would run or download here.
_QUIET = {
    "GIT_CONFIG_COUNT": "2",
    "GIT_CONFIG_KEY_0": "core.hooksPath",
    "GIT_CONFIG_VALUE_0": os.devnull,
    # Older versions hand out only the tips of branches.
    "GIT_CONFIG_KEY_1": "protocol.version",
    "GIT_CONFIG_VALUE_1": "2",
    "GIT_LFS_SKIP_SMUDGE": "1",
}


def check_out(case: HistoryCase, folder: Path) -> None:
    """Make the copy anew. It fetches its objects: shared ones would hold the later history too."""
    remove(folder)
    draft = _unfinished(folder)
    draft.mkdir(parents=True)
    hash_name = "sha1" if len(case.commit) == 40 else "sha256"
    run_git(draft, "init", "--quiet", "--template=", f"--object-format={hash_name}")
    fetch = ("fetch", "--quiet", "--depth=2", "--no-tags", "--no-write-fetch-head", "--no-auto-gc")
    run_git(draft, *fetch, str(case.root), case.commit, env=_QUIET)
    run_git(draft, "checkout", "--quiet", "--detach", case.commit, env=_QUIET)
    draft.rename(folder)


def remove(folder: Path) -> None:
    _delete(_unfinished(folder))
    if folder.exists():
        _delete(folder.rename(_unfinished(folder)))


def _unfinished(folder: Path) -> Path:
    """Half a copy never has the real name, or Ctrl-C could make its gaps look like deletions."""
    return folder.with_suffix(".part")


def _delete(folder: Path) -> None:
    if not folder.exists():
        return
    # Git makes its objects read-only, and Windows does not delete such files.
    for path in (folder / ".git" / "objects").rglob("*"):
        path.chmod(stat.S_IRWXU)
    shutil.rmtree(folder)
