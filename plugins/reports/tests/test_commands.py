"""The formats through the real command."""

import csv
import json
import re
import subprocess
from pathlib import Path

import pytest
from junitparser import JUnitXml

from quorum_core import Answer, Usage, render, review
from quorum_core.testing import ScriptedModel, finding

MANUAL = Path(__file__).parents[3] / "docs" / "ci.md"


def test_annotations_and_then_the_manuals_sarif_step(project):
    project.write("old.py", "def old(:\n")
    project.commit()
    project.git("update-ref", "refs/remotes/origin/main", "HEAD")
    project.write("a, b.py", "x = 1\ndef new(:\n")
    project.commit()
    summary = project.home / "summary.md"
    env = project.env | {
        "BASE": "origin/main",
        "RUNNER_TEMP": str(project.home),
        "GITHUB_STEP_SUMMARY": str(summary),
    }
    review_step = 'quorum run --diff "$BASE" --offline --format github -o "$RUNNER_TEMP/runs"'
    reviewed, written = (
        subprocess.run(step, shell=True, env=env, capture_output=True, encoding="utf-8")
        for step in [review_step, *re.findall(r"run: (quorum .*)", MANUAL.read_text("utf-8"))]
    )
    assert (reviewed.returncode, written.returncode) == (2, 0), reviewed.stderr + written.stderr
    assert "\n::error file=a%2C b.py,line=2," in reviewed.stdout
    assert summary.read_text("utf-8").count("# Quorum Verdict: REVISE") == 1
    (run,) = json.loads((project.home / "quorum.sarif").read_bytes())["runs"]
    places = [result["locations"][0]["physicalLocation"] for result in run["results"]]
    assert {place["artifactLocation"]["uri"] for place in places} == {"a%2C%20b.py"}


def test_junit_on_a_console_that_is_not_utf8(project):
    project.write("é→.py", "def broken(:\n")
    env = {"PYTHONIOENCODING": "cp1252"}
    done = project.quorum("run", ".", "--offline", "--format", "junit", env=env)
    ((case,),) = JUnitXml.fromstring(done.stdout.encode())
    assert (done.exit_code, case.name, case.is_failure) == (2, "é→.py", True)


@pytest.mark.parametrize("name", ["text", "markdown", "sarif", "github", "junit", "html"])
def test_a_credential_beside_a_finding_is_in_no_format(project, name):
    secret = "Zq7" + "vK2mXw9pLr4T"
    project.write("app.py", f'password = "{secret}"\nrun(command, password)\n')
    model = ScriptedModel(lambda task: [finding("run(command, password)")])
    report = render(review(["app.py"], model="scripted", plugins=[model]), name)
    assert "run(command, password)" in report
    assert secret not in report


def test_the_audit_counts_every_call_with_repairs(project):
    def script(task):
        invented = json.dumps({"findings": [finding("not_in_the_file()")]})
        return Answer(invented, usage=Usage(input_tokens=100, output_tokens=7))

    project.write("a.py", "x = 1\n")
    project.write("b.py", "y = 2\n")
    model = ScriptedModel(script)
    result = review(["."], model="scripted", plugins=[model], depth="quick")
    detail, (total,) = (
        list(csv.DictReader(render(result, name).splitlines()))
        for name in ("audit-detail", "audit-summary")
    )
    assert len(model.tasks) == 4
    assert [(row["calls"], row["input_tokens"]) for row in detail] == [("2", "200")] * 2
    assert (total["calls"], total["input_tokens"], total["cost_usd"]) == ("4", "400", "unknown")


def test_audit_report_saves_both_files(project):
    project.write("a.py", "x = 1\n")
    run = project.quorum("run", "a.py", "--offline", "--audit-report", "--format", "json").json
    detail, summary = (
        next(csv.DictReader((project.root / run["run_dir"] / name).read_text().splitlines()))
        for name in ("audit-detail.csv", "audit-summary.csv")
    )
    assert detail["sha256"] == run["artifacts"][0]["sha256"]
    assert (summary["files"], summary["status"]) == ("1", "OFFLINE")
