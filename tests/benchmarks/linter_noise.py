"""Count what the linters report on code that is taken to be sound, as rows for docs/performance.md.

python tests/benchmarks/linter_noise.py FOLDER...

Each file goes to its critic alone. Links, and folders of tests or of other packages, are left out.
"""

import os
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from quorum_core import Artifact, QuorumError, Rubric, Skip
from quorum_linters.ruff_critic import RuffCritic
from quorum_linters.shellcheck_critic import ShellCheckCritic

LEFT_OUT = {"test", "tests", "idle_test", "site-packages", "__pycache__"}
COLUMNS = ("files", "lines", "CRITICAL", "HIGH", "MEDIUM", "LOW", "blocked")


def sources(folder: Path) -> Iterator[Artifact]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(set(folders) - LEFT_OUT)
        for file in (Path(parent, name) for name in sorted(names)):
            if file.is_symlink() or not os.access(file, os.R_OK):
                continue
            with file.open("rb") as stream:
                is_script = stream.read(2) == b"#!"
            if is_script or file.suffix in (".py", ".sh", ".bash"):
                yield Artifact.from_bytes(str(file.relative_to(folder)), file.read_bytes())


def main() -> None:
    critics = {"Python": RuffCritic(), "shell": ShellCheckCritic()}
    for folder in sys.argv[1:]:
        totals = {language: Counter[str]() for language in critics}
        for artifact in sources(Path(folder)):
            for language, critic in critics.items():
                try:
                    claims = critic.review(artifact, Rubric(name="any", criteria=()))
                except QuorumError as error:
                    print(f"failed: {artifact.path}: {error}")
                    continue
                if isinstance(claims, Skip):
                    continue
                counts = Counter(str(claim.severity) for claim in claims)
                if counts["CRITICAL"] or counts["HIGH"] >= 3:
                    counts["blocked"] = 1
                    print(f"blocked: {artifact.path}")
                totals[language].update(counts, files=1, lines=len(artifact.lines))
        for language, counts in totals.items():
            if counts:
                print(f"| {folder}, {language} |", *(f"{counts[name]:,} |" for name in COLUMNS))


if __name__ == "__main__":
    main()
