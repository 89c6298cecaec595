"""The built-in dispatch tiers keep the contract that plugins' dispatchers must keep."""

import pytest

from quorum_core.registry import Registry
from quorum_core.testing.dispatcher_contract import DispatcherContract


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
