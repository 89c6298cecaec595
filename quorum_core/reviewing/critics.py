"""Critics that are defined in YAML."""

import functools
import re
from pathlib import Path
from typing import Any

import attrs

from quorum_core.config.bundled import DATA
from quorum_core.config.layers import names_a_file
from quorum_core.config.workspace import Workspace
from quorum_core.errors import suggest
from quorum_core.hookspecs import CriticSpec
from quorum_core.model.replies import TEXT, closed_object
from quorum_core.rubric import Criterion, Rubric
from quorum_core.severity import Severity
from quorum_core.system.documents import Document, fold_keys, read_document

PRESCREEN = "prescreen"
CROSS_CONSISTENCY = "cross_consistency"
STANDARD = "standard"
PLACEHOLDERS = (
    "ARTIFACT_TEXT",
    "RUBRIC_NAME",
    "RUBRIC_VERSION",
    "RUBRIC_DOMAIN",
    "CRITERIA_TEXT",
    "PRESCREEN_EVIDENCE",
    "EXTRA_CONTEXT",
)
PLACEHOLDER = re.compile(r"\{([A-Z][A-Z_]+)\}")

_OPTIONAL_TEXT = {"type": ["string", "null"]}


def findings_schema(*further_texts: str) -> dict[str, Any]:
    # The quote and the reasoning come before the severity, which is written in their light.
    finding = {
        "location": _OPTIONAL_TEXT,
        "evidence_result": TEXT,
        "evidence_tool": TEXT,
        **dict.fromkeys(further_texts, _OPTIONAL_TEXT),
        "description": TEXT,
        "severity": {"type": "string", "enum": [str(s) for s in reversed(Severity)]},
        "rubric_criterion": _OPTIONAL_TEXT,
        "remediation": _OPTIONAL_TEXT,
        "caused_by_change": {"type": ["boolean", "null"]},
    }
    return closed_object(findings={"type": "array", "items": closed_object(**finding)})


def standard_system_prompt() -> str:
    return (DATA / "critics" / "system-prompt.txt").read_text(encoding="utf-8")


@attrs.frozen(kw_only=True)
class CriticDefinition:
    name: str
    description: str = ""
    system_prompt: str
    prompt_template: str
    rubric_keywords: tuple[str, ...] = ()
    output_schema: dict[str, Any]
    threat_context: bool = False
    """Whether `{EXTRA_CONTEXT}` holds the file's `threat_context` from the relationships."""
    yields_to: tuple[str, ...] = ()
    """Critics whose severity stands when one of them reports the same defect."""
    merge_order: int = 1
    """Of equally severe reports of one defect, that of the lowest order is shown."""

    def criteria(self, rubric: Rubric) -> list[Criterion]:
        """Return the criteria whose id, category or text has a word that starts with a keyword."""
        if not self.rubric_keywords or "*" in self.rubric_keywords:
            return list(rubric.criteria)
        return list(_matching(self.rubric_keywords, rubric.criteria))


@functools.lru_cache(maxsize=256)
def _matching(keywords: tuple[str, ...], criteria: tuple[Criterion, ...]) -> list[Criterion]:
    words = "|".join(re.escape(word.strip()) for word in keywords)
    keyword = re.compile(rf"\b(?:{words})", re.IGNORECASE)
    return [c for c in criteria if keyword.search(f"{c.id} {c.category} {c.criterion}")]


def load_critic(workspace: Workspace, reference: str) -> CriticDefinition | CriticSpec:
    """Load by name, or by a path that is absolute or relative to the root."""
    if names_a_file(reference):
        return _define(workspace.tree.required_policy(reference, "Critic"), Path(reference).stem)
    found: Path | CriticSpec = workspace.registry.get("critics", reference)
    if isinstance(found, CriticSpec):
        return found
    return attrs.evolve(_define(read_document(found), reference), name=reference)


def _define(document: Document, name: str) -> CriticDefinition:
    raw = {"name": name} | {k: v for k, v in fold_keys(document.mapping()).items() if v is not None}
    for key, standard in (
        ("system_prompt", standard_system_prompt),
        ("output_schema", findings_schema),
    ):
        if str(raw.get(key, STANDARD)).strip().lower() == STANDARD:
            raw[key] = standard()
    critic = document.structure(raw, CriticDefinition)
    used = PLACEHOLDER.findall(critic.prompt_template)
    for placeholder in used:
        if placeholder not in PLACEHOLDERS:
            hint = suggest(placeholder, list(PLACEHOLDERS))
            raise document.error(["prompt_template"], f"unknown placeholder {placeholder}. {hint}")
    if used.count("ARTIFACT_TEXT") != 1:
        raise document.error(["prompt_template"], "must hold {ARTIFACT_TEXT} exactly once")
    properties = critic.output_schema.get("properties")
    if not isinstance(properties, dict) or "findings" not in properties:
        raise document.error(["output_schema"], "must describe an object with a `findings` list")
    if critic.name in (PRESCREEN, CROSS_CONSISTENCY):
        raise document.error(["name"], f"the name {critic.name} is reserved")
    return critic
