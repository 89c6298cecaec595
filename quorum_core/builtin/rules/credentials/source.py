"""The text in which credentials are sought, and the limit on that work."""

import re
from collections.abc import Iterator

from quorum_core.builtin.rules.scanning import Locator, ascii_view
from quorum_core.errors import QuorumError

# A place to look at is one unit, and a value to judge is several.
_MAX_WORK = 90_000
"""Candidates that PS-002 looks at. That is enough to judge 15,000 to 30,000 values."""
# Values may overlap, so that the same text is read again and again. Only that counts as work.
_FREE_READINGS = 4
_CHARACTERS_PER_UNIT = 64
_WITHOUT_DOLLAR_VARIABLES = re.compile(
    r"\.(?:py[iw]?|[cm]?[jt]sx?|go|rs|java|cs|[ch](?:pp)?|cc|rb|swift|lua|exs?)$", re.IGNORECASE
)


class ScannedText:
    def __init__(self, text: str, path: str = "") -> None:
        self._has_plain_strings = bool(_WITHOUT_DOLLAR_VARIABLES.search(path))
        # A file has no carriage returns by now, but a diff or a claim may.
        self.text = text.replace("\r", " ")
        self._view = ascii_view(self.text)
        self._lowered = self._view.lower()
        self._work = 0.0
        self._free_characters = _FREE_READINGS * len(text)

    def find(
        self, locator: Locator, *, any_case: bool = True, overlap: int = 0
    ) -> Iterator[tuple[int, int]]:
        """Return every match. The next one may start within the last `overlap` characters."""
        view, position = self._lowered if any_case else self._view, 0
        while span := locator.first(view, position):
            self.spend(1)
            yield span
            position = max(span[0] + 1, span[1] - overlap)

    def has(self, locator: Locator) -> bool:
        return locator.first(self._lowered, 0) is not None

    def value(self, span: tuple[int, int]) -> str:
        """Return a value to judge."""
        self.spend(2)
        self.spend_on_reading(span[1] - span[0])
        return self.text[span[0] : span[1]]

    def is_plain_string(self, span: tuple[int, int]) -> bool:
        """Tell whether a value is quoted, in a language whose strings do not expand `$name`."""
        return self._has_plain_strings and self.text.endswith(("'", '"', "`"), 0, span[0])

    def spend_on_reading(self, characters: int) -> None:
        free = min(characters, self._free_characters)
        self._free_characters -= free
        self.spend((characters - free) / _CHARACTERS_PER_UNIT)

    def spend(self, work: float) -> None:
        self._work += work
        # To stop at the hits so far, as other rules do, would leave the rest unmasked.
        if self._work > _MAX_WORK:
            raise QuorumError("too many places may hold a credential; split or exclude the file")
