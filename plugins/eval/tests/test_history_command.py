"""`quorum eval --history`, from a repository's past to an exit code."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from quorum_core import review
from quorum_core.testing import ScriptedModel, finding
from quorum_eval.evaluation import Criteria
from quorum_eval.history.cases import HistoryCase
from quorum_eval.history.comparison import sign_test
from quorum_eval.history.scores import CommitReview, score_commit
from quorum_eval.matching import Remark
from support.openai_server import OpenAIServer, error
from support.relay import relayed

SAMPLE = Path(__file__).parent / "samples" / "history-format-1.json"
MEAN = "return sum(prices) / len(prices)"
QUICK = ("-m", "mock", "-d", "quick")


def critic(text):
    """Find the division in other words, miss the rounding, and object to the control."""
    if f"+|    {MEAN}" in text:
        return [finding(MEAN, description="No prices give a ZeroDivisionError.")]
    if "+|TAX = 19" in text:
        return [finding("TAX = 19", "CRITICAL", description="The rate is out of date.")]
    return []


def judge(text):
    defects = [1] if "Telltale crash" in text else []
    return {"findings": [{"number": 1, "reason": "", "defects": defects, "repeats": None}]}


def answer(text):
    return judge(text) if "known defect" in text else critic(text)


@pytest.fixture
def past(project):
    project.write("README.md", "A shop.\n")
    project.commit("Start")
    project.write("tax.py", "TAX = 19\n")
    project.control = project.commit("Add the tax")
    project.write("mean.py", f"def mean(prices):\n    {MEAN}\n")
    project.division = project.commit("Add the mean (#2)")
    project.write("cents.py", "def cents(price):\n    return int(price * 100)\n")
    project.rounding = project.commit("Add the cents (#3)")
    project.write("mean.py", "def mean(prices):\n    return LATER if not prices else 0\n")
    project.commit("Fix a Telltale crash on an empty basket\n\nA regression from #2.")
    project.write("cents.py", "def cents(price):\n    return LATER(price * 100)\n")
    project.commit(f"Fix a Telltale lost cent\n\nFixes: {project.rounding}")
    return project


@pytest.fixture
def server(project):
    with OpenAIServer(lambda request: answer(request.text)) as running:
        entry = relayed(running) | {"price": {"input": 1, "output": 1}, "max_output_tokens": 100}
        project.configure(models={"mock": entry})
        yield running


def counts(scores):
    tallies = {name: t for name, t in scores.items() if isinstance(t, dict) and "count" in t}
    return {name: (tally["count"], tally["of"]) for name, tally in tallies.items()}


def snapshot(root):
    files = (path for path in root.rglob("*") if path.is_file() and ".quorum" not in path.parts)
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


def test_a_history_is_scored_and_the_checkout_is_left_alone(past, server, quorum):
    past.write("tax.py", "TAX = 'uncommitted'\n")
    before = snapshot(past.root)
    done = quorum("eval", "--history", *QUICK, "--judge", "mock", "--format", "json")
    assert done.exit_code == 0, done.stderr
    assert counts(done.json["overall"]) == {
        "found": (1, 2),
        "found_as_high": (1, 2),
        "regressions_blocked_by_default": (0, 2),
        "regressions_blocked_on_high": (1, 2),
        "controls_blocked_by_default": (1, 1),
        "controls_blocked_on_high": (1, 1),
    }
    assert done.json["usage"]["cost_usd"] > done.json["judge_usage"]["cost_usd"] > 0
    reviews = "".join(text for text in server.received() if "known defect" not in text)
    for later in ("Telltale", "LATER", "uncommitted"):
        assert later not in reviews
    assert snapshot(past.root) == before
    assert past.git("status", "--porcelain") == "M tax.py"
    assert not list(past.home.glob(".cache/quorum/history/*/checkouts/*"))
    assert "ZeroDivisionError" in "".join(
        quorum("report", review["run_dir"]).stdout for review in done.json["reviews"]
    )

    sent = server.received()
    shutil.rmtree(past.home / ".cache")
    stricter = quorum("eval", "--resume", "--min-recall", "0.6")
    assert stricter.exit_code == 2, stricter.stderr
    assert re.search(r"Defects found +1 of 2, 0.50 \(0.09-0.91\)", stricter.stdout)
    assert re.search(r"Missed\n.*Add the cents.*Telltale lost cent", stricter.stdout)
    assert server.received() == sent


def test_cases_are_listed_saved_edited_and_run(past, server, quorum):
    listed = quorum("eval", "--history", "--dry-run", *QUICK, "--save-cases", "cases.yaml")
    assert listed.exit_code == 0, listed.stderr
    assert "Regressions: 2. Controls: 1." in listed.stdout
    assert re.search(r"Calls: 3\. .* Cost: \$0.00\d*[1-9]", listed.stdout)
    assert server.received() == []
    again = quorum("eval", "--history", "--dry-run", "--save-cases", "cases.yaml")
    assert (again.exit_code, "exists" in again.stderr) == (1, True)

    cases = yaml.safe_load((past.root / "cases.yaml").read_text())["cases"]
    [case] = [case for case in cases if case["commit"] == past.division]
    past.write("cases.yaml", yaml.safe_dump({"cases": [case]}))
    first = quorum("eval", "--history", "--cases", "cases.yaml", *QUICK, "--format", "json")
    # The finding stands on the very line that the fix changed, and shares no word with it.
    assert first.json["overall"]["found"]["count"] == 0
    past.write("first.json", first.stdout)
    case["defect"] = "ZeroDivisionError without prices"
    past.write("cases.yaml", yaml.safe_dump({"cases": [case]}))
    second = quorum("eval", "--history", "--resume", "--format", "json")
    assert second.json["overall"]["found"]["count"] == 1
    assert len(server.received()) == 1

    past.write("second.json", second.stdout)
    compared = quorum("eval", "--compare", "first.json", "second.json").stdout
    assert "The labels differ." in compared
    assert re.search(r"Found by B alone\n.*Add the mean", compared)


def test_the_json_of_a_dry_run_is_a_file_of_cases(past, quorum):
    listed = quorum("eval", "--history", "--dry-run", "--limit", "1", "--format", "json")
    assert listed.json["usage"]["cost_usd"] is None
    past.write("cases.json", listed.stdout)
    again = quorum("eval", "--history", "--dry-run", "--cases", "cases.json", "--format", "json")
    assert again.json["cases"] == listed.json["cases"]


def test_host_mode_shows_neither_labels_nor_later_history(past, quorum):
    host = ("-m", "host", "-d", "quick", "--judge", "host", "--format", "json")
    done = quorum("eval", "--history", *host)
    assert (done.exit_code, done.json["status"]) == (3, "PENDING")
    assert "Telltale" not in done.stdout
    [checkout] = past.home.glob(f".cache/quorum/history/*/checkouts/{past.division[:12]}")
    everything = ["git", "cat-file", "--batch-all-objects", "--batch"]
    objects = subprocess.run(everything, cwd=checkout, capture_output=True, check=True).stdout
    assert MEAN.encode() in objects
    for later in (b"Telltale", b"LATER", b"cents"):
        assert later not in objects

    roles = []
    while done.json["status"] == "PENDING":
        for task in map(Path, done.json["pending"]):
            roles.append(json.loads(task.read_text())["critic"])
            said = answer(task.with_suffix(".txt").read_text())
            reply = {"findings": said} if isinstance(said, list) else said
            (task.parent.parent / "answers" / task.name).write_text(json.dumps(reply))
        done = quorum("eval", "--resume", "--format", "json")
    assert roles == ["correctness"] * 3 + ["judge"]
    assert (done.exit_code, done.json["overall"]["found"]["count"]) == (0, 1)


def test_a_failed_review_is_no_miss_and_is_asked_again(past, server, quorum):
    server.script = lambda r: error(400, "broken") if MEAN in r.text else critic(r.text)
    done = quorum("eval", "--history", *QUICK, "--format", "json")
    assert (done.exit_code, done.json["status"]) == (3, "DEGRADED")
    assert [failure["artifact"] for failure in done.json["failures"]] == [past.division]
    assert done.json["overall"]["found"]["of"] == 1
    server.script = lambda request: critic(request.text)
    done = quorum("eval", "--resume", "--format", "json")
    assert (done.exit_code, done.json["overall"]["found"]["of"]) == (0, 2)
    assert len(server.received()) == 4


def test_one_budget_covers_all_commits(past, server, quorum):
    # A call may cost $1, and each answer costs over $0.50. So one fits in $1.50, and no second.
    priced = {"price": {"input": 0, "output": 1000}, "max_output_tokens": 1000}
    past.configure(models={"mock": relayed(server) | priced})
    server.script = lambda request: json.dumps({"findings": [], "note": "x" * 2400})
    done = quorum("eval", "--history", *QUICK, "--max-cost", "1.5", "--format", "json")
    assert (done.exit_code, done.json["status"]) == (3, "PENDING")
    assert quorum("eval", "--resume").exit_code == 3
    assert len(server.received()) == 1
    assert quorum("eval", "--resume", "--max-cost", "3").exit_code == 0


def test_the_budget_holds_beside_a_host_whose_answers_have_no_price(past, server, quorum):
    priced = {"price": {"input": 0, "output": 1000}, "max_output_tokens": 1000}
    past.configure(
        models={"mock": relayed(server) | priced},
        panel=["correctness", "security"],
        critic_models={"security": "host"},
    )
    server.script = lambda request: json.dumps({"findings": [], "note": "x" * 2400})
    done = quorum("eval", "--history", "-m", "mock", "--max-cost", "1.5", "--format", "json")
    for task in map(Path, done.json["pending"]):
        if task.with_suffix(".txt").exists():
            (task.parent.parent / "answers" / task.name).write_text('{"findings": []}')
    done = quorum("eval", "--resume", "--format", "json")
    assert (done.json["status"], done.json["usage"]["cost_usd"]) == ("PENDING", None)
    assert len(server.received()) == 1


def test_todays_policy_applies_and_an_old_critic_sits_once(project, server, quorum):
    project.write("policy/own.yaml", "prompt_template: '{ARTIFACT_TEXT} Check the prices.'\n")
    project.write("quorum.yaml", "critics: [policy/own.yaml]\n")
    project.commit("Start")
    project.write("app.py", "shown = 1\n")
    project.write("private/plan.py", "unsent = 1\n")
    culprit = project.commit("Add both")
    project.write("quorum.yaml", "critics: [policy/own.yaml]\nexclude: [private/]\n")
    project.commit(f"Fixes: {culprit}")
    done = quorum("eval", "--history", *QUICK)
    assert done.exit_code == 0, done.stdout
    assert ["shown = 1" in text for text in server.received()] == [True, True]
    assert "unsent" not in "".join(server.received())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--history", "--since", "2999-01-01"], "No later commit names a commit since 2999"),
        (["--history", "--since", "last week"], "does not match the format"),
        (["--history", "--min-precision", "0.5"], "no precision"),
        (["--history", "-m", "mock", "--judge", "nobody"], "nobody"),
        (["--history", "somewhere"], "takes no FOLDER"),
        (["--dry-run"], "are for a new --history"),
    ],
)
def test_a_wrong_command_is_refused_before_any_call(past, server, quorum, arguments, message):
    done = quorum("eval", *arguments)
    assert done.exit_code == 1
    assert message in done.stderr
    assert server.received() == []


@pytest.mark.parametrize(
    ("cases", "message"),
    [
        ("[]\nformat: 2", "Upgrade Quorum"),
        ("[]", "expected 1 to 1,000 cases"),
        ("[{commit: abcdef0, kind: control}]", r"cases\[0\].commit: Cannot read the history"),
        ("[{commit: --all, kind: control}]", "Cannot read the history"),
        ("[{commit: HEAD~5, kind: control}]", "lacks its parent"),
        ("[{commit: HEAD, kind: bug}]", r"cases\[0\].kind"),
        ("[{commit: HEAD, kind: control, defect: x}]", "a control has no known defect"),
        ("[{commit: HEAD, kind: regression, defct: x}]", "defct"),
        ("[{commit: HEAD, kind: control}, {commit: main, kind: control}]", "an earlier case"),
    ],
)
def test_faulty_cases_are_refused(past, quorum, cases, message):
    past.write("cases.yaml", f"cases: {cases}\n")
    done = quorum("eval", "--history", "--cases", "cases.yaml", "--offline")
    assert done.exit_code == 1
    assert re.search(message, done.stderr), done.stderr


def test_a_regression_without_a_defect_is_neither_found_nor_missed(past, quorum):
    past.write("cases.yaml", "cases:\n- commit: HEAD~2\n  kind: Regression\n  defect:\n")
    done = quorum("eval", "--history", "--cases", "cases.yaml", "--offline", "--format", "json")
    assert done.exit_code == 0, done.stderr
    scores = counts(done.json["overall"])
    assert (scores["found"], scores["regressions_blocked_on_high"]) == ((0, 0), (0, 1))


def test_a_history_without_a_model_is_no_pass_and_says_why(past, quorum):
    done = quorum("eval", "--history", "--limit", "1")
    assert done.exit_code == 3
    assert "No model was used" in done.stdout


def test_a_saved_evaluation_on_history_opens(quorum):
    done = quorum("eval", "--compare", SAMPLE, SAMPLE, "--format", "json")
    assert counts(done.json["a"]["score"]) == counts(json.loads(SAMPLE.read_text())["overall"])


def test_saved_cases_open(past, quorum):
    text = SAMPLE.with_name("history-format-1.cases.yaml").read_text()
    commits = (past.rounding, past.division, past.control)
    for case, commit in zip(yaml.safe_load(text)["cases"], commits, strict=True):
        text = text.replace(case["commit"], commit)
    saved = yaml.safe_load(text)["cases"]
    past.write("cases.yaml", text)
    done = quorum("eval", "--history", "--cases", "cases.yaml", "--dry-run", "--format", "json")
    assert [{k: v for k, v in case.items() if v} for case in done.json["cases"]] == saved


@pytest.mark.parametrize(
    "severities",
    [["CRITICAL"], ["HIGH"] * 2 + ["MEDIUM"] * 3, ["HIGH"] * 3, ["MEDIUM"] * 4],
    ids=" ".join,
)
def test_what_counts_as_blocked_is_what_a_review_blocks(project, severities):
    lines = ["alpha = 1", "beta = 2", "gamma = 3", "delta = 4", "epsilon = 5"]
    project.write("app.py", "\n".join(lines) + "\n")
    said = [finding(q, s, description=q) for q, s in zip(lines, severities, strict=False)]
    model = {"model": "scripted", "plugins": [ScriptedModel(lambda task: said)], "depth": "quick"}
    default, strict = review("app.py", **model), review("app.py", fail_on="HIGH", **model)
    remarks = tuple(Remark.of(found, {}) for found in default.findings)
    reviewed = CommitReview(commit="a", status=default.status, findings=remarks)
    scored = score_commit(HistoryCase(commit="a", kind="control"), reviewed, Criteria(), None)
    assert len(remarks) == len(severities)
    assert scored.blocked_by_default == default.verdict.blocking
    assert scored.blocked_on_high == strict.verdict.blocking


@pytest.mark.parametrize(
    ("wins", "losses", "chance"), [(0, 0, 1), (2, 2, 1), (5, 0, 2 / 32), (1, 4, 12 / 32)]
)
def test_the_sign_test(wins, losses, chance):
    assert sign_test(wins, losses) == chance
