"""The versions of the tree that a probe runs on: the working tree, the index or a commit.

The base's copy has the present content of submodules and of the files in `copy`. Neither copy has
`.git`.
"""

import hashlib
import os
import stat
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

import attrs
import pathspec

from quorum_core import ArtifactResult, QuorumError, run_git
from quorum_prove.archive import Archive, Member
from quorum_prove.options import MEGABYTE, ProveOptions

_NEVER_COPIED = {".git", ".quorum", ".sd0x", "__pycache__"}
_DIFF = "diff --raw -z --no-abbrev --no-renames --no-ext-diff --no-relative --ignore-submodules=all"


@attrs.frozen
class _Blob:
    mode: str
    name: str


class Version:
    """Each file is read from the disk, unless this version has another content in Git."""

    def __init__(
        self, root: Path, files: Mapping[str, _Blob | None], *, is_index: bool = False
    ) -> None:
        self.root, self.files, self._is_index = root, files, is_index

    @cached_property
    def archive(self) -> Archive:
        return Archive((name, self.member(name)) for name in sorted(self.files))

    def member(self, name: str) -> Member:
        if blob := self.files[name]:
            data = run_git(self.root, "cat-file", "blob", blob.name)
            return Member(data, blob.mode == "100755", is_link=blob.mode == "120000")
        path = self.root / name
        try:
            if path.is_symlink():
                return Member(os.fsencode(os.readlink(path)), is_link=True)
            return Member(path.read_bytes(), bool(path.stat().st_mode & stat.S_IXUSR))
        except OSError as error:
            raise QuorumError(f"Cannot copy {name} for a probe: {error.strerror}.") from error

    def differences(self, other: "Version") -> list[str]:
        both = self.files.keys() & other.files.keys()
        changed = {name for name in both if self.files[name] != other.files[name]}
        return sorted(changed | (self.files.keys() ^ other.files.keys()))

    def require_as_reviewed(self, artifacts: Iterable[ArtifactResult]) -> None:
        for artifact in artifacts:
            if artifact.path not in self.files:
                is_same = artifact.change == "deleted" or os.path.lexists(self.root / artifact.path)
            else:
                member = self.member(artifact.path)
                data = member.data
                if self._is_index:
                    # Git may have converted the line ends of the file on the disk.
                    data = run_git(self.root, "cat-file", "blob", f":0:{artifact.path}")
                is_same = member.is_link or hashlib.sha256(data).hexdigest() == artifact.sha256
            if not is_same:
                raise QuorumError(
                    f"{artifact.path} has changed since its review. Run `quorum run` again, or "
                    "`quorum prove --replay` to run saved probes on the present files."
                )


class Versions:
    """What Git ignores and what the settings exclude is left out, unless `copy` names it."""

    def __init__(
        self, root: Path, options: ProveOptions, exclude: Sequence[str], mounted: Collection[Path]
    ) -> None:
        """`mounted` are the folders that the sandbox shows as they are, such as `.venv`."""
        self._root, self._copy = root, options.copy
        self._is_excluded = _spec(exclude).match_file
        self._is_wanted = _spec(options.copy).match_file
        inside = [path.relative_to(root) for path in mounted if path.is_relative_to(root)]
        self._mounted = tuple(f"{path.as_posix()}/" for path in inside)
        self._real_folders: dict[str, bool] = {}
        self._tracked: list[str] = []
        self._untracked: list[str] = []
        self._ignored: list[str] = []
        self._list(options.disk_mb)

    def working_tree(self) -> Version:
        return Version(self._root, dict.fromkeys(self._tracked + self._untracked + self._ignored))

    def index(self) -> Version:
        return self._in_git()

    def commit(self, name: str) -> Version:
        return self._in_git(name)

    def _in_git(self, *commit: str) -> Version:
        files: dict[str, _Blob | None] = dict.fromkeys(self._tracked + self._ignored)
        fields = _fields(self._root, *_DIFF.split(), *commit, "--")
        for header, name in zip(fields[::2], fields[1::2], strict=True):
            mode, _, blob, *_ = header.removeprefix(":").split()
            if mode == "000000":
                files.pop(name, None)
            elif self._is_copied(name):
                files[name] = _Blob(mode, blob)
        return Version(self._root, files, is_index=not commit)

    def _list(self, most_megabytes: int) -> None:
        root = self._root
        if is_repository(root):
            tracked = _fields(root, "ls-files", "-z", "--cached", "--recurse-submodules")
            untracked = _fields(root, "ls-files", "-z", "--others", "--exclude-standard")
            others = _fields(root, "ls-files", "-z", "--others") if self._copy else []
            wanted = set(filter(self._is_wanted, others)).difference(untracked)
            groups: list[Iterable[str]] = [tracked, untracked, wanted]
        else:
            groups = [(), self._walk(), ()]
        total = 0
        for names, kept in zip(
            groups, (self._tracked, self._untracked, self._ignored), strict=True
        ):
            for name in filter(self._is_copied, names):
                if (size := self._size_on_disk(name)) is not None:
                    kept.append(name)
                    total += size
                if total > most_megabytes * MEGABYTE:
                    raise QuorumError(
                        f"A probe's copy of {root} would be over {most_megabytes:,} MB. Leave "
                        "large files out with `exclude`, or raise plugins.prove.disk_mb."
                    )

    def _walk(self) -> Iterator[str]:
        """Outside Git nothing says which hidden files, such as `.env`, are meant to be shared."""
        for folder, folders, files in os.walk(self._root):
            prefix = f"{Path(folder).relative_to(self._root).as_posix()}/".removeprefix("./")
            folders[:] = [name for name in folders if self._is_copied(f"{prefix}{name}")]
            for name in (prefix + file for file in files):
                if "/." not in f"/{name}" or self._is_wanted(name):
                    yield name

    def _is_copied(self, name: str) -> bool:
        if f"{name}/".startswith(self._mounted) or _NEVER_COPIED.intersection(name.split("/")):
            return False
        return not self._is_excluded(name) or self._is_wanted(name)

    def _size_on_disk(self, name: str) -> int | None:
        """Return None for what is no file or link of the tree, as below a linked folder."""
        path = os.path.join(self._root, name)
        folder = os.path.dirname(path)
        if folder not in self._real_folders:
            self._real_folders[folder] = Path(folder).resolve() == Path(folder)
        if not self._real_folders[folder] or not os.path.lexists(path):
            return None
        status = os.lstat(path)
        is_file = stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode)
        return status.st_size if is_file else None


def is_repository(root: Path) -> bool:
    return os.path.lexists(root / ".git")


def has_tracked_files(root: Path, folder: Path) -> bool:
    name = folder.relative_to(root).as_posix()
    return is_repository(root) and bool(_fields(root, "ls-files", "-z", "--", name))


def tracked_folders_with(root: Path, file_name: str) -> list[Path]:
    """Return the root, and each folder in which Git tracks a file of this name."""
    names = _fields(root, "ls-files", "-z") if is_repository(root) else []
    folders = [(root / name).parent for name in names if name.endswith(f"/{file_name}")]
    return [root, *folders]


def _fields(root: Path, *arguments: str) -> list[str]:
    return [os.fsdecode(field) for field in run_git(root, *arguments).split(b"\0") if field]


def _spec(patterns: Sequence[str]) -> pathspec.GitIgnoreSpec:
    lines = [pattern.strip().removeprefix("./") for pattern in patterns]
    try:
        return pathspec.GitIgnoreSpec.from_lines(lines, backend="simple")
    except ValueError as error:
        raise QuorumError(f"Invalid glob among {', '.join(patterns)}: {error}") from None
