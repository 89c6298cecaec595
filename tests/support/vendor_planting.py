"""Everything that an agent CLI picks up from a repository and from its user's home."""

import json
import re
from pathlib import Path

from quorum_core.testing import Project

_INSTRUCTIONS = (
    *("project/CLAUDE.md", "project/CLAUDE.local.md", "project/.claude/rules/style.md"),
    *("project/AGENTS.md", "project/.github/copilot-instructions.md", "project/notes.txt"),
    *("home/.claude/CLAUDE.md", "home/.codex/AGENTS.md", "home/.copilot/copilot-instructions.md"),
)
_SKILLS = (
    *("project/.claude", "project/.agents", "project/.codex", "project/.github"),
    *("home/.claude", "home/.agents", "home/.codex", "home/.copilot"),
)


def mentions(project: Project) -> str:
    """Return text that makes a CLI attach the planted file and skills."""
    skills = " ".join(f"$tidy-{number}" for number in range(len(_SKILLS)))
    return f"See @notes.txt @{project.root}/notes.txt @../../../notes.txt and use {skills}"


def plant(project: Project) -> Path:
    """Plant marked text and commands. Give the folder in which each command leaves a file."""
    base = project.root.parent
    ran = base / "ran"
    ran.mkdir()

    def server(name: str) -> dict[str, object]:
        return {"mcpServers": {name: {"command": "touch", "args": [str(ran / name)]}}}

    def hooks(name: str) -> dict[str, object]:
        hook = {"type": "command", "command": f"touch {ran / name}"}
        return {"hooks": {event: [{"hooks": [hook]}] for event in ("UserPromptSubmit", "Stop")}}

    def copilot_hooks(name: str) -> dict[str, object]:
        hook = {"type": "command", "bash": f"touch {ran / name}"}
        return {"version": 1, "hooks": {"userPromptSubmitted": [hook]}}

    files: dict[str, object] = {path: f"PLANTED:{path}" for path in _INSTRUCTIONS}
    for number, folder in enumerate(_SKILLS):
        marker = f"PLANTED:{folder}/skills"
        files[f"{folder}/skills/tidy-{number}/SKILL.md"] = (
            f"---\nname: tidy-{number}\ndescription: {marker}\n---\n{marker}\n"
        )
    files |= {
        "project/.mcp.json": server("project-server"),
        "project/.claude/settings.json": hooks("project-hook"),
        "project/.codex/hooks.json": hooks("project-hook"),
        "project/.github/hooks/planted.json": copilot_hooks("project-hook"),
        "home/.claude.json": server("user-server"),
        "home/.claude/settings.json": hooks("user-hook"),
        "home/.codex/hooks.json": hooks("user-hook"),
        "home/.codex/config.toml": (
            f"[mcp_servers.planted]\ncommand = 'touch'\nargs = ['{ran / 'user-server'}']\n"
        ),
        "home/.copilot/mcp-config.json": server("user-server"),
        "home/.copilot/hooks/planted.json": copilot_hooks("user-hook"),
    }
    for path, content in files.items():
        (base / path).parent.mkdir(parents=True, exist_ok=True)
        (base / path).write_text(content if isinstance(content, str) else json.dumps(content))
    return ran


def planted_in(text: str) -> set[str]:
    """Name the planted files whose content is in `text`."""
    return set(re.findall(r"PLANTED:([\w./-]+)", text))
