"""Quorum's public API: the names in `__init__.pyi`, and `quorum_core.testing`.

Each name is imported when it is first used, because every plugin imports this module at start-up.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
