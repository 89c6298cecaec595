"""What a release wrote keeps opening. The samples are never regenerated."""

import json
import shutil
from pathlib import Path

import pytest

from quorum_core import review
from quorum_core.testing import finding
from support.reviews import AVERAGE, SQL, run, says
from support.stored import assert_holds

SAMPLES = sorted((Path(__file__).parents[1] / "samples" / "review").iterdir())
REWORDED = {
    "security": [finding(SQL, "CRITICAL", rubric_criterion="PC-001")],
    "correctness": [finding(AVERAGE, "MEDIUM")],
}


@pytest.fixture(params=SAMPLES, ids=lambda folder: folder.name)
def old(project, request):
    shutil.copytree(request.param, project.root, dirs_exist_ok=True)
    return project


def stored(project, name):
    return json.loads((project.root / name).read_text(encoding="utf-8"))


def test_a_run_is_reported_whole(old):
    shown = old.quorum("report", "run", "--format", "json").json
    assert_holds(shown, stored(old, "run/verdict.json"))
    assert (shown["verdict"], shown["status"]) == ("REJECT", "DEGRADED")


def test_a_run_resumes_with_its_calls_and_its_rejection(old):
    model = says(**REWORDED)
    result = review(resume="run", model="scripted", plugins=[model])
    assert (result.verdict, result.status) == ("REJECT", "COMPLETE")
    assert result.usage.calls == 4 + len(model.tasks)


def test_the_baseline_still_knows_its_findings(old):
    (artifact,) = run(says(**REWORDED)).artifacts
    accepted = {entry["id"] for entry in stored(old, "quorum-baseline.json")["findings"]}
    assert (artifact.findings, len(accepted)) == ((), 3)
    assert {suppressed.id for suppressed in artifact.suppressed} == accepted


def test_the_memory_still_knows_what_it_has_seen(old):
    before = stored(old, "known_issues.json")
    (old.root / "quorum-baseline.json").unlink()
    new = finding("crc = 0xFF", "LOW", description="The seed should be zero.")
    run(says(**REWORDED, completeness=[new]))
    *known, added = stored(old, "known_issues.json")["patterns"]
    assert_holds(known, before["patterns"])
    assert added["id"] == "KI-004"


def test_a_cached_answer_is_used(old):
    run(says(), depth="quick")
    (entry,) = (old.home / ".cache").rglob("*.json")
    shutil.copy(old.root / "cached-answer.json", entry)
    model = says()
    result = run(model, depth="quick", baseline="none.json")
    assert model.tasks == []
    assert "An empty list divides by zero." in [f.description for f in result.findings]


def test_the_settings_and_verdict_rules_apply(old):
    shown = old.quorum("config", "show", "-c", "user-settings.yaml")
    assert shown.exit_code == 0
    assert all(value in shown.stdout for value in ("qwen3:14b", "LOCAL_KEY", "vendor/", "PS-004"))
    assert run(says(security=[finding("crc = 0xFF", "HIGH")])).verdict == "REVISE"
