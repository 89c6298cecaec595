"""PS-008: markers of unfinished work."""

from collections.abc import Iterator

from quorum_core.artifact import Artifact
from quorum_core.builtin.rules.scanning import Locator, Pattern, ascii_view, hits_at, line_before
from quorum_core.checks import Hit

_COMMENT = r"(?:#|//|/\*|<!--|--|;|%|\bREM\b|\"\"\")"
_CANDIDATE = Locator(r"\b(?:TODO|FIXME|XXX|HACK)\b|(?:[#/*;%@-][ \t]*)(?i:todo|fixme)[ \t]*[:(]")
_OPENS_NOTE = Pattern(rf"(?:^[ \t*>+-]*(?:\d+\. |\[.\] )?|{_COMMENT}[ \t!*/@-]*|\w: +|\[)$")
_OPENS_COMMENT = Pattern(rf"{_COMMENT}[ \t!*/@]*$|^[ \t]*\*[ \t@]*$")
_IN_COMMENT = Pattern(r"(?:^|\s)(?:#|//|/\*|<!--)")
_LABELLED = Pattern(r"(?:\([^()\n]{0,60}\))?:(?!:)")
# A marker may also be part of a name, or a blank to fill in, as in XXX-XXXX.
_PART_OF_NAME = Pattern(r"[-./]\w|[`'\"]|[ \t]*=")
_WORD = Pattern(r"(?i)todo|fixme|xxx|hack")


class TodoMarkers:
    def check(self, artifact: Artifact) -> list[Hit]:
        return hits_at(artifact.text, _markers(artifact.text))


def _markers(text: str) -> Iterator[tuple[int, str]]:
    for start, end in _CANDIDATE.spans(ascii_view(text)):
        word = _WORD.re.search(text, start, end)
        if word and _is_marker(text, word[0], word.start()):
            yield word.start(), f"A {word[0].upper()} marker: the work may be unfinished."


def _is_marker(text: str, word: str, start: int) -> bool:
    before, end = line_before(text, start, 80), start + len(word)
    if not word.isupper():
        return bool(_OPENS_COMMENT.re.search(before))
    if _PART_OF_NAME.re.match(text, end) or before.endswith(("`", ".", "$", "=")):
        return False
    if _LABELLED.re.match(text, end):
        return not before.endswith("case ")
    if word in ("XXX", "HACK"):
        return bool(_OPENS_COMMENT.re.search(before))
    return bool(_OPENS_NOTE.re.search(before) or _IN_COMMENT.re.search(before))
