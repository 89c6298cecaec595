"""One request through the SDK, bounded in time and in size.

The SDK's own timeout starts again with every byte that arrives. Cancelling a coroutine is the
one way to end a request at a set time in whatever phase it is, hence the asynchronous client.
"""

import asyncio
import ssl
import time
from collections.abc import Mapping
from typing import Any

import httpx2
import openai

from quorum_core import Failure
from quorum_openai.endpoint import Endpoint
from quorum_openai.responses import Problem, Response

_MAX_REPLY_BYTES = 16_000_000
_CONNECT_SECONDS = 10.0


class _TooLargeError(openai.OpenAIError):
    """The SDK lets its own kind of error through unchanged."""


class _GuardedClient(httpx2.AsyncClient):
    """Controls what the SDK sends and how much it reads. It follows no redirect."""

    def __init__(self, endpoint: Endpoint, key: str | None) -> None:
        # Loading the system's certificates takes longer than a local call. Plain HTTP needs none.
        is_plain = endpoint.origin.startswith("http:")
        super().__init__(
            verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if is_plain else True,
            # A proxy from the environment would carry a local review off the machine.
            mounts={endpoint.origin: None} if endpoint.is_loopback else None,
        )
        self._endpoint = endpoint
        self._key = key

    async def send(self, request: httpx2.Request, **_: Any) -> httpx2.Response:
        if not self._endpoint.is_vendor:
            # The SDK adds an organisation, a project and any headers from OPENAI_* variables.
            headers = {
                "Accept": "application/json",
                "Content-Type": "application/json",
                "User-Agent": f"OpenAI/Python {openai.__version__}",
            }
            request = httpx2.Request(
                request.method,
                request.url,
                headers=headers | ({"Authorization": f"Bearer {self._key}"} if self._key else {}),
                content=await request.aread(),
                extensions=request.extensions,
            )
        response = await super().send(request, stream=True, follow_redirects=False)
        body = bytearray()
        try:
            async for piece in response.aiter_bytes():
                body += piece
                if len(body) > _MAX_REPLY_BYTES:
                    raise _TooLargeError
        finally:
            await response.aclose()
        response.headers.pop("Content-Encoding", None)
        return httpx2.Response(
            response.status_code, headers=response.headers, content=bytes(body), request=request
        )


def post(
    endpoint: Endpoint, key: str | None, request: Mapping[str, Any], deadline: float
) -> Response | Problem:
    """Send one request, without retries. Any HTTP status is a `Response`."""
    try:
        reply = asyncio.run(_post(endpoint, key, request, deadline))
    except TimeoutError:
        return Problem(Failure("timeout", f"{endpoint.origin} did not answer in time"))
    except _TooLargeError:
        return Problem(Failure("error", f"the reply from {endpoint.origin} is over 16 MB"))
    except openai.APIConnectionError as error:
        return Problem(_broken_connection(endpoint, error.__cause__ or error), transient=True)
    return Response(status=reply.status_code, headers=reply.headers, body=reply.content)


async def _post(
    endpoint: Endpoint, key: str | None, request: Mapping[str, Any], deadline: float
) -> httpx2.Response:
    client = openai.AsyncOpenAI(
        # Given no key, the SDK would take the vendor's from the environment.
        api_key=key or "unused",
        base_url=endpoint.url,
        max_retries=0,
        timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
        http_client=_GuardedClient(endpoint, key),
    )
    async with client, asyncio.timeout(deadline - time.monotonic()):
        try:
            # The raw reply, because compatible servers stray from the SDK's types.
            return await client.post("/chat/completions", body=request, cast_to=httpx2.Response)
        except openai.APIStatusError as error:
            return error.response


def _broken_connection(endpoint: Endpoint, error: BaseException) -> Failure:
    cause = str(error) or type(error).__name__
    if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
        remedy = "Check that the server is running, and the base_url setting."
        return Failure("unavailable", f"{endpoint.origin} cannot be reached ({cause}). {remedy}")
    return Failure("server", f"the connection to {endpoint.origin} broke: {cause}")
