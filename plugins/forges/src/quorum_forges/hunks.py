"""Reading a unified diff, and finding the lines of it on which a thread can hang."""

import codecs
import re
from collections.abc import Iterable

import attrs

from quorum_core import Finding
from quorum_forges.hosts.forge import FilePatch, Spot

_HUNK_HEADER = re.compile(r"@@ -(\d{1,9})(?:,\d+)? \+(\d{1,9})(?:,\d+)? @@")


@attrs.frozen
class DiffRow:
    old_line: int | None
    new_line: int | None
    text: str


def read_hunks(text: str) -> list[list[DiffRow]]:
    hunks: list[list[DiffRow]] = []
    old = new = 0
    for line in text.split("\n"):
        if header := _HUNK_HEADER.match(line):
            old, new = int(header[1]), int(header[2])
            hunks.append([])
        elif hunks and line.startswith((" ", "+", "-")):
            is_old, is_new = line[0] != "+", line[0] != "-"
            hunks[-1].append(DiffRow(old if is_old else None, new if is_new else None, line[1:]))
            old += is_old
            new += is_new
    return hunks


def split_diff(diff: str) -> list[FilePatch]:
    """Split Git's diff of many files."""
    patches = []
    for section in re.split(r"(?m)^diff --git ", diff):
        if names := re.search(r"(?m)^--- (.+)\n\+\+\+ (.+)\n", section):
            old_path, path = _path_in(names[1]), _path_in(names[2])
            hunks = section[names.end() :]
            patches.append(FilePatch(path=path or old_path, old_path=old_path or path, hunks=hunks))
    return patches


def _path_in(name: str) -> str:
    name = name.removesuffix("\t")
    if name.startswith('"'):
        name = codecs.escape_decode(name[1:-1].encode())[0].decode(errors="replace")
    return "" if name == "/dev/null" else name[len("a/") :]


class ShownDiff:
    """The lines that the host shows."""

    def __init__(self, patches: Iterable[FilePatch]) -> None:
        self._patches = {patch.path: patch for patch in patches}
        self._parsed: dict[str, list[list[DiffRow]]] = {}

    def spot_for(self, finding: Finding) -> Spot | None:
        if finding.side == "base" and finding.base_line:
            last = finding.base_line + finding.evidence_result.count("\n")
            return self._removed(finding.path, range(finding.base_line, last + 1))
        return self.spot_within(finding.path, range(finding.line, finding.end_line + 1))

    def spot_within(self, path: str, lines: range) -> Spot | None:
        """Return those of the new version's `lines` that stand in the first hunk with any."""
        for hunk in self._hunks(path):
            if rows := [row for row in hunk if row.new_line and row.new_line in lines]:
                return self._spot(path, rows[-1], lines_above=len(rows) - 1)
        return None

    def _removed(self, path: str, lines: range) -> Spot | None:
        for hunk in self._hunks(path):
            for row in hunk:
                if row.new_line is None and row.old_line and row.old_line in lines:
                    return self._spot(path, row, lines_above=0)
        return None

    def _hunks(self, path: str) -> list[list[DiffRow]]:
        if path in self._patches and path not in self._parsed:
            self._parsed[path] = read_hunks(self._patches[path].hunks)
        return self._parsed.get(path, [])

    def _spot(self, path: str, row: DiffRow, lines_above: int) -> Spot:
        return Spot(
            path=path,
            old_path=self._patches[path].old_path,
            old_line=row.old_line,
            new_line=row.new_line,
            lines_above=lines_above,
        )
