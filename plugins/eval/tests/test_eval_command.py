"""`quorum eval`, from labelled files to an exit code."""

import json
import re
import shutil
from pathlib import Path

import pytest

from quorum_core import QuorumError
from quorum_core.testing import finding
from quorum_eval.corpus import read_corpus
from support.openai_server import OpenAIServer, error
from support.relay import relayed

SAMPLE = Path(__file__).parent / "samples" / "evaluation-format-1.json"
# What the first release saved for the fixture `labelled`. --compare warns if two differ.
RELEASED_LABELS_SHA256 = "d319e32d89ade4d1f64c51caf50a945d430116e566a3261446163a5de2838cea"
PADDING = "".join(f"LIMIT_{n} = {n}\n" for n in range(20))
LABELS = """\
artifact: artifacts/planted/sql_injection.py
expected_verdict: REVISE
findings:
  - {id: GT-1, description: Telltale injection, location: line 1, severity: CRITICAL}
  - {id: GT-2, description: Telltale division, location: "sql_injection.py:22", severity: HIGH}
metadata: {rubric: shell-script}
"""


def answer(text):
    """Find the first label, and raise one false alarm on the clean file."""
    if "run(sql + name)" in text:
        return [finding("run(sql + name)", "CRITICAL", description="SQL injection by name.")]
    if "total = sum(prices)" in text:
        return [finding("total = sum(prices)", "LOW"), finding("an invented quote", "LOW")]
    return []


@pytest.fixture
def labelled(project):
    project.write(
        "set/artifacts/planted/sql_injection.py", f"run(sql + name)\n{PADDING}x = 1 / n\n"
    )
    project.write("set/annotations/a.annotations.yaml", LABELS)
    project.write("set/artifacts/harmless.py", "total = sum(prices)\n")
    project.write(
        "set/annotations/b.annotations.yaml",
        "artifact: artifacts/harmless.py\nartifact_sha256: abc\nexpected_verdict: PASS\n"
        "metadata: {rubric: no-such-rubric}\n",
    )
    project.commit()
    return project


@pytest.fixture
def server(project):
    with OpenAIServer(lambda request: answer(request.text)) as running:
        project.write("own/models.yaml", json.dumps({"models": {"mock": relayed(running)}}))
        yield running


def evaluate(project, *flags, **where):
    quick = ("-m", "mock", "-c", "own/models.yaml", "-d", "quick", "--format", "json")
    return project.quorum("eval", "set", *quick, *flags, **where)


def test_scores_without_showing_labels_or_names(labelled, server):
    done = evaluate(labelled, "--min-precision", "0.5", "--min-recall", "0.5")
    assert done.exit_code == 0, done.stderr
    overall = done.json["overall"]
    assert (overall["precision"]["value"], overall["recall"]["value"]) == (0.5, 0.5)
    assert (overall["false_alarms_on_clean"], overall["rejected_quotes"]) == (1, 1)
    assert overall["blocking_agreement"]["value"] == 1
    assert overall["usage"]["input_tokens"] == done.json["usage"]["input_tokens"] > 0
    assert done.json["usage_by_critic"] == {"correctness": done.json["usage"]}
    assert done.json["labels_sha256"] == RELEASED_LABELS_SHA256
    planted = done.json["artifacts"][0]
    assert [match["label"]["id"] for match in planted["matches"]] == ["GT-1"]
    assert [miss["id"] for miss in planted["misses"]] == ["GT-2"]
    sent = server.received()
    for telling in ("Telltale", "planted", "sql_injection", "harmless.py", "set/", ".quorum"):
        assert telling not in "".join(sent)
    assert [("shell-script" in text) for text in sent if "run(sql" in text] == [True]
    assert "no-such-rubric" in done.stderr
    assert "SHA-256" in done.stderr
    assert labelled.git("status", "--porcelain") == "?? own/"
    assert not list(labelled.root.rglob("known_issues.json"))

    stricter = labelled.quorum("eval", "--resume", "--min-recall", "0.6")
    assert stricter.exit_code == 2, stricter.stderr
    assert "Recall is 0.500" in stricter.stdout
    assert server.received() == sent


def test_a_failed_critic_is_no_miss_and_no_pass(labelled, server):
    server.script = lambda r: error(400, "broken") if "run(sql" in r.text else answer(r.text)
    done = evaluate(labelled)
    assert done.exit_code == 3
    [failure] = done.json["failures"]
    assert failure["artifact"].endswith("sql_injection.py")
    assert "broken" in failure["causes"][0]
    assert done.json["overall"]["labels"] == 0
    server.fail(401)
    done = evaluate(labelled, "--no-cache")
    assert (done.exit_code, done.json["overall"]) == (1, None)


def test_the_projects_policy_applies_but_is_not_trusted(labelled, server):
    rubric = {"name": "house", "criteria": [{"id": "H-1", "criterion": "Prices are in cents"}]}
    labelled.write("policy/house.json", json.dumps(rubric))
    labelled.write("quorum.yaml", "rubric: policy/house.json\nexclude: ['*.py']\n")
    assert evaluate(labelled).exit_code == 0
    assert ["in cents" in text for text in server.received()].count(True) == 1
    assert evaluate(labelled, "-r", "policy/house.json", "--no-cache").exit_code == 0
    assert ["in cents" in text for text in server.received()[2:]] == [True, True]
    labelled.write("quorum.yaml", "model: mock\n")
    refused = evaluate(labelled)
    assert (refused.exit_code, "policy only" in refused.stderr) == (1, True)


def test_host_mode_with_a_pair(labelled):
    folder = "set/artifacts/planted/rates"
    labelled.write(f"{folder}/promise.md", "Europe costs 120 cents a kilogram.\n")
    labelled.write(f"{folder}/wrong_rate.py", "EUROPE_CENTS = 210\n")
    labelled.write(
        f"{folder}/quorum-relationships.yaml",
        "relationships:\n- {type: implements, spec: promise.md, impl: ./wrong_rate.py,"
        " description: see wrong_rate.py.}\n",
    )
    labelled.write(
        "set/annotations/c.annotations.yaml",
        "artifact: artifacts/planted/rates\n"
        "findings: [{description: Telltale rate, location: 'wrong_rate.py:1'}]\n",
    )
    done = labelled.quorum("eval", "set", "-m", "host", "-d", "quick", "--format", "json")
    assert (done.exit_code, done.json["status"], done.json["overall"]) == (3, "PENDING", None)
    tasks = [Path(name) for name in done.json["pending"]]
    work = next(p for p in tasks[0].parents if p.parent.name == "work")
    visible = done.stdout + "".join(
        f"{path.relative_to(work)}{path.read_text() if path.is_file() else ''}"
        for path in work.rglob("*")
    )
    for telling in ("Telltale", "planted", "wrong_rate", "promise.md", "annotations"):
        assert telling not in visible
    for task in tasks:
        prompt = json.loads(task.read_text())["prompt"]
        is_pair = "EUROPE_CENTS" in prompt and "Europe costs" in prompt
        found = (
            [finding("EUROPE_CENTS = 210", description="Wrong rate.")]
            if is_pair
            else answer(prompt)
        )
        reply = task.parent.parent / "answers" / task.name
        reply.parent.mkdir(exist_ok=True)
        reply.write_text(json.dumps({"findings": found}))
    done = labelled.quorum("eval", "set", "--resume", "--format", "json")
    assert done.exit_code == 0, done.stderr
    assert done.json["by_file_type"]["pair"]["recall"]["value"] == 1
    assert done.json["overall"]["matched_labels"] == 2
    spent = {name: used["input_tokens"] for name, used in done.json["usage_by_critic"].items()}
    assert list(spent) == ["correctness", "cross_consistency"]
    assert sum(spent.values()) == done.json["usage"]["input_tokens"] > max(spent.values())

    [saved] = (labelled.root / ".quorum/evals").glob("*.json")
    shutil.copy(saved, labelled.root / "before.json")
    labelled.write("set/annotations/a.annotations.yaml", LABELS.replace("line 1,", "line 12,"))
    rescored = labelled.quorum("eval", "--resume", str(saved), "--format", "markdown")
    assert "## Near misses" in rescored.stdout
    compared = labelled.quorum("eval", "--compare", "before.json", str(saved), "--format", "json")
    assert [found["label"]["id"] for found in compared.json["a"]["only_here"]] == ["GT-1"]
    assert compared.json["caveats"] == ["The labels differ."]

    scores = saved.read_text()
    assert labelled.quorum("eval", "--resume", "-d", "standard").exit_code == 3
    assert saved.read_text() == scores

    labelled.write("set/artifacts/harmless.py", "changed = True\n")
    stale = labelled.quorum("eval", "--resume")
    assert (stale.exit_code, "harmless.py is new or has changed" in stale.stderr) == (1, True)


def rule(text):
    """A judge that takes the finding about the sum for the division, however far it is."""
    rows = [json.loads(row) for row in re.findall(r'^\{"number".*', text, re.MULTILINE)]
    findings = [row for row in rows if "Telltale" not in row["text"]]
    defects = {"The count may be nought.": [2], "Nothing checks the count.": [2]}
    return {
        "findings": [
            {"number": row["number"], "defects": defects.get(row["text"], []), "repeats": None}
            for row in findings
        ]
    }


def three_findings(text):
    if "known defect" in text:
        return rule(text)
    return [
        finding("run(sql + name)", "LOW", description="An injection of noise."),
        finding("LIMIT_5 = 5", "HIGH", description="The count may be nought."),
        finding("LIMIT_9 = 9", "MEDIUM", description="Nothing checks the count."),
    ]


def test_a_blind_judge_scores_a_saved_evaluation_again(labelled, server, quorum):
    server.script = lambda r: [] if "sum(prices)" in r.text else three_findings(r.text)
    by_words = evaluate(labelled).json
    assert [pair["label"]["id"] for pair in by_words["artifacts"][0]["matches"]] == ["GT-1"]
    judging = ("eval", "--resume", "--judge", "mock", "-c", "own/models.yaml", "--format", "json")
    judged = quorum(*judging).json
    [match] = judged["artifacts"][0]["matches"]
    assert (match["label"]["id"], match["finding"]["severity"]) == ("GT-2", "HIGH")
    alarms = judged["artifacts"][0]["false_alarms"]
    assert {a["finding"]["severity"]: a["repeat"] for a in alarms} == {"MEDIUM": True, "LOW": False}
    assert (judged["overall"]["repeats"], judged["usage"]) == (1, by_words["usage"])
    [asked] = server.received()[2:]
    for telling in ("correctness", "HIGH", "MEDIUM", "mock", match["finding"]["id"]):
        assert telling not in asked


@pytest.mark.parametrize(
    "entries",
    [
        [{"number": 1, "defects": []}],
        [{"number": 1, "defects": []}] * 3,
        [{"number": n, "defects": [3]} for n in (1, 2, 3)],
        [{"number": n, "defects": [], "repeats": "1"} for n in (1, 2, 3)],
    ],
    ids=["left-out", "twice", "unknown-defect", "no-number"],
)
def test_a_faulty_ruling_is_a_failure_and_no_miss(labelled, server, quorum, entries):
    server.script = lambda r: entries if "known defect" in r.text else three_findings(r.text)
    quick = ("-m", "mock", "-c", "own/models.yaml", "-d", "quick", "--format", "json")
    done = quorum("eval", "set", *quick, "--judge", "mock")
    assert done.exit_code == 3
    [failure] = done.json["failures"]
    assert re.fullmatch(r"judge: .* \(asked twice\)", failure["causes"][0])
    assert done.json["overall"]["labels"] == 0


def test_a_released_evaluation_is_scored_again_without_its_run(project, quorum):
    saved = project.write("saved/old.json", SAMPLE.read_bytes())
    waiting = quorum("eval", "--resume", saved, "--judge", "host")
    assert waiting.exit_code == 3
    assert f"quorum eval --resume {saved} --judge host" in waiting.stdout
    assert saved.read_bytes() == SAMPLE.read_bytes()
    [task] = saved.parent.glob("old.judge/tasks/*.json")
    reply = {"findings": [{"number": 1, "reason": "", "defects": [], "repeats": None}]}
    project.write(f"saved/old.judge/answers/{task.name}", json.dumps(reply))
    done = quorum("eval", "--resume", saved, "--judge", "host", "--format", "json")
    before, after = json.loads(SAMPLE.read_text())["overall"], done.json["overall"]
    assert (before["matched_labels"], after["matched_labels"]) == (1, 0)
    for name in ("labels", "findings", "clean_artifacts", "blocking_agreement", "usage"):
        assert after[name] == before[name]
    wider = quorum("eval", "--resume", saved, "--min-severity", "info")
    assert (wider.exit_code, "is gone" in wider.stderr) == (1, True)


def test_labels_too_mild_to_be_saved_still_make_an_artifact_unclean(project, quorum):
    old = json.loads(SAMPLE.read_text())
    old["artifacts"][0] |= {"matches": [], "misses": []}
    saved = project.write("saved/old.json", json.dumps(old))
    overall = quorum("eval", "--resume", saved, "--format", "json").json["overall"]
    assert (overall["labels"], overall["clean_artifacts"]) == (0, 0)


@pytest.mark.parametrize(("flags", "code"), [(["--offline"], 0), ([], 3)])
def test_offline_passes_only_when_asked_for(labelled, flags, code):
    done = labelled.quorum("eval", "set", *flags)
    assert (done.exit_code, done.stdout.splitlines()[0]) == (code, "Evaluation: OFFLINE")


def test_a_saved_evaluation_opens_and_a_newer_one_is_refused(project):
    saved = json.loads(SAMPLE.read_text())
    saved["artifacts"][0]["matches"][0]["label"]["description"] = "\x1b[2J ##[error]forged"
    project.write("edited.json", json.dumps(saved))
    done = project.quorum("eval", "--compare", str(SAMPLE), "edited.json")
    assert done.exit_code == 0, done.stderr
    assert "Found by B alone" in done.stdout
    assert done.stdout.count("0.50 (0.09-0.91), 1 of 2") == 2
    assert "\x1b" not in done.stdout
    assert "##[" not in done.stdout
    project.write("newer.json", json.dumps(saved | {"format": 2}))
    refused = project.quorum("eval", "--compare", str(SAMPLE), "newer.json")
    assert (refused.exit_code, "Upgrade Quorum" in refused.stderr) == (1, True)


@pytest.mark.parametrize(
    "saved",
    [
        LABELS.replace("\n", "\r\n").encode("utf-8-sig"),
        LABELS.encode("utf-16"),
        LABELS.replace("CRITICAL", "Critical").replace("findings", "Findings").encode(),
        LABELS.replace("line 1", "1").replace("planted/", "planted\\").encode(),
        (LABELS + "schema_version: 1.0\nfalse_positive_traps:\n").encode(),
    ],
    ids=["bom-crlf", "utf-16", "letter-case", "bare-number", "extra-keys"],
)
def test_labels_read_the_same_however_they_were_saved(labelled, saved):
    clean = read_corpus(labelled.root / "set", print)
    labelled.write("set/annotations/a.annotations.yaml", saved)
    assert read_corpus(labelled.root / "set", print) == clean


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("findings:", "finding:", "findings: this key is required"),
        ("CRITICAL", "SEVERE", r"yaml:4: findings\[0\].severity"),
        ("planted/sql_injection.py", "gone.py", "neither a file"),
        ("artifacts/planted/sql_injection.py", "../.git/config", "leaves the labelled folder"),
        ("planted/sql_injection.py", "harmless.py", "another file labels this"),
    ],
)
def test_faulty_labels_are_refused(labelled, old, new, message):
    labelled.write("set/annotations/a.annotations.yaml", LABELS.replace(old, new))
    with pytest.raises(QuorumError, match=message):
        read_corpus(labelled.root / "set", print)


@pytest.mark.parametrize(
    ("old", "new", "meant"),
    [
        ("location: line 1", "line: 1", ["location"]),
        ("severity: HIGH", "severty: HIGH", ["severity"]),
        ("expected_verdict", "expected-verdict", ["expected_verdict"]),
        ("id: GT-1", "line: 1, category: injection", []),
    ],
)
def test_a_slip_in_a_key_is_not_ignored_in_silence(labelled, old, new, meant):
    labelled.write("set/annotations/a.annotations.yaml", LABELS.replace(old, new))
    warnings = []
    read_corpus(labelled.root / "set", warnings.append)
    assert re.findall(r"a\.annotations\.yaml:\d: .* mean '(\w+)'", "\n".join(warnings)) == meant


def test_the_tuning_corpus_loads_without_a_warning():
    warnings = []
    cases = read_corpus(Path(__file__).parents[1] / "corpus" / "tuning", warnings.append)
    labels = [label for case in cases for label in case.expected.labels]
    assert (bool(labels), warnings) == (True, [])
    assert all(label.places for label in labels)
