"""Time the second opinion's fingerprint against `git status`, and the idle prompt hook.

python tests/benchmarks/fingerprint.py [FILES]

Exits with 1 if the fingerprint takes more than twice as long as `git status`, in elapsed or in
CPU time.
"""

import json
import resource
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from quorum_core.opinion.fingerprint import take_snapshot
from quorum_core.testing import Project

ROUNDS = 15
CHANGED = 100


def cpu_time() -> float:
    """Return the seconds that this process and the children it has waited for have computed."""
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


CLOCKS = {"elapsed": time.perf_counter, "CPU": cpu_time}


def compare(label: str, actions: dict[str, Callable[[], object]]) -> list[float]:
    """Print the medians of two actions, and give the second's ratio to the first on each clock.

    The actions take turns, so that other load on the machine falls on both alike.
    """
    times = defaultdict(list)
    for _ in range(ROUNDS):
        for name, action in actions.items():
            started = {clock: read() for clock, read in CLOCKS.items()}
            action()
            for clock, read in CLOCKS.items():
                times[clock, name].append(read() - started[clock])
    ratios = []
    for clock in CLOCKS:
        medians = {name: statistics.median(times[clock, name]) for name in actions}
        first, second = medians.values()
        ratios.append(second / first)
        figures = ", ".join(f"{name} {1000 * taken:.0f} ms" for name, taken in medians.items())
        print(f"{label}, {clock}: {figures}, {ratios[-1]:.2f}x", flush=True)
    return ratios


def main(files: int) -> int:
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder))
        names = [f"package{n // 100}/module{n}.py" for n in range(files)]
        for name in names:
            project.write(name, f"NAME = {name!r}\n" * 40)
        project.git("init", "-q")
        project.git("config", "gc.auto", "0")
        # Git rereads every file that is no older than its index.
        time.sleep(1.1)
        project.commit()
        pair = {
            "git status": lambda: project.git("status"),
            "fingerprint": lambda: take_snapshot(project.root).fingerprint(),
        }
        ratios = compare(f"{files:,} files, clean", pair)
        for name in names[:: max(1, files // CHANGED)]:
            project.write(name, "CHANGED = True\n" * 100)
            project.write(f"{name}.new", "NEW = True\n" * 100)
        ratios += compare(f"{CHANGED} changed and {CHANGED} untracked", pair)
        payload = json.dumps({"session_id": "s", "cwd": str(project.root), "prompt": "Hello"})
        pair = {
            "quorum --version": lambda: project.quorum("--version"),
            "prompt hook": lambda: project.quorum("hook", "user-prompt", stdin=payload),
        }
        compare("no candidate", pair)
    return int(max(ratios) > 2)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if len(sys.argv) > 1 else 50_000))
