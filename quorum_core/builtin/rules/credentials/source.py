"""The text in which credentials are sought, and the limit on that work."""

from collections.abc import Iterator

from quorum_core.builtin.rules.scanning import Locator, ascii_view
from quorum_core.errors import QuorumError

MAX_PLACES = 120_000


class Source:
    def __init__(self, text: str) -> None:
        # A file has no carriage returns by now, but a diff or a claim may.
        self.text = text.replace("\r", " ")
        self._view = ascii_view(self.text)
        self._lowered = self._view.lower()
        self._places = 0

    def find(
        self, locator: Locator, *, any_case: bool = True, overlap: int = 0
    ) -> Iterator[tuple[int, int]]:
        """Give every match. The next one may start within the last `overlap` characters."""
        view, position = self._lowered if any_case else self._view, 0
        while span := locator.first(view, position):
            self._count(1)
            yield span
            position = max(span[0] + 1, span[1] - overlap)

    def value(self, span: tuple[int, int]) -> str:
        """Give a value to judge. A long one counts as several places, since values may overlap."""
        self._count((span[1] - span[0]) // 256)
        return self.text[span[0] : span[1]]

    def _count(self, places: int) -> None:
        self._places += places
        # To stop quietly, as other rules do, would leave the rest unmasked.
        if self._places > MAX_PLACES:
            raise QuorumError(
                f"over {MAX_PLACES:,} places may hold a credential; split or exclude the file"
            )
