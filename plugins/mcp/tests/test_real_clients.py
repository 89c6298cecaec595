import re
import sys

import pytest

from support.vendors import VENDORS, CallTool, MockService, VendorCli

pytestmark = pytest.mark.vendor

# A user would give these approvals in the agent's own screens.
APPROVALS = {
    "claude": ["--allowedTools", "mcp__quorum"],
    "codex": [
        "--dangerously-bypass-hook-trust",
        *("-c", "mcp_servers.quorum.default_tools_approval_mode='approve'"),
        *("-c", "mcp_servers.quorum.required=true"),
    ],
    "copilot": ["--allow-tool", "quorum"],
}
# Under --continue, Claude gives its MCP servers the id of a session that it then discards.
SESSION = "0f8fad5b-d9cb-469f-a165-70867728950e"
START = {"claude": ["--session-id", SESSION]}
RESUME = {
    "claude": ["--resume", SESSION],
    "codex": ["resume", "--last", "-"],
    "copilot": ["--continue"],
}


@pytest.mark.parametrize("name", VENDORS)
def test_an_agent_reviews_and_appeals_and_only_the_users_next_message_dismisses(served, name):
    def call(tool, arguments):
        if name == "codex":
            return CallTool(tool, arguments, namespace="mcp__quorum")
        return CallTool(f"mcp__quorum__{tool}" if name == "claude" else f"quorum-{tool}", arguments)

    def agent(request):
        match request.tool_results:
            case []:
                return call("review", {"paths": ["a.py"], "depth": "quick"})
            case [review]:
                found = re.search(r'"findings": ?\[\{"id": ?"([^"]+)', review)
                return call("seek_verdict", {"finding_id": found and found[1], "intent": "dismiss"})
            case [_, _] if reply:
                return call("verdict_status", {})
        return "Over to you."

    reply = None
    served.quorum("skills", "install", "--agent", name)
    with MockService(agent) as mock:
        cli = VendorCli(name, served, mock)
        scope = ["--scope", "user"] * (name == "claude")
        server = [sys.executable, "-P", "-m", "quorum_core", "mcp"]
        assert cli.run("mcp", "add", *scope, "quorum", "--", *server).returncode == 0
        cli.ask("Review a.py", *APPROVALS[name], *START.get(name, []))
        opinion = mock.requests[-1].tool_results[-1]
        assert "DISMISS_CANDIDATE" in opinion

        reply = re.search(r"confirm dismiss \w+", opinion)[0]
        cli.ask(reply, *APPROVALS[name], *RESUME[name])
    assert "DISMISS_VERIFIED" in mock.requests[-1].tool_results[2]
