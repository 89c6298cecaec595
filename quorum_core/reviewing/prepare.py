"""Preparing a file for the critics: everything that needs the disk, a rule or a program."""

from collections.abc import Iterator, Mapping, Sequence

import attrs

from quorum_core.artifact import Artifact
from quorum_core.repo import targets
from quorum_core.repo.targets import Target
from quorum_core.result import RuleResult, Skipped
from quorum_core.reviewing.consult import Consultation, Returned
from quorum_core.reviewing.context import Review
from quorum_core.reviewing.evidence import Grounded
from quorum_core.reviewing.findings import Grading
from quorum_core.reviewing.prompts import Brief, Question, plan
from quorum_core.reviewing.source import Source
from quorum_core.reviewing.tool_findings import ScreenedFile
from quorum_core.rubric import Rubric
from quorum_core.task import Failure


@attrs.frozen(kw_only=True)
class PreparedFile:
    """A masked file with its critics' questions. From here on, its review is a pure step."""

    target: Target
    source: Source
    sha256: str
    size: int
    guessed_encoding: str | None
    rubric: Rubric
    grading: Grading
    offline: bool
    prescreen: tuple[RuleResult, ...] = ()
    certain: tuple[Grounded, ...] = ()
    """Findings that no critic has a say in, such as the pre-screen's."""
    settled: Mapping[str, Returned | Failure] = attrs.field(factory=dict)
    """The critics that ask no model, or cannot."""
    questions: tuple[Question, ...] = ()
    gaps: tuple[str, ...] = ()
    unsafe: bool = False
    """Masking failed, so nothing of the text may be sent or shown."""

    def grounded_claims(self, consultations: Sequence[Consultation]) -> list[Grounded]:
        """Return every claim whose quote is real, from the tools and from the models."""
        claims = list(self.certain)
        for outcome in [*(step.value for step in consultations), *self.settled.values()]:
            if isinstance(outcome, Returned):
                claims += outcome.findings
        # A finding's id depends on its criterion, so that is spelt as the rubric has it.
        spellings = {criterion.id.upper(): criterion.id for criterion in self.rubric.criteria}
        for index, grounded in enumerate(claims):
            if criterion := spellings.get((grounded.claim.criterion or "").upper()):
                claim = attrs.evolve(grounded.claim, criterion=criterion)
                claims[index] = attrs.evolve(grounded, claim=claim)
        return claims


def prepare_all(review: Review, *, run_code: bool = True) -> Iterator[PreparedFile | Skipped]:
    """Prepare the targets one at a time, so that they are never all in memory."""
    for target in review.selection.targets:
        artifact = targets.load(review.workspace, target)
        if isinstance(artifact, Skipped):
            yield artifact
        else:
            yield prepare(review, target, artifact, run_code=run_code)
    if manifest := review.links.stand_in:
        rubric = Rubric(name="relationships", criteria=())
        file = _bare(review, Target(manifest.path), manifest, Source(manifest, {}), rubric)
        yield attrs.evolve(file, certain=tuple(review.links.missing_files(manifest.path)))


def prepare(
    review: Review, target: Target, artifact: Artifact, *, run_code: bool = True
) -> PreparedFile:
    """`artifact` is the target's content, or a proposed replacement for it."""
    screened = ScreenedFile(review, artifact)
    rubric = review.rubrics.choose(artifact)
    file = _bare(review, target, artifact, screened.source, rubric)
    file = attrs.evolve(file, prescreen=screened.rule_results())

    gaps = []
    for rule in screened.result.rules:
        if rule.crashed:
            review.warn(f"{rule.id} was skipped: {rule.reason}")
            if review.grading.rules.is_fed_by(rule.id):
                gaps.append(f"{rule.id} did not run: {rule.reason}")
    if screened.result.unsafe:
        return attrs.evolve(file, gaps=(screened.result.unsafe,), unsafe=True)

    questions: list[Question] = []
    settled: dict[str, Returned | Failure] = {}
    if artifact.text.strip():
        brief = Brief(
            rubric=rubric,
            depth=review.workspace.settings.depth,
            prescreen=screened.result.rules,
            known_issues=review.known_issues or (),
            threat_context=review.links.threat_context(artifact.path),
        )
        questions, unaskable = plan(screened.source, review.panel.seats, brief)
        settled = {name: Failure("context", reason) for name, reason in unaskable.items()}
        if run_code:
            settled |= screened.code_critics(rubric)
    pairs, pair_gaps = review.links.questions(screened.source, lambda t: _partner(review, t))
    return attrs.evolve(
        file,
        certain=(*screened.rule_findings(), *review.links.missing_files(artifact.path)),
        settled=settled,
        questions=(*questions, *pairs),
        gaps=(*gaps, *pair_gaps),
    )


def _bare(
    review: Review, target: Target, artifact: Artifact, source: Source, rubric: Rubric
) -> PreparedFile:
    is_unicode = artifact.encoding.startswith("utf-")
    return PreparedFile(
        target=target,
        source=source,
        sha256=artifact.sha256,
        size=len(artifact.data),
        guessed_encoding=None if is_unicode else artifact.encoding,
        rubric=rubric,
        grading=review.grading,
        offline=review.panel.offline,
    )


def _partner(review: Review, target: Target) -> Source | str:
    """Return the other side of a relationship, or the reason why it cannot be shown."""
    artifact = targets.load(review.workspace, target)
    if isinstance(artifact, Skipped):
        return artifact.reason
    screened = ScreenedFile(review, artifact)
    return screened.result.unsafe or screened.source
