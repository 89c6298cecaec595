"""The HTTP client that adapters hand to their vendors' SDKs."""

import contextlib
import ipaddress
import ssl
from collections.abc import AsyncIterator, Mapping
from typing import Any

import httpx2

from quorum_core.system.process import MAX_OUTPUT_BYTES


def guarded_client(
    url: str, *, error: type[Exception], headers: Mapping[str, str] | None = None
) -> httpx2.AsyncClient:
    """Return a client that follows no redirect, and uses no proxy for a server on this machine.

    A reply over 16 MB raises `error`: give the SDK's base error, which it passes on unchanged.
    `headers` replaces all that the SDK would send, which may include keys from the environment.
    """
    return _GuardedClient(httpx2.URL(url), error, headers)


class _GuardedClient(httpx2.AsyncClient):
    def __init__(
        self, url: httpx2.URL, error: type[Exception], headers: Mapping[str, str] | None
    ) -> None:
        is_local = url.host == "localhost"
        with contextlib.suppress(ValueError):
            is_local = ipaddress.ip_address(url.host).is_loopback
        super().__init__(
            # Loading the system's certificates takes longer than a local call over plain HTTP.
            verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if url.scheme == "http" else True,
            mounts={f"{url.scheme}://{url.netloc.decode()}": None} if is_local else None,
        )
        self._error, self._only_headers = error, headers

    async def send(
        self, request: httpx2.Request, *, stream: bool = False, **_: Any
    ) -> httpx2.Response:
        if self._only_headers is not None:
            request = httpx2.Request(
                request.method,
                request.url,
                headers=self._only_headers,
                content=await request.aread(),
                extensions=request.extensions,
            )
        # A redirect would carry the key along.
        packed = await super().send(request, stream=True, follow_redirects=False)
        headers = packed.headers.copy()
        headers.pop("Content-Encoding", None)
        body = _BoundedBody(packed, self._error)
        response = httpx2.Response(
            packed.status_code, headers=headers, stream=body, request=request
        )
        if not stream:
            async with contextlib.aclosing(response):
                await response.aread()
        return response


class _BoundedBody(httpx2.AsyncByteStream):
    """A reply's body, counted after it is unpacked. An SDK would gather any amount."""

    def __init__(self, response: httpx2.Response, error: type[Exception]) -> None:
        self._response, self._error = response, error

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for piece in self._response.aiter_bytes():
            size += len(piece)
            if size > MAX_OUTPUT_BYTES:
                raise self._error("the reply is over 16 MB")
            yield piece

    async def aclose(self) -> None:
        await self._response.aclose()
