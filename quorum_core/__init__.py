"""Quorum's public API: the names in `__all__`, and `quorum_core.testing`.

Each name is imported when it is first used, because every plugin imports this module at start-up.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from quorum_core.api.opinions import seek_verdict, verdict_status
    from quorum_core.api.reviews import load_run, load_settings, prescreen, render, review
    from quorum_core.artifact import Artifact
    from quorum_core.builtin.reports.wording import Wording, log_safe
    from quorum_core.checks import Claim, Hit, Skip
    from quorum_core.cli.progress import progress
    from quorum_core.config.keys import find_key
    from quorum_core.config.settings import ModelConfig, Price, Settings
    from quorum_core.errors import QuorumError, StaleStateError
    from quorum_core.events import Event
    from quorum_core.hookspecs import (
        Adapter,
        AdapterSpec,
        CodeCritic,
        CommandSpec,
        CriticSpec,
        Dispatcher,
        DispatcherSpec,
        Fixer,
        FixerSpec,
        FormatSpec,
        Renderer,
        Rule,
        RuleSpec,
        StateStore,
        StoreSpec,
        Workbench,
        hookimpl,
        lazy,
    )
    from quorum_core.model.agent_cli import AgentCli, failure_kind
    from quorum_core.model.families import model_family
    from quorum_core.model.prices import list_price
    from quorum_core.opinion.report import SecondOpinion
    from quorum_core.result import ArtifactResult, Finding, Fix, PrescreenResult, RunResult
    from quorum_core.rubric import Rubric
    from quorum_core.severity import Severity, Status, Verdict
    from quorum_core.system.documents import Document, read_document
    from quorum_core.system.files import file_lock, write_atomic
    from quorum_core.system.git import run_git
    from quorum_core.system.process import Finished, run_program
    from quorum_core.task import Answer, Failure, Task, Usage
    from quorum_core.text import delimit, markdown_text, one_line, printable

_MODULES = {
    "model.agent_cli": "AgentCli failure_kind",
    "api.opinions": "seek_verdict verdict_status",
    "api.reviews": "load_run load_settings prescreen render review",
    "artifact": "Artifact",
    "builtin.reports.wording": "Wording log_safe",
    "checks": "Claim Hit Skip",
    "cli.progress": "progress",
    "system.documents": "Document read_document",
    "errors": "QuorumError StaleStateError",
    "events": "Event",
    "model.families": "model_family",
    "system.files": "file_lock write_atomic",
    "system.git": "run_git",
    "hookspecs": "Adapter AdapterSpec CodeCritic CommandSpec CriticSpec Dispatcher "
    "DispatcherSpec Fixer FixerSpec FormatSpec Renderer Rule RuleSpec StateStore "
    "StoreSpec Workbench hookimpl lazy",
    "config.keys": "find_key",
    "opinion.report": "SecondOpinion",
    "model.prices": "list_price",
    "system.process": "Finished run_program",
    "result": "ArtifactResult Finding Fix PrescreenResult RunResult",
    "rubric": "Rubric",
    "config.settings": "ModelConfig Price Settings",
    "severity": "Severity Status Verdict",
    "task": "Answer Failure Task Usage",
    "text": "delimit markdown_text one_line printable",
}

__all__ = [
    "Adapter",
    "AdapterSpec",
    "AgentCli",
    "Answer",
    "Artifact",
    "ArtifactResult",
    "Claim",
    "CodeCritic",
    "CommandSpec",
    "CriticSpec",
    "Dispatcher",
    "DispatcherSpec",
    "Document",
    "Event",
    "Failure",
    "Finding",
    "Finished",
    "Fix",
    "Fixer",
    "FixerSpec",
    "FormatSpec",
    "Hit",
    "ModelConfig",
    "PrescreenResult",
    "Price",
    "QuorumError",
    "Renderer",
    "Rubric",
    "Rule",
    "RuleSpec",
    "RunResult",
    "SecondOpinion",
    "Settings",
    "Severity",
    "Skip",
    "StaleStateError",
    "StateStore",
    "Status",
    "StoreSpec",
    "Task",
    "Usage",
    "Verdict",
    "Wording",
    "Workbench",
    "delimit",
    "failure_kind",
    "file_lock",
    "find_key",
    "hookimpl",
    "lazy",
    "list_price",
    "load_run",
    "load_settings",
    "log_safe",
    "markdown_text",
    "model_family",
    "one_line",
    "prescreen",
    "printable",
    "progress",
    "read_document",
    "render",
    "review",
    "run_git",
    "run_program",
    "seek_verdict",
    "verdict_status",
    "write_atomic",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names.split():
                return getattr(importlib.import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return list(__all__)
