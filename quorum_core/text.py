"""Turning bytes into text, and untrusted text into something safe to show."""

import codecs
import hashlib
import re

from quorum_core.errors import QuorumError

# Thai is often guessed for a stray Western letter. The rest can turn ASCII into other characters.
_NEVER_GUESSED = (
    "cp874 tis-620 shift_jis_2004 iso2022_jp_2 iso2022_jp_2004 iso2022_jp_ext "
    "utf-16-le utf-16-be utf-32-le utf-32-be"
)
# `Artifact.encoding` names the codec of the text after the byte order mark, which can also save it.
_CODECS = {None: "utf-8", "ascii": "utf-8", "utf-8-sig": "utf-8"}
_CODING_LINE = re.compile(rb"(?:.*\n)?[ \t\f]*#.*?coding[:=]")
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)
_MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]<>|~&$@#!]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
_BLOCK_OPENER = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+=:]))")


class BinaryContentError(QuorumError):
    """The bytes are not text in any encoding that Quorum reads."""


def decode(data: bytes, name: str) -> tuple[str, str]:
    """Return the text, without byte order mark and with LF line ends, and its encoding."""
    import chardet

    # Python runs a file in whatever encoding it declares, so a critic must read it that way too.
    is_declared = name.lower().endswith((".py", ".pyi", ".pyw")) and _CODING_LINE.match(data)
    detected = chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.ALL if is_declared else chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=_NEVER_GUESSED.split(),
        max_bytes=len(data) + 1,
        compat_names=False,
    )["encoding"]
    encoding = _CODECS.get(detected) or codecs.lookup(str(detected)).name
    if encoding in ("utf-16", "utf-32"):
        encoding += "-le" if data.startswith(codecs.BOM_LE) else "-be"
    text = data.decode(encoding, errors="replace").removeprefix("\ufeff")
    # chardet alone would also call a text binary for its colour codes, or for starting with "BM".
    if "\0" in text or (detected is None and "\ufffd" in text):
        raise BinaryContentError(f"{name} is binary, not text. Save it as UTF-8 if it is text.")
    return text.replace("\r\n", "\n").replace("\r", "\n"), encoding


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
    """Return `text` as one printable line of at most `limit` characters."""
    line = printable(" ".join(text[: limit * 8].split()))
    return line if len(line) <= limit else line[: limit - 1] + "…"


def markdown_text(text: str) -> str:
    """Return `text` as one line that Markdown renders literally."""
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
