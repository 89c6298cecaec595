"""The `copilot` adapter: one isolated run of the Copilot CLI for each task."""

import json
import os
import re
from pathlib import Path

import attrs

from quorum_copilot.events import Session, read_usage
from quorum_copilot.login import stored_login
from quorum_core import AgentCli, Answer, Failure, Price, Task, find_program, list_price

_ONE_ANSWER = (
    # `none` is a tool that does not exist. An empty list would leave every tool on.
    *("--available-tools=none", "--agent", "quorum-critic", "--output-format", "json"),
    *("--no-custom-instructions", "--disable-builtin-mcps", "--no-ask-user", "--disallow-temp-dir"),
    *("--no-remote-export", "--no-auto-update", "--disable-client-telemetry"),
)
# The CLI has no flag for a system prompt or a schema. An agent's text is the nearest thing.
_AGENT = """---
name: quorum-critic
description: Answers one question with one JSON object
---
{system}

You have no tools. Reply once, with nothing but a JSON object that fits this JSON Schema:
{schema}
"""
_SET_UP_VARIABLES = ("COPILOT_ALLOW_ALL", "COPILOT_CUSTOM_INSTRUCTIONS_", "COPILOT_SKILLS_")
_TOKENS = ("COPILOT_GITHUB_TOKEN", "GH_TOKEN", "GITHUB_TOKEN")
_AUTO = "auto"
_PROVIDER = "COPILOT_PROVIDER_"
_NO_SUCH_MODEL = re.compile(r"Model .* is not available")
_NOT_LOGGED_IN = Failure("auth", "copilot is not logged in")


class CopilotCli(AgentCli):
    """Runs the GitHub Copilot CLI on your login, `COPILOT_GITHUB_TOKEN`, `GH_TOKEN` or
    `GITHUB_TOKEN`.

    It runs in a temporary home that holds only the login. `quorum doctor` can see that there is a
    login, but not whether it works. Copilot's own system prompt cannot be replaced, and no server
    enforces the answer's schema. The family follows the id, so `copilot:claude-opus-5.5` is Claude.

    With `copilot:auto` the report names the model that Copilot chose. Such an entry needs a `price`
    for `--max-cost`. It does not verify findings unless you give it a `family`, and then the model
    that answers decides.

    `effort` takes the values of `openai`. `command` names the program. A `base_url` cannot have a
    query. Without one, `max_output_tokens` only feeds the budget.
    """

    program = "copilot"
    npm_package = "@github/copilot"
    tested_version = "1.0.102"
    efforts = ("none", "minimal", "low", "medium", "high", "xhigh", "max")
    login_command = "copilot login"
    vendor_env = "COPILOT_GITHUB_TOKEN"
    vendor_url = "https://api.githubcopilot.com"

    def price(self, model: str) -> Price | None:
        return list_price(self.config.base_url or self.vendor_url, model)

    def check_login(self, scratch: Path) -> Failure | None:
        if "?" in (self.config.base_url or ""):
            message = (
                f"copilot cannot use the query in models.{self.config.name}.base_url. "
                "Give an address without one, or use the adapter `openai`."
            )
            return Failure("unavailable", message)
        # The CLI has no status command, so this only looks for something to log in with.
        variables = any(os.environ.get(name) for name in (*_TOKENS, f"{_PROVIDER}BASE_URL"))
        found = not self.uses_login or variables or stored_login() or find_program("gh")
        return None if found else _NOT_LOGGED_IN

    def ask(self, task: Task, scratch: Path, deadline: float) -> Answer | Failure:
        # Only another home keeps the user's hooks and MCP servers from starting, and the prompt
        # out of the user's session history.
        home, usage = scratch / "home", scratch / "usage.json"
        (home / "agents").mkdir(parents=True)
        agent = _AGENT.format(system=task.system, schema=json.dumps(task.schema))
        (home / "agents" / "quorum-critic.agent.md").write_bytes(agent.encode(errors="replace"))
        if self.uses_login:
            (home / "config.json").write_text(json.dumps(stored_login()), encoding="utf-8")
        arguments = [
            *_ONE_ANSWER,
            *(f"--model={task.model_id}", "--usage-output-file", str(usage)),
            *(("--reasoning-effort", self.effort) if self.effort else ()),
        ]
        env = self._environment() | {"COPILOT_HOME": str(home)}
        session = Session()
        done = self.run(
            arguments,
            scratch=scratch,
            env=env,
            stdin=task.prompt,
            deadline=deadline,
            on_event=session.take,
        )
        if isinstance(done, Failure):
            return done
        outcome = session.outcome(read_usage(usage))
        if outcome is None and "authentication" in done.stderr.lower():
            return Failure("auth", done.stderr.strip().partition("\n")[0])
        if outcome is None and _NO_SUCH_MODEL.search(done.stderr):
            return self._not_in_plan(task.model_id)
        if isinstance(outcome, Answer) and self._would_take_wrong_family(task, outcome):
            message = (
                f"copilot chose {outcome.model or 'a model that it did not name'}, whose family is "
                f"unknown. To accept any model, set models.{self.config.name}.tier2 to auto, "
                "and give the entry no tier1 and no family."
            )
            return Failure("error", message, usage=outcome.usage)
        # The CLI names the model that it was asked for, even when it sent another name.
        sent = env.get(f"{_PROVIDER}BASE_URL") and env.get(f"{_PROVIDER}WIRE_MODEL")
        if isinstance(outcome, Answer) and sent:
            return attrs.evolve(outcome, model=sent)
        return outcome or self.no_answer(done)

    def _not_in_plan(self, model: str) -> Failure:
        cause = f"copilot does not offer you the model {model}"
        remedy = (
            f"Name another in models.{self.config.name}.tier2, or `auto`, which is the only choice "
            "on the Free and Student plans."
        )
        return Failure("unavailable", f"{cause}. {remedy}")

    def _would_take_wrong_family(self, task: Task, answer: Answer) -> bool:
        """Whether Copilot chose an unknown model, which would count as the entry's family."""
        if task.model_id != _AUTO and answer.model in (None, task.model_id):
            return False
        assumed = self.family(task.model_id) or self.config.family
        return bool(assumed) and self.family(answer.model or "") is None

    def _environment(self) -> dict[str, str]:
        if self.uses_login:
            return self.environment(without=_SET_UP_VARIABLES)
        env = self.environment(without=(*_SET_UP_VARIABLES, *_TOKENS, _PROVIDER))
        if not self.config.base_url:
            return env | {self.vendor_env: self.key or ""}
        provider = {
            "BASE_URL": self.config.base_url,
            "API_KEY": self.key,
            "MAX_PROMPT_TOKENS": self.config.context_tokens,
            "MAX_OUTPUT_TOKENS": self.config.max_output_tokens,
        }
        env |= {f"{_PROVIDER}{name}": str(value) for name, value in provider.items() if value}
        return env | {"COPILOT_OFFLINE": "true"}
