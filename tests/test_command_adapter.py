"""The `command` adapter and the handling of processes under it, with real programs."""

import json
import socket
import subprocess
import sys
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest

from quorum_core import Failure, ModelConfig, QuorumError, review, run_program
from quorum_core.builtin.adapters import CommandAdapter
from quorum_core.system.process import Programs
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


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
@pytest.mark.parametrize("ending", ["", "\n"])
def test_100_mb_of_output_are_refused_without_being_held(backend, stream, ending):
    backend.does(f"for _ in range(100): sys.{stream}.write('x' * 1_000_000 + {ending!r})")
    tracemalloc.start()
    try:
        outcome = ask(backend.command)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert "more than 16 MB" in outcome.message
    assert peak < 25_000_000


def test_a_watcher_gets_whole_lines_and_the_unfinished_last_one(backend):
    backend.does("sys.stdout.buffer.write(('→' * 50_000 + '\\n\\nend').encode())")
    lines = []
    run_program(backend.command, deadline=time.monotonic() + 60, watch=lines.append)
    assert lines == ["→" * 50_000 + "\n", "\n", "end"]


@pytest.mark.parametrize("command", [None, "", [], 7, {"run": "x"}, "ask 'open"])
def test_a_command_that_is_no_command_names_its_setting(command):
    with pytest.raises(QuorumError, match=r"models\.mine\.command"):
        adapter_for(command)


def test_a_missing_program_is_reported_before_and_at_the_call(project):
    assert "not an executable program" in adapter_for(["./absent.sh"]).check()
    assert ask(["./absent.sh"]).kind == "unavailable"


def run(project, backend, *options):
    project.configure(models={"mine": {"adapter": "command", "command": backend.command}})
    project.write("app.py", SOURCE)
    return project.quorum("run", "app.py", "--model", "mine", "--format", "json", *options)


def test_a_review_through_a_program_reports_its_finding(project, backend):
    backend.answer(json.dumps({"findings": [finding("return total / count", "CRITICAL")]}))
    done = run(project, backend)
    assert (done.exit_code, done.json["status"], len(backend.requests())) == (2, "COMPLETE", 4)
    assert {found["line"] for found in done.json["artifacts"][0]["findings"]} == {2}


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("pass", "empty"),
        ("sys.exit('HTTP 401')", "HTTP 401"),
        ("time.sleep(600)", "timed out"),
        ("print('It all looks fine to me.')", "prose"),
        ("""print('{"findings": [{"severity": "HIGH", "descr')""", "cut off"),
        ("""print('{"issues": []}')""", "shape"),
    ],
)
def test_a_program_without_an_answer_never_passes(project, backend, code, cause):
    backend.does(code)
    limit = ["--timeout", "0.5"] if cause == "timed out" else []
    done = run(project, backend, "--dispatch", "performance", *limit)
    assert (done.exit_code, done.json["status"], done.json["verdict"]) == (1, "FAILED", None)
    errors = [critic["error"] for critic in done.json["artifacts"][0]["critics"]]
    assert [cause in message for message in errors] == [True] * 4, errors


class Waiter:
    """A program whose child connects to this process, and waits for the answer to print.

    The connection closes when that child ends, which shows the fate of the whole group.
    """

    def __init__(self, listener):
        self._listener = listener
        child = (
            f"import socket; link = socket.create_connection({listener.getsockname()}); "
            "print(link.recv(100).decode())"
        )
        parent = f"import subprocess, sys; subprocess.run([sys.executable, '-S', '-c', {child!r}])"
        self.command = [sys.executable, "-S", "-c", parent]

    def next_started(self):
        link, _ = self._listener.accept()
        link.settimeout(60)
        return link


@pytest.fixture
def waiter():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(60)
        yield Waiter(listener)


def test_a_timeout_ends_the_children_of_the_program_too(waiter):
    started = []

    class AsSoonAsStarted(float):
        """A deadline that passes once the child runs, however slow the machine is."""

        def __sub__(self, now):
            started.append(waiter.next_started())
            return 0.0

    assert run_program(waiter.command, deadline=AsSoonAsStarted()).kind == "timeout"
    with started[0] as link:
        assert link.recv(1) == b""


def test_programs_end_when_python_exits(waiter):
    script = f"""
import sys, threading, time
from quorum_core import run_program

def work():
    while True:
        run_program({waiter.command}, deadline=time.monotonic() + 600)

threading.Thread(target=work, daemon=True).start()
sys.stdin.read()
"""
    with (
        subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE) as python,
        waiter.next_started() as link,
    ):
        python.communicate(timeout=60)
        assert (python.returncode, link.recv(1)) == (0, b"")


def test_no_program_starts_for_work_that_has_ended(backend):
    programs = Programs()
    programs.end()
    with programs.adopting():
        assert "was stopped" in ask(backend.command).message
    assert backend.requests() == []
    ask(backend.command)
    assert len(backend.requests()) == 1


def test_an_interrupted_review_ends_its_own_programs_and_no_others(project, waiter):
    project.configure(models={"mine": {"adapter": "command", "command": waiter.command}})
    project.write("app.py", SOURCE)
    own = []

    def interrupt(event):
        if event.kind == "dispatched" and "2 of 4" in event.message:
            own.append(waiter.next_started())
            raise KeyboardInterrupt

    with ThreadPoolExecutor(1) as pool:
        bystander = pool.submit(review, "app.py", model="mine", depth="quick")
        with waiter.next_started() as other:
            with pytest.raises(KeyboardInterrupt):
                review("app.py", model="mine", dispatch="standard", on_event=interrupt)
            with own[0] as link:
                assert link.recv(1) == b""
            other.sendall(b'{"findings": []}')
        assert bystander.result(60).exit_code == 0
