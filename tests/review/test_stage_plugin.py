"""The manual's example of a stage, installed beside the core and used through the real command."""

import json
from pathlib import Path

import pytest

from support.installing import install
from support.reviews import AVERAGE, SHELL, use_script

EXAMPLE = Path(__file__).parents[2] / "docs" / "examples" / "stage-package" / "src"

# The stage's model reads a file before it answers.
MODEL = f"""
def answer(system, prompt):
    if "worst harm" not in system:
        quotes = [{AVERAGE!r}, {SHELL!r}]
        common = dict(severity="MEDIUM", evidence_tool="read")
        return dict(findings=[dict(common, description=q, evidence_result=q) for q in quotes])
    if "KEEPS_BACKUPS" not in prompt:
        return dict(lookups=[dict(kind="read", argument="facts.py")])
    return dict(lookups=[], harm="data loss" if ":11:" in prompt else "outage")
"""
PROGRAM = f"""{MODEL}
with open(os.path.join(os.environ["HOME"], "calls"), "a") as log:
    log.write("x")
print(json.dumps(answer(request["system"], prompt)))
"""
HARMS = {11: "data loss", 15: "outage"}


@pytest.fixture(autouse=True)
def triage(app):
    install(app, "from quorum_triage import quorum_settings, quorum_stages", name="triage")
    app.env["PYTHONPATH"] += f":{EXAMPLE}"
    app.write("facts.py", "KEEPS_BACKUPS = False\n")
    use_script(app, PROGRAM, price={"input": 0, "output": 1000}, max_output_tokens=1000)


def run(project, *arguments):
    if "--resume" not in arguments:
        arguments = ("app.py", "-d", "quick", *arguments)
    return project.quorum("run", *arguments, "--format", "json")


def harms(done):
    findings = done.json["artifacts"][0]["findings"]
    return {f["line"]: f["annotations"]["triage"]["data"]["harm"] for f in findings}


def calls(project):
    return len((project.home / "calls").read_text())


def test_the_flag_switches_it_on_and_it_can_block(app):
    plain = run(app)
    assert (plain.exit_code, list(plain.json["usage_by_critic"])) == (0, ["correctness"])
    done = run(app, "--triage")
    assert (done.exit_code, harms(done)) == (2, HARMS)
    assert done.json["usage_by_critic"]["triage"]["calls"] == 4
    assert "Triage dispatched (1 of 2)" in done.stderr
    for report_format in ("text", "markdown", "html", "sarif"):
        shown = app.quorum("report", "--format", report_format).stdout
        assert "Worst harm: data loss. This blocks by itself." in shown
    assert app.quorum("verify").exit_code == 0


def test_a_project_may_set_its_policy_and_nothing_else(app):
    app.write("quorum.yaml", "plugins: {triage: {block_on: []}}")
    done = run(app, "--triage")
    assert (done.exit_code, harms(done)) == (0, HARMS)
    app.write("quorum.yaml", "plugins:\n  triage:\n    enabled: true\n")
    refused = run(app)
    assert refused.exit_code == 1
    assert (
        "quorum.yaml:3: plugins.triage.enabled: this file may set review policy" in refused.stderr
    )


def test_a_change_cannot_loosen_its_setting(app):
    code = (app.root / "app.py").read_text()
    app.write("app.py", "")
    app.commit()
    app.write("app.py", code)
    app.write("quorum.yaml", "plugins: {triage: {block_on: []}}")
    assert run(app, "--triage", "--diff", "main").exit_code == 2
    assert run(app, "--triage", "--diff", "main", "--trust-changes").exit_code == 0


def test_its_answers_are_cached_while_what_it_looked_up_is_unchanged(app):
    run(app, "--triage")
    again = run(app, "--triage")
    assert (calls(app), again.json["usage"]["cached_calls"], harms(again)) == (5, 5, HARMS)
    app.write("facts.py", "KEEPS_BACKUPS = True\n")
    assert run(app, "--triage").json["usage"]["calls"] == 2


def test_the_budget_stops_it_and_resuming_goes_on(app):
    # A call may cost $1, so the budget covers the critic's and no other.
    stopped = run(app, "--triage", "--max-cost", "1.01")
    assert (stopped.exit_code, stopped.json["status"], calls(app)) == (3, "PENDING", 1)
    assert (stopped.json["verdict"], stopped.json["artifacts"][0]["verdict"]) == (None, None)
    done = run(app, "--resume", stopped.json["run_dir"], "--max-cost", "10")
    assert (done.exit_code, harms(done), calls(app)) == (2, HARMS, 5)


def test_the_host_answers_its_tasks(app):
    model = {}
    exec(MODEL, model)
    done, rounds = run(app, "--triage", "-m", "host"), []
    folder = app.root / done.json["run_dir"]
    while done.json["status"] == "PENDING" and len(rounds) < 5:
        rounds.append([])
        for key in done.json["pending"]:
            task = json.loads((folder / "tasks" / f"{key}.json").read_text())
            answer = model["answer"](task["system"], task["prompt"])
            (folder / "answers" / f"{key}.json").write_text(json.dumps(answer))
            rounds[-1].append(task["critic"])
        done = run(app, "--resume", str(folder))
    assert rounds == [["correctness"], ["triage"] * 2, ["triage"] * 2]
    assert (done.exit_code, harms(done)) == (2, HARMS)


def test_a_saved_run_can_be_given_the_flag_later(app):
    done = run(app, "--resume", run(app).json["run_dir"], "--triage")
    assert (done.exit_code, harms(done), calls(app)) == (2, HARMS, 5)


def test_a_copied_run_neither_switches_it_on_nor_drops_it(app):
    (app.root / run(app, "--triage").json["run_dir"]).rename(app.root / "copy")
    refused = run(app, "--resume", "copy")
    assert refused.exit_code == 1
    assert "Give --triage again" in refused.stderr
    assert run(app, "--resume", "copy", "--triage").exit_code == 2


def test_without_the_plugin_only_a_run_that_used_it_cannot_resume(app):
    plain, triaged = run(app).json["run_dir"], run(app, "--triage").json["run_dir"]
    del app.env["PYTHONPATH"]
    assert run(app, "--resume", plain).exit_code == 0
    assert "plugins.triage: no installed plugin" in run(app, "--resume", triaged).stderr
    assert app.quorum("verify", triaged).exit_code == 0
    assert "Worst harm" in app.quorum("report", triaged).stdout
