"""For all tests, the plugins' too."""

import gc
import os

gc.set_threshold(20_000)
# Reports word their commands for CI when this is set. The tests of that set it themselves.
os.environ.pop("CI", None)


def pytest_collection_finish():
    """The vendors' SDKs and the collected tests stay to the end, so none is ever garbage."""
    gc.freeze()
