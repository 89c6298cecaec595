"""Review 1,000 and 10,000 files with a model that answers at once.

    python tests/benchmarks/scale.py

Exits with 1 if ten times the files take over ten times as long, or a run needs 500 MB.
"""

import json
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.measuring import at_most, cost, show

from quorum_core.testing import Project

FUNCTION = '''
def total_{file}_{number}(orders):
    """Add up what was paid."""
    paid = [order for order in orders if order.paid]
    return sum(order.amount * {number} for order in paid)

'''
# The model runs inside the process, so that only Quorum's own work is timed.
REVIEW = """
from quorum_core import review
from quorum_core.testing import ScriptedModel, finding

def answer(task):
    model.tasks.clear()
    quote = "return sum(order.amount * 1 for order in paid)"
    return [finding(quote, "MEDIUM")] if task.critic == "correctness" else []

model = ScriptedModel(answer)
print(review(".", model="scripted", plugins=[model], dispatch="performance").to_json())
"""


def review(files):
    with tempfile.TemporaryDirectory() as scratch:
        project = Project(Path(scratch))
        for file in range(files):
            functions = (FUNCTION.format(file=file, number=number) for number in range(10))
            project.write(f"package{file // 100}/module{file}.py", "".join(functions))
        project.commit()
        run = cost(project, sys.executable, "-c", REVIEW)
    result = json.loads(run.stdout)
    findings = sum(len(artifact["findings"]) for artifact in result["artifacts"])
    if (result["status"], result["usage"]["calls"], findings) != ("COMPLETE", 4 * files, files):
        sys.exit("The review was not whole, so its time means nothing.")
    return run


def rows():
    small, large = review(1000), review(10_000)
    for clock in ("cpu", "elapsed"):
        times = getattr(large, clock), getattr(small, clock)
        detail = "{:.1f} s against {:.1f} s".format(*times)
        yield at_most(f"10,000 over 1,000 files, {clock}", times[0] / times[1], 10, detail)
    yield at_most("10,000 files, MB", large.megabytes, 500, f"1,000 files: {small.megabytes:.0f}")


if __name__ == "__main__":
    sys.exit(show(rows()))
