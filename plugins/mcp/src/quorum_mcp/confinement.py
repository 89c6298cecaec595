"""Keeps the paths that a client names inside the workspace."""

import os
import re
from pathlib import Path

from mcp.server.mcpserver.exceptions import ToolError

from quorum_core import QuorumError, run_git


def workspace_root(folder: Path) -> Path:
    """Return the root of the repository that holds `folder`, or else the folder itself."""
    try:
        top = os.fsdecode(run_git(folder, "rev-parse", "--show-toplevel")).rstrip("\r\n")
    except QuorumError:
        return folder.resolve()
    return Path(top).resolve()


def confine_path(root: Path, given: str) -> str:
    """Return a path or glob relative to `root`. Use the result: it is what was checked."""
    if not given.strip() or "\0" in given:
        raise ToolError("A path is empty or malformed. Use `.` for the whole workspace.")
    path = Path(os.path.abspath(root / given))
    real = Path(os.path.realpath(path))
    if not real.is_relative_to(root):
        raise ToolError(f"{given} is outside the workspace, or a link that leaves it.")
    if ".git" in (part.lower() for part in real.relative_to(root).parts):
        raise ToolError(f"{given} is in Git's own folder, which is not part of the workspace.")
    # The client may know the workspace under a linked name, as macOS's /tmp.
    return (path if path.is_relative_to(root) else real).relative_to(root).as_posix()


def confine_rubric(root: Path, given: str) -> str:
    """Return an installed rubric's name as it is, and a file's path in full."""
    if re.fullmatch(r"\w[\w.-]*", given) and not given.lower().endswith((".yaml", ".yml", ".json")):
        return given
    # Settings read a backslash as a separator and expand a leading `~`, so neither is left in.
    return str(root / confine_path(root, given.replace("\\", "/")))
