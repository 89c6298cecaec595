"""Checking a model's replacements, and finding their place in the real text."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import attrs

from quorum_fix.errors import LeftToUserError, UnusableError

TOUCHES_SECRET = "it touches a masked credential, which is left to you"

_MASK = "__REDACTED__"
_MOST_OCCURRENCES = 10_000
_IGNORE_COMMENT = re.compile(
    r"(?:quorum:\s*ignore|\bno(?:qa|sec|lint|sonar|semgrep)\b|shellcheck\s+disable"
    r"|\b(?:type|pyright):\s*ignore|\b(?:pylint|rubocop):\s*disable|\bruff:\s*(?:disable|ignore)"
    r"|(?:eslint|markdownlint|yamllint)[- ]disable|@ts-(?:ignore|nocheck|expect-error)"
    r"|SuppressMessage|SuppressWarnings|#!?\[allow\(|gitleaks:allow).*",
    re.IGNORECASE,
)


@attrs.frozen(order=True)
class Edit:
    """Puts `new` in the place of `text[start:end]`."""

    start: int
    end: int
    new: str


def secret_lines(text: str, masked: str) -> set[int]:
    """Return the indexes of the lines of which a model may not see everything."""
    pairs = zip(text.split("\n"), masked.split("\n"), strict=True)
    return {index for index, (real, shown) in enumerate(pairs) if real != shown}


def locate(replacement: dict[str, Any], text: str, masked: str) -> Edit:
    old, new = replacement.get("old"), replacement.get("new")
    if not isinstance(old, str) or not isinstance(new, str) or not old.strip():
        raise UnusableError("a replacement needs text in both `old` and `new`")
    old, new = (re.sub(r"\r\n?", "\n", part) for part in (old, new))
    if old == new:
        raise UnusableError("the replacement changes nothing")
    start = _occurrence(old, masked, replacement.get("line"))
    first = masked.count("\n", 0, start)
    touched = range(first, first + old[:-1].count("\n") + 1)
    if secret_lines(text, masked).intersection(touched) or new.count(_MASK) > old.count(_MASK):
        raise LeftToUserError(TOUCHES_SECRET)
    # A mask further up is not as long as what it hides.
    column = start - masked.rfind("\n", 0, start) - 1
    start = sum(len(line) + 1 for line in text.split("\n")[:first]) + column
    return Edit(start, start + len(old), new)


def _occurrence(old: str, text: str, line: object) -> int:
    if text.count(old) > _MOST_OCCURRENCES:
        raise UnusableError("`old` is too short to tell which place is meant")
    starts = [found.start() for found in re.finditer(f"(?={re.escape(old)})", text)]
    if not starts:
        raise UnusableError("`old` is not in the file, character for character")
    if len(starts) > 1:
        starts = [start for start in starts if text.count("\n", 0, start) + 1 == line]
    if len(starts) != 1:
        raise UnusableError("`old` occurs several times, and `line` does not tell which is meant")
    return starts[0]


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """Make all edits at once. Two findings may ask for the same edit."""
    pieces, position = [], 0
    for edit in sorted(set(edits)):
        if edit.start < position:
            raise UnusableError("the replacement overlaps another")
        pieces += [text[position : edit.start], edit.new]
        position = edit.end
    return "".join([*pieces, text[position:]])


def check_is_a_repair(text: str, edits: Sequence[Edit]) -> None:
    """Refuse the ways of making a finding vanish that fix nothing."""
    edited = apply_edits(text, edits)
    if not edited.strip():
        raise UnusableError("emptying the file is no fix")
    if Counter(_IGNORE_COMMENT.findall(edited)) - Counter(_IGNORE_COMMENT.findall(text)):
        raise UnusableError("adding an ignore comment is no fix")
