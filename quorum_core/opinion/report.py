"""The result of a second opinion. These values are also its JSON document, field for field."""

import json
import shlex
from collections.abc import Sequence

import attrs

from quorum_core.opinion.evidence import count_independent
from quorum_core.opinion.records import Attempt, FindingSource, Intent, Judgement, Ledger, State
from quorum_core.opinion.sameness import may_be_same
from quorum_core.opinion.thresholds import Threshold
from quorum_core.result import Opinion

_OBLIGATIONS = {
    FindingSource.REVIEW: "This does not replace the primary review.",
    FindingSource.TEST: "A failing test must still pass.",
    FindingSource.SECURITY: "A security finding still goes to security review.",
    FindingSource.USER: "The user's request still stands.",
    FindingSource.AUTOMATION: "An automated check must still be cleared where it runs.",
}


@attrs.frozen(kw_only=True)
class VerifierAnswer:
    model: str
    family: str | None
    assessment: str
    confidence: float
    reasoning: str


@attrs.frozen(kw_only=True)
class CheckedCitation:
    evidence_id: str
    path: str
    line: int
    independence_key: str
    quote: str


@attrs.frozen(kw_only=True)
class HumanDecision:
    code: str
    reply: str


@attrs.frozen(kw_only=True)
class EarlierResult:
    state: str
    severity: str
    intent: str
    finding_key: str
    fingerprint: str
    at: str


@attrs.frozen(kw_only=True)
class SecondOpinion:
    """Where one finding stands. With two verifiers, confidence and evidence are the weaker's."""

    format: int = 1
    state: str
    reason: str
    finding_key: str
    fingerprint: str
    claim: str
    severity: str
    origin: str
    source: str
    intent: str
    confidence: float | None
    impact: str
    verifiers: tuple[VerifierAnswer, ...]
    evidence: tuple[CheckedCitation, ...]
    inspected: tuple[str, ...]
    independent_evidence: int
    required: Threshold | None
    policy: str
    unresolved_risks: tuple[str, ...]
    human_decision: HumanDecision | None
    refused: str | None = None
    """Why no model was asked. The other fields then describe the earlier result."""
    earlier: tuple[EarlierResult, ...] = ()
    """What came of the same finding before the working tree changed, oldest first."""

    @property
    def exit_code(self) -> int:
        """The code that `quorum verdict seek` ends with. Only 0 means dismissed."""
        codes: dict[str, int] = {State.DISMISS_VERIFIED: 0, State.CONFIRMED: 2}
        return 1 if self.refused else codes.get(self.state, 3)

    def to_json(self) -> str:
        return json.dumps(attrs.asdict(self), indent=2) + "\n"


def report(attempt: Attempt, ledger: Ledger) -> SecondOpinion:
    subject, judgements = attempt.subject, attempt.judgements
    impacts = {judgement.impact for judgement in judgements}
    decision = HumanDecision(code=attempt.code, reply=attempt.reply)
    return SecondOpinion(
        state=attempt.state.value,
        reason=attempt.reason + _way_out(attempt),
        finding_key=subject.key,
        fingerprint=attempt.identity.fingerprint,
        claim=subject.claim,
        severity=subject.priority.value,
        origin=subject.origin,
        source=subject.source.value,
        intent=attempt.intent.value,
        confidence=_confidence(judgements),
        impact="high" if "high" in impacts else "low" if impacts == {"low"} else "unknown",
        verifiers=tuple(
            VerifierAnswer(
                model=j.model,
                family=j.family,
                assessment=j.assessment,
                confidence=j.confidence,
                reasoning=j.reasoning,
            )
            for j in judgements
        ),
        evidence=tuple(
            CheckedCitation(
                evidence_id=piece.evidence_id,
                path=piece.path,
                line=piece.line,
                independence_key=piece.independence_key,
                quote=piece.quote,
            )
            for piece in attempt.evidence
        ),
        inspected=tuple(sorted({path for j in judgements for path in j.inspected})),
        independent_evidence=_independent(judgements),
        required=attempt.required,
        policy=_policy(attempt),
        unresolved_risks=tuple(dict.fromkeys(risk for j in judgements for risk in j.risks)),
        human_decision=decision if attempt.state is State.DISMISS_CANDIDATE else None,
        earlier=earlier_results(ledger, attempt),
    )


def earlier_results(ledger: Ledger, attempt: Attempt) -> tuple[EarlierResult, ...]:
    """Any change to the tree reopens a finding, so its results on other trees are shown too."""
    return tuple(
        EarlierResult(
            state=other.state.value,
            severity=other.subject.priority.value,
            intent=other.intent.value,
            finding_key=other.subject.key,
            fingerprint=other.identity.fingerprint,
            at=other.at,
        )
        for other in ledger.attempts
        if other.identity.fingerprint != attempt.identity.fingerprint
        and other.intent is not Intent.CLARIFY
        and may_be_same(other.subject, attempt.subject, after_edits=True)
    )


def summarise(state: str, judgements: Sequence[Judgement], reason: str) -> Opinion:
    """Return the short form that a review shows beside a finding."""
    return Opinion(
        state=state,
        confidence=_confidence(judgements),
        model=", ".join(judgement.model for judgement in judgements) or None,
        reasoning=" ".join(judgement.reasoning for judgement in judgements).strip() or reason,
    )


def _confidence(judgements: Sequence[Judgement]) -> float | None:
    return min((judgement.confidence for judgement in judgements), default=None)


def _independent(judgements: Sequence[Judgement]) -> int:
    return min((count_independent(judgement.evidence) for judgement in judgements), default=0)


def _way_out(attempt: Attempt) -> str:
    """A false alarm that one file explains can never gather enough independent evidence."""
    invalid = {judgement.assessment for judgement in attempt.judgements} == {"invalid"}
    needed = attempt.required.evidence if attempt.required else 0
    if not invalid or attempt.intent is not Intent.DISMISS:
        return ""
    if _independent(attempt.judgements) >= needed:
        return ""
    subject = attempt.subject
    rebut = f" To show it more: `quorum verdict rebut {subject.key} --evidence PATH:START-END`."
    finding_id = subject.finding_id if subject.is_from_review else "ID"
    source = f" --from {shlex.quote(subject.copied_from)}" if subject.copied_from else ""
    return rebut * (not attempt.rebutted) + (
        " If no other file bears on it, a person can record the decision with "
        f"`quorum baseline add {finding_id}{source} --reason TEXT`."
    )


def _policy(attempt: Attempt) -> str:
    subject = attempt.subject
    if attempt.barred:
        rule = f"a model outside the {attempt.barred[0]} family verifies"
    elif len(attempt.verifiers) > 1 or subject.origin == "unknown":
        rule = "two models of different families must agree"
    else:
        rule = "any one model verifies"
    sentences = [
        f"Origin {subject.origin}: {rule}.",
        f"Only a person completes a dismissal at {subject.priority}."
        * subject.priority.needs_a_person,
        "The severity and origin are those in a file, so only a person completes a dismissal."
        * bool(subject.copied_from),
        "After three dismissals in a row, the next takes more." * attempt.after_streak,
        _OBLIGATIONS[subject.source],
    ]
    return " ".join(filter(None, sentences))
