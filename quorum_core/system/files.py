"""Writing files so that a crash, a full disk or a second process loses nothing."""

import contextlib
import json
import os
from collections.abc import Iterator
from pathlib import Path

from quorum_core.errors import QuorumError

OWN_FOLDERS = (".quorum", ".sd0x")


def write_atomic(path: Path, data: bytes | str, *, durable: bool = False) -> None:
    """Replace `path` in one step, keeping its permissions. `durable` also survives a power cut."""
    temporary = path.with_name(f".{os.urandom(6).hex()}.tmp")
    try:
        with temporary.open("xb") as stream:
            stream.write(data.encode(errors="backslashreplace") if isinstance(data, str) else data)
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        with contextlib.suppress(FileNotFoundError):
            temporary.chmod(path.stat().st_mode & 0o7777)
        temporary.replace(path)
    except BaseException as error:
        with contextlib.suppress(OSError):
            temporary.unlink()
        if isinstance(error, OSError):
            raise QuorumError(f"Cannot write {path}: {error.strerror}.") from error
        raise


def write_json(path: Path, value: object, *, durable: bool = False) -> None:
    write_atomic(path, json.dumps(value, indent=2) + "\n", durable=durable)


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise QuorumError(f"Cannot create the folder {path}: {error.strerror}.") from error


def make_ignored_folder(path: Path) -> None:
    """Create a folder that keeps itself out of `git status`."""
    make_folder(path)
    if not os.path.lexists(path / ".gitignore"):
        write_atomic(path / ".gitignore", "*\n")


def is_inside(path: Path, root: Path) -> bool:
    """Tell whether `path` is in `root` once all symbolic links are resolved."""
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(root))


def display_path(path: Path, root: Path) -> str:
    """Return `path` as results show it: relative to `root`, with forward slashes."""
    try:
        return Path(os.path.relpath(path, root)).as_posix()
    except ValueError:  # another drive on Windows
        return path.as_posix()


@contextlib.contextmanager
def file_lock(path: Path, timeout: float = 60.0) -> Iterator[None]:
    """Exclude other threads and processes. The system releases the lock if the holder dies."""
    import portalocker

    if path.is_symlink():
        raise QuorumError(f"The lock file {path} is a symbolic link. Remove it.")
    # One Lock object for each use: threads that share one do not exclude each other.
    lock = portalocker.Lock(path, timeout=timeout, check_interval=0.02)
    try:
        lock.acquire()
    except portalocker.LockException as error:
        raise QuorumError(f"Another process holds {path}. Try again when it ends.") from error
    except OSError as error:
        raise QuorumError(f"Cannot lock {path}: {error.strerror}.") from error
    try:
        yield
    finally:
        lock.release()
