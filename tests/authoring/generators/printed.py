"""The documents that commands print, each with the commands that print it.

Where a command builds its document from a class, that class is the source of the schema.
"""

from typing import Any, Literal

import attrs

from quorum_core.opinion.records import AuditEntry
from quorum_core.opinion.report import SecondOpinion
from quorum_core.proof import ProbeRun
from quorum_core.result import PrescreenResult, RunResult
from quorum_core.reviewing.baseline import BaselineFile
from quorum_core.reviewing.critics import CriticDefinition
from quorum_core.reviewing.estimate import Estimate
from quorum_core.reviewing.memory import KnownIssue
from quorum_core.reviewing.saved.replay import Verification
from quorum_core.rubric import Rubric
from quorum_core.setup.diagnosis import Diagnosis
from quorum_core.setup.installer import FileAction
from quorum_core.setup.survey import ModelHealth
from quorum_core.task import Task
from quorum_eval.comparison import Comparison
from quorum_eval.evaluation import Evaluation
from quorum_eval.history.comparison import HistoryComparison
from quorum_eval.history.planning import HistoryPlan
from quorum_eval.history.scores import HistoryEvaluation


def _keys(cls: Any, *left_out: str) -> dict[str, Any]:
    return {field.name: field.type for field in attrs.fields(cls) if field.name not in left_out}


_Text = str | None
_LISTED = {"name": str, "source": str, "description": _Text, "error": _Text}
_PLUGIN = {
    "name": str,
    "distribution": _Text,
    "version": _Text,
    "provides": dict[str, list[str]],
    "error": _Text,
    "disabled": bool,
}
_KEY = {"name": str, "stored": bool, "variable": _Text, "variable_set": bool}
_FOUND = _keys(ModelHealth) | {"sign": str}
_FILE = {"path": str, "action": _keys(FileAction)["action"], "reason": _Text}
_CODE_CRITIC = {"kind": Literal["code"], "name": str, "description": str, "offline": bool}


@attrs.frozen
class Setting:
    value: Any
    source: str


# Name to the commands and the shapes. Several shapes are alternatives.
PRINTED: dict[str, tuple[Any, ...]] = {
    "run": (["run", "report", "reject", "fix", "prove", "pr review"], RunResult),
    "prove-replay": (
        ["prove --replay"],
        {"probes": [{"id": str, "path": str, "line": int} | _keys(ProbeRun)]},
    ),
    "estimate": (["run --dry-run"], Estimate),
    "task": (["run --model host (in RUN/tasks)"], {"id": str} | _keys(Task, "key")),
    "prescreen": (["prescreen"], PrescreenResult),
    "verify": (["verify"], Verification),
    "baseline-list": (["baseline list"], BaselineFile),
    "verdict": (
        ["verdict seek", "verdict rebut", "verdict confirm", "verdict decline"],
        SecondOpinion,
    ),
    "verdict-status": (
        ["verdict status", "verdict decline (with nothing to decline)"],
        {"findings": [SecondOpinion]},
    ),
    "verdict-log": (["verdict log"], {"entries": [AuditEntry]}),
    "plugins-list": (["plugins list"], {"plugins": [_PLUGIN]}),
    "rubrics-list": (["rubrics list"], {"rubrics": [_LISTED | {"version": _Text}]}),
    "rubrics-show": (["rubrics show"], _keys(Rubric)),
    "critics-list": (["critics list"], {"critics": [_LISTED | {"kind": _Text}]}),
    "critics-show": (
        ["critics show"],
        {"kind": Literal["model"]} | _keys(CriticDefinition),
        _CODE_CRITIC,
    ),
    "issues-list": (["issues list"], {"patterns": [KnownIssue]}),
    "config-init": (
        ["config init"],
        {"path": str, "changed": bool, "model": _Text, "found": [_FOUND]},
    ),
    "config-show": (["config show"], {"settings": dict[str, Setting]}),
    "auth-set": (["auth set"], {"name": str, "stored": bool}),
    "auth-status": (["auth status"], {"keyring": bool, "keys": [_KEY]}),
    "auth-remove": (["auth remove"], {"name": str, "removed": bool}),
    "doctor": (["doctor"], Diagnosis),
    "skills-install": (["skills install"], {"dry_run": bool, "files": [_FILE], "notes": [str]}),
    "eval": (["eval"], Evaluation),
    "eval-compare": (["eval --compare"], Comparison),
    "eval-history": (["eval --history"], HistoryEvaluation),
    "eval-history-plan": (["eval --history --dry-run"], HistoryPlan),
    "eval-history-compare": (["eval --compare (on history)"], HistoryComparison),
}
