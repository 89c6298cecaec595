"""The form of request that one server accepts, and the next to try when it complains."""

import json
import re
from typing import Any, Literal

import attrs

from quorum_core import Task
from quorum_openai.endpoint import Endpoint
from quorum_openai.schemas import strict_schema

_ABOUT_FORMAT = re.compile(r"response.?format|schema|json.(object|mode)|grammar|structured", re.I)
_NOT_KNOWN = re.compile(
    r"unsupported|not supported|unrecogni[sz]ed|unknown|unexpected|not (permitted|allowed)|instead",
    re.I,
)
_OTHER_LIMIT = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}


@attrs.frozen(kw_only=True)
class Dialect:
    limit: str
    """The name of the parameter that limits the answer's length."""
    renamed: bool = False
    format: Literal["json_schema", "json_object", "text"] = "json_schema"

    @classmethod
    def first(cls, endpoint: Endpoint) -> "Dialect":
        # OpenAI refuses the old name aloud. Other servers may ignore the new one in silence.
        return cls(limit="max_completion_tokens" if endpoint.is_vendor else "max_tokens")

    def after(self, complaint: str) -> "Dialect | None":
        """Return a dialect that avoids what the server objected to. Each step is taken once."""
        if not self.renamed and self.limit in complaint and _NOT_KNOWN.search(complaint):
            return attrs.evolve(self, limit=_OTHER_LIMIT[self.limit], renamed=True)
        if self.format != "text" and _ABOUT_FORMAT.search(complaint):
            return attrs.evolve(
                self, format="json_object" if self.format == "json_schema" else "text"
            )
        return None

    def request(self, task: Task, max_output_tokens: int | None) -> dict[str, Any]:
        request: dict[str, Any] = {"model": task.model_id}
        prompt = task.prompt
        if max_output_tokens:
            request[self.limit] = max_output_tokens
        if self.format == "json_schema":
            strict = strict_schema(task.schema)
            named = {"name": "answer", "strict": bool(strict), "schema": strict or task.schema}
            request["response_format"] = {"type": "json_schema", "json_schema": named}
        else:
            # At the end, so that the start of the prompt still comes from the server's cache.
            prompt += f"\n\nAnswer with JSON only, in this schema:\n{json.dumps(task.schema)}"
        if self.format == "json_object":
            request["response_format"] = {"type": "json_object"}
        # A file name that is not UTF-8 leaves lone surrogates, which cannot be sent.
        request["messages"] = [
            {"role": role, "content": text.encode(errors="replace").decode()}
            for role, text in (("system", task.system), ("user", prompt))
        ]
        return request
