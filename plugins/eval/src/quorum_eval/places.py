"""Reading the lines out of a label's free-form location."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

import attrs

_LINES = r"L?\d{1,9}(?:\s?(?:[-–—]|\.\.|to|through)\s?L?\d{1,9})?"
_LIST = rf"{_LINES}(?:(?:\s?[,;&]\s?(?:and )?| and ){_LINES}(?!\w|\.\w))*"
# A number counts only where something says that it is a line: `§5` and `step 3` are not.
_MENTION = re.compile(
    rf"(?:^(?=[\d\s,–—-]+$)|\b(?:lines?|ln)\.?:?\s?[~#]?|\b(?=L\d+\b)|(?<=[^\W\d]):|(?<=\.ps1):)"
    rf"({_LIST})",
    re.IGNORECASE,
)
_WORD = re.compile(r"[\w./-]+")


@attrs.frozen(order=True)
class Place:
    """A run of lines. An empty `path` stands for any file of the artifact."""

    path: str
    line: int
    end_line: int

    def distance(self, other: "Place") -> int | None:
        """Return the gap in lines, 0 for an overlap, or None for different files."""
        if self.path and other.path and self.path != other.path:
            return None
        return max(self.line - other.end_line, other.line - self.end_line, 0)


def read_places(location: str, files: Sequence[str]) -> tuple[Place, ...]:
    """Return every place in `location`. It may name any of `files` by the end of its path."""
    text = " ".join(location.replace("\\", "/").split())
    mentions = list(_MENTION.finditer(text))
    named = [(w.start(), path) for w in _WORD.finditer(text) if (path := _file(w[0], files))]
    # Either "a.py line 3, b.py line 9" or "line 3 of a.py, line 9 of b.py".
    name_first = bool(named and mentions and named[0][0] < mentions[0].start())
    places = []
    for mention in mentions:
        before = [path for start, path in reversed(named) if start < mention.start()]
        after = [path for start, path in named if start > mention.start()]
        path = next(iter(before if name_first else after), "")
        for lines in re.findall(_LINES, mention[1], re.IGNORECASE):
            numbers = [int(number) for number in re.findall(r"\d+", lines)]
            places.append(Place(path, min(numbers), max(numbers)))
    return tuple(places)


def _file(word: str, files: Sequence[str]) -> str | None:
    ending = PurePosixPath(word.rstrip(".").lower()).parts
    found = [
        path
        for path in files
        if ending and PurePosixPath(path.lower()).parts[-len(ending) :] == ending
    ]
    return found[0] if len(found) == 1 else None
