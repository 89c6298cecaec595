"""A checked fix, as a suggestion where the host can apply exactly that, and else as a diff."""

import re
from collections.abc import Mapping
from pathlib import Path

import attrs

from quorum_core import Finding, RunResult, printable
from quorum_forges import inert
from quorum_forges.hosts.forge import Forge, Spot
from quorum_forges.hunks import ShownDiff, read_hunks

_MOST_LINES = 50
_MOST_CHARACTERS = 10_000
# A suggestion cannot be quoted or escaped, so it must not look like a command or end its fence.
_UNSAFE_IN_A_SUGGESTION = re.compile(r"(?m)^\s*/[A-Za-z]|```|<!--")


@attrs.frozen
class CheckedFix:
    patch: str
    is_shared: bool
    """It fixes other findings too, and was only checked as a whole."""


def read_fixes(result: RunResult, root: Path) -> dict[str, CheckedFix]:
    """Return the patches of a run that this process made, by the id of each fixed finding."""
    fixes: dict[str, CheckedFix] = {}
    for artifact in result.artifacts:
        if artifact.fix and artifact.fix.patch:
            patch = (
                (root / result.run_dir / artifact.fix.patch).read_bytes().decode(errors="replace")
            )
            fix = CheckedFix(patch, is_shared=len(artifact.fix.fixed) > 1)
            fixes |= dict.fromkeys(artifact.fix.fixed, fix)
    return fixes


def offer(
    finding: Finding, spot: Spot, fixes: Mapping[str, CheckedFix], diff: ShownDiff, forge: Forge
) -> tuple[Spot, str]:
    """Return where the finding's thread hangs, and the Markdown of its fix."""
    fix = fixes.get(finding.id)
    if fix is None:
        return spot, ""
    if not fix.is_shared and (replacement := _replacement(fix.patch)):
        lines, text = replacement
        target = diff.spot_within(finding.path, lines)
        is_at_the_finding = lines.start <= finding.end_line and finding.line < lines.stop
        language = forge.suggestion_language(target) if target else None
        if target and language and target.lines_above + 1 == len(lines) and is_at_the_finding:
            return target, f"This fix passed a second review:\n\n```{language}\n{text}```"
    return spot, as_diff(fix)


def as_diff(fix: CheckedFix) -> str:
    title = "A fix that passed a second review"
    title += ", together with others in this file" if fix.is_shared else ""
    return inert.folded(title, inert.block(fix.patch[fix.patch.find("@@") :], "diff"))


def _replacement(patch: str) -> tuple[range, str] | None:
    """Return the lines that a patch of one hunk replaces, and their new text."""
    hunks = read_hunks(patch)
    if len(hunks) != 1 or "\n\\ " in patch:
        return None
    rows = hunks[0]
    changed = [index for index, row in enumerate(rows) if not (row.old_line and row.new_line)]
    first, last = changed[0], changed[-1]
    # Added lines alone replace nothing, so they take a neighbour along.
    if not any(row.old_line for row in rows[first : last + 1]):
        first, last = (first, last + 1) if last + 1 < len(rows) else (max(first - 1, 0), last)
    old_lines = [row.old_line for row in rows[first : last + 1] if row.old_line]
    text = "".join(f"{row.text}\n" for row in rows[first : last + 1] if row.new_line)
    is_plain = printable(text) == text and "\ufffd" not in text and "\ufeff" not in text
    is_small = 0 < len(old_lines) <= _MOST_LINES and len(text) <= _MOST_CHARACTERS
    if not is_plain or not is_small or _UNSAFE_IN_A_SUGGESTION.search(text):
        return None
    return range(old_lines[0], old_lines[-1] + 1), text
