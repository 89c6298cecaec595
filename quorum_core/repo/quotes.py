"""The quote check: is this text really in the file, and at which lines?

The quote check forgives layout, line numbers, enclosing quotes or fences, typographic quotes, and
an ellipsis between parts that stand in order. Every operator, number and name must match exactly.
The finding's lines come from the quote. The critic's own line number only chooses among several
occurrences.
"""

import bisect
import itertools
import re
from collections.abc import Iterator, Sequence, Set
from functools import cached_property

import attrs

NO_EVIDENCE = "no evidence provided"
TOO_SHORT = "the quote is too short to locate anything"
NOT_FOUND = "the quote is not in the artifact"

_MIN_CHARACTERS = 8
"""Characters in a quote. A shorter one counts only as a whole line or a unique expression."""
_MAX_OCCURRENCES = 50_000
_MAX_SHOWN = 2000
"""Characters of a finding's quote that are kept."""

_TYPOGRAPHIC = str.maketrans("‘’‚‛“”„‟", "''''\"\"\"\"")
# Both sides are reduced to a form in which white space survives only between two words.
_LAYOUT = re.compile(r"(?<!\w) | (?!\w)")
_LINE_NUMBER = re.compile(
    r"^[ \t]*(?:[Ll]ine |L)?\d+(?:\+|-(?=\|))?(?: ?[|:│→]|\t| {2})", re.MULTILINE
)
_FENCE = re.compile(r"(`{3,}|~{3,})(?:[\w+#.-]*[ \t]*\n)?(.*?)\s*\1", re.DOTALL)
_ELLIPSIS = re.compile(r"\[(?:\.\.\.|…)\]|\.\.\.|…")
_OPERATORS = frozenset("<>=!+-*/%&|^~")


@attrs.frozen
class Span:
    line: int
    end_line: int
    text: str
    """Text of the file: the quote if it is there to the letter, else the lines it matched."""
    offsets: tuple[int, int] | None = attrs.field(default=None, eq=False)
    """Its start and end in the file without layout, which tell apart places on one line."""

    def shares_lines(self, other: "Span") -> bool:
        return self.line <= other.end_line and other.line <= self.end_line

    def overlaps(self, other: "Span", margin: int = 0) -> bool:
        """Tell whether the quotes share text, or share a line and come within `margin`."""
        if not self.shares_lines(other):
            return False
        if self.offsets is None or other.offsets is None:
            return True
        (start, end), (other_start, other_end) = self.offsets, other.offsets
        return start < other_end + margin and other_start < end + margin


def _is_word(character: str) -> bool:
    return character.isalnum() or character == "_"


def _flatten(text: str) -> str:
    return _LAYOUT.sub("", " ".join(text.translate(_TYPOGRAPHIC).split()))


class QuoteIndex:
    """The lines of one file, ready for any number of quotes."""

    def __init__(self, lines: Sequence[str]) -> None:
        self.lines = lines

    @cached_property
    def _flat(self) -> tuple[str, list[int]]:
        """The flattened text, and the offset in it at which each line ends."""
        pieces, last = [], ""
        for line in self.lines:
            piece = _flatten(line)
            if piece:
                piece = " " + piece if _is_word(last) and _is_word(piece[0]) else piece
                last = piece[-1]
            pieces.append(piece)
        return "".join(pieces), list(itertools.accumulate(map(len, pieces)))

    def locate(
        self, quote: str, near: int | None = None, preferred: Set[int] = frozenset()
    ) -> Span | str:
        """Return the occurrence nearest to line `near`, or why `quote` is no evidence.

        An occurrence with text on a `preferred` line comes before all others.
        """
        if not quote.strip():
            return NO_EVIDENCE
        readings = list(dict.fromkeys(_readings(quote.replace("\r\n", "\n"))))
        splits = [[reading] for reading in readings]
        splits += [_ELLIPSIS.split(reading) for reading in readings if _ELLIPSIS.search(reading)]
        reason = NOT_FOUND
        for split in splits:
            parts = [part.strip() for part in split if part.strip()]
            flat = [_flatten(part) for part in parts]
            matches = self._matches(flat, near, preferred) if flat else []
            if matches and self._locates_something(flat, matches):
                return self._span(parts, matches)
            if matches or not flat:
                reason = TOO_SHORT
        return reason

    def _matches(
        self, parts: list[str], near: int | None, preferred: Set[int]
    ) -> list[tuple[int, int]]:
        """Return where each part stands, in order, for the best place at which all of them do."""
        places = [list(itertools.islice(self._find(part), _MAX_OCCURRENCES)) for part in parts]
        best: list[tuple[int, int]] = []
        best_score = None
        for start in places[0]:
            chain = [(start, start + len(parts[0]))]
            for part, starts in zip(parts[1:], places[1:], strict=True):
                index = bisect.bisect_left(starts, chain[-1][1])
                if index == len(starts):
                    return best
                chain.append((starts[index], starts[index] + len(part)))
            first, last = self._line(start), self._line(chain[-1][1] - 1)
            outside = 0 if near is None else max(first - near, near - last, 0)
            distance = 0 if near is None else abs(first - near)
            # What an ellipsis leaves out does not count, or the earliest start would always win.
            is_preferred = any(
                number in preferred
                for begin, end in (chain if preferred else ())
                for number in range(self._line(begin), self._line(end - 1) + 1)
            )
            score = (not is_preferred, outside, distance, last - first)
            if best_score is None or score < best_score:
                best, best_score = chain, score
        return best

    def _find(self, part: str) -> Iterator[int]:
        text = self._flat[0]
        start = text.find(part)
        while start >= 0:
            if not self._cuts_a_token(start) and not self._cuts_a_token(start + len(part)):
                yield start
            start = text.find(part, start + 1)

    def _cuts_a_token(self, offset: int) -> bool:
        """Tell whether an edge here would read `0xFF` as `0xF`, `1.5` as `1` or `<=` as `<`."""
        text = self._flat[0]
        if offset in (0, len(text)) or self._line(offset - 1) != self._line(offset):
            return False
        before, after = text[offset - 1], text[offset]
        if _is_word(before) and _is_word(after):
            # Chinese, Japanese and Thai have no spaces between words.
            return not (_is_unspaced(before) or _is_unspaced(after))
        around = text[max(0, offset - 2) : offset + 2]
        if "." in (before, after) and re.search(r"\d\.\d", around):
            return True
        return before in _OPERATORS and after in ("=", before)

    def _line(self, offset: int) -> int:
        return bisect.bisect_right(self._flat[1], offset) + 1

    def _locates_something(self, parts: list[str], matches: list[tuple[int, int]]) -> bool:
        # `a ... b` could be stitched together from any file.
        if len(parts) > 1 and max(map(len, parts)) < _MIN_CHARACTERS:
            return False
        longest = max(parts, key=len)
        if not any(map(_is_word, longest)):
            return False
        if len(longest.encode(errors="replace")) >= _MIN_CHARACTERS:
            return True
        is_whole_line = _flatten(self.lines[self._line(matches[0][0]) - 1]) == longest
        is_unique = len(list(itertools.islice(self._find(longest), 2))) == 1
        is_expression = len(longest) >= 5 and not longest.isalpha()
        return (is_whole_line and len(longest) >= 3) or (is_unique and is_expression)

    def _span(self, parts: list[str], matches: list[tuple[int, int]]) -> Span:
        shown = []
        for part, (start, end) in zip(parts, matches, strict=True):
            source = "\n".join(self.lines[self._line(start) - 1 : self._line(end - 1)])
            shown.append(part if part in source else _narrow(source, part))
        text = "\n...\n".join(dict.fromkeys(shown))
        start, end = matches[0][0], matches[-1][1]
        return Span(self._line(start), self._line(end - 1), text[:_MAX_SHOWN], (start, end))


def _is_unspaced(character: str) -> bool:
    return "\u0e00" <= character <= "\u0eff" or "\u2e80" <= character <= "\ud7ff"


def _narrow(source: str, part: str) -> str:
    """Return the matched lines or, where they are very long, the stretch of them that matched."""
    if len(source) <= _MAX_SHOWN:
        return source.strip()
    opening = r"\s*".join(map(re.escape, _flatten(part).replace(" ", "")[:60]))
    found = re.search(opening, source.translate(_TYPOGRAPHIC))
    start = found.start() if found else 0
    return source[start : start + len(part)]


def _readings(quote: str) -> Iterator[str]:
    """Return the quote as it is, then without each wrapping that models add."""
    quote = quote.strip()
    for _ in range(3):
        yield quote
        yield _LINE_NUMBER.sub("", quote)
        ends = quote[:1].translate(_TYPOGRAPHIC) + quote[-1:].translate(_TYPOGRAPHIC)
        if quote.startswith(("```", "~~~")) and (fenced := _FENCE.fullmatch(quote)):
            quote = fenced[2].strip()
        elif len(quote) > 2 and ends in ('""', "''", "``", "«»"):
            quote = quote[1:-1].strip()
        elif numbered := _LINE_NUMBER.match(quote):
            quote = quote[numbered.end() :].strip()
        else:
            return
    yield quote
