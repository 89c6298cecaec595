"""From what the caller gives to the finding in question."""

import contextlib
import os
from collections.abc import Iterable, Sequence
from enum import StrEnum
from pathlib import Path
from typing import TypeVar

import attrs

from quorum_core.errors import QuorumError
from quorum_core.opinion.records import FindingSource, ReportedPlace, ReviewedVersion, Subject
from quorum_core.opinion.reported import MAX_TEXT_CHARACTERS, RunFindings
from quorum_core.opinion.routing import UNKNOWN
from quorum_core.opinion.sameness import normalised
from quorum_core.opinion.thresholds import PRIORITY_OF, Priority
from quorum_core.repo.quotes import NOT_FOUND
from quorum_core.repo.view import MaskedFile, RepoView
from quorum_core.result import ArtifactResult, Finding, ReviewedChange
from quorum_core.task import digest
from quorum_core.text import one_line

E = TypeVar("E", bound=StrEnum)

MAX_PATHS = 20
"""Files that one claim may name."""


@attrs.frozen(kw_only=True)
class OpinionRequest:
    """The caller's words, not yet checked. It holds a finding from a run, or a claim."""

    finding: Finding | None = None
    run_artifacts: Sequence[ArtifactResult] = ()
    """All that the finding's run reviewed."""
    version: ReviewedVersion | None = None
    copied_from: str | None = None
    """The file that the finding was read from, if it is not from a run folder."""
    claim: str | None = None
    paths: Sequence[str | os.PathLike[str]] = ()
    severity: str | None = None
    origin: str | None = None
    source: str = FindingSource.REVIEW

    def subject(self, view: RepoView, cwd: Path) -> Subject:
        subject = self._reported(self.finding, view) if self.finding else self._claimed(view, cwd)
        claim = view.mask(subject.claim, beside=subject.paths)
        return attrs.evolve(
            subject, claim=claim, source=choice(FindingSource, self.source, "source")
        )

    def _reported(self, finding: Finding, view: RepoView) -> Subject:
        if self.claim or self.paths or self.origin:
            raise QuorumError(
                "A finding id brings its own claim, paths and origin. Give either the id, or "
                "--claim, --path, --severity and --origin."
            )
        listed = (f for a in self.run_artifacts for f in (*a.findings, *a.suppressed))
        subject = from_finding(finding, view, self.version, listed)
        priority = _priority(self.severity) if self.severity else subject.priority
        if priority.rank < subject.priority.rank:
            raise QuorumError(
                f"The finding is {finding.severity}, which is {subject.priority}. "
                "--severity may raise that, never lower it."
            )
        subject = _as_it_stands(
            attrs.evolve(subject, priority=priority, copied_from=self.copied_from), view
        )
        if finding.side == "base":
            return subject
        file = view.read(finding.path)
        if finding.evidence_result not in file.text:
            # A review of named files does not know the credentials of their old versions.
            masked = view.mask(finding.evidence_result, beside=())
            finding = attrs.evolve(finding, evidence_result=masked)
        return attrs.evolve(subject, line=_current_line(finding, file))

    def _claimed(self, view: RepoView, cwd: Path) -> Subject:
        if not (self.claim and self.paths and self.severity):
            raise QuorumError("Give a finding id from a run, or --claim, --path and --severity.")
        check_length(self.claim, "claim")
        if not normalised(self.claim):
            raise QuorumError("The claim has no words. Say what is supposed to be wrong.")
        if len(self.paths) > MAX_PATHS:
            raise QuorumError(f"Give at most {MAX_PATHS} paths. The verifier can look up more.")
        paths = sorted({view.read(os.fspath(path), cwd).path for path in self.paths})
        return Subject(
            key=digest(paths, normalised(self.claim))[:16],
            claim=self.claim.strip(),
            paths=tuple(paths),
            line=None,
            priority=_priority(self.severity),
            origin=(self.origin or UNKNOWN).strip().lower(),
            source=FindingSource.REVIEW,
        )


def reviewed_version(
    finding: Finding, change: ReviewedChange | None, artifacts: Iterable[ArtifactResult]
) -> ReviewedVersion | None:
    if change is None:
        return None
    artifact = next(artifact for artifact in artifacts if artifact.path == finding.path)
    return ReviewedVersion(
        base=change.base,
        staged=change.staged,
        old_path=artifact.old_path or finding.path,
        is_deleted=artifact.change == "deleted",
        quotes_removed_text=finding.side == "base",
    )


def from_finding(
    finding: Finding,
    view: RepoView,
    version: ReviewedVersion | None,
    run_findings: Iterable[Finding] = (),
) -> Subject:
    file = view.read(finding.path)
    paths = [file.path]
    for other in filter(None, (finding.related, *finding.also_at)):
        # The verifier is told of another file only if it may read it.
        with contextlib.suppress(QuorumError):
            paths.append(view.read(other.path).path)
    # A notebook is shown as its cells, whose lines are not those of the report.
    span = file.quotes.locate(finding.evidence_result, finding.line)
    return attrs.evolve(
        RunFindings(run_findings).subject(finding),
        paths=tuple(dict.fromkeys(paths)),
        line=finding.line if isinstance(span, str) or finding.side == "base" else span.line,
        version=version,
    )


def _as_it_stands(subject: Subject, view: RepoView) -> Subject:
    """Return the subject as it is stored: its quotes masked, and at the lines they now have."""
    assert subject.reported is not None
    places = tuple(_place_now(place, view) for place in subject.reported.places)
    return attrs.evolve(subject, reported=attrs.evolve(subject.reported, places=places))


def _place_now(place: ReportedPlace, view: RepoView) -> ReportedPlace:
    place = attrs.evolve(place, quote=view.mask(place.quote, beside=()))
    # A view shows a notebook as its cells, but a review numbers the lines of its file.
    if place.is_removed or place.path.lower().endswith(".ipynb"):
        return place
    try:
        span = view.read(place.path).quotes.locate(place.quote, place.line)
    except QuorumError:
        return place
    if isinstance(span, str):
        return place
    return attrs.evolve(place, line=span.line, end_line=span.end_line)


def _current_line(finding: Finding, file: MaskedFile) -> int:
    """Follow the quote through edits since the run: a stale line would point at other code."""
    span = file.quotes.locate(finding.evidence_result, finding.line)
    if not isinstance(span, str):
        return span.line
    # A tool may quote less than the quote check accepts from a model, and a long quote is cut.
    quote = finding.evidence_result.strip()
    opening = quote.partition("\n")[0].strip()
    holders = [n for n, line in enumerate(file.lines, start=1) if opening in line]
    if quote and not (holders and (span != NOT_FOUND or quote in "\n".join(file.lines))):
        raise QuorumError(
            f"The text that finding {finding.id} quotes is no longer in {file.path}. "
            "Review the file again."
        )
    return min(holders, key=lambda line: abs(line - finding.line), default=finding.line)


def choice(kind: type[E], word: str, noun: str) -> E:
    for member in kind:
        if member.lower() == word.strip().lower():
            return member
    raise QuorumError(f"Unknown {noun} '{one_line(word, 80)}'. Give one of {', '.join(kind)}.")


def check_length(text: str, noun: str) -> None:
    if len(text) > MAX_TEXT_CHARACTERS:
        raise QuorumError(f"The {noun} is over the limit of {MAX_TEXT_CHARACTERS:,} characters.")


def _priority(word: str) -> Priority:
    by_severity = {severity.value: priority for severity, priority in PRIORITY_OF.items()}
    return by_severity.get(word.strip().upper()) or choice(Priority, word, "severity")
