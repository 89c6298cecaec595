"""Replacing credentials in text without moving a line."""

import itertools
import sys
from collections.abc import Collection, Iterable, Iterator
from typing import Literal

from quorum_core.keys import MASK

Span = tuple[int, int]

# Shorter values also occur by chance, and masking them everywhere would garble the file.
_MIN_REPEATED_LENGTH = 6
_MAX_SOUGHT_SINGLY = 24
# What stands around the lines of a key. It stays, so that masked code and diffs still parse.
_LEFT_MARGIN = " \t\r\"'`#>+-"
_RIGHT_MARGIN = " \t\r\"'`,+"


class Masking:
    """Masks the given spans of a text, and every other place where their content stands."""

    def __init__(self, text: str, spans: Iterable[Span]) -> None:
        pieces = [piece for start, end in set(spans) for piece in _by_line(text, start, end)]
        values = {text[start:end] for start, end in pieces if end - start >= _MIN_REPEATED_LENGTH}
        self._values: Collection[str] = values
        self._indexes: list[_Index] = []
        if len(values) > _MAX_SOUGHT_SINGLY:
            long = {value for value in values if len(value) >= 15}
            self._values = ()
            self._indexes = [_Index(long, "Q", stride=8), _Index(values - long, "I", stride=2)]
        self.text = _replace(text, [*pieces, *self._repeats(text)])

    def scrub(self, text: str) -> str:
        """Mask the same credentials in another text, such as a rule's message."""
        return _replace(text, self._repeats(text))

    def _repeats(self, text: str) -> Iterator[Span]:
        for value in self._values:
            start = text.find(value)
            while start >= 0:
                yield start, start + len(value)
                start = text.find(value, start + len(value))
        for index in self._indexes:
            yield from index.find(text)


class _Index:
    """Finds thousands of values in one pass, where a search for each would take minutes.

    It reads a machine word at every `stride`-th character of the text. Each value is long enough
    to cover one of those wherever it stands, so its first `stride` words are all that is kept.
    """

    def __init__(self, values: set[str], word_type: Literal["Q", "I"], stride: int) -> None:
        self._values, self._word_type, self._stride = values, word_type, stride
        self._width = 8 if word_type == "Q" else 4
        # A word, to where it stands in the values and how long those are.
        self._places: dict[int, tuple[Span, ...]] = {}
        for value in values:
            head = _bytes(value[: stride + self._width])
            for offset in range(stride):
                word = int.from_bytes(head[offset : offset + self._width], sys.byteorder)
                known = self._places.get(word, ())
                if (offset, len(value)) not in known:
                    self._places[word] = (*known, (offset, len(value)))

    def find(self, text: str) -> Iterator[Span]:
        data = _bytes(text) if self._values else b""
        for shift in range(0, self._width, self._stride):
            rest = memoryview(data)[shift:]
            words = rest[: len(rest) - len(rest) % self._width].cast(self._word_type)
            known = map(self._places.__contains__, words)
            for number in itertools.compress(itertools.count(), known):
                for offset, length in self._places[words[number]]:
                    start = shift + number * self._width - offset
                    if start >= 0 and (value := text[start : start + length]) in self._values:
                        yield start, start + len(value)


def _bytes(text: str) -> bytes:
    return text.encode("latin-1", "replace")


def _by_line(text: str, start: int, end: int) -> Iterator[Span]:
    """Split a span at line ends, leaving out blank lines and the margins next to the splits."""
    lines = text[start:end].split("\n")
    for number, line in enumerate(lines, start=1):
        inner = line.lstrip(_LEFT_MARGIN) if number > 1 else line.lstrip()
        first = start + len(line) - len(inner)
        if number < len(lines):
            inner = inner.rstrip(_RIGHT_MARGIN).removesuffix("\\n")
        if inner := inner.rstrip():
            yield first, first + len(inner)
        start += len(line) + 1


def _replace(text: str, spans: Iterable[Span]) -> str:
    pieces, position = [], 0
    for start, end in sorted(spans):
        if start >= position:
            pieces += [text[position:start], MASK]
        position = max(position, end)
    return "".join([*pieces, text[position:]])
