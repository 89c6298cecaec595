"""PS-009: trailing whitespace and mixed line ends."""

import re
from collections.abc import Iterator

from quorum_core.artifact import Artifact
from quorum_core.builtin.rules.scanning import Locator, ascii_view, hits_at, is_markdown
from quorum_core.checks import Hit

# In these formats a blank at the end of a line is content.
_SIGNIFICANT = (".diff", ".patch", ".tsv", ".snap")
_TRAILING = Locator(r"[ \t](?:\n|$)")
# Exactly two spaces after text are Markdown's hard line break.
_TRAILING_IN_MARKDOWN = Locator(r"(?m)(?:\t|(?:^|[^ \n]) |(?:^|[ \t])  )$")
_LINE_ENDS = {"CRLF": "\r\n", "LF": "(?<!\r)\n", "CR": "\r(?!\n)"}


class Whitespace:
    """Finds trailing whitespace and mixed line ends.

    It leaves alone Markdown's hard line breaks, diffs and `.tsv` files.
    """

    def check(self, artifact: Artifact) -> list[Hit]:
        if artifact.suffix in _SIGNIFICANT:
            return []
        return hits_at(artifact.text, _trailing(artifact)) + _mixed_line_ends(artifact)


def _trailing(artifact: Artifact) -> Iterator[tuple[int, str]]:
    locator = _TRAILING_IN_MARKDOWN if is_markdown(artifact.path) else _TRAILING
    for _, end in locator.spans(ascii_view(artifact.text)):
        yield end - 1, "Trailing whitespace."


def _mixed_line_ends(artifact: Artifact) -> list[Hit]:
    if b"\r" not in artifact.data:
        return []
    raw = artifact.data.decode(artifact.encoding, "replace")
    pairs = raw.count("\r\n")
    counts = {"CRLF": pairs, "LF": raw.count("\n") - pairs, "CR": raw.count("\r") - pairs}
    usual = max(counts, key=counts.__getitem__)
    odd = [name for name, count in counts.items() if count and name != usual]
    first = re.search("|".join(_LINE_ENDS[name] for name in odd), raw) if odd else None
    if first is None:
        return []
    line = raw.count("\r" if usual == "CR" else "\n", 0, first.start()) + 1
    return [Hit(line, f"Mixed line ends: most are {usual}, but this one is not.")]
