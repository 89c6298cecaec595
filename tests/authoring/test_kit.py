"""The test kit, as a plugin's own tests meet it."""

import os
import re
import subprocess
import sys

from quorum_core import Answer, review
from quorum_core.testing import Project, ScriptedModel

# One implementation for each contract, with a fault that the contract exists to catch.
FAULTY = """
import contextlib
import pytest
from quorum_core import Answer, Artifact, Claim, Hit
from quorum_core.testing import *

class Faulty:
    def check(self, artifact):
        return [Hit(99, "Beyond the last line.")]

    def review(self, artifact, rubric):
        return [Claim(severity="LOW", description="Bad.", quote="an invented quote")]

    def complete(self, task, deadline):
        return Answer("An error, read as an answer.")

    def run(self, tasks, call):
        return ((task, call(task)) for task in list(tasks))

    def save(self, state, expected_version):
        pass

    def render(self, result):
        return result.artifacts[0].path

    def fail(self, status):
        pass

    lock = staticmethod(contextlib.nullcontext)

for name in ("rule", "critic", "adapter", "backend", "dispatcher", "renderer"):
    globals()[name] = pytest.fixture(name=name)(lambda: Faulty())

class TestRule(RuleContract):
    rule = pytest.fixture(name="rule")(lambda self: Faulty())

class TestCritic(CodeCriticContract):
    faulty = pytest.fixture(name="faulty")(lambda self: Artifact.from_bytes("a.py", b"a = 1"))

class TestStore(StoreContract):
    make_store = pytest.fixture(name="make_store")(lambda self: lambda root: Faulty())

class TestAdapter(AdapterContract): pass
class TestDispatcher(DispatcherContract): pass
class TestRenderer(RendererContract): pass
"""
CAUGHT_BY = {
    "TestRule": "test_gives_hits_inside_the_file_or_a_reason[empty]",
    "TestCritic": "test_every_claim_passes_the_quote_check_at_its_line",
    "TestStore": "test_a_stale_writer_changes_nothing[0]",
    "TestAdapter": "test_an_error_is_a_failure_of_the_right_kind[401-auth]",
    "TestDispatcher": "test_a_task_is_taken_only_when_there_is_room",
    "TestRenderer": "test_hostile_text_cannot_drive_a_terminal",
}


def pytest_on_faulty_plugin(project, classes, *options):
    project.write("test_faulty.py", FAULTY)
    tests = [f"test_faulty.py::{name}::{CAUGHT_BY[name]}" for name in classes]
    command = [sys.executable, "-m", "pytest", "--tb=short", "-W", "error", *options, *tests]
    environment = project.env | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "COLUMNS": "200"}
    return subprocess.run(command, env=environment, capture_output=True, text=True).stdout


def test_each_contract_catches_a_fault_and_explains_it(project):
    output = pytest_on_faulty_plugin(project, CAUGHT_BY, "-p", "quorum_core.testing.fixtures")
    failed = re.findall(r"^FAILED \S+?::(\w+)::\S+ - (?:assert|Assertion|Failed)", output, re.M)
    assert sorted(failed) == sorted(CAUGHT_BY), output
    assert "assert 5 <= 1" in output


def test_asserts_are_explained_without_the_fixtures_too(project):
    assert "assert 5 <= 1" in pytest_on_faulty_plugin(project, ["TestDispatcher"])


def test_a_project_sees_no_key_or_setting_of_the_user(tmp_path, monkeypatch):
    monkeypatch.setenv("QUORUM_MODEL", "paid")
    monkeypatch.setenv("SERVICE_API_KEY", "not-a-real-key")
    scratch = Project(tmp_path)
    scratch.configure(depth="quick")
    settings = scratch.quorum("config", "show", "--format", "json").json["settings"]
    assert (settings["model"]["value"], settings["depth"]["value"]) == (None, "quick")
    assert "SERVICE_API_KEY" not in scratch.env


def test_the_fixture_moves_this_process_into_the_project(monkeypatch, request):
    monkeypatch.setenv("SERVICE_API_KEY", "not-a-real-key")
    scratch = request.getfixturevalue("project")
    assert (os.getcwd(), os.environ["HOME"]) == (str(scratch.root), str(scratch.home))
    assert "SERVICE_API_KEY" not in os.environ


def test_a_script_may_answer_in_any_form(project):
    project.write("app.py", "total = 1\n")
    clean = '{"findings": []}'
    replies = {"correctness": [], "security": {"findings": []}, "completeness": clean}
    model = ScriptedModel(lambda task: replies.get(task.critic, Answer(clean)))
    assert review("app.py", model="scripted", plugins=[model]).exit_code == 0
    assert {task.critic for task in model.tasks} == {*replies, "code_hygiene"}
