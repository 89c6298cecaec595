"""`ask_model`, the public way to ask a model outside a review."""

import json

import pytest

from quorum_core import Failure, ModelQuestion, QuorumError, ask_model
from support.openai_server import OpenAIServer
from support.relay import relayed

SCHEMA = {"type": "object", "properties": {"sum": {"type": "integer"}}, "required": ["sum"]}


def question(prompt, **fields):
    return ModelQuestion(role="clerk", system="Add.", prompt=prompt, schema=SCHEMA, **fields)


@pytest.fixture
def server(project):
    with OpenAIServer(lambda request: {"sum": 5} if "2 and 3" in request.text else "Pardon?") as up:
        project.configure(models={"mock": relayed(up)})
        yield up


def test_answers_come_in_order_and_only_usable_ones_are_cached(server):
    questions = [question("nothing"), question("2 and 3")]
    unreadable, answer = ask_model("mock", questions, folder="first").answers
    assert isinstance(unreadable, Failure)
    assert answer == {"sum": 5}
    again = ask_model("mock", questions, folder="second")
    assert (again.usage.calls, again.usage.cached_calls) == (2, 1)


def test_a_check_sends_its_problem_back(server):
    picky = question("2 and 3", check=lambda answer: "the sum is odd")
    [failure] = ask_model("mock", [picky], folder="asked").answers
    assert failure.message == "the sum is odd (asked twice)"
    assert "the sum is odd" in server.received()[1]


def test_a_credential_is_masked_for_the_host_too(project):
    token = "ghp_" + "Zq7Lm2Xv9Rt4Bn6Kc8Wd1Hs3Jf5Pg0YaEuTi"
    questions = [question(f"The token {token} leaked.")]
    waiting = ask_model("host", questions, folder="asked")
    assert waiting.answers == (None,)
    [task] = waiting.pending
    assert token not in task.read_text() + task.with_suffix(".txt").read_text()
    project.write(f"asked/answers/{task.name}", json.dumps({"sum": 0}))
    assert ask_model("host", questions, folder="asked").answers == ({"sum": 0},)


def test_a_budget_without_a_price_is_refused(server):
    with pytest.raises(QuorumError, match="needs the price"):
        ask_model("mock", [question("2 and 3")], folder="asked", max_cost=1)
    assert server.received() == []
