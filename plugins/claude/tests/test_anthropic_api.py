import attrs
import pytest

import quorum_claude
from support import vendor_suite
from support.vendor_suite import CLEAN, answered, failed
from support.vendors import KEY, HttpError, MockService, Say

CACHED = {"cache_control": {"type": "ephemeral"}}


class TestAnthropic(vendor_suite.VendorSuite):
    spec = quorum_claude.quorum_model_adapters()[1]

    @pytest.fixture
    def entry(self, project, mock, monkeypatch):
        project.env["MOCK_KEY"] = KEY
        monkeypatch.setenv("MOCK_KEY", KEY)
        return {"adapter": "anthropic", "base_url": mock.url, "api_key_env": "MOCK_KEY"}

    @pytest.mark.parametrize(
        ("shared", "blocks"),
        [
            (0, [{"text": " file, then question\n"}]),
            (1, [{"text": " file, then question\n"}]),
            (6, [{"text": " file,", **CACHED}, {"text": " then question\n"}]),
            (20, [{"text": " file, then question\n", **CACHED}]),
        ],
    )
    def test_the_shared_prefix_ends_at_a_cache_breakpoint(
        self, adapter, mock, task, shared, blocks
    ):
        task = attrs.evolve(task, prompt=" file, then question\n", shared_prefix=shared)
        answered(self.ask(adapter, task))
        [message] = mock.requests[0].body["messages"]
        assert message["content"] == [{"type": "text", **block} for block in blocks]

    def test_the_request_has_the_schema_and_the_limit_and_no_tools(self, adapter, mock, task):
        answered(self.ask(adapter, task))
        [request] = mock.requests
        assert request.body["output_config"]["format"]["schema"] == task.schema
        assert (request.body["max_tokens"], request.tools) == (777, [])

    def test_the_model_that_answered_is_named(self, adapter, backend, task):
        backend.reply(Say(CLEAN, model="qwen3"))
        assert answered(self.ask(adapter, task)).model == "qwen3"

    def test_a_refusal_is_named_and_its_tokens_count(self, adapter, backend, task):
        backend.reply(Say(CLEAN, "refusal"))
        failure = failed(self.ask(adapter, task))
        assert (failure.kind, failure.usage.output_tokens) == ("refusal", 50)

    def test_a_passing_overload_is_retried(self, adapter, mock, task):
        mock.script = lambda _: HttpError(529) if len(mock.requests) == 1 else CLEAN
        assert answered(self.ask(adapter, task)).text == CLEAN

    def test_a_rate_limit_says_how_long(self, adapter, backend, mock, task):
        backend.reply(HttpError(429, headers={"retry-after": "50"}))
        assert failed(self.ask(adapter, task)).retry_after == 50
        assert len(mock.requests) == 1

    def test_a_redirect_does_not_get_the_key(self, adapter, backend, task):
        with MockService() as other:
            backend.reply(HttpError(307, headers={"location": f"{other.url}/v1/messages"}))
            assert "307" in failed(self.ask(adapter, task)).message
        assert other.requests == []

    def test_a_reply_that_is_no_stream_points_at_the_address(self, adapter, backend, task):
        backend.reply(HttpError(200))
        assert "base_url" in failed(self.ask(adapter, task)).message

    @pytest.mark.parametrize(
        ("key", "problem"),
        [("", "quorum auth set anthropic"), ("one\ntwo", "stray"), ("sk-“x”", "stray")],
    )
    def test_a_key_that_cannot_work_shows_without_a_call(self, build, monkeypatch, key, problem):
        monkeypatch.setenv("ANTHROPIC_API_KEY", key)
        assert problem in build(base_url=None, api_key_env=None).check()
