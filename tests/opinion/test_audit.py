"""What the pure rules write down: the audit trail, and the reasons beside each state."""

import attrs
from opinion.ledgers import DRIFTS, HERE, NOW, attempt, heard, judgement, rebut, seek

from quorum_core.opinion import transitions as t
from quorum_core.opinion.records import EMPTY, Hearing


def test_every_step_of_a_finding_is_appended_in_order():
    ledger = t.give_back(t.reserve(EMPTY, attempt(), "my view"), attempt(), "unreachable", NOW)
    ledger = rebut(seek(ledger, heard("uncertain", 0.5), priority="P1"), heard())
    ledger = t.user_turn(ledger, HERE, ledger.candidate("s").reply, NOW)
    ledger = seek(ledger, heard("valid"), intent="confirm")
    ledger = t.clear(seek(ledger, key="j", priority="P0"), "s", "Declined.", NOW)
    assert [(e.finding_key, e.severity, e.intent, e.event, e.state) for e in ledger.audit] == [
        ("k", "P2", "dismiss", "attempt", None),
        ("k", "P2", "dismiss", "given back", None),
        ("k", "P1", "dismiss", "attempt", None),
        ("k", "P1", "dismiss", "result", "UNRESOLVED"),
        ("k", "P1", "dismiss", "rebuttal", None),
        ("k", "P1", "dismiss", "result", "DISMISS_CANDIDATE"),
        ("k", "P1", "dismiss", "confirmed", "DISMISS_VERIFIED"),
        ("k", "P1", "confirm", "attempt", None),
        ("k", "P1", "dismiss", "overturned", "UNRESOLVED"),
        ("k", "P1", "confirm", "result", "UNRESOLVED"),
        ("j", "P0", "dismiss", "attempt", None),
        ("j", "P0", "dismiss", "result", "DISMISS_CANDIDATE"),
        ("j", "P0", "dismiss", "cleared", "ACTIVE"),
    ]
    details = ["my view", "unreachable", "", "The verifier is uncertain. m: uncertain, 0.5."]
    assert [entry.detail for entry in ledger.audit[:5]] == [*details, "a.py:1-2"]
    assert ledger.audit[-1].detail == ledger.attempts[-1].reason == "Declined."


def test_drift_hides_no_other_problem():
    hearing = Hearing((judgement(),), ("The other failed.",))
    ledger = t.settle(t.reserve(EMPTY, attempt(), ""), attempt(), hearing, DRIFTS[1], NOW)
    assert ledger.attempts[0].reason.endswith("was at work. The other failed.")


def test_a_dismissal_with_altered_evidence_says_why_it_is_void():
    altered = attrs.evolve(seek(EMPTY).attempts[0], registry={})
    assert t.checked(altered).reason == t.EVIDENCE_CHANGED
