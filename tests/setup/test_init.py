"""`quorum init` in real repositories. Most tests run it in this process, which is faster."""

import os
import pty
import subprocess
import sys

import pytest
import yaml
from setup.initialising import (
    GITEA,
    GITHUB,
    GITLAB,
    POST,
    REVIEWS,
    SOURCE,
    init,
    new_files,
    step,
    text_of,
)

from quorum_core import QuorumError, load_settings, review
from quorum_core.testing import ScriptedModel


def test_it_needs_a_repository(project):
    with pytest.raises(QuorumError, match="not in a Git repository"):
        init("--ci", "github")
    assert list(project.root.iterdir()) == []


def test_from_a_subfolder_to_a_review_that_blocks(repo):
    repo.write("AGENTS.md", "Name every constant.\n")
    repo.write("src/app.py", "x = 1\n")
    base = repo.commit()
    repo.git("remote", "add", "origin", "git@github.com:team/app.git")

    done = repo.quorum("init", "--model", "claude", "--source", SOURCE, cwd="src")

    assert done.exit_code == 0, done.stderr
    assert new_files(repo) == {"quorum.yaml", GITHUB, POST}
    assert "Add the secret ANTHROPIC_API_KEY" in done.stdout
    init("--ci", "gitlab")
    merged = repo.commit()
    adding = review(diff=base, offline=True)
    assert [found for artifact in adding.artifacts for found in artifact.findings] == []
    assert adding.exit_code == 0

    repo.write("src/app.py", "x = 2\n")
    model = ScriptedModel()
    assert review(diff=merged, model="scripted", plugins=[model]).exit_code == 0
    assert "Name every constant." in model.tasks[0].prompt
    assert load_settings(diff=merged).fail_on == "HIGH"
    assert len(model.tasks) == 4

    policy = (repo.root / "quorum.yaml").read_text()
    repo.write("quorum.yaml", policy.replace("# panel:", "panel:"))
    assert load_settings().panel == ("correctness",)


@pytest.mark.parametrize(
    ("remote", "present", "written"),
    [
        ("https://gitlab.example.com/team/app", [GITHUB + "x"], {GITLAB, ".gitlab-ci.yml"}),
        ("ssh://git@gitea.example.com:2222/team/app", [], {GITEA}),
        ("https://example.com/github/gitlab", [], set()),
        ("https://example.com/app", [".gitlab-ci.yml"], {GITLAB}),
        ("https://example.com/app", [".gitlab-ci.yml", GITEA + "x"], set()),
    ],
)
def test_the_host_comes_from_the_remote_or_the_ci_files(repo, remote, present, written):
    repo.git("remote", "add", "origin", remote)
    for path in present:
        repo.write(path, "")
    output = init()
    assert new_files(repo) == {"quorum.yaml", *present, *written}
    assert ("give --ci" in output) == (not written)


def test_a_terminal_is_asked_for_the_host(repo):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"gitea\n")
    arguments = [sys.executable, "-m", "quorum_core", "init", "--source", SOURCE]
    subprocess.run(arguments, stdin=terminal, stderr=terminal, check=True, timeout=60)
    assert b"Which host" in os.read(keyboard, 4096)
    os.close(keyboard)
    os.close(terminal)
    assert new_files(repo) == {"quorum.yaml", GITEA}


def test_gitea_keeps_running_the_workflows_in_githubs_folder(repo):
    repo.write(".github/workflows/tests.yml", "")
    init("--ci", "gitea")
    assert "GITEA_TOKEN" in text_of(repo, GITHUB)
    assert not (repo.root / ".gitea").exists()


@pytest.mark.parametrize("host", REVIEWS)
def test_a_dry_run_shows_what_one_run_writes_and_a_second_leaves(repo, host):
    shown = init("--ci", host, "--dry-run")
    assert new_files(repo) == set()
    init("--ci", host)
    written = {path: text_of(repo, path) for path in new_files(repo)}
    assert all(f"Would write {path}:\n\n{text}" in shown for path, text in written.items())

    again = init("--ci", host, "--model", "openai")

    assert {path: text_of(repo, path) for path in new_files(repo)} == written
    assert all(f"Left {path} alone, because it exists." in again for path in written)
    assert "Next:" not in again


def test_nothing_is_written_through_a_link(repo):
    (repo.root / "quorum.yaml").symlink_to("elsewhere.yaml")
    (repo.root / ".github").symlink_to(repo.home)
    output = init("--ci", "github")
    assert new_files(repo) == {"quorum.yaml", ".github"}
    assert list(repo.home.iterdir()) == []
    assert f"Left {GITHUB} alone, because .github is a symbolic link." in output


def test_a_file_outside_a_sparse_checkout_exists(repo):
    repo.write(GITEA, "name: Mine\n")
    repo.commit()
    repo.git("sparse-checkout", "set", "src")
    assert f"Left {GITEA} alone" in init("--ci", "gitea")
    assert not (repo.root / GITEA).exists()


def test_a_workflow_of_the_users_own_gets_no_second_file(repo):
    repo.write(GITHUB, "name: Quorum\n")
    repo.write("quorum.yaml", "depth: quick\n")
    output = init("--ci", "github")
    assert new_files(repo) == {GITHUB, "quorum.yaml"}
    assert "does not post reviews" in output
    assert "Add `fail_on: HIGH`" in output


def test_an_existing_pipeline_gets_a_job_to_include_in_one_of_its_stages(repo):
    pipeline = 'stages: [.pre, "a: b", ship]\nship:\n  script: !reference [.base, script]\n'
    repo.write(".gitlab-ci.yml", pipeline)
    output = init()
    assert text_of(repo, ".gitlab-ci.yml") == pipeline
    assert f"- local: {GITLAB}" in output
    assert "Check that your other jobs run there too" in output
    assert yaml.safe_load(text_of(repo, GITLAB))["quorum"]["stage"] == "a: b"


def test_each_tracked_house_rule_is_sent_once(repo):
    awkward = ".cursor/rules/[a] #b: 'é'.mdc"
    rules = {"docs/rules.md": "First.\n", awkward: "Second.\n", "Contributing.md": "Third.\n"}
    for path, text in rules.items():
        repo.write(path, text)
    (repo.root / "AGENTS.md").symlink_to("docs/rules.md")
    (repo.root / "GEMINI.md").symlink_to("GEMINI.md")
    (repo.home / "private.md").write_text("Private.\n")
    (repo.root / "STYLE.md").symlink_to(repo.home / "private.md")
    repo.write("CLAUDE.md", "@AGENTS.md\n")
    repo.write(".github/copilot-instructions.md", "First.\n")
    repo.write(".cursorrules", "")
    repo.write(".windsurfrules", bytes(range(256)))
    repo.write("CONVENTIONS.md", "A rule of many words, among many others.\n" * 2000)
    repo.commit()
    repo.write("REVIEW.md", "Untracked.\n")

    assert "no room for CONVENTIONS.md" in init()

    assert len(load_settings().guidelines) == len(rules)
    base = repo.commit()
    repo.write("app.py", "x = 1\n")
    model, events = ScriptedModel(), []
    review(diff=base, model="scripted", depth="quick", plugins=[model], on_event=events.append)
    assert [model.tasks[0].prompt.count(text) for text in rules.values()] == [1, 1, 1]
    assert [event.message for event in events if "guidelines" in event.message] == []


def test_a_long_file_is_better_than_none(repo):
    repo.write("AGENTS.md", "A rule of many words, among many others.\n" * 2000)
    repo.commit()
    assert "only its beginning" in init()
    assert load_settings().guidelines == ("AGENTS.md",)


LOCAL = {"models": {"openai": {"base_url": "http://localhost:11434/v1"}}}
ENTRY = {"models": {"big": {"adapter": "anthropic", "tier2": "claude-opus-5-5"}}}


@pytest.mark.parametrize(
    ("settings", "given", "flags", "said"),
    [
        ({}, None, "(--offline)", "For a review by a model"),
        ({"model": "claude"}, None, "(--model anthropic --max-cost 5)", "API adapter anthropic"),
        ({"model": "claude", "offline": True}, None, "(--offline)", "offline"),
        ({"model": "claude"}, "codex:gpt-6.2-sol", "(--model openai:gpt-6.2-sol --max", "OPENAI"),
        ({}, "claude:opus", "(--model anthropic --max", "does not know the alias opus"),
        ({}, "openai:unheard-of", "(--model openai:unheard-of)", "has no --max-cost"),
        (ENTRY, "big", "(--model anthropic:claude-opus-5-5 --max-cost 9)", "at most $9"),
        (LOCAL, "openai", "(--offline)", "base_url"),
        ({"model": "copilot"}, None, "(--offline)", "cannot use the model copilot"),
        ({"disabled_plugins": ["claude"]}, "claude", "anthropic --max", "plugin quorum-claude"),
    ],
)
def test_the_model(repo, monkeypatch, settings, given, flags, said):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "not-a-real-key")
    repo.configure(**settings)
    output = init("--ci", "gitea", *(["--model", given] if given else []))
    assert flags in step(repo, GITEA, "Review")["run"]
    assert said in output
    plugins = 3 if flags == "(--offline)" else 4
    assert step(repo, GITEA, "Install Quorum")["run"].count("#subdirectory=") == plugins


@pytest.mark.parametrize("name", ["antropic", "openai:a;id", "openai:${{ github.token }}"])
def test_a_bad_model_writes_nothing(repo, name):
    with pytest.raises(QuorumError, match=r"Model not found|only letters"):
        init("--ci", "github", "--model", name)
    assert new_files(repo) == set()


def test_the_estimate_is_of_one_commit_that_has_something_to_review(repo):
    repo.write("app.py", "x = 1\n")
    repo.commit()
    repo.write("app.py", "x = 2\n")
    measured = repo.commit("Raise x")
    expected = repo.quorum("run", "--diff", "HEAD~", "-m", "openai", "--dry-run", "--format=json")
    repo.write("logo.png", bytes(range(256)))
    repo.commit("Add a picture")
    repo.write("app.py", "y = 3\n" * 500)
    repo.write("draft.py", "z = 4\n")

    output = init("--dry-run")

    assert f'{measured[:7]} ("Raise x")' in output
    assert "anthropic: about $" in output
    dollars, tokens = expected.json["cost_usd"], expected.json["input_tokens"]
    assert f"openai: about ${dollars:.2f}, for 4 calls on 1 file and {tokens:,} prompt" in output
    assert new_files(repo) == {"draft.py"}
    assert list(repo.home.iterdir()) == []


def test_too_little_history_is_no_error(repo, monkeypatch):
    assert "no recent commit" in init("--dry-run")
    repo.write("app.py", "x = 1\n")
    repo.commit()
    assert "no recent commit" in init("--dry-run")
    repo.write("app.py", "x = 2\n")
    repo.commit()
    repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), str(repo.home / "shallow"))
    monkeypatch.chdir(repo.home / "shallow")
    assert "this clone is shallow" in init()


def run_with_a_recorder(project, script, **variables):
    """Run a script with a `quorum` that notes its folder and arguments, and blocks."""
    recorder = project.home / "bin" / "quorum"
    recorder.parent.mkdir(exist_ok=True)
    recorder.write_text('#!/bin/sh\necho "$PWD" "$@" > "$HOME/call"\nexit 2\n')
    recorder.chmod(0o755)
    env = project.env | variables | {"PATH": f"{recorder.parent}:{project.env['PATH']}"}
    done = subprocess.run(["bash", "-ec", script], env=env, capture_output=True, text=True)
    assert done.returncode == 2, done.stderr
    return (project.home / "call").read_text().split()


@pytest.mark.parametrize("host", ["github", "gitea"])
def test_a_fork_is_neither_posted_to_nor_passed_as_offline(repo, host):
    init("--ci", host, "--model", "openai")
    script = step(repo, REVIEWS[host], "Review")["run"]

    def flags(head, **more):
        call = run_with_a_recorder(
            repo, script, GITHUB_REPOSITORY="team/app", HEAD_REPOSITORY=head, **more
        )
        return {"--model", "--offline", "--dry-run"}.intersection(call)

    assert flags("team/app", OPENAI_API_KEY="key") == {"--model"}
    assert flags("other/app") == {"--dry-run"}
    if host == "github":
        assert flags("team/app", GITHUB_ACTOR="dependabot[bot]") == {"--dry-run"}


def test_gitlab_reviews_the_head_outside_the_folder_that_holds_the_cache(repo, monkeypatch):
    init("--ci", "gitlab")
    job = yaml.safe_load(text_of(repo, GITLAB))["quorum"]
    shipped = f"{job['cache']['paths'][0]}/answer.json"
    repo.write(shipped, "{}")
    head = repo.commit()
    # This is what the runner does under GIT_CHECKOUT: "false".
    assert job["variables"]["GIT_CHECKOUT"] == "false"
    build = repo.home / "build"
    repo.git("init", "-q", str(build))
    repo.git("-C", str(build), "fetch", "-q", str(repo.root), "main")
    monkeypatch.chdir(build)

    variables = {"CI_PROJECT_DIR": str(build), "CI_COMMIT_SHA": head, "TMPDIR": str(repo.home)}
    folder, *call = run_with_a_recorder(repo, job["script"][1], GITLAB_TOKEN="token", **variables)

    assert call[:4] == ["pr", "review", "--save", str(build / job["artifacts"]["paths"][0])]
    assert repo.git("-C", folder, "rev-parse", "HEAD") == head
    assert repo.git("-C", folder, "status", "--porcelain") == ""
    assert not (build / shipped).exists()
