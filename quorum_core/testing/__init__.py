"""A kit for plugin authors: a scripted model, a scratch project and the contract suites.

Only the suites need pytest, so each is imported when it is first used. The `project` fixture
comes with `-p quorum_core.testing.fixtures`.
"""

import pkgutil
import sys

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

# Have pytest explain a failed `assert` in a suite, as it does in a test module.
if pytest := sys.modules.get("pytest"):
    for module in pkgutil.iter_modules(__path__, prefix=f"{__name__}."):
        if module.name.endswith("_contract"):
            pytest.register_assert_rewrite(module.name)
