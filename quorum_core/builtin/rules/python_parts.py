"""Compiles Python a few statements at a time, within a limit on the work.

At once, 10 MB needs over 500 MB of memory and one core. The work is estimated from the text and
not read from a clock, so that a file has the same result on every machine.
"""

import itertools
import re
import warnings
from typing import NamedTuple

from quorum_core.builtin.rules.scanning import LimitError, ascii_view
from quorum_core.screen.parallel import map_on_all_cores

_FILENAME = "<artifact>"
_ONLY_PARSE = 0x400  # ast.PyCF_ONLY_AST, without the cost of importing ast
_MAX_SIZE_AT_ONCE = 200_000
_MAX_CROWD_AT_ONCE = 5000
_PART_SIZE = 4000
# A megabyte of ordinary code is some 350,000 units. Work that one core must do alone counts twice.
_MAX_WORK = 10_500_000
_MAX_SHARED_WORK = 10_000_000
_WORTH_SHARING = 1_000_000
_MAX_SHARED_PART = 500_000
_MAX_CROWDING = 200_000
_MAX_LITERAL_MARKS = 2_000_000

# The module's docstring and its `__future__` imports must stay in the first part.
# Three words in a row are more often prose in a string than a statement.
_TOP_LEVEL = re.compile(
    r"\n(?=[A-Za-z_@])(?!else|elif|except|finally|from\W+__future__|[rRuU][\"']|\w++,? \w++,? \w)"
)
_LEFT_OPEN = re.compile(r"never closed|unterminated triple")
_COMMENT_OR_STRING = re.compile(
    r'(#.*|"""(?:[^"\\]++|\\[\s\S]|"(?!""))*+(?:""")?|"(?:[^"\\\n]++|\\.)*+"?'
    r"|'''(?:[^'\\]++|\\[\s\S]|'(?!''))*+(?:''')?|'(?:[^'\\\n]++|\\.)*+'?)"
)
_SCOPES = ("def", "lambda", "for", "class")
_SIGNS = b"!$%&)*+,-./:<=>@]^|}~"
# Each character as a letter, a blank, a sign, an opening bracket or the end of a statement.
_KINDS = bytes.maketrans(
    _SIGNS + b"([{;\t" + bytes(c for c in range(128) if chr(c).isalnum()) + b"_?",
    b"." * len(_SIGNS) + b"(((\n " + b"a" * 64,
)


class Fault(NamedTuple):
    error: SyntaxError
    statements: str
    """Whole statements, among which the error is."""


class _Part(NamedTuple):
    source: str
    work: int
    crowded: bool = False
    """So many functions or keywords in one statement that generating code would take minutes."""


def first_fault(text: str, data: bytes | None, *, is_stub: bool) -> Fault | None:
    """Give the first syntax error. `data` is the text as it is stored, if it is."""
    crowd = map(text.count, (*_SCOPES, "=", "{"))
    if len(text) > _MAX_SIZE_AT_ONCE or sum(crowd) > _MAX_CROWD_AT_ONCE:
        return _Module(text, is_stub).first_fault()
    error = _compile(text if data is None else data, is_stub)
    return Fault(error, text) if error else None


class _Module:
    def __init__(self, text: str, is_stub: bool) -> None:
        self._text, self._is_stub = text, is_stub
        self._work = 0
        self._cuts = [0]
        while cut := _TOP_LEVEL.search(text, self._cuts[-1] + _PART_SIZE):
            self._cuts.append(cut.end())
        self._cuts.append(len(text))

    def first_fault(self) -> Fault | None:
        sound, count = self._sound_parts(), len(self._cuts) - 1
        first, width, previous = 0, 1, None
        while first < count:
            if first in sound:
                first += 1
                continue
            last = min(first + width, count)
            part = self._part(first, last)
            self._spend(2 * part.work, first)
            error = self._compile(part)
            if error is None:
                first, width, previous = last, 1, None
            elif last == count or (str(error) == previous and not _LEFT_OPEN.search(error.msg)):
                return Fault(_moved(error, max(0, self._lines_before(first) - 1)), part.source)
            else:
                # The cut may be the cause, in which case more text changes the error.
                width, previous = 2 * width, str(error)
        return None

    def _sound_parts(self) -> set[int]:
        """Try the parts on all cores. One that starts inside a statement is never asked for."""
        parts: dict[int, _Part] = {}
        for number, (start, end) in enumerate(itertools.pairwise(self._cuts)):
            if end - start > _MAX_SHARED_PART:
                continue
            part = self._part(number, number + 1)
            if self._work + part.work > _MAX_SHARED_WORK:
                break
            self._work += part.work
            parts[number] = part

        def compiles(number: int) -> bool:
            return self._compile(parts[number]) is None

        numbers = list(parts)
        if self._work < _WORTH_SHARING:
            return set(filter(compiles, numbers))
        return set(itertools.compress(numbers, map_on_all_cores(compiles, numbers)))

    def _part(self, first: int, last: int) -> _Part:
        # A statement in front makes a late `__future__` import the error that it is.
        lead = "pass\n" if first else ""
        return _weighed(lead + self._text[self._cuts[first] : self._cuts[last]])

    def _lines_before(self, number: int) -> int:
        return self._text.count("\n", 0, self._cuts[number])

    def _spend(self, work: int, number: int) -> None:
        self._work += work
        if self._work > _MAX_WORK:
            raise LimitError(f"too much code to check from line {self._lines_before(number) + 1:,}")

    def _compile(self, part: _Part) -> SyntaxError | None:
        return _compile(part.source, self._is_stub, part.crowded)


def _moved(error: SyntaxError, lines: int) -> SyntaxError:
    error.lineno = (error.lineno or 1) + lines
    error.msg = re.sub(r"(?<= line )\d+", lambda number: str(int(number[0]) + lines), error.msg)
    return error


def _weighed(source: str) -> _Part:
    if sum(map(source.count, "#\"'")) > _MAX_LITERAL_MARKS:
        return _Part(source, _MAX_WORK)
    pieces, work = _COMMENT_OR_STRING.split(source), 0
    for index in range(1, len(pieces), 2):
        literal = pieces[index]
        if "{" in literal and "f" in pieces[index - 1][-2:].lower():
            fields = literal.count("{")
            work += 16 * fields + fields**2 // 200 + len(literal)
        pieces[index] = "" if literal[0] == "#" else " a"
    code = "".join(pieces)
    kinds = b"." + ascii_view(code).translate(_KINDS)
    words = sum(map(kinds.count, (b" a", b".a", b"(a", b"\na")))
    statements = sum(map(kinds.replace(b" ", b"").count, (b"a\n", b".\n")))
    work += 3 * words + 5 * (statements + kinds.count(b"(")) + kinds.count(b".")
    # The compiler compares each function, and each keyword of a call, with those before it.
    crowding = max(0, sum(map(code.count, _SCOPES)) - 150) ** 2 // 5 + code.count("=") ** 2 // 100
    if crowding > _MAX_CROWDING:
        return _Part(source, work, crowded=True)
    return _Part(source, work + crowding)


def _compile(source: bytes | str, is_stub: bool, crowded: bool = False) -> SyntaxError | None:
    # A filter for this one name, because `catch_warnings` is not safe among threads.
    warnings.filterwarnings("ignore", module=_FILENAME)
    try:
        if is_stub:  # it is never run, so only its grammar counts
            compile(source, _FILENAME, "exec", _ONLY_PARSE, dont_inherit=True)
        elif crowded and isinstance(source, str):
            import symtable

            symtable.symtable(source, _FILENAME, "exec")
        else:
            compile(source, _FILENAME, "exec", dont_inherit=True, optimize=0)
    except SyntaxError as error:
        return error
    except ValueError:
        return SyntaxError("the source cannot be decoded")
    return None
