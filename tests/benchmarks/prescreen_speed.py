"""The pre-screen's speed: on a large module, on a folder, beside detect-secrets, and at its worst.

    python tests/benchmarks/prescreen_speed.py [--detect-secrets PROGRAM] [--only PART]

Without PROGRAM, detect-secrets is installed into a temporary environment of its own. Exits with 1
if a target is missed. The folder and the worst files are in elapsed time: use two idle cores.
Other benchmarks call `measure`.
"""

import argparse
import json
import statistics
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from benchmarks import credential_quality
from benchmarks.measuring import Row, cost, show
from prescreen import worst_files

from quorum_core.builtin.rules.python_syntax import MAX_CHARACTERS
from quorum_core.testing import Project

LIMIT = 10_000_000
ROUNDS = 3
PARTS = ("python", "folder", "credentials", "worst")


def prescreen(project, path):
    command = [sys.executable, "-P", "-m", "quorum_core", "prescreen", path, "--format", "json"]
    return cost(project, *command, exit_codes=(0, 1, 2, 3))


def outcomes(run):
    return {rule["id"]: rule for rule in json.loads(run.stdout)["artifacts"][0]["prescreen"]}


def big_module():
    """Join the standard library's modules, as many as PS-006 compiles."""
    modules, size = [], 0
    for _, data in sorted(credential_quality.library_files().items()):
        if data.isascii() and b"from __future__" not in data and size + len(data) < MAX_CHARACTERS:
            modules.append(data)
            size += len(data) + 1
    return b"\n".join(modules)


def python_rows(project):
    size = project.write("big.py", big_module()).stat().st_size
    runs = [prescreen(project, "big.py") for _ in range(ROUNDS)]
    if outcomes(runs[0])["PS-006"]["status"] != "PASS":
        sys.exit("PS-006 did not check the whole module, so its time means nothing.")
    seconds = statistics.median(run.elapsed for run in runs)
    detail = f"{size / 1e6:.1f} MB, {runs[0].megabytes:.0f} MB of memory"
    yield Row("Largest Python module, seconds", seconds, "< 5", seconds < 5, detail)


def folder_rows(project):
    files = credential_quality.library_files()
    credential_quality.write(project.root / "library", files)
    runs = [prescreen(project, "library") for _ in range(ROUNDS)]
    run = min(runs, key=lambda run: run.elapsed)
    cores = run.cpu / run.elapsed
    detail = f"{len(files)} files: {run.elapsed:.2f} s, {run.cpu:.2f} s of CPU"
    yield Row("Folder, cores in use", cores, ">= 1.5", cores >= 1.5, detail)


def credential_rows(detect_secrets):
    figures = credential_quality.measure(detect_secrets)
    ours, peers = (figures[tool]["MB per CPU second"] for tool in ("quorum", "detect-secrets"))
    detail = f"{ours} against {peers} MB for each CPU second"
    yield Row("Credentials, speed over peer", ours / peers, ">= 100", ours >= 100 * peers, detail)
    ours, peers = (figures[tool]["recall"] for tool in ("quorum", "detect-secrets"))
    detail = f"{figures['secrets']} made-up secrets"
    yield Row("Credentials, recall", ours, f"> {peers:.2f}", ours > peers, detail)


def worst_rows(project):
    for name in worst_files.FILES:
        file = project.write(name, worst_files.content(name, LIMIT))
        run = prescreen(project, name)
        file.unlink()
        rules = [r for r in outcomes(run).values() if r["status"] == "SKIP"]
        skips = [f"{r['id']}: {r['reason']}" for r in rules if not r["reason"].startswith("not a")]
        detail = "; ".join([f"{run.cpu:.2f} s of CPU, {run.megabytes:.0f} MB of memory", *skips])
        yield Row(f"{name}, seconds", run.elapsed, "< 5", run.elapsed < 5, detail)


def measure(detect_secrets=None, parts=PARTS):
    """Return each row as soon as it is measured."""
    with tempfile.TemporaryDirectory() as scratch:
        project = Project(Path(scratch))
        rows = {
            "python": python_rows(project),
            "folder": folder_rows(project),
            "credentials": credential_rows(detect_secrets),
            "worst": worst_rows(project),
        }
        for part in parts:
            yield from rows[part]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--detect-secrets", metavar="PROGRAM")
    parser.add_argument("--only", choices=PARTS, action="append")
    arguments = parser.parse_args()
    return show(measure(arguments.detect_secrets, arguments.only or PARTS))


if __name__ == "__main__":
    sys.exit(main())
