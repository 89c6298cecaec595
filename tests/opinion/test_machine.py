"""Random histories on a real repository and store, against what the gate promises."""

import itertools
from collections import Counter

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from opinion.helpers import FILES, Bench, answer

from quorum_core import Failure
from quorum_core.builtin.sd0x import Sd0xStore
from quorum_core.opinion.records import Intent
from quorum_core.testing import Project

SEVERITIES = {"alpha": "P0", "beta": "P1", "gamma": "P1", "delta": "P2"}
REPLIES = {
    "invalid": answer(),
    "valid": answer("valid"),
    "weak": answer(confidence=0.5),
    "down": Failure("unavailable", "down"),
}
claims = st.sampled_from(list(SEVERITIES))
replies = st.sampled_from(["invalid", *REPLIES])


class History(RuleBasedStateMachine):
    """It keeps its own account of the tree and the turns, and never asks Quorum for either."""

    def __init__(self, bench, seen):
        super().__init__()
        self.bench, self.project, self.seen = bench, bench.project, seen
        self.session, self.branch = "one", "main"
        self.commits, self.committed, self.content = 0, 0, 0
        self.answered = {}  # (claim, tree, intent) to its result
        self.rebutted = set()
        self.offers = {}  # session to the candidate that its very next turn may confirm
        self.codes = ["confirm dismiss 000000"]
        self.confirmed = set()
        self.saved = (None, 0)

    @property
    def tree(self):
        return self.commits, self.content

    def evaluate(self, slot, reply, action):
        """Run a seek or a rebuttal, and tell whether a verifier produced output."""
        self.bench.says(REPLIES[reply])
        calls = self.bench.calls
        opinion = action()
        asked = self.bench.calls > calls
        assert asked != bool(opinion.refused)
        offer = self.offers.get(self.session)
        if asked and offer and not (slot[2] == "clarify" and offer[0] == slot[0]):
            del self.offers[self.session]
        if asked and opinion.human_decision:
            self.offers[self.session] = (slot[0], self.tree, self.branch, opinion)
            self.codes.append(opinion.human_decision.reply)
        self.seen["refused"] += not asked
        return opinion if asked and reply != "down" else None

    @rule(claim=claims, intent=st.sampled_from(list(Intent)), reply=replies)
    def seek(self, claim, intent, reply):
        slot = (claim, self.tree, intent)
        arguments = {"claim": claim, "intent": intent, "session": self.session}
        calls = self.bench.calls
        opinion = self.evaluate(
            slot, reply, lambda: self.bench.seek(SEVERITIES[claim], **arguments)
        )
        assert self.bench.calls - calls == (slot not in self.answered)
        if opinion:
            self.answered[slot] = opinion

    @rule(claim=claims)
    def seek_a_dismissal(self, claim):
        self.seek(claim, Intent.DISMISS, "invalid")

    @precondition(lambda self: any(slot[1] == self.tree for slot in self.answered))
    @rule(reply=replies, data=st.data())
    def rebut(self, reply, data):
        slot = data.draw(st.sampled_from([s for s in self.answered if s[1] == self.tree]))
        key, calls = self.answered[slot].finding_key, self.bench.calls
        opinion = self.evaluate(
            slot, reply, lambda: self.bench.rebut(key, intent=slot[2], session=self.session)
        )
        assert slot not in self.rebutted or self.bench.calls == calls
        if opinion:
            self.rebutted.add(slot)
            self.seen["rebutted"] += 1

    @rule(exact=st.booleans())
    def user_turn(self, exact):
        message = self.codes[-1] if exact else "carry on"
        claim, tree, branch, offer = self.offers.pop(self.session, (None,) * 4)
        is_right = offer is not None and message == offer.human_decision.reply
        if is_right and (tree, branch) == (self.tree, self.branch):
            self.confirmed.add((claim, offer.fingerprint))
        outcome = self.bench.turn(message, self.session)
        self.seen[outcome.state if outcome else "no candidate"] += 1

    @precondition(lambda self: self.session in self.offers)
    @rule()
    def confirm(self):
        self.user_turn(exact=True)

    @rule()
    def edit_or_undo(self):
        self.content ^= 1
        self.project.write("db.py", FILES["db.py"] + "# edited\n" * self.content)

    @rule()
    def commit(self):
        self.commits += 1
        self.project.commit(f"Commit {self.commits}")

    @rule()
    def switch_branch(self):
        self.branch = "topic" if self.branch == "main" else "main"
        self.project.git("switch", "-qC", self.branch)

    @rule()
    def switch_session(self):
        self.session = "two" if self.session == "one" else "one"

    @invariant()
    def the_gate_holds_and_versions_only_rise(self):
        state, version = Sd0xStore(self.project.root).load()
        assert version > self.saved[1] or (state, version) == self.saved
        self.saved = state, version
        for attempt in state["attempts"] if state else ():
            claim = attempt["subject"]["claim"]
            if attempt["state"] == "DISMISS_VERIFIED" and SEVERITIES[claim] != "P2":
                assert (claim, attempt["identity"]["fingerprint"]) in self.confirmed


def test_no_history_gets_round_the_gate(project, tmp_path, monkeypatch):
    numbers, seen = itertools.count(), Counter()

    def start():
        bench = Bench(Project(tmp_path / f"history-{next(numbers)}"))
        monkeypatch.chdir(bench.project.root)
        monkeypatch.setenv("XDG_CONFIG_HOME", bench.project.env["XDG_CONFIG_HOME"])
        monkeypatch.setenv("HOME", bench.project.env["HOME"])
        return History(bench, seen)

    options = settings(
        max_examples=12,
        stateful_step_count=25,
        deadline=None,
        derandomize=True,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(start, settings=options)
    # The histories must have come to the places where the promises could break.
    assert all(seen[kind] for kind in ("DISMISS_VERIFIED", "ACTIVE", "refused", "rebutted")), seen
