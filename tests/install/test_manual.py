"""The tutorial, the how-tos and the worked packages, followed as they are written."""

import re
import shutil

import pytest
from install.environments import Machine, origins, ours
from install.pages import DOCS, follow, sections

from quorum_core.scaffold import KINDS

pytestmark = pytest.mark.install

HOW_TOS = {title: text for title, text in sections("plugins.md").items() if "```console" in text}


@pytest.fixture
def author(author_environment, tmp_path):
    """Return a new user of the shared environment, and uninstall what that user adds."""
    machine = Machine(tmp_path, author_environment)
    # The tutorial builds in isolation. Here that would only fetch hatchling again each time.
    machine.env["PIP_NO_BUILD_ISOLATION"] = "0"
    machine.choose_a_scripted_model()
    yield machine
    if added := origins(author_environment.parent).keys() - {"quorum-core"}:
        machine.must("uv", "pip", "uninstall", "--python", author_environment / "python", *added)


def test_the_tutorial(clone, tmp_path):
    user = Machine(tmp_path)
    user.choose_a_scripted_model()

    follow((DOCS / "critics.md").read_text(encoding="utf-8"), user, start=clone)

    user.root = user.home / "quorum-tutorial"
    quorum = user.home / "quorum-env" / "bin" / "quorum"
    runs = [
        user.must(quorum, "report", saved.parent, "--format", "json").json
        for saved in user.root.glob(".quorum/runs/*/verdict.json")
    ]
    found = {
        (run["status"], finding["critic"], finding["line"])
        for run in runs
        for finding in run["artifacts"][0]["findings"]
    }
    assert found == {("COMPLETE", "timeouts", 5), ("OFFLINE", "unlimited", 5)}
    assert "attrs" in user.asked_by_pip()
    assert not ours(user.asked_by_pip())


def test_the_manual_generates_every_kind():
    text = "".join([*HOW_TOS.values(), *sections("critics.md").values()])
    assert sorted(re.findall(r"^\$ quorum plugins new (\S+)", text, re.M)) == sorted(KINDS)


def test_no_page_has_an_installer_look_for_our_names():
    pages = [*DOCS.rglob("*.md"), *DOCS.parent.glob("plugins/*/README.md")]
    text = "\n".join(page.read_text("utf-8") for page in [*pages, DOCS.parent / "README.md"])
    commands = re.findall(r"\b(?:pipx?|uv tool) install ((?:[^`\n&#]|#sub|\n +\")+)", text)
    assert any("quorum-fix @ $QUORUM_SOURCE#subdirectory" in command for command in commands)
    # pip's cached build of the core would look for its extras in a clone that is gone.
    assert not re.search(r"quorum-core\[.*?\] @ ", text)
    # A first-party plugin's folder would bring its dependency on the core.
    commands = [command.replace("#subdirectory=", "#") for command in commands]
    by_name = re.compile(r"(^|[\s\"'=])(quorum[\w-]*+(\[.*?\])?+(?! @ |\S*\.whl)|(\./)?plugins/)")
    assert [command for command in commands if by_name.search(command)] == []


@pytest.mark.parametrize("title", HOW_TOS)
def test_a_how_to(author, title):
    follow(HOW_TOS[title], author)


@pytest.mark.parametrize("example", ["critic-package", "org-bundle", "stage-package"])
def test_a_worked_package(author, example):
    litter = shutil.ignore_patterns("__pycache__", ".*")
    shutil.copytree(DOCS / "examples" / example, author.root, dirs_exist_ok=True, ignore=litter)
    follow((author.root / "README.md").read_text(encoding="utf-8"), author)


def test_uninstalling_a_bundle_takes_back_its_rubric_critic_and_rules(author):
    def review():
        run = author.run("quorum", "run", "services", "--format", "json").json
        (artifact,) = run["artifacts"]
        critics = [critic["name"] for critic in artifact["critics"]]
        return run["verdict"], artifact["rubric"]["name"], critics[4:], run["plugins"].keys()

    bundle = DOCS / "examples" / "org-bundle"
    shutil.copytree(bundle / "services", author.root / "services")
    author.must("pip", "install", bundle)
    assert review() == (
        "REVISE",
        "house-service",
        ["house-logging"],
        {"quorum-core", "quorum-house"},
    )
    author.must("pip", "uninstall", "--yes", "quorum-house")
    assert review() == ("PASS", "python-code", [], {"quorum-core"})
