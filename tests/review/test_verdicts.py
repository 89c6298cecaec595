"""Merging, ids, the verdict and the status."""

import itertools
import random

import pytest

from quorum_core import Failure, QuorumError, Severity
from quorum_core.testing import ScriptedModel, finding
from support.reviews import APP, AVERAGE, PASSWORD, SHELL, SQL, run, says

CRITICS = ["correctness", "completeness", "security", "code_hygiene"]
QUOTES = [SQL, SHELL, AVERAGE, "crc = 0xFF"]


def graded(severities):
    return says(security=[finding(q, s) for q, s in zip(QUOTES, severities.split(), strict=False)])


@pytest.mark.parametrize(
    ("severities", "fail_on", "verdict", "code"),
    [
        ("", None, "PASS", 0),
        ("INFO INFO INFO", None, "PASS", 0),
        ("LOW", None, "PASS_WITH_NOTES", 0),
        ("MEDIUM MEDIUM MEDIUM LOW", None, "PASS_WITH_NOTES", 0),
        ("HIGH", None, "PASS_WITH_NOTES", 0),
        ("HIGH HIGH MEDIUM", None, "PASS_WITH_NOTES", 0),
        ("HIGH HIGH HIGH", None, "REVISE", 2),
        ("CRITICAL", None, "REVISE", 2),
        ("HIGH", "high", "REVISE", 2),
        ("HIGH", "MEDIUM", "REVISE", 2),
        ("MEDIUM", "HIGH", "PASS_WITH_NOTES", 0),
        ("INFO", "INFO", "REVISE", 2),
        ("HIGH HIGH HIGH", "CRITICAL", "REVISE", 2),
    ],
)
def test_the_verdict_table(app, severities, fail_on, verdict, code):
    result = run(graded(severities), fail_on=fail_on)
    assert (result.verdict, result.exit_code) == (verdict, code)


def test_a_project_supplies_its_own_rules_and_keeps_the_prescreen_mapping(app):
    rules = "rules:\n- {Severity: medium, at-least: 2, verdict: revise}\nprescreen: {ps-008: LOW}\n"
    app.write("verdict-rules.yaml", rules)
    assert run(graded("MEDIUM HIGH")).verdict == "REVISE"
    assert run(graded("CRITICAL"), cache=False).verdict == "PASS"
    app.write("bad.py", "def broken(:  # TODO: mend\n")
    found = {f.criterion: f.severity for f in run(says(), "bad.py").findings}
    assert found == {"PS-006": "CRITICAL", "PS-008": "LOW"}


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("rules:\n- {severity: LOW, verdict: REJECT}", r"yaml:2: rules\[0\].verdict"),
        ("rules:\n- {severity: LOW, at_least: 0, verdict: PASS}", "at_least"),
        ("rules: []", "everything would pass"),
    ],
)
def test_faulty_rules_are_refused(app, rules, message):
    app.write("rules.yaml", rules)
    with pytest.raises(QuorumError, match=message):
        run(says(), verdict_rules="rules.yaml")


@pytest.mark.parametrize(
    ("failing", "status", "verdict", "code"),
    [(0, "COMPLETE", "PASS", 0), (1, "DEGRADED", "PASS", 3), (2, "DEGRADED", "PASS", 3),
     (3, "PARTIAL", "PASS", 3), (4, "FAILED", None, 1)],
)  # fmt: skip
def test_the_status_counts_the_critics_that_returned(app, failing, status, verdict, code):
    down = CRITICS[:failing]
    result = run(ScriptedModel(lambda t: Failure("server", "down") if t.critic in down else []))
    assert (result.status, result.verdict, result.exit_code) == (status, verdict, code)
    assert [c.name for c in result.artifacts[0].critics if c.error == "down"] == down


def test_an_adapter_that_raises_or_returns_nonsense_has_failed(app):
    raising = ScriptedModel(lambda task: 1 / 0)
    assert "ZeroDivisionError" in run(raising).artifacts[0].critics[0].error
    nonsense = ScriptedModel()
    nonsense.complete = lambda task, deadline: []
    assert run(nonsense).status == "FAILED"


def test_a_refused_login_is_not_tried_for_every_task(app):
    model = ScriptedModel(lambda task: Failure("auth", "log in"))
    assert (run(model).status, len(model.tasks)) == ("FAILED", 1)


@pytest.mark.parametrize(
    ("files", "status", "verdict"),
    [
        (["down.py", "app.py"], "DEGRADED", "PASS_WITH_NOTES"),
        (["down.py", "pkg/__init__.py"], "FAILED", None),
        (["down.py", "down/2.py"], "FAILED", None),
        (["app.py", "pkg/__init__.py"], "COMPLETE", "PASS_WITH_NOTES"),
        (["app.py", "bad.json"], "COMPLETE", "REVISE"),
    ],
)
def test_a_batch_takes_its_worst(app, files, status, verdict):
    for name, text in {
        "down.py": APP,
        "down/2.py": APP,
        "pkg/__init__.py": "",
        "bad.json": "{",
    }.items():
        app.write(name, text)
    model = ScriptedModel(
        lambda task: Failure("server", "down") if "down" in task.path else [finding(AVERAGE, "LOW")]
    )
    result = run(model, files)
    assert (result.status, result.verdict) == (status, verdict)
    assert not any("__init__" in task.path for task in model.tasks)


@pytest.mark.parametrize(
    ("failing", "flags", "code"),
    [
        ("security", [], 3),
        ("security", ["--allow-incomplete"], 0),
        ("security", ["--exit-zero"], 0),
        ("", ["--allow-incomplete", "--exit-zero"], 1),
        ("", ["--model", "host", "--allow-incomplete", "--exit-zero"], 3),
    ],
)
def test_flags_that_soften_the_exit_code(app, failing, flags, code):
    from support.reviews import use_script

    use_script(app, f"sys.exit(1) if 'Your role is {failing}' in prompt else print('[]')")
    assert app.quorum("run", "app.py", *flags).exit_code == code


def test_without_a_model_only_an_explicit_offline_run_can_pass(project):
    project.write("notes.md", "# Notes\n")
    unasked = project.quorum("run", "notes.md", "--allow-incomplete", env={"OPENAI_API_KEY": "x"})
    assert unasked.exit_code == 3
    assert "OFFLINE" in unasked.stdout
    assert "OPENAI_API_KEY is set" in unasked.stdout
    assert project.quorum("run", "notes.md", "--offline").exit_code == 0


def test_offline_beats_a_configured_model(app):
    model = says()
    assert run(model, offline=True).status == "OFFLINE"
    assert model.tasks == []


INJECTION = "SQL injection: name is concatenated into the query."
EMPTY = "An empty list makes the length zero and raises ZeroDivisionError."


def test_one_defect_in_several_wordings_merges_into_the_most_severe(app):
    result = run(
        says(
            correctness=[finding(AVERAGE, "HIGH", description=EMPTY)],
            completeness=[
                finding(
                    f"def average(values):\n{AVERAGE}",
                    "MEDIUM",
                    description="The empty list is not handled: its length is zero.",
                )
            ],
        )
    )
    (found,) = result.findings
    assert (found.severity, found.also_reported_by) == ("HIGH", ("completeness",))
    assert result.artifacts[0].merged == 1


@pytest.mark.parametrize(
    ("description", "remedy", "count"),
    [
        ("A shop with an empty order book aborts.", "Return early if empty.", 1),
        ("A shop with an empty order book aborts.", "Skip new shops.", 2),
        ("A generator is consumed twice.", "Return early if empty.", 2),
    ],
)
def test_the_same_remedy_joins_loose_wordings_but_not_other_concerns(
    app, description, remedy, count
):
    first = finding(AVERAGE, description=EMPTY, remediation="Return zero early for an empty list.")
    second = finding(AVERAGE, description=description, remediation=remedy)
    assert len(run(says(correctness=[first], completeness=[second])).findings) == count


def test_security_outranks_hygiene_even_when_it_is_milder(app):
    model = says(
        security=[finding(SQL, "MEDIUM", description=INJECTION)],
        code_hygiene=[finding(SQL, "CRITICAL", description="Open to SQL injection.")],
    )
    assert [(f.critic, f.severity) for f in run(model).findings] == [("security", "MEDIUM")]


@pytest.mark.parametrize(
    "other",
    [
        finding(SHELL, description="Shell injection: job is concatenated into the command."),
        finding(SHELL, description=INJECTION),
        finding(SQL, description="The cursor is returned and never closed."),
        finding(
            SQL, description="Selecting every column breaks callers.", rubric_criterion="PC-013"
        ),
    ],
)
@pytest.mark.parametrize("critic", ["security", "correctness"])
def test_other_places_and_other_concerns_never_merge(app, other, critic):
    findings = {"security": [finding(SQL, description=INJECTION, rubric_criterion="PC-013")]}
    findings.setdefault(critic, []).append(other)
    assert len({found.id for found in run(says(**findings)).findings}) == 2


@pytest.mark.parametrize("seed", range(6))
def test_the_result_does_not_depend_on_order_or_tier(app, seed):
    draw = random.Random(seed)
    texts = [INJECTION, EMPTY, "Open to SQL injection.", "The cursor is never closed."]
    pool = list(itertools.product(QUOTES[:2], Severity, texts, [None, "PC-001"]))
    lists = {
        critic: [
            finding(q, s, description=d, rubric_criterion=c) for q, s, d, c in draw.sample(pool, 6)
        ]
        for critic in CRITICS
    }
    results = []
    for dispatch in ("lightweight", "standard", "performance"):
        results.append(run(says(**lists), dispatch=dispatch, cache=False, learning=False))
        for findings in lists.values():
            draw.shuffle(findings)
    assert len({(result.verdict, result.findings) for result in results}) == 1
    assert len({f.id for f in results[0].findings}) == len(results[0].findings)


def test_an_id_survives_rewording_and_moving_but_not_an_edit(app):
    def only_id(quote=AVERAGE, **fields):
        fields.setdefault("rubric_criterion", "PC-001")
        return run(says(security=[finding(quote, **fields)]), cache=False).findings[0].id

    first = only_id()
    app.write("app.py", "\n\n\n" + APP)
    assert only_id("sum(values) / len", description="Else.", rubric_criterion="pc-001") == first
    assert only_id(rubric_criterion="PC-002") != first
    app.write("app.py", APP.replace("len(values)", "len(values) + 1"))
    assert only_id() != first


def test_a_prescreen_finding_stands_whatever_the_models_say(project):
    project.write("app.py", f'password = "{PASSWORD}"\n')
    duplicate = finding('password = "__REDACTED__"', "LOW", description="A hardcoded password.")
    (found,) = run(says(security=[duplicate])).findings
    assert (found.critic, found.severity, found.criterion) == ("prescreen", "HIGH", "PS-002")


def test_ten_thousand_findings_are_read_and_one_more_is_refused(project):
    project.write("app.py", "".join(f"value_{n} = {n}\n" for n in range(3000)))
    many = [finding(f"value_{n % 3000} = {n % 3000}", "LOW") for n in range(10_001)]
    result = run(says(correctness=many[:-1]), depth="quick")
    assert (len(result.findings), result.artifacts[0].merged) == (3000, 7000)
    assert (
        "10,000"
        in run(says(correctness=many), depth="quick", cache=False).artifacts[0].critics[0].error
    )
