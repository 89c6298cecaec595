"""From the verifiers' answers to a state: the table of transitions out of ACTIVE."""

from collections.abc import Collection

import attrs

from quorum_core.opinion.evidence import count_independent
from quorum_core.opinion.records import Assessment, Hearing, Intent, State
from quorum_core.opinion.thresholds import TO_CONFIRM, Priority, Threshold, to_dismiss
from quorum_core.text import plural


@attrs.frozen
class Decision:
    state: State
    reason: str
    required: Threshold | None


def contradict(*assessments: Assessment) -> bool:
    return "valid" in assessments and "invalid" in assessments


def decide(
    hearing: Hearing,
    intent: Intent,
    priority: Priority,
    *,
    after_streak: bool = False,
    earlier: Collection[Assessment] = (),
) -> Decision:
    """Return the state. `earlier` is what was said of the same finding under the other intent."""
    said = {judgement.assessment for judgement in hearing.judgements}
    required = None
    if intent is Intent.CONFIRM or (intent is Intent.DISMISS and said == {"valid"}):
        required = TO_CONFIRM[priority]
    elif intent is Intent.DISMISS:
        required = to_dismiss(priority, after_streak=after_streak)

    if hearing.problems or not said:
        objection: str | None = " ".join(hearing.problems) or "No verifier answered."
    elif required is None:
        objection = "A clarification reports the impact and decides nothing."
    else:
        objection = _doubt(said, intent, earlier) or _shortfall(hearing, required)

    if objection:
        return Decision(State.UNRESOLVED, objection, required)
    if said == {"valid"}:
        return Decision(State.CONFIRMED, "The finding was judged valid.", required)
    if priority.needs_a_person:
        reason = f"The finding was judged invalid. At {priority} a person must confirm that."
        return Decision(State.DISMISS_CANDIDATE, reason, required)
    return Decision(State.DISMISS_VERIFIED, "The finding was judged invalid.", required)


def _doubt(said: set[Assessment], intent: Intent, earlier: Collection[Assessment]) -> str | None:
    if len(said) > 1:
        return "The verifiers disagree."
    if contradict(*said, *earlier):
        return "Conflicting evidence: this contradicts an earlier answer about the same finding."
    if said == {"uncertain"}:
        return "The verifier is uncertain."
    if said == {"invalid"} and intent is Intent.CONFIRM:
        return "The finding was judged invalid, but only --intent dismiss can dismiss it."
    return None


def _shortfall(hearing: Hearing, required: Threshold) -> str | None:
    """Each verifier must meet the threshold by itself."""
    for judgement in hearing.judgements:
        independent = count_independent(judgement.evidence)
        if not required.is_met(judgement.confidence, independent):
            return (
                f"{judgement.model} judged the finding {judgement.assessment} with confidence "
                f"{judgement.confidence} and evidence from {plural(independent, 'distinct file')}; "
                f"it takes {required.confidence} and {required.evidence}."
            )
    return None
