"""What a request needs so that OpenAI's prompt cache serves the start that others share.

OpenAI caches a start only if it has at least 1,024 tokens.
"""

import hashlib
import re
from typing import Any, Literal

from quorum_core import Task

Caching = Literal["breakpoints", "automatic", "none"]

# Models before GPT-5.6 cache any prefix by themselves, and refuse breakpoints.
_BEFORE_BREAKPOINTS = re.compile(r"gpt-?(?:[34]|5(?![.-]?[6-9]))|(?<![a-z])o[134](?!\d)", re.I)
_OPEN_WEIGHTS = re.compile("gpt-?oss", re.I)


def caching_of(model: str, family: str | None) -> Caching:
    """Return how a model caches. An OpenAI model whose name gives no version counts as new."""
    if family != "openai" or _OPEN_WEIGHTS.search(model):
        return "none"
    return "automatic" if _BEFORE_BREAKPOINTS.search(model) else "breakpoints"


def cache_parameters(task: Task, caching: Caching) -> dict[str, Any]:
    parameters: dict[str, Any] = {}
    if caching == "breakpoints":
        # By default the whole prompt is written, at a higher price, though its end is never reused.
        parameters["prompt_cache_options"] = {"mode": "explicit"}
    start, is_reused = task.prompt_parts()[0]
    if caching != "none" and is_reused:
        # One key for each shared start, since a key that carries much traffic misses the cache.
        shared = (task.system + start).encode(errors="replace")
        parameters["prompt_cache_key"] = hashlib.sha256(shared).hexdigest()[:32]
    return parameters


def marked_blocks(parts: list[tuple[str, bool]]) -> list[dict[str, Any]]:
    """Return a content block for each of `Task.prompt_parts()`.

    Any number may be marked: OpenAI writes at the last four, and reads at the earlier ones too.
    """
    blocks: list[dict[str, Any]] = []
    for text, is_reused in parts:
        blocks.append({"type": "text", "text": text})
        if is_reused:
            blocks[-1]["prompt_cache_breakpoint"] = {"mode": "explicit"}
    return blocks
