"""The addresses of Git repositories, without their credentials."""

import re
from urllib.parse import quote, unquote, urlsplit

import attrs

_SCP_FORM = re.compile(r"(?:[^/@:]+@)?(?P<host>[^/@:\\]{2,}):(?!//)(?P<path>.+)")
_HOST = re.compile(r"[a-z0-9][a-z0-9._-]*")


@attrs.frozen(kw_only=True)
class GitAddress:
    """Its `url` has no character that means something to YAML, a shell or a CI expression."""

    scheme: str
    host: str
    port: int | None = None
    path: str

    @property
    def url(self) -> str:
        user = "git@" if self.scheme == "ssh" else ""
        port = f":{self.port}" if self.port else ""
        path = quote(self.path.lstrip("/"), errors="surrogateescape")
        return f"{self.scheme}://{user}{self.host}{port}/{path}"

    def over_https(self) -> "GitAddress":
        """Return the address for a machine that has no SSH key."""
        if self.scheme in ("ssh", "git"):
            return attrs.evolve(self, scheme="https", port=None)
        return self


def local_address(path: str) -> GitAddress:
    # After `NAME @`, pip takes no URL that lacks a host.
    return GitAddress(scheme="file", host="localhost", path=path)


def parse_address(text: str) -> GitAddress | None:
    """Read a URL or `git@host:path`. Return None for anything else, such as a plain path."""
    if short := _SCP_FORM.fullmatch(text):
        text = f"ssh://{short['host']}/{short['path']}"
    try:
        parts = urlsplit(text.removeprefix("git+"))
        port = parts.port
    except ValueError:
        return None
    path = unquote(parts.path, errors="surrogateescape")
    if not path.strip("/"):
        return None
    if parts.scheme == "file":
        return local_address(path)
    if parts.scheme not in ("https", "http", "ssh", "git"):
        return None
    # A password with a slash in it ends the host early, and would pass for a part of the path.
    if "@" in parts.path + parts.query + parts.fragment:
        return None
    if parts.hostname is None or not _HOST.fullmatch(parts.hostname):
        return None
    return GitAddress(scheme=parts.scheme, host=parts.hostname, port=port, path=path)
