"""The pure rules, with the clock and the identity as arguments."""

import hashlib
import json

import attrs
import pytest
from opinion.ledgers import (
    DRIFTS,
    ELSEWHERE,
    HERE,
    NOW,
    attempt,
    dismissed,
    heard,
    judgement,
    piece,
    rebut,
    seek,
    states,
)

from quorum_core import QuorumError
from quorum_core.opinion import transitions as t
from quorum_core.opinion.decision import decide
from quorum_core.opinion.evidence import is_consistent, register, seal
from quorum_core.opinion.records import (
    EMPTY,
    Hearing,
    Intent,
)
from quorum_core.opinion.thresholds import PRIORITY_OF, Priority, Threshold


@pytest.fixture
def waiting():
    """A ledger whose finding `k` is a candidate, after two dismissals."""
    return seek(dismissed("a", "b"), priority="P1")


@pytest.mark.parametrize(
    ("priority", "streak", "confidence", "files", "state"),
    [
        ("P0", "", 0.95, 4, "DISMISS_CANDIDATE"),
        ("P1", "", 0.90, 3, "DISMISS_CANDIDATE"),
        ("P2", "", 0.85, 2, "DISMISS_VERIFIED"),
        ("Nit", "", 0.70, 1, "DISMISS_VERIFIED"),
        ("P2", "ab", 0.85, 2, "DISMISS_VERIFIED"),
        ("P0", "abc", 0.99, 5, "DISMISS_CANDIDATE"),
        ("P1", "abc", 0.95, 4, "DISMISS_CANDIDATE"),
        ("P2", "abc", 0.90, 3, "DISMISS_VERIFIED"),
        ("Nit", "abc", 0.75, 2, "DISMISS_VERIFIED"),
        ("P2", "abcdefg", 0.90, 3, "DISMISS_VERIFIED"),
    ],
)
def test_dismiss_thresholds_at_and_under_the_edge(priority, streak, confidence, files, state):
    def result(confidence, files):
        hearing = heard("invalid", confidence, files)
        return seek(dismissed(*streak), hearing, priority=priority).attempts[-1]

    assert result(confidence, files).state == state
    assert result(confidence, files).required == Threshold(confidence, files)
    assert result(confidence - 1e-9, files).state == "UNRESOLVED"
    assert result(1.0, files - 1).state == "UNRESOLVED"


@pytest.mark.parametrize("streak", ["", "abc"])
@pytest.mark.parametrize("intent", ["confirm", "dismiss"])
@pytest.mark.parametrize(
    ("priority", "confidence"), [("P0", 0.60), ("P1", 0.65), ("P2", 0.70), ("Nit", 0.70)]
)
def test_confirm_thresholds_at_and_under_the_edge(priority, confidence, intent, streak):
    def state(confidence, files):
        hearing = heard("valid", confidence, files)
        return states(seek(dismissed(*streak), hearing, priority=priority, intent=intent))["k"]

    assert state(confidence, 1) == "CONFIRMED"
    assert state(confidence - 1e-9, 1) == "UNRESOLVED"
    assert state(1.0, 0) == "UNRESOLVED"


@pytest.mark.parametrize(
    ("intent", "hearing", "reason"),
    [
        ("confirm", heard("invalid"), "only --intent dismiss"),
        ("confirm", heard("uncertain"), "uncertain"),
        ("dismiss", heard("uncertain"), "uncertain"),
        ("clarify", heard("valid"), "decides nothing"),
        ("clarify", heard("invalid"), "decides nothing"),
        ("dismiss", Hearing(), "No verifier answered"),
        ("dismiss", Hearing((judgement(),), ("The other failed.",)), "The other failed"),
        ("dismiss", Hearing((judgement(), judgement("valid"))), "disagree"),
        ("dismiss", Hearing((judgement(), judgement("uncertain"))), "disagree"),
        ("dismiss", Hearing((judgement(), judgement(confidence=0.84))), "it takes 0.85"),
        ("dismiss", Hearing((judgement(files=1), judgement())), "from 1 distinct file;"),
    ],
)
def test_anything_else_is_unresolved(intent, hearing, reason):
    decision = decide(hearing, Intent(intent), Priority.P2)
    assert decision.state == "UNRESOLVED"
    assert reason in decision.reason


def test_quotes_from_one_file_or_its_copy_count_once():
    evidence = (piece("a.py", 1), piece("a.py", 2), piece("copy.py", key="a.py"))
    hearing = Hearing((attrs.evolve(judgement(), evidence=evidence),))
    assert states(seek(EMPTY, hearing)) == {"k": "UNRESOLVED"}


def test_a_dismissal_hashes_exactly_its_sorted_records():
    dismissal = seek(EMPTY).attempts[0].dismissal
    records = [attrs.asdict(record) for record in dismissal.records]
    assert len(records) == 5
    assert records == sorted(records, key=lambda record: record["evidence_id"])
    array = json.dumps(records, separators=(",", ":")).encode()
    assert dismissal.dismissal_evidence_hash == hashlib.sha256(array).hexdigest()
    assert seek(EMPTY, heard("valid")).attempts[0].dismissal is None


def test_a_registry_gives_each_source_one_key_and_each_binding_one_record():
    sound = register([piece("a.py", 1), piece("a.py", 2), piece("b.py", key="a.py")], "k", "f")
    assert is_consistent(sound)
    assert not is_consistent(sound | {"twin": next(iter(sound.values()))})
    assert not is_consistent(register([piece("a.py"), piece("a.py", 2, key="x")], "k", "f"))


@pytest.mark.parametrize("part", ["registry", "resealed", "dismissal", "inconsistent"])
def test_altered_evidence_voids_a_dismissal(part):
    def altered(ledger):
        (old,) = ledger.attempts
        foreign = register(old.evidence, "another finding", "f")
        two_keys = (piece("a.py"), piece("a.py", 2, key="x"))
        split = register(two_keys, *old.case)
        changes = {
            "registry": {"registry": foreign},
            "resealed": {"registry": foreign, "dismissal": seal(foreign)},
            "dismissal": {"dismissal": seal(foreign)},
            "inconsistent": {"registry": split, "dismissal": seal(split)}
            | {"judgements": (attrs.evolve(judgement(), evidence=two_keys),)},
        }
        return attrs.evolve(ledger, attempts=(attrs.evolve(old, **changes[part]),))

    assert states(altered(seek(EMPTY))) == {"k": "ACTIVE"}
    ledger = altered(seek(EMPTY, priority="P0"))
    assert t.user_turn(ledger, HERE, ledger.attempts[0].reply, NOW).attempts[0].state == "ACTIVE"


def test_the_code_binds_finding_fingerprint_and_evidence():
    ledgers = [
        seek(EMPTY, priority="P1"),
        seek(EMPTY, priority="P1", key="other"),
        seek(EMPTY, priority="P1", identity=DRIFTS[1]),
        seek(EMPTY, heard(files=4), priority="P1"),
    ]
    assert len({ledger.attempts[0].code for ledger in ledgers}) == 4


def test_an_attempt_is_spent_in_every_session_until_the_fingerprint_changes():
    ledger = t.reserve(EMPTY, attempt(), "")
    for identity in (HERE, ELSEWHERE, DRIFTS[0]):
        with pytest.raises(t.SpentError):
            t.reserve(ledger, attempt(identity=identity), "")
    for other in (attempt(identity=DRIFTS[1]), attempt(intent="confirm"), attempt(key="j")):
        assert len(t.reserve(ledger, other, "").attempts) == 2


def test_giving_back_reopens_only_that_attempt_and_ends_the_streak():
    ledger = t.give_back(t.reserve(dismissed("a"), attempt(), ""), attempt(), "unreachable", NOW)
    assert states(ledger) == {"a": "DISMISS_VERIFIED"}
    assert ledger.streak(HERE) == ()
    assert states(seek(ledger))["k"] == "DISMISS_VERIFIED"


def test_settling_without_a_reservation_is_an_error():
    with pytest.raises(QuorumError, match="was removed"):
        t.settle(EMPTY, attempt(), heard(), HERE, NOW)


@pytest.mark.parametrize("after", DRIFTS)
def test_drift_during_the_call_is_unresolved(after):
    ledger = t.settle(t.reserve(EMPTY, attempt(), ""), attempt(), heard(), after, NOW)
    assert states(ledger) == {"k": "UNRESOLVED"}


@pytest.mark.parametrize("confidence", [0.99, 0.1])
@pytest.mark.parametrize("identity", [HERE, ELSEWHERE])
def test_the_other_intent_cannot_dismiss_what_was_called_valid(identity, confidence):
    first = seek(EMPTY, heard("valid", confidence), intent="confirm", identity=identity)
    ledger = seek(first)
    assert states(ledger) == {"k": "UNRESOLVED"}
    assert "Conflicting" in ledger.attempts[-1].reason
    assert ledger.attempts[0] == first.attempts[0]


@pytest.mark.parametrize("priority", ["P0", "P2"])
@pytest.mark.parametrize(("said", "overturned"), [("valid", True), ("invalid", False)])
def test_a_later_contradiction_overturns_a_dismissal(priority, said, overturned):
    before = seek(EMPTY, priority=priority)
    ledger = seek(before, heard(said), priority=priority, intent="confirm", identity=ELSEWHERE)
    assert states(ledger, ELSEWHERE) == {"k": "UNRESOLVED"}
    assert states(ledger) == ({"k": "UNRESOLVED"} if overturned else states(before))


def test_asking_again_as_a_nit_keeps_the_higher_severity():
    ledger = seek(EMPTY, heard("uncertain"), priority="P0", intent="confirm")
    assert states(seek(ledger, priority="Nit")) == {"k": "DISMISS_CANDIDATE"}
    ledger = seek(seek(EMPTY, heard(files=0), priority="Nit"), priority="P0", intent="clarify")
    assert states(rebut(ledger, heard())) == {"k": "DISMISS_CANDIDATE"}


def test_a_clarification_leaves_the_standing_result(waiting):
    assert states(seek(waiting, heard("valid"), intent="clarify")) == states(waiting)
    first = seek(EMPTY, heard("valid"), intent="clarify")
    assert states(first) == {"k": "UNRESOLVED"}
    assert states(seek(first)) == {"k": "DISMISS_VERIFIED"}


@pytest.mark.parametrize(
    ("message", "state"),
    [
        ("confirm dismiss {}", "DISMISS_VERIFIED"),
        (" confirm dismiss {}\r\n", "DISMISS_VERIFIED"),
        ("confirm dismiss {} please", "ACTIVE"),
        ("do not confirm dismiss {}", "ACTIVE"),
        ("confirm dismiss 000000", "ACTIVE"),
        ("confirm dismiss", "ACTIVE"),
        ("yes", "ACTIVE"),
        ("", "ACTIVE"),
    ],
)
def test_only_the_whole_message_confirms(waiting, message, state):
    ledger = t.user_turn(waiting, HERE, message.format(waiting.candidate("s").code), NOW)
    assert states(ledger)["k"] == state
    assert ledger.streak(HERE) == (("a", "b", "k") if state == "DISMISS_VERIFIED" else ())


@pytest.mark.parametrize(
    "between",
    [
        lambda ledger: t.user_turn(ledger, HERE, "one moment", NOW),
        lambda ledger: t.observe(ledger, DRIFTS[0], NOW),
        lambda ledger: t.observe(ledger, DRIFTS[1], NOW),
        lambda ledger: t.reserve(ledger, attempt(key="j"), ""),
        lambda ledger: t.reserve(ledger, attempt(key="j", intent="clarify"), ""),
        lambda ledger: t.reserve(ledger, attempt(intent="confirm"), ""),
        lambda ledger: t.reserve_rebuttal(ledger, attempt(key="a"), "", NOW),
        lambda ledger: t.settle(ledger, attempt(key="a"), heard("valid"), HERE, NOW),
        lambda ledger: t.expire(ledger, "s", "2030-01-01T12:15:01+00:00"),
        lambda ledger: t.expire(ledger, "s", "2030-01-01T11:00:00+00:00"),
    ],
)
def test_whatever_comes_between_clears_the_candidate_for_good(waiting, between):
    ledger = t.user_turn(between(waiting), HERE, waiting.candidate("s").reply, NOW)
    cleared = t.stored(ledger, attempt())
    assert (cleared.state, ledger.streak(HERE)) == ("ACTIVE", ())
    assert "cleared candidate" in t.why_no_rebuttal(cleared, HERE)
    with pytest.raises(t.SpentError):
        t.reserve(ledger, attempt(), "")


@pytest.mark.parametrize("identity", DRIFTS)
def test_a_confirmation_after_drift_clears(waiting, identity):
    ledger = t.user_turn(waiting, identity, waiting.candidate("s").reply, NOW)
    assert states(ledger)["k"] == "ACTIVE"


def test_what_does_not_concern_the_candidate_changes_nothing(waiting):
    waiting = seek(waiting, key="theirs", identity=attrs.evolve(HERE, session="z"))
    assert t.user_turn(waiting, ELSEWHERE, waiting.candidate("s").reply, NOW) == waiting
    assert t.observe(waiting, HERE, NOW) == waiting
    assert t.expire(waiting, "s", "2030-01-01T12:15:00+00:00") == waiting
    assert t.expire(waiting, "other", "2031-01-01T12:00:00+00:00") == waiting


@pytest.mark.parametrize(
    "breaker",
    [
        lambda ledger: seek(ledger, heard("valid"), key="x"),
        lambda ledger: seek(ledger, heard("uncertain"), key="x"),
        lambda ledger: t.observe(ledger, DRIFTS[0], NOW),
        lambda ledger: t.observe(ledger, DRIFTS[1], NOW),
    ],
)
def test_the_streak_resets(breaker):
    ledger = breaker(dismissed("a", "b", "c"))
    assert states(seek(ledger, heard(confidence=0.85, files=2)))["k"] == "DISMISS_VERIFIED"


def test_the_streak_counts_distinct_findings_in_one_session():
    assert rebut(dismissed("a", "b"), heard(), key="b").streak(HERE) == ("a", "b")
    ledger = seek(dismissed("a", "b"), key="c", identity=ELSEWHERE)
    assert (ledger.streak(HERE), ledger.streak(ELSEWHERE)) == (("a", "b"), ("c",))


def test_a_rebuttal_replaces_its_answer_once():
    ledger = seek(EMPTY, heard("valid"))
    assert t.why_no_rebuttal(ledger.attempts[0], HERE) is None
    assert "another session" in t.why_no_rebuttal(ledger.attempts[0], ELSEWHERE)
    assert "no answer" in t.why_no_rebuttal(attempt(), HERE)
    ledger = rebut(ledger, heard())
    assert states(ledger) == {"k": "DISMISS_VERIFIED"}
    assert ledger.attempts[0].stances == ("invalid",)
    assert "one rebuttal" in t.why_no_rebuttal(ledger.attempts[0], HERE)


def test_a_rebuttal_keeps_the_raised_threshold_although_the_streak_ended():
    ledger = seek(dismissed("a", "b", "c"), heard(confidence=0.85))
    assert ledger.streak(HERE) == ()
    assert states(rebut(ledger, heard(confidence=0.85)))["k"] == "UNRESOLVED"


def test_a_rebuttal_that_comes_to_nothing_does_not_erase_a_confirmation():
    ledger = seek(EMPTY, heard("valid"), intent="confirm")
    ledger = rebut(ledger, Hearing(problems=("garbage",)), intent="confirm")
    assert states(seek(ledger)) == {"k": "UNRESOLVED"}


def test_a_rebuttal_that_reached_nobody_is_given_back():
    before = seek(EMPTY, heard("valid"))
    ledger = t.give_back(t.reserve_rebuttal(before, attempt(), "", NOW), attempt(), "down", NOW)
    assert ledger.attempts == before.attempts


def test_each_review_severity_has_its_priority_and_each_priority_its_ceiling():
    ceilings = {"CRITICAL": "P0", "HIGH": "P1", "MEDIUM": "P2", "LOW": "Nit"}
    assert ceilings | {"INFO": "Nit"} == PRIORITY_OF
    assert {priority.covers: priority for priority in Priority} == ceilings


def test_a_streak_that_ends_during_the_call_does_not_lower_its_threshold():
    ledger = seek(t.reserve(dismissed("a", "b", "c"), attempt(), ""), heard("valid"), key="x")
    ledger = t.settle(ledger, attempt(), heard(confidence=0.85), HERE, NOW)
    assert states(ledger)["k"] == "UNRESOLVED"


def test_the_fifteen_minutes_begin_with_the_answer():
    asked = attempt(priority="P1")
    ledger = t.settle(t.reserve(EMPTY, asked, ""), asked, heard(), HERE, "2030-01-01T12:10:00Z")
    assert t.expire(ledger, "s", "2030-01-01T12:25:00Z") == ledger


def test_one_of_two_verifiers_saying_valid_bars_a_later_dismissal():
    half = Hearing((judgement("valid"),), ("The other failed.",))
    assert states(seek(seek(EMPTY, half, intent="confirm"))) == {"k": "UNRESOLVED"}
