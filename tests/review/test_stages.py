"""What the core guarantees, whatever a stage does."""

import pytest

from quorum_core import Annotation, Failure, QuorumError, StageQuestion, StageSpec, hookimpl, review
from quorum_core.testing import ScriptedModel, finding
from support.reviews import APP, AVERAGE, PASSWORD, everything_written, run

SCHEMA = {"type": "object", "properties": {"a": {}, "b": {}}, "required": ["a", "b"]}
SECRET_LINE = f'password = "{PASSWORD}"'


class Plugin:
    def __init__(self, work, name="own", order=50):
        self.run, self.__name__, self._order = work, name, order

    @hookimpl
    def quorum_stages(self):
        return [StageSpec(self.__name__, lambda setup: self, order=self._order)]


def asking(answers, prompt="Well?", **options):
    def work(bench):
        question = StageQuestion(
            finding=bench.findings[0], system="Judge.", prompt=prompt, schema=SCHEMA, **options
        )
        answers.extend(bench.ask([question]))
        return {}

    return Plugin(work)


def model_that_tells_the_stage(*replies):
    waiting = list(replies)

    def script(task):
        if task.critic != "own":
            return [finding(AVERAGE, "MEDIUM")]
        return waiting.pop(0) if len(waiting) > 1 else waiting[0]

    return ScriptedModel(script)


def staged(stage, *replies, **settings):
    model = model_that_tells_the_stage(*replies)
    return run(model, depth="quick", plugins=[stage], **settings), model.tasks[1:]


def test_an_incomplete_answer_is_asked_for_again(app):
    answers = []
    result, tasks = staged(asking(answers), {"a": 1}, {"a": 1, "b": 2})
    assert (answers, len(tasks), result.status) == ([{"a": 1, "b": 2}], 2, "COMPLETE")


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Failure("server", "down"), "down"),
        ("Prose.", "asked twice"),
        ({"lookups": [{"kind": "read", "argument": "app.py"}]}, "still asked"),
    ],
)
def test_a_question_without_an_answer_is_no_pass(app, reply, cause):
    result, _ = staged(asking([], lookup_rounds=1), reply)
    assert (result.status, result.exit_code) == ("DEGRADED", 3)
    assert cause in result.artifacts[0].gaps[0]


def test_a_question_in_an_offline_run_is_no_pass(project):
    project.write("a.json", "{")
    result = review("a.json", offline=True, plugins=[asking([])])
    assert result.status == "DEGRADED"
    assert "needs a model" in result.artifacts[0].gaps[0]


@pytest.mark.parametrize(
    "work",
    [
        lambda bench: 1 / 0,
        lambda bench: exit(0),
        lambda bench: None,
        lambda bench: {"no such finding": Annotation(summary="x")},
        lambda bench: {bench.findings[0].id: "text"},
        lambda bench: {bench.findings[0].id: Annotation(summary="x", data={"a": object()})},
    ],
)
def test_a_stage_that_crashes_degrades_the_run_and_loses_no_finding(app, work):
    result, _ = staged(Plugin(work))
    assert (result.status, len(result.findings)) == ("DEGRADED", 1)
    assert "The stage own crashed" in result.artifacts[0].gaps[0]


def test_a_run_whose_stage_failed_verifies_as_incomplete(app):
    app.write("a.json", "{")
    review("a.json", offline=True, plugins=[Plugin(lambda bench: 1 / 0)])
    done = app.quorum("verify", "--format", "json")
    assert (done.exit_code, done.json["problems"]) == (3, [])


def test_a_stage_can_end_the_run_with_its_own_error(app):
    with pytest.raises(QuorumError, match=r"gone\.py is not one of"):
        staged(Plugin(lambda bench: bench.read("gone.py")))


def test_no_credential_gets_out_through_a_stage(app):
    def work(bench):
        asking([], prompt=SECRET_LINE, lookup_rounds=1).run(bench)
        assert PASSWORD not in bench.read("keys.py")
        note = Annotation(summary=SECRET_LINE, data={"lines": [SECRET_LINE]})
        return {bench.findings[0].id: note}

    app.write("keys.py", SECRET_LINE)
    look = {"lookups": [{"kind": "read", "argument": "keys.py"}]}
    result, tasks = staged(Plugin(work), look, {"a": 1, "b": 2})
    assert result.status == "COMPLETE"
    assert tasks[-1].prompt.count('password = "__REDACTED__"') == 2
    assert PASSWORD not in everything_written(app)


def test_under_staged_a_stage_sees_the_index(project):
    project.commit()
    project.write("app.py", APP)
    project.write("other.py", "state = 'staged'\n")
    project.git("add", "-A")
    project.write("other.py", "state = 'unstaged'\n")
    project.write("notes.py", "state = 'untracked'\n")
    looks = [{"kind": "search", "argument": "state ="}, {"kind": "read", "argument": "notes.py"}]
    stage = asking([], lookup_rounds=1)
    _, tasks = staged(stage, {"lookups": looks}, {"a": 1, "b": 2}, staged=True)
    assert "other.py:1: state = 'staged'" in tasks[-1].prompt
    assert "'un" not in tasks[-1].prompt


def test_stages_run_in_their_order_and_see_what_earlier_ones_added(app):
    def work(bench):
        (found,) = bench.findings
        return {found.id: Annotation(summary=f"after {list(found.annotations)}")}

    plugins = [Plugin(work, "late", order=60), Plugin(work, "early", order=40)]
    (found,) = run(model_that_tells_the_stage(), depth="quick", plugins=plugins).findings
    summaries = {stage: note.summary for stage, note in found.annotations.items()}
    assert summaries == {"early": "after []", "late": "after ['early']"}
    assert found in {found}
