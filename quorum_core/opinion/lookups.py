"""Serving what a verifier asks to see."""

import re
from collections.abc import Iterator

import attrs

from quorum_core.errors import QuorumError
from quorum_core.opinion.packet import fitting, show_file
from quorum_core.repo.view import Files
from quorum_core.text import delimit, one_line

_RANGE = re.compile(r"(.+):\s*L?(\d{1,9})(?:\s*[-–]\s*L?(\d{1,9}))?\s*", re.DOTALL)
_MATCH_WIDTH = 300


@attrs.frozen
class Lookup:
    kind: str
    argument: str


@attrs.frozen
class Served:
    text: str
    paths: tuple[str, ...] = ()
    """The files of which the verifier now sees a part."""


def split_range(text: str) -> tuple[str, int, int] | None:
    """Read `PATH:START-END` or `PATH:LINE`."""
    found = _RANGE.fullmatch(text)
    return (found[1], int(found[2]), int(found[3] or found[2])) if found else None


def serve(lookup: Lookup, files: Files, tokens: int) -> Served:
    try:
        if lookup.kind == "read":
            return _read(lookup.argument, files, tokens)
        if lookup.kind == "search" and lookup.argument.strip():
            return _search(lookup.argument.strip(), files, tokens)
        problem = "A look-up is `read` with a path, or `search` with some text."
    except QuorumError as error:
        problem = str(error)
    return Served(delimit("refused", problem))


def _read(argument: str, files: Files, tokens: int) -> Served:
    path, start, end = split_range(argument) or (argument, 1, None)
    prefix = f"{files.resolve(path)}/".removeprefix("./")
    if below := [name for name in files.names() if name.startswith(prefix)]:
        shown = fitting(below, tokens)
        heading = f"{prefix or './'}, {len(shown)} of {len(below)} files"
        return Served(delimit("folder", "\n".join([heading, *shown])))
    file = files.read(path)
    return Served(show_file(file, tokens, max(start, 1), end), (file.path,))


def _search(text: str, files: Files, tokens: int) -> Served:
    matches, more = files.search(text)

    def lines() -> Iterator[str]:
        for path, number, line in matches:
            start = max(0, line.lower().find(text.lower()) - _MATCH_WIDTH // 2)
            yield f"{path}:{number}: {line[start : start + _MATCH_WIDTH]}"

    shown = fitting(lines(), tokens)
    extent = "the first" if more or len(shown) < len(matches) else "all"
    heading = f"{extent} {len(shown)} lines that hold: {one_line(text, 200)}"
    paths = tuple(path for path, _, _ in matches[: len(shown)])
    return Served(delimit("search", "\n".join([heading, *shown])), paths)
