"""Reads the links and the anchors of a Markdown text."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import pyromark

from quorum_core.builtin.rules.scanning import LimitError, at_most

_MAX_EVENTS = 600_000
"""Pieces of markup that PS-007 reads."""
_MAX_MARKS = 1_000_000
_MAX_HTML = 2_000_000
"""Characters of HTML that PS-007 reads."""
_OPTIONS = (
    pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_FOOTNOTES
    | pyromark.Options.ENABLE_YAML_STYLE_METADATA_BLOCKS
    | pyromark.Options.ENABLE_MATH
)
# The parser is quadratic on long runs of these, which no real link has.
_BRACKET_RUN = re.compile(r"\[[\[!^ ]{30,}")
_HTML_TAG = re.compile(r"<!--.*?(?:-->|\Z)|<([a-zA-Z][\w-]*+)\s[^<>]*+", re.S)
_ATTRIBUTE = re.compile(
    r"""\s(href|src|id|name)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s"'{]++))""", re.I
)
_LINKING_TAGS = ("a", "img", "source", "video", "audio")
_EXPLICIT_ID = re.compile(r"\{:? ?#([\w.:-]++)[^{}\n]{0,80}\}|^\(([\w.:-]++)\)=$", re.M)


def loose(anchor: str) -> str:
    """Keep letters and digits alone, since each site makes its own anchors from the punctuation."""
    return "".join(filter(str.isalnum, anchor.casefold()))


class Page:
    def __init__(self, text: str) -> None:
        self.links: list[tuple[int, str]] = []
        """The offset in the UTF-8 text, and the destination."""
        self.anchors = {"", "top"} | {loose(a or b) for a, b in _EXPLICIT_ID.findall(text)}
        self._headings: Counter[str] = Counter()
        text = _BRACKET_RUN.sub(lambda run: "x" * (len(run[0]) - 2) + run[0][-2:], text)
        self._data = text.encode(errors="replace")
        # The parser builds its whole tree first, at some 60 bytes for each of these.
        if len(self._data) - len(self._data.translate(None, b"[]*_<>|`-+#&\\\n")) > _MAX_MARKS:
            raise LimitError("too much markup to check")
        self._html_left = _MAX_HTML
        events = pyromark.events_with_range(self._data.decode(), options=_OPTIONS)
        self._read(at_most(_MAX_EVENTS, events, "pieces of markup"))

    def _read(self, events: Iterator[Any]) -> None:
        title: list[str] | None = None
        for event, span in events:
            if type(event) is not dict:
                continue
            ((kind, content),) = event.items()
            if kind == "Start" and type(content) is dict:
                link = content.get("Link") or content.get("Image")
                if link and link["link_type"] != "Email":
                    self.links.append((span["start"], link["dest_url"]))
                elif "Heading" in content:
                    title = []
            elif kind == "InlineHtml" or (kind == "Start" and content == "HtmlBlock"):
                self._read_html(span["start"], span["end"])
            elif title is not None and kind in ("Text", "Code", "InlineMath"):
                title.append(content)
            elif title is not None and kind == "End" and "Heading" in content:
                self._add_heading(loose("".join(title)))
                title = None

    def _add_heading(self, anchor: str) -> None:
        self.anchors.add(f"{anchor}{self._headings[anchor] or ''}")
        self._headings[anchor] += 1

    def _read_html(self, start: int, end: int) -> None:
        self._html_left -= end - start
        if self._html_left < 0:
            raise LimitError("too much HTML to check")
        # Latin-1 keeps the offsets those of the bytes.
        markup = self._data[start:end].decode("latin-1")
        for tag in _HTML_TAG.finditer(markup):
            for name, *values in _ATTRIBUTE.findall(tag[0]) if tag[1] else ():
                value = html.unescape("".join(values).encode("latin-1").decode(errors="replace"))
                if name.lower() in ("id", "name"):
                    self.anchors.add(loose(value))
                elif tag[1].lower() in _LINKING_TAGS:
                    self.links.append((start + tag.start(), value))
        for title in re.findall(r"(?i)<h[1-6][^<>]*+>(.{0,300}?)</h[1-6]", markup):
            title = title.encode("latin-1").decode(errors="replace")
            self._add_heading(loose(html.unescape(re.sub(r"<[^<>]*>", "", title))))
