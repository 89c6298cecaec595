"""Searching large texts quickly, and turning offsets into line numbers."""

import functools
import itertools
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

import re2

from quorum_core.artifact import Artifact
from quorum_core.checks import Hit
from quorum_core.errors import QuorumError

T = TypeVar("T")

MAX_HITS = 5000
"""Hits at which a rule stops, unless it masks: millions would cost seconds and tell no more."""

MAX_PLACES = 30_000
"""Matches of one pattern that PS-001, PS-003, PS-008 and PS-009 look at."""

_MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdown", ".mkd", ".mdx")


class LimitError(QuorumError):
    """A rule ran out of work before it could say PASS or FAIL. It counts as a rule that failed.

    Work is bounded by counts and not by a clock, so that a file has the same result on every
    machine. The rule gives SKIP and a warning, and a syntax rule makes the run DEGRADED. Split such
    a file, or put it under `exclude`.
    """


def at_most(limit: int, items: Iterable[T], what: str) -> Iterator[T]:
    rest = iter(items)
    yield from itertools.islice(rest, limit)
    for _ in rest:
        raise LimitError(f"over {limit:,} {what}")


def first_found(found: Iterable[T]) -> list[T]:
    """Return the first `MAX_HITS`. A limit does not matter once something has been found."""
    items: list[T] = []
    try:
        for item in itertools.islice(found, MAX_HITS):
            items.append(item)
    except LimitError:
        if not items:
            raise
    return items


class Locator:
    """An RE2 expression: linear on any text, and far faster than `re` at passing over the rest."""

    def __init__(self, source: str) -> None:
        self.source = source

    @functools.cached_property
    def _compiled(self) -> Any:
        options = re2.Options()
        options.encoding = re2.Options.Encoding.LATIN1
        options.never_capture = True
        options.log_errors = False
        options.max_mem = 64 << 20
        return re2.compile(self.source.encode(), options)

    def spans(self, view: bytes) -> Iterator[tuple[int, int]]:
        """Return the start and end of each match in an `ascii_view`."""
        matches = at_most(MAX_PLACES, self._compiled.finditer(view), "places to look at")
        return (found.span() for found in matches)

    def first(self, view: bytes, position: int) -> tuple[int, int] | None:
        found = self._compiled.search(view, position)
        return found.span() if found else None


def ascii_view(text: str) -> bytes:
    """Return one byte for each character, `?` outside ASCII, so that offsets are the text's own."""
    return text.encode("ascii", "replace")


class LineCounter:
    """Gives line numbers without an index, which is cheap when offsets come in order."""

    def __init__(self, text: str) -> None:
        self._text, self._offset, self._line = text, 0, 1

    def at(self, offset: int) -> int:
        if offset >= self._offset:
            self._line += self._text.count("\n", self._offset, offset)
        else:
            self._line -= self._text.count("\n", offset, self._offset)
        self._offset = offset
        return self._line


def hits_at(text: str, places: Iterable[tuple[int, str]]) -> list[Hit]:
    """Turn offsets and their messages into hits, one for each line and message."""
    lines = LineCounter(text)
    ordered = sorted(first_found(places))
    distinct = dict.fromkeys((lines.at(offset), message) for offset, message in ordered)
    return [Hit(line, message) for line, message in distinct]


def line_before(text: str, offset: int, most: int = 200) -> str:
    """Return what precedes `offset` on its line. The bound keeps long lines from costing more."""
    return text[max(0, offset - most) : offset].rpartition("\n")[2]


def line_of(artifact: Artifact, number: int) -> str:
    """Return a line by its number. Parsers also report lines past the end, which are empty."""
    return artifact.lines[number - 1] if 1 <= number <= len(artifact.lines) else ""


def within_file(artifact: Artifact, line: int) -> int:
    return max(1, min(line, len(artifact.lines)))


def is_markdown(path: str) -> bool:
    return path.lower().endswith(_MARKDOWN_SUFFIXES)


def encoding_fault(artifact: Artifact, message: str) -> Hit | None:
    """Return a hit at the first byte that is not UTF-8, if the file is in no Unicode encoding."""
    if artifact.encoding.startswith(("utf-16", "utf-32")):
        return None
    try:
        artifact.data.decode()
    except UnicodeDecodeError as error:
        return Hit(len(artifact.data[: error.start + 1].splitlines()), message)
    return None
