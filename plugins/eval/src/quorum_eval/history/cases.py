"""The cases of an evaluation on history, and the file that holds them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import attrs
import yaml

from quorum_core import QuorumError, read_document, tree_root, write_atomic
from quorum_eval.history.commits import Commit, read_commit

_MOST_CASES = 1000
_HEADING = """\
# Cases for `quorum eval --history --cases FILE`. Delete a case that is no defect.
# A judge compares each finding with `defect`, so say there what went wrong, and when.
"""


@attrs.frozen(kw_only=True)
class HistoryCase:
    """A commit to review: one that brought a defect, or a control that is not known to."""

    commit: str
    kind: Literal["regression", "control"]
    repo: str = ""
    """The folder of another clone, from the current folder. Empty for the current repository."""
    subject: str = ""
    """For the reader of the file and the report."""
    fix: str = ""
    """The commit that named this one as the cause."""
    defect: str | None = None
    """What went wrong. Without it, a regression counts only towards what is blocked."""
    location: tuple[str, ...] = ()
    """The lines of the defect, as in `src/db.py:40-42`."""

    @property
    def has_label(self) -> bool:
        return bool(self.defect and self.defect.strip())

    @property
    def root(self) -> Path:
        return tree_root(self.repo or None)


@attrs.frozen(kw_only=True)
class CasesFile:
    cases: tuple[HistoryCase, ...]


def read_cases(file: Path) -> list[HistoryCase]:
    """Return the cases with full hashes. Each must be a commit with a parent in its clone."""
    document = read_document(file)
    # The JSON of --dry-run has further keys at the top, and is a file of cases too.
    wanted = {
        key: value for key, value in document.mapping().items() if str(key).lower() == "cases"
    }
    given = document.structure(wanted, CasesFile).cases
    if not 0 < len(given) <= _MOST_CASES:
        raise document.error(["cases"], f"expected 1 to {_MOST_CASES:,} cases.")
    cases: dict[str, HistoryCase] = {}
    for index, case in enumerate(given):
        try:
            commit = _reviewable_commit(case)
        except QuorumError as error:
            raise document.error(["cases", index, "commit"], str(error)) from error
        if commit.hash in cases:
            raise document.error(["cases", index, "commit"], "an earlier case has this commit.")
        if case.kind == "control" and case.has_label:
            raise document.error(["cases", index, "defect"], "a control has no known defect.")
        subject = case.subject or commit.subject
        cases[commit.hash] = attrs.evolve(case, commit=commit.hash, subject=subject)
    return list(cases.values())


def _reviewable_commit(case: HistoryCase) -> Commit:
    commit = read_commit(case.root, case.commit.strip())
    if not commit.parents:
        raise QuorumError("this clone lacks its parent. In a shallow one: git fetch --unshallow")
    return commit


def write_cases(file: Path, cases: Sequence[HistoryCase]) -> None:
    entries = [attrs.asdict(case, filter=lambda _, value: bool(value)) for case in cases]
    document = {"format": 1, "cases": entries}
    text = yaml.safe_dump(document, sort_keys=False, allow_unicode=True, width=100)
    write_atomic(file, _HEADING + text)
