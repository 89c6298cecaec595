"""Getting the pull request's commits, and a working tree that holds exactly its head."""

import base64
import contextlib
import os
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from quorum_core import QuorumError, run_git
from quorum_forges.hosts.address import Access
from quorum_forges.hosts.forge import PullRequest

_COMMIT = re.compile("[0-9a-f]{40}|[0-9a-f]{64}")
_NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}")
_NO_PROMPT = {"GIT_TERMINAL_PROMPT": "0"}


def require_clone(root: Path) -> None:
    if not _succeeds(root, "rev-parse", "--git-dir"):
        raise QuorumError("Run this in a clone of the pull request's repository.")


def fetch_commits(root: Path, pull: PullRequest, access: Access) -> None:
    """Fetch what is missing, from `origin` or else from the host. No branch moves."""
    if not (_COMMIT.fullmatch(pull.head) and _COMMIT.fullmatch(pull.base_tip)):
        raise QuorumError("The host names no commit for the pull request. Is its branch deleted?")
    cause = "they have no commit in common, or a branch has just moved"
    url = access.project.clone_url
    for source, env in (("origin", _NO_PROMPT), (url, _NO_PROMPT | _login(url, access.token))):
        if _has_history(root, pull):
            return
        options = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"]
        options += ["--refmap=", *(["--unshallow"] if _is_shallow(root) else [])]
        try:
            run_git(root, "fetch", *options, source, pull.head_ref, pull.base_ref, env=env)
        except QuorumError as error:
            cause = str(error)
    if not _has_history(root, pull):
        raise QuorumError(f"Cannot get the pull request's head and base into this clone: {cause}")


def merge_base(root: Path, pull: PullRequest) -> str:
    return run_git(root, "merge-base", pull.base_tip, pull.head).decode().strip()


def _has_history(root: Path, pull: PullRequest) -> bool:
    return _succeeds(root, "merge-base", pull.head, pull.base_tip)


def _is_shallow(root: Path) -> bool:
    return run_git(root, "rev-parse", "--is-shallow-repository").strip() == b"true"


def _succeeds(root: Path, *arguments: str) -> bool:
    try:
        run_git(root, *arguments)
    except QuorumError:
        return False
    return True


def _login(url: str, token: str) -> dict[str, str]:
    """Give Git the token for one address, and not as an argument, which other users can read."""
    secret = base64.b64encode(f"quorum:{token}".encode()).decode()
    settings = [
        # An empty value drops the header that a CI checkout may have left.
        (f"http.{url}.extraHeader", ""),
        (f"http.{url}.extraHeader", f"Authorization: Basic {secret}"),
        (f"http.{url}.followRedirects", "false"),
    ]
    inherited = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    env = {"GIT_CONFIG_COUNT": str(inherited + len(settings))}
    for index, (key, value) in enumerate(settings, start=inherited):
        env |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    return env


@contextlib.contextmanager
def tree_at(root: Path, commit: str) -> Iterator[Path | None]:
    """Give a scratch working tree, or None if the present one holds the commit and nothing else."""
    head = run_git(root, "rev-list", "--ignore-missing", "-1", "HEAD").decode().strip()
    if head == commit and not run_git(root, "status", "--porcelain", "--untracked-files=normal"):
        yield None
        return
    with tempfile.TemporaryDirectory(prefix="quorum-") as scratch:
        tree = Path(scratch).resolve() / "tree"
        adding = ("worktree", "add", "--quiet", "--detach", str(tree), commit)
        # The pull request's own .lfsconfig would choose the server.
        run_git(root, *_NO_HOOKS, *adding, env={"GIT_LFS_SKIP_SMUDGE": "1"})
        try:
            yield tree
        finally:
            _succeeds(root, "worktree", "remove", "--force", str(tree))
