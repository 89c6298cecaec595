"""Writing a patch for `git apply`, and reading one back.

Both work on bytes, split at 0x0A as Git does, so every encoding and line end comes out exact.
"""

import io
import os
import re
from collections.abc import Sequence

from quorum_core import QuorumError
from quorum_fix.errors import LeftToUserError
from quorum_fix.lines import Change, changes

_CONTEXT = 3
_NO_NEWLINE = b"\n\\ No newline at end of file\n"
_HUNK = re.compile(rb"@@ -(\d{1,9}),(\d{1,9}) \+\d+,\d+ @@\n")


def _split(data: bytes) -> list[bytes]:
    return io.BytesIO(data).readlines()


def _header(path: str) -> bytes:
    name = os.fsencode(path)
    quoted = re.sub(rb'[^ -~]|["\\]', lambda found: b"\\%03o" % found[0][0], name)
    form = b"%s/%s" if re.fullmatch(rb"[\w./+@-]+", name) else b'"%s/%s"'
    old, new = form % (b"a", quoted), form % (b"b", quoted)
    return b"diff --git %s %s\n--- %s\n+++ %s\n" % (old, new, old, new)


def make_patch(path: str, old: bytes, new: bytes, secret: Sequence[range] = ()) -> bytes:
    """Return a patch that shows none of the `secret` bytes of `old`, not even as context."""
    before, after = _split(old), _split(new)
    hidden = {
        index
        for span in secret
        for index in range(old.count(b"\n", 0, span.start), old.count(b"\n", 0, span.stop) + 1)
    }
    groups: list[list[Change]] = []
    for change in changes(before, after):
        # Git takes a hunk with no context after it to be at the end of the file.
        if hidden.intersection(range(change.start, change.end + 1)):
            raise LeftToUserError("the patch would have to show a credential next to the change")
        gap = range(groups[-1][-1].end, change.start) if groups else None
        if gap is not None and len(gap) <= 2 * _CONTEXT and hidden.isdisjoint(gap):
            groups[-1].append(change)
        else:
            groups.append([change])
    return _header(path) + b"".join(_hunk(group, before, after, hidden) for group in groups)


def _hunk(group: list[Change], before: list[bytes], after: list[bytes], hidden: set[int]) -> bytes:
    first, last = group[0], group[-1]
    start = max([first.start - _CONTEXT, 0, *(i + 1 for i in hidden if i < first.start)])
    end = min([last.end + _CONTEXT, len(before), *(i for i in hidden if i >= last.end)])
    rows, position = [], start
    for change in group:
        rows += [b" " + line for line in before[position : change.start]]
        rows += [b"-" + line for line in before[change.start : change.end]]
        rows += [b"+" + line for line in after[change.new_start : change.new_end]]
        position = change.end
    rows += [b" " + line for line in before[position:end]]
    new_start, new_end = first.new_start - (first.start - start), last.new_end + (end - last.end)
    ranges = b"@@ -%s +%s @@\n" % (_range(start, end), _range(new_start, new_end))
    return ranges + b"".join(row if row.endswith(b"\n") else row + _NO_NEWLINE for row in rows)


def _range(start: int, end: int) -> bytes:
    return b"%d,%d" % (start + (end > start), end - start)


def apply_patch(path: str, old: bytes, patch: bytes) -> bytes:
    """Return `old` with the patch applied. It must be one of ours, for this path and no other."""
    refusal = QuorumError(f"The saved patch is not one for {path}. Run `quorum fix` again.")
    header = _header(path)
    rows = _split(patch.removeprefix(header))
    if not patch.startswith(header) or not rows or not _HUNK.fullmatch(rows[0]):
        raise refusal
    before, after, position = _split(old), [], 0
    for row, following in zip(rows, [*rows[1:], b""], strict=True):
        sign, line = row[:1], row[1:-1] if following == _NO_NEWLINE[1:] else row[1:]
        if hunk := _HUNK.fullmatch(row):
            start = int(hunk[1]) - (int(hunk[2]) > 0)
            if not position <= start <= len(before):
                raise refusal
            after += before[position:start]
            position = start
        elif sign == b"+":
            after.append(line)
        elif sign in (b" ", b"-") and before[position : position + 1] == [line]:
            after += [line] if sign == b" " else []
            position += 1
        elif row != _NO_NEWLINE[1:]:
            raise refusal
    return b"".join(after + before[position:])
