"""`quorum critics`."""

import textwrap
from collections.abc import Mapping
from typing import Any

import attrs

from quorum_core.cli.catalog import catalog
from quorum_core.hookspecs import CriticSpec
from quorum_core.reviewing.critics import load_critic
from quorum_core.text import one_line, printable
from quorum_core.workspace import Workspace


def _load(workspace: Workspace, reference: str) -> dict[str, Any]:
    critic = load_critic(workspace, reference)
    if not isinstance(critic, CriticSpec):
        return {"kind": "model", **attrs.asdict(critic)}
    workspace.registry.build("critics", critic.name)
    shown = {"name": critic.name, "description": critic.description, "offline": critic.offline}
    return {"kind": "code", **shown}


def _describe(critic: Mapping[str, Any]) -> str:
    lines = [one_line(f"{critic['name']} ({critic['kind']} critic): {critic['description']}")]
    if critic["kind"] == "model":
        lines.append(one_line(f"rubric_keywords: {', '.join(critic['rubric_keywords']) or '*'}"))
        for key in ("system_prompt", "prompt_template"):
            lines += ["", f"{key}:", textwrap.indent(printable(critic[key]).rstrip(), "  | ")]
    return "\n".join(lines)


command = catalog("critics", _load, ["kind"], _describe)
