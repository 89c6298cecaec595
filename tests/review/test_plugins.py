"""Plugins that are broken, clash or are switched off, found through real entry points."""

import pytest

from quorum_core import Claim, CriticSpec, Skip, hookimpl, review
from support.reviews import AVERAGE, run, says

HEAD = "from quorum_core import *\n@hookimpl\n"


def install(project, source, name="extra"):
    site = project.home / "site"
    (site / f"{name}-1.2.dist-info").mkdir(parents=True)
    (site / f"{name}-1.2.dist-info/METADATA").write_text(f"Name: {name}-dist\nVersion: 1.2\n")
    (site / f"{name}-1.2.dist-info/entry_points.txt").write_text(f"[quorum]\n{name} = {name}\n")
    (site / f"{name}.py").write_text(source)
    project.env["PYTHONPATH"] = str(site)


@pytest.mark.parametrize(
    ("source", "error", "blocks"),
    [
        ("print('noise')\nimport not_there", "ModuleNotFoundError", False),
        ("raise SystemExit(0)", "SystemExit", False),
        (f"{HEAD}def quorum_commands(wrong): return []", "wrong", False),
        (f"{HEAD}def quorum_dispatchers(): return ['text']", "list of DispatcherSpec", False),
        (
            f"{HEAD}def quorum_report_formats(): return [FormatSpec('markdown', None)]",
            "Name clash",
            False,
        ),
        (
            f"import not_there\n{HEAD}def quorum_prescreen_rules(): return []",
            "ModuleNotFound",
            True,
        ),
        (f"{HEAD}def quorum_prescren_rules(): return []", "unknown hook", True),
        (f"{HEAD}def quorum_critics(): raise OSError('lost')", "lost", True),
        ("def quorum_policies(): return []", "@hookimpl", True),
        (
            f"{HEAD}def quorum_prescreen_rules(): return [RuleSpec('PS-002', None)]",
            "Name clash",
            True,
        ),
    ],
)
def test_a_broken_plugin_is_listed_and_stops_only_a_review_that_would_lose_by_it(
    project, source, error, blocks
):
    install(project, source)
    project.write("a.md", "# Title\n")
    rows = {
        row["name"]: row
        for row in project.quorum("plugins", "list", "--format", "json").json["plugins"]
    }
    assert (rows["extra"]["distribution"], rows["extra"]["version"]) == ("extra-dist", "1.2")
    assert error in rows["extra"]["error"]
    assert "PS-001" in rows["builtin"]["provides"]["prescreen_rules"]
    done = project.quorum("run", "--offline", "a.md")
    assert done.exit_code == int(blocks)
    assert "extra" in done.stderr or not blocks


def test_a_disabled_plugin_is_not_even_imported(project):
    install(project, "import os; os._exit(9)")
    project.write("a.md", "# Title\n")
    project.configure(disabled_plugins=["extra-dist"])
    assert project.quorum("run", "--offline", "a.md").exit_code == 0
    assert "extra (extra-dist 1.2, disabled)" in project.quorum("plugins", "list").stdout


def test_a_run_that_needs_a_broken_adapter_says_why(app):
    install(app, f"import not_there\n{HEAD}def quorum_model_adapters(): return []")
    done = app.quorum("run", "app.py", "-m", "mine")
    assert done.exit_code == 1
    assert "not_there" in done.stderr.splitlines()[-1]


class Linter:
    def __init__(self, outcome):
        self.review = lambda artifact, rubric: outcome()

    @hookimpl
    def quorum_critics(self):
        return [CriticSpec("own", lambda: self, offline=True)]


def test_a_code_critics_quotes_are_checked_too(app):
    claims = [
        Claim(severity="HIGH", description="Bad.", quote=q, line=1) for q in (AVERAGE, "made_up()")
    ]
    linter = Linter(lambda: claims)
    assert run(says(), plugins=[linter]).findings == ()
    artifact = run(says(), plugins=[linter], critics=["own"]).artifacts[0]
    assert ([(f.line, f.origin) for f in artifact.findings], len(artifact.rejected)) == (
        [(15, "tool")],
        1,
    )


@pytest.mark.parametrize(
    ("outcome", "status"),
    [(lambda: Skip("no"), "OFFLINE"), (lambda: 1 / 0, "FAILED"), (lambda: None, "FAILED")],
)
def test_a_code_critic_that_fails_is_no_clean_result(project, outcome, status):
    project.write("a.md", "# Title\n")
    assert review("a.md", offline=True, plugins=[Linter(outcome)]).status == status
