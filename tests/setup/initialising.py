"""Running `quorum init` in this process, and reading what it wrote."""

import yaml
from click.testing import CliRunner

from quorum_core.cli.init import command

COMMIT = "0123456789abcdef0123456789abcdef01234567"
SOURCE = f"git+https://example.com/quorum.git@{COMMIT}"
GITHUB = ".github/workflows/quorum.yml"
POST = ".github/workflows/quorum-post.yml"
GITLAB = ".gitlab/ci/quorum.yml"
GITEA = ".gitea/workflows/quorum.yml"
REVIEWS = {"github": GITHUB, "gitlab": GITLAB, "gitea": GITEA}


def init(*arguments, source=SOURCE):
    options = ["--source", source] if source else []
    done = CliRunner().invoke(command, [*arguments, *options], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


def new_files(project):
    return set(project.git("ls-files", "--others").split("\n")) - {""}


def text_of(project, path):
    return (project.root / path).read_text("utf-8")


def step(project, path, name):
    (job,) = yaml.safe_load(text_of(project, path))["jobs"].values()
    (found,) = (each for each in job["steps"] if each.get("name") == name)
    return found
