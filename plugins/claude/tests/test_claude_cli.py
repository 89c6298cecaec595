import json
from typing import ClassVar

import attrs
import pytest

import quorum_claude
from support import vendor_stand_in, vendor_suite
from support.vendor_suite import CLEAN, answered, failed
from support.vendors import HttpError, Say

SPEC = quorum_claude.quorum_model_adapters()[0]


class TestStandIn(vendor_stand_in.StandInSuite):
    spec = SPEC
    clean_answer: ClassVar = [{"type": "result", "structured_output": {"findings": []}}]


class TestClaude(vendor_suite.AgentCliSuite):
    spec = SPEC
    leaks: ClassVar = {"project/CLAUDE.md", "home/.claude/CLAUDE.md", "project/notes.txt"}
    # One carries the answer, and the other is an empty placeholder.
    harmless_tools: ClassVar = {"StructuredOutput", "DeferredToolPlaceholder"}

    @pytest.fixture
    def stored_login(self, project):
        login = {"accessToken": "stored-login", "expiresAt": 4e12, "scopes": ["user:inference"]}
        file = project.home / ".claude" / ".credentials.json"
        file.parent.mkdir(exist_ok=True)
        file.write_text(json.dumps({"claudeAiOauth": login}))

    @pytest.fixture
    def logged_in(self, build, mock, stored_login, monkeypatch):
        monkeypatch.setenv("ANTHROPIC_BASE_URL", mock.url)
        return build(base_url=None, api_key_env=None)

    def test_the_stored_login_serves_the_user_but_no_gateway(self, logged_in, build, mock, task):
        answered(self.ask(logged_in, task))
        answered(self.ask(build(api_key_env=None), task))
        assert [request.key for request in mock.requests] == ["stored-login", "none"]

    def test_a_refused_login_says_how_to_log_in(self, logged_in, backend, task):
        backend.fail(401)
        failure = failed(self.ask(logged_in, task))
        assert failure.kind == "auth"
        assert failure.message.endswith("Run `claude auth login`.")

    def test_a_gateway_that_wants_a_key_names_the_setting_for_it(self, build, backend, task):
        backend.fail(401)
        failure = failed(self.ask(build(api_key_env=None), task))
        assert failure.message.endswith("models.claude.api_key_env.")

    @pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
    @pytest.mark.usefixtures("stored_login")
    def test_the_users_own_gateway_is_kept(self, build, project, mock, task, encoding):
        settings = {"apiKeyHelper": "echo from-helper", "env": {"ANTHROPIC_BASE_URL": mock.url}}
        (project.home / ".claude" / "settings.json").write_text(json.dumps(settings), encoding)
        adapter = build(base_url=None, api_key_env=None)
        assert adapter.check() is None
        answered(self.ask(adapter, task))
        assert mock.requests[0].key == "from-helper"

    @pytest.mark.parametrize("text", ['{"env": {', "[]", '{"env": 3}'])
    def test_settings_that_cannot_be_read_stop_the_call(self, logged_in, project, mock, task, text):
        (project.home / ".claude" / "settings.json").write_text(text)
        assert "settings.json cannot be read" in failed(self.ask(logged_in, task)).message
        assert mock.requests == []

    def test_the_model_that_answered_is_named_and_the_output_is_limited(
        self, adapter, backend, mock, task
    ):
        backend.reply(Say(CLEAN, model="gpt-6.2-sol"))
        assert answered(self.ask(adapter, task)).model == "gpt-6.2-sol"
        assert mock.requests[0].body["max_tokens"] == 777

    @pytest.mark.parametrize("alias", ["fable", "opus", "sonnet", "haiku"])
    def test_an_alias_is_budgeted_at_what_the_cli_charges(self, logged_in, task, alias):
        usage = answered(self.ask(logged_in, attrs.evolve(task, model_id=alias))).usage
        tokens = usage.input_tokens, usage.output_tokens, usage.cached_tokens
        assert logged_in.price(alias).cost(*tokens) == pytest.approx(usage.cost_usd)

    def test_a_cost_that_the_cli_made_up_is_dropped(self, adapter, task):
        task = attrs.evolve(task, model_id="qwen3")
        assert answered(self.ask(adapter, task)).usage.cost_usd is None

    def test_a_refusal_is_named_and_its_tokens_count(self, adapter, backend, task):
        backend.reply(Say(CLEAN, "refusal"))
        failure = failed(self.ask(adapter, task))
        assert (failure.kind, failure.usage.output_tokens) == ("refusal", 50)

    def test_an_answer_off_the_schema_is_passed_on_and_not_asked_again(
        self, adapter, backend, mock, task
    ):
        backend.answer('{"findings": [1]}')
        assert answered(self.ask(adapter, task)).text == '{"findings": [1]}'
        assert len(mock.requests) == 1

    def test_a_long_rate_limit_is_not_waited_out(self, adapter, backend, task):
        backend.reply(HttpError(429, headers={"retry-after": "50"}))
        failure = failed(self.ask(adapter, task))
        assert failure.kind == "rate_limit"
        assert failure.retry_after >= 50
