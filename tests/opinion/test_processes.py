"""Races and kills, with real processes on both stores."""

import itertools
import multiprocessing
import os
import signal
import sys

import pytest
from opinion.helpers import STORES

from quorum_core import Failure

# A fork starts in milliseconds, so the racers really are inside the store at the same time.
PROCESSES = multiprocessing.get_context("fork")
pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


@pytest.fixture(params=STORES)
def racer(bench, request):
    """A bench whose verifier is a program, so that calls from any process are counted."""
    bench.configure(state_store=request.param, verifiers={"claude": ["program"]})
    # Import everything once, before the forks.
    assert bench.seek(offline=True).state == "UNRESOLVED"
    return bench


def race(bench, claims):
    together = PROCESSES.Barrier(len(claims))

    def seek(claim, session):
        together.wait(60)
        opinion = bench.seek(claim=claim, session=session)
        os._exit(11 if opinion.refused else 10 + 2 * opinion.exit_code)

    racers = [PROCESSES.Process(target=seek, args=(c, f"s{n}")) for n, c in enumerate(claims)]
    for process in racers:
        process.start()
    for process in racers:
        process.join(170)
    names = {10: "dismissed", 11: "refused"}
    return sorted(names.get(process.exitcode, "failed") for process in racers)


def test_twenty_racing_for_one_attempt_make_one_call(racer):
    assert race(racer, ["one claim"] * 20) == ["dismissed"] + ["refused"] * 19
    assert racer.calls == 1


def test_twenty_with_different_findings_lose_no_update(racer):
    assert race(racer, [f"claim {n}" for n in range(20)]) == ["dismissed"] * 20
    ledger = racer.journal().read()
    assert [attempt.state for attempt in ledger.attempts] == ["DISMISS_VERIFIED"] * 20
    assert sum(entry.event == "result" for entry in ledger.audit) == racer.calls == 20


def is_a_step(event, arguments):
    """Tell whether the process is about to take a lock, change what is stored, or ask the model."""
    if event == "subprocess.Popen":
        return not {"sh", "mktree", "update-ref"}.isdisjoint(arguments[1])
    if event == "open":
        return str(arguments[0]).endswith((".tmp", ".lock"))
    return event in ("os.rename", "os.remove")


def killed_at(step, action):
    """Run `action` in a process that gets SIGKILL just before that step. Tell if it came to it."""

    def doomed():
        steps = itertools.count()

        def watch(event, arguments):
            if is_a_step(event, arguments) and next(steps) == step:
                os.kill(os.getpid(), signal.SIGKILL)

        sys.addaudithook(watch)
        action()

    process = PROCESSES.Process(target=doomed)
    process.start()
    process.join(120)
    assert process.exitcode in (0, -signal.SIGKILL)
    return process.exitcode != 0


def test_a_kill_at_any_step_of_a_seek_leaves_readable_state_and_buys_no_call(racer):
    left = set()
    for step in itertools.count():
        claim, calls = f"claim {step}", racer.calls
        if not killed_at(step, lambda claim=claim: racer.seek("P1", claim=claim)):
            break
        again = racer.seek("P1", claim=claim)
        assert racer.calls - calls <= 1
        left.add((bool(again.refused), again.state, racer.calls - calls))
        assert racer.project.git("status", "--porcelain") == ""
    never_reserved = (False, "DISMISS_CANDIDATE", 1)
    assert left == {never_reserved, (True, "UNRESOLVED", 0), (True, "UNRESOLVED", 1)}


def test_a_kill_at_any_step_of_a_confirmation_leaves_one_state_or_the_other(racer):
    left = set()
    for step in itertools.count():
        reply = racer.seek("P1", claim=f"claim {step}").human_decision.reply
        if not killed_at(step, lambda reply=reply: racer.turn(reply)):
            break
        left.add(racer.states()[-1])
    assert left == {"DISMISS_CANDIDATE", "DISMISS_VERIFIED"}


def test_a_kill_during_the_model_call_spends_the_attempt(bench):
    bench.says(lambda task: os.kill(os.getpid(), signal.SIGKILL))
    assert killed_at(-1, bench.seek)
    bench.says(Failure("error", "must not be asked"))
    again = bench.seek()
    assert (again.exit_code, bench.calls) == (1, 0)
    assert "no answer to rebut" in bench.rebut(again.finding_key).refused
