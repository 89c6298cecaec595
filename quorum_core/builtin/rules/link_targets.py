"""Follows a Markdown file's local links, without ever looking outside the root."""

import functools
import itertools
import os
import posixpath
import re
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from quorum_core.artifact import Artifact
from quorum_core.builtin.rules.markdown_page import Page, loose
from quorum_core.builtin.rules.scanning import LimitError, hits_at, is_markdown
from quorum_core.checks import Hit
from quorum_core.errors import QuorumError
from quorum_core.text import decode

_MAX_TARGETS = 10_000
"""Different links that PS-007 follows."""
_MAX_BYTES_READ = 2_000_000
"""Bytes of other pages that PS-007 reads for their headings. Past that, it accepts any anchor."""
_MAX_LINK_HOPS = 40
_ASSET_FOLDERS = ("", "static", "public")
# Other schemes, and what a site generator fills in.
_NOT_LOCAL = re.compile(r"^(?:[a-zA-Z][\w+.-]*:|//|[@~$]|\.\.\.$)|[{}<>*\0\\…]")
# Line numbers, footnotes and the routes of single-page sites.
_NOT_A_HEADING = re.compile(r"L\d+|/|!|:~:|fn|user-content-|readme$")
_MISSING_FILE = "A link points to a file that does not exist."
_MISSING_ANCHOR = "A link points to a heading or anchor that does not exist."


class _OutsideError(Exception):
    """The path leaves the root, so nothing may be said about it."""


def broken_links(artifact: Artifact) -> list[Hit]:
    page = Page(artifact.text)
    local = [(at, url) for at, url in page.links if not _NOT_LOCAL.search(url)]
    urls = dict.fromkeys(url for _, url in local)
    if len(urls) > _MAX_TARGETS:
        raise LimitError(f"over {_MAX_TARGETS:,} different links")
    targets = _Targets(artifact, page)
    faults = {url: targets.fault(url) for url in urls}
    by_byte = artifact.text.encode(errors="replace").decode("latin-1")
    return hits_at(by_byte, ((at, fault) for at, url in local if (fault := faults[url])))


class _Targets:
    def __init__(self, artifact: Artifact, page: Page) -> None:
        self._root = os.path.realpath(artifact.root)
        self._path = artifact.path
        # The artifact's own text may differ from the disk's.
        self._anchors: dict[str, set[str] | None] = {artifact.path: page.anchors}
        self._bytes_left = _MAX_BYTES_READ
        self._find = functools.cache(self._resolve)

    def fault(self, url: str) -> str | None:
        path, _, fragment = url.partition("#")
        path = unquote(path.partition("?")[0])
        try:
            target = self._locate(path) if path else self._path
        except _OutsideError:
            return None
        if target is None:
            # From the root and with no ending, it is a route of the built site.
            is_route = path.startswith("/") and posixpath.splitext(path)[1] in ("", ".html")
            return None if is_route else _MISSING_FILE
        if not fragment or not is_markdown(target) or _NOT_A_HEADING.match(fragment):
            return None
        if target not in self._anchors:
            self._anchors[target] = self._read_anchors(target)
        anchors = self._anchors[target]
        return None if anchors is None or loose(unquote(fragment)) in anchors else _MISSING_ANCHOR

    def _locate(self, path: str) -> str | None:
        folders = [posixpath.dirname(self._path)]
        if path.startswith("/"):
            # A site's root is often a folder above the page, or that folder's assets.
            above = reversed(PurePosixPath(self._path).parents)
            folders = [f"{parent}/{assets}" for parent in above for assets in _ASSET_FOLDERS]
        elif path.endswith("/") or not posixpath.splitext(path)[1]:
            # A site serves `a.md` as the folder `a/`, and a link to a built page starts there.
            folders.append(posixpath.splitext(self._path)[0])
        paths = (posixpath.normpath(posixpath.join(f, path.lstrip("/"))) for f in folders)
        return next(filter(None, map(self._source_of, paths)), None)

    def _source_of(self, path: str) -> str | None:
        if path.startswith("/"):
            raise _OutsideError
        if path == self._path:
            return path
        # Site generators and wikis link to a page without its ending, or by the built name.
        sources = (path, path.removesuffix(".html") + ".md", path + ".mdx")
        return next(filter(None, map(self._find, sources)), None)

    def _resolve(self, path: str) -> str | None:
        """Follow links one step at a time, since `realpath` would look outside the root."""
        pending, inside, hops = path.split("/")[::-1], list[str](), itertools.count()
        while pending:
            part = pending.pop()
            here = os.path.join(self._root, *inside, part)
            if part == "..":
                if not inside:
                    raise _OutsideError
                inside.pop()
            elif os.path.splitdrive(part)[0] or os.sep in part:
                raise _OutsideError
            elif os.path.islink(here):
                if next(hops) > _MAX_LINK_HOPS:
                    return None
                target = Path(os.readlink(here))
                if target.is_absolute():
                    if not target.is_relative_to(self._root):
                        raise _OutsideError
                    inside, target = [], target.relative_to(self._root)
                pending += reversed(target.parts)
            elif os.path.lexists(here):
                inside += [part] if part != "." else []
            else:
                return None
        return "/".join(inside) or "."

    def _read_anchors(self, target: str) -> set[str] | None:
        """Return None if they cannot be known."""
        file = Path(self._root, target)
        try:
            if not file.is_file() or (size := file.stat().st_size) > self._bytes_left:
                return None
            self._bytes_left -= size
            return Page(decode(file.read_bytes(), target)[0]).anchors
        except (OSError, QuorumError):
            return None
