"""Starts or resumes the evaluation of a labelled folder, and scores its review."""

import hashlib
import json
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

import attrs

from quorum_core import (
    ArtifactResult,
    QuorumError,
    RunResult,
    Severity,
    Status,
    Verdict,
    load_settings,
    review,
    write_atomic,
)
from quorum_eval import scoring, workfolder
from quorum_eval.corpus import Case, read_corpus
from quorum_eval.evaluation import Criteria, Evaluation, Unscored
from quorum_eval.gaps import gaps_in
from quorum_eval.judge import Docket
from quorum_eval.matching import Remark, at_least
from quorum_eval.options import EvalOptions
from quorum_eval.saved import new_file, relative
from quorum_eval.scoring import Expected, Observed, ScoredArtifact, Spent

_WORK = Path(".quorum", "work")

_Reviewed = Sequence[tuple[Expected, Observed]]


def start(options: EvalOptions, folder: Path, output_dir: Path) -> tuple[Path, Evaluation]:
    policy = load_settings(config=options.config, **options.flags)
    cases = read_corpus(folder, options.warn)
    if options.flags.get("rubric"):
        policy, rubrics = attrs.evolve(policy, rubrics={}), {}
    else:
        rubrics = workfolder.labelled_rubrics(folder, cases, options.config, options.warn)
    work = workfolder.create(_WORK, folder, cases)
    file = new_file(output_dir, work.name)
    begun = Evaluation(
        folder=relative(folder, output_dir),
        work_dir=relative(work, output_dir),
        criteria=Criteria(**options.criteria),
    )
    # Saved first, so that an interrupted evaluation can be resumed.
    write_atomic(file, begun.to_json())
    try:
        options.check_judge(file, begun)
        run = review(
            sorted(neutral for case in cases for neutral in case.files),
            cwd=work,
            config=options.config,
            on_event=options.listen,
            **{**options.flags, **workfolder.review_settings(policy, work, rubrics)},
        )
    except QuorumError:
        if not workfolder.last_run(work / workfolder.RUNS):
            file.unlink()
            shutil.rmtree(work, ignore_errors=True)
        raise
    evaluation = _conclude(options, file, begun, cases, run)
    write_atomic(file, evaluation.to_json())
    return file, evaluation


def resume(options: EvalOptions, file: Path, saved: Evaluation) -> Evaluation:
    """Go on from the saved answers. The labels are read again, so corrections count."""
    if options.flags.get("rubric") or options.flags.get("critics"):
        raise QuorumError("--resume keeps the rubrics and critics. Start a new evaluation.")
    folder, work = ((file.parent / name).resolve() for name in (saved.folder, saved.work_dir))
    criteria = attrs.evolve(saved.criteria, **options.criteria)
    begun = Evaluation(folder=saved.folder, work_dir=saved.work_dir, criteria=criteria)
    options.check_judge(file, begun)
    if run_dir := workfolder.last_run(work / workfolder.RUNS):
        cases = read_corpus(folder, options.warn)
        workfolder.refuse_changed_artifacts(work, folder, cases)
        run = review(
            cwd=work,
            resume=run_dir,
            config=options.config,
            on_event=options.listen,
            **options.flags,
        )
        evaluation = _conclude(options, file, begun, cases, run)
    else:
        evaluation = _score_from_the_file(options, file, saved, criteria)
    # New tasks come from a changed prompt or a judge. The old scores must outlast the wait.
    if evaluation.overall or not saved.overall:
        write_atomic(file, evaluation.to_json())
    return evaluation


def _conclude(
    options: EvalOptions, file: Path, begun: Evaluation, cases: Sequence[Case], run: RunResult
) -> Evaluation:
    evaluation = attrs.evolve(
        begun,
        status=run.status,
        models=tuple(sorted({c.model for a in run.artifacts for c in a.critics if c.model})),
        depth=run.depth,
        offline_requested=run.offline_requested,
        usage=Spent.of(run.usage),
        usage_by_critic={name: Spent.of(used) for name, used in run.usage_by_critic.items()},
    )
    if run.status is Status.PENDING:
        # Whoever answers the tasks may read this, so it holds nothing from the labels.
        tasks = (file.parent / begun.work_dir / run.run_dir / "tasks").resolve()
        pending = tuple(str(tasks / f"{task}.json") for task in run.pending)
        return attrs.evolve(evaluation, pending=pending)

    results = {artifact.path: artifact for artifact in run.artifacts}
    reviewed, failures = [], []
    for case in cases:
        if causes := gaps_in(run, case.files):
            failures.append(Unscored(artifact=case.expected.artifact, causes=causes))
        else:
            observed = _observed([results[name] for name in case.files], case.files)
            reviewed.append((case.expected, observed))
    labels = json.dumps([attrs.asdict(case.expected) for case in cases])
    evaluation = attrs.evolve(
        evaluation,
        labels_sha256=hashlib.sha256(labels.encode()).hexdigest(),
        failures=tuple(failures),
        notes=run.notes,
    )
    return _scored(options, file, evaluation, reviewed)


def _score_from_the_file(
    options: EvalOptions, file: Path, saved: Evaluation, criteria: Criteria
) -> Evaluation:
    """Without its run, an evaluation still has the labels and findings that it counted."""
    needs_the_run = options.flags.keys() & {"model", "offline", "depth", "lookups"}
    is_wider = criteria.min_severity.rank < saved.criteria.min_severity.rank
    if needs_the_run or is_wider or not saved.artifacts:
        raise QuorumError(f"The run in {saved.work_dir} is gone. Start a new evaluation.")
    options.warn("The run is gone, so the labels and findings in the saved file are scored.")
    reviewed = [_as_it_was(artifact) for artifact in saved.artifacts]
    return _scored(options, file, attrs.evolve(saved, criteria=criteria), reviewed)


def _as_it_was(scored: ScoredArtifact) -> tuple[Expected, Observed]:
    alarms = scored.false_alarms
    labels = (*(pair.label for pair in scored.matches), *scored.misses)
    if not labels and not scored.clean:
        # Its labels were too mild to be saved. This one is too mild to count, and keeps it unclean.
        labels = (Remark(description="", severity=Severity.INFO),)
    expected = Expected(
        artifact=scored.artifact,
        file_type=scored.file_type,
        labels=labels,
        traps=tuple(Remark(description=a.trap, places=a.finding.places) for a in alarms if a.trap),
        verdict=scored.expected_verdict,
    )
    observed = Observed(
        findings=(*(pair.finding for pair in scored.matches), *(a.finding for a in alarms)),
        verdict=scored.verdict,
        rejected_by=scored.rejected_by,
        usage=scored.usage,
    )
    return expected, observed


def _scored(
    options: EvalOptions, file: Path, evaluation: Evaluation, reviewed: _Reviewed
) -> Evaluation:
    criteria, least = evaluation.criteria, evaluation.criteria.min_severity
    dockets = {
        expected.artifact: Docket(at_least(least, expected.labels), at_least(least, seen.findings))
        for expected, seen in reviewed
    }
    rulings = options.ask_judge(file, evaluation, dockets)
    scored = []
    if rulings.pending:
        evaluation = attrs.evolve(evaluation, status=Status.PENDING, pending=rulings.pending)
    else:
        scored = [
            scoring.score_artifact(
                expected,
                observed,
                tolerance=criteria.line_tolerance,
                min_severity=least,
                ruling=rulings.decided.get(expected.artifact),
            )
            for expected, observed in reviewed
            if expected.artifact not in rulings.failed
        ]
    return attrs.evolve(
        evaluation,
        overall=scoring.score_group(scored) if scored else None,
        by_critic=scoring.by_critic(scored),
        by_file_type=scoring.by_file_type(scored),
        artifacts=tuple(scored),
        judge_usage=rulings.usage,
        failures=(*evaluation.failures, *rulings.failures),
    )


def _observed(results: Sequence[ArtifactResult], originals: Mapping[str, str]) -> Observed:
    findings = [finding for result in results for finding in result.findings]
    return Observed(
        findings=tuple(Remark.of(finding, originals) for finding in findings),
        verdict=max((r.verdict or Verdict.PASS for r in results), key=lambda verdict: verdict.rank),
        rejected_by=tuple(claim.critic for result in results for claim in result.rejected),
        usage=scoring.total([Spent.of(result.usage) for result in results]),
    )
