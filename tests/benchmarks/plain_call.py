"""What one plain call with the diff finds, scored as `quorum eval --history` scores a review.

    python tests/benchmarks/plain_call.py CASES OUTPUT.json --model host --judge host

Run it again until no task is left. `quorum eval --compare` then reads OUTPUT.json. The model gets
the commit's subject and its diff with 25 lines of context, and no quote of its answer is checked.
The diff is not masked as a review's files are, so use this on public repositories alone.
"""

import argparse
import sys
from pathlib import Path

import attrs

from quorum_core import (
    ModelQuestion,
    Severity,
    Status,
    ask_model,
    closed_object,
    run_git,
    write_atomic,
)
from quorum_eval import sections
from quorum_eval.evaluation import Criteria
from quorum_eval.history.cases import read_cases
from quorum_eval.history.report import describe_history
from quorum_eval.history.running import conclude
from quorum_eval.history.scores import CommitReview, HistoryEvaluation
from quorum_eval.matching import Remark
from quorum_eval.options import EvalOptions
from quorum_eval.places import Place
from quorum_eval.saved import relative
from quorum_eval.scoring import Spent

SYSTEM = """\
Review this change for bugs. Answer with JSON alone, {"findings": [...]}. Give each finding's \
path, line, description and severity: CRITICAL, HIGH (you would hold the merge for it), MEDIUM or \
LOW. If you find none, give an empty list."""
FINDING = {
    "path": {"type": "string"},
    "line": {"type": "integer"},
    "description": {"type": "string"},
    "severity": {"type": "string", "enum": ["CRITICAL", "HIGH", "MEDIUM", "LOW"]},
}


def question(case):
    diff = run_git(case.root, "diff", "--no-ext-diff", "-U25", f"{case.commit}^", case.commit)
    return ModelQuestion(
        role="plain",
        system=SYSTEM,
        prompt=f"{case.subject}\n\n{diff.decode(errors='replace')}",
        schema=closed_object(findings={"type": "array", "items": closed_object(**FINDING)}),
    )


def as_review(case, asked, model):
    [answer] = asked.answers
    review = CommitReview(commit=case.commit, status=Status.PENDING, usage=Spent.of(asked.usage))
    if answer is None:
        return attrs.evolve(review, pending=tuple(map(str, asked.pending)))
    if not isinstance(answer, dict):
        return attrs.evolve(review, status=Status.FAILED, gaps=(answer.message,))
    findings = [
        Remark(
            description=found["description"],
            severity=Severity(found["severity"]),
            places=(Place(found["path"], found["line"], found["line"]),),
        )
        for found in answer["findings"]
    ]
    return attrs.evolve(review, status=Status.COMPLETE, findings=tuple(findings), models=(model,))


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("cases", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--model", required=True)
    parser.add_argument("--judge", required=True)
    given = parser.parse_args()

    cases, reviews = read_cases(given.cases), []
    for case in cases:
        folder = given.output.with_suffix(".calls") / case.commit[:12]
        asked = ask_model(given.model, [question(case)], folder=folder)
        reviews.append(as_review(case, asked, given.model))
    reviewed = HistoryEvaluation(
        cases_file=relative(given.cases, given.output.parent),
        work_id="0",
        criteria=Criteria(judge=given.judge),
        depth="one plain call",
        lookups="never",
        reviews=tuple(reviews),
    )
    options = EvalOptions(config=None, flags={}, criteria={}, listen=print, say=print)
    evaluation = conclude(options, given.output, reviewed, cases)
    write_atomic(given.output, evaluation.to_json())
    print(sections.as_text(describe_history(evaluation, given.output, "this command")))
    return evaluation.exit_code


if __name__ == "__main__":
    sys.exit(main())
