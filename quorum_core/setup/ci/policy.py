"""The first `quorum.yaml` of a repository."""

import fnmatch
import json
import os
import posixpath
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import attrs

from quorum_core.errors import QuorumError
from quorum_core.repo.lookups import fitting
from quorum_core.reviewing.change.listing import quoted
from quorum_core.reviewing.change.questions import GUIDELINES_TOKENS
from quorum_core.system import git
from quorum_core.text import decode, split_lines

# In lower case, and the most useful first. Guides for contributors are mostly about other things.
_HOUSE_RULES = (
    "review.md",
    "agents.md",
    "claude.md",
    ".claude/claude.md",
    "gemini.md",
    ".github/copilot-instructions.md",
    "conventions.md",
    "style.md",
    "styleguide.md",
    "style_guide.md",
    ".cursorrules",
    ".windsurfrules",
    ".claude/rules/*.md",
    ".cursor/rules/*.mdc",
    ".github/instructions/*.instructions.md",
    "contributing.md",
    "contributing.rst",
    ".github/contributing.md",
    ".github/contributing.rst",
    "docs/contributing.md",
    "docs/contributing.rst",
)
_LINK_MODE = "120000"
_MOST_LINKS = 8
_ONLY_IMPORTS = re.compile(r"(?:@\S+(?:\s+|$))*")
_NEEDS_NO_QUOTES = re.compile(r"[A-Za-z.][A-Za-z0-9._/-]*\.(?:md|mdc|rst)")


@attrs.frozen
class HouseRules:
    sent: tuple[str, ...] = ()
    """As patterns for the setting `guidelines`."""
    left_out: tuple[str, ...] = ()
    """Those for which a prompt has no room."""
    is_cut: bool = False

    @property
    def notes(self) -> list[str]:
        notes = []
        if self.is_cut:
            notes.append(f"{self.sent[0]} is long, so the critics will see only its beginning.")
        if self.left_out:
            names = ", ".join(self.left_out)
            notes.append(
                f"The guidelines have no room for {names}. See the comment in quorum.yaml."
            )
        return notes


def find_house_rules(root: Path) -> HouseRules:
    """Choose the files that fit a prompt whole. If none does, choose the first."""
    sent, left_out = [], []
    shown: list[str] = []
    for path, text in _tracked_texts(root).items():
        # The setting takes globs, and has no way to escape these characters.
        pattern = re.sub(r"[\[\\*]|\s$", "?", path)
        lines = [*shown, f"From {quoted(path)}:", *split_lines(text)]
        if len(fitting(lines, GUIDELINES_TOKENS)) == len(lines):
            sent.append(pattern)
            shown = lines
        else:
            left_out.append(pattern)
    if left_out and not sent:
        return HouseRules((left_out[0],), tuple(left_out[1:]), is_cut=True)
    return HouseRules(tuple(sent), tuple(left_out))


def _tracked_texts(root: Path) -> dict[str, str]:
    """Return each text once, under the name of a regular file: a review follows no link."""
    index = {}
    for row in git.git_paths(root, "ls-files", "-z", "--stage"):
        header, _, path = row.partition("\t")
        mode, blob, _ = header.split()
        index[path] = (mode, blob)
    by_lower_case = {path.lower(): path for path in index}

    texts: dict[str, str] = {}
    for pattern in _HOUSE_RULES:
        for name in fnmatch.filter(by_lower_case, pattern):
            found = _read_through_links(root, index, by_lower_case[name])
            if found is None:
                continue
            path, text = found
            # A CLAUDE.md often holds only `@AGENTS.md`.
            has_rules = not _ONLY_IMPORTS.fullmatch(text.strip())
            if has_rules and path.isprintable() and text not in texts.values():
                texts[path] = text
    return texts


def _read_through_links(
    root: Path, index: Mapping[str, tuple[str, str]], path: str
) -> tuple[str, str] | None:
    for _ in range(_MOST_LINKS):
        if path not in index:
            return None
        mode, blob = index[path]
        try:
            data = git.run_git(root, "cat-file", "blob", blob)
            if mode != _LINK_MODE:
                return path, decode(data, path)[0]
        except QuorumError:  # a submodule, or binary content
            return None
        path = posixpath.normpath(posixpath.join(posixpath.dirname(path), os.fsdecode(data)))
    return None


def policy_text(rules: HouseRules) -> str:
    lines = [
        "# Quorum reads this file from the base branch, so an edit counts once it is merged.",
        "",
        "# A finding of this severity or worse blocks the pull request.",
        "fail_on: HIGH",
        "",
        "# House rules. A changed line that breaks one is a finding.",
    ]
    if rules.sent:
        lines += ["guidelines:", *_items("  - ", rules.sent)]
    else:
        lines.append("# guidelines: [AGENTS.md]")
    if rules.left_out:
        lines.append("  # A prompt has only so much room for rules, and these do not fit:")
        lines += _items("  # - ", rules.left_out)
    lines += [
        "",
        "# To pay about a third, keep one critic of the four. It finds somewhat less.",
        "# Keep the look-ups on: without them, four critics found little more than one plain call.",
        "# panel: [correctness]",
        "",
        "# For a lone maintainer: let the author of a pull request waive its findings.",
        "# waivers: {by_author: true}",
    ]
    return "\n".join(lines) + "\n"


def _items(start: str, patterns: Sequence[str]) -> list[str]:
    items = []
    for pattern in patterns:
        if _NEEDS_NO_QUOTES.fullmatch(pattern):
            items.append(start + pattern)
        else:
            items.append(start + json.dumps(pattern, ensure_ascii=False))
    return items
