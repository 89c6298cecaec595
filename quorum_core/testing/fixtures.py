"""pytest fixtures. Load them with `-p quorum_core.testing.fixtures` or `pytest_plugins`."""

import os
from pathlib import Path

import pytest

from quorum_core.testing import Project


@pytest.fixture
def project(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Project:
    """Return a scratch project, and move this process into it so that `review()` sees the same."""
    scratch = Project(tmp_path)
    for name in list(os.environ):
        if not name.startswith("PYTEST_"):
            monkeypatch.delenv(name)
    for name, value in scratch.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(scratch.root)
    return scratch
