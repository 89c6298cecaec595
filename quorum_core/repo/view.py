"""What a model may see of the repository: its unignored text files, with credentials masked."""

import copy
import os
import re
from collections.abc import Collection, Sequence
from functools import cached_property
from pathlib import Path

import attrs

from quorum_core.artifact import Artifact
from quorum_core.config.globs import matcher
from quorum_core.config.workspace import Workspace
from quorum_core.errors import QuorumError
from quorum_core.repo import targets
from quorum_core.repo.quotes import QuoteIndex
from quorum_core.repo.revisions import Revision, Uncommitted
from quorum_core.screen.notebook import readable
from quorum_core.screen.screener import Screener
from quorum_core.system import git
from quorum_core.system.documents import read_bytes
from quorum_core.system.files import OWN_FOLDERS
from quorum_core.task import digest
from quorum_core.text import one_line, split_lines

_MAX_MATCHES = 60
"""Lines that a search shows. The model is told that there are more."""
_MAX_GREPPED_CHARACTERS = 40
_MAX_SEARCHED_FILES = 300
"""Files from which a search shows lines."""
# These override the settings of the user's that would change the output.
_PLAIN_GREP = ("-z", "--no-color", "--no-line-number", "--no-column", "--no-recurse-submodules")


@attrs.frozen
class MaskedFile:
    path: str
    text: str = attrs.field(repr=False)

    @cached_property
    def lines(self) -> list[str]:
        return split_lines(self.text)

    @cached_property
    def quotes(self) -> QuoteIndex:
        return QuoteIndex(self.lines)

    @cached_property
    def independence_key(self) -> str:
        """The same for copies that differ only in encoding or white space."""
        return digest(self.text.split())[:16]


class RepoView:
    """The repository at one revision. What it has read stays, so a replay sees the same text."""

    def __init__(
        self,
        workspace: Workspace,
        screener: Screener,
        revision: Revision = Uncommitted.WORKING_TREE,
        hidden: Collection[str] = (),
        only: Collection[str] | None = None,
    ) -> None:
        """`hidden` names untracked files to leave out, such as those that hold earlier verdicts.

        With `only`, every file that it does not name is left out.
        """
        self._only = only
        self._workspace, self._screener = workspace, screener
        self._root, self._revision, self._hidden = workspace.tree.root, revision, hidden
        self._blobs: dict[str, str | None] = {}
        self._not_grepped: list[str] = []
        self._untracked: list[str] = []
        self._read: dict[str, MaskedFile] = {}
        self._holders: dict[str, list[str]] = {}
        self._replaced: dict[str, MaskedFile] = {}
        self._others: dict[Revision, RepoView] = {}

    def at(self, revision: Revision) -> "RepoView":
        if revision not in self._others:
            self._others[revision] = RepoView(self._workspace, self._screener, revision)
        return self._others[revision]

    def replacing(self, path: str, masked_text: str) -> "RepoView":
        """Return a view in which one file has the content that was reviewed."""
        view = copy.copy(self)
        view._replaced = self._replaced | {path: MaskedFile(path, masked_text)}
        return view

    def names(self) -> Collection[str]:
        if not self._blobs:
            is_excluded = matcher(self._workspace.settings.exclude)
            private = {".git", *OWN_FOLDERS}
            for name, blob in sorted(self._list().items()):
                is_allowed = self._only is None or name in self._only
                is_private = not private.isdisjoint(name.lower().split("/"))
                if is_allowed and not is_private and not is_excluded(name):
                    self._blobs[name] = blob
        return self._blobs

    def is_untracked(self, name: str) -> bool:
        """Tell whether a file lies in a repository without Git knowing it."""
        return name in self.names() and name in self._untracked

    def resolve(self, path: str, folder: Path | None = None) -> str:
        """Return a path relative to the root, or raise. Links count in the working tree alone."""
        base = folder or self._root
        try:
            spelling = path if os.path.lexists(base / path) else path.strip().replace("\\", "/")
            if self._revision is Uncommitted.WORKING_TREE:
                resolved = os.path.realpath(base / spelling)
            else:
                resolved = os.path.normpath(base / spelling)
            return Path(resolved).relative_to(self._root).as_posix()
        except (ValueError, OSError):
            raise QuorumError(f"{one_line(path, 200)} is not inside the repository.") from None

    def read(self, path: str, folder: Path | None = None) -> MaskedFile:
        """Return a file, or raise with the reason why a model may not have it."""
        name = path if path in self._replaced else self.resolve(path, folder)
        if name in self._replaced:
            return self._replaced[name]
        if name not in self._read:
            self.target(path, folder)
            self._read[name] = MaskedFile(name, self._screener.mask(self._unmasked(name)))
        return self._read[name]

    def target(self, path: str, folder: Path | None = None) -> targets.Target:
        """Return where a file's content is, or raise if a model may not have it."""
        name = self.resolve(path, folder)
        if name not in self.names():
            raise QuorumError(
                f"{one_line(path, 200)} is not one of the repository's unignored files, "
                "or the settings exclude it."
            )
        return targets.Target(name, self._blobs[name])

    def search(self, text: str) -> tuple[list[tuple[str, int, str]], bool]:
        """Return the masked lines that hold `text` in any case, and whether there are more."""
        needle = text.lower()
        if needle not in self._holders:
            self._holders[needle] = self._may_hold(needle)
        matches: list[tuple[str, int, str]] = []
        holders = self._holders[needle]
        most_files = _MAX_SEARCHED_FILES if self._workspace.tree.is_repository else len(holders)
        for name in dict.fromkeys([*self._replaced, *holders[:most_files]]):
            for number, line in enumerate(self._lines_to_search(name, needle), start=1):
                if needle in line.lower():
                    matches.append((name, number, line))
            if len(matches) > _MAX_MATCHES:
                return matches[:_MAX_MATCHES], True
        return matches, len(holders) > most_files

    def files_with_words(self, words: Collection[str]) -> dict[str, list[str]]:
        """Map each of `words` to the files that hold it as a whole word. Git alone reads them."""
        pattern = "|".join(re.sub(r"[.$]", r"[\g<0>]", word) for word in sorted(words))
        holders: dict[str, dict[str, None]] = {word: {} for word in words}
        for row in self._grep("-I", "-o", "-w", "-E", "-e", pattern, ending="\n") if words else ():
            name, _, word = row.rpartition("\0")
            if name in self.names() and word in holders:
                holders[word][name] = None
        return {word: sorted(names) for word, names in holders.items()}

    def mask(self, text: str, beside: Collection[str]) -> str:
        """Mask a claim or a note, which may repeat a bare credential from one of the files."""
        for name in (name for name in beside if name not in self._replaced):
            original = self._unmasked(name).text
            if original != self.read(name).text:
                together = self._screener.mask_text(f"{original}\n{text}", name)
                text = "\n".join(together.split("\n")[original.count("\n") + 1 :])
        return self._screener.mask_text(text)

    def _list(self) -> dict[str, str | None]:
        """Map each name to its object in Git, or to None for a file on the disk."""
        if self._revision is Uncommitted.INDEX:
            rows = git.git_paths(self._root, "ls-files", "-z", "--stage")
            return _regular_files(rows, r"100\d+ (\w+) 0\t(.*)")
        if isinstance(self._revision, str):
            rows = git.git_paths(self._root, "ls-tree", "-rz", self._revision)
            return _regular_files(rows, r"100\d+ blob (\w+)\t(.*)")
        if self._workspace.tree.is_repository:
            return self._list_working_tree()
        # Outside Git nothing says which hidden files, such as `.env`, are meant to be shared.
        entries = targets.walk(self._workspace, self._root)
        files = [entry.path for entry in entries if isinstance(entry, targets.Target)]
        self._not_grepped[:] = [name for name in files if "/." not in f"/{name}"]
        return dict.fromkeys(self._not_grepped)

    def _list_working_tree(self) -> dict[str, str | None]:
        others = git.git_paths(self._root, "ls-files", "-z", "--others", "--exclude-standard")
        self._untracked[:] = [name for name in others if name not in self._hidden]
        files: dict[str, str | None] = dict.fromkeys(self._untracked)
        for row in git.git_paths(self._root, "ls-files", "-z", "-v", "--stage"):
            header, _, name = row.partition("\t")
            tag, mode, blob, _ = header.split()
            is_outside_sparse_checkout = tag in "Ss" and not os.path.lexists(self._root / name)
            files[name] = blob if is_outside_sparse_checkout and mode.startswith("100") else None
            # Any other tag, such as assume-unchanged, makes `git grep` read the index instead.
            if tag != "H":
                self._not_grepped.append(name)
        return files

    def _unmasked(self, name: str) -> Artifact:
        limit = self._workspace.settings.max_file_bytes
        if blob := self._blobs.get(name):
            data = git.run_git(self._root, "cat-file", "blob", blob)
            if len(data) > limit:
                raise QuorumError(f"{name} is over the limit of {limit:,} bytes.")
        else:
            data = read_bytes(self._root / name, name, limit)
        return readable(Artifact.from_bytes(name, data, self._root))

    def _may_hold(self, needle: str) -> list[str]:
        """Let Git narrow a search down, so that Python need not read every file."""
        names, candidates = self.names(), set(self._not_grepped)
        if not self._workspace.tree.is_repository:
            return list(names)
        # Only letters and digits count, so that a file matches in any encoding.
        pattern = "[^a-z0-9]*".join(re.findall("[a-z0-9]", needle)[:_MAX_GREPPED_CHARACTERS])
        candidates.update(self._grep("-l", "-i", "-E", "-e", pattern or "^"))
        exact: set[str] = set()
        if len(candidates) > _MAX_SEARCHED_FILES:
            # Not all of them will be read, so those that surely match go first.
            literal = re.split("[\0\n]", needle.encode(errors="replace").decode())[0][:200]
            exact.update(self._grep("-l", "-i", "-F", "-e", literal))
        return sorted((name for name in names if name in candidates), key=lambda n: n not in exact)

    def _grep(self, *options: str, ending: str = "\0") -> list[str]:
        """Return the rows that `git grep` prints for this revision, each starting with a name."""
        self.names()
        prefix = ""
        scopes: list[Sequence[str]] = [[]]
        if self._revision is Uncommitted.INDEX:
            scopes = [["--cached"]]
        elif isinstance(self._revision, str):
            scopes, prefix = [[self._revision]], f"{self._revision}:"
        elif self._untracked:
            # By itself, this would pass over the tracked files that `.gitignore` names.
            scopes.append(["--untracked"])
        rows = []
        for scope in scopes:
            output = git.git_answer(self._root, "grep", *_PLAIN_GREP, *options, *scope, "--")
            rows += [row.removeprefix(prefix) for row in os.fsdecode(output).split(ending)]
        return rows

    def _lines_to_search(self, name: str, needle: str) -> list[str]:
        try:
            is_known = name in self._replaced or name in self._read
            if not is_known and self.resolve(name) != name:
                return []  # a link, whose target is searched under its own name
            # Masking takes far longer than this first look.
            if is_known or needle in self._unmasked(name).text.lower():
                return self.read(name).lines
        except QuorumError:
            pass
        return []


def _regular_files(rows: list[str], pattern: str) -> dict[str, str | None]:
    entries = (re.fullmatch(pattern, row, re.DOTALL) for row in rows)
    return {entry[2]: entry[1] for entry in entries if entry}
