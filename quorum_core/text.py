"""Turning bytes into text, and untrusted text into something safe to show."""

import codecs
import hashlib
import re

from quorum_core.errors import QuorumError

# UTF-32 comes first because its little-endian mark starts with that of UTF-16.
_WIDE_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_CODING_LINE = re.compile(
    rb"\A(?:[ \t\f]*(?:#[^\r\n]*)?(?:\r\n|\r|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)"
)
_CONTROL_BYTES = bytes(set(range(32)) - set(b"\t\n\r\f\v\x1b"))
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)
_MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]<>|~&$@#!]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
_BLOCK_OPENER = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+=:]))")


class BinaryContentError(QuorumError):
    """The bytes are not text in any encoding that Quorum reads."""


def decode(data: bytes, name: str) -> tuple[str, str]:
    """Give the text, without byte order mark and with LF line ends, and its encoding."""
    text, encoding = _decode(data, name)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text, encoding


def _decode(data: bytes, name: str) -> tuple[str, str]:
    binary = BinaryContentError(f"{name} is binary, not text. Save it as UTF-8 if it is text.")
    for mark, encoding in _WIDE_MARKS:
        if data.startswith(mark):
            try:
                text = data[len(mark) :].decode(encoding)
            except UnicodeError:
                raise binary from None
            if "\0" in text:
                raise binary
            return text, encoding
    head = data[:8192]
    controls = len(head) - len(head.translate(None, _CONTROL_BYTES))
    if b"\0" in data or controls > max(2, len(head) // 20):
        raise binary
    body = data.removeprefix(codecs.BOM_UTF8)
    candidates = ["utf-8", "cp1252"]
    declared = _CODING_LINE.match(head) if name.lower().endswith((".py", ".pyi", ".pyw")) else None
    if declared:
        candidates.insert(0, declared[1].decode("ascii"))
    for encoding in candidates:
        try:
            return body.decode(encoding), codecs.lookup(encoding).name
        except (UnicodeError, LookupError):
            continue
    return body.decode("latin-1"), "iso8859-1"


def split_lines(text: str) -> list[str]:
    """Split at LF alone: `str.splitlines` would also split at form feeds and U+2028."""
    lines = text.split("\n")
    if not lines[-1]:
        lines.pop()
    return lines


def printable(text: str) -> str:
    """Spell out control characters and direction overrides, keeping tabs and line feeds."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def one_line(text: str, limit: int = 2000) -> str:
    """Give `text` as one printable line of at most `limit` characters."""
    line = printable(" ".join(text[: limit * 8].split()))
    return line if len(line) <= limit else line[: limit - 1] + "…"


def markdown_text(text: str) -> str:
    """Give `text` as one line that Markdown renders literally."""
    escaped = _MARKDOWN_SYNTAX.sub(r"\\\g<0>", one_line(text, limit=10_000))
    return _BLOCK_OPENER.sub(r"\1\\", escaped, count=1)


def delimit(label: str, text: str) -> str:
    """Wrap `text` in markers that it cannot close.

    The marker holds the text's own hash. A random one would do too, but would defeat caching.
    """
    tag = f"{label}-{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:16]}"
    return f"<{tag}>\n{text}\n</{tag}>"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"
