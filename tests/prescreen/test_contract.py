import pytest
from prescreen.helpers import RULES, artifact

from quorum_core import Hit
from quorum_core.testing.rule_contract import RuleContract


class TestBuiltInRules(RuleContract):
    @pytest.fixture(params=RULES)
    def rule(self, request):
        return RULES[request.param]


@pytest.mark.parametrize("hit", [Hit(0, "a"), Hit(2, "a"), Hit(1, " "), Hit(1, "a", secret=(0, 9))])
def test_the_contract_refuses_a_misplaced_hit(hit):
    class Faulty:
        def check(self, artifact):
            return [hit]

    contract = RuleContract()
    with pytest.raises(AssertionError):
        contract.test_gives_hits_inside_the_file_or_a_reason(Faulty(), [artifact("a", "one\n")])
