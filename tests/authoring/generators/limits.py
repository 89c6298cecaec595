"""The reference of limits. Each value and its meaning come from a constant and its docstring."""

import ast
import importlib
import inspect
import itertools

from quorum_core.builtin.rules.scanning import LimitError
from quorum_core.opinion import routing, thresholds
from quorum_core.opinion.thresholds import Priority, Threshold

from .markup import details, docstring, paragraphs, table

# The modules whose documented numbers the page shows. A leading dot stands for the core.
_FILES = [".system.documents", ".reviewing.pipeline"]
_CALLS = [
    *(".system.process", ".model.caller", ".model.retries", ".reviewing.answers"),
    *(".reviewing.accounting", ".repo.quotes", ".reviewing.memory"),
]
_CHANGES = [
    *(f".reviewing.change.{name}" for name in ("listing", "questions", "briefing", "uses")),
    *(".reviewing.change.grouping", ".model.conversation", ".reviewing.saved.lookups"),
    ".repo.view",
]
_RULES = [
    *("scanning", "credentials.source", "json_syntax", "yaml_events", "yaml_spec"),
    *("python_syntax", "markdown_page", "link_targets"),
]
_PRESCREEN = [
    *(f".builtin.rules.{name}" for name in _RULES),
    *(".screen.screener", ".reviewing.tool_findings"),
]
_LINTERS = ["quorum_linters.program", "quorum_linters.shellcheck_critic"]
_OPINIONS = [".opinion.interview", ".opinion.subjects", ".opinion.thresholds"]
_PROOFS = [
    *(f"quorum_prove.{name}" for name in ("prompt", "stage", "lab", "supervision")),
    *("quorum_fix.prompt", "quorum_fix.fixer"),
]
_REPORTS = [
    *(".builtin.reports.text", ".cli.progress", "quorum_reports.sarif"),
    *("quorum_forges.ledger", "quorum_forges.hosts.errors"),
]


def limits() -> str:
    return paragraphs(
        _group("Files", _FILES),
        _group("Calls and answers", _CALLS),
        _group("Changes and look-ups, with three characters to a token", _CHANGES),
        _group("Pre-screen", _PRESCREEN),
        docstring(LimitError),
        _group("Linters", _LINTERS),
        _group("Second opinions", _OPINIONS),
        details(routing),
        "### Thresholds",
        docstring(Threshold),
        _thresholds(),
        _group("Proofs and fixes", _PROOFS),
        _group("Reports and pull requests", _REPORTS),
    )


def _group(title: str, modules: list[str]) -> str:
    rows = [row for module in modules for row in _documented_numbers(module)]
    return paragraphs(f"## {title}", table(("Limit", "Of"), rows))


def _documented_numbers(name: str) -> list[tuple[str, str]]:
    module = importlib.import_module(name, "quorum_core")
    rows = []
    for statement, following in itertools.pairwise(ast.parse(inspect.getsource(module)).body):
        match statement, following:
            case ast.Assign(targets=[ast.Name(constant)]), ast.Expr(ast.Constant(str(text))):
                value = getattr(module, constant)
                if isinstance(value, int | float):
                    rows.append((f"{value:,}".removesuffix(".0"), text))
    assert rows, f"{name} has no number with a docstring."
    return rows


def _thresholds() -> str:
    def cell(threshold: Threshold) -> str:
        return f"{threshold.confidence:.2f} and {threshold.evidence}"

    rows = [
        (
            f"{priority} (up to {priority.covers})",
            cell(thresholds.TO_CONFIRM[priority]),
            cell(thresholds.to_dismiss(priority, after_streak=False)),
            cell(thresholds.to_dismiss(priority, after_streak=True)),
            "yes" if priority.needs_a_person else "no",
        )
        for priority in reversed(Priority)
    ]
    return table(("Severity", "To confirm", "To dismiss", "After a streak", "Needs a person"), rows)
