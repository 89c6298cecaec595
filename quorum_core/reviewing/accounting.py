"""The one place that decides what becomes of each entry of a critic's answer.

An entry ends as a finding, or as rejected with a reason. One that may be serious gets a repair
first. If the repair fails, or the entry still cannot be read, the review also has a gap.
"""

from collections.abc import Sequence

import attrs

from quorum_core.likeness import SAME_CONCERN, likeness
from quorum_core.result import Rejected
from quorum_core.reviewing.answers import Malformed, Stated
from quorum_core.reviewing.evidence import Grounded, reject
from quorum_core.severity import Severity
from quorum_core.text import one_line

_MAX_REPAIRS = 20
"""Serious claims that a critic is asked to correct at once. The rest stay rejected."""
_MAX_COMPARISONS = 200
_DROPPED = "the critic did not repeat it after its look-ups"

CheckedEntry = tuple[Stated | Malformed, Grounded | Rejected]


@attrs.frozen
class RefusedEntry:
    refusal: Rejected
    is_unreadable: bool
    """It may be serious, and it failed for its form, not for its quote."""

    @classmethod
    def of(cls, entry: Stated | Malformed, refusal: Rejected) -> "RefusedEntry":
        return cls(refusal, isinstance(entry, Malformed) and entry.may_be_serious)

    @property
    def may_be_serious(self) -> bool:
        return self.is_unreadable or bool(self.refusal.severity and self.refusal.severity.serious)


class ClaimAccount:
    """The entries of one answer. Each is in `findings`, `rejected` or `open` at all times."""

    def __init__(self, critic: str, entries: Sequence[CheckedEntry]) -> None:
        self._critic = critic
        self.findings: list[Grounded] = []
        self.rejected: list[Rejected] = []
        self.gaps: list[str] = []
        doubtful = []
        for entry, outcome in entries:
            if isinstance(outcome, Grounded):
                self.findings.append(outcome)
            elif (refused := RefusedEntry.of(entry, outcome)).may_be_serious:
                doubtful.append(refused)
            else:
                self.rejected.append(outcome)
        doubtful.sort(key=lambda refused: -(refused.refusal.severity or Severity.HIGH).rank)
        self.open = doubtful[:_MAX_REPAIRS]
        """The entries that await the repair."""
        for refused in doubtful[_MAX_REPAIRS:]:
            self._reject(refused)

    def note_drafts(
        self, drafts: Sequence[Stated | Malformed], final: Sequence[Stated | Malformed]
    ) -> None:
        """List the serious claims that came with look-ups and are not in the final answer."""
        known = [_description(entry) for entry in final]
        for draft in drafts:
            refusal = reject(draft, self._critic, _DROPPED)
            is_serious = RefusedEntry.of(draft, refusal).may_be_serious
            if is_serious and draft not in final and not _restates(refusal.description, known):
                self.rejected.append(refusal)
                known.append(refusal.description)

    def close_unrepaired(self, cause: str) -> None:
        """The open entries were neither proved nor withdrawn."""
        self.gaps.append(f"{self._critic} could not be asked to correct a serious finding: {cause}")
        self.rejected += [refused.refusal for refused in self.open]
        self.open = []

    def close(self, repair: Sequence[CheckedEntry]) -> None:
        """Settle the open entries, and the entries of the repair itself."""
        earlier: dict[str, list[Grounded]] = {}
        for finding in self.findings:
            earlier.setdefault(finding.claim.description, []).append(finding)
        corrections = []
        for _, outcome in repair:
            if not isinstance(outcome, Grounded):
                continue
            # A critic may repeat what was accepted already, which corrects nothing.
            same_words = earlier.get(outcome.claim.description, [])
            ranks = [found.claim.severity.rank for found in same_words if found.overlaps(outcome)]
            if not ranks:
                corrections.append(outcome)
            elif outcome.claim.severity.rank > max(ranks):
                self.findings.append(attrs.evolve(outcome, is_recovered=True))

        pairs = _pair_up(self.open, corrections)
        settled = set()
        for number, correction in enumerate(corrections):
            position = pairs.get(number)
            if position is not None and _corrects(correction, self.open[position]):
                settled.add(position)
            is_plain = position is not None and not self.open[position].is_unreadable
            if not is_plain or correction.claim.description in earlier:
                correction = attrs.evolve(correction, is_recovered=True)
            self.findings.append(correction)
        for position, refused in enumerate(self.open):
            if position not in settled:
                self._reject(refused)
        self.open = []

        listed = {(claim.severity, claim.description) for claim in self.rejected}
        for entry, outcome in repair:
            if (
                isinstance(outcome, Rejected)
                and (outcome.severity, outcome.description) not in listed
            ):
                self._reject(RefusedEntry.of(entry, outcome))

    def _reject(self, refused: RefusedEntry) -> None:
        refusal = refused.refusal
        self.rejected.append(refusal)
        if refused.is_unreadable:
            said = one_line(refusal.description or refusal.quote or "nothing more", 200)
            self.gaps.append(
                f"{self._critic} gave a finding that may be serious and cannot be read "
                f"({refusal.reason}): {said}"
            )


def _description(entry: Stated | Malformed) -> str:
    return entry.claim.description if isinstance(entry, Stated) else entry.description


def _restates(description: str, others: Sequence[str]) -> bool:
    return any(likeness(description, other) >= SAME_CONCERN for other in others[:_MAX_COMPARISONS])


def _resemblance(correction: Grounded, refused: RefusedEntry) -> tuple[float, float]:
    """Score the descriptions, and then the quotes, which decide among equal descriptions."""
    claim, refusal = correction.claim, refused.refusal
    by_words = likeness(refusal.description, claim.description)
    by_quote = likeness(refusal.quote, claim.quote) if refusal.quote else 0.0
    if refusal.description:
        return by_words, by_quote
    return (by_quote if refusal.quote else SAME_CONCERN), by_quote


def _corrects(correction: Grounded, refused: RefusedEntry) -> bool:
    """Another concern, or a mild finding, must not remove the trace of a serious claim."""
    keeps_its_weight = correction.claim.severity.serious or refused.is_unreadable
    return keeps_its_weight and _resemblance(correction, refused)[0] >= SAME_CONCERN


def _pair_up(claims: Sequence[RefusedEntry], corrections: Sequence[Grounded]) -> dict[int, int]:
    """Map each correction to the claim that it most resembles, one to one, by their positions."""
    scores = [
        (-sum(_resemblance(correction, refused)), claim, number)
        for claim, refused in enumerate(claims)
        for number, correction in enumerate(corrections)
    ]
    pairs: dict[int, int] = {}
    for _, claim, number in sorted(scores):
        if number not in pairs and claim not in pairs.values():
            pairs[number] = claim
    return pairs
