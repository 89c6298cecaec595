"""What Quorum has reported on a pull request. It is kept in the summary comment's marker.

If the summary is deleted, or someone else edits it, this record is lost and the waivers must be
written again. On Gitea such an edit goes unnoticed.
"""

import base64
import hashlib
import json
import re
import zlib
from collections.abc import Iterable, Sequence

import attrs
import cattrs

from quorum_core import EarlierFinding, Finding, QuorumError, Severity, one_line

FINDING_ID = re.compile("[0-9a-f]{12}")

_FORMAT = 1
_MOST_ENTRIES = 300
"""Findings that a pull request's summary remembers, or fewer if their texts are long."""
_MOST_ALIASES = 5
# GitHub takes 65,536 characters, and the rest is for the reader.
_MOST_CHARACTERS = 30_000
_MOST_UNPACKED_BYTES = 5_000_000


@attrs.frozen(kw_only=True)
class Posted:
    """A finding as it was first reported, with the severity that it was last shown with."""

    id: str
    path: str
    lines_key: str
    severity: Severity
    critic: str
    criterion: str | None
    description: str
    is_of_a_tool: bool
    aliases: tuple[str, ...] = ()
    """The ids that later reviews gave it."""
    limits: dict[str, Severity | None] = attrs.field(factory=dict)
    """By comment, the severity that it was written against, if not today's. None: before any."""

    @classmethod
    def of(cls, finding: Finding, name: str) -> "Posted":
        return cls(
            id=name,
            path=finding.path[:4096],
            lines_key=finding.lines_key[:40],
            severity=finding.severity,
            critic=finding.critic[:100],
            criterion=finding.criterion and finding.criterion[:100],
            description=one_line(finding.description, 240),
            is_of_a_tool=finding.origin == "tool",
        )

    def also_known_as(self, alias: str) -> "Posted":
        if alias == self.id or alias in self.aliases or not FINDING_ID.fullmatch(alias):
            return self
        return attrs.evolve(self, aliases=(alias, *self.aliases)[:_MOST_ALIASES])

    def as_earlier(self) -> EarlierFinding:
        return EarlierFinding(
            id=self.id,
            path=self.path,
            lines_key=self.lines_key,
            severity=self.severity,
            critic=self.critic,
            criterion=self.criterion,
            description=self.description,
        )


class ReportLedger:
    def __init__(self, entries: Iterable[Posted] = ()) -> None:
        self.entries = {entry.id: entry for entry in entries}

    def named(self, name: str) -> Posted | None:
        by_alias = (entry for entry in self.entries.values() if name in entry.aliases)
        return self.entries.get(name) or next(by_alias, None)

    def names_for(self, findings: Sequence[Finding], compared: Iterable[str]) -> list[str]:
        """Return the id under which each finding is shown, which is the first that it had.

        The review has decided about the entries in `compared`. The others go by their ids.
        """
        recognised = {f.earlier_id for f in findings if f.earlier_id in self.entries}
        reserved = recognised.union(compared)
        taken: set[str] = set()
        names = []
        for finding in findings:
            name = finding.earlier_id
            if name is None or name not in recognised or name in taken:
                name = self._own_name(finding, taken | reserved)
            taken.add(name)
            names.append(name)
        return names

    def _own_name(self, finding: Finding, taken: set[str | None]) -> str:
        """An id can pass to another finding on the same lines, and a file can hold any id."""
        entry = self.named(finding.id)
        name = entry.id if entry else finding.id
        while name in taken or not FINDING_ID.fullmatch(name):
            name = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:12]
        return name

    def packed(self) -> str:
        """Keep as many of the first entries as fit."""
        entries = [attrs.asdict(entry) for entry in list(self.entries.values())[:_MOST_ENTRIES]]
        while True:
            document = json.dumps({"format": _FORMAT, "findings": entries})
            text = base64.b64encode(zlib.compress(document.encode(), 9)).decode()
            if len(text) <= _MOST_CHARACTERS:
                return text
            entries = entries[: len(entries) * 9 // 10]

    @classmethod
    def unpacked(cls, text: str) -> "ReportLedger":
        """A damaged ledger is an empty one, under which no waiver counts."""
        try:
            data = zlib.decompressobj().decompress(base64.b64decode(text), _MOST_UNPACKED_BYTES)
            document = json.loads(data)
            if document["format"] > _FORMAT:
                raise QuorumError("A newer Quorum wrote this pull request's summary. Upgrade.")
            entries = cattrs.structure(document["findings"], list[Posted])
        except (
            ValueError,
            TypeError,
            KeyError,
            RecursionError,
            zlib.error,
            cattrs.BaseValidationError,
        ):
            return cls()
        return cls(entry for entry in entries if FINDING_ID.fullmatch(entry.id))
