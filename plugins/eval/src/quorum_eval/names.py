"""Neutral names for the copies that a model sees."""

import hashlib
import os
import re
from pathlib import PurePosixPath

# These say what a file is for, which a reviewer needs, and nothing of what is wrong with it.
_CONVENTIONAL = re.compile(
    r"(?:dockerfile|containerfile|makefile|justfile|jenkinsfile|gemfile|rakefile|vagrantfile"
    r"|procfile|\.env|\.gitignore|\.dockerignore|\.bashrc|\.npmrc|\.htaccess)(?=$|[._-])"
    r"|(?:readme|changelog|contributing|skill|agents|claude)\.(?:md|rst|txt)$"
    r"|(?:__init__|__main__|conftest|setup)\.py$|(?:package|tsconfig|jsconfig|\.mcp)\.json$"
    r"|(?:(?:docker-)?compose|action|chart|\.gitlab-ci|\.pre-commit-config)\.ya?ml$"
    r"|(?:pyproject|cargo)\.toml$|(?:requirements|cmakelists)\.txt$|go\.mod$|pom\.xml$"
    r"|setup\.cfg$|tox\.ini$|nginx\.conf$",
    re.IGNORECASE,
)
_EXTENSION = re.compile(r"(?:\.(?:d|test|spec|ya?ml|json|html))?\.\w+$", re.IGNORECASE)
_CONVENTIONAL_FOLDER = re.compile(r"(?:^|/)(\.github/workflows|\.vscode|\.devcontainer)$")


def neutral_name(artifact: str, path: str) -> str:
    """Name the copy of one file. It stays the same as the set grows, so the cache keeps working."""
    original = PurePosixPath(path)
    token = hashlib.sha256(os.fsencode(f"{artifact}\0{path}")).hexdigest()[:10]
    folder = _CONVENTIONAL_FOLDER.search(original.parent.as_posix())
    return PurePosixPath(token, folder[1] if folder else "", _base_name(original.name)).as_posix()


def _base_name(name: str) -> str:
    found = _EXTENSION.search(name)
    extension = found[0] if found else ""
    conventional = _CONVENTIONAL.match(name)
    # `Dockerfile.prod` is a Dockerfile, and `dockerfile_lint.py` is not.
    if conventional and not (extension and name[conventional.end() :].startswith(("_", "-"))):
        return conventional[0]
    return ("test_file" if name.startswith("test_") else "file") + extension


def file_type(path: str) -> str:
    name = PurePosixPath(_base_name(PurePosixPath(path).name))
    return name.suffix.lower() or ("other" if name.name in ("file", "test_file") else name.name)
