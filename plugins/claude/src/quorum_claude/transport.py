"""One streamed request through the SDK.

The SDK's timeout starts again with every ping, so only cancelling a coroutine meets a deadline.
"""

import asyncio
import os
import time
from typing import Any

import anthropic
import attrs
import httpx2

from quorum_claude.messages import VENDOR_URL, Transcript
from quorum_core import Failure, failure_kind


@attrs.frozen
class Ending:
    failure: Failure | None
    transient: bool = False
    """Nothing was generated, and the same request may succeed in a moment."""


def stream(
    url: str, key: str | None, request: dict[str, Any], transcript: Transcript, deadline: float
) -> Ending:
    try:
        return Ending(asyncio.run(_stream(url, key, request, transcript, deadline)))
    except TimeoutError:
        return Ending(Failure("timeout", "the service did not answer in time"))
    except anthropic.APIStatusError as error:
        return Ending(_rejection(error), transient=error.status_code >= 500)
    except (anthropic.APIConnectionError, httpx2.HTTPError, httpx2.InvalidURL) as error:
        cause = error.__cause__ or error
        message = f"the connection to {url} failed ({str(cause) or type(cause).__name__})"
        return Ending(Failure("unavailable", message), transient=transcript.model is None)


async def _stream(
    url: str, key: str | None, request: dict[str, Any], transcript: Transcript, deadline: float
) -> Failure | None:
    async def withhold_ambient_headers(outgoing: httpx2.Request) -> None:
        # The SDK adds these to every request, and they often hold another service's key.
        for line in os.environ.get("ANTHROPIC_CUSTOM_HEADERS", "").splitlines():
            outgoing.headers.pop(line.partition(":")[0].strip(), None)
        outgoing.headers["x-api-key"] = key or "none"

    hooks = [] if url.rstrip("/") == VENDOR_URL else [withhold_ambient_headers]
    client = anthropic.AsyncAnthropic(
        # Given no key, the SDK would look for the vendor's.
        api_key=key or "none",
        base_url=url,
        max_retries=0,
        timeout=httpx2.Timeout(None, connect=10),
        # A redirect would carry the key along.
        http_client=anthropic.DefaultAsyncHttpxClient(
            follow_redirects=False, event_hooks={"request": hooks}
        ),
    )
    wanted = request["output_config"]["format"]
    wanted["schema"] = anthropic.transform_schema(dict(wanted["schema"]))
    async with client, asyncio.timeout(deadline - time.monotonic()):
        events = await client.messages.create(stream=True, **request)
        async with events:
            async for event in events:
                if failure := transcript.take(event.to_dict(warnings=False)):
                    return failure
    return None


def _rejection(error: anthropic.APIStatusError) -> Failure:
    detail = error.body.get("error") if isinstance(error.body, dict) else None
    words = str(detail.get("message") if isinstance(detail, dict) else error.message)
    pause = error.response.headers.get("retry-after", "")
    return Failure(
        failure_kind(error.status_code, words),
        f"HTTP {error.status_code}: {words.rstrip('. ')}",
        retry_after=float(pause) if pause.isdecimal() else None,
    )
