"""A kit for plugin authors: a scripted model, a scratch project and the contract suites.

Only the suites need pytest, so each is imported when it is first used. The `project` fixture
comes with `-p quorum_core.testing.fixtures`.
"""

import importlib
import sys
from typing import TYPE_CHECKING

from quorum_core.testing.project import Project
from quorum_core.testing.scripted import ScriptedModel, finding

if TYPE_CHECKING:
    from quorum_core.testing.adapter_contract import AdapterContract
    from quorum_core.testing.critic_contract import CodeCriticContract
    from quorum_core.testing.dispatcher_contract import DispatcherContract
    from quorum_core.testing.renderer_contract import RendererContract
    from quorum_core.testing.rule_contract import RuleContract
    from quorum_core.testing.store_contract import StoreContract

_SUITES = {
    "AdapterContract": f"{__name__}.adapter_contract",
    "CodeCriticContract": f"{__name__}.critic_contract",
    "DispatcherContract": f"{__name__}.dispatcher_contract",
    "RendererContract": f"{__name__}.renderer_contract",
    "RuleContract": f"{__name__}.rule_contract",
    "StoreContract": f"{__name__}.store_contract",
}

__all__ = [
    "AdapterContract",
    "CodeCriticContract",
    "DispatcherContract",
    "Project",
    "RendererContract",
    "RuleContract",
    "ScriptedModel",
    "StoreContract",
    "finding",
]


def _rewrite_asserts() -> None:
    """Have pytest explain a failed `assert` in a suite, as it does in a test module."""
    import pytest

    pytest.register_assert_rewrite(*(m for m in _SUITES.values() if m not in sys.modules))


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _SUITES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        _rewrite_asserts()
        return getattr(importlib.import_module(_SUITES[name]), name)
