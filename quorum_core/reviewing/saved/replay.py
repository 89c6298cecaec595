"""Rechecks a saved run against the files, with no model."""

import functools
from collections.abc import Iterator

import attrs

from quorum_core.artifact import Artifact
from quorum_core.errors import QuorumError
from quorum_core.model.runner import settle
from quorum_core.repo import targets
from quorum_core.repo.quotes import QuoteIndex
from quorum_core.repo.targets import Target
from quorum_core.result import ArtifactResult, Finding, RunResult
from quorum_core.reviewing.context import Review
from quorum_core.reviewing.pipeline import review_file
from quorum_core.reviewing.prepare import prepare
from quorum_core.reviewing.saved.folder import RunFolder
from quorum_core.reviewing.saved.resume import read_settings
from quorum_core.reviewing.verdict import VerdictRules, combine, verdict_under
from quorum_core.severity import Severity, Status, Verdict
from quorum_core.task import Outcome, Task


@attrs.frozen(kw_only=True)
class Verification:
    format: int = 1
    verified: bool
    verdict: Verdict | None
    status: Status
    problems: tuple[str, ...]
    not_replayed: tuple[str, ...]
    """Files whose questions would differ today, as after a change of rubric or of Quorum."""


def verify(review: Review, folder: RunFolder) -> Verification:
    """`review` is the saved run, set up again."""
    saved = folder.result()
    verifier = _Verifier(review, folder, read_settings(folder).verdict_rules)
    problems = [problem for artifact in saved.artifacts for problem in verifier.check(artifact)]
    listed = {a.path for a in saved.artifacts} | {skip.path for skip in saved.skipped}
    if saved.status is not Status.PENDING:
        unlisted = [t.path for t in review.selection.targets if t.path not in listed]
        problems += [
            f"{path}: it is a target now, but the run did not review it" for path in unlisted
        ]
    problems += _check_total(saved)
    return Verification(
        verified=not problems,
        verdict=saved.verdict,
        status=saved.status,
        problems=tuple(problems),
        not_replayed=tuple(verifier.not_replayed),
    )


def _check_total(saved: RunResult) -> Iterator[str]:
    is_pending = saved.status is Status.PENDING or bool(saved.pending)
    verdict, status = combine(saved.artifacts, saved.skipped, pending=is_pending)
    stated = Verdict.REJECT if saved.rejection else verdict
    if saved.artifacts and (saved.verdict, saved.status) != (stated, status):
        yield f"the run says {saved.verdict}, {saved.status}, but its files say {verdict}, {status}"


class _Verifier:
    def __init__(self, review: Review, folder: RunFolder, rules: VerdictRules) -> None:
        self._review, self._folder, self._rules = review, folder, rules
        self._targets = {target.path: target for target in review.selection.targets}
        self._failures = {record.task: record.outcome for record in folder.calls.failures()}
        self.not_replayed: list[str] = []

    def _load(self, path: str) -> Artifact | None:
        stand_in = self._review.links.stand_in
        if stand_in and stand_in.path == path:
            return stand_in
        target = self._targets.get(path) or targets.file_entry(
            self._review.workspace.tree.root, path
        )
        loaded = (
            targets.load(self._review.workspace, target) if isinstance(target, Target) else None
        )
        return loaded if isinstance(loaded, Artifact) else None

    def check(self, saved: ArtifactResult) -> Iterator[str]:
        artifact = self._load(saved.path)
        if artifact is None or artifact.sha256 != saved.sha256:
            yield f"{saved.path}: {'it has changed' if artifact else 'it is gone'} since the review"
            return
        read = functools.cache(self._masked_lines)
        for finding in (*saved.findings, *saved.suppressed):
            places = [(finding.path, finding.line, finding.end_line, finding.evidence_result)]
            places += [attrs.astuple(finding.related)] if finding.related else []
            for path, line, end_line, quote in places:
                if not _stands_at(read(path)[line - 1 : end_line], quote):
                    yield f"{path}:{line}: the quote of finding {finding.id} is not there"
        verdict = verdict_under(saved.status, self._rules.verdict(saved.findings, saved.elsewhere))
        if verdict != saved.verdict:
            yield f"{saved.path}: the verdict is {saved.verdict}, but its findings give {verdict}"
        if saved.path in self._targets and saved.status is not Status.PENDING:
            yield from self._replay(saved, artifact)

    def _masked_lines(self, path: str) -> list[str]:
        artifact = self._load(path)
        return self._review.screener.mask(artifact).split("\n") if artifact else []

    def _replay(self, saved: ArtifactResult, artifact: Artifact) -> Iterator[str]:
        file = prepare(self._review, self._targets[saved.path], artifact)
        (step,) = settle([functools.partial(review_file, file)], self._saved_outcomes)
        # Stages are not replayed, and one that failed has left a gap.
        status = step.value.status
        if set(saved.gaps) - set(step.value.gaps):
            status = max(status, Status.DEGRADED, key=lambda each: each.rank)
        if any((self._folder.path / "tasks" / f"{task.key}.json").exists() for task in step.tasks):
            yield f"{saved.path}: an answer is missing from the run folder"
        elif step.tasks:
            self.not_replayed.append(saved.path)
        elif (_findings(step.value), status) != (_findings(saved), saved.status):
            yield f"{saved.path}: the saved answers do not give the saved findings and status"
        else:
            counted = {finding.id for finding in step.value.findings}
            for finding in saved.suppressed:
                if finding.id in counted and not _is_disputed(finding, self._review):
                    yield f"{saved.path}: nothing accounts for suppressing finding {finding.id}"

    def _saved_outcomes(self, tasks: list[Task]) -> dict[str, Outcome]:
        try:
            records = [self._folder.calls.answer(task.key) for task in tasks]
        except QuorumError:
            records = []
        failed = {
            task.key: self._failures[task.key] for task in tasks if task.key in self._failures
        }
        return failed | {record.task: record.outcome for record in records if record}


def _is_disputed(finding: Finding, review: Review) -> bool:
    """A cross-check is not replayed, and it can set aside nothing worse than MEDIUM."""
    checked = review.workspace.settings.cross_check and finding.cross_check is not None
    return checked and finding.severity is Severity.MEDIUM


def _stands_at(lines: list[str], quote: str) -> bool:
    return quote in "\n".join(lines) or not isinstance(QuoteIndex(lines).locate(quote), str)


def _findings(result: ArtifactResult) -> set[tuple[object, ...]]:
    def essence(finding: Finding) -> tuple[object, ...]:
        return finding.id, finding.severity, finding.line

    # Suppression is left out: the baseline may rightly have grown since the run.
    return set(map(essence, (*result.findings, *result.suppressed)))
