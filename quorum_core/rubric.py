"""The criteria that an artifact is judged against."""

import attrs

from quorum_core.severity import Severity


@attrs.frozen(kw_only=True)
class Criterion:
    id: str
    criterion: str
    severity: Severity = Severity.MEDIUM
    evidence_required: str = ""
    why: str = ""
    """The reason, for people. Critics do not see it."""
    category: str = ""


@attrs.frozen(kw_only=True)
class Rubric:
    """A rubric, with the criteria of the one that it extends already merged in."""

    name: str
    version: str = "1.0"
    domain: str = ""
    description: str = ""
    criteria: tuple[Criterion, ...]
