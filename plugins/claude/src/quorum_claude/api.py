"""The `anthropic` adapter: the Messages API, with the shared prefix cached."""

import functools
import os
import re
from typing import Any

import attrs

from quorum_claude.blocks import content_blocks
from quorum_claude.messages import EFFORTS, VENDOR_ENV, VENDOR_URL, Transcript
from quorum_core import (
    Answer,
    Failure,
    ModelConfig,
    Price,
    QuorumError,
    Task,
    answer_begun,
    find_key,
    list_price,
    model_family,
)

_OVER_THE_CAP = re.compile(r"max_tokens: \d+ > (\d+)")


class AnthropicApi:
    """Calls Anthropic's Messages API.

    A refusal fails the critic. The API's `fallbacks` is not used, so give a critic that is often
    refused another model with `critic_models`. If a model allows less than `max_output_tokens` and
    says how much, the call goes on under that limit. `effort` is as for `claude`.

    The critics share the file or change through the prompt cache, so one of them starts first. A
    cache entry lasts five minutes, and is written again after a slow answer or in a large review.

    The address comes from the settings alone, and no redirect is followed. If `ANTHROPIC_BASE_URL`
    points elsewhere and the entry has no `base_url`, nothing is sent.
    """

    def __init__(self, config: ModelConfig) -> None:
        self._config = config
        self._url = config.base_url or VENDOR_URL
        self._caps: dict[str, int] = {}
        """The longest answer of each model that allows less than `max_output_tokens`."""
        self._effort = config.options.get("effort")
        if self._effort not in (None, *EFFORTS):
            raise QuorumError(f"Set models.{config.name}.effort to {' or '.join(EFFORTS)}.")

    @functools.cached_property
    def _key(self) -> str | None:
        return find_key(self._config, vendor_env=VENDOR_ENV, vendor_url=VENDOR_URL)

    def _key_remedy(self) -> str:
        config = self._config
        if config.api_key_env:
            return f"Set {config.api_key_env} to a valid key."
        if config.base_url and config.name == config.adapter:
            return f"Name the variable that holds the key in models.{config.name}.api_key_env."
        variable = "" if config.base_url else f", or set {VENDOR_ENV}"
        return f"Store a valid key with `quorum auth set {config.name}`{variable}."

    def check(self) -> str | None:
        ambient = os.environ.get("ANTHROPIC_BASE_URL", "").rstrip("/")
        if not self._config.base_url and ambient not in ("", VENDOR_URL):
            # Going to the vendor would surprise its user, and going there would leak a stored key.
            return (
                f"ANTHROPIC_BASE_URL names another service. Set models.{self._config.name}.base_url"
                " and api_key_env to use it, or unset the variable."
            )
        if self._key is None:
            # A local server may want none.
            optional = self._config.base_url and not self._config.api_key_env
            return None if optional else f"{self._config.name} has no key. {self._key_remedy()}"
        if not (self._key.isascii() and self._key.isprintable()):
            return f"The key of {self._config.name} has stray characters. {self._key_remedy()}"
        return None

    def family(self, model: str) -> str | None:
        return model_family(model)

    def price(self, model: str) -> Price | None:
        return list_price(self._url, model)

    def caches_prompts(self, model: str) -> bool:
        return True

    def complete(self, task: Task, deadline: float) -> Answer | Failure:
        if problem := self.check():
            return Failure("auth", problem)
        # The SDK takes two seconds to import, and `quorum doctor` does not need it.
        from quorum_claude.transport import stream

        transcript = Transcript(on_start=functools.partial(answer_begun, task))
        request = self._request(task)
        failure = stream(self._url, self._key, request, transcript, deadline)
        cap = _OVER_THE_CAP.search(failure.message) if failure else None
        if cap and 0 < int(cap[1]) < request["max_tokens"]:
            self._caps[task.model_id] = int(cap[1])
            failure = stream(self._url, self._key, self._request(task), transcript, deadline)
        failure = failure or _incomplete(transcript)
        if failure is None:
            return Answer(transcript.text, model=transcript.model, usage=transcript.usage())
        if failure.kind == "auth":
            failure = attrs.evolve(failure, message=f"{failure.message}. {self._key_remedy()}")
        elif "max_tokens" in failure.message:
            remedy = f"Lower models.{self._config.name}.max_output_tokens."
            failure = attrs.evolve(failure, message=f"{failure.message}. {remedy}")
        return transcript.account_for(failure)

    def _request(self, task: Task) -> dict[str, Any]:
        output: dict[str, Any] = {"format": {"type": "json_schema", "schema": task.schema}}
        return {
            "model": task.model_id,
            "max_tokens": self._caps.get(task.model_id, self._config.max_output_tokens),
            "system": task.system.encode(errors="replace").decode(),
            "messages": [{"role": "user", "content": content_blocks(task)}],
            "output_config": output | ({"effort": self._effort} if self._effort else {}),
        }


def _incomplete(transcript: Transcript) -> Failure | None:
    if transcript.stop_reason is None and transcript.model is None:
        return Failure("server", "the reply is not a stream of the Messages API. Check base_url.")
    if transcript.stop_reason is None:
        return Failure("truncated", "the reply broke off before its end")
    if transcript.stop_reason != "end_turn":
        return Failure("error", f"the answer ended with {transcript.stop_reason}")
    return None if transcript.text.strip() else Failure("error", "the answer is empty")
