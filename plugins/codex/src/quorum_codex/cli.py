"""The `codex` adapter: one isolated run of `codex exec` for each task."""

import json
import os
import threading
import tomllib
from pathlib import Path

from quorum_codex.events import Turn
from quorum_core import AgentCli, Answer, Failure, ModelConfig, Price, Task, list_price

_ONE_ANSWER = (
    *("--json", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only"),
    *("--ignore-user-config", "--ignore-rules"),
)
_SETTINGS: dict[str, object] = {
    "approval_policy": "never",
    "web_search": "disabled",
    "project_doc_max_bytes": 0,
    "project_root_markers": [],
    "agents.enabled": False,
    "skills.include_instructions": False,
    "skills.bundled.enabled": False,
    "include_permissions_instructions": False,
    "include_environment_context": False,
    "tools.experimental_request_user_input.enabled": False,
    "analytics.enabled": False,
    "check_for_update_on_startup": False,
}
_FEATURES_OFF = (
    *("shell_tool", "plugins", "apps", "hooks", "memories", "goals", "view_image", "sleep_tool"),
    *("image_generation", "shell_snapshot", "unbounded_connection_retries"),
    "incremental_tools",  # sends the system prompt a second time
)
# The rest of a model's tools come from its entry in the catalog.
_NO_TOOLS: dict[str, object] = {
    "tool_mode": None,
    "apply_patch_tool_type": None,
    "experimental_supported_tools": [],
    "multi_agent_version": None,
    "supports_search_tool": False,
}
_SET_UP_VARIABLES = ("CODEX_SQLITE_HOME", "CODEX_EXEC_SERVER_", "CODEX_ROLLOUT_")
_CREDENTIALS = ("CODEX_API_KEY", "CODEX_ACCESS_TOKEN", "OPENAI_")
_GATEWAY_KEY = "QUORUM_GATEWAY_KEY"


class CodexCli(AgentCli):
    program = "codex"
    npm_package = "@openai/codex"
    tested_version = "0.177.3"
    efforts = ("none", "minimal", "low", "medium", "high", "xhigh", "max")
    login_command = "codex login"
    vendor_env = "CODEX_API_KEY"
    vendor_url = "https://api.openai.com/v1"

    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        self._catalog: str | None = None
        self._refreshing = threading.Lock()
        self._login_is_fresh = False

    def price(self, model: str) -> Price | None:
        return list_price(self.config.base_url or self.vendor_url, model)

    def check_login(self, scratch: Path) -> Failure | None:
        env, settings = self._connect(scratch)
        if failure := self._load_catalog(scratch, env, None):
            return failure
        if self.key or not self.uses_login or env.get("CODEX_ACCESS_TOKEN"):
            return None
        done = self.run([*_overrides(settings), "login", "status"], scratch=scratch, env=env)
        if isinstance(done, Failure):
            return done
        return Failure("auth", "codex is not logged in") if done.returncode else None

    def ask(self, task: Task, scratch: Path, deadline: float) -> Answer | Failure:
        env, settings = self._connect(scratch)
        if failure := self._load_catalog(scratch, env, deadline):
            return failure
        self._refresh_login(scratch, env, settings, deadline)
        files = {"system": task.system, "schema": json.dumps(task.schema), "catalog": self._catalog}
        for name, text in files.items():
            (scratch / name).write_bytes(str(text).encode(errors="replace"))
        settings |= _SETTINGS | {
            "model_instructions_file": str(scratch / "system"),
            "model_catalog_json": str(scratch / "catalog"),
            # The CLI's default for its everyday model is `low`, which suits quick edits.
            "model_reasoning_effort": self.effort or "medium",
        }
        arguments = [
            *_overrides(settings),
            *(f"--disable={feature}" for feature in _FEATURES_OFF),
            *("exec", *_ONE_ANSWER, f"--model={task.model_id}"),
            *("--output-schema", str(scratch / "schema"), "-"),
        ]
        turn = Turn()
        done = self.run(
            arguments,
            scratch=scratch,
            env=env,
            stdin=task.prompt,
            deadline=deadline,
            on_event=turn.take,
        )
        return done if isinstance(done, Failure) else turn.outcome() or self.no_answer(done)

    def _refresh_login(
        self, scratch: Path, env: dict[str, str], settings: dict[str, object], deadline: float
    ) -> None:
        """Keep parallel calls from each spending the same single-use refresh token.

        Listing the models is free, and renews an expired login. If it fails, the call says why.
        """
        with self._refreshing:
            if self.uses_login and not self.key and not self._login_is_fresh:
                arguments = [*_overrides(settings | _SETTINGS), "debug", "models"]
                self.run(arguments, scratch=scratch, env=env, deadline=deadline)
                self._login_is_fresh = True

    def _load_catalog(
        self, scratch: Path, env: dict[str, str], deadline: float | None
    ) -> Failure | None:
        if self._catalog is not None:
            return None
        arguments = ["debug", "models", "--bundled"]
        done = self.run(arguments, scratch=scratch, env=env, deadline=deadline)
        if isinstance(done, Failure):
            return done
        try:
            catalog = json.loads(done.stdout)
            models = [model | _NO_TOOLS for model in catalog["models"]]
        except (ValueError, LookupError, TypeError):
            return self.no_answer(done)
        self._catalog = json.dumps(catalog | {"models": models})
        return None

    def _connect(self, scratch: Path) -> tuple[dict[str, str], dict[str, object]]:
        """Give the variables and settings for a home that holds nothing but the credentials.

        No flag keeps out the home's AGENTS.md, or the skill that `$name` in a prompt pulls in.
        """
        env = self.environment(
            without=(*_SET_UP_VARIABLES, *(() if self.uses_login else _CREDENTIALS))
        )
        real = Path(env.get("CODEX_HOME") or Path.home() / ".codex").absolute()
        home = scratch / "home"
        home.mkdir()
        if self.uses_login and not self.key and not _lend_login(real, home):
            # A login in the keyring is filed under the path of its home, so that has to stay.
            store = _credentials_store(real)
            if store != "file" or (real / "auth.json").exists():
                return env | {"CODEX_HOME": str(real)}, {"cli_auth_credentials_store": store}
        env |= {"HOME": str(home), "USERPROFILE": str(home), "CODEX_HOME": str(home)}
        if not self.config.base_url:
            return env | ({self.vendor_env: self.key} if self.key else {}), {}
        provider: dict[str, object] = {
            "name": "gateway",
            "base_url": self.config.base_url,
            "wire_api": "responses",
            "request_max_retries": 2,
            "stream_max_retries": 0,
        }
        if self.key:
            env[_GATEWAY_KEY], provider["env_key"] = self.key, _GATEWAY_KEY
        settings = {f"model_providers.quorum.{name}": value for name, value in provider.items()}
        return env, settings | {"model_provider": "quorum"}


def _lend_login(real: Path, home: Path) -> bool:
    """Link the login. A copy would lose a refreshed token, and the old one works only once."""
    login = real / "auth.json"
    if not login.is_file() or _credentials_store(real) == "keyring":
        return False
    for link in (os.symlink, os.link):  # Windows allows symbolic links to few users
        try:
            link(login, home / "auth.json")
        except OSError:
            continue
        return True
    return False


def _credentials_store(home: Path) -> str:
    try:
        config = tomllib.loads((home / "config.toml").read_text(encoding="utf-8-sig"))
    except (OSError, ValueError):
        return "file"
    return str(config.get("cli_auth_credentials_store", "file"))


def _overrides(settings: dict[str, object]) -> list[str]:
    # JSON's strings, numbers and booleans are TOML too, as long as nothing is a surrogate pair.
    return [f"--config={k}={json.dumps(v, ensure_ascii=False)}" for k, v in settings.items()]
