"""Every change to the ledger, as a pure function. The clock and the identity are arguments.

Drift is noticed only by `seek`, `rebut`, `status` and a confirmation, so a change that is undone
before then is not seen. The ledger is never pruned.
"""

from datetime import datetime, timedelta

import attrs

from quorum_core.errors import QuorumError
from quorum_core.opinion.decision import contradict, decide
from quorum_core.opinion.evidence import register, seal
from quorum_core.opinion.records import (
    Attempt,
    AuditEntry,
    Hearing,
    Identity,
    Intent,
    Ledger,
    State,
    Streak,
)
from quorum_core.opinion.sameness import attempts_on, stands_against
from quorum_core.opinion.thresholds import STREAK_LENGTH
from quorum_core.task import digest

TERMINAL_WINDOW = timedelta(minutes=15)
EVIDENCE_CHANGED = "The evidence registry no longer matches the dismissal."


class SpentError(QuorumError):
    """The attempt was made before."""

    def __init__(self, earlier: Attempt) -> None:
        super().__init__(
            f"The one '{earlier.intent}' attempt at this finding is spent, so no model was asked. "
            "Only a change to the working tree reopens it."
        )
        self.earlier = earlier


def observe(ledger: Ledger, identity: Identity, now: str) -> Ledger:
    """End the session's candidate and streak if its branch or fingerprint has moved on."""
    candidate = ledger.candidate(identity.session)
    if candidate and candidate.identity != identity:
        ledger = clear(ledger, identity.session, "The branch or the working tree changed.", now)
    elif candidate and not candidate.evidence_holds:
        ledger = clear(ledger, identity.session, EVIDENCE_CHANGED, now)
    return _with_streak(ledger, identity, ledger.streak(identity))


def with_free_key(ledger: Ledger, attempt: Attempt) -> Attempt:
    """Give a finding a key of its own, if another concern on the same lines was asked by its id."""
    subject = attempt.subject
    bound_by = attempts_on(ledger, subject, attempt.identity.fingerprint)
    namesakes = ledger.attempts_at(attempt.case).values()
    if subject.reported is None or all(other in bound_by for other in namesakes):
        return attempt
    key = digest(subject.key, subject.reported.signature)[:16]
    return attrs.evolve(attempt, subject=attrs.evolve(subject, key=key))


def reserve(ledger: Ledger, attempt: Attempt, note: str) -> Ledger:
    """Spend the attempt, before any model is called."""
    for earlier in _at_the_finding(ledger, attempt):
        if earlier.intent is attempt.intent:
            raise SpentError(earlier)
    ledger = _make_way(ledger, attempt, attempt.at)
    attempt = _at_its_strictest(ledger, attempt)
    return record(_put_last(ledger, attempt), attempt, "attempt", note, attempt.at)


def why_no_rebuttal(attempt: Attempt, identity: Identity) -> str | None:
    if attempt.identity != identity:
        return "The attempt was made in another session or on another branch."
    if attempt.rebutted:
        return "The attempt has had its one rebuttal."
    if not attempt.answered:
        return "The attempt has no answer to rebut."
    if attempt.state is State.ACTIVE:
        return "There is no rebuttal after a cleared candidate."
    return None


def reserve_rebuttal(ledger: Ledger, attempt: Attempt, evidence: str, now: str) -> Ledger:
    """Spend the rebuttal of an attempt for which `why_no_rebuttal` has no objection."""
    ledger = _make_way(ledger, attempt, now)
    attempt = attrs.evolve(stored(ledger, attempt), rebutted=True)
    return record(_put(ledger, attempt), attempt, "rebuttal", evidence, now)


def give_back(ledger: Ledger, attempt: Attempt, reason: str, now: str) -> Ledger:
    """Undo a reservation, because no verifier produced any output."""
    attempt = stored(ledger, attempt)
    if attempt.rebutted:
        ledger = _put(ledger, attrs.evolve(attempt, rebutted=False))
    else:
        ledger = _without(ledger, attempt)
    return record(_with_streak(ledger, attempt.identity, ()), attempt, "given back", reason, now)


def settle(ledger: Ledger, attempt: Attempt, hearing: Hearing, after: Identity, now: str) -> Ledger:
    """Turn the answers into a result. `after` is the identity once the verifiers have answered."""
    ledger = _make_way(ledger, attempt, now)
    attempt = _at_its_strictest(ledger, stored(ledger, attempt))
    if after != attempt.identity:
        drift = "The branch or the working tree changed while the verifier was at work."
        hearing = attrs.evolve(hearing, problems=(drift, *hearing.problems))
    rivals = _rivals(ledger, attempt)
    decision = decide(
        hearing,
        attempt.intent,
        attempt.subject.priority,
        after_streak=attempt.after_streak,
        earlier=[stance for rival in rivals for stance in rival.stances],
    )
    if decision.state is State.DISMISS_VERIFIED and attempt.subject.copied_from:
        reason = "The finding was judged invalid. It came from a file, so a person must confirm."
        decision = attrs.evolve(decision, state=State.DISMISS_CANDIDATE, reason=reason)
    if decision.state.dismisses and (other := stands_against(ledger, attempt)):
        reason = (
            f"The finding was judged invalid. {other.as_a_neighbour} "
            "A person must confirm that this is another concern, and its dismissal."
        )
        decision = attrs.evolve(decision, state=State.DISMISS_CANDIDATE, reason=reason)
    stances = tuple(judgement.assessment for judgement in hearing.judgements)
    registry = register((e for j in hearing.judgements for e in j.evidence), *attempt.case)
    attempt = attrs.evolve(
        attempt,
        at=now,
        state=decision.state,
        reason=decision.reason,
        required=decision.required,
        answered=True,
        judgements=hearing.judgements,
        # A rebuttal that came to nothing must not wipe out what was said before it.
        stances=attempt.stances + stances if hearing.problems else stances,
        registry=registry,
        dismissal=seal(registry) if decision.state.dismisses else None,
    )
    for rival in rivals:
        if rival.state.dismisses and contradict(*stances, *rival.stances):
            reason = "Conflicting evidence: a later answer contradicts this dismissal."
            ledger = _move(ledger, rival, State.UNRESOLVED, "overturned", reason, now)
    said = "".join(f" {j.model}: {j.assessment}, {j.confidence}." for j in hearing.judgements)
    ledger = _follow_streak(_put_last(ledger, attempt), attempt)
    return record(ledger, attempt, "result", attempt.reason + said, now, attempt.state)


def user_turn(ledger: Ledger, identity: Identity, message: str, now: str) -> Ledger:
    """Give the session's candidate the person's next message, which confirms or clears it."""
    ledger = observe(ledger, identity, now)
    candidate = ledger.candidate(identity.session)
    if candidate is None or message.strip() != candidate.reply:
        return clear(ledger, identity.session, "The next message did not confirm it.", now)
    reason = "The finding was judged invalid, and a person confirmed the dismissal."
    return _move(ledger, candidate, State.DISMISS_VERIFIED, "confirmed", reason, now)


def expire(ledger: Ledger, session: str, now: str) -> Ledger:
    """For a terminal, where no hook watches the turns: clear a candidate that has grown old."""
    candidate = ledger.candidate(session)
    if candidate is None:
        return ledger
    age = datetime.fromisoformat(now) - datetime.fromisoformat(candidate.at)
    if abs(age) <= TERMINAL_WINDOW:
        return ledger
    return clear(ledger, session, "It was not confirmed within 15 minutes.", now)


def clear(ledger: Ledger, session: str, reason: str, now: str) -> Ledger:
    """Return the session's candidate, if it has one, to ACTIVE. Its attempt stays spent."""
    candidate = ledger.candidate(session)
    if candidate is None:
        return ledger
    return _move(ledger, candidate, State.ACTIVE, "cleared", reason, now)


def standing(ledger: Ledger, identity: Identity) -> list[Attempt]:
    """Return each finding's latest result. A clarification stands only where there is no other."""
    latest: dict[str, Attempt] = {}
    for attempt in (a for a in ledger.attempts if a.identity == identity):
        if attempt.intent is not Intent.CLARIFY or attempt.subject.key not in latest:
            latest[attempt.subject.key] = checked(attempt)
    return list(latest.values())


def checked(attempt: Attempt) -> Attempt:
    """Return the attempt, as ACTIVE if it is a dismissal whose evidence has been altered."""
    if attempt.state.dismisses and not attempt.evidence_holds:
        return attrs.evolve(attempt, state=State.ACTIVE, reason=EVIDENCE_CHANGED)
    return attempt


def record(
    ledger: Ledger, attempt: Attempt, event: str, detail: str, now: str, state: State | None = None
) -> Ledger:
    """Append to the audit trail."""
    entry = AuditEntry(
        at=now,
        event=event,
        finding_key=attempt.subject.key,
        intent=attempt.intent,
        severity=attempt.subject.priority,
        session=attempt.identity.session,
        fingerprint=attempt.identity.fingerprint,
        state=state,
        detail=detail,
    )
    return attrs.evolve(ledger, audit=(*ledger.audit, entry))


def _make_way(ledger: Ledger, attempt: Attempt, now: str) -> Ledger:
    """Any evaluation ends the session's candidate, except a clarification of that very finding."""
    session = attempt.identity.session
    candidate = ledger.candidate(session)
    if candidate and attempt.intent is Intent.CLARIFY and candidate.case == attempt.case:
        return ledger
    return clear(ledger, session, "Another evaluation came before the confirmation.", now)


def _at_the_finding(ledger: Ledger, attempt: Attempt) -> list[Attempt]:
    """Return the attempts at the same finding and tree, from any session and under any key."""
    alike = attempts_on(ledger, attempt.subject, attempt.identity.fingerprint)
    same_key = ledger.attempts_at(attempt.case).values()
    return [*same_key, *(other for other in alike if other.case != attempt.case)]


def _rivals(ledger: Ledger, attempt: Attempt) -> list[Attempt]:
    """Return the attempts that asked the same question under the other intent."""
    other = {Intent.CONFIRM: Intent.DISMISS, Intent.DISMISS: Intent.CONFIRM}.get(attempt.intent)
    return [rival for rival in _at_the_finding(ledger, attempt) if rival.intent is other]


def _move(
    ledger: Ledger, attempt: Attempt, state: State, event: str, reason: str, now: str
) -> Ledger:
    attempt = attrs.evolve(attempt, state=state, reason=reason)
    ledger = _follow_streak(_put(ledger, attempt), attempt)
    return record(ledger, attempt, event, reason, now, state)


def _at_its_strictest(ledger: Ledger, attempt: Attempt) -> Attempt:
    """Thresholds only rise: not even asking about a P0 again as a nit gets under its gate."""
    attempts = [attempt, *_at_the_finding(ledger, attempt)]
    priority = max((a.subject.priority for a in attempts), key=lambda priority: priority.rank)
    return attrs.evolve(
        attempt,
        subject=attrs.evolve(attempt.subject, priority=priority),
        after_streak=attempt.after_streak or len(ledger.streak(attempt.identity)) >= STREAK_LENGTH,
    )


def _follow_streak(ledger: Ledger, attempt: Attempt) -> Ledger:
    if attempt.state is State.DISMISS_CANDIDATE:
        return ledger
    keys = tuple(dict.fromkeys((*ledger.streak(attempt.identity), attempt.subject.key)))
    dismissed = attempt.state is State.DISMISS_VERIFIED
    return _with_streak(ledger, attempt.identity, keys if dismissed else ())


def _with_streak(ledger: Ledger, identity: Identity, keys: tuple[str, ...]) -> Ledger:
    streaks = [streak for streak in ledger.streaks if streak.identity.session != identity.session]
    streaks += [Streak(identity, keys)] if keys else []
    # In a fixed order, so that a ledger in which nothing happened compares equal and is not saved.
    return attrs.evolve(ledger, streaks=tuple(sorted(streaks, key=lambda s: s.identity.session)))


def stored(ledger: Ledger, attempt: Attempt) -> Attempt:
    found = ledger.attempts_at(attempt.case).get(attempt.intent)
    if found is None:
        raise QuorumError("The state was removed while this command ran. Ask again.")
    return found


def _is_same(one: Attempt, other: Attempt) -> bool:
    return (one.case, one.intent) == (other.case, other.intent)


def _put(ledger: Ledger, attempt: Attempt) -> Ledger:
    attempts = tuple(attempt if _is_same(a, attempt) else a for a in ledger.attempts)
    return attrs.evolve(ledger, attempts=attempts)


def _without(ledger: Ledger, attempt: Attempt) -> Ledger:
    attempts = tuple(a for a in ledger.attempts if not _is_same(a, attempt))
    return attrs.evolve(ledger, attempts=attempts)


def _put_last(ledger: Ledger, attempt: Attempt) -> Ledger:
    return attrs.evolve(ledger, attempts=(*_without(ledger, attempt).attempts, attempt))
