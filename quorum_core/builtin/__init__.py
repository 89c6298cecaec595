"""What the core provides by itself, through the same hooks as any plugin."""

import functools
import importlib
from pathlib import Path
from typing import Any

from quorum_core.config.bundled import DATA
from quorum_core.hookspecs import (
    AdapterSpec,
    CommandSpec,
    DispatcherSpec,
    FormatSpec,
    RuleSpec,
    StageSpec,
    StoreSpec,
    hookimpl,
    lazy,
)

_COMMANDS = {
    "init": "Set up a repository so that CI reviews its pull requests.",
    "run": "Review files, folders or globs.",
    "prescreen": "Run the deterministic checks alone.",
    "look": "Read or search the repository as a critic in host mode.",
    "report": "Show a saved run.",
    "verify": "Recheck a saved run against the files, with no model.",
    "reject": "Record a supervisor's REJECT on a run.",
    "baseline": "Accept existing findings.",
    "verdict": "Get a blind second opinion on one finding.",
    "plugins": "List or create plugins.",
    "rubrics": "List, show or check rubrics.",
    "critics": "List, show or check critics.",
    "issues": "Manage the learning memory.",
    "config": "Write or show the settings.",
    "auth": "Keep API keys in the keyring.",
    "doctor": "Say which models are usable, and how to fix the rest.",
    "skills": "Install Quorum's skills for coding agents.",
    "hook": "Entry points for coding agents' hooks.",
}


@hookimpl
def quorum_prescreen_rules() -> list[RuleSpec]:
    revoke = "Revoke it, and read its successor from the environment or a vault."
    return [
        _rule("PS-001", "Hardcoded machine paths", "paths:MachinePaths"),
        _rule("PS-002", "Credentials", "credentials:Credentials", masks=True, remedy=revoke),
        _rule("PS-003", "Personal data", "personal_data:PersonalData"),
        _rule("PS-004", "JSON syntax", "json_syntax:JsonSyntax", whole_file=True),
        _rule("PS-005", "YAML syntax", "yaml_syntax:YamlSyntax", whole_file=True),
        _rule("PS-006", "Python syntax", "python_syntax:PythonSyntax", whole_file=True),
        _rule("PS-007", "Markdown links", "links:MarkdownLinks"),
        _rule("PS-008", "TODO markers", "markers:TodoMarkers"),
        _rule("PS-009", "Whitespace", "whitespace:Whitespace"),
        _rule("PS-010", "Empty file", "empty:EmptyFile"),
    ]


def _rule(name: str, title: str, target: str, masks: bool = False, **fields: Any) -> RuleSpec:
    return RuleSpec(name, lazy(f"{__name__}.rules.{target}"), title=title, masks=masks, **fields)


@hookimpl
def quorum_critics() -> list[Path]:
    return [DATA / "critics"]


@hookimpl
def quorum_rubrics() -> list[Path]:
    return [DATA / "rubrics"]


@hookimpl
def quorum_stages() -> list[StageSpec]:
    cross_check = lazy(f"{__name__}.stages.cross_check:make_stage")
    fixing = lazy(f"{__name__}.stages.fixing:make_stage")
    return [
        StageSpec("cross_check", cross_check, title="Cross-check", order=10),
        StageSpec("fixer", fixing, title="Fixer", order=90),
    ]


@hookimpl
def quorum_model_adapters() -> list[AdapterSpec]:
    return [
        AdapterSpec(
            "command",
            lazy(f"{__name__}.adapters:CommandAdapter"),
            tier2="default",
            options=("command",),
        ),
        AdapterSpec("host", lazy(f"{__name__}.adapters:HostAdapter"), tier2="host"),
    ]


@hookimpl
def quorum_dispatchers() -> list[DispatcherSpec]:
    return [
        DispatcherSpec(name, lazy(f"{__name__}.dispatch:{name}"))
        for name in ("lightweight", "standard", "performance")
    ]


@hookimpl
def quorum_state_stores() -> list[StoreSpec]:
    return [StoreSpec("sd0x", lazy(f"{__name__}.sd0x:Sd0xStore"))]


@hookimpl
def quorum_report_formats() -> list[FormatSpec]:
    return [
        FormatSpec("text", lazy(f"{__name__}.reports.text:TextReport")),
        FormatSpec("markdown", lazy(f"{__name__}.reports.markdown:MarkdownReport")),
        FormatSpec("json", lazy(f"{__name__}.reports:JsonReport")),
    ]


@hookimpl
def quorum_commands() -> list[CommandSpec]:
    return [
        CommandSpec(name, functools.partial(_command, name), help=summary)
        for name, summary in _COMMANDS.items()
    ]


def _command(name: str) -> Any:
    return importlib.import_module(f"quorum_core.cli.{name}").command
