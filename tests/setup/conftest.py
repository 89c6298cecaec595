import os
import shutil
from importlib.metadata import entry_points

import pytest

from quorum_core.testing import Project

_KEYRING = """
import json, os, pathlib
import keyring.backend, keyring.errors

class Keyring(keyring.backend.KeyringBackend):
    priority = 1
    file = pathlib.Path.home() / "keyring.json"

    def _all(self):
        if os.environ.get("LOCKED"):
            raise keyring.errors.KeyringLocked("locked")
        return json.loads(self.file.read_text()) if self.file.exists() else {}

    def get_password(self, service, name):
        return self._all().get(f"{service}/{name}")

    def set_password(self, service, name, key):
        self.file.write_text(json.dumps(self._all() | {f"{service}/{name}": key}))

    def delete_password(self, service, name):
        kept = {k: v for k, v in self._all().items() if k != f"{service}/{name}"}
        self.file.write_text(json.dumps(kept))
"""
_ADAPTERS = """
import pathlib, shutil
from quorum_core import AdapterSpec, find_key, hookimpl

class Api:
    def __init__(self, config):
        self.config = config

    def check(self):
        key = find_key(self.config, vendor_env="ACME_KEY", vendor_url="https://acme.example")
        if key == "revoked-key-1234":
            raise RuntimeError(f"{key} is revoked")
        return None if key else "No key. Run `quorum auth set acme`."

    def family(self, model):
        return None

    def complete(self, task, deadline):
        (pathlib.Path.home() / "paid").touch()

class Cli(Api):
    def check(self):
        if (pathlib.Path.home() / "logged-out").exists():
            return "Not logged in. Run `helper login`."
        return None if shutil.which("helper") else "Install helper."

@hookimpl
def quorum_model_adapters():
    return [
        AdapterSpec("acme", Api, tier2="qwen3", key_env="ACME_KEY", options=("headers",)),
        AdapterSpec("helper", Cli, tier2="claude-sonnet", programs=("helper",)),
    ]
"""


class Machine:
    """A project with a keyring in a file, an empty PATH, and the adapters `acme` and `helper`."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.settings = project.home / ".config" / "quorum" / "config.yaml"
        self.settings.parent.mkdir(parents=True)
        self.keyring = project.home / "keyring.json"
        self._site = project.home / "site"
        self._site.mkdir()
        (self._site / "file_keyring.py").write_text(_KEYRING)
        (self._site / "git").symlink_to(str(shutil.which("git")))
        self.add_plugin("acme", _ADAPTERS)
        paths = filter(None, [str(self._site), project.env.get("PYTHONPATH")])
        others = entry_points(group="quorum").names - {"builtin"}
        project.env |= {
            "PATH": str(self._site),
            "PYTHONPATH": os.pathsep.join(paths),
            "PYTHON_KEYRING_BACKEND": "file_keyring.Keyring",
            "QUORUM_DISABLED_PLUGINS": ",".join(others),
        }

    def add_plugin(self, name: str, source: str) -> None:
        (self._site / f"{name}.py").write_text(source)
        metadata = self._site / f"{name}-1.0.dist-info"
        metadata.mkdir()
        (metadata / "METADATA").write_text(f"Name: {name}\nVersion: 1.0\n")
        (metadata / "entry_points.txt").write_text(f"[quorum]\n{name} = {name}\n")

    def add_program(self, name: str) -> None:
        program = self._site / name
        program.write_text("#!/bin/sh\n")
        program.chmod(0o755)


@pytest.fixture
def machine(project: Project) -> Machine:
    return Machine(project)


@pytest.fixture
def repo(project):
    project.git("init", "-q", "-b", "main")
    return project
