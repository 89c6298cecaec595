"""A small file with known lines, and short ways to review it."""

import sys

from quorum_core import review
from quorum_core.testing import ScriptedModel

APP = """\
import subprocess

crc = 0xFF


def find_user(db, name):
    return db.execute("SELECT * FROM users WHERE name = '" + name + "'")


def run_job(job):
    return subprocess.run("make " + job, shell=True)


def average(values):
    return sum(values) / len(values)
"""
SQL = """db.execute("SELECT * FROM users WHERE name = '" + name + "'")"""
SHELL = 'subprocess.run("make " + job, shell=True)'
AVERAGE = "return sum(values) / len(values)"
PASSWORD = "Zq7!made-up-Vb29x"


def says(**findings_by_critic):
    """A model whose critics each give their own list, or nothing."""
    return ScriptedModel(lambda task: findings_by_critic.get(task.critic, []))


def run(model, /, paths="app.py", **settings):
    settings.setdefault("model", "scripted")
    return review(paths, plugins=[model, *settings.pop("plugins", ())], **settings)


def use_script(project, body, **entry):
    """Make the user's model a program that runs `body`, with `request` and `prompt` set."""
    script = project.home / "model.py"
    script.write_text(
        "import json, os, sys, time\n"
        "request = json.loads(sys.stdin.buffer.read())\n"
        "prompt = request['prompt']\n" + body,
        encoding="utf-8",
    )
    command = [sys.executable, "-S", str(script)]
    project.configure(
        model="own", models={"own": {"adapter": "command", "command": command, **entry}}
    )


def everything_written(project):
    """The text of every file that Quorum keeps, in the project and in the user's home."""
    folders = [project.root / ".quorum", project.home / ".cache"]
    files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    return "\n".join(path.read_text(errors="replace") for path in files)
