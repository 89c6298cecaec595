"""Reaches an `OpenAIServer` through the `command` adapter, which spares the SDK's slow import."""

import sys

from support.openai_server import OpenAIServer

_RELAY = """
import json, socket, sys
task = json.load(sys.stdin)
messages = [{"content": task["system"]}, {"content": task["prompt"]}]
body = json.dumps({"model": task["model"], "messages": messages}).encode()
head = b"POST /v1/chat/completions HTTP/1.0\\r\\nContent-Length: %d\\r\\n\\r\\n" % len(body)
with socket.create_connection(("127.0.0.1", int(sys.argv[1]))) as connection:
    connection.sendall(head + body)
    reply = json.loads(connection.makefile("rb").read().partition(b"\\r\\n\\r\\n")[2])
if "error" in reply:
    print("failed")
    sys.exit(reply["error"]["message"])
print(reply["choices"][0]["message"]["content"])
"""


def relayed(server: OpenAIServer) -> dict[str, object]:
    """Return an entry for `models:`."""
    port = server.url.removesuffix("/v1").rpartition(":")[2]
    return {"adapter": "command", "command": [sys.executable, "-S", "-c", _RELAY, port]}
