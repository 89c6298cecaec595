"""What a verifier may see: the repository's unignored text files, with credentials masked."""

import codecs
import contextlib
import copy
import os
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path

import attrs

from quorum_core.artifact import Artifact
from quorum_core.config.globs import matcher
from quorum_core.config.workspace import Workspace
from quorum_core.errors import QuorumError
from quorum_core.repo.quotes import QuoteIndex
from quorum_core.screen.screener import Screener
from quorum_core.system import git
from quorum_core.system.documents import read_bytes
from quorum_core.system.files import OWN_FOLDERS
from quorum_core.task import digest
from quorum_core.text import decode, one_line, split_lines

_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_MAX_MATCHES = 60


@attrs.frozen
class File:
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


class Files:
    """Each answer is kept, so that a replayed interview sees what the first one saw."""

    def __init__(
        self, workspace: Workspace, screener: Screener, outputs: Collection[str] = ()
    ) -> None:
        """`outputs` are files that hold earlier verdicts, which a blind verifier must not see."""
        self._tree = workspace.tree
        self._limit = workspace.settings.max_file_bytes
        self._excluded = matcher(workspace.settings.exclude)
        self._screener = screener
        self._outputs = outputs
        self._names: dict[str, None] = {}
        self._read: dict[str, File] = {}
        self._committed: dict[str, File | None] = {}
        self._holders: dict[str, list[str]] = {}
        self._replaced: dict[str, File] = {}

    def replacing(self, path: str, masked_text: str) -> "Files":
        """Give a view in which one file has the content that was reviewed."""
        view = copy.copy(self)
        view._replaced = {path: File(path, masked_text)}
        return view

    def names(self) -> Collection[str]:
        if not self._names:
            root = self._tree.root
            if self._tree.is_repository:
                found = git.git_paths(root, "ls-files", "-z", "-c")
                untracked = git.git_paths(root, "ls-files", "-z", "-o", "--exclude-standard")
                found += [name for name in untracked if name not in self._outputs]
            else:
                found = list(_walk(root))
            private = {".git", *OWN_FOLDERS}
            public = (name for name in found if private.isdisjoint(name.lower().split("/")))
            self._names.update(dict.fromkeys(sorted(n for n in public if not self._excluded(n))))
        return self._names

    def resolve(self, path: str, folder: Path | None = None) -> str:
        """Give a path relative to the root, with links resolved. Outside the root, raise."""
        base = folder or self._tree.root
        try:
            spelling = path if os.path.lexists(base / path) else path.strip().replace("\\", "/")
            return Path(os.path.realpath(base / spelling)).relative_to(self._tree.root).as_posix()
        except (ValueError, OSError):
            raise QuorumError(f"{one_line(path, 200)} is not inside the repository.") from None

    def read(self, path: str, folder: Path | None = None) -> File:
        """Give a file, or raise with the reason why a verifier may not have it."""
        name = path if path in self._replaced else self.resolve(path, folder)
        if name in self._replaced:
            return self._replaced[name]
        if name not in self._read:
            if name not in self.names():
                raise QuorumError(
                    f"{one_line(path, 200)} is not one of the repository's unignored files, "
                    "or the settings exclude it."
                )
            self._read[name] = self._masked(name, self._bytes(name))
        return self._read[name]

    def committed(self, path: str) -> File | None:
        """Give a file as HEAD has it, or None if it has no such text file."""
        if path not in self._committed:
            self._committed[path] = None
            with contextlib.suppress(QuorumError):
                data = git.read_blob(self._tree.root, "HEAD", path)
                if data is not None and len(data) <= self._limit:
                    self._committed[path] = self._masked(path, data)
        return self._committed[path]

    def search(self, text: str) -> tuple[list[tuple[str, int, str]], bool]:
        """Give the masked lines that hold `text` in any case, and whether there are more."""
        needle = text.lower()
        if needle not in self._holders:
            self._holders[needle] = [name for name in self.names() if self._holds(name, needle)]
        matches: list[tuple[str, int, str]] = []
        for name in dict.fromkeys([*self._replaced, *self._holders[needle]]):
            with contextlib.suppress(QuorumError):
                file = self.read(name)
                numbered = enumerate(file.lines if file.path == name else (), start=1)
                matches += [(name, n, line) for n, line in numbered if needle in line.lower()]
            if len(matches) > _MAX_MATCHES:
                return matches[:_MAX_MATCHES], True
        return matches, False

    def mask(self, text: str, beside: Collection[str]) -> str:
        """Mask a claim or a note, which may repeat a bare credential from one of the files."""
        for name in beside:
            original = decode(self._bytes(name), name)[0]
            if original != self.read(name).text:
                together = self._screener.mask_text(f"{original}\n{text}", name)
                text = "\n".join(together.split("\n")[original.count("\n") + 1 :])
        return self._screener.mask_text(text)

    def _bytes(self, name: str) -> bytes:
        return read_bytes(self._tree.root / name, name, self._limit)

    def _masked(self, name: str, data: bytes) -> File:
        return File(name, self._screener.mask(Artifact.from_bytes(name, data, self._tree.root)))

    def _holds(self, name: str, needle: str) -> bool:
        """A quick first look, since masking every file would take far longer."""
        try:
            data = b"" if os.path.islink(self._tree.root / name) else self._bytes(name)
            if needle.isascii() and not data.startswith(_WIDE_MARKS):
                return needle.encode() in data.lower()
            return needle in decode(data, name)[0].lower()
        except QuorumError:
            return False


def _walk(root: Path) -> Iterator[str]:
    """Outside Git, leave out what is hidden, installed, or named in the folder's .gitignore."""
    rules = ["node_modules/", "__pycache__/", ".*"]
    with contextlib.suppress(QuorumError):
        rules = split_lines(decode(read_bytes(root / ".gitignore"), ".gitignore")[0]) + rules
    ignored = matcher(rules)
    for folder, folders, files in os.walk(root):
        prefix = "".join(f"{part}/" for part in Path(folder).relative_to(root).parts)
        if prefix and "pyvenv.cfg" in files:
            folders.clear()
            continue
        folders[:] = [name for name in folders if not ignored(f"{prefix}{name}/")]
        yield from (prefix + name for name in files if not ignored(prefix + name))
