"""`quorum rubrics` and `quorum critics`."""

import json
import sys

import pytest

RUBRIC = """\
name: draft
criteria:
  - id: D-1
    criterion: Every amount names its currency.
    severity: HIGH
  - id: D-2
    criterion: Every date names its zone.
"""
CRITIC = """\
description: Units
rubric_keywords: [units]
prompt_template: |
  {ARTIFACT_TEXT}
  Find amounts without a unit.
"""


@pytest.mark.parametrize(
    ("kind", "text", "expected"),
    [
        ("rubrics", RUBRIC.replace("HIGH", "HIHG"), ":5: criteria[0].severity: expected one of"),
        ("rubrics", RUBRIC.replace("D-2", "d-1"), ":6: criteria[1].id: d-1 is used twice"),
        ("rubrics", RUBRIC + "  - id: D-3\n", ":8: criteria[2].criterion: this key is required"),
        ("rubrics", RUBRIC + "  - Just words\n", ":8: criteria[2]: expected a mapping"),
        ("rubrics", RUBRIC + "extends: pyton-code\n", ":8: extends: Rubric not found: pyton-code"),
        ("rubrics", RUBRIC + "extends: draft.yaml\n", ":8: extends: Rubrics extend each other"),
        ("rubrics", RUBRIC + "extend: python-code\n", ":8: extend: a review ignores this key. Did"),
        ("rubrics", RUBRIC.replace("severity", "severty"), ":5: criteria[0].severty: a review"),
        ("rubrics", RUBRIC + "format: 2\n", ":8: format: this release reads format 1"),
        ("rubrics", RUBRIC.replace("name: draft\n", ""), ":1: name: this key is required"),
        ("rubrics", "name: draft\ncriteria: []\n", ":2: criteria: a rubric needs at least one"),
        ("rubrics", RUBRIC.replace("HIGH", "HIGH: no"), ". Verify YAML syntax. Line 5, column 19"),
        ("critics", CRITIC.replace("keywords", "keywrds"), ":2: rubric_keywrds: unknown key. Did"),
        ("critics", CRITIC.replace("[units]", "{a: b}"), ":2: rubric_keywords: expected a list"),
        ("critics", CRITIC.replace("_TEXT", "_TXT"), ":3: prompt_template: unknown placeholder"),
        ("critics", CRITIC.replace("{ARTIFACT_TEXT}", "x"), ":3: prompt_template: must hold"),
        (
            "critics",
            CRITIC + "  {criteria_text}\n",
            ":3: prompt_template: write {criteria_text} as",
        ),
        (
            "critics",
            CRITIC + "  {{RUBRIC_NAME}}\n",
            ":3: prompt_template: write {{RUBRIC_NAME}} as",
        ),
        ("critics", CRITIC + "system_prompt: Use {RUBRIC_NAME}\n", ":6: system_prompt: {RUBRIC_N"),
        ("critics", CRITIC + "output_schema: {type: object}\n", ":6: output_schema: must describe"),
        ("critics", "description: Units\n", ":1: prompt_template: this key is required"),
    ],
    ids=lambda value: value.partition("\n")[0][:40],
)
def test_check_names_the_file_the_line_and_the_field(project, quorum, kind, text, expected):
    project.write("draft.yaml", text)
    done = quorum(kind, "check", "draft.yaml")
    assert (done.exit_code, done.stdout, len(done.stderr.splitlines())) == (1, "", 1)
    assert f"draft.yaml{expected}" in done.stderr


def test_check_finds_the_line_in_json_as_windows_saves_it(project, quorum):
    rubric = {"name": "draft", "criteria": [{"id": "A", "criterion": "B", "severity": "HIHG"}]}
    text = json.dumps(rubric, indent="\t").replace("\n", "\r\n")
    project.write("draft.json", text.encode("utf-16"))
    assert "draft.json:7: criteria[0].severity" in quorum("rubrics", "check", "draft.json").stderr


def test_check_goes_on_after_a_fault_and_starts_from_the_working_folder(
    project, quorum, monkeypatch
):
    project.write("team/bad.yaml", "name: bad\n")
    project.write("team/good.yaml", RUBRIC + "    evidence_type: quote\nowner: payments\n")
    project.commit()
    monkeypatch.chdir("team")
    done = quorum("rubrics", "check", "bad.yaml", "gone.yaml", "good.yaml")
    assert (done.exit_code, done.stdout) == (1, "✅ team/good.yaml\n")
    first, second = done.stderr.splitlines()
    assert "team/bad.yaml:1: criteria" in first
    assert "not found: team/gone.yaml" in second


@pytest.mark.parametrize(("kind", "name"), [("rubrics", "python-code"), ("critics", "security")])
def test_everything_that_is_listed_passes_the_check(quorum, kind, name):
    listed = {row["name"]: row for row in quorum(kind, "list", "--format", "json").json[kind]}
    assert listed[name]["source"].startswith("quorum-core ")
    done = quorum(kind, "check")
    assert (done.exit_code, done.stdout.splitlines()) == (0, [f"✅ {each}" for each in listed])


def test_a_prompt_may_hold_braces_of_its_own(project, quorum):
    project.write("units.yaml", CRITIC + '  Such as f"{amount}" or {{ price }}.\n')
    assert quorum("critics", "check", "units.yaml").exit_code == 0


@pytest.mark.parametrize(
    ("kind", "setting", "text"),
    [
        ("rubrics", "rubrics: {'*.md': team/own.yaml, '*.py': gone}", RUBRIC),
        ("critics", "critics: [team/own.yaml, gone]", CRITIC),
    ],
    ids=["rubrics", "critics"],
)
def test_check_takes_in_what_the_settings_name(project, quorum, kind, setting, text):
    project.write("quorum.yaml", setting)
    project.write("team/own.yaml", text)
    done = quorum(kind, "check")
    assert (done.exit_code, done.stdout.splitlines()[-1]) == (1, "✅ team/own.yaml")
    assert "not found: gone." in done.stderr


@pytest.fixture
def install(project, monkeypatch):
    """Install `ours` 2.0, whose one hook returns the given expression."""

    def with_hook(kind, returned):
        project.write("site/ours-2.0.dist-info/METADATA", "Name: ours\nVersion: 2.0\n")
        project.write("site/ours-2.0.dist-info/entry_points.txt", "[quorum]\nours = ours\n")
        imports = "from pathlib import Path\nfrom quorum_core import hookimpl\n"
        project.write("site/ours.py", f"{imports}@hookimpl\ndef quorum_{kind}(): return {returned}")
        monkeypatch.syspath_prepend(project.root / "site")

    yield with_hook
    sys.modules.pop("ours", None)


@pytest.mark.parametrize(("kind", "other"), [("rubrics", "critics"), ("critics", "rubrics")])
def test_what_a_broken_plugin_was_to_provide_is_missed(quorum, install, kind, other):
    install(kind, "1 / 0")
    message = f"The plugin 'ours' is broken, so its {kind} are missing: ZeroDivisionError"
    listed, checked = quorum(kind, "list"), quorum(kind, "check")
    assert (listed.exit_code, message in listed.stderr) == (0, True)
    assert (checked.exit_code, message in checked.stderr) == (1, True)
    assert quorum(other, "check").exit_code == 0


def test_a_faulty_file_of_a_plugin_is_listed_with_its_source(project, quorum, install):
    file = project.write("site/draft.yaml", RUBRIC.replace("HIGH", "HIHG"))
    install("rubrics", f"[Path({str(file)!r})]")

    (row,) = [r for r in quorum("rubrics", "list").stdout.splitlines() if r.startswith("draft")]
    assert "ours 2.0" in row
    assert f"{file}:5: criteria[0].severity" in row
    assert quorum("rubrics", "check").exit_code == 1


def test_show_gives_a_rubric_with_what_it_inherits(project, quorum):
    project.write("draft.yaml", RUBRIC + "  - {id: PC-001, severity: INFO}\nextends: python-code\n")
    shown = quorum("rubrics", "show", "draft.yaml").stdout
    assert "\nD-1 [HIGH] Every amount names its currency.\n" in shown
    assert "\nPC-001 [INFO] " in shown
    assert "\nPC-002 [" in shown


def test_show_gives_a_critics_prompt_as_harmless_text(project, quorum):
    project.write("units.yaml", 'prompt_template: "{ARTIFACT_TEXT}\\n::error::x\\e[2J"\n')
    shown = quorum("critics", "show", "units.yaml").stdout
    assert "prompt_template:\n  | {ARTIFACT_TEXT}\n  | ::error::x" in shown
    assert "2J" in shown
    assert "\x1b" not in shown
