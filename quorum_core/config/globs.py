"""Patterns in settings and flags. They are written as in `.gitignore`."""

import re
from collections.abc import Callable, Sequence

import pathspec

from quorum_core.errors import QuorumError


def matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    """Make a test for paths that are relative to the root."""
    if not patterns:
        return lambda path: False
    try:
        spec = pathspec.GitIgnoreSpec.from_lines(
            [pattern.strip().removeprefix("./") for pattern in patterns], backend="simple"
        )
    except (ValueError, re.error) as error:
        raise QuorumError(f"Invalid glob among {', '.join(patterns)}: {error}") from None
    return spec.match_file
