"""Rewrites the syntax of Python 3.12 to 3.15 so that an older interpreter can check the rest.

The result keeps every line where it was. It is only compiled, so its meaning does not matter.
"""

import re
import warnings

Version = tuple[int, int]

_OPENING = r"""(?:(?<!\w)(?P<prefix>[A-Za-z]{1,2}))?(?P<quote>'{3}|"{3}|'|")"""
_COMMENT_OR_STRING = re.compile(rf"#[^\n]*|{_OPENING}")
_IN_FIELD = re.compile(rf"#[^\n]*|{_OPENING}|!=|[()\[\]{{}}:!]")
_IN_TEMPLATE = re.compile(r"""\\N\{[\w -]*\}|\\[^{}]|[{}\n'"]""")
_STRING_ENDS = {
    quote: re.compile(rf"(?:[^\\{quote[0]}{stop}]++|\\.|(?!{quote}){quote[0]})*+{quote}", re.S)
    for quote, stop in (('"', "\n"), ("'", "\n"), ('"""', ""), ("'''", ""))
}
_CONVERSION = re.compile(r"(?:![rsa]\s*)?")
_STATEMENT = r"(?m)(?:^|(?<=[;:]))([ \t]*+)"
_GENERIC = re.compile(rf"{_STATEMENT}(?:async +)?(?:def|class|type)[ \t]+\w+[ \t]*(?=\[)")
_BRACKET = re.compile(r"[\[\]]")
_REWRITES = (
    ((3, 12), rf"{_STATEMENT}type[ \t]+(?=\w+[ \t\\\n]*=)", r"\1"),
    # `except Error, e:` is valid again, but whoever writes it means Python 2.
    (
        (3, 14),
        r"(?m)^([ \t]*+except\*? *+)"
        r"((?:[\w.]++ *+, *+)++(?!(?:e|ex|exc|err|msg|why) *:)[\w.]*+) *:",
        r"\1(\2):",
    ),
    ((3, 15), r"(?m)^([ \t]*+)lazy[ \t]+(?=import |from )", r"\1"),
    ((3, 15), r"([\[({]\s*+)\*\*?(?=[\w.]++(?:\([^()\n]*\))?\s+(?:async +)?for\b)", r"\1"),
)


class _MalformedError(Exception):
    pass


def without_newer_syntax(text: str) -> tuple[str, Version]:
    """Give the rewritten text, and the version that the original needs: (3, 0) if none."""
    strings = _Strings(text)
    code = strings.emptied()
    versions = [strings.version]
    code, changed = _without_type_parameters(code)
    versions += changed
    for version, pattern, replacement in _REWRITES:
        code, count = re.subn(pattern, replacement, code)
        versions += [version] * bool(count)
    return code, max(versions)


def _without_type_parameters(code: str) -> tuple[str, list[Version]]:
    pieces, versions, position = [], [], 0
    while found := _GENERIC.search(code, position):
        depth = 0
        for bracket in _BRACKET.finditer(code, found.end()):
            depth += 1 if bracket[0] == "[" else -1
            if not depth:
                break
        parameters = code[found.end() : bracket.end()]
        if depth or not re.match(r"\[\s*\*{0,2}[^\W\d]", parameters):
            break
        pieces += [code[position : found.end()], " \\\n" * parameters.count("\n")]
        versions.append((3, 13) if "=" in parameters else (3, 12))
        position = bracket.end()
    return "".join([*pieces, code[position:]]), versions


def _parses(expression: str) -> bool:
    warnings.filterwarnings("ignore", module="<expression>")
    # As an argument it may be starred or a bare generator, as in a field.
    source = f"async def _(): _({expression.strip() or '?'}\n)"
    try:
        compile(source, "<expression>", "exec", dont_inherit=True)
    except (SyntaxError, ValueError):
        return expression.lstrip().startswith("yield")
    return True


class _Strings:
    """Reads string literals by the rules of Python 3.12, where f-strings nest freely."""

    def __init__(self, text: str) -> None:
        self._text = text
        self.version: Version = (3, 0)

    def emptied(self) -> str:
        """Give the text with empty strings and no comments, up to the first malformed string."""
        text, pieces, position = self._text, [], 0
        while found := _COMMENT_OR_STRING.search(text, position):
            try:
                end = self._string_end(found) if found["quote"] else found.end()
            except _MalformedError:
                break
            pieces.append(text[position : found.start()])
            if found["quote"]:
                pieces.append(self._stand_in(found, end))
            position = end
        return "".join([*pieces, text[position:]])

    def _stand_in(self, opening: re.Match[str], end: int) -> str:
        literal, prefix = self._text[opening.start() : end], (opening["prefix"] or "").lower()
        if prefix in ("t", "tr", "rt"):
            self.version, prefix = (3, 14), ""
        elif prefix in ("f", "fr", "rf"):
            prefix = ""
            if self.version < (3, 12) and not _parses(literal):
                self.version = (3, 12)
        return prefix + '"""' + "\n" * literal.count("\n") + '"""'

    def _string_end(self, opening: re.Match[str]) -> int:
        quote, prefix = opening["quote"], (opening["prefix"] or "").lower()
        if prefix.strip("r") in ("f", "t"):
            return self._template_end(opening.end(), quote)
        if rest := _STRING_ENDS[quote].match(self._text, opening.end()):
            return rest.end()
        raise _MalformedError

    def _template_end(self, position: int, closer: str) -> int:
        """Pass over literal text and fields up to `closer`: a quote, or `}` after a format."""
        while found := _IN_TEMPLATE.search(self._text, position):
            start, position = found.span()
            if self._text.startswith(closer, start):
                return start + len(closer)
            if closer != "}" and self._text.startswith(("{{", "}}"), start):
                position += 1
            elif found[0] == "{":
                position = self._field_end(position)
            elif found[0] == "}" or (found[0] == "\n" and closer in ("'", '"')):
                break
        raise _MalformedError

    def _field_end(self, start: int) -> int:
        text, pieces, position, depth = self._text, [], start, 0
        while found := _IN_FIELD.search(text, position):
            token = found[0]
            pieces.append(text[position : found.start()])
            if not depth and token in ("}", ":", "!"):
                if not _parses("".join(pieces).rstrip().removesuffix("=")):
                    break
                return self._after_expression(found.start())
            depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
            position = self._string_end(found) if found["quote"] else found.end()
            pieces.append('"" ' if found["quote"] else "" if token[0] == "#" else token)
        raise _MalformedError

    def _after_expression(self, position: int) -> int:
        conversion = _CONVERSION.match(self._text, position)
        position = conversion.end() if conversion else position
        if self._text.startswith(":", position):
            return self._template_end(position + 1, "}")
        if self._text.startswith("}", position):
            return position + 1
        raise _MalformedError
