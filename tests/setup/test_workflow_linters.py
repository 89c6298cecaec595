"""actionlint, ShellCheck and zizmor on each workflow that `quorum init` can write."""

import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from setup.initialising import GITLAB, init

from support.tools import conda_program

pytestmark = pytest.mark.forges

PROGRAMS = Path(sys.executable).parent
MODELS = [[], ["--model=anthropic"], ["--model=openai:unpriced"]]


@pytest.fixture(scope="module")
def actionlint():
    """It may be downloaded, which needs the variables that `project` removes."""
    return conda_program("actionlint")


def generate(project, host, model):
    project.git("init", "-q")
    init("--ci", host, *model)


def assert_passes(*arguments, stdin=""):
    done = subprocess.run(arguments, input=stdin, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("model", MODELS, ids=str)
@pytest.mark.parametrize(("host", "count"), [("github", 2), ("gitea", 1)])
def test_the_actions_workflows(actionlint, project, host, count, model):
    generate(project, host, model)
    files = list(project.root.glob(f".{host}/workflows/*.yml"))
    assert len(files) == count
    # Without ShellCheck, actionlint would pass over the scripts in silence.
    assert (PROGRAMS / "shellcheck").exists()
    assert_passes(actionlint, "-shellcheck", PROGRAMS / "shellcheck", *files)
    assert_passes(PROGRAMS / "zizmor", "--offline", "--strict-collection", *files)


@pytest.mark.parametrize("model", MODELS, ids=str)
def test_the_script_for_gitlab(project, model):
    generate(project, "gitlab", model)
    job = yaml.safe_load((project.root / GITLAB).read_bytes())["quorum"]
    script = "\n".join(["set -eo pipefail", *job["script"]])
    assert_passes(PROGRAMS / "shellcheck", "--shell=bash", "-", stdin=script)
