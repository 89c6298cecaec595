"""What counts as fixed, through real reviews with a scripted model."""

import json
import shutil
from pathlib import Path

import attrs
import pytest

from quorum_core import Failure, QuorumError, Verdict, review
from quorum_core.testing import ScriptedModel, finding
from quorum_fix.applying import apply_fixes
from support.openai_server import OpenAIServer
from support.relay import relayed

SAMPLE = Path(__file__).parent / "samples" / "format-1"
BAD, GOOD = "eval(text)", "int(text, 10)"
SOURCE = f"def parse(text):\n    return {BAD}\n"
PADDING = "".join(f"LIMIT_{n} = {n}\n" for n in range(12))
SECRET = "ghp_" + "Zq8Lm2Xw5Rt9Bv3Nk7Hd4Js6Fc1Gy0PaUeTo"
EVAL = "Evaluating caller input runs arbitrary expressions."


def swap(old, new, number=1, line=1):
    return {"finding": number, "line": line, "old": old, "new": new}


def critic(prompt):
    quotes = [quote for quote in (BAD, "eval( text )", "eval(other)") if quote in prompt]
    return [finding(quote, "CRITICAL", description=EVAL) for quote in quotes]


def fix(project, *rounds, source=SOURCE, judge=critic, loops=1, paths=("app.py",)):
    """Review `source` while the fixer proposes each of `rounds` in turn, then the last again."""
    for path in paths:
        project.write(path, source)
    proposals = list(rounds)

    def script(task):
        if "replacements" not in task.schema["properties"]:
            return judge(task.prompt)
        proposal = proposals.pop(0) if len(proposals) > 1 else proposals[0]
        return {"replacements": proposal} if isinstance(proposal, list) else proposal

    model = ScriptedModel(script)
    result = review(paths, model="scripted", depth="quick", fix_loops=loops, plugins=[model])
    return result, model


def patched(project, result):
    project.git("apply", f"{result.run_dir}/{result.artifacts[0].fix.patch}")
    return (project.root / "app.py").read_bytes().decode()


def test_a_good_fix_is_a_patch_and_changes_neither_file_nor_verdict(project):
    source = SOURCE.replace("\n", "\r\n")
    result, _ = fix(project, [swap(BAD, GOOD)], source=source, loops=3)
    outcome = result.artifacts[0].fix
    assert (outcome.fixed, outcome.unfixed, outcome.rounds) == ((result.findings[0].id,), {}, 1)
    assert result.verdict is Verdict.REVISE
    assert (project.root / "app.py").read_bytes() == source.encode()
    assert patched(project, result) == source.replace(BAD, GOOD)


def after_fix(reply):
    return lambda prompt: reply if GOOD in prompt else critic(prompt)


@pytest.mark.parametrize(
    ("proposal", "judge", "reason"),
    [
        ([swap(BAD, "int(text")], critic, "break the file's Python syntax"),
        ([swap(BAD, f"{GOOD}\n\nvalue = eval(other)")], critic, "still reports"),
        ([swap(BAD, f'{GOOD}\n\n\nTOKEN = "{SECRET}"')], critic, "something new"),
        ([swap(BAD, "eval( text )")], critic, "still reports"),
        ([swap(BAD, GOOD)], after_fix([finding(GOOD, "LOW", description=EVAL)]), "still reports"),
        ([swap(BAD, GOOD)], after_fix([finding(GOOD, description="Reworded.")]), "still reports"),
        ([swap(BAD, GOOD)], after_fix(Failure("server", "it broke")), "recheck was FAILED"),
        ([swap(BAD, f"{BAD}  # noqa: S307")], critic, "ignore comment"),
        ([swap(BAD, f"{GOOD}  # quorum: ignore[PS-006]")], critic, "ignore comment"),
        ([swap(SOURCE, "")], critic, "emptying"),
        ([swap("eval(txt)", GOOD)], critic, "not in the file"),
        ([swap("text", "other", line=9)], critic, "several times"),
        ([swap(BAD, GOOD), swap("return eval", "return int")], critic, "overlaps"),
        ([swap(BAD, BAD)], critic, "changes nothing"),
        ([swap(BAD, None)], critic, "needs text"),
        ([], critic, "proposed no change"),
        (Failure("timeout", "slow"), critic, "the model failed"),
    ],
)
def test_what_is_never_called_fixed(project, proposal, judge, reason):
    result, _ = fix(project, proposal, judge=judge)
    outcome = result.artifacts[0].fix
    assert (outcome.fixed, outcome.patch) == ((), None)
    assert reason in outcome.unfixed[result.findings[0].id]
    assert apply_fixes(project.root, result) == []


@pytest.mark.parametrize(
    ("path", "source", "broken", "mended"),
    [
        ("a.py", "x = eval(text)\n", "{% int(text) %}", "int(text)"),
        ("a.json", '{"x": "eval(text)"}\n', 'int"', "int"),
        ("a.yaml", 'x: "eval(text)"\n', 'int" y', "int"),
        ("a.yaml", 'x: "eval(text)"\n', 'int"\n{% y %}', "int"),
        ("a.toml", 'x = "eval(text)"\n', 'int"', "int"),
        ("a.sh", 'echo "eval(text)" > ran\n', 'int"', "int"),
        ("deploy", '#!/bin/sh\r\necho "eval(text)" > ran\r\n', 'int"', "int"),
    ],
)
def test_a_fix_must_keep_the_syntax(project, path, source, broken, mended):
    proposals = [swap(BAD, broken)], [swap(BAD, mended)]
    result, _ = fix(project, *proposals, source=source, paths=(path,), loops=2)
    assert result.artifacts[0].fix.rounds == 2
    assert apply_fixes(project.root, result) == [path]
    assert (project.root / path).read_bytes() == source.replace(BAD, mended).encode()
    assert not (project.root / "ran").exists()


def test_the_syntax_counts_even_with_its_rule_switched_off(project):
    project.write("quorum.yaml", "disabled_rules: [PS-006]\n")
    result, _ = fix(project, [swap(BAD, "int(text")])
    assert result.artifacts[0].fix.fixed == ()


def test_a_file_that_never_parsed_can_still_be_fixed(project):
    source = 'x = "eval(text)"\n{% include "rest" %}\n'
    result, _ = fix(project, [swap(BAD, "int")], source=source, paths=("a.toml",))
    assert len(result.artifacts[0].fix.fixed) == 1


def test_a_defect_that_was_only_moved_is_not_gone(project):
    move = [swap(BAD, "run(text)"), swap("LIMIT_11 = 11", "def run(other):\n    eval(other)")]
    result, _ = fix(project, move, source=SOURCE + PADDING)
    assert "still reports" in result.artifacts[0].fix.unfixed[result.findings[0].id]


def test_the_next_round_hears_why_and_starts_from_the_original(project):
    result, model = fix(project, [swap(BAD, "int(text")], [swap(BAD, GOOD)], loops=3)
    asked = [task for task in model.tasks if "replacements" in task.schema["properties"]]
    assert [("Python syntax" in task.prompt, task.tier) for task in asked] == [
        (False, 1),
        (True, 1),
    ]
    assert patched(project, result) == SOURCE.replace(BAD, GOOD)


def test_rounds_are_limited(project):
    result, _ = fix(project, [swap(BAD, "int(text")], loops=2)
    assert result.artifacts[0].fix.rounds == 2


TWO = f"{SOURCE}{PADDING}value = eval(other)\n"


@pytest.mark.parametrize("second", ["int(other", "eval(other).strip()"])
def test_the_patch_holds_only_the_edits_that_worked(project, second):
    result, _ = fix(project, [swap(BAD, GOOD), swap("eval(other)", second, 2)], source=TWO)
    first, other = result.findings
    outcome = result.artifacts[0].fix
    assert (outcome.fixed, list(outcome.unfixed)) == ((first.id,), [other.id])
    assert patched(project, result) == TWO.replace(BAD, GOOD)


def test_rounds_add_up_while_lines_move(project):
    first = [
        swap("def parse", "import ast\n\n\ndef parse"),
        swap(BAD, GOOD),
        swap("nowhere", "", 2),
    ]
    result, _ = fix(project, first, [swap("eval(other)", "int(other)")], source=TWO, loops=2)
    assert len(result.artifacts[0].fix.fixed) == 2
    assert patched(project, result) == "import ast\n\n\n" + TWO.replace(BAD, GOOD).replace(
        "eval", "int"
    )


def test_a_later_round_cannot_undo_an_earlier_fix(project):
    first = [swap(BAD, GOOD), swap("nowhere", "", 2)]
    undo = [swap("eval(other)", "int(other)"), swap(GOOD, "eval( text )")]
    result, _ = fix(project, first, undo, source=TWO, loops=2)
    assert "undoes another fix" in result.artifacts[0].fix.unfixed[result.findings[1].id]
    assert patched(project, result) == TWO.replace(BAD, GOOD)


@pytest.mark.parametrize(
    ("source", "proposal", "fixed"),
    [
        (f'TOKEN = "{SECRET}"\n{SOURCE}', [swap(BAD, GOOD)], True),
        (f'TOKEN = "{SECRET}"\n{SOURCE}', [swap(BAD, GOOD), swap("TOKEN", "KEY")], False),
        (f'TOKEN = "{SECRET}"\n{SOURCE}', [swap(BAD, 'int("__REDACTED__")')], False),
        (f'{SOURCE}TOKEN = "{SECRET}"\n', [swap(BAD, GOOD)], False),
    ],
    ids=["nearby", "touched", "mask-written", "needed-as-context"],
)
def test_a_credential_is_left_alone_and_goes_nowhere(project, source, proposal, fixed):
    result, model = fix(project, proposal, source=source)
    outcome = result.artifacts[0].fix
    assert len(outcome.fixed) == fixed
    assert ["credential" in reason for reason in outcome.unfixed.values()] == [True] * (2 - fixed)
    stored = [p.read_text() for p in (project.root / result.run_dir).rglob("*") if p.is_file()]
    assert SECRET not in "".join(stored + [task.prompt for task in model.tasks])
    if fixed:
        assert patched(project, result) == source.replace(BAD, GOOD)


@pytest.mark.parametrize(("rate", "fixed"), [("120", 1), ("211", 0)])
def test_a_contradiction_is_rechecked_against_the_other_file(project, rate, fixed):
    project.write("rates.md", "Europe costs 120 cents a kilogram.\n")
    project.write("app.py", "EUROPE_CENTS = 210\n")
    project.write(
        "links.yaml", "relationships: [{type: documents, source: app.py, docs: rates.md}]"
    )

    def script(task):
        if task.critic == "fixer":
            return {"replacements": [swap("210", rate)]}
        if task.critic != "cross_consistency" or "CENTS = 120" in task.prompt:
            return []
        return [finding("EUROPE_CENTS = 210" if "CENTS = 210" in task.prompt else "EUROPE_CENTS")]

    flags = {"relationships": "links.yaml", "depth": "quick", "fix_loops": 1}
    result = review("app.py", model="scripted", plugins=[ScriptedModel(script)], **flags)
    outcome = result.artifacts[0].fix
    assert (len(outcome.fixed), len(outcome.unfixed)) == (fixed, 1 - fixed)


def test_one_changed_file_stops_all_from_being_applied(project):
    result, _ = fix(project, [swap(BAD, GOOD)], paths=("app.py", "lib.py"))
    project.write("lib.py", SOURCE.replace("parse", "fetch"))
    with pytest.raises(QuorumError, match=r"lib\.py has changed"):
        apply_fixes(project.root, result)
    assert (project.root / "app.py").read_text() == SOURCE


def test_a_write_that_is_refused_midway_is_undone(project):
    result, _ = fix(project, [swap(BAD, GOOD)], paths=("app.py", "lib.py"))
    # Once both names are one file, the first write changes what the second expects.
    (project.root / "lib.py").unlink()
    (project.root / "lib.py").symlink_to("app.py")
    with pytest.raises(QuorumError, match="has changed"):
        apply_fixes(project.root, result)
    assert (project.root / "app.py").read_text() == SOURCE


@pytest.mark.parametrize("path", ["../outside.py", ".git/hook.py", "link.py"])
def test_an_edited_run_cannot_reach_other_files(project, path):
    result, _ = fix(project, [swap(BAD, GOOD)])
    (project.root / "link.py").symlink_to(project.write("../outside.py", SOURCE))
    victim = project.write(path, SOURCE)
    patch = project.root / result.run_dir / result.artifacts[0].fix.patch
    patch.write_text(patch.read_text().replace("app.py", path))
    forged = attrs.evolve(result, artifacts=(attrs.evolve(result.artifacts[0], path=path),))
    for run in (result, forged):
        with pytest.raises(QuorumError, match=r"not one for|outside"):
            apply_fixes(project.root, run)
    assert victim.read_text() == SOURCE


def reply(text):
    return {"replacements": [swap(BAD, GOOD)]} if "replacements" in text else critic(text)


def test_the_command_changes_files_only_with_apply(project):
    file = project.write("src/my app.ps1", SOURCE.encode("utf-16"))
    file.chmod(0o755)
    project.commit()
    with OpenAIServer(lambda request: reply(request.text)) as server:
        project.configure(models={"mock": relayed(server)})
        assert project.quorum("run", "src", "-m", "mock", "-d", "quick").exit_code == 2
        proposed = project.quorum("fix", cwd="src")
        assert (proposed.exit_code, project.git("status", "--porcelain")) == (0, ""), proposed
        assert f"+    return {GOOD}" in proposed.stdout
        applied = project.quorum("fix", "--apply", "--format", "json", cwd="src")
        assert (applied.exit_code, applied.json["verdict"]) == (0, "REVISE")
        assert len(server.requests) == 3  # the review, the proposal and the recheck
    assert file.read_bytes() == SOURCE.replace(BAD, GOOD).encode("utf-16")
    assert file.stat().st_mode & 0o777 == 0o755
    again = project.quorum("fix", "--apply")
    assert (again.exit_code, "has changed since its review" in again.stderr) == (1, True)


def test_apply_writes_the_patch_that_was_shown_and_nothing_more(project):
    first = [swap(BAD, GOOD), swap("nowhere", "", 2)]
    fix(project, first, [swap("eval(other)", "int(other)")], source=TWO, loops=1)
    done = project.quorum("fix", "--apply")
    assert done.exit_code == 2, done.stderr
    assert (project.root / "app.py").read_text() == TWO.replace(BAD, GOOD)


@pytest.mark.parametrize("means", ["quorum", "git"])
def test_fixes_saved_in_format_1_still_apply(project, means):
    file = project.write("app.py", TWO.replace("\n", "\r\n"))
    run = shutil.copytree(SAMPLE, project.root / ".quorum" / "runs" / "sample")
    if means == "git":
        project.git("apply", *map(str, run.glob("patches/*")))
    else:
        done = project.quorum("fix", "--apply")
        assert done.exit_code == 2, done.stderr
        assert "Fixed by the patch: CRITICAL app.py:2 " in done.stdout
        assert "Reason: the model proposed no change" in done.stdout
    assert file.read_bytes() == TWO.replace(BAD, GOOD).replace("\n", "\r\n").encode()


def test_host_mode_goes_on_after_each_answer(project):
    file = project.write("app.py", SOURCE)
    done = project.quorum("run", "app.py", "-m", "host", "-d", "quick", "--format", "json")
    for _ in ("review", "proposal", "recheck"):
        assert (done.json["status"], file.read_text()) == ("PENDING", SOURCE)
        assert done.exit_code == 3
        run = project.root / done.json["run_dir"]
        [task] = done.json["pending"]
        said = reply((run / "tasks" / f"{task}.json").read_text())
        answer = {"findings": said} if isinstance(said, list) else said
        project.write(f"{done.json['run_dir']}/answers/{task}.json", json.dumps(answer))
        done = project.quorum("fix", "--apply", "--format", "json")
    assert (done.exit_code, file.read_text()) == (0, SOURCE.replace(BAD, GOOD))


def test_an_offline_run_needs_a_model_and_what_stays_unfixed_exits_2(project):
    project.write("app.py", "def broken(:\n")
    project.quorum("run", "app.py", "--offline", "-d", "quick")
    refused = project.quorum("fix")
    assert (refused.exit_code, "--model" in refused.stderr) == (1, True)
    with OpenAIServer(lambda r: {"replacements": []} if "replacements" in r.text else []) as server:
        project.write("own.json", json.dumps({"models": {"mock": relayed(server)}}))
        done = project.quorum("fix", "-m", "mock", "-c", "own.json")
    assert (done.exit_code, "proposed no change" in done.stdout) == (2, True), done
