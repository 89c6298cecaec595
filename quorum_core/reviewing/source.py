"""A masked file that findings can point into, and the identity of a place in it."""

import bisect
import hashlib
from collections.abc import Iterable, Mapping
from functools import cached_property

from quorum_core.artifact import Artifact
from quorum_core.repo.diff import FileDiff, without_layout
from quorum_core.repo.quotes import QuoteIndex
from quorum_core.task import digest


class Source:
    def __init__(
        self, masked: Artifact, secrets: Mapping[int, str], change: FileDiff | None = None
    ) -> None:
        self.masked = masked
        self.path = masked.path
        self.lines = masked.lines
        self.change = change
        self.index = QuoteIndex(self.lines)
        self._secrets = secrets
        self._slow_digests: dict[str, str] = {}

    @cached_property
    def _stripped(self) -> list[str]:
        return [without_layout(line) for line in self.lines]

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for index, line in enumerate(self._stripped):
            places.setdefault(line, []).append(index)
        return places

    def anchor(self, label: str, line: int, end_line: int, also: Iterable[int] = ()) -> str:
        """Hash `label`, the whole lines and which occurrence they are. `also` adds more lines."""
        block = self._stripped[line - 1 : end_line]
        starts = self._places[block[0]] if block else []
        occurrence = bisect.bisect_left(starts, line - 1)
        if len(block) > 1:
            occurrence = sum(
                self._stripped[s : s + len(block)] == block for s in starts[:occurrence]
            )
        text = digest(block, occurrence, [self._stripped[n - 1 : n] for n in also])
        numbers = [*range(line, end_line + 1), *also]
        secret = " ".join(w for n in numbers for w in self._secrets.get(n, "").split())
        return digest(label, text, secret and self._slow_digest(secret, salt=text))[:16]

    def _slow_digest(self, secret: str, salt: str) -> str:
        """Ids are published, so a fast hash would let anyone test guesses at the secret."""
        if salt + secret not in self._slow_digests:
            data = secret.encode(errors="replace")
            slow = hashlib.scrypt(data, salt=salt.encode(), n=2**14, r=8, p=1, dklen=16)
            self._slow_digests[salt + secret] = slow.hex()
        return self._slow_digests[salt + secret]
