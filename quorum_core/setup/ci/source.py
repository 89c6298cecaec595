"""Where CI installs this very version of Quorum from."""

import json
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import attrs

from quorum_core.errors import QuorumError
from quorum_core.setup.ci.addresses import GitAddress, local_address, parse_address
from quorum_core.system import git

_PACKAGED = ("pyproject.toml", "quorum_core", "critics", "rubrics", "plugins")


@attrs.frozen
class InstallSource:
    address: GitAddress
    commit: str
    doubts: tuple[str, ...] = ()

    @property
    def url(self) -> str:
        return f"git+{self.address.url}@{self.commit}"

    @property
    def warnings(self) -> tuple[str, ...]:
        if self.address.scheme != "file":
            return self.doubts
        unreachable = (
            "The workflow installs Quorum from a folder on this machine. CI must be able to "
            "reach it. If it cannot, push Quorum to a server and give --source git+URL@COMMIT."
        )
        return (*self.doubts, unreachable)


def given_source(text: str) -> InstallSource:
    """Read `--source`. The error does not repeat it, because it may hold a password."""
    url, _, commit = text.rpartition("@")
    address = parse_address(url) if url.startswith("git+") and "://" in url else None
    if address is None or not git.COMMIT_HASH.fullmatch(commit.lower()):
        raise QuorumError("--source must be git+URL@COMMIT, with the commit's full hash.")
    parts = urlsplit(url)
    has_a_login = parts.username not in (None, "git") or parts.password or parts.query
    left_out = "The login or query in --source was left out. Give CI its access in another way."
    return InstallSource(address, commit.lower(), (left_out,) if has_a_login else ())


def installed_source() -> InstallSource:
    """Read what the installer recorded about the core."""
    record = json.loads(metadata.distribution("quorum-core").read_text("direct_url.json") or "{}")
    if "dir_info" in record:
        folder = Path(url2pathname(urlsplit(record["url"]).path)).resolve()
        return _source_of_clone(folder / record.get("subdirectory", ""))
    version = record.get("vcs_info", {})
    if version.get("vcs") != "git":
        raise _unknown_origin("Quorum was installed from a wheel or an archive")
    address, commit = parse_address(record["url"]), version["commit_id"]
    if address is None or record.get("subdirectory") or not git.COMMIT_HASH.fullmatch(commit):
        raise _unknown_origin("Quorum was installed from a Git address that CI cannot use")
    return InstallSource(address.over_https(), commit)


def _unknown_origin(cause: str) -> QuorumError:
    return QuorumError(f"{cause}. Say where CI can install it from: --source git+URL@COMMIT.")


def _source_of_clone(clone: Path) -> InstallSource:
    commit = git.head_commit(clone)
    # An unpacked archive may lie in some other project's repository.
    if commit is None or git.repository_root(clone) != clone:
        raise _unknown_origin(f"Quorum was installed from {clone}, which is not a Git clone now")

    doubts = []
    if git.git_line(clone, "status", "--porcelain", "--", *_PACKAGED):
        doubts.append(f"{clone} has uncommitted work, which CI will not install.")
    if not _matches_what_is_installed(clone):
        doubts.append(
            f"{clone} no longer matches the Quorum that is installed here. "
            f"CI will install its commit {commit[:12]}."
        )
    origin = _reachable_origin(clone)
    if origin is None:
        return InstallSource(local_address(clone.as_posix()), commit, tuple(doubts))
    if not git.git_line(clone, "for-each-ref", "--contains", commit, "refs/remotes/origin"):
        doubts.append(
            f"The commit {commit[:12]} of {clone} does not seem to be pushed. "
            "CI cannot install it until it is."
        )
    return InstallSource(origin, commit, tuple(doubts))


def _reachable_origin(clone: Path) -> GitAddress | None:
    origin = parse_address(git.git_line(clone, "remote", "get-url", "origin") or "")
    if origin is None or origin.scheme == "file":
        return None
    is_an_ssh_alias = origin.scheme == "ssh" and "." not in origin.host
    return None if is_an_ssh_alias else origin.over_https()


def _matches_what_is_installed(clone: Path) -> bool:
    """Compare the copies that an install made. An editable install makes none of the code."""
    folders = {"quorum-core": clone}
    for folder in clone.glob("plugins/*/src"):
        folders[f"quorum-{folder.parent.name}"] = folder
    for name, folder in folders.items():
        for distribution in metadata.distributions(name=name):
            if not all(_is_unchanged(file, folder) for file in distribution.files or ()):
                return False
    return True


def _is_unchanged(file: metadata.PackagePath, folder: Path) -> bool:
    is_in_the_package = len(file.parts) > 1 and file.parts[0] == file.dist.name.replace("-", "_")
    if not is_in_the_package or file.suffix == ".pyc":
        return True
    original = folder / file.as_posix().removeprefix("quorum_core/_bundled/")
    return original.is_file() and original.read_bytes() == file.read_binary()
