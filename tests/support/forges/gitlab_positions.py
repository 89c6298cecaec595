"""GitLab's rules for the position of a thread in a diff."""

import hashlib

from support.forges.fields import Maybe
from support.forges.gitlab_shapes import invalid_note
from support.forges.pulls import Place
from support.forges.repository import Line

_NUMBERS = {"old_line": Maybe(int, nullable=True), "new_line": Maybe(int, nullable=True)}
_END = {"line_code": str, "type": Maybe(("new", "old"), nullable=True)} | _NUMBERS
SHAPE = _NUMBERS | {
    "position_type": ("text",),
    "base_sha": str,
    "start_sha": str,
    "head_sha": str,
    "old_path": str,
    "new_path": str,
    "line_range": Maybe({"start": _END, "end": _END}, nullable=True),
}


def position(version, file, line):
    return {
        "position_type": "text",
        "base_sha": version.base,
        "start_sha": version.start,
        "head_sha": version.head,
        "old_path": file.old_path,
        "new_path": file.new_path,
        "old_line": line.old,
        "new_line": line.new,
        "line_range": None,
    }


def place(pull, posted):
    """Return where a position points, or refuse it. It may be in any version, not only the last."""
    commits = (posted["base_sha"], posted["start_sha"], posted["head_sha"])
    version = next((v for v in pull.versions if (v.base, v.start, v.head) == commits), None)
    if not version:
        raise invalid_note("position", "is not in any version of the merge request")
    old, new = posted.get("old_line"), posted.get("new_line")
    if old is None and new is None:
        raise invalid_note("position", "is incomplete")
    paths = (posted["old_path"], posted["new_path"])
    file = next((f for f in pull.files(version) if (f.old_path, f.new_path) == paths), None)
    lines = _every_line(pull.host.repository, file) if file else []
    line = next((line for line in lines if (line.old, line.new) == (old, new)), None)
    if not line:
        raise _no_line_code()
    side = "old" if new is None else "new"
    start = None
    if span := posted.get("line_range"):
        first, last = (_range_end(file, lines, span[end]) for end in ("start", "end"))
        if last != line or lines.index(first) > lines.index(last):
            raise invalid_note("position", "has a line_range that does not lead to its line")
        start = None if first == last else getattr(first, f"{side}_counter")
    stored = position(version, file, line) | {"line_range": span}
    found = Place(file.new_path, getattr(line, side), start, side, version.head, stored)
    if pull.host.refuses(found):
        raise _no_line_code()
    return found


def _every_line(repository, file):
    """Return the hunks' lines and the unchanged ones around them, which GitLab unfolds."""
    if file.status not in "MR" or not file.lines or file.old_mode == "160000":
        return list(file.lines)
    lines = []
    old = new = 1
    for line in file.lines:
        lines += [Line(" ", old + n, new + n, 0) for n in range(line.old_counter - old)]
        lines.append(line)
        old = line.old_counter + (line.sign != "+")
        new = line.new_counter + (line.sign != "-")
    left = repository.length(file.old_blob) - old + 1 if old else 0
    return lines + [Line(" ", old + n, new + n, 0) for n in range(left)]


def _range_end(file, lines, end):
    digest = hashlib.sha1(file.new_path.encode(), usedforsecurity=False).hexdigest()
    for line in lines:
        if end["line_code"] == f"{digest}_{line.old_counter}_{line.new_counter}":
            if (end.get("type") == "new") != (line.sign == "+"):
                raise invalid_note("position", "has a line_range with the wrong type")
            return line
    raise _no_line_code()


def _no_line_code():
    return invalid_note("line_code", "can't be blank", "must be a valid line code")
