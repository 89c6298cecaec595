"""Starts or resumes an evaluation on history, and scores its reviews."""

import os
from collections.abc import Sequence
from pathlib import Path

import attrs

from quorum_core import QuorumError, Status, load_settings, write_atomic
from quorum_eval.evaluation import Criteria, Unscored
from quorum_eval.history.cases import HistoryCase, read_cases, write_cases
from quorum_eval.history.mining import Mined
from quorum_eval.history.reviewing import HistoryWork, WorkSettings, settings_for_the_past
from quorum_eval.history.scores import (
    CommitReview,
    HistoryEvaluation,
    docket_of,
    score_commit,
    score_history,
)
from quorum_eval.options import EvalOptions
from quorum_eval.saved import new_file, relative
from quorum_eval.scoring import total

_MAY_CHANGE_ON_RESUMING = ("max_cost", "timeout", "dispatch")


def start(
    options: EvalOptions, mined: Mined, cases_file: Path | None, output_dir: Path
) -> tuple[Path, HistoryEvaluation]:
    """`cases_file` is the user's file with these cases, if there is one."""
    policy = load_settings(config=options.config, **options.flags)
    notes = mined.notes
    if not policy.model and not policy.offline:
        notes += ("No model was used, so the exit code is 3. Give --model NAME, or --offline.",)
    work_id = os.urandom(6).hex()
    file = new_file(output_dir, work_id)
    own_cases_file = file.with_suffix(".cases.yaml")
    begun = HistoryEvaluation(
        cases_file=relative(cases_file or own_cases_file, output_dir),
        work_id=work_id,
        criteria=_criteria(Criteria(), options),
        depth=policy.depth,
        lookups=policy.lookups,
        offline_requested=policy.offline,
        notes=notes,
    )
    options.check_judge(file, begun)
    settings = settings_for_the_past(policy) | {"max_cost": policy.max_cost}
    config = str(options.config) if options.config else None
    HistoryWork.named(work_id).create(WorkSettings(config=config, settings=settings))
    if cases_file is None:
        write_cases(own_cases_file, mined.cases)
    write_atomic(file, begun.to_json())
    return file, _go_on(options, file, begun, mined.cases, begun.criteria)


def resume(options: EvalOptions, file: Path, saved: HistoryEvaluation) -> HistoryEvaluation:
    """Review what is left. The cases are read again, so corrections and new cases count."""
    if options.flags.keys() - set(_MAY_CHANGE_ON_RESUMING):
        raise QuorumError(
            "--resume keeps the model and the other settings, so that all commits get the same "
            "review. Start a new evaluation, with --cases for the same commits."
        )
    if work := HistoryWork.named(saved.work_id).settings():
        config = options.config or (Path(work.config) if work.config else None)
        flags = {"max_cost": work.settings.get("max_cost"), **options.flags}
        options = attrs.evolve(options, config=config, flags=flags)
    cases = read_cases(file.parent / saved.cases_file)
    criteria = _criteria(saved.criteria, options)
    options.check_judge(file, attrs.evolve(saved, criteria=criteria))
    return _go_on(options, file, saved, cases, criteria)


def _criteria(earlier: Criteria, options: EvalOptions) -> Criteria:
    if "min_precision" in options.criteria:
        raise QuorumError("A history has no precision, since not all of its defects are known.")
    return attrs.evolve(earlier, **options.criteria)


def _go_on(
    options: EvalOptions,
    file: Path,
    saved: HistoryEvaluation,
    cases: Sequence[HistoryCase],
    criteria: Criteria,
) -> HistoryEvaluation:
    work = HistoryWork.named(saved.work_id)
    reviews = {review.commit: review for review in saved.reviews}
    # In the order of their hashes, so that the list of tasks does not tell which are controls.
    for number, case in enumerate(sorted(cases, key=lambda case: case.commit), 1):
        earlier = reviews.get(case.commit, CommitReview(commit=case.commit, status=Status.PENDING))
        if earlier.is_whole:
            continue
        options.say(f"Reviewing {case.commit[:7]} ({number} of {len(cases)})...")
        # The run counts its own earlier calls.
        elsewhere = saved.paid_usd - earlier.paid_usd + (saved.judge_usage.cost_usd or 0.0)
        flags = {name: options.flags.get(name) for name in _MAY_CHANGE_ON_RESUMING}
        flags["max_cost"] = options.budget_left(elsewhere)
        given = {name: value for name, value in flags.items() if value is not None}
        review = work.review(case, options.config, given, options.only_warnings)
        if not review.run_dir:  # it ended in an error, and what was paid before stays paid
            review = attrs.evolve(review, usage=earlier.usage, paid_usd=earlier.paid_usd)
        reviews[case.commit] = review
        saved = attrs.evolve(saved, reviews=tuple(reviews.values()))
        write_atomic(file, saved.to_json())

    evaluation = conclude(options, file, attrs.evolve(saved, criteria=criteria), cases)
    # The old scores must outlast the wait for a judge, or for the review of a new case.
    if evaluation.overall or not saved.overall:
        write_atomic(file, evaluation.to_json())
    return evaluation


def conclude(
    options: EvalOptions, file: Path, reviewed: HistoryEvaluation, cases: Sequence[HistoryCase]
) -> HistoryEvaluation:
    """Score an evaluation that has a review, whole or not, for each case."""
    by_commit = {review.commit: review for review in reviewed.reviews}
    reviews = [by_commit[commit] for commit in sorted(case.commit for case in cases)]
    waiting = attrs.evolve(
        reviewed,
        status=Status.PENDING,
        models=tuple(sorted({model for review in reviews for model in review.models})),
        usage=total([review.usage for review in reviewed.reviews]),
        pending=tuple(task for review in reviews for task in review.pending),
        overall=None,
        cases=(),
        failures=(),
    )
    if any(review.status is Status.PENDING for review in reviews):
        return waiting

    criteria = reviewed.criteria
    whole = [case for case in cases if by_commit[case.commit].is_whole]
    dockets = {case.commit: docket_of(case, by_commit[case.commit], criteria) for case in whole}
    rulings = options.ask_judge(file, waiting, dockets)
    if rulings.pending:
        return attrs.evolve(waiting, pending=rulings.pending, judge_usage=rulings.usage)

    scored = [
        score_commit(case, by_commit[case.commit], criteria, rulings.decided.get(case.commit))
        for case in whole
        if case.commit not in rulings.failed
    ]
    failures = [Unscored(artifact=r.commit, causes=r.gaps) for r in reviews if not r.is_whole]
    return attrs.evolve(
        waiting,
        status=_status(reviews),
        overall=score_history(scored) if scored else None,
        cases=tuple(scored),
        judge_usage=rulings.usage,
        failures=(*failures, *rulings.failures),
    )


def _status(reviews: Sequence[CommitReview]) -> Status:
    statuses = {review.status for review in reviews}
    if statuses == {Status.FAILED}:
        return Status.FAILED
    if not all(review.is_whole for review in reviews):
        return Status.DEGRADED
    return Status.OFFLINE if Status.OFFLINE in statuses else Status.COMPLETE
