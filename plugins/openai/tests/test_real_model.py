"""All four critics against a real model. It is far too small to review, so no finding is judged."""

import json

import attrs
import jsonschema
import pytest

from quorum_core import Answer, DispatcherSpec, hookimpl, review
from support.llama import CONTEXT_TOKENS, MODEL, llama_server

SOURCE = "import os\n\n\ndef ping(host):\n    return os.system('ping ' + host)\n"
# Reading the prompt is most of the time, so the rubric is short.
RUBRIC = "{name: short, criteria: [{id: S-1, criterion: No input reaches a shell.}]}"
CRITICS = {"correctness", "completeness", "security", "code_hygiene"}
BOUNDS = {"array": {"minItems": 1, "maxItems": 1}, "string": {"minLength": 8, "maxLength": 32}}


def bounded(schema):
    """Left alone, this model repeats itself until it is cut off. Bounds make every answer end."""
    if not isinstance(schema, dict) or "enum" in schema:
        return schema
    limits = [bounds for kind, bounds in BOUNDS.items() if kind in schema.get("type", ())]
    return {key: bounded(part) for key, part in schema.items()} | (limits[0] if limits else {})


class Recorder:
    """A dispatcher that bounds each task's schema, and keeps what the adapter returned."""

    __name__ = "recorder"

    def __init__(self):
        self.calls = []

    @hookimpl
    def quorum_dispatchers(self):
        return [DispatcherSpec("recorder", lambda options: self)]

    def run(self, tasks, call):
        for task in tasks:
            sent = attrs.evolve(task, schema=bounded(task.schema))
            outcome = call(sent)
            self.calls.append((sent, outcome))
            yield task, outcome


@pytest.mark.llama
def test_four_critics_review_through_llama_cpp(project, monkeypatch):
    project.write("ping.py", SOURCE)
    project.write("short.yaml", RUBRIC)
    recorder = Recorder()
    with llama_server() as llama:

        def run(key, max_output_tokens, **settings):
            monkeypatch.setenv("LLAMA_KEY", key)
            entry = {"adapter": "openai", "base_url": llama.url, "api_key_env": "LLAMA_KEY"}
            limits = {"context_tokens": CONTEXT_TOKENS, "max_output_tokens": max_output_tokens}
            project.configure(models={"llama": entry | limits}, timeout=600)
            return review(["ping.py"], model="llama:small", rubric="short.yaml", **settings)

        refused = run("not-the-key", 1000)
        cut_off = run(llama.key, 3, depth="quick")
        result = run(llama.key, 1000, dispatch="recorder", plugins=[recorder])

    for failed, cause in ((refused, "401"), (cut_off, "cut off")):
        assert failed.exit_code == 1
        assert cause in failed.artifacts[0].critics[0].error

    for task, outcome in recorder.calls:
        assert isinstance(outcome, Answer), outcome
        # The model would never keep to these bounds if the server did not enforce the schema.
        jsonschema.validate(json.loads(outcome.text), task.schema)
        assert outcome.model == MODEL
        assert len(task.prompt) / 8 < outcome.usage.input_tokens < CONTEXT_TOKENS
    assert {task.critic for task, _ in recorder.calls} == CRITICS

    (artifact,) = result.artifacts
    assert {critic.name for critic in artifact.critics if critic.status == "returned"} == CRITICS
    assert result.usage.output_tokens == sum(o.usage.output_tokens for _, o in recorder.calls) > 0
    assert len(artifact.findings) + len(artifact.rejected) + artifact.merged >= len(CRITICS)
    for found in artifact.findings:
        assert all(line in SOURCE for line in found.evidence_result.split("\n...\n"))
