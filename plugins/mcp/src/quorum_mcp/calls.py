"""One tool call: who makes it, and carrying it out in a worker process.

Each tool returns the JSON of the matching command. It is marked as an error only where the command
would exit 1, so REVISE and CONFIRMED are ordinary results. A call reports progress at least every
10 seconds, and cancelling it ends its model calls.
"""

import itertools
import json
import os
import sys
from typing import Any

import anyio
from anyio.abc import ByteReceiveStream
from anyio.streams.buffered import BufferedByteReceiveStream
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent

_WORKER = (sys.executable, "-P", "-m", "quorum_mcp.worker")
_HEARTBEAT_SECONDS = 10
_GRACE_SECONDS = 5
_MAX_RESULT_BYTES = 50_000_000


def session_of(context: Context) -> str | None:
    """Return Codex's session, which it puts in no variable. None lets the environment decide."""
    meta: dict[str, Any] = dict(context.request_context.meta or {})
    # A sub-agent has a thread of its own, but the user's reply arrives in the session.
    session = meta.get("sessionId") or meta.get("threadId")
    return os.environ.get("QUORUM_SESSION") or (session if isinstance(session, str) else None)


def agent_of(context: Context) -> str:
    """Name the calling model where the client says which it is, and else the client."""
    turn = dict(context.request_context.meta or {}).get("x-codex-turn-metadata")
    if isinstance(turn, dict) and isinstance(model := turn.get("model"), str) and model:
        return model
    client = context.session.client_params
    return client.client_info.name if client and client.client_info.name else "unknown"


async def call(context: Context, tool: str, **arguments: object) -> CallToolResult:
    """Call the function of Quorum's API that is named `tool`, and give its JSON document."""
    worker = await anyio.open_process(_WORKER, stderr=None)
    assert worker.stdin
    assert worker.stdout
    try:
        await worker.stdin.send(json.dumps([tool, arguments]).encode() + b"\n")
        last = await _follow(context, worker.stdout)
    finally:
        with anyio.move_on_after(_GRACE_SECONDS, shield=True):
            await worker.stdin.aclose()
            await worker.wait()
        if worker.returncode is None:
            worker.kill()
    if "error" in last:
        raise ToolError(last["error"])
    text = TextContent(type="text", text=json.dumps(last["result"]))
    return CallToolResult(
        content=[text], structured_content=last["result"], is_error=last["failed"]
    )


async def _follow(context: Context, stream: ByteReceiveStream) -> dict[str, Any]:
    """Pass on the worker's progress, and give its last message."""
    lines = BufferedByteReceiveStream(stream)
    # Progress must rise with each notice, and the total is not known, so it counts notices.
    notices = itertools.count(1)
    while True:
        # Clients give up on a call that stays silent, and one model call can take minutes.
        message: dict[str, Any] = {"progress": "Still working..."}
        try:
            with anyio.move_on_after(_HEARTBEAT_SECONDS):
                message = json.loads(await lines.receive_until(b"\n", _MAX_RESULT_BYTES))
        except anyio.IncompleteRead:
            return {"error": "Quorum ended without a result. The server's log has the cause."}
        except anyio.DelimiterNotFound:
            return {"error": "The result is too large to send. Name fewer files."}
        if "progress" not in message:
            return message
        await context.report_progress(next(notices), message=message["progress"])
