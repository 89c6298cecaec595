"""Where the rest of the repository uses what a change removes, renames or alters.

Definitions are found by their look, and uses with `git grep`, so some can be missed.
"""

import contextlib
import itertools
import re
from collections.abc import Collection, Iterator, Sequence

from quorum_core.errors import QuorumError
from quorum_core.repo.generated import kind_by_name
from quorum_core.repo.kinds import known_kind
from quorum_core.repo.lookups import fitting
from quorum_core.repo.view import RepoView
from quorum_core.reviewing.change.listing import FileListing, quoted
from quorum_core.reviewing.change.units import Unit, module_name
from quorum_core.text import delimit, plural

_NAMES_OF_A_UNIT = 10
"""Removed or altered names whose uses are shown in one call."""
_FILES_OF_A_NAME = 8
"""Files in which the uses of one name are shown."""
_LINES_OF_A_FILE = 2
_LINE_WIDTH = 200
_SIGNATURE_LINES = 30

_NAME = r"([A-Za-z_]\w{2,80})"
_KEYWORDS = "def|class|function|func|fn|fun|struct|enum|trait|interface|type|module"
_DEFINITIONS = (
    re.compile(rf"\s*(?:[\w()]+ ){{0,4}}?(?:{_KEYWORDS})\*? +(?:\([^)]*\) *)?{_NAME}"),
    # A constant, or a function held in a variable, at the top of a file.
    re.compile(rf"(?:(?:export|pub|const|let|var|static) +)*{_NAME} *(?::[^=]+)?=(?!=)"),
    # A function or method of the languages that have no keyword for it.
    re.compile(
        rf"\s*(?:[\w<>\[\],.?:*&]+ +){{0,6}}\*?(?!(?:for|while|switch|catch|function|return)\b)"
        rf"{_NAME} *\([^;'\"=]*\{{\s*$"
    ),
)
_SEARCHABLE = re.compile(r"[\w.-]{2,100}", re.ASCII)
_IMPORT = re.compile(r"\b(?:import|from|require|include|use|mod|source)\b")


class Uses:
    def __init__(self, view: RepoView, units: Sequence[Unit]) -> None:
        self._view = view
        listings = dict.fromkeys(listing for unit in units for listing in unit.listings)
        self._names = {listing: list(_altered_names(listing)) for listing in listings}
        # One search serves the whole change.
        self._holders = view.files_with_words({n for unit in units for n in self._sought(unit)})

    def text(self, unit: Unit, tokens: int) -> str:
        """Return the lines that the unit does not show, with a fair share for each name."""
        shown = {listing.file.path: listing.required_lines for listing in unit.listings}
        found = {}
        for name in self._sought(unit):
            files = [path for path in self._holders[name] if not kind_by_name(path)]
            if rows := self._rows(name, files, shown):
                found[name] = (len(files), rows)
        kept: list[str] = []
        for name, (count, rows) in found.items():
            heading = f"{quoted(name)} stands in {plural(count, 'file')}:"
            kept += fitting([heading, *rows], tokens // len(found))
        if not kept:
            return ""
        return (
            "Some other lines that name what this change removes, renames or redefines. "
            f"They are as the change leaves them:\n{delimit('uses', chr(10).join(kept))}"
        )

    def _sought(self, unit: Unit) -> list[str]:
        """Take the names from the files in turn, so that one large deletion cannot use them up."""
        in_turn = itertools.zip_longest(*(self._names[listing] for listing in unit.listings))
        names = dict.fromkeys(name for turn in in_turn for name in turn if name)
        return list(names)[:_NAMES_OF_A_UNIT]

    def _rows(self, name: str, files: Sequence[str], shown: dict[str, frozenset[int]]) -> list[str]:
        word = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
        code_first = sorted(files, key=lambda path: known_kind(path) == "documentation")
        rows = []
        for path in code_first[:_FILES_OF_A_NAME]:
            # A file that cannot be read or masked is not shown.
            with contextlib.suppress(QuorumError):
                lines = _lines_with(word, self._view.read(path).lines, shown.get(path, ()))
                rows += [f"{path}:{row}" for row in itertools.islice(lines, _LINES_OF_A_FILE)]
        return sorted(rows, key=lambda row: not _IMPORT.search(row))


def _lines_with(
    word: re.Pattern[str], lines: Sequence[str], shown: Collection[int]
) -> Iterator[str]:
    for number, line in enumerate(lines, start=1):
        if number not in shown and (found := word.search(line)):
            start = max(0, found.end() - _LINE_WIDTH)
            yield f"{number}: {line[start : start + _LINE_WIDTH].strip()}"


def _altered_names(listing: FileListing) -> Iterator[str]:
    """Return the file's own name if it is gone, and then those of its altered definitions."""
    file, before = listing.file, listing.source.before
    if file.old_path is None:
        return
    module = module_name(file.old_path)
    is_gone = file.action != "modified" or not listing.source.lines
    if is_gone and _SEARCHABLE.fullmatch(module):
        yield module
    if before is None or known_kind(file.path) == "documentation":
        return
    kept = set(_signatures(listing.source.lines))
    for name, signature in _signatures(before.lines):
        is_called_by_name = not name.startswith(("__", "test_"))
        if is_called_by_name and (name, signature) not in kept and _SEARCHABLE.fullmatch(name):
            yield name


def _signatures(lines: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Return each defined name with its parameters. A constant has none."""
    for index, line in enumerate(lines):
        text = line[:300]
        found = next(filter(None, (pattern.match(text) for pattern in _DEFINITIONS)), None)
        if found is None:
            continue
        is_constant = found[0].endswith("=") and not re.match(
            r" *(?:async|func|\()", text[found.end() :]
        )
        signature = ""
        for part in () if is_constant else lines[index : index + _SIGNATURE_LINES]:
            signature += "".join(part[:300].split())
            if signature.count("(") <= signature.count(")"):
                break
        yield found[1], signature
