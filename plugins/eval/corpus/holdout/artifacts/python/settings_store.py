"""Keep a desktop application's preferences in a JSON file on a POSIX system."""

import contextlib
import json
import os
import tempfile
from pathlib import Path


class SettingsError(Exception):
    """The file exists but does not hold a JSON object."""


def load(path: Path) -> dict:
    """Return the saved preferences, or an empty dict before the first save."""
    try:
        raw = path.read_bytes()
    except FileNotFoundError:
        return {}
    try:
        settings = json.loads(raw)
    except ValueError as error:
        raise SettingsError(f"{path} is not valid JSON: {error}") from error
    if not isinstance(settings, dict):
        raise SettingsError(f"{path} must hold a JSON object")
    return settings


def save(path: Path, settings: dict) -> None:
    """Replace the file, whose folder must exist. Only the owner can read it.

    Readers see the old content or the new, never a mixture. When two
    processes save at once, the later replacement wins.
    """
    text = json.dumps(settings, indent=2, allow_nan=False) + "\n"
    target = path.resolve()
    descriptor, scratch = tempfile.mkstemp(dir=target.parent, suffix=".part")
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8") as stream:
            stream.write(text)
            stream.flush()
            os.fsync(stream.fileno())
        os.replace(scratch, target)
    except BaseException:
        with contextlib.suppress(OSError):
            os.unlink(scratch)
        raise
    _sync_folder(target.parent)


def _sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
