"""Two evaluations on the same commits, side by side."""

import json
import math
from pathlib import Path

import attrs

from quorum_core import QuorumError
from quorum_eval.comparison import differing_criteria
from quorum_eval.history.cases import HistoryCase
from quorum_eval.history.scores import HistoryEvaluation, HistoryScore, score_history


@attrs.frozen(kw_only=True)
class ComparedHistory:
    file: str
    models: tuple[str, ...]
    depth: str
    lookups: str
    score: HistoryScore
    """Over the commits that both sides scored."""
    only_here: tuple[HistoryCase, ...]
    """The regressions that this side found and the other did not."""


@attrs.frozen(kw_only=True)
class HistoryComparison:
    format: int = 1
    a: ComparedHistory
    b: ComparedHistory
    p_value: float
    """How often two equal reviewers would differ this much in what they find (McNemar, exact)."""
    caveats: tuple[str, ...]

    def to_json(self) -> str:
        return json.dumps(attrs.asdict(self), indent=2) + "\n"


def compare_histories(
    file_a: Path, a: HistoryEvaluation, file_b: Path, b: HistoryEvaluation
) -> HistoryComparison:
    cases_a, cases_b = ({scored.case.commit: scored.case for scored in x.cases} for x in (a, b))
    shared = cases_a.keys() & cases_b.keys()
    if not shared:
        raise QuorumError(f"{file_a} and {file_b} share no commit. Evaluate the same --cases.")

    def side(file: Path, own: HistoryEvaluation, other: HistoryEvaluation) -> ComparedHistory:
        scored = [each for each in own.cases if each.case.commit in shared]
        theirs = {each.case.commit for each in other.cases if each.match}
        return ComparedHistory(
            file=str(file),
            models=own.models,
            depth=own.depth,
            lookups=own.lookups,
            score=score_history(scored),
            only_here=tuple(s.case for s in scored if s.match and s.case.commit not in theirs),
        )

    caveats = []
    failed = {failure.artifact for failure in (*a.failures, *b.failures)}
    if left_out := sorted(cases_a.keys() ^ cases_b.keys() | failed):
        names = ", ".join(commit[:7] for commit in left_out)
        caveats.append(f"Left out, since not both scored them: {names}.")
    if any(_label(cases_a[commit]) != _label(cases_b[commit]) for commit in shared):
        caveats.append("The labels differ.")
    side_a, side_b = side(file_a, a, b), side(file_b, b, a)
    return HistoryComparison(
        a=side_a,
        b=side_b,
        p_value=sign_test(len(side_a.only_here), len(side_b.only_here)),
        caveats=(*caveats, *differing_criteria(a.criteria, b.criteria)),
    )


def _label(case: HistoryCase) -> tuple[str, str | None]:
    return case.kind, case.defect


def sign_test(wins: int, losses: int) -> float:
    """Return the chance that a fair coin splits this unevenly, either way."""
    tosses = wins + losses
    tail = sum(math.comb(tosses, count) for count in range(min(wins, losses) + 1))
    return min(1.0, 2 * tail / (1 << tosses))
