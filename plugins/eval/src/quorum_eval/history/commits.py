"""A repository's commits. Every query here only reads."""

import bisect
import datetime
import os
import re
from pathlib import Path

import attrs

from quorum_core import QuorumError, run_git
from quorum_eval.history import messages
from quorum_eval.places import Place

_PLAIN_DIFF = ("diff-tree", "-r", "--no-renames", "--no-ext-diff", "--no-textconv")
_ADDED_LINES = re.compile(rb"^@@ -\S+ \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
_BLAMED_LINE = re.compile(rb"^([0-9a-f]{40,64}) \d+ (\d+)(?: \d+)?$", re.MULTILINE)


@attrs.frozen(kw_only=True)
class Commit:
    hash: str
    parents: tuple[str, ...]
    """Empty for the first commit, and at the edge of a shallow clone."""
    date: datetime.date
    message: str

    @property
    def subject(self) -> str:
        return messages.subject_of(self.message)


class CommitLog:
    """The commits that lead to HEAD, the newest first."""

    def __init__(self, root: Path) -> None:
        self.root = root
        _refuse_partial_clone(root)
        self.commits = {commit.hash: commit for commit in _read_log(root, "HEAD")}
        self._sorted_hashes = sorted(self.commits)
        self._by_number: dict[str, Commit] = {}
        self._by_subject: dict[str, list[Commit]] = {}
        for commit in self.commits.values():
            # A number can recur, as after a cherry-pick. The oldest commit keeps it.
            if number := messages.own_number(commit.message):
                self._by_number[number] = commit
            self._by_subject.setdefault(commit.subject, []).append(commit)

    def find(self, reference: str) -> Commit | None:
        """Return the commit of a pull request's number, or the only one whose hash starts so."""
        if reference.startswith("#"):
            return self._by_number.get(reference)
        start = bisect.bisect_left(self._sorted_hashes, reference)
        found = [h for h in self._sorted_hashes[start : start + 2] if h.startswith(reference)]
        return self.commits[found[0]] if len(found) == 1 else None

    def with_subject(self, subject: str) -> Commit | None:
        found = self._by_subject.get(subject, [])
        return found[0] if len(found) == 1 else None

    def main_line(self) -> list[Commit]:
        """Return the commits as they landed on this branch: a merge stands for all it brought."""
        line = [next(iter(self.commits.values()))]
        while line[-1].parents:
            line.append(self.commits[line[-1].parents[0]])
        return line

    def precedes(self, earlier: Commit, later: Commit) -> bool:
        if earlier == later:
            return False
        return not run_git(self.root, "rev-list", "-1", earlier.hash, f"^{later.hash}", "--")

    @property
    def is_shallow(self) -> bool:
        return run_git(self.root, "rev-parse", "--is-shallow-repository").strip() == b"true"


def _refuse_partial_clone(root: Path) -> None:
    """Git would download the old files one by one, and write them into the user's clone."""
    settings = run_git(root, "config", "--list")
    if re.search(rb"^remote\..*\.promisor=true$", settings, re.MULTILINE):
        raise QuorumError(
            "This is a partial clone, which lacks the old files. Clone again without --filter."
        )


def read_commit(root: Path, revision: str) -> Commit:
    return _read_log(root, "-1", "--end-of-options", f"{revision}^{{commit}}")[0]


def _read_log(root: Path, *arguments: str) -> list[Commit]:
    options = ("-z", "--date-order", "--no-show-signature", "--encoding=UTF-8")
    try:
        output = run_git(root, "log", *options, "--format=%H%n%P%n%cs%n%B", *arguments, "--")
    except QuorumError as error:
        raise QuorumError(f"Cannot read the history of {root}. {error}") from error
    commits = []
    for entry in output.decode(errors="replace").split("\0")[:-1]:
        name, parents, date, message = entry.split("\n", 3)
        commit = Commit(
            hash=name,
            parents=tuple(parents.split()),
            date=datetime.date.fromisoformat(date),
            message=message.replace("\r\n", "\n").strip(),
        )
        commits.append(commit)
    return commits


def changed_lines(root: Path, commit: Commit) -> dict[str, int]:
    """Return how many lines the commit adds and removes in each text file."""
    output = run_git(root, *_PLAIN_DIFF, "-z", "--numstat", commit.parents[0], commit.hash)
    counts = {}
    for row in os.fsdecode(output).split("\0")[:-1]:
        added, removed, path = row.split("\t", 2)
        if added.isdigit() and int(added) + int(removed):
            counts[path] = int(added) + int(removed)
    return counts


def last_seen(
    root: Path, commit: Commit, path: str, until: str, *, main_line: bool
) -> dict[str, list[Place]]:
    """Return the lines that `commit` added to a file, by the last commit to have them."""
    diff = run_git(root, *_PLAIN_DIFF, "-p", "-U0", commit.parents[0], commit.hash, "--", path)
    ranges = []
    for start, count in _ADDED_LINES.findall(diff):
        if count != b"0":
            ranges.append(f"-L{int(start)},+{int(count or 1)}")
    if not ranges or commit.hash == until:
        return {}
    # The user's `blame.ignoreRevsFile` may name a file that does not exist.
    options = ["--reverse", "--porcelain", "--no-textconv", "--no-ignore-revs-file", *ranges]
    if main_line:
        options.append("--first-parent")
    output = run_git(root, "blame", *options, f"{commit.hash}..{until}", "--", path)
    places: dict[str, list[Place]] = {}
    for name, number in _BLAMED_LINE.findall(output):
        line, runs = int(number), places.setdefault(name.decode(), [])
        if runs and runs[-1].end_line == line - 1:
            runs[-1] = attrs.evolve(runs[-1], end_line=line)
        else:
            runs.append(Place(path, line, line))
    return places
