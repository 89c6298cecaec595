"""Starts or resumes an evaluation, and scores its review."""

import hashlib
import json
import os
import shutil
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from quorum_core import (
    ArtifactResult,
    Event,
    Finding,
    QuorumError,
    RunResult,
    Status,
    Verdict,
    load_settings,
    review,
    write_atomic,
)
from quorum_eval import scoring, workfolder
from quorum_eval.corpus import Case, read_corpus
from quorum_eval.evaluation import Criteria, Evaluation, Unscored, load
from quorum_eval.matching import Remark
from quorum_eval.places import Place

_WORK = Path(".quorum", "work")


@attrs.frozen(kw_only=True)
class Evaluator:
    config: Path | None
    flags: Mapping[str, Any]
    """Settings by name."""
    criteria: Mapping[str, Any]
    """The fields of `Criteria` that were given."""
    listen: Callable[[Event], None]

    def start(self, folder: Path, output_dir: Path) -> tuple[Path, Evaluation]:
        policy = load_settings(config=self.config, **self.flags)
        cases = read_corpus(folder, self._warn)
        if self.flags.get("rubric"):
            policy, rubrics = attrs.evolve(policy, rubrics={}), {}
        else:
            rubrics = workfolder.labelled_rubrics(folder, cases, self.config, self._warn)
        workfolder.ignored_folder(output_dir)
        work = workfolder.create(_WORK, folder, cases)
        file = output_dir / f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{work.name[:4]}.json"
        begun = Evaluation(
            folder=_relative(folder, output_dir),
            work_dir=_relative(work, output_dir),
            criteria=Criteria(**self.criteria),
        )
        # Saved first, so that an interrupted evaluation can be resumed.
        write_atomic(file, begun.to_json())
        try:
            run = review(
                sorted(neutral for case in cases for neutral in case.files),
                cwd=work,
                config=self.config,
                on_event=self.listen,
                **{**self.flags, **workfolder.review_settings(policy, work, rubrics)},
            )
        except QuorumError:
            if not any((work / workfolder.RUNS).glob("*/")):
                file.unlink()
                shutil.rmtree(work, ignore_errors=True)
            raise
        evaluation = _conclude(file, begun, cases, run)
        write_atomic(file, evaluation.to_json())
        return file, evaluation

    def resume(self, file: Path) -> tuple[Path, Evaluation]:
        """Go on from the saved answers. The labels are read again, so corrections count."""
        if self.flags.get("rubric") or self.flags.get("critics"):
            raise QuorumError("--resume keeps the rubrics and critics. Start a new evaluation.")
        saved = load(file)
        folder, work = ((file.parent / name).resolve() for name in (saved.folder, saved.work_dir))
        cases = read_corpus(folder, self._warn)
        run_dir = workfolder.saved_run(work, folder, cases)
        run = review(
            cwd=work, resume=run_dir, config=self.config, on_event=self.listen, **self.flags
        )
        criteria = attrs.evolve(saved.criteria, **self.criteria)
        begun = Evaluation(folder=saved.folder, work_dir=saved.work_dir, criteria=criteria)
        evaluation = _conclude(file, begun, cases, run)
        # A changed prompt makes new tasks. The old scores must outlast the wait for them.
        if evaluation.overall or not saved.overall:
            write_atomic(file, evaluation.to_json())
        return file, evaluation

    def _warn(self, message: str) -> None:
        self.listen(Event("warning", message))


def latest(output_dir: Path, folder: Path | None) -> Path:
    """Find the evaluation that was saved last, of `folder` if one is given."""
    for file in sorted(output_dir.glob("*.json"), key=os.path.getmtime, reverse=True):
        if folder is None or (output_dir / load(file).folder).resolve() == folder.resolve():
            return file
    raise QuorumError(f"No evaluation to resume in {output_dir}. Give its file, or the same -o.")


def _relative(path: Path, start: Path) -> str:
    try:
        return Path(os.path.relpath(path.resolve(), start.resolve())).as_posix()
    except ValueError:  # another drive on Windows
        return path.resolve().as_posix()


def _conclude(file: Path, begun: Evaluation, cases: Sequence[Case], run: RunResult) -> Evaluation:
    evaluation = attrs.evolve(
        begun,
        status=run.status,
        models=tuple(sorted({c.model for a in run.artifacts for c in a.critics if c.model})),
        depth=run.depth,
        offline_requested=run.offline_requested,
        usage=_spent(run.usage),
        usage_by_critic={name: _spent(used) for name, used in run.usage_by_critic.items()},
    )
    if run.status is Status.PENDING:
        # Whoever answers the tasks may read this, so it holds nothing from the labels.
        tasks = (file.parent / begun.work_dir / run.run_dir / "tasks").resolve()
        pending = tuple(str(tasks / f"{task}.json") for task in run.pending)
        return attrs.evolve(evaluation, pending=pending)
    return _scored(evaluation, cases, run)


def _scored(evaluation: Evaluation, cases: Sequence[Case], run: RunResult) -> Evaluation:
    results = {artifact.path: artifact for artifact in run.artifacts}
    skipped = {entry.path: entry.reason for entry in run.skipped}
    scored, failures = [], []
    for case in cases:
        causes = [
            cause
            for name in case.files
            for cause in _gaps(results.get(name), skipped.get(name, "not reviewed"))
        ]
        if causes:
            causes = list(dict.fromkeys(causes))
            failures.append(Unscored(artifact=case.expected.artifact, causes=tuple(causes)))
            continue
        scored.append(
            scoring.score_artifact(
                case.expected,
                _observed([results[name] for name in case.files], case.files),
                tolerance=evaluation.criteria.line_tolerance,
                min_severity=evaluation.criteria.min_severity,
            )
        )
    labels = json.dumps([attrs.asdict(case.expected) for case in cases])
    return attrs.evolve(
        evaluation,
        labels_sha256=hashlib.sha256(labels.encode()).hexdigest(),
        overall=scoring.score_group(scored) if scored else None,
        by_critic=scoring.by_critic(scored),
        by_file_type=scoring.by_file_type(scored),
        artifacts=tuple(scored),
        failures=tuple(failures),
        notes=run.notes,
    )


def _gaps(result: ArtifactResult | None, why_absent: str) -> list[str]:
    if result is None:
        return [f"skipped: {why_absent}"]
    gaps = [f"{c.name}: {c.error or c.status}" for c in result.critics if c.status != "returned"]
    if result.status in (Status.COMPLETE, Status.OFFLINE):
        return gaps
    return [*gaps, *result.gaps] or [f"the review was {result.status}"]


def _observed(results: Sequence[ArtifactResult], originals: Mapping[str, str]) -> scoring.Observed:
    def remark(finding: Finding) -> Remark:
        quotes = (finding, finding.related) if finding.related else (finding,)
        return Remark(
            id=finding.id,
            description=finding.description,
            severity=finding.severity,
            critic=finding.critic,
            places=tuple(Place(originals.get(q.path, q.path), q.line, q.end_line) for q in quotes),
        )

    return scoring.Observed(
        findings=tuple(remark(finding) for result in results for finding in result.findings),
        verdict=max((r.verdict or Verdict.PASS for r in results), key=lambda verdict: verdict.rank),
        rejected_by=tuple(claim.critic for result in results for claim in result.rejected),
        usage=scoring.total([_spent(result.usage) for result in results]),
    )


def _spent(used: Any) -> scoring.Spent:
    """Take the figures from the `usage` of a run, an artifact or a critic."""
    return scoring.Spent(
        input_tokens=used.input_tokens, output_tokens=used.output_tokens, cost_usd=used.cost_usd
    )
