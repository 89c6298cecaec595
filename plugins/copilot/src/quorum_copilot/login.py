"""The part of the user's Copilot home that a scratch home needs."""

import json
import os
import re
from pathlib import Path

# The tokens are here only where there is no keyring. Other keys name plugins and trusted folders.
_LOGIN_KEYS = ("loggedInUsers", "lastLoggedInUser", "authTokens", "copilotTokens")


def stored_login() -> dict[str, object]:
    """Return what `copilot login` wrote, which is nothing if it never ran."""
    home = Path(os.environ.get("COPILOT_HOME") or Path.home() / ".copilot")
    try:
        text = (home / "config.json").read_text(encoding="utf-8-sig")
        config = json.loads(re.sub(r"(?m)^[ \t]*//.*", "", text))
        return {key: config[key] for key in _LOGIN_KEYS if config.get(key)}
    except (OSError, ValueError, AttributeError):
        return {}
