"""Resuming, host mode and the commands that read a saved run."""

import json
import os
import random
import re
import shutil
import signal
import time

import pytest

from quorum_core import QuorumError, load_run, review
from quorum_core.testing import finding
from support.interrupts import interruptible
from support.reviews import APP, AVERAGE, SHELL, run, says, use_script

LOGGING = f"""
import hashlib
with open(os.environ['HOME'] + '/calls', 'a') as log:
    log.write(hashlib.md5(prompt.encode()).hexdigest() + ' %d\\n' % os.getpid())
time.sleep(float(os.environ.get('PAUSE', 0)))
print({json.dumps([finding(AVERAGE), finding("crc = 0x00")])!r})
"""


def calls(project):
    log = project.home / "calls"
    return [line.split() for line in log.read_text().splitlines()] if log.exists() else []


def wait_for_calls(project, process, count):
    while len(calls(project)) < count and process.poll() is None:
        time.sleep(0.005)


def test_a_run_killed_at_random_points_resumes_to_the_same_findings(batch):
    import hashlib

    use_script(batch, LOGGING)
    flags = ["-d", "quick", "--no-cache", "--dispatch", "standard", "--format", "json"]
    whole = batch.quorum("run", "src", *flags, "-o", "whole").json
    draw, arguments = random.Random(5), ["src", *flags]
    saved = set()
    for _ in range(4):
        before = len(calls(batch))
        with batch.start("run", *arguments) as process:
            wait_for_calls(batch, process, before + draw.randint(1, 5))
            time.sleep(draw.random() / 50)
            process.kill()
        assert not saved & {call for call, _ in calls(batch)[before:]}
        (folder,) = (batch.root / ".quorum/runs").iterdir()
        assert load_run().status == "PENDING"
        tasks = [
            json.loads((folder / "tasks" / a.name).read_text())
            for a in folder.glob("answers/*.json")
        ]
        saved = {hashlib.md5(task["prompt"].encode()).hexdigest() for task in tasks}
        arguments = ["--resume", str(folder), "--format", "json"]
    before = len(calls(batch))
    resumed = batch.quorum("run", *arguments).json
    assert saved
    assert not saved & {call for call, _ in calls(batch)[before:]}
    for key in ("findings", "rejected", "status"):
        assert [a[key] for a in resumed["artifacts"]] == [a[key] for a in whole["artifacts"]]


def is_running(pid):
    try:
        with open(f"/proc/{pid}/stat") as stat:
            return stat.read().split()[2] != "Z"
    except FileNotFoundError:
        return False


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_ends_the_children_and_leaves_a_pending_run(batch, number):
    use_script(batch, LOGGING)
    with (
        interruptible(),
        batch.start(
            "run", "src", "-d", "quick", "--exit-zero", "--format", "json", env={"PAUSE": "600"}
        ) as process,
    ):
        wait_for_calls(batch, process, 1)
        process.send_signal(number)
        result = json.loads(process.communicate(timeout=60)[0])
    assert (process.returncode, result["status"], result["verdict"]) == (130, "PENDING", None)
    assert not is_running(calls(batch)[0][1])
    assert batch.quorum("run", "--resume", result["run_dir"]).exit_code == 0


def answer_all(project, result, reply):
    for key in result["pending"]:
        task = json.loads((project.root / result["run_dir"] / "tasks" / f"{key}.json").read_text())
        assert {"system", "prompt", "schema", "tier"} <= task.keys()
        project.write(f"{result['run_dir']}/answers/{key}.json", reply(task))


def test_host_mode_goes_through_the_same_checks_under_the_saved_settings(app):
    app.write("mine.yaml", "model: host\nfail_on: HIGH\n")
    first = app.quorum(
        "run",
        "app.py",
        "-c",
        "mine.yaml",
        "-d",
        "quick",
        "--host-family",
        "codex",
        "--format",
        "json",
    )
    assert (first.exit_code, first.json["status"], len(first.json["pending"])) == (3, "PENDING", 1)
    (app.root / "mine.yaml").unlink()
    result = first.json
    for reply in (
        "",
        "Looks fine.",
        json.dumps([finding("crc = 0x00")]).encode("utf-16"),
        json.dumps([finding(SHELL)]),
    ):
        assert result["status"] == "PENDING"
        answer_all(app, result, lambda task, reply=reply: reply)
        result = app.quorum("run", "--resume", result["run_dir"], "--format", "json").json
    assert (result["status"], result["verdict"], result["usage"]["calls"]) == (
        "COMPLETE",
        "REVISE",
        3,
    )
    assert [(f["line"], f["origin"]) for f in result["artifacts"][0]["findings"]] == [
        (11, "openai")
    ]
    assert review("app.py", model="host", depth="quick").status == "PENDING"


def test_resuming_asks_again_about_what_changed(app):
    app.write("other.py", "x = 1\n")
    first = review(["app.py", "other.py"], model="host", depth="quick")
    answer_all(
        app, json.loads(first.to_json()), lambda task: "[]" if task["path"] == "other.py" else ""
    )
    (app.root / first.run_dir / "answers" / f"{first.pending[0]}.json").unlink()
    app.write("app.py", "def broken(:\n")
    again = review(resume=first.run_dir)
    assert (again.status, again.verdict, len(again.pending)) == ("PENDING", "REVISE", 1)
    assert {t.stem for t in (app.root / first.run_dir).glob("tasks/*.json")} == {
        first.pending[1],
        *again.pending,
    }


def test_a_run_folder_from_elsewhere_cannot_name_a_program(app):
    use_script(app, "open('ran', 'w')")
    planted = review("app.py", depth="quick", cache=False).run_dir
    (app.root / "ran").unlink()
    app.configure()
    shutil.copytree(app.root / planted, app.root / "copy")
    shutil.rmtree(app.root / "copy/answers")
    assert review(resume="copy").status == "OFFLINE"
    app.git("init", "-q")
    app.git("add", "-f", "copy")
    with pytest.raises(QuorumError, match="tracked by Git"):
        review(resume="copy")
    assert not (app.root / "ran").exists()


def test_a_second_process_cannot_resume_a_run_that_is_going_on(app):
    use_script(app, LOGGING)
    with app.start("run", "app.py", env={"PAUSE": "600"}) as process:
        wait_for_calls(app, process, 1)
        second = app.quorum("run", "--resume", "latest")
        process.terminate()
    assert second.exit_code == 1
    assert "Another process" in second.stderr


def test_report_shows_the_saved_run_and_reject_outlives_a_resume(app):
    use_script(app, LOGGING)
    ran = app.quorum(
        "run",
        "-t",
        "app.py",
        "-d",
        "quick",
        "--format",
        "json",
        env={"QUORUM_TIMEZONE": "Asia/Tokyo"},
    )
    assert (
        "🔍 Correctness critic dispatched (1 of 1)...\n⏳ Waiting for critic results..."
        in ran.stderr
    )
    assert ran.json["started_at"].endswith("+09:00")
    assert app.quorum("report", "--format", "json").json == ran.json
    assert app.quorum("reject", ran.json["run_dir"], "--reason", " ").exit_code == 1
    assert (
        "Wrong design"
        in app.quorum("reject", ran.json["run_dir"], "--reason", "Wrong design").stdout
    )
    resumed = review(resume=ran.json["run_dir"])
    assert (resumed.verdict, resumed.exit_code) == ("REJECT", 2)
    assert resumed.rejection.previous_verdict == "PASS_WITH_NOTES"
    assert app.quorum("verify").exit_code == 0


def edit_result(change):
    def edit(project, folder):
        result = json.loads((folder / "verdict.json").read_text())
        change(result, result["artifacts"][0])
        (folder / "verdict.json").write_text(json.dumps(result))

    return edit


def suppress_findings(result, artifact):
    artifact["suppressed"] = [found | {"reason": "baselined"} for found in artifact["findings"]]
    hide_findings(result, artifact)


def hide_findings(result, artifact):
    artifact.update(findings=[], verdict="PASS")
    result.update(verdict="PASS")


@pytest.mark.parametrize(
    ("tamper", "problem"),
    [
        (lambda project, _: project.write("app.py", APP + "\n"), "has changed"),
        (lambda _, folder: next(folder.glob("answers/*")).unlink(), "answer is missing"),
        (edit_result(lambda result, _: result.update(verdict="PASS")), "the run says PASS"),
        (
            edit_result(lambda _, artifact: artifact["findings"][0].update(line=1, end_line=1)),
            "quote",
        ),
        (edit_result(suppress_findings), "nothing accounts for suppressing"),
        (edit_result(hide_findings), "do not give the saved findings"),
    ],
)
def test_verify_notices_what_no_longer_holds(app, tamper, problem):
    use_script(app, LOGGING)
    tamper(app, app.root / review("app.py", depth="quick").run_dir)
    asked = len(calls(app))
    verified = app.quorum("verify")
    assert (verified.exit_code, len(calls(app))) == (2, asked)
    assert problem in verified.stdout


def test_verify_does_not_exit_zero_for_a_run_that_reviewed_nothing(app):
    use_script(app, "sys.exit(1)")
    review("app.py", depth="quick")
    verified = app.quorum("verify", "--format", "json")
    assert (verified.exit_code, verified.json["verified"]) == (3, True)


@pytest.mark.parametrize(
    ("text", "message"), [("{", "damaged"), ('{"format": 2}', "Upgrade"), ("{}", "damaged")]
)
def test_a_damaged_result_is_an_error_that_names_the_file(app, text, message):
    app.write(f"{run(says()).run_dir}/verdict.json", text)
    with pytest.raises(QuorumError, match=rf"verdict\.json.*{message}"):
        load_run()


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize("sink", ["> /dev/full", "| true", ">&-"])
def test_output_that_cannot_be_written_loses_nothing_and_hides_no_verdict(project, sink):
    import subprocess

    project.write("a.json", "{")
    line = f"set -o pipefail; quorum run --offline a.json {sink}"
    done = subprocess.run(["bash", "-c", line], capture_output=True, text=True)
    assert done.returncode in (1, 2)
    assert "Traceback" not in done.stderr
    assert "Internal" not in done.stderr
    if sink != ">&-":  # which is refused before anything is reviewed
        assert load_run().verdict == "REVISE"


def test_a_disk_that_fills_up_is_an_error_and_the_run_resumes(app):
    import subprocess

    use_script(app, "print(json.dumps({'findings': [], 'padding': 'x' * 200_000}))")
    done = subprocess.run(
        ["bash", "-c", "ulimit -f 100; quorum run app.py"], capture_output=True, text=True
    )
    assert done.returncode == 1
    assert "Cannot write" in done.stderr
    assert not list(app.root.rglob("*.tmp"))
    assert review(resume="latest").exit_code == 0


def test_a_folder_that_cannot_be_made_is_an_error_before_any_call(app):
    app.write(".quorum", "")
    model = says()
    with pytest.raises(QuorumError, match=r"Cannot create the folder.*--output-dir"):
        run(model)
    assert model.tasks == []
    assert run(model, output_dir=app.home / "runs").exit_code == 0


@pytest.mark.parametrize(("options", "ending"), [((), ""), (("-o", "my runs"), " -o 'my runs'")])
def test_the_printed_second_opinion_command_names_the_runs_folder(project, options, ending):
    project.write("a.json", "{")
    shown = project.quorum("run", "a.json", "--offline", *options).stdout
    assert re.search(rf"quorum verdict seek \w+{ending}\n", shown)


def test_an_offline_run_resumed_with_a_model_asks_it(app):
    run(says(), offline=True)
    model = says()
    assert review(resume="latest", model="scripted", plugins=[model]).status == "COMPLETE"
    assert len(model.tasks) == 4
