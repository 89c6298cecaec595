import json
import re
import shlex
import subprocess

import click
import pytest
import skills_ref

from quorum_core.cli.main import quorum

SKILLS = ("quorum", "seek-verdict")
THEIR_HOOK = {"type": "command", "command": "notify-send prompt"}


def install(project, *flags, **options):
    done = project.quorum("skills", "install", "--format", "json", *flags, **options)
    assert done.exit_code == 0, done.stderr
    return done.json


def files(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def test_install_can_be_previewed_repeated_and_undone(project):
    preview = install(project, "--dry-run")
    assert files(project.home) == {}
    assert install(project)["files"] == preview["files"]
    installed = files(project.home)
    assert set(installed) == {
        *(f"{folder}/skills/{s}/SKILL.md" for folder in (".claude", ".agents") for s in SKILLS),
        ".claude/settings.json",
        ".codex/hooks.json",
        ".copilot/hooks/quorum.json",
    }
    assert any("Codex" in note and "trust" in note for note in preview["notes"])
    assert {file["action"] for file in install(project)["files"]} == {"keep"}
    assert files(project.home) == installed
    install(project, "--remove")
    assert files(project.home) == {}


def test_both_skills_are_valid_and_their_commands_exist(project):
    install(project, "--agent", "claude")
    for skill in SKILLS:
        folder = project.home / ".claude" / "skills" / skill
        assert skills_ref.validate(folder) == []
        lines = re.findall(r"(?m)(?:^|`)QUORUM ([a-z][^`\n]*)", (folder / "SKILL.md").read_text())
        assert len(lines) >= 4
        for words in map(shlex.split, lines):
            command = quorum
            while isinstance(command, click.Group):
                command = command.get_command(click.Context(command), words.pop(0))
            known = {flag for parameter in command.params for flag in parameter.opts}
            assert {word for word in words if word.startswith("--")} <= known


def test_the_hook_needs_no_path_and_runs_nothing_from_the_tree(project):
    project.write("quorum_core/__init__.py", "raise SystemExit(9)")
    install(project, "--agent", "claude")
    hooks = json.loads((project.home / ".claude" / "settings.json").read_text())["hooks"]
    done = subprocess.run(
        hooks["UserPromptSubmit"][0]["hooks"][0]["command"],
        shell=True,
        input=json.dumps({"session_id": "s", "cwd": str(project.root), "prompt": "Hello"}),
        env=project.env | {"PATH": "/nowhere"},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout) == (0, "")


@pytest.mark.parametrize(
    ("encoding", "indent", "line_end"),
    [("utf-8", 2, "\n"), ("utf-8-sig", "\t", "\r\n"), ("utf-16", 4, "\r\n")],
)
def test_other_settings_survive_with_their_layout(project, encoding, indent, line_end):
    theirs = {"theme": "café", "hooks": {"UserPromptSubmit": [{"hooks": [THEIR_HOOK]}], "Stop": []}}
    text = (json.dumps(theirs, indent=indent, ensure_ascii=False) + "\n").replace("\n", line_end)
    real = put(project.home / "dotfiles.json", text.encode(encoding))
    real.chmod(0o600)
    settings = project.home / ".claude" / "settings.json"
    settings.parent.mkdir()
    settings.symlink_to(real)
    install(project, "--agent", "claude")
    assert len(json.loads(real.read_text())["hooks"]["UserPromptSubmit"]) == 2
    install(project, "--agent", "claude", "--remove")
    assert real.read_bytes() == text.encode()
    assert (settings.is_symlink(), real.stat().st_mode & 0o777) == (True, 0o600)


def test_an_older_install_is_replaced(project):
    old = {"type": "command", "command": "'/old env/python' -P -m quorum_core hook user-prompt"}
    group = {"hooks": {"UserPromptSubmit": [{"hooks": [old, THEIR_HOOK]}]}}
    path = put(project.home / ".codex" / "hooks.json", json.dumps(group))
    install(project, "--agent", "codex")
    theirs, ours = json.loads(path.read_text())["hooks"]["UserPromptSubmit"]
    assert theirs == {"hooks": [THEIR_HOOK]}
    assert "old env" not in ours["hooks"][0]["command"]


@pytest.mark.parametrize(
    ("path", "content"),
    [
        (".codex/hooks.json", '{"hooks": '),
        (".claude/settings.json", "[]"),
        (".claude/settings.json", '{"hooks": []}'),
        (".claude/settings.json", '{"hooks": {"UserPromptSubmit": {}}}'),
        (".agents/skills/seek-verdict/SKILL.md", "---\nname: seek-verdict\n---\nAnother tool's."),
    ],
)
def test_a_damaged_file_or_a_foreign_skill_stops_everything(project, path, content):
    put(project.home / path, content)
    done = project.quorum("skills", "install")
    assert done.exit_code == 1
    assert path in done.stderr
    assert "Nothing was changed" in done.stderr
    assert files(project.home) == {path: content.encode()}


def test_an_edited_skill_is_kept_but_one_that_was_only_saved_again_is_not(project):
    install(project, "--agent", "claude")
    edited, saved = (project.home / ".claude" / "skills" / name / "SKILL.md" for name in SKILLS)
    put(edited, edited.read_text().replace("supervisor", "chair"))
    put(saved, saved.read_text().rstrip().replace("\n", " \r\n").encode("utf-8-sig"))
    assert project.quorum("skills", "install", "--agent", "claude").exit_code == 1
    install(project, "--agent", "claude", "--remove")
    assert set(files(project.home)) == {".claude/skills/quorum/SKILL.md"}


def test_shared_skills_stay_until_their_last_agent_goes(project):
    install(project, "--agent", "codex", "--agent", "copilot")
    install(project, "--agent", "codex", "--remove")
    assert len(files(project.home / ".agents")) == 2
    install(project, "--agent", "copilot", "--remove")
    assert files(project.home) == {}


def test_an_agents_own_folder_is_honoured(project):
    install(project, "--agent", "codex", env={"CODEX_HOME": str(project.home / "elsewhere")})
    assert set(files(project.home / "elsewhere")) == {"hooks.json"}


def test_a_project_install_goes_to_the_root_and_stays_inside(project):
    project.write("src/a.py", "")
    project.commit()
    install(project, "--project", "--agent", "claude", cwd="src")
    assert {".claude/settings.local.json", ".claude/skills/quorum/SKILL.md"} < set(
        files(project.root)
    )
    (project.root / ".codex").symlink_to(project.home)
    assert "leaves the project" in project.quorum("skills", "install", "--project").stderr
    assert files(project.home) == {}
