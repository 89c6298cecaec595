import json
import os
import subprocess
import sys

import pytest

KEY = "acme-0123456789"


def test_a_stored_key_reaches_the_adapter_until_it_is_removed(machine, project):
    def usable():
        models = project.quorum("doctor", "--format", "json").json["models"]
        return {model["name"] for model in models if model["usable"]}

    stored = project.quorum("auth", "set", "acme", stdin=f"\ufeff {KEY}\r\n")
    assert json.loads(machine.keyring.read_text()) == {"quorum/acme": KEY}
    assert usable() == {"acme"}
    status = project.quorum("auth", "status", "--format", "json")
    assert status.json["keys"] == [
        {"name": "acme", "stored": True, "variable": "ACME_KEY", "variable_set": False}
    ]
    assert KEY not in stored.stdout + stored.stderr + status.stdout

    assert project.quorum("auth", "remove", "acme", "--format", "json").json["removed"]
    assert not project.quorum("auth", "remove", "acme", "--format", "json").json["removed"]
    assert usable() == set()


def test_an_entry_has_its_own_key(machine, project):
    project.configure(models={"work": {"adapter": "acme", "base_url": "http://localhost:1"}})
    assert project.quorum("auth", "set", "work", stdin=KEY).exit_code == 0
    assert json.loads(machine.keyring.read_text()) == {"quorum/work": KEY}


def test_a_variable_that_outranks_the_stored_key_is_named(machine, project):
    env = {"ACME_KEY": "another-key-123"}
    assert "ACME_KEY is set" in project.quorum("auth", "set", "acme", stdin=KEY, env=env).stderr
    shown = project.quorum("auth", "status", env=env).stdout
    assert shown.splitlines()[1].split() == ["acme", "stored", "ACME_KEY", "is", "set"]


@pytest.mark.parametrize(
    ("arguments", "stdin", "env", "message"),
    [
        (["acme", KEY], "", {}, "never an argument"),
        (["acme", f"--key={KEY}"], "", {}, "never an argument"),
        ([KEY], "", {}, "Those are: acme, own"),
        (["helper"], KEY, {}, "uses its own login"),
        (["own"], KEY, {}, "reads its key from OWN_KEY"),
        (["acme"], " \n", {}, "No key was given"),
        (["acme"], f"export ACME_KEY={KEY}", {}, "Give the key alone"),
        (["acme"], "k" * 20_000, {}, "too long"),
        (["acme"], KEY, {"LOCKED": "1"}, "Is it locked?"),
        (["acme"], KEY, {"PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring"}, "ACME_KEY"),
        (["acme"], KEY, {"PYTHON_KEYRING_BACKEND": "keyring.backends.null.Keyring"}, "no keyring"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_refusal_stores_and_shows_nothing(machine, project, arguments, stdin, env, message):
    project.configure(models={"own": {"adapter": "acme", "api_key_env": "OWN_KEY"}})
    done = project.quorum("auth", "set", *arguments, stdin=stdin, env=env)
    assert (done.exit_code, done.stdout) == (1, "")
    assert message in done.stderr
    assert KEY not in done.stderr
    assert not machine.keyring.exists()


def test_status_says_when_there_is_no_keyring(project):
    assert "no keyring" in project.quorum("auth", "status").stdout


def test_a_terminal_does_not_echo_the_key(machine, project):
    terminal, device = pytest.importorskip("pty").openpty()
    with subprocess.Popen(
        [sys.executable, "-m", "quorum_core", "auth", "set", "acme"],
        env=project.env,
        stdin=device,
        stdout=device,
        stderr=device,
        start_new_session=True,
    ) as process:
        os.close(device)

        def read_until(text):
            seen = ""
            while text not in seen:
                seen += os.read(terminal, 1000).decode()
            return seen

        read_until("Key for acme")
        os.write(terminal, f"{KEY}\n".encode())
        assert KEY not in read_until("Stored the key")
    os.close(terminal)
    assert process.returncode == 0
    assert json.loads(machine.keyring.read_text()) == {"quorum/acme": KEY}
