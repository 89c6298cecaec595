"""Finds the commits that a later one names as a cause, and controls to go with them."""

import contextlib
import datetime
import functools
import itertools
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath

import attrs

from quorum_core import QuorumError, one_line
from quorum_eval.history import messages
from quorum_eval.history.cases import HistoryCase
from quorum_eval.history.commits import Commit, CommitLog, changed_lines, last_seen

DEFAULT_LIMIT = 20

_NEIGHBOURS = 40
_MOST_FILES_OF_A_CONTROL = 50
_MOST_PLACES = 20
_MOST_DEFECT_CHARACTERS = 4000
# What Git and the forges write into a revert, and trailers that name people.
_BOILERPLATE = re.compile(
    r'^(?:Revert ".*|This reverts commit .*|changes made to \w+\.|Reverts \S+#\d+'
    r"|Merge pull request .*|[\w-]+-by: .*)$",
    re.MULTILINE | re.IGNORECASE,
)


@attrs.frozen
class Mined:
    cases: tuple[HistoryCase, ...]
    notes: tuple[str, ...] = ()


def mine(root: Path, since: datetime.date | None, limit: int) -> Mined:
    """Return the `limit` newest regressions, and a control for every second one."""
    log = CommitLog(root)
    fixes, unknown = _fixes_by_cause(log)
    notes = []
    if unknown:
        notes.append(
            f"Named as a cause, but not in this history: {len(unknown)}, such as {unknown[0]}."
        )
    if log.is_shallow:
        notes.append("This clone is shallow. To search all of it, run: git fetch --unshallow")

    recent = [c for c in log.commits.values() if c.parents and c.date >= (since or c.date)]
    culprits = [commit for commit in recent if commit.hash in fixes]
    if not culprits:
        period = f" since {since}" if since else ""
        raise QuorumError(
            f"No later commit names a commit{period} as the cause of a defect, as in "
            '"Fixes: HASH", "regression from #12" or a revert. '
            f"You can list commits yourself, with --cases FILE. {' '.join(notes)}".strip()
        )
    if len(culprits) > limit:
        notes.append(f"These are the newest {limit} of {len(culprits)} regressions (see --limit).")
    culprits = culprits[:limit]

    controls = ControlFinder(log, recent, fixes).find(culprits[::2])
    if len(controls) < len(culprits[::2]):
        notes.append(f"Only {len(controls)} of {len(culprits[::2])} controls could be found.")
    cases = [_regression(root, culprit, fixes[culprit.hash]) for culprit in culprits]
    cases += [HistoryCase(commit=c.hash, kind="control", subject=c.subject) for c in controls]
    return Mined(tuple(cases), tuple(notes))


def _fixes_by_cause(log: CommitLog) -> tuple[dict[str, list[Commit]], list[str]]:
    """Map each cause to the commits that name it, oldest first. Also list what was not found."""
    fixes: dict[str, list[Commit]] = {}
    unknown: dict[str, None] = {}
    for fix in reversed(log.commits.values()):
        reverted, blamed = messages.reverted(fix.message), messages.blamed(fix.message)
        causes = [cause for cause in map(log.find, reverted) if cause]
        # After a rebase or a squash, the hash in a revert is gone, and the subject is left.
        subject = messages.reverted_subject(fix.message)
        if not causes and subject and (by_subject := log.with_subject(subject)):
            causes, reverted = [by_subject], []
        # To revert a revert is to bring a change back.
        causes = [cause for cause in causes if not _is_revert(cause)]
        causes += [cause for cause in map(log.find, blamed) if cause]
        unknown.update(dict.fromkeys(name for name in reverted + blamed if not log.find(name)))
        for cause in dict.fromkeys(causes):
            if log.precedes(cause, fix):
                fixes.setdefault(cause.hash, []).append(fix)
    return fixes, list(unknown)


def _is_revert(commit: Commit) -> bool:
    return commit.subject.lower().startswith("revert")


def _readable_change(root: Path, commit: Commit) -> dict[str, int]:
    """One commit with a missing object does not end the search. A review of it says what lacks."""
    try:
        return changed_lines(root, commit)
    except QuorumError:
        return {}


def _regression(root: Path, culprit: Commit, fixes: Sequence[Commit]) -> HistoryCase:
    """The first fix that says what went wrong gives the label."""
    accounts = {fix: _BOILERPLATE.sub("", fix.message).strip() for fix in fixes}
    fix = next((fix for fix in fixes if accounts[fix]), fixes[0])
    places = []
    for path in sorted(_readable_change(root, culprit).keys() & _readable_change(root, fix).keys()):
        # The label can do without its lines.
        with contextlib.suppress(QuorumError):
            lines = last_seen(root, culprit, path, fix.hash, main_line=False)
            places += [place for parent in fix.parents for place in lines.get(parent, ())]
    return HistoryCase(
        commit=culprit.hash,
        kind="regression",
        subject=culprit.subject,
        fix=fix.hash,
        defect=one_line(messages.unwrapped(accounts[fix]), _MOST_DEFECT_CHARACTERS) or None,
        location=tuple(f"{p.path}:{p.line}-{p.end_line}" for p in places[:_MOST_PLACES]),
    )


class ControlFinder:
    """A control is a commit that no later message mentions and whose lines no later fix changed."""

    def __init__(
        self, log: CommitLog, recent: Sequence[Commit], fixes: Mapping[str, Sequence[Commit]]
    ) -> None:
        self._log = log
        self._changed = functools.cache(functools.partial(_readable_change, log.root))
        line = log.main_line()
        self._head = line[0]
        self._next = {older.hash: newer for newer, older in itertools.pairwise(line)}
        self._age = {name: age for age, name in enumerate(log.commits)}
        involved = {*fixes, *(fix.hash for named_by in fixes.values() for fix in named_by)}
        self._unfit = self._mentioned() | _merges_of(involved, line, log)
        wanted = {commit.hash for commit in recent}
        self._candidates = [c for c in line if c.hash in wanted and not _is_revert(c)]

    def find(self, culprits: Sequence[Commit]) -> list[Commit]:
        controls = []
        for culprit in culprits:
            for candidate in self._alike(culprit):
                self._unfit.add(candidate.hash)
                if self._was_left_alone(candidate):
                    controls.append(candidate)
                    break
        return controls

    def _mentioned(self) -> set[str]:
        hashes = set()
        for commit in self._log.commits.values():
            for reference in messages.mentioned(commit.message):
                named = self._log.find(reference)
                if named and self._age[named.hash] > self._age[commit.hash]:
                    hashes.add(named.hash)
        return hashes

    def _alike(self, culprit: Commit) -> Iterator[Commit]:
        """Yield its neighbours in time: first those in its language, then those of its size."""
        age = self._age[culprit.hash]
        free = [commit for commit in self._candidates if commit.hash not in self._unfit]
        free.sort(key=lambda commit: abs(self._age[commit.hash] - age))
        model = self._changed(culprit)

        def difference(commit: Commit) -> tuple[bool, float]:
            files = self._changed(commit)
            ratio = sum(files.values()) / max(1, sum(model.values()))
            return _main_extension(files) != _main_extension(model), abs(math.log(ratio))

        neighbours = free[:_NEIGHBOURS]
        fitting = [c for c in neighbours if 0 < len(self._changed(c)) <= _MOST_FILES_OF_A_CONTROL]
        yield from sorted(fitting, key=difference)

    def _was_left_alone(self, commit: Commit) -> bool:
        for path in self._changed(commit):
            try:
                holders = last_seen(self._log.root, commit, path, self._head.hash, main_line=True)
            except QuorumError:  # a submodule, or a missing object
                return False
            successors = [self._next[name] for name in holders if name in self._next]
            if any(messages.is_fix(successor.message) for successor in successors):
                return False
        return True


def _merges_of(hashes: set[str], main_line: Sequence[Commit], log: CommitLog) -> set[str]:
    """Return the commits of the main line that are one of these, or brought one with them."""
    seen: set[str] = set()
    merges = set()
    for landed in reversed(main_line):
        waiting = [landed.hash]
        while waiting:
            name = waiting.pop()
            if name not in seen:
                seen.add(name)
                waiting += log.commits[name].parents
                if name in hashes:
                    merges.add(landed.hash)
    return merges


def _main_extension(files: dict[str, int]) -> str:
    largest = max(files, key=files.__getitem__, default="")
    return PurePosixPath(largest).suffix.lower()
