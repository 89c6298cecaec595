"""The values of a second opinion. `Ledger` is what a state store keeps, field for field."""

from enum import StrEnum
from typing import Literal

import attrs

from quorum_core.opinion.evidence import (
    Dismissal,
    Evidence,
    EvidenceRecord,
    is_consistent,
    register,
    seal,
)
from quorum_core.opinion.thresholds import Priority, Threshold
from quorum_core.task import digest
from quorum_core.text import one_line

Assessment = Literal["valid", "invalid", "uncertain"]
Impact = Literal["high", "low", "unknown"]


class State(StrEnum):
    ACTIVE = "ACTIVE"
    CONFIRMED = "CONFIRMED"
    DISMISS_CANDIDATE = "DISMISS_CANDIDATE"
    DISMISS_VERIFIED = "DISMISS_VERIFIED"
    UNRESOLVED = "UNRESOLVED"

    @property
    def dismisses(self) -> bool:
        return self in (State.DISMISS_CANDIDATE, State.DISMISS_VERIFIED)


class Intent(StrEnum):
    CONFIRM = "confirm"
    DISMISS = "dismiss"
    CLARIFY = "clarify"


class FindingSource(StrEnum):
    REVIEW = "review"
    TEST = "test"
    SECURITY = "security"
    USER = "user"
    AUTOMATION = "automation"


@attrs.frozen(kw_only=True)
class ReviewedVersion:
    """What the review of a change saw of a finding's file, so that a verifier sees the same."""

    base: str
    staged: bool
    old_path: str
    is_deleted: bool
    quotes_removed_text: bool


@attrs.frozen(kw_only=True)
class ReportedPlace:
    path: str
    line: int
    end_line: int
    quote: str
    is_removed: bool = False
    """The lines are those of the file before the change."""


@attrs.frozen(kw_only=True)
class Reported:
    """How a review reported a finding, by which it is known again under another id."""

    finding_id: str
    label: str
    """Its criterion, or else its critic."""
    signature: str
    """A hash of its id, words and quotes."""
    places: tuple[ReportedPlace, ...]
    beside: tuple[str, ...]
    """The signatures of the review's other findings in the same files."""


@attrs.frozen(kw_only=True)
class Subject:
    """The finding in question. Credentials in its claim are masked."""

    key: str
    claim: str
    paths: tuple[str, ...]
    line: int | None
    """Where in the first path it was reported."""
    priority: Priority
    origin: str
    source: FindingSource
    version: ReviewedVersion | None = None
    """None unless the finding comes from the review of a change."""
    reported: Reported | None = None
    """None for a claim, and in state of format 1."""
    copied_from: str | None = None
    """The file given to `--from`. The severity and origin are then only that file's word."""

    @property
    def is_from_review(self) -> bool:
        return self.line is not None

    @property
    def finding_id(self) -> str:
        """The key differs from this only where another concern had taken the id."""
        return self.reported.finding_id if self.reported else self.key


@attrs.frozen
class Sight:
    """The settings that decide which files a verifier can read."""

    exclude: tuple[str, ...]
    max_file_bytes: int


@attrs.frozen(kw_only=True)
class Identity:
    session: str
    branch: str
    fingerprint: str


@attrs.frozen(kw_only=True)
class Judgement:
    """One verifier's final answer, with the citations that held."""

    model: str
    family: str | None
    assessment: Assessment
    confidence: float
    impact: Impact
    reasoning: str
    evidence: tuple[Evidence, ...]
    inspected: tuple[str, ...]
    risks: tuple[str, ...]


@attrs.frozen
class Hearing:
    """What came of asking the verifiers. Any problem makes it inconclusive."""

    judgements: tuple[Judgement, ...] = ()
    problems: tuple[str, ...] = ()


@attrs.frozen(kw_only=True)
class Attempt:
    """The one try for a finding, fingerprint and intent. The defaults describe a reservation."""

    subject: Subject
    intent: Intent
    identity: Identity
    verifiers: dict[str, str]
    """Each verifier's name in the settings, to its model id."""
    barred: tuple[str, ...]
    """The families that may not verify."""
    at: str
    state: State = State.UNRESOLVED
    reason: str = "The verifier has not answered: it is still at work, or was interrupted."
    answered: bool = False
    rebutted: bool = False
    after_streak: bool = False
    judgements: tuple[Judgement, ...] = ()
    stances: tuple[Assessment, ...] = ()
    """The assessments that an answer under the other intent must not contradict."""
    required: Threshold | None = None
    registry: dict[str, EvidenceRecord] = attrs.field(factory=dict)
    dismissal: Dismissal | None = None
    sight: Sight | None = None
    """None in state of format 1."""
    masked_from: tuple[str, ...] = ()
    """The files whose credentials the finding's review knew, for a rebuttal to mask too."""

    @property
    def case(self) -> tuple[str, str]:
        """What the attempts at one finding share while the tree stays the same."""
        return self.subject.key, self.identity.fingerprint

    @property
    def evidence(self) -> list[Evidence]:
        return list(dict.fromkeys(piece for j in self.judgements for piece in j.evidence))

    @property
    def evidence_holds(self) -> bool:
        """Tell whether the registry is still the one that the dismissal sealed."""
        return (
            self.registry == register(self.evidence, *self.case)
            and is_consistent(self.registry)
            and self.dismissal == seal(self.registry)
        )

    @property
    def as_a_neighbour(self) -> str:
        """What to say of this result beside another finding on its lines."""
        claim = one_line(self.subject.claim, 200)
        return f'On the same lines, "{claim}" is {self.state} at {self.subject.priority}.'

    @property
    def code(self) -> str:
        """What a person types to confirm exactly this dismissal."""
        return digest(*self.case, attrs.asdict(seal(self.registry)))[:6]

    @property
    def reply(self) -> str:
        return f"confirm dismiss {self.code}"


@attrs.frozen
class Streak:
    identity: Identity
    keys: tuple[str, ...]
    """The findings that were dismissed one after another."""


@attrs.frozen(kw_only=True)
class AuditEntry:
    at: str
    event: str
    finding_key: str
    intent: Intent
    severity: Priority
    session: str
    fingerprint: str
    state: State | None
    """The state that the event led to, if it led to one."""
    detail: str


@attrs.frozen(kw_only=True)
class Ledger:
    """No field has a default: a ledger that lacks one is damaged, not new."""

    format: int
    attempts: tuple[Attempt, ...]
    """The most recently reserved or answered comes last."""
    streaks: tuple[Streak, ...]
    outputs: tuple[str, ...]
    """Untracked files that a `verdict` command printed into."""
    audit: tuple[AuditEntry, ...]

    def attempts_at(self, case: tuple[str, str]) -> dict[Intent, Attempt]:
        return {attempt.intent: attempt for attempt in self.attempts if attempt.case == case}

    def candidate(self, session: str) -> Attempt | None:
        """Return the one dismissal, if any, that awaits this session's person."""
        waiting = (a for a in self.attempts if a.state is State.DISMISS_CANDIDATE)
        return next((a for a in waiting if a.identity.session == session), None)

    def streak(self, identity: Identity) -> tuple[str, ...]:
        return next((streak.keys for streak in self.streaks if streak.identity == identity), ())


# Format 2 adds `Subject.reported`, `Attempt.sight` and `Attempt.masked_from`.
EMPTY = Ledger(format=2, attempts=(), streaks=(), outputs=(), audit=())
