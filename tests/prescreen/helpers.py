"""Runs the real rules on text that is not on the disk."""

from pathlib import Path

from quorum_core import Artifact
from quorum_core.config.settings import Settings
from quorum_core.registry import Registry
from quorum_core.screen.screener import Screener

REGISTRY = Registry()
SCREENER = Screener(REGISTRY, Settings())
RULES = {
    name: REGISTRY.build("prescreen_rules", name) for name in (f"PS-{n:03}" for n in range(1, 11))
}


def artifact(path, content, root=Path("no-such-folder")):
    data = content.encode() if isinstance(content, str) else content
    return Artifact.from_bytes(path, data, root)


def check(rule, *file):
    return RULES[rule].check(artifact(*file))


def lines(rule, *file):
    return [hit.line for hit in check(rule, *file)]


def secrets_in(path, text):
    return [text[slice(*hit.secret)] for hit in check("PS-002", path, text)]
