"""One streamed request through the SDK.

The SDK's timeout starts again with every ping, so only cancelling a coroutine meets a deadline.
"""

import asyncio
import ipaddress
import os
import time
from collections.abc import AsyncIterator
from typing import Any

import anthropic
import attrs
import httpx2

from quorum_claude.messages import VENDOR_URL, Transcript
from quorum_core import Failure, failure_kind

_MAX_REPLY_BYTES = 16_000_000


class _TooLargeError(anthropic.AnthropicError):
    """The SDK lets its own kind of error through unchanged."""


class _BoundedBody(httpx2.AsyncByteStream):
    """A reply's body, counted after it is unpacked. The SDK would gather any amount."""

    def __init__(self, response: httpx2.Response) -> None:
        self._response = response

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for piece in self._response.aiter_bytes():
            size += len(piece)
            if size > _MAX_REPLY_BYTES:
                raise _TooLargeError
            yield piece

    async def aclose(self) -> None:
        await self._response.aclose()


class _GuardedClient(anthropic.DefaultAsyncHttpxClient):
    """Controls what the SDK sends and how much it reads. It follows no redirect."""

    def __init__(self, url: str, key: str) -> None:
        host = httpx2.URL(url).host
        # A proxy from the environment would carry a local review off the machine.
        direct = {f"all://{f'[{host}]' if ':' in host else host}": None}
        super().__init__(mounts=direct if _is_loopback(host) else {})
        self._is_vendor, self._key = url.rstrip("/") == VENDOR_URL, key

    async def send(self, request: httpx2.Request, **_: Any) -> httpx2.Response:
        if not self._is_vendor:
            # The SDK adds these to every request, and they often hold another service's key.
            for line in os.environ.get("ANTHROPIC_CUSTOM_HEADERS", "").splitlines():
                request.headers.pop(line.partition(":")[0].strip(), None)
            request.headers["x-api-key"] = self._key
        # A redirect would carry the key along.
        response = await super().send(request, stream=True, follow_redirects=False)
        headers = response.headers.copy()
        headers.pop("Content-Encoding", None)
        return httpx2.Response(
            response.status_code, headers=headers, stream=_BoundedBody(response), request=request
        )


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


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
    except _TooLargeError:
        return Ending(Failure("error", "the reply is over 16 MB"))
    except anthropic.APIStatusError as error:
        return Ending(_rejection(error), transient=error.status_code >= 500)
    except (anthropic.APIConnectionError, httpx2.HTTPError, httpx2.InvalidURL) as error:
        cause = error.__cause__ or error
        message = f"the connection to {url} failed ({str(cause) or type(cause).__name__})"
        return Ending(Failure("unavailable", message), transient=transcript.model is None)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        message = f"the reply does not follow the Messages API ({error!r:.200}). Check base_url."
        return Ending(Failure("server", message))


async def _stream(
    url: str, key: str | None, request: dict[str, Any], transcript: Transcript, deadline: float
) -> Failure | None:
    # Given no key, the SDK would look for the vendor's.
    key = key or "none"
    client = anthropic.AsyncAnthropic(
        api_key=key,
        base_url=url,
        max_retries=0,
        timeout=httpx2.Timeout(None, connect=10),
        http_client=_GuardedClient(url, key),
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
