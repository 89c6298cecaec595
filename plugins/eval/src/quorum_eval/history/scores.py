"""The scores on a history. These values are also the JSON document, field for field."""

from collections.abc import Sequence

import attrs

from quorum_core import Severity, Status
from quorum_eval.evaluation import Criteria, EvaluationRecord
from quorum_eval.history.cases import HistoryCase
from quorum_eval.judge import Docket
from quorum_eval.matching import Remark, Ruling, at_least, match
from quorum_eval.places import read_places
from quorum_eval.scoring import Rate, Spent, total, wilson

_HIGHS_THAT_BLOCK = 3


@attrs.frozen(kw_only=True)
class CommitReview:
    """What the review of one commit has given so far. It holds nothing from the labels."""

    commit: str
    status: Status
    findings: tuple[Remark, ...] = ()
    models: tuple[str, ...] = ()
    usage: Spent = attrs.field(factory=Spent)
    paid_usd: float = 0.0
    """The part of the cost that is known, which counts against the budget."""
    run_dir: str = ""
    gaps: tuple[str, ...] = ()
    pending: tuple[str, ...] = ()

    @property
    def is_whole(self) -> bool:
        return self.status in (Status.COMPLETE, Status.OFFLINE) and not self.gaps


@attrs.frozen(kw_only=True)
class ScoredCommit:
    case: HistoryCase
    match: Remark | None
    """The finding that reports the defect."""
    repeats: tuple[Remark, ...]
    others: tuple[Remark, ...]
    """They report no known defect, which does not make them false."""
    blocked_by_default: bool
    blocked_on_high: bool
    usage: Spent


@attrs.frozen(kw_only=True)
class Tally:
    count: int
    of: int
    rate: Rate

    @classmethod
    def counting(cls, outcomes: Sequence[bool]) -> "Tally":
        return cls(count=sum(outcomes), of=len(outcomes), rate=wilson(sum(outcomes), len(outcomes)))


@attrs.frozen(kw_only=True)
class HistoryScore:
    found: Tally
    """Of the regressions whose defect is described."""
    found_as_high: Tally
    """Found, and graded HIGH or CRITICAL."""
    regressions_blocked_by_default: Tally
    regressions_blocked_on_high: Tally
    controls_blocked_by_default: Tally
    controls_blocked_on_high: Tally
    other_findings_on_regressions: int
    findings_on_controls: int
    repeats: int
    usage: Spent


@attrs.frozen(kw_only=True)
class HistoryEvaluation(EvaluationRecord):
    """The scores on commits of the past."""

    cases_file: str
    """Relative to the evaluation's file."""
    work_id: str
    """Names the folder with the runs, in the user's cache folder."""
    lookups: str = ""
    overall: HistoryScore | None = None
    cases: tuple[ScoredCommit, ...] = ()
    reviews: tuple[CommitReview, ...] = ()

    @property
    def paid_usd(self) -> float:
        return sum(review.paid_usd for review in self.reviews)

    def rates(self) -> list[tuple[str, Rate, float | None]]:
        if self.overall is None:
            return []
        return [("Recall", self.overall.found.rate, self.criteria.min_recall)]


def docket_of(case: HistoryCase, review: CommitReview, criteria: Criteria) -> Docket:
    labels = []
    if case.has_label:
        places = [
            place
            for location in case.location
            for place in read_places(location, [location.rpartition(":")[0].strip()])
        ]
        labels.append(Remark(description=str(case.defect), places=tuple(places)))
    return Docket(labels, at_least(criteria.min_severity, review.findings))


def score_commit(
    case: HistoryCase, review: CommitReview, criteria: Criteria, ruling: Ruling | None
) -> ScoredCommit:
    docket = docket_of(case, review, criteria)
    matching = match(docket.labels, docket.findings, criteria.line_tolerance, ruling)
    unmatched = list(enumerate(matching.false_alarms))
    # By severity alone, since the review's own verdict follows the project's table.
    serious = at_least(Severity.HIGH, review.findings)
    has_critical = bool(at_least(Severity.CRITICAL, serious))
    return ScoredCommit(
        case=case,
        match=matching.matches[0].finding if matching.matches else None,
        repeats=tuple(finding for index, finding in unmatched if index in matching.repeats),
        others=tuple(finding for index, finding in unmatched if index not in matching.repeats),
        blocked_by_default=has_critical or len(serious) >= _HIGHS_THAT_BLOCK,
        blocked_on_high=bool(serious),
        usage=review.usage,
    )


def score_history(scored: Sequence[ScoredCommit]) -> HistoryScore:
    regressions = [each for each in scored if each.case.kind == "regression"]
    controls = [each for each in scored if each.case.kind == "control"]
    matches = [each.match for each in regressions if each.case.has_label]
    return HistoryScore(
        found=Tally.counting([found is not None for found in matches]),
        found_as_high=Tally.counting([bool(found and found.severity.serious) for found in matches]),
        regressions_blocked_by_default=Tally.counting([r.blocked_by_default for r in regressions]),
        regressions_blocked_on_high=Tally.counting([r.blocked_on_high for r in regressions]),
        controls_blocked_by_default=Tally.counting([c.blocked_by_default for c in controls]),
        controls_blocked_on_high=Tally.counting([c.blocked_on_high for c in controls]),
        other_findings_on_regressions=sum(len(each.others) for each in regressions),
        findings_on_controls=sum(len(each.others) for each in controls),
        repeats=sum(len(each.repeats) for each in scored),
        usage=total([each.usage for each in scored]),
    )
