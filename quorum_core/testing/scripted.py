"""A model that says what a test tells it to."""

import json
import time
from collections.abc import Callable

from quorum_core.config.settings import Price
from quorum_core.hookspecs import AdapterSpec, hookimpl
from quorum_core.model.families import model_family
from quorum_core.task import Answer, Failure, Task


def finding(quote: str, severity: str = "HIGH", **fields: object) -> dict[str, object]:
    """Return one finding as a model would write it."""
    return {
        "severity": severity,
        "description": "The input is used without any check.",
        "evidence_tool": "read",
        "evidence_result": quote,
    } | fields


class ScriptedModel:
    """An adapter and a plugin in one: `review(path, model="scripted", plugins=[model])`.

    `script` gets each task and returns a list of findings, any other JSON value, raw text, an
    `Answer` or a `Failure`. Without one, every answer is clean.
    """

    def __init__(
        self,
        script: Callable[[Task], object] = lambda task: [],
        *,
        name: str = "scripted",
        model_id: str = "scripted-1",
    ) -> None:
        self.script = script
        self.tasks: list[Task] = []
        """Every task that was asked, in order."""
        self.__name__ = name
        self._model_id = model_id

    @hookimpl
    def quorum_model_adapters(self) -> list[AdapterSpec]:
        return [AdapterSpec(self.__name__, lambda config: self, tier2=self._model_id)]

    def check(self) -> str | None:
        return None

    def family(self, model: str) -> str | None:
        return model_family(model)

    def price(self, model: str) -> Price | None:
        return None

    def complete(self, task: Task, deadline: float) -> Answer | Failure:
        self.tasks.append(task)
        reply = self.script(task)
        if time.monotonic() > deadline:
            return Failure("timeout", "the script took too long")
        if isinstance(reply, Answer | Failure):
            return reply
        if isinstance(reply, str):
            return Answer(reply)
        return Answer(json.dumps({"findings": reply} if isinstance(reply, list) else reply))
