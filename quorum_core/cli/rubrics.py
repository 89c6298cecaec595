"""`quorum rubrics`."""

from collections.abc import Mapping
from typing import Any

import attrs

from quorum_core.cli.catalog import catalog
from quorum_core.reviewing.rubrics import Rubrics
from quorum_core.text import one_line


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
)
