"""In CI, nothing sends the reader to the run folder, which stays behind on the runner."""

import attrs
import pytest

from quorum_core import Wording, review
from quorum_core.testing import ScriptedModel
from quorum_core.testing.renderer_contract import sample_result

RESULT = attrs.evolve(sample_result("word"), run_dir="/runner/runs/1")
FINDING = attrs.evolve(RESULT.findings[0], second_opinion=None)


@pytest.mark.parametrize(
    ("variable", "in_ci", "source"),
    [
        ("true", None, "--from verdict.json"),
        ("woodpecker", None, "--from verdict.json"),
        ("False", None, "-o /runner/runs"),
        ("0", None, "-o /runner/runs"),
        ("", None, "-o /runner/runs"),
        ("", True, "--from verdict.json"),
        ("true", False, "-o /runner/runs"),
    ],
)
def test_the_argument_beats_the_variable(monkeypatch, variable, in_ci, source):
    monkeypatch.setenv("CI", variable)
    command = Wording(RESULT, in_ci=in_ci).seek_command(FINDING)
    assert command == f"quorum verdict seek {FINDING.id} {source}"


@pytest.mark.parametrize("in_ci", [True, False])
def test_paths_of_the_run_folder(in_ci):
    words = Wording(RESULT, in_ci=in_ci)
    details = words.details(FINDING)
    texts = [details["Fixed by"], details["It still counts; to settle it"], words.report_command()]
    texts += [words.summary()["Fixes"], str(words.facts())]
    assert ["/runner/" in text for text in texts] == [not in_ci] * 5
    assert bool(words.download_hint()) is in_ci


def test_a_format_finds_the_same_facts_in_ci():
    assert Wording(RESULT, in_ci=True).facts().keys() == Wording(RESULT, in_ci=False).facts().keys()


def test_a_run_that_spent_its_budget_is_not_to_be_resumed(project):
    project.write("app.py", "x = 1\n")
    project.configure(models={"scripted": {"price": {"input": 0, "output": 1000}}})
    result = review("app.py", plugins=[ScriptedModel()], model="scripted", max_cost=0.01)
    assert "--resume" in Wording(result).notes()[0]
    (note,) = Wording(result, in_ci=True).notes()
    assert note.startswith("The budget of $0.01")
    assert note.endswith(". Run the review again with a higher --max-cost.")
