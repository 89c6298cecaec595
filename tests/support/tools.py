"""Where the programs and models that tests download are kept."""

import os
from pathlib import Path

# Read at import, before the `project` fixture empties the environment.
TOOLS = Path(
    os.environ.get("QUORUM_TEST_TOOLS") or Path(__file__).parents[2] / ".tox" / "tools"
).resolve()
