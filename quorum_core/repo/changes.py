"""What a diff touches: which files, and which lines in each."""

import functools
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

import attrs

from quorum_core.artifact import Artifact
from quorum_core.config.globs import matcher
from quorum_core.config.workspace import Tree, Workspace
from quorum_core.errors import QuorumError
from quorum_core.repo import targets
from quorum_core.repo.targets import Selection, Target
from quorum_core.result import Skipped
from quorum_core.system import git
from quorum_core.system.files import display_path
from quorum_core.text import BinaryContentError

DELETED = "deleted"

_SUBMODULE_MODE, _LINK_MODE = "160000", "120000"


@attrs.frozen
class Base:
    tip: str
    """The commit that policy is read from."""
    fork: str
    """The merge base, which content is compared with."""


@attrs.frozen
class FileDiff:
    lines: frozenset[int]
    """The added and altered lines."""
    deletions: frozenset[int] = frozenset()
    """The lines after which text was removed; 0 is the top of the file."""
    copies: frozenset[int] = frozenset()
    """Those of `lines` that repeat an old line once more than before."""

    def touches(self, line: int, end_line: int) -> bool:
        changed = not self.lines.isdisjoint(range(line, end_line + 1))
        return changed or not self.deletions.isdisjoint(range(line - 1, end_line + 1))


def resolve_base(tree: Tree, revision: str | None) -> Base:
    """Resolve --diff's revision, or for --staged alone, HEAD."""
    if not tree.is_repository:
        raise QuorumError("--diff and --staged need a Git repository.")

    def commit(name: str) -> str | None:
        return git.git_line(tree.root, "rev-parse", "-q", "--verify", "--end-of-options", name)

    head = commit("HEAD^{commit}")
    if revision is None:
        tip = head or str(git.git_line(tree.root, "hash-object", "-t", "tree", "--stdin"))
        return Base(tip, tip)
    found = commit(f"{revision}^{{commit}}")
    fork = found and head and git.git_line(tree.root, "merge-base", found, head)
    if found and fork:
        return Base(found, fork)
    problem = f"{revision} shares no history with HEAD" if found else f"no commit named {revision}"
    if git.git_line(tree.root, "rev-parse", "--is-shallow-repository") == "true":
        raise QuorumError(
            f"Cannot diff: {problem} in this shallow clone. "
            "Run `git fetch --unshallow`, or check out with fetch-depth: 0."
        )
    raise QuorumError(f"Cannot diff: {problem}. Name a branch or commit that this clone has.")


def select(
    workspace: Workspace, base: Base, staged: bool, paths: Sequence[str], patterns: Sequence[str]
) -> Selection:
    """Find the changed files, within `paths` and `patterns` if there are any."""
    tree = workspace.tree
    entries = {entry.path: entry for entry in _changed(workspace, base, staged)}
    for entry in () if staged else targets.untracked(workspace):
        entries[entry.path] = Target(entry.path, before="") if isinstance(entry, Target) else entry
    scopes = [display_path(targets.absolute(tree.cwd, given), tree.root) for given in paths]
    literal = {s for s in scopes if s in entries or os.path.lexists(tree.root / s)}
    as_globs = matcher([f"/{scope}" for scope in scopes if scope not in literal])
    wanted = matcher(patterns) if patterns else lambda path: True

    def within(path: str, scope: str) -> bool:
        return PurePosixPath(path).is_relative_to(scope)

    @functools.cache
    def known() -> set[str]:
        return {*entries, *git.git_paths(tree.root, "ls-files", "-z")}

    # A misspelt pattern or path, or one that Git does not see, must not read as "no change".
    if patterns and not any(map(wanted, entries)):
        targets.select(workspace, [str(tree.root)], patterns)
    for given, scope in zip(paths, scopes, strict=True):
        if not any(within(path, scope) for path in entries):
            found = {entry.path for entry in targets.select(workspace, [given], ()).entries}
            if found.isdisjoint(known()):
                raise QuorumError(
                    f"Git does not track {given} here, so its changes are unknown. "
                    "Review it without --diff or --staged."
                )
    return targets.apply_excludes(
        workspace,
        (
            entry
            for path, entry in entries.items()
            if wanted(path)
            and (not scopes or as_globs(path) or any(within(path, s) for s in scopes))
        ),
    )


def _changed(workspace: Workspace, base: Base, staged: bool) -> Iterator[Target | Skipped]:
    root = workspace.tree.root
    options = ["--raw", "-z", "--no-abbrev", "-M", "-l0", "--no-ext-diff", "--no-textconv"]
    options += ["--no-relative", "--ignore-submodules=dirty", *(["--cached"] if staged else [])]
    fields = iter(git.git_paths(root, "diff", *options, base.fork, "--"))
    excluded = matcher(workspace.settings.exclude)
    silenced = [matcher([glob]) for glob in workspace.settings.prescreen_ignore]
    for header in fields:
        old_mode, mode, old_blob, blob, status = header.lstrip(":").split()
        old_path = next(fields)
        path = next(fields) if status[0] in "RC" else old_path
        if status == "U":
            yield Skipped(path=path, reason="it has unresolved conflicts", degrades=True)
        elif status == "D":
            yield Skipped(path=path, reason=DELETED)
        elif mode == _SUBMODULE_MODE:
            yield Skipped(path=path, reason=targets.SUBMODULE)
        elif mode == _LINK_MODE:
            yield Skipped(path=path, reason="a symbolic link")
        elif not staged and isinstance(entry := targets.file_entry(root, path), Skipped):
            yield entry
        else:
            # Text that was excluded, silenced or of another kind was not reviewed as it is now.
            was_hidden = excluded(old_path) or any(s(old_path) and not s(path) for s in silenced)
            same_kind = PurePosixPath(old_path).suffix == PurePosixPath(path).suffix
            was_reviewed = old_mode.startswith("100") and same_kind and not was_hidden
            yield Target(path, blob if staged else None, old_blob if was_reviewed else "")


def previous_version(tree: Tree, target: Target) -> Artifact | None:
    if not target.before:
        return None
    data = git.run_git(tree.root, "cat-file", "blob", target.before)
    try:
        return Artifact.from_bytes(target.path, data, tree.root)
    except BinaryContentError:
        return None


def compare(before: Sequence[str], after: Sequence[str]) -> FileDiff:
    """Compare decoded lines. Git's own diff would depend on encodings, attributes and settings."""
    from rapidfuzz.distance import Levenshtein

    numbers: dict[str, int] = {}
    old, new = ([numbers.setdefault(x, len(numbers)) for x in side] for side in (before, after))
    lines: set[int] = set()
    deletions = set()
    for edit in Levenshtein.opcodes(old, new):
        if edit.tag == "delete":
            deletions.add(edit.dest_start)
        elif edit.tag != "equal":
            lines.update(range(edit.dest_start + 1, edit.dest_end + 1))
    was, now = (Counter(map(without_layout, side)) for side in (before, after))
    texts = {number: without_layout(after[number - 1]) for number in lines}
    copies = (number for number, text in texts.items() if text and 0 < was[text] < now[text])
    return FileDiff(frozenset(lines), frozenset(deletions), frozenset(copies))


def without_layout(line: str) -> str:
    """Give a line as it counts for a finding's identity, and so for being a copy."""
    return " ".join(line.split())
