"""An evaluation. These values are also its JSON document, field for field."""

import json

import attrs

from quorum_core import Severity, Status
from quorum_eval.scoring import GroupScore, Rate, Score, ScoredArtifact, Spent


@attrs.frozen(kw_only=True)
class Criteria:
    """How findings are counted, and what they must reach."""

    line_tolerance: int = 5
    min_severity: Severity = Severity.LOW
    min_precision: float | None = None
    min_recall: float | None = None
    judge: str | None = None
    """The model that decides what matches. Without one, words and lines decide."""


@attrs.frozen(kw_only=True)
class Unscored:
    """An artifact or a commit that was not fully reviewed or judged. Its labels are not misses."""

    artifact: str
    causes: tuple[str, ...]


@attrs.frozen(kw_only=True)
class EvaluationRecord:
    """What an evaluation of a folder and one of a history have in common."""

    format: int = 1
    status: Status = Status.PENDING
    criteria: Criteria = attrs.field(factory=Criteria)
    models: tuple[str, ...] = ()
    depth: str = ""
    offline_requested: bool = False
    usage: Spent = attrs.field(factory=Spent)
    """Of all reviews, failed ones included."""
    judge_usage: Spent = attrs.field(factory=Spent)
    failures: tuple[Unscored, ...] = ()
    pending: tuple[str, ...] = ()
    """The task files that await an answer."""
    notes: tuple[str, ...] = ()

    def rates(self) -> list[tuple[str, Rate, float | None]]:
        """Return each rate that can have a minimum: its name, its value and that minimum."""
        raise NotImplementedError

    @property
    def paid_usd(self) -> float:
        """What the reviews are known to have cost. The host's answers have no price."""
        raise NotImplementedError

    def shortfalls(self) -> list[str]:
        """Name the minimums that were not reached. A rate that does not exist reaches none."""
        return [
            f"{name} is {'undefined' if rate.value is None else f'{rate.value:.3f}'}, "
            f"short of the minimum of {minimum:g}."
            for name, rate, minimum in self.rates()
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


@attrs.frozen(kw_only=True)
class Evaluation(EvaluationRecord):
    """The scores on a labelled folder."""

    folder: str
    """The labelled folder. Saved, this and `work_dir` are relative to the evaluation's file."""
    work_dir: str
    labels_sha256: str = ""
    overall: GroupScore | None = None
    by_critic: dict[str, Score] = attrs.field(factory=dict)
    by_file_type: dict[str, GroupScore] = attrs.field(factory=dict)
    usage_by_critic: dict[str, Spent] = attrs.field(factory=dict)
    artifacts: tuple[ScoredArtifact, ...] = ()

    @property
    def paid_usd(self) -> float:
        return sum(spent.cost_usd or 0.0 for spent in self.usage_by_critic.values())

    def rates(self) -> list[tuple[str, Rate, float | None]]:
        if self.overall is None:
            return []
        return [
            ("Precision", self.overall.precision, self.criteria.min_precision),
            ("Recall", self.overall.recall, self.criteria.min_recall),
        ]
