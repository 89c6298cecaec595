"""Where a pull request is, and the token that belongs to its host."""

import os
import re
from typing import Literal
from urllib.parse import urlsplit

import attrs

from quorum_core import ModelConfig, QuorumError, find_key

HostKind = Literal["github", "gitlab", "gitea"]

_NAME = r"/(?!\.\.?/)[\w.-]+"
_END = r"/(?P<number>[0-9]{1,12})(?:/.*)?"
_PATHS: dict[HostKind, str] = {
    "gitlab": rf"(?P<root>)(?P<project>(?:{_NAME}){{2,}})/-/merge_requests{_END}",
    "github": rf"(?P<root>)(?P<project>{_NAME}{_NAME})/pull{_END}",
    "gitea": rf"(?P<root>(?:{_NAME})*?)(?P<project>{_NAME}{_NAME})/pulls{_END}",
}
_TOKEN_VARIABLES: dict[HostKind, tuple[str, ...]] = {
    "github": ("GITHUB_TOKEN", "GH_TOKEN"),
    "gitlab": ("GITLAB_TOKEN",),
    "gitea": ("GITEA_TOKEN",),
}
_HOME_VARIABLES: dict[HostKind, str] = {
    "github": "GITHUB_SERVER_URL",
    "gitlab": "GITLAB_URL",
    "gitea": "GITEA_URL",
}


@attrs.frozen(kw_only=True)
class ProjectAddress:
    kind: HostKind
    root: str
    """The host's front page, without a final slash."""
    path: str
    """Such as `owner/name`."""

    @property
    def clone_url(self) -> str:
        return f"{self.root}/{self.path}.git"


@attrs.frozen(kw_only=True)
class Access:
    project: ProjectAddress
    token: str = attrs.field(repr=False)
    token_source: str

    @property
    def origin(self) -> str:
        return _origin(self.project.root)


def parse_url(url: str) -> tuple[ProjectAddress, int]:
    """Return the project and the number of a pull request, as a browser shows its address."""
    try:
        parts = urlsplit(url.strip())
    except ValueError:
        parts = urlsplit("")
    if parts.scheme in ("http", "https") and re.fullmatch(r"[\w.:\[\]-]+", parts.netloc, re.ASCII):
        for kind, pattern in _PATHS.items():
            if found := re.fullmatch(pattern, parts.path, re.ASCII):
                root = _origin(url.strip()) + found["root"]
                return _project(kind, root, found["project"]), int(found["number"])
    # The address is not repeated, since it may hold a password.
    raise QuorumError(
        "That is not the address of a pull request. Give one without a user name that ends in "
        "/pull/N (GitHub), /-/merge_requests/N (GitLab) or /pulls/N (Gitea)."
    )


def _project(kind: HostKind, root: str, path: str) -> ProjectAddress:
    whole, home = root + path, home_of(kind)
    # Only the settings tell a GitLab under a folder from a group of that name.
    if kind == "gitlab" and home and whole.startswith(f"{home}/"):
        root = home
    return ProjectAddress(kind=kind, root=root, path=whole.removeprefix(f"{root}/"))


def home_of(kind: HostKind) -> str:
    """Return the server that the token variables of this kind are meant for, or nothing."""
    environment = os.environ
    if kind == "github":
        default = "https://github.com"
    elif kind == "gitlab":
        default = environment.get("CI_SERVER_URL") or "https://gitlab.com"
    elif environment.get("GITEA_ACTIONS"):
        default = environment.get("GITHUB_SERVER_URL", "")
    else:
        default = ""
    return (environment.get(_HOME_VARIABLES[kind]) or default).strip().rstrip("/")


def find_access(project: ProjectAddress) -> Access:
    kind, origin = project.kind, _origin(project.root)
    is_home = origin == _origin(home_of(kind))
    variables = [name for name in _TOKEN_VARIABLES[kind] if os.environ.get(name, "").strip()]
    variable = variables[0] if variables and is_home else None
    entry = ModelConfig(name=origin, adapter=kind, base_url=origin, api_key_env=variable)
    token = find_key(entry, vendor_env="", vendor_url="")
    if token is None:
        advice = f"Set {_TOKEN_VARIABLES[kind][0]}"
        if not is_home:
            advice += f" together with {_HOME_VARIABLES[kind]}={project.root}"
        raise QuorumError(f"No token for {origin}. {advice}, or run `quorum auth set {origin}`.")
    source = variable or "the keyring"
    if not re.fullmatch("[!-~]+", token):
        raise QuorumError(f"The token in {source} is not one word of ASCII characters.")
    return Access(project=project, token=token, token_source=source)


def withhold_tokens() -> None:
    """Keep the hosts' tokens from the programs that a review starts, such as a model's CLI."""
    for variables in _TOKEN_VARIABLES.values():
        for name in variables:
            os.environ.pop(name, None)


def _origin(url: str) -> str:
    scheme, _, rest = url.lower().partition("://")
    return f"{scheme}://{rest.partition('/')[0]}"
