"""The shipped schemas, against what commands really print and what the loaders really read."""

import functools
import io
import json
import re
import sys

import keyring.core
import pytest
from authoring.generators.files import ROOT, SCHEMAS
from authoring.generators.printed import PRINTED
from authoring.generators.references import all_commands
from jsonschema import Draft202012Validator
from ruamel.yaml import YAML

from quorum_core import Failure, review, seek_verdict
from quorum_core.scaffold import KINDS, Package
from quorum_core.testing import ScriptedModel, finding
from support.proving import PROBE, make_change, needs_sandbox, prove, prover

BAD = "return eval(text)"
SOURCE = f"def parse(text):\n    {BAD}\n"


def schema(name):
    return json.loads((ROOT / SCHEMAS / f"{name}.schema.json").read_bytes())


def closed(part):
    """Forbid what a schema leaves room for, so that a key that it does not describe shows."""
    if isinstance(part, list):
        return [closed(item) for item in part]
    if not isinstance(part, dict):
        return part
    shut = {"additionalProperties": False} if {"properties", "required"} <= part.keys() else {}
    return shut | {key: closed(value) for key, value in part.items()}


@functools.cache
def validator(name):
    return Draft202012Validator(closed(schema(name)) if name in PRINTED else schema(name))


def check(name, document):
    validator(name).validate(document)
    return document


def yaml(text):
    return YAML(typ="safe").load(text)


@pytest.mark.parametrize("file", sorted((ROOT / SCHEMAS).glob("*.json")), ids=lambda f: f.name)
def test_it_is_a_schema(file):
    document = json.loads(file.read_bytes())
    Draft202012Validator.check_schema(document)
    referred_to = re.findall(r'"#/\$defs/(\w+)"', json.dumps(document))
    assert set(referred_to) <= set(document.get("$defs", ()))


def test_every_command_with_a_format_has_a_schema(project):
    formatted = {
        words
        for words, command, _ in all_commands()
        if any("--format" in parameter.opts for parameter in command.params)
    }
    described = {re.split(r" [-(]", words)[0] for each, *_ in PRINTED.values() for words in each}
    assert formatted == described


@pytest.fixture
def printed(project, quorum):
    """Run a command for its JSON, and check that. The model `program` answers from a file."""

    def run(name, line, *more):
        return check(name, quorum(*line.split(), *more, "--format", "json").json)

    project.write("app.py", SOURCE)
    project.commit()
    program = {"adapter": "command", "command": ["sh", "-c", "cat >/dev/null; cat ~/answer"]}
    project.configure(
        models={"program": program | {"tier2": "gpt-5"}},
        verifiers={"claude": ["program"]},
        disabled_plugins=["claude", "codex", "copilot", "openai", "linters"],
    )
    run.answer = lambda reply: (project.home / "answer").write_text(json.dumps(reply))
    run.answer({"findings": [finding(BAD, "CRITICAL"), finding("an invented quote")]})
    return run


def test_a_review_and_what_follows_it(project, quorum, printed):
    project.write("data.json", "{,}\n")
    project.write("logo.png", b"\x89PNG\0\0")
    assert printed("estimate", "run . --model program --dry-run")
    assert printed("prescreen", "prescreen .")["skipped"]
    run = printed("run", "run . --model program")
    assert run["artifacts"][0]["rejected"]
    assert check("run", json.loads((project.root / run["run_dir"] / "verdict.json").read_bytes()))
    assert printed("verify", "verify")["verified"]
    assert printed("issues-list", "issues list")["patterns"]
    assert quorum("baseline", "create").exit_code == 0
    assert check("baseline", json.loads((project.root / "quorum-baseline.json").read_bytes()))
    assert printed("baseline-list", "baseline list")["findings"]
    assert printed("run", "run data.json --offline")["artifacts"][0]["suppressed"]
    assert printed("run", "reject --reason Hopeless", run["run_dir"])["rejection"]
    assert printed("run", "report", run["run_dir"])["verdict"] == "REJECT"


def test_a_run_that_waits_and_one_that_failed(project, printed):
    assert printed("run", "run app.py --model host --depth quick")["status"] == "PENDING"
    (task,) = project.root.glob(".quorum/runs/*/tasks/*.json")
    check("task", json.loads(task.read_bytes()))
    down = ScriptedModel(lambda task: Failure("auth", "Refused."))
    failed = review("app.py", model="scripted", plugins=[down])
    assert check("run", json.loads(failed.to_json()))["verdict"] is None


def test_a_run_with_a_fix_a_cross_check_and_a_relationship(project, printed):
    def script(task):
        if "replacements" in task.schema["properties"]:
            return {"replacements": [{"finding": 1, "line": 2, "old": "eval", "new": "int"}]}
        return [finding(BAD, "CRITICAL")] if BAD in task.prompt else []

    project.write("spec.md", "# Parsing\n\nOnly whole numbers are read.\n")
    manifest = {"relationships": [{"type": "implements", "spec": "spec.md", "impl": "app.py"}]}
    project.write("pairs.json", json.dumps(check("relationships", manifest)))
    evidence = [{"path": "app.py", "quote": BAD}]
    printed.answer({"assessment": "valid", "confidence": 0.9, "evidence": evidence})
    model = ScriptedModel(script, model_id="claude-test")
    deep = {"fix_loops": 1, "cross_check": True, "relationships": "pairs.json", "depth": "quick"}
    result = review("app.py", model="scripted", plugins=[model], **deep)
    artifact = check("run", json.loads(result.to_json()))["artifacts"][0]
    assert artifact["fix"]["rounds"] == 1
    assert artifact["findings"][0]["cross_check"]


@needs_sandbox
def test_a_proof_and_its_replay(project, printed):
    make_change(project)
    run = check("run", json.loads(prove(prover(PROBE)).to_json()))
    assert run["artifacts"][0]["findings"][0]["proof"]["base"]
    assert printed("prove-replay", "prove --replay")["probes"]


def test_the_second_opinion(project, printed):
    files = {f"caller{n}.py": f"value_{n} = parse('{n} + {n}')" for n in range(4)}
    for path, line in files.items():
        project.write(path, line + "\n")
    project.commit()
    evidence = [{"path": path, "quote": line} for path, line in files.items()]
    printed.answer({"assessment": "invalid", "confidence": 0.99, "evidence": evidence})
    paths = [f"--path={path}" for path in files]
    seek = "verdict seek --claim Unsafe --severity P1 --origin claude --intent dismiss --session s"
    opinion = printed("verdict", seek, *paths)
    assert (opinion["state"], bool(opinion["human_decision"])) == ("DISMISS_CANDIDATE", True)
    assert printed("verdict-status", "verdict status --session s")["findings"]
    assert printed("verdict", "verdict decline --session s")["state"] == "ACTIVE"
    assert printed("verdict-status", "verdict decline --session s")["findings"] == []
    assert printed("verdict", seek, *paths)["refused"]
    assert printed("verdict-log", "verdict log")["entries"]
    printed.answer("Not an object")
    failed = seek_verdict(claim="Slow", paths="app.py", severity="P2", origin="claude")
    assert check("verdict", json.loads(failed.to_json()))["state"] == "UNRESOLVED"


def test_the_catalogues(project, quorum, printed):
    assert {plugin["disabled"] for plugin in printed("plugins-list", "plugins list")["plugins"]}
    project.configure()
    printed("rubrics-list", "rubrics list")
    printed("rubrics-show", "rubrics show python-code")
    printed("critics-list", "critics list")
    kinds = [printed("critics-show", "critics show", name)["kind"] for name in ("security", "ruff")]
    assert kinds == ["model", "code"]


class Keyring(keyring.backend.KeyringBackend):
    priority = 1
    key = None

    def get_password(self, service, name):
        return self.key

    def set_password(self, service, name, key):
        self.key = key

    def delete_password(self, service, name):
        self.key = None


def test_the_key_commands(project, printed, monkeypatch):
    project.configure()
    monkeypatch.setattr(keyring.core, "_keyring_backend", Keyring())
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"not-a-real-key\n")))
    assert printed("auth-set", "auth set openai")["stored"]
    assert printed("auth-status", "auth status")["keys"]
    assert printed("auth-remove", "auth remove openai")["removed"]


def test_the_set_up_commands(project, printed):
    assert printed("config-init", "config init --model program")["found"]
    check("settings", yaml(project.home / ".config" / "quorum" / "config.yaml"))
    assert printed("config-show", "config show")["settings"]["model"]["value"] == "program"
    assert printed("doctor", "doctor")["models"]
    assert printed("skills-install", "skills install --dry-run")["files"]


def test_an_evaluation_and_a_comparison(project, printed):
    project.write("set/artifacts/app.py", SOURCE)
    label = {
        "id": "GT-1",
        "description": "The input is not checked",
        "location": "line 2",
        "severity": "HIGH",
    }
    labels = {"artifact": "artifacts/app.py", "expected_verdict": "REVISE", "findings": [label]}
    project.write("set/annotations/app.annotations.yaml", json.dumps(labels))
    scored = printed("eval", "eval set --model program --depth quick")
    assert scored["overall"]["recall"]["value"] == 1
    saved = project.write("scores.json", json.dumps(scored))
    printed("eval-compare", "eval --compare", saved, saved)


def test_an_evaluation_on_history(project, printed):
    project.commit("Start")
    project.write("old.py", SOURCE)
    project.commit(f"Fixes: {project.commit('Add it')}")
    assert printed("eval-history-plan", "eval --history --dry-run")["cases"]
    scored = printed("eval-history", "eval --history --model program --depth quick")
    assert scored["cases"]
    saved = project.write("scores.json", json.dumps(scored))
    printed("eval-history-compare", "eval --compare", saved, saved)


def shipped_files():
    """Return the YAML files of the core, the worked packages and the generated ones."""
    patterns = ("rubrics/*", "critics/*", "quorum_core/reviewing/*", "docs/examples/*/src/**/*")
    files = [file for pattern in patterns for file in ROOT.glob(f"{pattern}.yaml")]
    texts = {file.relative_to(ROOT).as_posix(): file.read_text("utf-8") for file in files}
    for kind in KINDS:
        texts |= {p: t for p, t in Package(kind, "new").files().items() if p.endswith(".yaml")}
    return [pytest.param(path, text, id=path) for path, text in sorted(texts.items())]


@pytest.mark.parametrize(("path", "text"), shipped_files())
def test_a_shipped_file_fits(path, text):
    name = re.search(r"(policy|verdict-rules)\.yaml|(rubric)s/|$", path)
    check(name[1] or name[2] or "critic", yaml(text))


LOADERS = {
    "rubric": ("own.yaml", "rubrics check own.yaml"),
    "critic": ("own.yaml", "critics check own.yaml"),
    "settings": ("own.yaml", "config show --config own.yaml"),
    "policy": ("quorum.yaml", "config show"),
    "verdict-rules": ("verdict-rules.yaml", "prescreen a.md"),
    "relationships": ("own.yaml", "run a.md --model host --dry-run --relationships own.yaml"),
}
PAIR = "spec: a.md, impl: b.md"


@pytest.mark.parametrize(
    ("name", "valid", "text"),
    [
        (
            "rubric",
            True,
            "{name: a, version: 1.0, criteria: [{id: A, criterion: B, rationale: C}]}",
        ),
        (
            "rubric",
            True,
            "{name: a, extends: python-code, criteria: [{id: PC-001, severity: LOW}]}",
        ),
        ("rubric", False, "{name: a, criteria: [{id: A}]}"),
        ("rubric", False, "{name: a, criteria: [{id: A, criterion: B, severity: DIRE}]}"),
        ("rubric", False, "{name: a, criteria: []}"),
        ("rubric", False, "{extends: python-code}"),
        (
            "critic",
            True,
            "{$schema: x, prompt_template: '{ARTIFACT_TEXT}', output_schema: standard}",
        ),
        ("critic", False, "{prompt_template: Look.}"),
        ("critic", False, "{prompt_template: '{ARTIFACT_TEXT}', colour: red}"),
        ("critic", False, "{prompt_template: '{ARTIFACT_TEXT}', output_schema: {type: object}}"),
        ("settings", True, "{model: a, models: {a: {adapter: command, command: [ask]}}}"),
        ("settings", True, "{max_cost: 2.5, verifiers: {claude: [codex]}, baseline: null}"),
        ("settings", False, "{models: {a: {adapter: command, api_key: word}}}"),
        ("settings", False, "{models: {a: {adapter: command, price: {input: 1}}}}"),
        ("settings", False, "{fix_loops: 4}"),
        ("settings", False, "{dept: quick}"),
        ("policy", True, "{$schema: x, depth: quick, rubrics: {'*.md': documentation}}"),
        ("policy", False, "{model: claude}"),
        ("policy", False, "{depth: deep}"),
        ("verdict-rules", True, "{rules: [{severity: LOW, verdict: REVISE}], prescreen: {A: LOW}}"),
        ("verdict-rules", False, "{rules: []}"),
        ("verdict-rules", False, "{rules: [{severity: LOW, verdict: REJECT}]}"),
        ("verdict-rules", False, "{rules: [{severity: LOW, at_least: 0, verdict: REVISE}]}"),
        ("relationships", True, f"relationships: [{{type: implements, {PAIR}, scope: [a]}}]"),
        ("relationships", False, f"relationships: [{{type: delegates, {PAIR}}}]"),
        ("relationships", False, f"relationships: [{{type: admires, {PAIR}}}]"),
        ("relationships", False, "relationships: []"),
    ],
)
def test_a_schema_and_its_loader_agree(project, quorum, name, valid, text):
    path, command = LOADERS[name]
    project.write(path, text)
    project.write("a.md", "# A\n")
    project.write("b.md", "# B\n")
    done = quorum(*command.split())
    assert (validator(name).is_valid(yaml(text)), done.exit_code) == (valid, int(not valid))
    assert valid or path in done.stderr
