"""The `claude` adapter: one isolated run of Claude Code for each task."""

import functools
import json
from pathlib import Path

from quorum_claude.blocks import content_blocks
from quorum_claude.connection import CREDENTIALS, NO_CACHING, connection_settings, users_variables
from quorum_claude.events import CliEvents
from quorum_claude.messages import EFFORTS, VENDOR_ENV, VENDOR_URL, Transcript
from quorum_core import (
    AgentCli,
    Answer,
    Failure,
    ModelConfig,
    Price,
    Task,
    answer_begun,
    list_price,
)

# `--safe-mode` alone still applies settings files, and runs their `apiKeyHelper`.
_WITHOUT_SET_UP = ("--safe-mode", "--restricted", "--strict-mcp-config", "--disable-slash-commands")
_ONE_ANSWER = (
    *("--print", "--no-session-persistence", "--tools", "", "--permission-mode", "dontAsk"),
    # Only this format shows which model answered, and why it stopped.
    *("--output-format", "stream-json", "--verbose", "--include-partial-messages"),
)
_SETTINGS = {
    # Otherwise `@path` in the reviewed text attaches that file, even without tools.
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
    # The default of ten takes three minutes to report a bad login.
    "CLAUDE_CODE_MAX_RETRIES": "2",
    "MAX_STRUCTURED_OUTPUT_RETRIES": "1",
    "DISABLE_AUTOUPDATER": "1",
    # After a refusal the CLI would first tell the same model to leave out what was stopped. That
    # answer could look clean. With this it asks its fallback model the original question.
    "CLAUDE_CODE_DISABLE_REFUSAL_RETRY": "1",
    # The CLI's own breakpoint ends the whole prompt, which no other task repeats.
    NO_CACHING: "1",
    # For older models it would put the name of the scratch folder before the shared prefix.
    "CLAUDE_CODE_DISABLE_ENVIRONMENT_INFO": "1",
}
# For budgets only. The cost of a finished call is the one that the CLI reports.
_ALIASES_PRICED_AS = {
    "fable": "claude-fable-5-2",
    "opus": "claude-opus-5-5",
    "sonnet": "claude-sonnet-5-5",
    "haiku": "claude-haiku-5-5",
}


class ClaudeCli(AgentCli):
    """Runs Claude Code on your login, or on `ANTHROPIC_API_KEY` if that is set.

    From `~/.claude/settings.json` it keeps only the way to the service and its models: credential
    helpers, `modelOverrides`, `switchModelsOnFlag`, and the variables for gateways, clouds, proxies
    and prompt caching. If that file does not parse, no call is made.

    The model is the one that you name to Quorum. Otherwise it is `ANTHROPIC_MODEL`, unless the
    entry has its own `base_url` or key, and otherwise the alias below. If the id names no model, as
    with a Bedrock inference profile, give the entry a `family` and a `price`.

    Anthropic's classifiers can decline a harmless security review. Claude Code may then ask its
    fallback model. Both requests count in the cost, but `--max-cost` reserves for one, so such a
    call can exceed the budget. The CLI's other retry, which tells the model to leave out what was
    stopped, is turned off, because that answer could pass for a clean review.

    `effort` is `low`, `medium`, `high`, `xhigh` or `max`. `command` names the program, as a path or
    a list. For a gateway that refuses cache breakpoints, set `DISABLE_PROMPT_CACHING=1`.
    """

    program = "claude"
    npm_package = "@anthropic-ai/claude-code"
    tested_version = "2.1.358"
    efforts = EFFORTS
    login_command = "claude auth login"
    vendor_env = VENDOR_ENV
    vendor_url = VENDOR_URL

    def price(self, model: str) -> Price | None:
        model = model.removesuffix("[1m]")
        return list_price(self.config.base_url or VENDOR_URL, _ALIASES_PRICED_AS.get(model, model))

    def caches_prompts(self, model: str) -> bool:
        return _user_caches_prompts()

    def check_login(self, scratch: Path) -> Failure | None:
        isolation = self._isolation(scratch)
        if isinstance(isolation, Failure):
            return isolation
        done = self.run(
            [*isolation, "auth", "status"], scratch=scratch, env=self._environment(scratch)
        )
        if isinstance(done, Failure):
            return done
        if done.returncode and '"loggedIn"' in done.stdout:
            return Failure("auth", "claude is not logged in")
        return self.no_answer(done) if done.returncode else None

    def ask(self, task: Task, scratch: Path, deadline: float) -> Answer | Failure:
        isolation = self._isolation(scratch)
        if isinstance(isolation, Failure):
            return isolation
        system = scratch / "system.txt"
        system.write_bytes(task.system.encode(errors="replace"))
        input_format, stdin = self._input(task)
        arguments = [
            *isolation,
            *_ONE_ANSWER,
            f"--input-format={input_format}",
            f"--model={task.model_id}",
            *("--system-prompt-file", str(system), "--json-schema", json.dumps(task.schema)),
            *(("--effort", self.effort) if self.effort else ()),
        ]
        events = CliEvents(Transcript(on_start=functools.partial(answer_begun, task)))
        done = self.run(
            arguments,
            scratch=scratch,
            env=self._environment(scratch),
            stdin=stdin,
            deadline=deadline,
            on_event=events.take,
        )
        if isinstance(done, Failure):
            return events.transcript.account_for(done)
        return events.outcome() or events.transcript.account_for(self.no_answer(done))

    def _input(self, task: Task) -> tuple[str, str]:
        """Return the format and the text of stdin. Only JSON can carry breakpoints."""
        blocks = content_blocks(task)
        has_breakpoint = "cache_control" in blocks[0] and self.caches_prompts(task.model_id)
        # The CLI looks for a command of its own at the start of the last block.
        if not has_breakpoint or blocks[-1]["text"].lstrip().startswith("/"):
            return "text", task.prompt
        message = {"type": "user", "message": {"role": "user", "content": blocks}}
        return "stream-json", json.dumps(message) + "\n"

    def _isolation(self, scratch: Path) -> list[str] | Failure:
        if not self.uses_login:
            # `--bare` never reads the stored login, which must not go to another address.
            return [*_WITHOUT_SET_UP, "--bare"]
        settings = connection_settings()
        if isinstance(settings, Failure):
            return settings
        file = scratch / "settings.json"
        file.write_text(json.dumps(settings), encoding="utf-8")
        return [*_WITHOUT_SET_UP, "--settings", str(file)]

    def _environment(self, scratch: Path) -> dict[str, str]:
        env = self.environment(without=() if self.uses_login else CREDENTIALS) | _SETTINGS
        if self.config.max_output_tokens:
            env["CLAUDE_CODE_MAX_OUTPUT_TOKENS"] = str(self.config.max_output_tokens)
        if self.effort:
            env.pop("CLAUDE_CODE_EFFORT_LEVEL", None)
        if not self.uses_login:
            env["CLAUDE_CONFIG_DIR"] = str(scratch / "config")
            env["ANTHROPIC_BASE_URL"] = self.config.base_url or VENDOR_URL
            # The CLI insists on a key even where the server wants none.
            env[VENDOR_ENV] = self.key or "none"
        return env


def pinned_model(entry: ModelConfig) -> str | None:
    """Return `ANTHROPIC_MODEL`, if the entry uses the connection that it was set for."""
    model = users_variables().get("ANTHROPIC_MODEL")
    return model if model and ClaudeCli(entry).uses_login else None


def _user_caches_prompts() -> bool:
    """There is one switch for all models, and one for each. Some gateways refuse breakpoints."""
    variables = users_variables()
    switches = [value.lower() for name, value in variables.items() if name.startswith(NO_CACHING)]
    return not any(value in ("1", "true", "yes", "on") for value in switches)
