"""What the packages declare, and what `.ci/run` asks of tox."""

import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PLUGINS = sorted(ROOT.glob("plugins/*/pyproject.toml"))


def project_table(file):
    return tomllib.loads(file.read_text("utf-8"))["project"]


def test_every_package_declares_the_pythons_that_tox_can_test():
    environments = re.search(r"testenv:\{tests,(.*)\}", (ROOT / "tox.ini").read_text("utf-8"))[1]
    versions = re.findall(r"py3(\d+)", environments)
    assert "14" in versions
    expected = [f"Programming Language :: Python :: 3.{minor}" for minor in versions]
    for file in (ROOT / "pyproject.toml", *PLUGINS):
        assert project_table(file).get("classifiers") == expected, file


def test_the_extras_name_every_plugin_by_its_folder():
    names = [file.parent.name for file in PLUGINS]
    extras = {name: [f"quorum-{name} @ {{root:uri}}/plugins/{name}"] for name in names}
    declared = project_table(ROOT / "pyproject.toml")["optional-dependencies"]
    assert sorted(declared.pop("all")) == sorted(line for (line,) in extras.values())
    assert declared == extras


@pytest.mark.parametrize("has_micromamba", [True, False])
def test_ci_skips_only_what_needs_micromamba_and_keeps_the_exit_code(tmp_path, has_micromamba):
    stubs = dict.fromkeys(["bin/apt-get", "bin/python3", ".venv/bin/pip"], "")
    stubs[".venv/bin/tox"] = 'echo "$TOXENV"; exit 7'
    if has_micromamba:
        stubs["bin/micromamba"] = ""
    for name, body in stubs.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)
    (tmp_path / "bin/dirname").symlink_to(shutil.which("dirname"))
    shutil.copytree(ROOT / ".ci", tmp_path / ".ci")

    command = [shutil.which("bash"), tmp_path / ".ci/run"]
    env = {"PATH": str(tmp_path / "bin")}
    done = subprocess.run(command, env=env, capture_output=True, text=True)

    assert done.returncode == 7, done.stderr
    environments = set(done.stdout.strip().split(","))
    assert environments >= {"lint", "tests", "install", "release"}
    assert ("llama" in environments) == has_micromamba
    assert ("forges" in environments) == has_micromamba
    assert ("SKIPPED, because micromamba" in done.stderr) != has_micromamba
