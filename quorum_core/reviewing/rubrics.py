"""Loading rubrics, and choosing one for a file."""

import os
from pathlib import Path
from typing import Any

import attrs

from quorum_core.artifact import Artifact
from quorum_core.config.globs import matcher
from quorum_core.config.layers import names_a_file
from quorum_core.config.workspace import Workspace
from quorum_core.errors import QuorumError
from quorum_core.repo.kinds import GENERAL_CODE, default_rubric
from quorum_core.rubric import Rubric
from quorum_core.severity import Severity
from quorum_core.system.documents import Document, ParseError, fold_keys, read_document
from quorum_core.system.files import is_inside

_ALIASES = {
    "rationale": "why",
    "evidence_instruction": "evidence_required",
    "evidence_type": "evidence_required",
}


class Rubrics:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._loaded: dict[str, Rubric] = {}
        self._globs = [(matcher([g]), name) for g, name in workspace.settings.rubrics.items()]

    def check_settings(self) -> None:
        """Load every rubric that the settings name, so that a fault shows before any call."""
        settings = self._workspace.settings
        for reference in filter(None, (settings.rubric, *settings.rubrics.values())):
            self.load(reference)

    def choose(self, artifact: Artifact) -> Rubric:
        mapped = next((name for matches, name in self._globs if matches(artifact.path)), None)
        if reference := mapped or self._workspace.settings.rubric:
            return self.load(reference)
        default = default_rubric(artifact.path, artifact.text)
        if default not in self._loaded and default not in self._workspace.registry.names("rubrics"):
            default = GENERAL_CODE
        return self.load(default)

    def load(self, reference: str, children: tuple[str, ...] = ()) -> Rubric:
        """Load by name, or by a path that is absolute or relative to the root."""
        if reference in children:
            raise QuorumError(f"Rubrics extend each other in a circle: {' > '.join(children)}.")
        if reference not in self._loaded:
            path, document = self._read(reference)
            self._loaded[reference] = self._build(path, document, (*children, reference))
        return self._loaded[reference]

    def _read(self, reference: str) -> tuple[Path, Document]:
        tree, registry = self._workspace.tree, self._workspace.registry
        shown = tree.name(tree.root / reference) if names_a_file(reference) else reference
        try:
            if not names_a_file(reference):
                names = registry.names("rubrics")
                path = registry.get("rubrics", reference if reference in names else shown.lower())
                return path, read_document(path)
            document = tree.policy(reference)
        except ParseError as error:
            raise QuorumError(
                f"Rubric parse error: {shown}. Verify {error.syntax} syntax. {error.detail}"
            ) from None
        if document is None:
            raise QuorumError(registry.explain_missing("rubrics", shown))
        return tree.root / reference, document

    def _build(self, path: Path, document: Document, chain: tuple[str, ...]) -> Rubric:
        raw = {key: v for key, v in fold_keys(document.mapping()).items() if v is not None}
        parent = self._parent(path, document, raw["extends"], chain) if "extends" in raw else None
        criteria = {c.id.upper(): c for c in parent.criteria} if parent else {}
        if parent:
            raw = {"domain": parent.domain, "criteria": []} | raw
        if isinstance(raw.get("criteria"), list):
            raw["criteria"] = [_criterion(entry, criteria) for entry in raw["criteria"]]
        rubric = document.structure(raw, Rubric, extra_keys=True)
        seen = set()
        for index, criterion in enumerate(rubric.criteria):
            for field in ("id", "criterion"):
                if not getattr(criterion, field):
                    raise document.error(["criteria", index, field], "must not be empty")
            if criterion.id.upper() in seen:
                raise document.error(["criteria", index, "id"], f"{criterion.id} is used twice")
            seen.add(criterion.id.upper())
            criteria[criterion.id.upper()] = criterion
        if not criteria:
            raise document.error(["criteria"], "a rubric needs at least one criterion")
        return attrs.evolve(rubric, criteria=tuple(criteria.values()))

    def _parent(self, path: Path, document: Document, name: Any, chain: tuple[str, ...]) -> Rubric:
        if not isinstance(name, str):
            raise document.error(["extends"], "expected the name or path of one rubric")
        name, root = name.strip(), self._workspace.tree.root
        if names_a_file(name):
            name = os.path.abspath(path.parent / name)
            if is_inside(path, root) and not is_inside(Path(name), root):
                raise document.error(["extends"], "the path leaves the reviewed tree")
        try:
            return self.load(name, chain)
        except QuorumError as error:
            raise document.error(["extends"], str(error)) from None


def _criterion(entry: object, inherited: dict[str, Any]) -> object:
    """Bring a criterion to one spelling. An override keeps the fields that it does not name."""
    if not isinstance(entry, dict):
        return entry
    given = {
        key: value.strip() if isinstance(value, str) else value
        for key, value in fold_keys(entry).items()
        if value is not None
    }
    for alias, field in _ALIASES.items():
        if alias in given:
            given.setdefault(field, given[alias])
    if str(given.get("category", "")).upper() in Severity.__members__:
        given.setdefault("severity", given.pop("category"))
    evidence = given.get("evidence_required")
    if isinstance(evidence, bool | list):
        given["evidence_required"] = (
            "; ".join(map(str, evidence)) if isinstance(evidence, list) else ""
        )
    overridden = inherited.get(str(given.get("id")).upper())
    return (attrs.asdict(overridden) if overridden else {}) | given
