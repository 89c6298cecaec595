"""The `command` adapter, with real programs."""

import json
import sys
import time

import pytest

from quorum_core import Failure, ModelConfig, QuorumError
from quorum_core.builtin.adapters import CommandAdapter
from quorum_core.testing import finding
from quorum_core.testing.adapter_contract import AdapterContract, sample_task

RECORD = """\
import pathlib, sys, time, uuid
pathlib.Path(__file__).with_name(f"{uuid.uuid4()}.json").write_bytes(sys.stdin.buffer.read())
"""
SOURCE = "def divide(total, count):\n    return total / count\n"


class Program:
    """A script that keeps each request beside itself, and then does what the test says."""

    def __init__(self, folder):
        self.file = folder / "my model" / "ask.py"
        self.file.parent.mkdir()
        self.command = [sys.executable, "-S", str(self.file)]
        self.answer("")

    def does(self, code):
        self.file.write_text(RECORD + code, encoding="utf-8")

    def answer(self, text):
        self.does(f"sys.stdout.buffer.write({text.encode()!r})")

    def fail(self, status):
        self.does(f"sys.exit('HTTP {status}')")

    def hang(self):
        self.does("time.sleep(600)")

    def requests(self):
        return [json.loads(file.read_bytes()) for file in self.file.parent.glob("*.json")]

    def received(self):
        return [request["system"] + request["prompt"] for request in self.requests()]


def adapter_for(command):
    return CommandAdapter(ModelConfig(name="mine", adapter="command", options={"command": command}))


def ask(command):
    return adapter_for(command).complete(sample_task(), time.monotonic() + 60)


@pytest.fixture
def backend(project):
    return Program(project.home)


class TestContract(AdapterContract):
    # An exit code does not say which error the program met.
    failure_kinds = ((500, "server"),)

    @pytest.fixture
    def adapter(self, backend):
        return adapter_for(backend.command)


def test_the_program_reads_the_four_documented_keys(backend):
    ask(backend.command)
    task = sample_task()
    assert backend.requests() == [
        {"system": task.system, "prompt": task.prompt, "schema": task.schema, "model": "test-model"}
    ]


def test_a_command_in_one_string_is_split_but_never_given_to_a_shell():
    assert ask("echo 'a  b' $HOME; true").text == "a  b $HOME; true\n"


def test_a_clean_answer_does_not_count_if_the_program_then_fails(backend):
    backend.does("""print('{"findings": []}'); sys.exit("out of credit")""")
    outcome = ask(backend.command)
    assert isinstance(outcome, Failure)
    assert "exit code 1: out of credit" in outcome.message


def test_endless_output_is_stopped(backend):
    backend.does("while True: print('x' * 1_000_000)")
    assert "more than 16 MB" in ask(backend.command).message


@pytest.mark.parametrize("command", [None, "", [], 7, {"run": "x"}])
def test_a_command_that_is_no_command_names_its_setting(command):
    with pytest.raises(QuorumError, match=r"models\.mine\.command"):
        adapter_for(command)


def test_a_missing_program_is_reported_before_and_at_the_call(project):
    assert "not an executable program" in adapter_for(["./absent.sh"]).check()
    assert ask(["./absent.sh"]).kind == "unavailable"


def run(project, backend):
    project.configure(models={"mine": {"adapter": "command", "command": backend.command}})
    project.write("app.py", SOURCE)
    return project.quorum("run", "app.py", "--model", "mine", "--format", "json")


def test_a_review_through_a_program_reports_its_finding(project, backend):
    backend.answer(json.dumps({"findings": [finding("return total / count", "CRITICAL")]}))
    done = run(project, backend)
    assert (done.exit_code, done.json["status"], len(backend.requests())) == (2, "COMPLETE", 4)
    assert {found["line"] for found in done.json["artifacts"][0]["findings"]} == {2}


def test_a_program_that_prints_nothing_fails_the_review(project, backend):
    done = run(project, backend)
    assert (done.exit_code, done.json["status"]) == (1, "FAILED")
