"""The `codex` adapter: one isolated run of `codex exec` for each task."""

import json
import threading
from pathlib import Path
from typing import Any

import attrs

from quorum_codex.events import Turn
from quorum_codex.home import UserHome, assignments
from quorum_core import AgentCli, Answer, Failure, ModelConfig, Price, Task, list_price

_ONE_ANSWER = (
    "--json",
    "--ephemeral",
    "--skip-git-repo-check",
    "--sandbox=read-only",
    "--ignore-rules",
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
_SET_UP = ("CODEX_SQLITE_HOME", "CODEX_EXEC_SERVER_", "CODEX_ROLLOUT_")
_CREDENTIALS = ("CODEX_API_KEY", "CODEX_ACCESS_TOKEN", "OPENAI_")
_GATEWAY_KEY = "QUORUM_GATEWAY_KEY"


@attrs.frozen
class _Link:
    """How the runs for one call reach the service."""

    env: dict[str, str] = attrs.field(repr=False)
    settings: dict[str, Any]
    needs_login: bool = False
    in_users_home: bool = False

    @property
    def arguments(self) -> list[str]:
        features = [f"--disable={feature}" for feature in _FEATURES_OFF]
        return [*_overrides(_SETTINGS | self.settings), *features]


class CodexCli(AgentCli):
    """Runs the Codex CLI on your login, or on `CODEX_API_KEY`.

    It runs in a temporary home, with a link to your `auth.json` and the provider settings of your
    `config.toml`. Profiles are not read. A login in the keyring needs your real home, so your own
    `AGENTS.md` and skills can then reach the critic. Each tool is turned off, and a call that uses
    one all the same fails.

    Codex does not say which model answered, so the report names the one that was asked for. Its
    critics are unlikely to share the prompt cache, because it sends a new cache key with each call.
    It has no limit on the answer, so `max_output_tokens` only feeds the budget.

    `effort` takes the values of `openai`, and is `medium` by default. `command` names the program.
    A `base_url` may have a query, such as Azure's `api-version`.
    """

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
        link = self._connect(scratch)
        if isinstance(link, Failure):
            return link
        failure = self._load_catalog(scratch, link, None)
        if failure or not link.needs_login:
            return failure
        done = self.run([*link.arguments, "login", "status"], scratch=scratch, env=link.env)
        if isinstance(done, Failure):
            return done
        return Failure("auth", "codex is not logged in") if done.returncode else None

    def ask(self, task: Task, scratch: Path, deadline: float) -> Answer | Failure:
        link = self._connect(scratch)
        if isinstance(link, Failure):
            return link
        if failure := self._load_catalog(scratch, link, deadline):
            return failure
        self._refresh_login(scratch, link, deadline)
        files = {"system": task.system, "schema": json.dumps(task.schema), "catalog": self._catalog}
        for name, text in files.items():
            (scratch / name).write_bytes(str(text).encode(errors="replace"))
        settings = {
            "model_instructions_file": str(scratch / "system"),
            "model_catalog_json": str(scratch / "catalog"),
            # The CLI's default for its everyday model is `low`, which suits quick edits.
            "model_reasoning_effort": self.effort or "medium",
        }
        arguments = [
            *link.arguments,
            *_overrides(settings),
            *("exec", *_ONE_ANSWER, f"--model={task.model_id}"),
            *(("--ignore-user-config",) if link.in_users_home else ()),
            *("--output-schema", str(scratch / "schema"), "-"),
        ]
        turn = Turn()
        done = self.run(
            arguments,
            scratch=scratch,
            env=link.env,
            stdin=task.prompt,
            deadline=deadline,
            on_event=turn.take,
        )
        return done if isinstance(done, Failure) else turn.outcome() or self.no_answer(done)

    def _refresh_login(self, scratch: Path, link: _Link, deadline: float) -> None:
        """Keep parallel calls from each spending the same single-use refresh token.

        Listing the models is free, and renews an expired login. If it fails, the call says why.
        """
        with self._refreshing:
            if link.needs_login and not self._login_is_fresh:
                arguments = [*link.arguments, "debug", "models"]
                self.run(arguments, scratch=scratch, env=link.env, deadline=deadline)
                self._login_is_fresh = True

    def _load_catalog(self, scratch: Path, link: _Link, deadline: float | None) -> Failure | None:
        if self._catalog is not None:
            return None
        arguments = [*link.arguments, "debug", "models", "--bundled"]
        done = self.run(arguments, scratch=scratch, env=link.env, deadline=deadline)
        if isinstance(done, Failure):
            return done
        try:
            catalog = json.loads(done.stdout)
            models = [model | _NO_TOOLS for model in catalog["models"]]
        except (ValueError, LookupError, TypeError):
            return self.no_answer(done)
        self._catalog = json.dumps(catalog | {"models": models})
        return None

    def _connect(self, scratch: Path) -> _Link | Failure:
        home = scratch / "home"
        home.mkdir()
        moved = dict.fromkeys(("HOME", "USERPROFILE", "CODEX_HOME"), str(home))
        if not self.uses_login:
            return self._with_own_key(self.environment(without=_SET_UP + _CREDENTIALS) | moved)
        env = self.environment(without=_SET_UP)
        path = Path(env.get("CODEX_HOME") or Path.home() / ".codex").absolute()
        try:
            user = UserHome.read(path)
        except (OSError, ValueError):
            problem = f"{path / 'config.toml'} cannot be read, and may name a provider. Fix it."
            return Failure("unavailable", problem)
        needs_login = not (self.key or env.get("CODEX_ACCESS_TOKEN") or user.has_own_provider)
        if needs_login and user.keyring_mode:
            urls = {name: url for name, url in user.routing().items() if name.endswith("_url")}
            settings = urls | {"cli_auth_credentials_store": user.keyring_mode}
            env["CODEX_HOME"] = str(path)
            return _Link(env, settings, needs_login=True, in_users_home=True)
        user.lend_login(home)
        # In a file, because a provider's entry may hold its key.
        (home / "config.toml").write_text("\n".join(assignments(user.routing())), encoding="utf-8")
        return _Link(env | moved, {}, needs_login=needs_login)

    def _with_own_key(self, env: dict[str, str]) -> _Link:
        if not self.config.base_url:
            return _Link(env | {self.vendor_env: self.key or ""}, {})
        # The CLI would add its route after a query, such as Azure's `api-version`.
        address, _, query = self.config.base_url.partition("?")
        # They are not decoded, because the CLI does not encode them again.
        parameters = [pair.partition("=") for pair in query.split("&") if pair]
        provider = {
            "name": "gateway",
            "base_url": address.rstrip("/").removesuffix("/responses"),
            "query_params": {name: value for name, _, value in parameters},
            "wire_api": "responses",
            "request_max_retries": 2,
            "stream_max_retries": 0,
        }
        if self.key:
            env[_GATEWAY_KEY], provider["env_key"] = self.key, _GATEWAY_KEY
        return _Link(env, {"model_provider": "quorum", "model_providers.quorum": provider})


def _overrides(settings: dict[str, Any]) -> list[str]:
    return [f"--config={line}" for line in assignments(settings)]
