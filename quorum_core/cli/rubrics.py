"""`quorum rubrics`."""

import difflib
from collections.abc import Mapping
from typing import Any

import attrs

from quorum_core.cli.catalog import catalog, source_of
from quorum_core.config.workspace import Workspace
from quorum_core.reviewing.rubrics import Rubrics
from quorum_core.rubric import Criterion, Rubric
from quorum_core.system.documents import Document, FieldPath, fold_keys
from quorum_core.text import one_line


def _examine(workspace: Workspace, reference: str) -> None:
    """A rubric may carry keys of its own, so a review would pass over a misspelt one."""
    Rubrics(workspace).load(reference)
    document = source_of(workspace, "rubrics", reference)
    top = fold_keys(document.mapping())
    _refuse_near_misses(document, (), top, {"extends", *attrs.fields_dict(Rubric)})
    for index, entry in enumerate(top.get("criteria") or ()):
        known = set(attrs.fields_dict(Criterion))
        _refuse_near_misses(document, ("criteria", index), fold_keys(entry), known)


def _refuse_near_misses(
    document: Document, place: FieldPath, given: Mapping[str, object], known: set[str]
) -> None:
    for key in [key for key in given if key not in known]:
        for meant in difflib.get_close_matches(key, known - given.keys(), n=1, cutoff=0.85):
            message = f"a review ignores this key. Did you mean '{meant}'?"
            raise document.error([*place, key], message)


def _describe(rubric: Mapping[str, Any]) -> str:
    lines = [one_line(f"{rubric['name']} {rubric['version']}: {rubric['description']}")]
    for criterion in rubric["criteria"]:
        lines += ["", one_line("{id} [{severity}] {criterion}".format(**criterion))]
        for label, key in (("Evidence", "evidence_required"), ("Why", "why")):
            if criterion[key]:
                lines.append(f"  {label}: {one_line(criterion[key])}")
    return "\n".join(lines)


command = catalog(
    "rubrics",
    lambda workspace, reference: attrs.asdict(Rubrics(workspace).load(reference)),
    ["version"],
    _describe,
    _examine,
    lambda settings: filter(None, (settings.rubric, *settings.rubrics.values())),
)
