"""Adding files to a repository, without replacing any and without following a link."""

import os
from pathlib import Path, PurePosixPath

from quorum_core.errors import QuorumError
from quorum_core.system import git
from quorum_core.system.files import make_folder

EXISTS = "it exists"


def obstacle(root: Path, path: str) -> str | None:
    """Return the reason why a file must be left alone, if there is one."""
    for folder in reversed(PurePosixPath(path).parents[:-1]):
        if (root / folder).is_symlink():
            return f"{folder} is a symbolic link"
        if (root / folder).exists() and not (root / folder).is_dir():
            return f"{folder} is not a folder"
    if (root / path).is_symlink():
        return "it is a symbolic link"
    is_outside_sparse_checkout = (git.git_line(root, "ls-files", "-t", "--", path) or "")[:1] == "S"
    if os.path.lexists(root / path) or is_outside_sparse_checkout:
        return EXISTS
    return None


def existing_text(root: Path, path: str) -> str:
    """Return a file's text, or nothing if it is not a regular file."""
    if not (root / path).is_file():
        return ""
    return (root / path).read_text(encoding="utf-8", errors="replace")


def create(root: Path, path: str, text: str) -> None:
    file = root / path
    make_folder(file.parent)
    try:
        # This mode fails if a file or a link has appeared there meanwhile.
        stream = file.open("xb")
        try:
            with stream:
                stream.write(text.encode())
        except BaseException:
            # A later run would leave half a file alone.
            file.unlink()
            raise
    except OSError as error:
        raise QuorumError(f"Cannot write {path}: {error.strerror}.") from error
