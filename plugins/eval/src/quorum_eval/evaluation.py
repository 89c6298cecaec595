"""An evaluation. These values are also its JSON document, field for field."""

import json
from pathlib import Path

import attrs

from quorum_core import QuorumError, Severity, Status, read_document
from quorum_eval.scoring import GroupScore, Rate, Score, ScoredArtifact, Spent


@attrs.frozen(kw_only=True)
class Criteria:
    """How findings are counted, and what they must reach."""

    line_tolerance: int = 5
    min_severity: Severity = Severity.LOW
    min_precision: float | None = None
    min_recall: float | None = None


@attrs.frozen(kw_only=True)
class Unscored:
    """An artifact whose review was not complete. Its labels are not misses."""

    artifact: str
    causes: tuple[str, ...]


@attrs.frozen(kw_only=True)
class Evaluation:
    format: int = 1
    status: Status = Status.PENDING
    folder: str
    """The labelled folder. Saved, this and `work_dir` are relative to the evaluation's file."""
    work_dir: str
    criteria: Criteria = attrs.field(factory=Criteria)
    labels_sha256: str = ""
    models: tuple[str, ...] = ()
    depth: str = ""
    offline_requested: bool = False
    overall: GroupScore | None = None
    by_critic: dict[str, Score] = attrs.field(factory=dict)
    by_file_type: dict[str, GroupScore] = attrs.field(factory=dict)
    usage: Spent = attrs.field(factory=Spent)
    """Of the whole run, failed artifacts included."""
    usage_by_critic: dict[str, Spent] = attrs.field(factory=dict)
    artifacts: tuple[ScoredArtifact, ...] = ()
    failures: tuple[Unscored, ...] = ()
    pending: tuple[str, ...] = ()
    """The task files that await an answer."""
    notes: tuple[str, ...] = ()

    def shortfalls(self) -> list[str]:
        """Name the minimums that were not reached. A rate that does not exist reaches none."""
        if self.overall is None:
            return []
        rates: list[tuple[str, Rate, float | None]] = [
            ("Precision", self.overall.precision, self.criteria.min_precision),
            ("Recall", self.overall.recall, self.criteria.min_recall),
        ]
        return [
            f"{name} is {'undefined' if rate.value is None else f'{rate.value:.3f}'}, "
            f"short of the minimum of {minimum:g}."
            for name, rate, minimum in rates
            if minimum and (rate.value or 0.0) < minimum
        ]

    @property
    def exit_code(self) -> int:
        if self.status is Status.FAILED:
            return 1
        if self.shortfalls():
            return 2
        chose_offline = self.status is Status.OFFLINE and self.offline_requested
        return 0 if (self.status is Status.COMPLETE or chose_offline) and not self.failures else 3

    def to_json(self) -> str:
        return json.dumps(attrs.asdict(self), indent=2) + "\n"


def load(path: Path) -> Evaluation:
    document = read_document(path)
    document.check_format()
    if "work_dir" not in document.mapping():
        raise QuorumError(f"{path} is not an evaluation. Name a file that `quorum eval` saved.")
    return document.structure(document.value, Evaluation, extra_keys=True)
