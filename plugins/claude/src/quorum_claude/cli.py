"""The `claude` adapter: one isolated run of Claude Code for each task."""

import json
from pathlib import Path
from typing import Any

import attrs

from quorum_claude.connection import CREDENTIALS, connection_settings
from quorum_claude.messages import EFFORTS, VENDOR_ENV, VENDOR_URL, Transcript
from quorum_core import AgentCli, Answer, Failure, Price, Task, failure_kind, list_price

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
}
# For budgets only. The cost of a finished call is the one that the CLI reports.
_ALIASES_PRICED_AS = {
    "fable": "claude-fable-5-2",
    "opus": "claude-opus-5-5",
    "sonnet": "claude-sonnet-5-5",
    "haiku": "claude-haiku-5-5",
}
_LONGEST_PAUSE_SECONDS = 10


class ClaudeCli(AgentCli):
    program = "claude"
    npm_package = "@anthropic-ai/claude-code"
    tested_version = "2.1.358"
    efforts = EFFORTS
    login_command = "claude auth login"
    vendor_env = VENDOR_ENV
    vendor_url = VENDOR_URL

    def price(self, model: str) -> Price | None:
        return list_price(self.config.base_url or VENDOR_URL, _ALIASES_PRICED_AS.get(model, model))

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
        arguments = [
            *isolation,
            *_ONE_ANSWER,
            f"--model={task.model_id}",
            *("--system-prompt-file", str(system), "--json-schema", json.dumps(task.schema)),
            *(("--effort", self.effort) if self.effort else ()),
        ]
        events = _Events()
        done = self.run(
            arguments,
            scratch=scratch,
            env=self._environment(scratch),
            stdin=task.prompt,
            deadline=deadline,
            on_event=events.take,
        )
        if isinstance(done, Failure):
            return events.transcript.account_for(done)
        return events.outcome() or events.transcript.account_for(self.no_answer(done))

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


@attrs.define
class _Events:
    transcript: Transcript = attrs.field(factory=Transcript)
    submitted: object = None
    result: dict[str, Any] | None = None

    def take(self, event: dict[str, Any]) -> Failure | None:
        if event["type"] == "stream_event":
            # Left alone, the CLI pays for up to three continuations of a cut-off answer.
            return self.transcript.take(event["event"])
        if event["type"] == "assistant":
            self.transcript.model = _real_name(event["message"]) or self.transcript.model
            for block in event["message"]["content"]:
                if block.get("name") == "StructuredOutput" and self.submitted is None:
                    self.submitted = block["input"]
        elif event["type"] == "result":
            self.result = event
        elif event.get("subtype") == "api_retry" and event.get("error_status") == 429:
            pause = event["retry_delay_ms"] / 1000
            if pause > _LONGEST_PAUSE_SECONDS:
                return Failure("rate_limit", f"rate limited for {pause:.0f} s", retry_after=pause)
        return None

    def outcome(self) -> Answer | Failure | None:
        result = self.result
        if result is None:
            return None
        # The CLI makes up a cost for a model that it does not know.
        priced = all(m.get("costBasis") != "unknown" for m in result.get("modelUsage", {}).values())
        cost = result.get("total_cost_usd") if priced else None
        # An answer that strays from the schema is still an answer. The core judges it.
        off_schema = result.get("subtype") == "error_max_structured_output_retries"
        if result.get("is_error") and not (off_schema and self.submitted is not None):
            return self.transcript.account_for(_failure(result), cost)
        value = result.get("structured_output", self.submitted)
        text = result.get("result") if value is None else json.dumps(value)
        if not (text and text.strip()):
            return self.transcript.account_for(Failure("error", "the answer is empty"), cost)
        return Answer(text, model=self.transcript.model, usage=self.transcript.usage(cost))


def _real_name(message: dict[str, Any]) -> str | None:
    """The CLI puts its own remarks in messages from a model named `<synthetic>`."""
    name: str = message.get("model", "<")
    return None if name.startswith("<") else name


def _failure(result: dict[str, Any]) -> Failure:
    message = result.get("result") or " ".join(result.get("errors", ())) or "claude gave no reason"
    cause = result.get("api_error")
    if cause == "no_credential":
        return Failure("auth", "claude is not logged in")
    if cause == "connection_failed":
        return Failure("unavailable", message)
    if cause == "max_output_tokens":
        return Failure("truncated", message)
    if result.get("stop_reason") == "refusal":
        return Failure("refusal", message)
    return Failure(failure_kind(result.get("api_error_status"), message), message)
