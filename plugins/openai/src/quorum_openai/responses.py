"""From an HTTP response to an answer or a precise failure. No field is trusted to be there."""

import json
import math
import re
import time
from collections.abc import Mapping
from typing import Any

import attrs

from quorum_core import Answer, Failure, Usage

_TOO_LONG = re.compile(
    r"context.(length|size|window)|maximum model length|(prompt|input) is too long", re.I
)
_FILTERED = re.compile(r"content.(filter|policy|management)|invalid_prompt|moderation", re.I)
_NO_QUOTA = re.compile("insufficient_quota")

# Tokenizers split text about like this before they split it further, so each piece takes at
# least one token. White space counts for nothing: a long run of it can be a single token.
_PIECE = re.compile(r"[\u3040-\ud7ff]{1,4}|(?:[^\w\s]|_)?[^\W\d_]{1,32}|\d+|(?:[^\w\s]|_)+")
_MIN_SHARE_SEEN = 0.75
_MIN_TOKENS_MISSING = 100


@attrs.frozen(kw_only=True)
class Response:
    status: int
    headers: Mapping[str, str]
    body: bytes


@attrs.frozen
class Problem:
    """A request that no model worked on."""

    failure: Failure
    complaint: str = attrs.field(default="", kw_only=True)
    """The server's words, where another form of the request might help."""


def read_response(
    response: Response, request: Mapping[str, Any], entry: str
) -> Answer | Failure | Problem:
    """`entry` names the `models:` entry, for remedies."""
    try:
        body = json.loads(response.body.decode("utf-8-sig", errors="replace"))
    except (ValueError, RecursionError):
        body = None
    if response.status != 200 or _at(body, "error"):
        return _problem(response, body, entry)
    if not isinstance(_at(body, "choices", 0, "message"), dict):
        message = f"the reply is not a chat completion. Check models.{entry}.base_url."
        return Problem(Failure("server", message))
    return _completion(body, request, entry)


def _completion(body: object, request: Mapping[str, Any], entry: str) -> Answer | Failure:
    usage = _usage(_at(body, "usage"))
    choice = _at(body, "choices", 0)
    ending, refusal = _at(choice, "finish_reason"), _at(choice, "message", "refusal")
    text = _text(_at(choice, "message", "content"))
    sent = sum(len(_PIECE.findall(message["content"])) for message in request["messages"])
    if 0 < usage.input_tokens < min(sent * _MIN_SHARE_SEEN, sent - _MIN_TOKENS_MISSING):
        cause = f"the server read {usage.input_tokens:,} tokens of a prompt of at least {sent:,}."
        return Failure("context", f"{cause} {_context_remedy(entry)}", usage=usage)
    if refusal or ending == "content_filter":
        return Failure("refusal", f"the model refused: {refusal or 'content filter'}", usage=usage)
    if ending in ("length", "model_length"):
        remedy = f"Raise models.{entry}.max_output_tokens, or the server's context size."
        return Failure("truncated", f"the answer was cut off. {remedy}", usage=usage)
    if ending in ("error", "abort") or not text.strip():
        return Failure("error", f"the model gave no answer (finish_reason {ending})", usage=usage)
    model = _at(body, "model")
    return Answer(text, model=model if model and isinstance(model, str) else None, usage=usage)


def _problem(response: Response, body: object, entry: str) -> Problem:
    # A gateway that has already sent 200 puts the real status into the body.
    status = response.status if response.status != 200 else _count(_at(body, "error", "code"))
    whole = response.body[:20_000].decode(errors="replace")
    places = (("error", "message"), ("error",), ("message",), ("detail",))
    words = next((w for path in places if isinstance(w := _at(body, *path), str)), whole)
    # Whole words only: half of an echoed key could no longer be recognised and masked.
    words = " ".join(words.split(maxsplit=50)[:50]).rstrip(".") or "no reason given"
    said = f"the server answered {status or 'with an error'}: {words}."
    wait = _retry_after(response.headers)
    if status == 429:
        has_quota = not _NO_QUOTA.search(whole)
        return Problem(Failure("rate_limit", said, retry_after=wait, transient=has_quota))
    if status == 413 or (status != 401 and _TOO_LONG.search(whole)):
        return Problem(Failure("context", f"{said} {_context_remedy(entry)}"))
    if status in (400, 403) and _FILTERED.search(whole):
        return Problem(Failure("refusal", said))
    if status in (401, 402, 403):
        remedy = f"Check the key for '{entry}' (api_key_env, or `quorum auth`) and its account."
        return Problem(Failure("auth", f"{said} {remedy}"))
    if 300 <= status < 400 or status in (404, 405):
        remedy = f"Check the model's name, and models.{entry}.base_url (most end in /v1)."
        return Problem(Failure("unavailable", f"{said} {remedy}"))
    complaint = f"{words} {_at(body, 'error', 'param') or ''}" if status <= 501 else ""
    if status >= 500 or status in (0, 408, 409):
        failure = Failure("server", said, retry_after=wait, transient=True)
        return Problem(failure, complaint=complaint)
    return Problem(Failure("error", said), complaint=complaint)


def _context_remedy(entry: str) -> str:
    return f"Give the server a larger context, or set models.{entry}.context_tokens to its size."


def _retry_after(headers: Mapping[str, str]) -> float | None:
    from email.utils import mktime_tz, parsedate_tz

    for name, scale in (("retry-after-ms", 1000), ("retry-after", 1)):
        value = headers.get(name, "")
        try:
            seconds = float(value) / scale
        except ValueError:
            date = parsedate_tz(value)
            seconds = mktime_tz(date) - time.time() if date and date[0] < 10_000 else math.nan
        if math.isfinite(seconds):
            return max(0.0, seconds)
    return None


def _usage(usage: object) -> Usage:
    prompt = _count(_at(usage, "prompt_tokens"))
    cached = _count(_at(usage, "prompt_tokens_details", "cached_tokens"))
    return Usage(
        # More cached tokens than prompt tokens shows a server that counts the two apart.
        input_tokens=prompt + cached if cached > prompt else prompt,
        output_tokens=_count(_at(usage, "completion_tokens")),
        cached_tokens=cached,
    )


def _text(content: object) -> str:
    parts = [_at(part, "text") for part in content] if isinstance(content, list) else [content]
    return "".join(part for part in parts if isinstance(part, str))


def _count(value: object) -> int:
    return value if type(value) is int and 0 < value < 10**9 else 0


def _at(value: Any, *path: str | int) -> Any:
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value
