"""Telling which host runs a repository's CI."""

import re
from pathlib import Path

from quorum_core.setup.ci.addresses import parse_address
from quorum_core.system import git

CI_PATHS = {"github": ".github/workflows", "gitlab": ".gitlab-ci.yml", "gitea": ".gitea/workflows"}


def detect_host(root: Path) -> str | None:
    """Return the one host that the remote names, or else the one whose CI files exist."""
    remotes = (git.git_line(root, "remote") or "").splitlines()
    if "origin" in remotes:
        remotes = ["origin"]
    words: set[str] = set()
    for remote in remotes:
        if address := parse_address(git.git_line(root, "remote", "get-url", "--", remote) or ""):
            words.update(re.split(r"[._-]", address.host))
    hosts = [host for host in CI_PATHS if host in words]
    if len(hosts) != 1:
        hosts = [host for host, path in CI_PATHS.items() if (root / path).exists()]
    return hosts[0] if len(hosts) == 1 else None
