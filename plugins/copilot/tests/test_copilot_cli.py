from typing import ClassVar

import attrs
import pytest

import quorum_copilot
from support import vendor_stand_in, vendor_suite
from support.vendor_suite import CLEAN, answered, failed
from support.vendors import CallTool

[SPEC] = quorum_copilot.quorum_model_adapters()
TOKEN = "gho_dummy"
MODEL = {
    "id": SPEC.tier2,
    "name": SPEC.tier2,
    "model_picker_enabled": True,
    "policy": {"state": "enabled"},
    "supported_endpoints": ["/chat/completions"],
    "capabilities": {
        "type": "chat",
        "family": SPEC.tier2,
        "supports": {"streaming": True, "tool_calls": True},
        "limits": {"max_prompt_tokens": 100_000, "max_context_window_tokens": 128_000},
    },
}


class TestStandIn(vendor_stand_in.StandInSuite):
    spec = SPEC
    clean_answer: ClassVar = [
        {"type": "assistant.message", "data": {"content": CLEAN}},
        {"type": "result", "exitCode": 0},
    ]


class TestCopilot(vendor_suite.AgentCliSuite):
    spec = SPEC
    leaks: ClassVar = {"project/AGENTS.md", "home/.copilot/copilot-instructions.md"}

    @pytest.fixture
    def github(self, cli, mock, monkeypatch):
        """The variables that make the mock stand in for GitHub."""
        user = {"login": "test", "chat_enabled": True, "cli_enabled": True}
        mock.pages["/copilot_internal/user"] = user | {"endpoints": {"api": mock.url}}
        mock.pages["/models"] = {"data": [MODEL]}
        variables = {
            "COPILOT_OFFLINE": "false",
            "COPILOT_DEBUG_GITHUB_API_URL": mock.url,
            "COPILOT_API_URL": mock.url,
        }
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        return variables

    @pytest.fixture
    def logged_in(self, build, cli, github):
        home = cli.project.home / ".copilot"
        home.mkdir(exist_ok=True)
        (home / "settings.json").write_text('{"storeTokenPlaintext": true}')
        flags = ("--no-auto-update", "--disable-client-telemetry")
        done = cli.run(*flags, "login", "--with-token", stdin=TOKEN, env=github)
        assert done.returncode == 0, done
        return build(base_url=None, api_key_env=None)

    def test_being_logged_out_shows_without_a_call(self, build, project, monkeypatch):
        # The GitHub CLI would count as a way to log in.
        monkeypatch.setenv("PATH", str(project.home))
        problem = build(base_url=None, api_key_env=None).check()
        assert problem == "copilot is not logged in. Run `copilot login`."

    def test_a_call_while_logged_out_says_how_to_log_in(self, build, github, task):
        failure = failed(self.ask(build(base_url=None, api_key_env=None), task))
        assert failure.kind == "auth"
        assert failure.message.endswith("Run `copilot login`.")

    def test_the_stored_login_serves_the_user_but_no_gateway(self, logged_in, build, mock, task):
        answered(self.ask(logged_in, task))
        answered(self.ask(build(api_key_env=None), task))
        assert [request.key for request in mock.requests] == [TOKEN, ""]

    def test_a_named_token_serves(self, build, github, mock, task, monkeypatch):
        monkeypatch.setenv("REVIEW_TOKEN", TOKEN)
        answered(self.ask(build(base_url=None, api_key_env="REVIEW_TOKEN"), task))
        assert mock.requests[0].key == TOKEN

    def test_the_family_follows_the_model(self, adapter):
        families = [adapter.family(m) for m in ("claude-opus-5.5", "gpt-6-astra", "auto")]
        assert families == ["claude", "openai", None]

    def test_a_long_system_prompt_arrives_whole_and_the_output_is_limited(
        self, adapter, mock, task
    ):
        system = "---\ntools: ['*']\n---\n" + "Keep {braces}, {{these}} and ${this}.\n" * 1500 + "."
        answer = answered(self.ask(adapter, attrs.evolve(task, system=system)))
        [request] = mock.requests
        assert system in request.text
        assert (answer.model, request.tools) == (task.model_id, [])
        assert 777 in (request.body.get("max_tokens"), request.body.get("max_completion_tokens"))

    def test_a_prompt_past_the_window_is_never_sent_in_part(self, build, mock, task):
        task = attrs.evolve(task, prompt="word " * 40_000)
        assert failed(self.ask(build(context_tokens=16_000), task)).kind == "context"
        assert mock.requests == []

    def test_a_tool_that_the_model_invents_does_not_run(self, adapter, backend, project, task):
        backend.reply(CallTool("bash", {"command": f"touch {project.home}/ran"}))
        assert "asked for a tool" in failed(self.ask(adapter, task)).message
        assert not (project.home / "ran").exists()
