"""`quorum run` through the adapter and a scripted server."""

import json

import pytest

from quorum_core.testing import finding
from support.openai_server import HANG, OpenAIServer, completion, error

KEY = "dummy-Qx7Lm2Zr9Tb4Wn8Kd3Vf6Hs1"
CUT_OFF = json.dumps({"findings": [finding("return total / count")] * 2})[:-40]
FAULTS = {
    "401": error(401, f"Incorrect API key provided: {KEY}"),
    "429": error(429, f"Slow down, {KEY}", retry_after="0"),
    "500": error(500, f"Crashed while serving {KEY}", retry_after="0"),
    "hang": HANG,
    "prose": f"It all looks fine to me, {KEY}.",
    "cut-off": CUT_OFF,
    "shape": {"issues": [], "key": KEY},
}
CAUSES = dict(
    zip(FAULTS, ["401", "429", "500", "timed out", "prose", "cut off", "shape"], strict=True)
)


@pytest.fixture
def server(project):
    project.write("app.py", "def divide(total, count):\n    return total / count\n")
    with OpenAIServer() as running:
        entry = running.entry(api_key_env="MOCK_CREDENTIAL", price={"input": 2, "output": 10})
        project.configure(model="mock", models={"mock": entry})
        yield running


def run(project, *options, **env):
    env = {"MOCK_CREDENTIAL": KEY} | env
    done = project.quorum("run", "app.py", "--format", "json", *options, env=env)
    kept = [f for f in project.root.parent.rglob("*") if f.is_file()]
    assert any(file.name == "verdict.json" for file in kept)
    assert [file for file in kept if KEY.encode() in file.read_bytes()] == []
    assert KEY not in done.stdout + done.stderr
    return done


def test_four_critics_answer_and_their_tokens_are_priced(project, server):
    answer = json.dumps({"findings": [finding("return total / count", description=f"Bad, {KEY}")]})
    usage = {"prompt_tokens": 5000, "completion_tokens": 100}
    server.script = lambda request: completion(request, answer, usage=usage)
    done = run(project)
    assert (done.json["status"], len(server.requests)) == ("COMPLETE", 4)
    assert {found["line"] for found in done.json["artifacts"][0]["findings"]} == {2}
    assert done.json["usage"]["cost_usd"] == pytest.approx(0.044)
    for request in server.requests:
        assert request.headers["authorization"] == f"Bearer {KEY}"
        assert request.body["response_format"]["json_schema"]["strict"] is True


@pytest.mark.parametrize("fault", FAULTS)
def test_an_outage_never_passes(project, server, fault):
    server.play(FAULTS[fault])
    limit = ["--timeout", "3", "--dispatch", "performance"] if fault == "hang" else []
    done = run(project, *limit)
    assert (done.exit_code, done.json["status"], done.json["verdict"]) == (1, "FAILED", None)
    errors = [critic["error"] for critic in done.json["artifacts"][0]["critics"]]
    assert len(errors) == 4
    assert all(CAUSES[fault] in message for message in errors), errors


def test_one_failed_critic_does_not_pass_and_alone_is_asked_again(project, server):
    server.play([], [], [], error(400), [])
    first = run(project)
    assert (first.exit_code, first.json["status"]) == (3, "DEGRADED")
    assert (run(project).exit_code, len(server.requests)) == (0, 5)


def test_a_server_that_drops_most_of_the_prompt_does_not_pass(project, server):
    usage = {"prompt_tokens": 128, "completion_tokens": 5}
    server.script = lambda request: completion(request, '{"findings": []}', usage=usage)
    done = run(project)
    assert done.exit_code == 1
    assert "context_tokens" in done.json["artifacts"][0]["critics"][0]["error"]


def test_an_unchanged_rerun_neither_calls_nor_imports_the_sdk(project, server):
    def imported():
        done = run(project, PYTHONPROFILEIMPORTTIME="1")
        assert done.exit_code == 0
        return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}

    assert "openai" in imported()
    assert imported() & {"openai", "httpx2", "genai_prices", "keyring"} == set()
    assert len(server.requests) == 4
