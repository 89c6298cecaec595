"""What `quorum_core` exports, and how its functions behave inside another program."""

import ast
import doctest
import logging
import os
import pkgutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from authoring.generators import api_listing
from authoring.generators.files import ROOT
from authoring.generators.source import definition

import quorum_core
from quorum_core import Failure, QuorumError, review, seek_verdict
from quorum_core.scaffold import KINDS, Package
from quorum_core.testing import ScriptedModel, finding

SOURCE = "total = eval(input())\n"


def imported_by(source):
    """Return the dotted name of everything that `source` takes from the core."""
    names = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom) and not node.level:
            names |= {f"{node.module}.{alias.name}" for alias in node.names}
        elif isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.Attribute) and ast.unparse(node.value) == "quorum_core":
            names.add(ast.unparse(node))
    return {name for name in names if name.startswith("quorum_core.")}


@pytest.fixture(scope="module")
def imported():
    """Return what the plugins, the worked packages and the generated packages import."""
    files = [*ROOT.glob("plugins/*/src/**/*.py"), *ROOT.glob("docs/examples/*/[st]*/**/*.py")]
    sources = [file.read_text("utf-8") for file in files]
    for kind in KINDS:
        sources += [t for path, t in Package(kind, "new").files().items() if path.endswith(".py")]
    return set().union(*map(imported_by, sources))


def test_plugins_import_only_the_public_api(imported):
    modules = (quorum_core, quorum_core.testing)
    assert imported <= {f"{module.__name__}.{n}" for module in modules for n in module.__all__}


def test_each_name_is_imported_by_a_plugin_or_named_by_a_signature(imported):
    needed = {name.rpartition(".")[2] for name in imported}
    needed |= {cls.__name__ for cls in api_listing.reached()}
    assert set(quorum_core.__all__) - needed == set()


def test_each_name_has_a_docstring_of_its_own():
    values = {n: v for n, v in api_listing.exported().items() if n != "hookimpl"}
    assert [n for n, value in values.items() if not ast.get_docstring(definition(value))] == []


@pytest.mark.parametrize("module", [quorum_core, quorum_core.testing])
def test_type_checkers_see_the_names_that_programs_get(module):
    stub = Path(module.__file__).with_suffix(".pyi").read_text("utf-8")
    declared = imported_by(stub.replace("from .", f"from {module.__name__}."))
    declared = {name.rpartition(".")[2]: pkgutil.resolve_name(name) for name in declared}
    assert declared == {name: getattr(module, name) for name in module.__all__}
    # Importing a submodule would put it in the place of a function with its name.
    assert not {found.name for found in pkgutil.iter_modules(module.__path__)} & declared.keys()
    with pytest.raises(AttributeError, match="Registry"):
        _ = module.Registry


def test_an_entry_module_imports_nothing_heavy():
    script = "import sys; from quorum_core import CriticSpec, hookimpl, lazy; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "pluggy" in loaded
    assert not loaded & {"attrs", "cattrs", "click", "rich", "ruamel.yaml"}


def test_the_examples_in_the_manual(project):
    project.commit()
    page = str(ROOT / "docs" / "plugins.md")
    outcome = doctest.testfile(page, module_relative=False, verbose=False, encoding="utf-8")
    assert outcome.attempted
    assert not outcome.failed


@pytest.fixture
def undisturbed(project, capfd):
    """Fail if the test prints, or changes what the whole process shares."""

    def shared():
        variables = {k: v for k, v in os.environ.items() if not k.startswith("PYTEST_")}
        handlers = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
        return Path.cwd(), variables, handlers, logging.getLogger().level

    project.write("app.py", SOURCE)
    project.commit()
    before = shared()
    yield
    assert tuple(capfd.readouterr()) == ("", "")
    assert shared() == before


def leave(task):
    sys.exit(0)


@pytest.mark.parametrize(
    ("script", "status", "code"),
    [
        (lambda task: [], "COMPLETE", 0),
        (lambda task: [finding("eval(input())", "CRITICAL")], "COMPLETE", 2),
        (lambda task: Failure("auth", "Refused."), "FAILED", 1),
        (lambda task: "No JSON here.", "FAILED", 1),
        (lambda task: 1 / 0, "FAILED", 1),
        (leave, "FAILED", 1),
    ],
)
def test_a_review_returns_in_silence(undisturbed, script, status, code):
    result = review("app.py", model="scripted", plugins=[ScriptedModel(script)], depth="quick")
    assert (result.status, result.exit_code) == (status, code)


def test_a_review_without_a_model_is_no_pass(undisturbed):
    result = review("app.py", disabled_plugins=["linters"])
    assert (result.status, result.exit_code) == ("OFFLINE", 3)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"paths": "gone.py"}, "gone.py"),
        ({"paths": "app.py", "dept": "quick"}, "Did you mean 'depth'"),
        ({"paths": "app.py", "model": "nobody"}, "nobody"),
        ({"paths": "app.py", "cwd": "nowhere"}, "nowhere"),
        ({"diff": "no-such-branch"}, "no-such-branch"),
    ],
)
def test_bad_input_to_a_review_raises_in_silence(undisturbed, arguments, cause):
    with pytest.raises(QuorumError, match=cause):
        review(**arguments)


def seek(script, **arguments):
    verifier = ScriptedModel(script, model_id="gpt-5")
    subject = {"claim": "The input is run.", "paths": "app.py", "severity": "P1"}
    route = {"origin": "claude", "verifiers": {"claude": ["scripted"]}, "plugins": [verifier]}
    return seek_verdict(**subject | route | arguments)


def test_a_second_opinion_returns_or_raises_in_silence(undisturbed):
    evidence = [{"path": "app.py", "quote": SOURCE.strip()}]
    answer = {"assessment": "valid", "confidence": 0.95, "evidence": evidence}
    first, second = seek(lambda task: answer), seek(lambda task: answer)
    assert (first.state, first.refused) == ("CONFIRMED", None)
    assert second.refused
    assert seek(leave, claim="The total is lost.").state == "UNRESOLVED"
    with pytest.raises(QuorumError, match="P7"):
        seek(leave, severity="P7")


def test_threads_review_different_folders_at_once(undisturbed, project):
    def reviewed(number):
        folder = project.home / f"tree{number}"
        folder.mkdir()
        (folder / "app.py").write_text("\n" * number + SOURCE)
        model = ScriptedModel(lambda task: [finding("eval(input())")])
        result = review("app.py", cwd=folder, model="scripted", plugins=[model], depth="quick")
        return [each.line for each in result.findings]

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(reviewed, range(3))) == [[1], [2], [3]]
