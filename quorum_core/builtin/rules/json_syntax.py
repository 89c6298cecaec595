"""PS-004: JSON that a strict parser refuses, or that loses data to a repeated key."""

import json
import re
from collections.abc import Iterator

import attrs

from quorum_core.artifact import Artifact
from quorum_core.builtin.rules.excuses import as_test_data, excused
from quorum_core.builtin.rules.scanning import (
    LimitError,
    at_most,
    encoding_fault,
    hits_at,
    within_file,
)
from quorum_core.checks import DOUBTFUL, Hit, Skip
from quorum_core.disguises import JSON_WITH_COMMENTS

_MAX_RECORDS = 600_000
"""Lines of JSON Lines that PS-004 reads."""
_MAX_TOKENS = 300_000
"""Keys and braces among which PS-004 looks for the place of a repeated key."""
_MAX_COMMENTS = 300_000
"""Comments that PS-004 reads."""
_STRING = r'"(?>[^"\\\n]++|\\.)*+"?+'
_COMMENT = re.compile(rf'(?>[^"/]++|{_STRING})++|(//[^\n]*+|/\*(?s:.*?)(?:\*/|(\Z)))')
_TRAILING_COMMA = re.compile(rf'(?>[^",\[{{]++|[\[{{]\s*+,?|{_STRING}|,(?!\s*+[\]}}]))++|(,)')
_NEXT_TOKEN = re.compile(
    rf'(?>[^"{{}}NI]++|\{{\}}|{_STRING}(?!\s*+:))*+(?:({_STRING})|([{{}}])|(NaN|Infinity)|.|\Z)'
)
_SCALAR = re.compile(rf"\s*+:\s*+({_STRING}|[-+.\w]++)")
_VALUE_LOST = "A key appears twice in one object, so one value is lost."
_SAME_AGAIN = "A key appears twice in one object, with the same value."
_STRICT_NAMES = ("package.json", "composer.json", "manifest.json", "lock.json")
_TOOL_SETTINGS = re.compile(r"(?:^|/)\.\w|[^/](?:config|settings)\.json$")
# Repeating such a key is the custom for comments, as in package.json.
_COMMENT_KEY = re.compile(r"//.*|#.*|[_$@]*comments?_*|_*", re.IGNORECASE)


class JsonSyntax:
    """Finds invalid JSON or JSON Lines, a repeated key, `NaN`, and text that is not Unicode.

    Comments and trailing commas pass where the file's name, `$schema` or keys show that its reader
    takes them, as in `tsconfig.json`. They are doubtful in an example, or in the settings of an
    unknown tool. A key that is repeated with the same value is doubtful too.
    """

    def check(self, artifact: Artifact) -> list[Hit] | Skip:
        if artifact.language not in ("json", "jsonl"):
            return Skip("not a JSON file")
        if fault := encoding_fault(artifact, "Invalid JSON: the file is not UTF-8."):
            return as_test_data(artifact, [fault])
        try:
            return _check(artifact)
        except RecursionError:
            return Skip("nested too deeply to check")


class _Reader:
    """Parses without keeping values, and notes what `json` would let pass."""

    def __init__(self) -> None:
        self.lenient = False
        # `len` stands in for `int`, which refuses very long numbers that JSON allows.
        self.decode = json.JSONDecoder(
            object_pairs_hook=self._object, parse_constant=self._constant, parse_int=len
        ).decode

    def _object(self, pairs: list[tuple[str, object]]) -> None:
        if len(pairs) > 1 and len(dict(pairs)) < len(pairs):
            self.lenient = True

    def _constant(self, _: str) -> None:
        self.lenient = True

    def error_in(self, text: str) -> json.JSONDecodeError | None:
        try:
            self.decode(text)
        except json.JSONDecodeError as error:
            return error
        return None

    def errors_by_line(self, text: str) -> Iterator[tuple[int, str]]:
        offset = 0
        for line in at_most(_MAX_RECORDS, text.split("\n", _MAX_RECORDS), "lines"):
            if line.strip() and (error := self.error_in(line)):
                yield offset, _message(error)
            offset += len(line) + 1


def _check(artifact: Artifact) -> list[Hit] | Skip:
    text, reader = artifact.text, _Reader()
    if artifact.language == "jsonl":
        if hits := hits_at(text, reader.errors_by_line(text)):
            return excused(artifact, hits)
    elif error := reader.error_in(text):
        if artifact.disguise != JSON_WITH_COMMENTS:
            return _refused(artifact, error)
        text = _without_comments(text)
        if text.strip() and (error := reader.error_in(text)):
            return as_test_data(artifact, [_hit(artifact, error)])
    if not reader.lenient:
        return []
    hits = []
    for hit in hits_at(text, _lenient_places(text)):
        hits.append(attrs.evolve(hit, kind=DOUBTFUL) if hit.message == _SAME_AGAIN else hit)
    return as_test_data(artifact, hits)


def _refused(artifact: Artifact, error: json.JSONDecodeError) -> list[Hit] | Skip:
    text = artifact.text
    is_records = error.msg == "Extra data" and text.lstrip().startswith(("{", "["))
    if is_records and not any(_Reader().errors_by_line(text)):
        return Skip("JSON Lines under a .json name")
    hit = _hit(artifact, error)
    is_comment = text.startswith(("//", "/*"), error.pos)
    if is_comment and _may_take_comments(artifact):
        other_error = _Reader().error_in(_without_comments(text))
        hit = _hit(artifact, other_error) if other_error else attrs.evolve(hit, kind=DOUBTFUL)
    return excused(artifact, [hit])


def _may_take_comments(artifact: Artifact) -> bool:
    """No list of lenient readers is complete, and an example's comments are meant for people."""
    path = artifact.path.lower()
    if path.endswith(_STRICT_NAMES):
        return False
    return artifact.purpose in ("example", "docs") or bool(_TOOL_SETTINGS.search(path))


def _hit(artifact: Artifact, error: json.JSONDecodeError) -> Hit:
    return Hit(within_file(artifact, error.lineno), _message(error))


def _without_comments(text: str) -> str:
    return _without(_TRAILING_COMMA, _without(_COMMENT, text))


def _without(pattern: re.Pattern[str], text: str) -> str:
    # Every other match is the text in between.
    text, count = pattern.subn(_blank, text, count=2 * _MAX_COMMENTS)
    if count == 2 * _MAX_COMMENTS:
        raise LimitError("too many comments or trailing commas")
    return text


def _blank(found: re.Match[str]) -> str:
    """Drop the first group but for its line ends, unless it is a comment that never closes."""
    if found[1] is None or found.groups()[-1] == "":
        return found[0]
    return " " + "\n" * found[1].count("\n")


def _message(error: json.JSONDecodeError) -> str:
    here, before = error.doc[error.pos : error.pos + 2], error.doc[: error.pos].rstrip()[-1:]
    if here in ("//", "/*"):
        cause = "comments are not allowed (name the file .jsonc if its reader takes them)"
    elif (before == "," and here.startswith(("]", "}"))) or "trailing comma" in error.msg:
        cause = "a trailing comma is not allowed"
    else:
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        cause = cause[0].lower() + cause[1:]
    return f"Invalid JSON at column {error.colno}: {cause}."


def _lenient_places(text: str) -> Iterator[tuple[int, str]]:
    """Find repeated keys and non-numbers in a text that is otherwise valid."""
    objects: list[dict[str, int]] = []
    for token in at_most(_MAX_TOKENS, _NEXT_TOKEN.finditer(text), "keys and braces"):
        key, brace, constant = token.groups()
        if key:
            key = json.loads(key) if "\\" in key else key[1:-1]
            if key in objects[-1] and not _COMMENT_KEY.fullmatch(key):
                is_same = _same_scalar(text, objects[-1][key], token.end())
                yield token.start(1), _SAME_AGAIN if is_same else _VALUE_LOST
            objects[-1][key] = token.end()
        elif brace == "{":
            objects.append({})
        elif brace:
            objects.pop()
        elif constant:
            yield token.start(3), "Invalid JSON: NaN and Infinity are not JSON numbers."


def _same_scalar(text: str, first_key_end: int, second_key_end: int) -> bool:
    first, second = _SCALAR.match(text, first_key_end), _SCALAR.match(text, second_key_end)
    return bool(first and second and first[1] == second[1])
