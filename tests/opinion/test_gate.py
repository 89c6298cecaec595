"""The commands as processes: the prompt hook, a real terminal, and the output."""

import json
import os
import pty
import re
import subprocess

import pytest
from opinion.helpers import CLAIM, SESSION, STORES, answer, seek_arguments

from quorum_core import QuorumError
from quorum_core.builtin.sd0x import Sd0xStore
from quorum_core.opinion import gate
from quorum_core.opinion.fingerprint import take_snapshot
from quorum_core.testing.renderer_contract import HOSTILE


def in_terminal(project, script, typed, env=None):
    """Run a shell script as the leader of a new session on a pty. Give its exit code and screen."""
    terminal, device = pty.openpty()
    with subprocess.Popen(
        ["sh", "-c", script],
        cwd=project.root,
        env=project.env | (env or {}),
        stdin=device,
        stdout=device,
        stderr=device,
        start_new_session=True,
    ) as process:
        os.close(device)
        screen = b""
        with os.fdopen(terminal, "r+b", buffering=0) as keyboard:
            while chunk := _read(keyboard):
                screen += chunk
                if screen.endswith(b"to dismiss this finding: "):
                    keyboard.write(typed)
            process.wait()
    return process.returncode, screen.decode()


def _read(terminal):
    try:
        return terminal.read(4096)
    except OSError:  # how Linux says that the other end has closed
        return b""


@pytest.mark.parametrize("store", STORES)
def test_a_dismissal_from_claim_to_confirmation_in_an_agent(bench, store):
    # The hook gets no --config, and must find the store all the same.
    config = bench.project.home / "store.yaml"
    config.write_text(f"state_store: {store}\n")
    arguments = [*seek_arguments("P1"), "--note", "my view", "-c", str(config), "--format", "json"]
    agent = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": SESSION}
    done = bench.project.quorum("verdict", *arguments, env=agent)
    expected = {"format": 1, "state": "DISMISS_CANDIDATE", "claim": CLAIM, "severity": "P1"}
    expected |= {"origin": "claude", "source": "review", "intent": "dismiss", "confidence": 0.99}
    expected |= {"independent_evidence": 5, "required": {"confidence": 0.9, "evidence": 3}}
    assert (done.exit_code, {key: done.json[key] for key in expected}) == (3, expected)

    hook = bench.hook(done.json["human_decision"]["reply"])
    assert (hook.exit_code, hook.stderr) == (0, "")
    assert hook.stdout == f"Quorum: finding {done.json['finding_key']} is now DISMISS_VERIFIED.\n"
    assert bench.states(config=config) == ["DISMISS_VERIFIED"]
    entries = bench.verdict("log", "-c", str(config), "--format", "json").json["entries"]
    assert [entry["event"] for entry in entries] == ["attempt", "result", "confirmed"]
    assert entries[0]["detail"] == "my view"
    assert bench.project.git("status", "--porcelain") == ""


def test_the_hook_takes_copilots_payload_from_below_a_linked_worktree(bench):
    linked = bench.project.home / "linked"
    bench.project.git("worktree", "add", "-q", str(linked))
    (linked / "sub").mkdir()
    reply = bench.seek("P0", cwd=linked).human_decision.reply
    bench.hook(reply, session_id=None, sessionId=SESSION, cwd=str(linked / "sub"))
    assert bench.states(cwd=linked) == ["DISMISS_VERIFIED"]


def test_only_the_sessions_next_message_counts(bench):
    reply = bench.seek("P1").human_decision.reply
    assert bench.hook(reply, session_id="another").stdout == ""
    assert bench.states() == ["DISMISS_CANDIDATE"]
    assert "is now ACTIVE" in bench.hook("What does that mean?").stdout
    assert bench.hook(reply).stdout == ""
    assert bench.states() == ["ACTIVE"]


def test_drift_that_status_saw_is_not_undone_by_undoing_it(bench):
    reply = bench.seek("P1").human_decision.reply
    new = bench.project.write("new.py", "")
    assert bench.states() == []
    new.unlink()
    assert (bench.turn(reply), bench.states()) == (None, ["ACTIVE"])


def test_with_no_candidate_the_hook_loads_no_store_and_starts_no_program(bench):
    bench.seek("P1")
    bench.turn("no")
    payload = json.dumps({"session_id": SESSION, "cwd": str(bench.project.root), "prompt": "hi"})
    env = {"PYTHONPROFILEIMPORTTIME": "1", "PATH": ""}
    done = bench.project.quorum("hook", "user-prompt", stdin=payload, env=env)
    assert (done.exit_code, done.stdout) == (0, "")
    imported = {line.rsplit("|", 1)[1].strip() for line in done.stderr.splitlines()}
    assert "quorum_core.opinion.markers" in imported
    assert imported.isdisjoint(
        {"attrs", "cattrs", "quorum_core.system.git", "quorum_core.config.workspace"}
    )


@pytest.mark.parametrize("payload", ["", '{"cwd": 7, "session_id": []}'])
def test_a_bad_payload_is_only_a_warning(project, payload):
    done = project.quorum("hook", "user-prompt", "--new-flag", stdin=payload)
    assert (done.exit_code, done.stdout, done.stderr.count("\n")) == (0, "", 1)


@pytest.mark.parametrize("trouble", ["damaged", "busy"])
def test_a_turn_that_the_hook_could_not_record_still_uses_up_the_turn(bench, trouble):
    reply = bench.seek("P1").human_decision.reply
    file = bench.project.root / ".sd0x/quorum-verdicts.json"
    saved = file.read_bytes()
    with Sd0xStore(bench.project.root).lock():
        file.write_bytes(b"{" if trouble == "damaged" else saved)
        done = bench.hook("No, keep it.")
    assert (done.exit_code, trouble in done.stderr) == (0, True)
    file.write_bytes(saved)
    bench.hook(reply)
    assert bench.states() != ["DISMISS_VERIFIED"]


def test_a_person_seeks_and_confirms_in_one_terminal(bench):
    seek = " ".join(f"'{word}'" for word in seek_arguments("P0"))
    script = f"quorum verdict confirm $(quorum verdict {seek} | sed -n 's/.*verdict confirm //p')"
    code, screen = in_terminal(bench.project, script, b"yes\n")
    assert (code, CLAIM in screen.partition("Type yes")[0]) == (0, True)
    (attempt,) = bench.journal().read().attempts
    assert attempt.state == "DISMISS_VERIFIED"
    assert re.fullmatch(r"terminal-\d+-.+", attempt.identity.session)
    assert bench.states(None) == []


@pytest.mark.parametrize(
    ("typed", "env", "code", "state"),
    [
        (b"y\n", {}, 3, "ACTIVE"),
        (b"\x04", {}, 3, "ACTIVE"),
        (b"yes\n", {"CLAUDECODE": "1"}, 1, "DISMISS_CANDIDATE"),
    ],
)
def test_a_terminal_takes_only_yes_and_only_from_a_person(bench, typed, env, code, state):
    script = f"quorum verdict confirm {bench.seek('P1').human_decision.code} --session {SESSION}"
    assert in_terminal(bench.project, script, typed, env)[0] == code
    assert bench.states() == [state]


def test_a_pipe_cannot_confirm_but_anyone_can_decline(bench):
    done = bench.verdict("confirm", bench.seek("P1").human_decision.code, stdin="yes\n")
    assert (done.exit_code, "needs a terminal" in done.stderr) == (1, True)
    done = bench.verdict("decline", "--format", "json")
    assert (done.exit_code, done.json["state"], done.json["human_decision"]) == (0, "ACTIVE", None)


def test_a_terminal_checks_code_session_age_and_tree(bench):
    code = bench.seek("P1").human_decision.code
    with pytest.raises(QuorumError, match="No candidate has the code"):
        gate.confirm(bench.journal(), "000000", lambda _: True)
    with pytest.raises(QuorumError, match=f"belongs to the session {SESSION}"):
        gate.confirm(bench.journal("other"), code, lambda _: True)
    edits_then_agrees = lambda _: bench.project.write("new.py", "")  # noqa: E731
    assert gate.confirm(bench.journal(), code, edits_then_agrees).state == "ACTIVE"

    code = bench.seek("P1").human_decision.code
    store = Sd0xStore(bench.project.root)
    state, version = store.load()
    state["attempts"][-1]["at"] = "2020-01-01T00:00:00+00:00"
    store.save(state, version)
    with pytest.raises(QuorumError, match="15 minutes"):
        gate.confirm(bench.journal(), code, lambda _: True)
    assert bench.states() == ["ACTIVE"]


def test_exit_codes_of_a_confirmed_finding_its_rebuttal_and_a_spent_attempt(bench):
    bench.says(answer("valid"))
    first = bench.verdict(*seek_arguments(), "--format", "json")
    spent = bench.verdict(*seek_arguments())
    assert (first.exit_code, spent.exit_code, bench.calls) == (2, 1, 1)
    assert spent.stdout.startswith("Second opinion: CONFIRMED")
    assert take_snapshot(bench.project.root).fingerprint() in spent.stdout
    assert "is spent" in spent.stderr
    bench.says(answer())
    rebuttal = bench.verdict("rebut", first.json["finding_key"], "--evidence", "api.py:1-2")
    assert rebuttal.exit_code == 0
    (standing,) = bench.verdict("status", "--format", "json").json["findings"]
    assert (standing["state"], standing.keys()) == ("DISMISS_VERIFIED", first.json.keys())


@pytest.mark.parametrize("output_format", ["text", "markdown"])
@pytest.mark.parametrize("command", ["status", "log"])
def test_what_people_and_models_wrote_stays_text(bench, command, output_format):
    bench.says(answer(reasoning=HOSTILE, unresolved_risks=[HOSTILE]))
    bench.seek(claim=HOSTILE, note=HOSTILE)
    done = bench.verdict(command, "--format", output_format, env={"PYTHONIOENCODING": "cp1252"})
    assert (done.exit_code, "forged" in done.stdout) == (0, True)
    assert not re.search(r"[\x00\x1b\x07]|^\s*(::|# Quorum)|##\[", done.stdout, re.MULTILINE)
    assert output_format == "text" or "<script>" not in done.stdout
