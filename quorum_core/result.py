"""The result of a review. These values are also its JSON document, field for field."""

import functools
import io
import json
from typing import Any, Literal

import attrs

from quorum_core.proof import Proof
from quorum_core.severity import Severity, Status, Verdict

FileChange = Literal["added", "modified", "renamed", "deleted", "untouched"]


@attrs.frozen(kw_only=True)
class Quote:
    """Checked text and its place."""

    path: str
    line: int
    end_line: int
    text: str


@attrs.frozen(kw_only=True)
class Repeat(Quote):
    """Another report of a finding's defect, which was grouped with it."""

    critic: str
    description: str


@attrs.frozen(kw_only=True)
class Opinion:
    """What a model of another family made of a finding."""

    state: str
    """For a cross-check `confirmed`, `disputed` or `uncertain`; else a second opinion's state."""
    confidence: float | None = None
    model: str | None = None
    reasoning: str = ""


@attrs.frozen(kw_only=True)
class Annotation:
    """What a stage adds to a finding."""

    summary: str
    """One line, which the reports show."""
    data: dict[str, Any] = attrs.field(factory=dict)
    """JSON values for programs."""
    blocks: bool = False
    """The finding gives REVISE by itself, whatever the verdict rules say."""


@attrs.frozen(kw_only=True)
class Finding:
    """A claim whose quote was found in the artifact. Credentials in its text are masked."""

    id: str
    """It depends on the path, the criterion (or else the critic), the quoted lines and which
    occurrence of them this is. Rewording the finding or moving the lines keeps it. Replacing a
    masked secret on those lines changes it.
    """
    severity: Severity
    critic: str
    criterion: str | None = None
    description: str
    path: str
    line: int
    end_line: int
    evidence_tool: str
    evidence_result: str
    """The quote."""
    remediation: str | None = None
    anchor: str = ""
    """Like `id` but without the path, so it survives a rename."""
    origin: str = "unknown"
    """The family of the model that reported it; `tool` for the pre-screen and code critics."""
    also_reported_by: tuple[str, ...] = ()
    """The other critics whose findings were merged into this one."""
    context_line: int = 0
    context: tuple[str, ...] = ()
    """The source lines around the quote. The first is line `context_line`."""
    related: Quote | None = None
    """For a contradiction between two related files, the quote from the other one."""
    cross_check: Opinion | None = None
    second_opinion: Opinion | None = None
    annotations: dict[str, Annotation] = attrs.field(factory=dict, hash=False)
    """By the name of the stage that made each."""
    reason: str | None = None
    """Why a suppressed finding does not count."""
    side: Literal["head", "base"] = "head"
    """`base` if the quote is text that the change removed. `line` is then where it was removed."""
    base_line: int | None = None
    """For removed text, its first line in the old version."""
    caused_by_change: bool = False
    """The critic says that the change makes this wrong, whether or not it touches the lines."""
    also_at: tuple[Repeat, ...] = ()
    """Where else, and in which words, critics reported the same defect."""
    proof: Proof | None = None
    """What running a probe showed, under `--prove`."""
    lines_key: str = ""
    """Identifies the quoted lines, whatever is said about them."""
    earlier_id: str | None = None
    """The id of the `EarlierFinding` that this one was recognised as."""

    @property
    def is_proven_serious(self) -> bool:
        """Whether it is CRITICAL or HIGH and was reproduced, and so gives REVISE by itself."""
        return self.severity.serious and self.proof is not None and self.proof.is_reproduced

    @property
    def quote(self) -> Quote:
        """The evidence with its place."""
        text = self.evidence_result
        return Quote(path=self.path, line=self.line, end_line=self.end_line, text=text)


@attrs.frozen(kw_only=True)
class EarlierFinding:
    """A finding of an earlier review of the same change, which a later review is to recognise."""

    id: str
    path: str
    lines_key: str
    severity: Severity
    critic: str
    criterion: str | None = None
    description: str
    waiver: str | None = None
    """Who accepted it, and why. The finding then does not count, unless its severity has risen."""


@attrs.frozen(kw_only=True)
class Rejected:
    """A claim that failed the evidence check."""

    critic: str
    severity: Severity | None
    description: str
    reason: str
    path: str | None = None
    """The file that the critic named, if it named one."""
    quote: str = ""
    """What the critic offered as evidence. It is not known to be real text."""


@attrs.frozen(kw_only=True)
class CriticResult:
    name: str
    status: Literal["returned", "failed", "pending"]
    model: str | None = None
    error: str | None = None


@attrs.frozen(kw_only=True)
class HitResult:
    line: int
    message: str
    kind: str = ""
    pre_existing: bool = False
    """True if a diff is under review and does not touch this line."""


@attrs.frozen(kw_only=True)
class RuleResult:
    id: str
    title: str = ""
    status: Literal["PASS", "FAIL", "SKIP"]
    hits: tuple[HitResult, ...] = ()
    reason: str | None = None
    """Why it was skipped."""
    crashed: bool = False
    ignored: int = 0
    """Hits silenced by an ignore comment or by `prescreen_ignore`."""
    omitted: int = 0
    """Hits beyond those listed."""
    unhonoured: tuple[int, ...] = ()
    """Lines with an ignore comment that the change under review added."""


@attrs.frozen(kw_only=True)
class Totals:
    """What a run, or one artifact in it, consumed. Cached calls cost nothing."""

    calls: int = 0
    cached_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = 0.0
    """None when the price of any call is unknown."""
    seconds: float = 0.0


@attrs.frozen(kw_only=True)
class RubricRef:
    name: str
    version: str


@attrs.frozen(kw_only=True)
class Fix:
    """The fixer's work on one artifact."""

    fixed: tuple[str, ...] = ()
    """Ids of the findings that a complete recheck showed to be gone."""
    unfixed: dict[str, str] = attrs.field(factory=dict)
    """Finding id to the reason why it is not fixed."""
    patch: str | None = None
    """The file with the patch, relative to the run folder."""
    rounds: int = 0


@attrs.frozen(kw_only=True)
class ArtifactResult:
    """The review of one file."""

    path: str
    sha256: str
    size: int = 0
    guessed_encoding: str | None = None
    """The encoding that the file was read in, if it is not Unicode and so may be a wrong guess."""
    verdict: Verdict | None
    status: Status
    rubric: RubricRef
    critics: tuple[CriticResult, ...] = ()
    findings: tuple[Finding, ...] = ()
    suppressed: tuple[Finding, ...] = ()
    """Findings that do not count: baselined, waived, pre-existing or dismissed."""
    rejected: tuple[Rejected, ...] = ()
    prescreen: tuple[RuleResult, ...] = ()
    merged: int = 0
    """How many findings were folded into another that reports the same defect."""
    elsewhere: tuple[Severity, ...] = ()
    """The severities of relationship findings that are listed under this file's partner, and
    count for both."""
    gaps: tuple[str, ...] = ()
    """What was not reviewed, other than by a failed critic."""
    usage: Totals = attrs.field(factory=Totals)
    """In a change, the calls for a group of files are counted under the first of them."""
    fix: Fix | None = None
    change: FileChange | None = None
    """What the change under review does to the file. A deleted one has the hash of no bytes."""
    old_path: str | None = None
    """Where a renamed file stood in the base."""
    base64_lines: int = 0
    """How many of the reviewed lines held base64 data that the critics were not sent."""


@attrs.frozen(kw_only=True)
class Skipped:
    path: str
    reason: str
    degrades: bool = False
    """True if the file should have been reviewed, so that the run is not complete."""


@attrs.frozen(kw_only=True)
class Rejection:
    """The record that `quorum reject` leaves."""

    by: str
    at: str
    reason: str
    previous_verdict: Verdict | None


@attrs.frozen(kw_only=True)
class ReviewedChange:
    """The change that `--diff` or `--staged` reviewed as one piece of work."""

    base: str
    """The commit that it was compared with."""
    staged: bool = False
    """The index was reviewed, and not the working tree."""
    requested: tuple[str, ...] = ()
    """Ids that the change adds to the baseline. They are not honoured."""
    head: str | None = None
    """The commit that was reviewed. None if a tracked file differed from it."""
    earlier_ids: tuple[str, ...] = ()
    """The earlier findings that the review was asked to recognise."""


@attrs.frozen(kw_only=True)
class RunResult:
    """A whole review."""

    format: int = 1
    verdict: Verdict | None
    status: Status
    run_dir: str
    usage: Totals = attrs.field(factory=Totals)
    usage_by_critic: dict[str, Totals] = attrs.field(factory=dict)
    """`usage`, split by who asked: each critic and each stage."""
    skipped: tuple[Skipped, ...] = ()
    artifacts: tuple[ArtifactResult, ...] = ()
    targets: tuple[str, ...] = ()
    depth: str = "standard"
    started_at: str = ""
    """ISO 8601, in the zone of the `timezone` setting."""
    finished_at: str = ""
    timezone: str = ""
    offline_requested: bool = False
    pending: tuple[str, ...] = ()
    """Ids of the tasks that await an answer."""
    notes: tuple[str, ...] = ()
    """What a reader must know: how to go on, why no model was used, that nothing changed."""
    plugins: dict[str, str] = attrs.field(factory=dict)
    """Distribution name to version."""
    rejection: Rejection | None = None
    change: ReviewedChange | None = None

    @property
    def findings(self) -> tuple[Finding, ...]:
        """Every finding that counts, worst first."""
        found = (finding for artifact in self.artifacts for finding in artifact.findings)
        return tuple(sorted(found, key=lambda f: (-f.severity.rank, f.path, f.line)))

    @property
    def exit_code(self) -> int:
        """The code that `quorum run` ends with. Only 0 means reviewed and passed."""
        if self.status is Status.FAILED:
            return 1
        if self.verdict is not None and self.verdict.blocking:
            return 2
        chose_offline = self.status is Status.OFFLINE and self.offline_requested
        return 0 if self.status is Status.COMPLETE or chose_offline else 3

    def to_json(self) -> str:
        return _to_json(self)


@attrs.frozen(kw_only=True)
class ScreenedArtifact:
    path: str
    prescreen: tuple[RuleResult, ...]
    blocking: bool = False
    """Whether it has a hit of a rule that feeds the verdict."""


@attrs.frozen(kw_only=True)
class PrescreenResult:
    """The pre-screen alone."""

    format: int = 1
    status: Status
    """COMPLETE; DEGRADED or FAILED if a file or a rule that feeds the verdict was left out."""
    artifacts: tuple[ScreenedArtifact, ...]
    skipped: tuple[Skipped, ...] = ()

    @property
    def exit_code(self) -> int:
        if self.status is Status.FAILED:
            return 1
        if any(artifact.blocking for artifact in self.artifacts):
            return 2
        return 0 if self.status is Status.COMPLETE else 3

    def to_json(self) -> str:
        return _to_json(self)


def _to_json(result: RunResult | PrescreenResult) -> str:
    """Write piece by piece: a copy of a large batch as dicts and pieces would triple its memory."""
    text = io.StringIO()
    json.dump(result, text, indent=2, default=functools.partial(attrs.asdict, recurse=False))
    text.write("\n")
    return text.getvalue()
