"""One changed file as a critic sees it: its added and removed lines among their neighbours."""

import json
from collections.abc import Iterable, Sequence
from functools import cached_property

import attrs

from quorum_core.repo.changes import ChangedFile
from quorum_core.repo.diff import FileDiff
from quorum_core.reviewing.base64_runs import OMISSION
from quorum_core.reviewing.change.scopes import Scope, scopes_by_line, whole_definition
from quorum_core.reviewing.source import Source
from quorum_core.reviewing.splitting import split
from quorum_core.task import token_ceiling

CONTEXT_LINES = 20
"""Unchanged lines on each side of an edit. The whole function is shown where that is cheap."""
GAP = "..."

_SHORT_FILE_LINES = 150
"""Short lines up to which a changed file is shown whole."""
_SHORT_FILE_TOKENS = 1_500
_WIDEST_CONTEXT = 400
_MOST_OUTER_LINES = 6


@attrs.frozen
class ListingPart:
    """A file's whole listing or, of a very large one, a piece."""

    listing: "FileListing"
    text: str
    is_partial: bool = False

    @cached_property
    def tokens(self) -> int:
        return token_ceiling(self.text)


class FileListing:
    def __init__(self, file: ChangedFile, source: Source) -> None:
        self.file, self.source = file, source
        self.diff = source.change or FileDiff()

    @cached_property
    def summary(self) -> str:
        """The file's path, what happened to it, and how many lines it gained and lost."""
        file = self.file
        facts: list[str] = [file.action]
        if file.action == "renamed":
            facts = [f"renamed from {quoted(file.old_path or '')}"]
        elif self.diff.removals and not self.source.lines and file.action != "deleted":
            facts = ["emptied"]
        if file.modes:
            facts.append("mode {} to {}".format(*file.modes))
        facts.append(f"+{len(self.diff.lines)} -{len(self.diff.removals)}")
        return f"{quoted(file.path)} ({', '.join(facts)})"

    @cached_property
    def _innermost_scopes(self) -> list[Scope]:
        """The scopes that hold the first and the last line of each hunk."""
        if len(self.diff.lines) == len(self.source.lines):
            return []
        by_line = scopes_by_line(self.source.path, self.source.lines)
        found = []
        for hunk in self.diff.hunks:
            # A removal lies between two lines, and belongs to the scope of the one above.
            first = hunk.start if hunk.added else hunk.start - 1
            for number in (first, hunk.start + len(hunk.added) - 1):
                found.append(by_line[number - 1] if number > 0 else None)
        return [scope for scope in found if scope]

    @cached_property
    def required_lines(self) -> frozenset[int]:
        """The changed lines, their neighbours, and the first line of each scope around them."""
        lines = self.source.shown
        is_short = len(lines) <= _SHORT_FILE_LINES and token_ceiling(*lines) <= _SHORT_FILE_TOKENS
        if is_short and self.diff.hunks:
            return frozenset(range(1, len(lines) + 1))
        numbers: set[int] = set()
        for hunk in self.diff.hunks:
            after = min(hunk.start + len(hunk.added) + CONTEXT_LINES, len(lines) + 1)
            numbers.update(range(max(1, hunk.start - CONTEXT_LINES), after))
        for scope in self._innermost_scopes:
            starts = [outer.start for outer in scope.outwards()]
            numbers.update(starts[-_MOST_OUTER_LINES:], [whole_definition(scope).start])
        return frozenset(numbers)

    def definitions(self) -> list[range]:
        """Return the lines of each function, class or section that has a change in it."""
        whole = map(whole_definition, self._innermost_scopes)
        return list(dict.fromkeys(range(scope.start, scope.end + 1) for scope in whole))

    def cost(self, numbers: Iterable[int]) -> int:
        return token_ceiling(*(f"{number}|{self._context(number)}\n" for number in numbers))

    def parts(self, budget: int, further_lines: Iterable[int] = ()) -> list[ListingPart]:
        """Return the listing in as many parts as `budget` calls for."""
        rows = self._rows(self.required_lines.union(further_lines))
        whole = self._part(rows)
        if whole.tokens <= budget:
            return [whole]
        room = max(budget - token_ceiling(self.summary) - 20, budget // 2)
        pieces = split([text for _, text in rows], room)
        parts = []
        for count, part in enumerate(pieces, start=1):
            part_rows = [(rows[index - 1][0], text) for index, text in part]
            parts.append(self._part(part_rows, f", part {count} of {len(pieces)}"))
        return parts

    def _part(self, rows: Sequence[tuple[str, str]], part: str = "") -> ListingPart:
        lines = [f"File {self.summary}{part}", *(margin + text for margin, text in rows)]
        return ListingPart(self, "\n".join(lines), is_partial=bool(part))

    def _rows(self, numbers: frozenset[int]) -> list[tuple[str, str]]:
        """Return each row's margin and text. Removed lines stand above what took their place."""
        removed: dict[int, list[tuple[str, str]]] = {}
        if before := self.source.before:
            for old_number, place in self.diff.removals.items():
                row = f"{old_number}-|", before.shown[old_number - 1]
                removed.setdefault(place, []).append(row)

        rows: list[tuple[str, str]] = []
        previous, last = 0, len(self.source.lines)
        for number in sorted(numbers):
            if number > previous + 1:
                rows.append((GAP, ""))
            rows += removed.get(number, ())
            if number in self.diff.lines:
                rows.append((f"{number}+|", self.source.shown[number - 1]))
            else:
                rows.append((f"{number}|", self._context(number)))
            previous = number
        if rows and previous < last:
            rows.append((GAP, ""))
        return rows + removed.get(last + 1, [])

    def _context(self, number: int) -> str:
        """An unchanged line may be cut short, at a space so that the rest can still be quoted."""
        line = self.source.shown[number - 1]
        if len(line) <= _WIDEST_CONTEXT:
            return line
        start = line[:_WIDEST_CONTEXT]
        return f"{start.rpartition(' ')[0] or start} {OMISSION}"


def quoted(path: str) -> str:
    return json.dumps(path, ensure_ascii=False)
