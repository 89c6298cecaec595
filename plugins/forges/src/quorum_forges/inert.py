"""Writing untrusted text so that no host makes anything of it.

A backslash is not enough: the hosts look for mentions, references and addresses in the rendered
text. They all leave code alone, so whatever is not an ordinary word is written as code.
"""

import itertools
import re
import textwrap
from urllib.parse import quote

from quorum_core import markdown_text, one_line, printable

# No character beyond ASCII means anything to a host.
_LETTERS = r"[A-Za-z0-9\x80-\U0010ffff]+"
_ORDINARY_WORD = re.compile(
    rf"""[("']*{_LETTERS}(?:[-'/._,]{_LETTERS})*(?:\(\)|%)?[)"'.,;:?!]*|[-=+]"""
)
# An address, an issue in a tracker and a commit.
_REFERENCE = re.compile(r"(?i:www\.)|[A-Za-z]-[0-9]|(?<![A-Za-z0-9])(?=[a-f]*[0-9])[0-9a-f]{7,}")
_PIECE = re.compile(r"""([("']?)`([^`]+)`([)"'.,;:?!]*)(?= |$)|\S+""")
_MOST_LINES = 30
_LONGEST_LINE = 200


def prose(text: str, limit: int = 2000) -> str:
    """Return one line of Markdown. What the writer put between backticks stays code."""
    parts = []
    pieces = _PIECE.finditer(one_line(text, limit))
    for kind, group in itertools.groupby(pieces, key=_kind_of):
        if kind == "quoted":
            parts += [f"{found[1]}{code(found[2])}{found[3]}" for found in group]
        else:
            words = " ".join(found[0] for found in group)
            parts.append(markdown_text(words) if kind == "ordinary" else _as_code(words))
    return " ".join(parts)


def _kind_of(found: re.Match[str]) -> str:
    if found[2] and found[2].strip():
        return "quoted"
    is_ordinary = _ORDINARY_WORD.fullmatch(found[0]) and not _REFERENCE.search(found[0])
    return "ordinary" if is_ordinary else "other"


def _as_code(words: str) -> str:
    inside = words.rstrip(".,;:") or words
    return code(inside) + words[len(inside) :]


def code(text: str) -> str:
    line = one_line(text) or "(empty)"
    fence = _fence(line, 1)
    return f"{fence} {line} {fence}" if "`" in line else f"`{line}`"


def block(text: str, language: str = "text") -> str:
    """Fence the text inside a quotation, so that none of it starts a line of the comment."""
    lines = textwrap.dedent(printable(text)).strip("\n").split("\n")
    shown = [_cut(line) for line in lines[:_MOST_LINES]]
    if len(lines) > _MOST_LINES:
        shown.append(f"… and {len(lines) - _MOST_LINES:,} more lines")
    fence = _fence("\n".join(shown), 3)
    return "\n".join(f"> {line}" for line in [fence + language, *shown, fence])


def _cut(line: str) -> str:
    return line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}…"


def link(words: str, url: str) -> str:
    """`words` must be Quorum's own, and `url` the host's."""
    return f"[{words}]({quote(url, safe=':/#?=&%')})"


def folded(title: str, body: str) -> str:
    """`title` must be Quorum's own words: no Markdown is read there."""
    return f"<details><summary>{title}</summary>\n\n{body}\n\n</details>"


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
