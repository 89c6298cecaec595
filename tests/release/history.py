"""The files of the first release, from this repository's history."""

import io
import subprocess
import tarfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
RELEASE = "a5c2f00"


def unpack_release(folder, *paths):
    found = subprocess.run(["git", "cat-file", "-e", RELEASE], cwd=ROOT, capture_output=True)
    if found.returncode:
        pytest.skip(f"needs a clone with the commit {RELEASE}; run `git fetch --unshallow`")
    archive = subprocess.check_output(["git", "archive", RELEASE, *paths], cwd=ROOT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
