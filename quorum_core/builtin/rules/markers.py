"""PS-008: markers of unfinished work."""

import re
from collections.abc import Iterator

from quorum_core.artifact import Artifact
from quorum_core.builtin.rules.scanning import Locator, ascii_view, hits_at, line_before
from quorum_core.checks import Hit

_COMMENT = r"(?:#|//|/\*|<!--|--|;|%|\bREM\b|\"\"\")"
_CANDIDATE = Locator(r"\b(?:TODO|FIXME|XXX|HACK)\b|(?:[#/*;%@-][ \t]*)(?i:todo|fixme)[ \t]*[:(]")
_OPENS_NOTE = re.compile(rf"(?:^[ \t*>+-]*(?:\d+\. |\[.\] )?|{_COMMENT}[ \t!*/@-]*|\w: +|\[)$")
_OPENS_COMMENT = re.compile(rf"{_COMMENT}[ \t!*/@]*$|^[ \t]*\*[ \t@]*$")
_IN_COMMENT = re.compile(r"(?:^|\s)(?:#|//|/\*|<!--)")
_LABELLED = re.compile(r"(?:\([^()\n]{0,60}\))?:(?!:)")
# A marker may also be part of a name, or a blank to fill in, as in XXX-XXXX.
_PART_OF_NAME = re.compile(r"[-./]\w|[`'\"]|[ \t]*=")
_WORD = re.compile(r"(?i)todo|fixme|xxx|hack")


class TodoMarkers:
    """Finds markers of unfinished work, but not the same words in prose and names."""

    def check(self, artifact: Artifact) -> list[Hit]:
        return hits_at(artifact.text, _markers(artifact.text))


def _markers(text: str) -> Iterator[tuple[int, str]]:
    for start, end in _CANDIDATE.spans(ascii_view(text)):
        word = _WORD.search(text, start, end)
        if word and _is_marker(text, word[0], word.start()):
            yield word.start(), f"A {word[0].upper()} marker: the work may be unfinished."


def _is_marker(text: str, word: str, start: int) -> bool:
    before, end = line_before(text, start, 80), start + len(word)
    if not word.isupper():
        return bool(_OPENS_COMMENT.search(before))
    if _PART_OF_NAME.match(text, end) or before.endswith(("`", ".", "$", "=")):
        return False
    if _LABELLED.match(text, end):
        return not before.endswith("case ")
    if word in ("XXX", "HACK"):
        return bool(_OPENS_COMMENT.search(before))
    return bool(_OPENS_NOTE.search(before) or _IN_COMMENT.search(before))
