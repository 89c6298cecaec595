"""A Codex home that holds the user's login and provider, and nothing else.

No flag keeps out a home's AGENTS.md, or the skill that `$name` in a prompt pulls in.
"""

import json
import os
import tomllib
from pathlib import Path
from typing import Any

import attrs

# Without these, a user who is set up for another provider would find their files sent to OpenAI.
_ROUTING = ("model_provider", "model_providers", "openai_base_url", "chatgpt_base_url")


@attrs.frozen
class UserHome:
    path: Path
    config: dict[str, Any] = attrs.field(repr=False)

    @classmethod
    def read(cls, path: Path) -> "UserHome":
        """Raises OSError or ValueError if the settings exist and cannot be read."""
        try:
            return cls(path, tomllib.loads((path / "config.toml").read_text(encoding="utf-8-sig")))
        except FileNotFoundError:
            return cls(path, {})

    @property
    def has_own_provider(self) -> bool:
        return bool(self.config.get("model_provider", "openai") != "openai")

    @property
    def keyring_mode(self) -> str | None:
        """The setting under which the login is in the keyring, and tied to this home's path."""
        store = str(self.config.get("cli_auth_credentials_store", "file"))
        in_file = store == "file" or (store == "auto" and (self.path / "auth.json").is_file())
        return None if in_file or self.has_own_provider else store

    def routing(self) -> dict[str, Any]:
        return {name: self.config[name] for name in _ROUTING if name in self.config}

    def lend_login(self, home: Path) -> None:
        """Link the login. A copy would lose a refreshed token, and the old one works only once."""
        login = self.path / "auth.json"
        if login.is_file():
            try:
                os.symlink(login, home / "auth.json")
            except OSError:  # Windows allows symbolic links to few users
                os.link(login, home / "auth.json")


def assignments(settings: dict[str, Any]) -> list[str]:
    """Write settings as TOML, one to a line. A dotted name stays dotted."""
    return [f"{name}={_toml(value)}" for name, value in settings.items()]


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{_toml(key)}={_toml(inner)}" for key, inner in value.items()) + "}"
    # JSON's other values are TOML too, as long as no character becomes a surrogate pair.
    return json.dumps(value, ensure_ascii=False, default=str)
