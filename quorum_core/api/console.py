"""The one gate for the text that any command prints, a plugin's too.

Quorum changes what it prints so that no terminal or CI runner obeys it. A quote in a report can
therefore differ from the file. Control characters are spelt out, a `::` at the start of a line is
escaped or moved, and a backslash breaks up `##[`, `##vso[` and `##teamcity[`. JSON keeps its value.
This does not cover raw bytes that a plugin writes, or the output of a program that it starts.
"""

import codecs
import json
import os
import re
import sys
import threading
from collections.abc import Iterable
from typing import Any, TextIO

from quorum_core.text import printable

# Colours and weights, but not the style 8, which hides text.
_STYLE = r"\x1b\[(?>(?:[34]8;5;\d+|[34]8;2(?:;\d+){3}|(?!0*8[;m])\d++);?)*+m"
_HARMLESS = re.compile(rf"({_STYLE}|\r\Z)")
# A progress bar also redraws its line and hides the cursor.
_HARMLESS_WITH_A_BAR = re.compile(rf"({_STYLE}|\r|\x1b\[(?:2?K|1A|\?25[hl]))")
_JSON_LINE = re.compile(
    r'(?>[ \t\r\[\]{},:]|"(?>[^"\\\x00-\x1f]|\\.)*+"|-?\d[\d.eE+-]*+|true|false|null)*+'
)
_LONGEST_COMMAND = len("##teamcity[")


class EscapingStream:
    """A text stream that escapes each line. Everything else is left to the stream that it wraps."""

    def __init__(self, stream: TextIO, *, may_hold_a_bar: bool) -> None:
        self._stream = stream
        self._harmless = _HARMLESS_WITH_A_BAR if may_hold_a_bar else _HARMLESS
        self._lock = threading.RLock()
        self._unfinished: list[str] = []
        self._flushed = ""
        """The end of what a flush has already written of the present line."""
        self.intended: set[str] = set()
        """Lines of a report that are meant as commands to a CI runner."""

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        lines, line_end, rest = str.rpartition(text, "\n")
        with self._lock:
            if line_end:
                self._unfinished += (lines, line_end)
                self._pass_on()
            if rest:
                self._unfinished.append(rest)
        return len(text)

    def writelines(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.write(line)

    def flush(self) -> None:
        with self._lock:
            self._pass_on()
            self._stream.flush()

    def _pass_on(self) -> None:
        text, self._unfinished = "".join(self._unfinished), []
        if not text:
            return
        if _without_commands(printable(text)) != text:
            text = "\n".join(map(self._escape, text.split("\n")))
        # A flush must not let a command through in two halves.
        seam = self._flushed + text[:_LONGEST_COMMAND].partition("\n")[0]
        if self._flushed and _without_commands(seam) != seam:
            text = "\\" + text
        self._flushed = (self._flushed + text[-_LONGEST_COMMAND:]).rpartition("\n")[2]
        self._flushed = self._flushed[-_LONGEST_COMMAND:]
        self._stream.write(text)

    def _escape(self, line: str) -> str:
        if _JSON_LINE.fullmatch(line):
            line = re.sub(r"[^\t\r -~]|\r(?!\Z)", _as_json_escape, line)
            return _without_commands(line, hash_sign=r"\u0023")
        parts = self._harmless.split(line)
        parts[::2] = map(printable, parts[::2])
        safe = "".join(parts)
        return safe if line in self.intended else _without_commands(safe)


def _as_json_escape(found: re.Match[str]) -> str:
    character = found[0]
    if character == "\r":
        return " "
    return character if printable(character) == character else json.dumps(character)[1:-1]


def _without_commands(text: str, hash_sign: str = r"\#") -> str:
    if "##" not in text and "::" not in text:
        return text
    # The prompt hook runs on every message, and has no time to import the reports.
    from quorum_core.builtin.reports.wording import log_safe

    return log_safe(text, hash_sign=hash_sign)


def escape_all_output() -> None:
    """Put the gate in front of stdout and stderr, for the rest of the process."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None or isinstance(stream, EscapingStream):
            continue
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding=_encoding_for(stream), errors="replace")
        may_hold_a_bar = name == "stderr" and stream.isatty()
        setattr(sys, name, EscapingStream(stream, may_hold_a_bar=may_hold_a_bar))


def _encoding_for(stream: TextIO) -> str:
    # Click would write UTF-8 around a stream that claims to be ASCII.
    if codecs.lookup(stream.encoding).name == "ascii":
        return "utf-8"
    if stream.isatty() or os.environ.get("PYTHONIOENCODING"):
        return stream.encoding
    # On Windows, Python gives a file or a pipe the system's code page, which lacks most letters.
    return "utf-8"


def as_rendered(report: str) -> str:
    """Let a report's own CI commands through. Its format has escaped the text inside them."""
    if isinstance(sys.stdout, EscapingStream) and _without_commands(report) != report:
        sys.stdout.intended.update(report.split("\n"))
    return report
