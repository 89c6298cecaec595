"""The text in which credentials are sought, and the limit on that work."""

from collections.abc import Iterator

from quorum_core.builtin.rules.scanning import Locator, ascii_view
from quorum_core.errors import QuorumError

# A place to look at is one unit, and a value to judge is several.
_MAX_WORK = 90_000


class ScannedText:
    def __init__(self, text: str) -> None:
        # A file has no carriage returns by now, but a diff or a claim may.
        self.text = text.replace("\r", " ")
        self._view = ascii_view(self.text)
        self._lowered = self._view.lower()
        self._work = 0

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
        """Return a value to judge. Its length counts, since values may overlap."""
        self.spend(2 + (span[1] - span[0]) // 64)
        return self.text[span[0] : span[1]]

    def spend(self, work: int) -> None:
        self._work += work
        # To stop at the hits so far, as other rules do, would leave the rest unmasked.
        if self._work > _MAX_WORK:
            raise QuorumError("too many places may hold a credential; split or exclude the file")
