"""The setting `panel`, and what critics and rules declare about themselves."""

import pytest

from quorum_core import Hit, QuorumError, RuleSpec, hookimpl, review
from quorum_core.testing import finding
from support.reviews import APP, SHELL, run, says

TEMPLATE = "prompt_template: '{ARTIFACT_TEXT} {CRITERIA_TEXT} {EXTRA_CONTEXT}'\n"


def critics(result):
    return [critic.name for critic in result.artifacts[0].critics]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, ["security", "own"]),
        ({"critics": ["completeness"]}, ["security", "own", "completeness"]),
        ({"depth": "quick"}, ["security"]),
        ({"panel": ["ruff", "correctness", "security"], "depth": "quick"}, ["correctness", "ruff"]),
        ({"offline": True}, ["ruff"]),
        ({"offline": True, "panel": ["shellcheck", "security"]}, []),
    ],
)
def test_the_panel_replaces_the_bundled_critics(app, settings, expected):
    app.write("critics/own.yaml", TEMPLATE)
    app.write("quorum.yaml", "panel: [security, critics/own.yaml]")
    assert critics(run(says(), **settings)) == expected


@pytest.mark.parametrize(
    ("panel", "message"),
    [
        ("[ruff]", "No critic on the `panel` uses a model"),
        ("[securty]", "Critic not found: securty"),
        ("[../own.yaml]", "leaves the reviewed tree"),
    ],
)
def test_a_panel_that_cannot_review_is_an_error(app, panel, message):
    app.write("quorum.yaml", f"panel: {panel}")
    with pytest.raises(QuorumError, match=message):
        run(says())


def test_a_change_cannot_replace_its_own_panel(app):
    app.commit()
    app.write("app.py", APP + "x = 1\n")
    app.write("quorum.yaml", "panel: [code_hygiene]")
    assert len(critics(run(says(), diff="main"))) == 4


def test_the_first_critic_gets_the_criteria_that_no_other_matches(app):
    listed = (
        "[{id: A, criterion: no injection}, {id: B, criterion: logic}, {id: C, criterion: odd}]"
    )
    app.write("rubric.yaml", f"name: own\ncriteria: {listed}")
    model = says()
    run(model, rubric="rubric.yaml", panel=["security", "correctness"])
    given = {t.critic: [c for c in "ABC" if f"\n{c} [MEDIUM]" in t.prompt] for t in model.tasks}
    assert given == {"security": ["A", "C"], "correctness": ["B"]}


@pytest.mark.parametrize(
    ("panel", "told"),
    [
        (["correctness"], [True]),
        (["ruff", "correctness"], [True]),
        (["correctness", "security"], [False, False]),
    ],
)
def test_a_critic_without_colleagues_leaves_nothing_to_them(app, panel, told):
    model = says()
    run(model, panel=panel)
    assert ["You are the only critic" in task.prompt for task in model.tasks] == told


@pytest.mark.parametrize(
    ("first", "second", "severities", "kept"),
    [
        ("", "", ("HIGH", "LOW"), ("a", "HIGH")),
        ("yields_to: [b]", "", ("HIGH", "LOW"), ("b", "LOW")),
        ("yields_to: [b]", "yields_to: [a]", ("HIGH", "LOW"), ("a", "HIGH")),
        ("", "", ("LOW", "LOW"), ("a", "LOW")),
        ("", "merge_order: 0", ("LOW", "LOW"), ("b", "LOW")),
    ],
)
def test_critics_declare_whose_report_stands(app, first, second, severities, kept):
    app.write("a.yaml", TEMPLATE + first)
    app.write("b.yaml", TEMPLATE + second)
    model = says(a=[finding(SHELL, severities[0])], b=[finding(SHELL, severities[1])])
    (found,) = run(model, panel=["a.yaml", "b.yaml"]).findings
    assert (found.critic, found.severity) == kept


def test_a_critic_declares_that_it_gets_the_threat_context(app):
    app.write("own.yaml", TEMPLATE + "threat_context: true")
    app.write("r.yaml", "relationships: [{type: threat_context, target: app.py, context: tenant}]")
    model = says()
    run(model, panel=["own.yaml", "correctness"], relationships="r.yaml")
    assert [task.critic for task in model.tasks if "tenant" in task.prompt] == ["own"]


class Rule:
    def __init__(self, check, **fields):
        self.check, self._fields = check, fields

    @hookimpl
    def quorum_prescreen_rules(self):
        return [RuleSpec("OWN", lambda: self, **self._fields)]


@pytest.mark.parametrize(("masks", "status", "calls"), [(True, "FAILED", 0), (None, "COMPLETE", 4)])
def test_nothing_is_sent_when_a_rule_that_declares_masking_crashes(app, masks, status, calls):
    model = says()
    result = run(model, plugins=[Rule(lambda artifact: 1 / 0, masks=masks)])
    assert (result.status, len(model.tasks)) == (status, calls)


def test_such_a_rule_masks_even_when_it_is_disabled(project):
    def check(artifact):
        return [Hit(1, "A name.", secret=(0, 9))] if artifact.path == "a.txt" else []

    project.write("a.txt", "Codeword7 opens the door\n")
    model = says()
    run(model, "a.txt", plugins=[Rule(check, masks=True)], disabled_rules=["OWN"])
    assert "1|__REDACTED__ opens" in model.tasks[0].prompt


@pytest.mark.parametrize(("whole_file", "remedies"), [(True, ["Shorten it."]), (False, [])])
def test_a_rule_declares_that_a_change_can_cause_its_hits_anywhere(project, whole_file, remedies):
    def check(artifact):
        return [Hit(1, "Too long.")] if len(artifact.lines) > 3 else []

    rules = "rules: [{severity: HIGH, verdict: REVISE}]\nprescreen: {OWN: HIGH}"
    project.write("verdict-rules.yaml", rules)
    project.write("a.txt", "a\nb\nc\n")
    project.commit()
    project.write("a.txt", "a\nb\nc\nd\n")
    rule = Rule(check, whole_file=whole_file, remedy="Shorten it.")
    result = review(diff="main", offline=True, plugins=[rule])
    assert [found.remediation for found in result.findings] == remedies
