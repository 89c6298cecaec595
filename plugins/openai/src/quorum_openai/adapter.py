"""The `openai` adapter. Only `complete` imports the SDK, which takes most of a second."""

import json
import os
from functools import cached_property

import attrs

from quorum_core import (
    Answer,
    Failure,
    ModelConfig,
    Price,
    QuorumError,
    Task,
    find_key,
    list_price,
    model_family,
)
from quorum_openai.dialect import Dialect
from quorum_openai.endpoint import VENDOR_URL, Endpoint
from quorum_openai.problems import Problem
from quorum_openai.responses import read_response

# Local servers take words such as `ollama` for a key, and an answer may rightly quote those.
_MIN_SECRET_LENGTH = 16
_EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")


class OpenAIAdapter:
    """Calls OpenAI, or any server that speaks Chat Completions.

    If a server refuses a strict JSON Schema, JSON mode is tried, and then plain text. If it refuses
    the answer's limit, a lower one is tried. `effort` is `none`, `minimal`, `low`, `medium`,
    `high`, `xhigh` or `max`, and a server that refuses it fails the call. OpenAI's models get
    `store: false`, so that a project's logging does not keep your code.

    The prompt cache is marked for OpenAI's models only, and the first critic of a file then answers
    before the others start. The cost counts cache writes, cache reads and thinking, also for
    Gemini, which leaves thinking out of its own count.

    On Azure, the model's id is the name of your deployment. If that is not the model's name, set
    `price` and `family: openai`. An address with an `api-version` names one deployment, which
    serves every depth. The key may be a Microsoft Entra ID token, which Quorum does not renew.

    The address comes from the settings alone. No redirect is followed, and no proxy is used for
    `localhost`. If `OPENAI_BASE_URL` points elsewhere and the entry has no `base_url`, nothing is
    sent.
    """

    def __init__(self, config: ModelConfig) -> None:
        if config.options.get("effort") not in (None, *_EFFORTS):
            raise QuorumError(f"Set models.{config.name}.effort to {' or '.join(_EFFORTS)}.")
        self._config = config
        self._endpoint = Endpoint.parse(config)
        self._dialects: dict[tuple[str, str], Dialect] = {}

    @cached_property
    def _key(self) -> str | None:
        return find_key(self._config, vendor_env="OPENAI_API_KEY", vendor_url=VENDOR_URL)

    def check(self) -> str | None:
        config, key = self._config, self._key
        # Whoever set this variable expects their files to go there, and not to the vendor.
        elsewhere = os.environ.get("OPENAI_BASE_URL", "").rstrip("/") not in ("", VENDOR_URL)
        if elsewhere and config.base_url is None:
            return (
                "OPENAI_BASE_URL is set, but Quorum takes the address from its settings only. "
                f"Set models.{config.name}.base_url, or unset the variable."
            )
        if key is None and config.api_key_env:
            return f"{config.api_key_env} is not set. It should hold the key for '{config.name}'."
        if key is None and self._endpoint.is_vendor:
            return f"There is no key. Set OPENAI_API_KEY, or run `quorum auth set {config.name}`."
        if key and not (key.isascii() and key.isprintable()):
            return f"The key for '{config.name}' holds a character that no key has. Copy it again."
        return None

    def family(self, model: str) -> str | None:
        return model_family(model) or ("openai" if self._endpoint.is_vendor else None)

    def price(self, model: str) -> Price | None:
        return list_price(self._endpoint.url, model)

    def caches_prompts(self, model: str) -> bool:
        return Dialect.first(self._endpoint, self._config, model).caching != "none"

    def complete(self, task: Task, deadline: float) -> Answer | Failure:
        if problem := self.check():
            return Failure("unavailable", problem)
        outcome = self._ask(task, deadline)
        if isinstance(outcome, Failure):
            return attrs.evolve(outcome, message=self._without_key(outcome.message))
        model = outcome.model and self._without_key(outcome.model)
        return attrs.evolve(outcome, text=self._without_key(outcome.text), model=model)

    def _ask(self, task: Task, deadline: float) -> Answer | Failure:
        from quorum_openai.transport import post

        # A server may refuse one schema and take the next, so each is remembered by itself.
        subject = task.model_id, json.dumps(task.schema, sort_keys=True)
        first = Dialect.first(self._endpoint, self._config, task.model_id)
        dialect = self._dialects.get(subject, first)
        while True:
            response = post(self._endpoint, self._key, dialect.request(task), deadline)
            if isinstance(response, Problem):
                return response.failure
            outcome = read_response(response, task, self._config.name)
            if not isinstance(outcome, Problem):
                break
            plainer = dialect.after(outcome)
            if plainer is None:
                return outcome.failure
            dialect = plainer
        self._dialects[subject] = dialect.for_another_prompt()
        is_cut_off = isinstance(outcome, Failure) and outcome.kind == "truncated"
        if is_cut_off and dialect.limit != first.limit:
            cause = f"the answer was cut off at {dialect.limit:,} tokens"
            remedy = "Use a model with room for longer answers, or a lower effort."
            message = f"{cause}, since the server refused a higher limit. {remedy}"
            return Failure("truncated", message, usage=outcome.usage)
        return outcome

    def _without_key(self, text: str) -> str:
        """Servers echo keys, and what they say is kept in the run folder."""
        key = self._key or ""
        return text.replace(key, "__REDACTED__") if len(key) >= _MIN_SECRET_LENGTH else text
