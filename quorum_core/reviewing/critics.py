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
from quorum_core.model.conversation import LOOKUPS_SCHEMA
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


def _change_schema() -> dict[str, Any]:
    fields = findings_schema()["properties"]["findings"]["items"]["properties"]
    finding = closed_object(path=TEXT, side=TEXT | {"enum": ["head", "base"]}, **fields)
    return closed_object(findings={"type": "array", "items": finding})


def standard_system_prompt() -> str:
    return (DATA / "critics" / "system-prompt.txt").read_text(encoding="utf-8")


def _change_system_prompt() -> str:
    return (DATA / "critics" / "change-system-prompt.txt").read_text(encoding="utf-8")


@attrs.frozen(kw_only=True)
class CriticDefinition:
    """A critic that a model plays. Its templates take these placeholders:

    - `{ARTIFACT_TEXT}`, exactly once: the masked file, or a part of a change, with line numbers.
    - `{RUBRIC_NAME}`, `{RUBRIC_VERSION}` and `{RUBRIC_DOMAIN}`: those fields of the file's rubric.
    - `{CRITERIA_TEXT}`: the critic's criteria, one on each line.
    - `{PRESCREEN_EVIDENCE}`: what the pre-screen has already reported.
    - `{EXTRA_CONTEXT}`: known issues, the threat context and the author's account of a change.
    """

    name: str
    description: str = ""
    """Its line in `quorum critics list`."""
    system_prompt: str
    prompt_template: str
    rubric_keywords: tuple[str, ...] = ()
    output_schema: dict[str, Any]
    """A critic with a schema of its own can make look-ups only if that has `lookups`."""
    threat_context: bool = False
    """Whether `{EXTRA_CONTEXT}` holds the file's `threat_context` from the relationships."""
    yields_to: tuple[str, ...] = ()
    """Critics whose severity stands when one of them reports the same defect."""
    merge_order: int = 1
    """Of equally severe reports of one defect, that of the lowest order is shown."""
    change_template: str = ""
    """Takes the place of `prompt_template` when a change is reviewed."""
    reads_account: bool = False
    """Whether `{EXTRA_CONTEXT}` holds what the author says about a change."""

    def for_changes(self) -> "CriticDefinition":
        """Return the critic as it reviews a change. Only its standard parts are exchanged."""
        system, schema = self.system_prompt, self.output_schema
        return attrs.evolve(
            self,
            system_prompt=_change_system_prompt() if system == standard_system_prompt() else system,
            output_schema=_change_schema() if schema == findings_schema() else schema,
            prompt_template=self.change_template or self.prompt_template,
        )

    def with_lookups(self) -> "CriticDefinition":
        """Add `lookups` to a standard schema. A schema of the critic's own is left as it is."""
        if self.output_schema not in (findings_schema(), _change_schema()):
            return self
        schema = closed_object(lookups=LOOKUPS_SCHEMA, **self.output_schema["properties"])
        return attrs.evolve(self, output_schema=schema)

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
    _check_template(document, "prompt_template", critic.prompt_template)
    if critic.change_template:
        _check_template(document, "change_template", critic.change_template)
    properties = critic.output_schema.get("properties")
    if not isinstance(properties, dict) or "findings" not in properties:
        raise document.error(["output_schema"], "must describe an object with a `findings` list")
    if critic.name in (PRESCREEN, CROSS_CONSISTENCY):
        raise document.error(["name"], f"the name {critic.name} is reserved")
    return critic


def _check_template(document: Document, key: str, template: str) -> None:
    used = PLACEHOLDER.findall(template)
    for placeholder in used:
        if placeholder not in PLACEHOLDERS:
            hint = suggest(placeholder, list(PLACEHOLDERS))
            raise document.error([key], f"unknown placeholder {placeholder}. {hint}")
    if used.count("ARTIFACT_TEXT") != 1:
        raise document.error([key], "must hold {ARTIFACT_TEXT} exactly once")
