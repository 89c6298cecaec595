"""Replacing credentials in text without moving a line."""

import re
from collections.abc import Iterable

from quorum_core.keys import MASK

# Shorter values also occur by chance, and masking them everywhere would garble the file.
_MIN_REPEATED_LENGTH = 6


class Masking:
    """Masks the given spans of a text, and every other place where their content stands."""

    def __init__(self, text: str, spans: Iterable[tuple[int, int]]) -> None:
        pieces, values, position = [], set(), 0
        for start, end in sorted(spans):
            values.update(line.strip() for line in text[start:end].split("\n"))
            if end <= position:
                continue
            start = max(start, position)
            lines = text[start:end].split("\n")
            masked = "\n".join(MASK if line.strip() else line for line in lines)
            pieces += [text[position:start], masked]
            position = end
        long_values = sorted((v for v in values if len(v) >= _MIN_REPEATED_LENGTH), key=len)
        self._repeats = re.compile("|".join(map(re.escape, reversed(long_values))) or "(?!)")
        self.text = self.scrub("".join([*pieces, text[position:]])) if values else text

    def scrub(self, text: str) -> str:
        """Mask the same credentials in another text, such as a rule's message."""
        return self._repeats.sub(MASK, text)
