"""The built-in dispatch tiers keep the contract that plugins' dispatchers must keep."""

import signal
import threading
import time

import pytest

from quorum_core.builtin.dispatch import Threads
from quorum_core.registry import Registry
from quorum_core.testing.dispatcher_contract import DispatcherContract
from support.interrupts import interruptible


class Tier(DispatcherContract):
    name = ""

    @pytest.fixture
    def dispatcher(self):
        return Registry().build("dispatchers", self.name, {})


class TestLightweight(Tier):
    name, limit = "lightweight", 1


class TestStandard(Tier):
    name, limit = "standard", 2


class TestPerformance(Tier):
    name, limit = "performance", 4


def test_an_interrupt_that_lands_in_a_worker_does_not_wait_for_the_call():
    released, waited = threading.Event(), []

    def call(task):
        time.sleep(0.1)  # until the main thread waits
        signal.pthread_kill(threading.get_ident(), signal.SIGINT)
        waited.append(not released.wait(20))

    try:
        with interruptible(), pytest.raises(KeyboardInterrupt):
            list(Threads(1).run([None], call))
    finally:
        released.set()
    assert not any(waited)
