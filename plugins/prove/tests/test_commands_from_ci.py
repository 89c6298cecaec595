"""Every command that a report prints in CI works in a fresh clone that has only `verdict.json`."""

import html
import json
import re
import shlex
import shutil

from authoring.conftest import quorum  # noqa: F401

from quorum_core import render
from quorum_core.testing import finding
from support.proving import CLAIM, PROBE, WRONG, make_change, needs_sandbox, prove, prover
from support.reviews import use_script

FORMATS = ("text", "markdown", "html", "sarif", "github", "junit", "rdjson")
COMMAND = re.compile(r"quorum (?:verdict|baseline|report|prove|fix|run|verify) [\w ./-]+")
HINT = "from this job's artifacts"


@needs_sandbox
def test_each_printed_command_works_in_a_fresh_clone(project, quorum, monkeypatch):  # noqa: F811
    make_change(project)
    lines = [f"value_{number} = compute_something({number})" for number in range(26)]
    project.write("notes.txt", "\n".join(lines) + "\n")
    project.commit()
    minor = [finding(line, "LOW", description=line, path="notes.txt") for line in lines]
    runs = project.home / "runner-temp"
    model = prover(PROBE, claims=[CLAIM | {"path": "shop/prices.py"}, *minor])
    result = prove(model, diff="HEAD~", output_dir=str(runs))
    serious = result.findings[0].id

    monkeypatch.setenv("CI", "true")
    commands = set()
    for name in FORMATS:
        report = html.unescape(render(result, name))
        assert "runner-temp" not in report, name
        assert report.count(HINT) == 1, name
        commands.update(command.strip() for command in COMMAND.findall(report))
    monkeypatch.delenv("CI")

    clone = project.home / "clone"
    project.git("clone", "-q", ".", str(clone))
    shutil.copy(f"{result.run_dir}/verdict.json", clone)
    shutil.rmtree(runs)
    monkeypatch.chdir(clone)
    evidence = [{"path": "shop/prices.py", "quote": WRONG}]
    said = {"assessment": "valid", "confidence": 0.9, "impact": "high", "reasoning": "It is."}
    reply = json.dumps(said | {"lookups": [], "evidence": evidence, "unresolved_risks": []})
    use_script(project, f"print({reply!r})", tier2="gpt-program")
    settings = json.loads((project.home / ".config/quorum/config.yaml").read_text())
    models = {"own": settings["models"]["own"]}
    models["other"] = models["own"] | {"tier2": "claude-program"}
    project.configure(models=models, disabled_plugins=["claude", "codex", "copilot"])

    # The other findings' commands differ from this one's only in the id.
    others = {found.id for found in result.findings[1:]}
    done = {}
    for command in sorted(commands):
        words = shlex.split(command.replace(" ID ", f" {serious} "))[1:]
        if others.isdisjoint(words) and tuple(words[:2]) not in done:
            done[tuple(words[:2])] = quorum(*words)
    assert {words: each.exit_code for words, each in done.items()} == {
        ("baseline", "add"): 0,
        ("prove", "--from"): 2,
        ("report", "--from"): 0,
        ("verdict", "seek"): 2,
    }, done
    assert "expected 180, got 190" in done["prove", "--from"].stdout
    report = done["report", "--from"].stdout
    assert lines[-1] in report
    assert f"`quorum verdict seek {serious} --from verdict.json`" in report
    assert HINT not in report

    assert "only with --replay" in quorum("prove", "--from", "verdict.json").stderr
    project.git("-C", str(clone), "add", "verdict.json")
    assert "tracked by Git" in quorum("prove", "--from", "verdict.json", "--replay").stderr
