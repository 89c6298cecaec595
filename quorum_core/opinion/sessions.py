"""Who is asking: the session, and the coding agent if there is one."""

import os

from quorum_core.errors import QuorumError
from quorum_core.system.platform import terminal_session

# Each agent's session variable comes first, then the others that mark its shell.
_VARIABLES = {
    "claude": ("CLAUDE_CODE_SESSION_ID", "CLAUDECODE"),
    "codex": ("CODEX_THREAD_ID", "CODEX_SESSION_ID", "CODEX_VERSION", "CODEX_CI", "CODEX_SANDBOX"),
    "copilot": ("COPILOT_AGENT_SESSION_ID", "COPILOT_CLI"),
}
_MAX_SESSION_LENGTH = 500


def calling_agent() -> str | None:
    """Name the agent in whose shell this runs. It is `unknown` if one agent started another."""
    found = [agent for agent, names in _VARIABLES.items() if any(map(os.environ.get, names))]
    if len(found) == 1:
        return found[0]
    return "unknown" if found or os.environ.get("AI_AGENT") else None


def current_session(given: str | None = None) -> str:
    names = ["QUORUM_SESSION", *(names[0] for names in _VARIABLES.values()), "CODEX_SESSION_ID"]
    choices = ((choice or "").strip() for choice in (given, *map(os.environ.get, names)))
    session = next(filter(None, choices), None) or terminal_session()
    if len(session) > _MAX_SESSION_LENGTH:
        raise QuorumError(f"A session's name may have at most {_MAX_SESSION_LENGTH} characters.")
    return session
