"""What may follow an artifact's review: the cross-check, and fixes. Both are further tasks."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import attrs

from quorum_core.artifact import Artifact
from quorum_core.errors import QuorumError
from quorum_core.hookspecs import Fixer
from quorum_core.model.replies import read_json
from quorum_core.model.runner import Runner
from quorum_core.repo import targets
from quorum_core.repo.targets import Target
from quorum_core.result import ArtifactResult, Finding, Opinion
from quorum_core.reviewing.advance import PreparedFile, advance
from quorum_core.reviewing.consult import ask
from quorum_core.reviewing.context import Review
from quorum_core.reviewing.saved.folder import RunFolder
from quorum_core.reviewing.verdict import verdict_under
from quorum_core.severity import Severity, Status
from quorum_core.system.files import make_folder, write_atomic
from quorum_core.task import Failure, Outcomes, Step, digest

DISPUTED = "disputed by the cross-check"


class Deepening:
    def __init__(self, review: Review) -> None:
        """Raise now, before any call, if what was asked for cannot be done."""
        self._review = review
        settings, registry = review.workspace.settings, review.workspace.registry
        self._checker = None
        self._fixer: Fixer | None = None
        if (settings.cross_check or settings.fix_loops) and review.panel.offline:
            wanted = "--cross-check" if settings.cross_check else "Fixing"
            raise QuorumError(f"{wanted} needs a model. Name one with --model.")
        if settings.cross_check:
            from quorum_core.opinion.cross_check import CrossChecker

            self._checker = CrossChecker(review.workspace, review.models, review.screener)
            for family in {seat.model.family for seat in review.panel.seats}:
                self._checker.require_opposite(family or "unknown")
        if settings.fix_loops:
            self._fixer = registry.build("fixers", next(iter(registry.names("fixers")), "fix"))

    def apply(
        self,
        window: Sequence[tuple[Target, PreparedFile]],
        results: Sequence[ArtifactResult],
        runner: Runner,
        folder: RunFolder,
    ) -> list[ArtifactResult]:
        if self._checker:
            pairs = zip(window, results, strict=True)
            steps = [functools.partial(self.cross_check, s, result) for (_, s), result in pairs]
            results = [step.value for step in runner.settle(steps)]
        pairs = zip(window, results, strict=True)
        return [self._fix(target, result, runner, folder) for (target, _), result in pairs]

    def cross_check(
        self, snapshot: PreparedFile, result: ArtifactResult, outcomes: Outcomes
    ) -> Step[ArtifactResult]:
        if not self._checker or result.status in (Status.PENDING, Status.FAILED):
            return Step(result)
        sources = [snapshot.source, *(s for q in snapshot.questions for s in q.sources)]
        sources += [finding.source for finding in snapshot.certain]
        texts = {source.path: source.masked.text for source in sources}
        steps = {
            finding.id: self._checker.step(finding, texts[finding.path], outcomes)
            for finding in result.findings
            if finding.severity.rank >= Severity.MEDIUM.rank
        }
        marked = [_mark(f, steps[f.id].value) if f.id in steps else f for f in result.findings]
        counted = tuple(finding for finding in marked if finding.reason is None)
        status = Status.PENDING if any(step.tasks for step in steps.values()) else result.status
        verdict = snapshot.grading.rules.verdict(counted, result.elsewhere)
        checked = attrs.evolve(
            result,
            status=status,
            verdict=verdict_under(status, verdict),
            findings=counted,
            suppressed=(*result.suppressed, *(f for f in marked if f.reason is not None)),
        )
        return Step.after(list(steps.values()), checked)

    def _fix(
        self, target: Target, result: ArtifactResult, runner: Runner, folder: RunFolder
    ) -> ArtifactResult:
        is_judged = result.status not in (Status.PENDING, Status.FAILED)
        if not (self._fixer and is_judged and any(f.severity.serious for f in result.findings)):
            return result
        artifact = targets.load(self._review.workspace, target)
        if not isinstance(artifact, Artifact) or artifact.sha256 != result.sha256:
            self._review.warn(f"{target.path} changed during the review, so it is not fixed.")
            return result
        bench = _Workbench(result, artifact, target, self._review, runner, folder)
        try:
            fix = self._fixer.fix(bench, self._review.workspace.settings.fix_loops)
        except _AnswerAwaited:
            return result
        return attrs.evolve(result, fix=fix)


def _mark(finding: Finding, opinion: Opinion | Failure | None) -> Finding:
    if isinstance(opinion, Failure):
        opinion = Opinion(state="uncertain", reasoning=f"The check failed: {opinion.message}")
    dropped = opinion and opinion.state == "disputed" and not finding.severity.serious
    return attrs.evolve(finding, cross_check=opinion, reason=DISPUTED if dropped else None)


class _AnswerAwaited(BaseException):
    """Unwinds a fixer whose task has no answer yet. It starts over on --resume."""


@attrs.frozen
class _Workbench:
    result: ArtifactResult
    artifact: Artifact
    _target: Target
    _review: Review
    _runner: Runner
    _folder: RunFolder

    def _version(self, data: bytes) -> Artifact:
        return Artifact.from_bytes(self.artifact.path, data, self.artifact.root)

    def mask(self, data: bytes) -> str:
        return self._review.screener.mask(self._version(data))

    def ask(self, system: str, prompt: str, schema: Mapping[str, Any]) -> dict[str, Any] | Failure:
        model = self._review.models.model(str(self._review.workspace.settings.model), tier=1)
        path, required = self.artifact.path, set(schema.get("required", ())[:1])
        task = model.task(critic="fixer", path=path, system=system, prompt=prompt, schema=schema)

        def read(text: str) -> dict[str, Any]:
            return dict(read_json(text, lambda v: isinstance(v, dict) and required <= v.keys()))

        (step,) = self._runner.settle([lambda outcomes: ask(task, outcomes, read)])
        if step.value is None:
            raise _AnswerAwaited
        return step.value if isinstance(step.value, Failure) else step.value.content

    def recheck(self, data: bytes) -> ArtifactResult:
        snapshot = self._review.preparer.snapshot(self._target, self._version(data))
        (step,) = self._runner.settle([functools.partial(advance, snapshot)])
        if step.tasks:
            raise _AnswerAwaited
        return step.value

    def save_patch(self, patch: bytes) -> str:
        name = f"patches/{digest(self.artifact.path)[:16]}.patch"
        make_folder(self._folder.path / "patches")
        write_atomic(self._folder.path / name, patch)
        return name
