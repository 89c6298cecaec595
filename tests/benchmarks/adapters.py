"""Measure the whole `quorum run` process through the openai adapter and an instant mock.

python tests/benchmarks/adapters.py

Exits with 1 if a four-critic review takes more than 1.7 s of CPU or 165 MB, or if replies of
100 MB to all four critics do not end in a failure.
"""

import itertools
import os
import statistics
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from quorum_core.testing import Project
from support.openai_server import OpenAIServer, Reply

ROUNDS = 7
MAX_SECONDS, MAX_MEGABYTES = 1.7, 165
SOURCE = Path(__file__).parents[2] / "docs" / "examples" / "shop" / "orders.py"


def measure(project: Project, label: str, *options: str, exit_code: int = 0) -> tuple[float, float]:
    """Print and give the medians of CPU seconds and of peak memory in MB."""
    seconds, megabytes = [], []
    for _ in range(ROUNDS):
        with project.start("run", "orders.py", *options) as process:
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode != exit_code:
                sys.exit(f"{label}: exit code {process.returncode}\n{process.communicate()}")
        seconds.append(usage.ru_utime + usage.ru_stime)
        megabytes.append(usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)
    medians = statistics.median(seconds), statistics.median(megabytes)
    print("{:<28}{:>6.2f} s CPU{:>6.0f} MB".format(label, *medians))
    return medians


def main() -> int:
    with tempfile.TemporaryDirectory() as folder, OpenAIServer() as server:
        project = Project(Path(folder))
        project.write("orders.py", SOURCE.read_bytes())
        project.configure(model="mock", models={"mock": server.entry()})
        project.quorum("run", "orders.py")
        measure(project, "unchanged rerun")
        seconds, megabytes = measure(project, "four critics", "--no-cache")
        assert len(server.requests) == 4 * (1 + ROUNDS)
        server.script = lambda request: Reply(itertools.repeat(b" " * 1_000_000, 100))
        measure(project, "four replies of 100 MB", "--no-cache", exit_code=1)
    return int(seconds > MAX_SECONDS or megabytes > MAX_MEGABYTES)


if __name__ == "__main__":
    sys.exit(main())
