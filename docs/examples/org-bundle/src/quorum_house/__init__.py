"""An organisation's rubric, critic and verdict rules, switched on by its policy file."""

from pathlib import Path

from quorum_core import hookimpl

_HERE = Path(__file__).parent


@hookimpl
def quorum_rubrics() -> list[Path]:
    return [_HERE / "rubrics"]


@hookimpl
def quorum_critics() -> list[Path]:
    return [_HERE / "critics"]


@hookimpl
def quorum_policies() -> list[Path]:
    return [_HERE / "policy.yaml"]
