"""PS-004: JSON that a strict parser refuses, or that loses data to a repeated key."""

import json
import re
from collections.abc import Iterator

from quorum_core.artifact import Artifact
from quorum_core.builtin.rules.scanning import (
    LimitError,
    at_most,
    encoding_fault,
    hits_at,
    within_file,
)
from quorum_core.builtin.rules.templates import TAG, TEMPLATE
from quorum_core.checks import Hit, Skip

_MAX_RECORDS = 600_000
_MAX_TOKENS = 300_000
_MAX_COMMENTS = 300_000
_SUFFIXES = (".json", ".jsonc", ".geojson", ".ipynb", ".webmanifest", ".sarif", ".code-workspace")
_LINES_SUFFIXES = (".jsonl", ".ndjson")
# The tools that read these files accept comments and trailing commas.
_WITH_COMMENTS = re.compile(
    r"\.(?:jsonc|code-workspace)$"
    r"|(?:^|/)(?:\.vscode|\.devcontainer|\.zed|\.cursor|\.theia|code/user|\.?tsconfigs?)/"
    r"|(?:^|[/.-])(?:[tj]sconfig|appsettings|devcontainer)[^/]*$"
    r"|(?:^|/)(?:\.[^/]*rc(?:\.\w+)?|\.?(?:deno|turbo|nx|biome|tslint|typedoc|tsdoc|rush|cspell"
    r"|renovate|api-extractor|launchsettings|local\.settings|global|omnisharp|pyrightconfig"
    r"|wrangler|keybindings|markdownlint|angular|babel\.config|opencode|firebase))\.json$"
    r"|(?:language-configuration|color-theme|icon-theme)\.json$"
)
_STRING = r'"(?:[^"\\\n]++|\\.)*+"?+'
_COMMENT = re.compile(rf'(?:[^"/]++|{_STRING})++|(//[^\n]*+|/\*(?s:.*?)(?:\*/|(\Z)))')
_TRAILING_COMMA = re.compile(rf'(?:[^",\[{{]++|[\[{{]\s*+,?|{_STRING}|,(?!\s*+[\]}}]))++|(,)')
_NEXT_TOKEN = re.compile(
    rf'(?:[^"{{}}NI]++|\{{\}}|{_STRING}(?!\s*+:))*+(?:({_STRING})|([{{}}])|(NaN|Infinity)|.|\Z)'
)
_SUBSTITUTION = re.compile(r"\$\{\{? *\w|\$\(?[A-Z_]{2}|%\{ *\w|@\w+@|#\{\w|%\(\w+\)")
# Repeating such a key is the custom for comments, as in package.json.
_COMMENT_KEY = re.compile(r"//.*|#.*|[_$@]*comments?_*|_*", re.IGNORECASE)


class JsonSyntax:
    def check(self, artifact: Artifact) -> list[Hit] | Skip:
        if artifact.suffix not in _SUFFIXES + _LINES_SUFFIXES:
            return Skip("not a JSON file")
        if fault := encoding_fault(artifact, "Invalid JSON: the file is not UTF-8."):
            return [fault]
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

    def errors_by_line(self, text: str) -> Iterator[tuple[int, str]]:
        offset = 0
        for line in at_most(_MAX_RECORDS, text.split("\n", _MAX_RECORDS), "lines"):
            try:
                if line.strip():
                    self.decode(line)
            except json.JSONDecodeError as error:
                yield offset, _message(error)
            offset += len(line) + 1


def _check(artifact: Artifact) -> list[Hit] | Skip:
    text, reader = artifact.text, _Reader()
    if artifact.suffix in _LINES_SUFFIXES:
        if hits := hits_at(text, reader.errors_by_line(text)):
            return hits
    else:
        if _WITH_COMMENTS.search(artifact.path.lower()):
            text = _without(_TRAILING_COMMA, _without(_COMMENT, text))
            if not text.strip():
                return []
        try:
            reader.decode(text)
        except json.JSONDecodeError as error:
            return _excuse(text, error) or [
                Hit(within_file(artifact, error.lineno), _message(error))
            ]
    return hits_at(text, _lenient_places(text)) if reader.lenient else []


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


def _excuse(text: str, error: json.JSONDecodeError) -> Skip | None:
    """Say why a text that does not parse was never meant to."""
    at = error.pos
    tag = TAG.search(text, max(0, at - 1), at + 100)
    if (tag and tag.start() <= at) or _SUBSTITUTION.match(text, at):
        return TEMPLATE
    # A quote inside a tag ends the string that holds the tag.
    before = text[max(0, at - 100) : at].rpartition("\n")[2].rpartition("}}")[2]
    if TAG.search(before.rpartition("%>")[2].rpartition("%}")[2]):
        return TEMPLATE
    if text.startswith("---\n") and "\n---\n" in text:
        return TEMPLATE
    is_records = error.msg == "Extra data" and text.lstrip().startswith(("{", "["))
    if is_records and not any(_Reader().errors_by_line(text)):
        return Skip("JSON Lines under a .json name")
    return None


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
    objects: list[set[str]] = []
    for token in at_most(_MAX_TOKENS, _NEXT_TOKEN.finditer(text), "keys and braces"):
        key, brace, constant = token.groups()
        if key:
            key = json.loads(key) if "\\" in key else key[1:-1]
            if key in objects[-1] and not _COMMENT_KEY.fullmatch(key):
                yield token.start(1), "A key appears twice in one object, so one value is lost."
            objects[-1].add(key)
        elif brace == "{":
            objects.append(set())
        elif brace:
            objects.pop()
        elif constant:
            yield token.start(3), "Invalid JSON: NaN and Infinity are not JSON numbers."
