"""Comparing two versions of a file, line by line."""

import difflib
from collections.abc import Sequence
from typing import AnyStr

import attrs


@attrs.frozen
class Change:
    """`old[start:end]` became `new[new_start:new_end]`."""

    start: int
    end: int
    new_start: int
    new_end: int


def changes(old: Sequence[AnyStr], new: Sequence[AnyStr]) -> list[Change]:
    # difflib is slow on long files, most of which a fix leaves alone.
    most = min(len(old), len(new))
    head = next((i for i in range(most) if old[i] != new[i]), most)
    tail = next((i for i in range(most - head) if old[-1 - i] != new[-1 - i]), most - head)
    matcher = difflib.SequenceMatcher(
        None, old[head : len(old) - tail], new[head : len(new) - tail]
    )
    return [
        Change(head + start, head + end, head + new_start, head + new_end)
        for kind, start, end, new_start, new_end in matcher.get_opcodes()
        if kind != "equal"
    ]


def moved(first: int, last: int, made: Sequence[Change]) -> tuple[int, int]:
    """Return the lines that stand for lines `first` to `last` after the changes, counted from 1."""

    def span(line: int) -> tuple[int, int]:
        shift = 0
        for change in made:
            if change.start < line <= change.end:
                return change.new_start + 1, max(change.new_end, change.new_start + 1)
            if change.end < line:
                shift = change.new_end - change.end
        return line + shift, line + shift

    return span(first)[0], span(last)[1]
