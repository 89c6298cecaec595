"""Checks YAML with a parser that follows version 1.2 of the specification."""

import re

from quorum_core.builtin.rules.scanning import LimitError, first_found
from quorum_core.checks import Hit

REPEATED_KEY = "Invalid YAML: a key appears twice in one mapping."

_MAX_CHARACTERS = 1_000_000
"""Characters that PS-005 gives to its second parser, for a text that libyaml refuses."""
# Only the library's linter reads keys of every kind and reports repeated ones. These are its
# rules about style, whose reports would cost time and memory.
_STYLE_RULES = (
    "braces brackets colons commas comments comments-indentation empty-lines empty-values"
    " float-values hyphens indentation invalid-anchor key-ordering line-length new-lines"
    " octal-values quoted-strings trailing-whitespace truthy"
)
# Its comments can switch off the search for repeated keys.
_DIRECTIVE = re.compile(r"(#[ \t]*+)(yamllint|fy:)")
_LINE = re.compile(r" at line (\d+), column \d+")


class SpecSyntaxError(Exception):
    def __init__(self, line: int) -> None:
        # The parser's own message may quote the file.
        self.hit = Hit(line, "Invalid YAML: the text cannot be parsed from this line.")


def repeated_keys(text: str) -> list[Hit]:
    """Return the repeated keys of a valid text. Of a large one, only the start is read."""
    if len(text) <= _MAX_CHARACTERS:
        return _read(text)
    start = text[:_MAX_CHARACTERS]
    try:
        _read(start)
    except SpecSyntaxError as error:
        # An error in the second half may come from the cut.
        if error.hit.line <= start.count("\n", 0, _MAX_CHARACTERS // 2):
            raise
    raise LimitError(f"too large to check as YAML 1.2: over {_MAX_CHARACTERS:,} characters")


def _read(text: str) -> list[Hit]:
    """The parser bounds nesting and aliases itself."""
    from fast_yaml import lint

    config = lint.LintConfig(disabled_rules=_STYLE_RULES.split())
    try:
        reports = lint.lint(_DIRECTIVE.sub(r"\1_\2", text), config)
    except ValueError as error:
        if str(error).startswith("Linting failed: YAML resource limit"):
            raise LimitError("too many aliases or levels to check as YAML 1.2") from None
        line = _LINE.search(str(error))
        raise SpecSyntaxError(int(line[1]) if line else 1) from None
    return first_found(
        Hit(report.span.start.line, REPEATED_KEY)
        for report in reports
        if report.code == "duplicate-key" and not report.message.startswith("duplicate merge key")
    )
