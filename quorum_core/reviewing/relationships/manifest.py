"""The relationships manifest: which files must agree, and about what.

Each entry has a `type` and that type's keys. `scope` and `description` narrow the question, or say
which file has which role. A `threat_context` entry asks nothing: its `context` goes to the critics
that declare `threat_context`, such as `security`.

A HIGH or CRITICAL finding about a pair raises the verdict by one level, and counts for both files.
A missing file is a CRITICAL finding, also offline. A pair is never split, so one that does not fit
the model's context makes the run DEGRADED. In a change, the base's entries stay in force beside the
new ones, and only the base's `threat_context` counts.
"""

import json
import os
from pathlib import Path
from typing import Any

import attrs

from quorum_core.config.workspace import Tree, Workspace
from quorum_core.errors import QuorumError, suggest
from quorum_core.system import git
from quorum_core.system.documents import Document, fold_keys, parse_document
from quorum_core.system.files import display_path, is_inside

THREAT_CONTEXT = "threat_context"

_BUILT = "Is everything that the specification asks for built, and built as specified?"
_DOCUMENTED = "Does the documentation describe what the code really does?"
_HANDED_OVER = "Does the receiving side handle everything that is handed over to it?"
_SAME_DATA = "Do both sides agree on the data: names, types, units and what may be absent?"
_CONFIGURED = "Do the settings match what the other side reads: names, types, units and defaults?"
_PLAIN = {"source": "source", "target": "target"}

# Each type's question, and its spellings as the two keys with the role that each file has.
_TYPES: dict[str, tuple[str, list[dict[str, str]]]] = {
    "implements": (
        _BUILT,
        [
            {"spec": "specification", "impl": "implementation"},
            {"source": "implementation", "target": "specification"},
        ],
    ),
    "specification": (_BUILT, [{"source": "specification", "target": "implementation"}]),
    "documents": (_DOCUMENTED, [{"source": "code", "docs": "documentation"}, _PLAIN]),
    "documentation": (_DOCUMENTED, [_PLAIN]),
    "configuration": (_CONFIGURED, [_PLAIN]),
    "delegates": (_HANDED_OVER, [{"from": "sender", "to": "receiver"}, _PLAIN]),
    "schema_contract": (_SAME_DATA, [{"producer": "producer", "consumer": "consumer"}, _PLAIN]),
    THREAT_CONTEXT: ("", [{"target": "target"}]),
}


@attrs.frozen(kw_only=True)
class Side:
    path: str
    role: str
    field: tuple[str | int, ...] = attrs.field(eq=False)
    """Where the manifest names it."""


@attrs.frozen(kw_only=True)
class Relationship:
    type: str
    question: str
    sides: tuple[Side, ...]
    context: str
    """The entry's `scope`, `description` and `context`, as text for a prompt."""


@attrs.frozen(kw_only=True)
class Manifest:
    path: str
    data: bytes
    document: Document
    sides: tuple[Side, ...]
    """The files that `document` names."""
    entries: tuple[Relationship, ...]

    def threat_context(self, path: str) -> str:
        threats = [entry for entry in self.entries if entry.type == THREAT_CONTEXT]
        return "\n".join(entry.context for entry in threats if entry.sides[0].path == path)


def load_manifest(workspace: Workspace, *, staged: bool) -> Manifest | None:
    """Under a diff the base's entries stay in force, so a change can only add relationships."""
    tree, setting = workspace.tree, workspace.settings.relationships
    if not setting:
        return None
    name = tree.name(tree.root / setting)
    if staged and git.is_tracked(tree.root, name):
        data = git.read_blob(tree.root, ":0", name)
    else:
        data = attrs.evolve(tree, policy_commit=None).policy_bytes(setting)
    base = tree.policy(setting, optional=True) if tree.policy_commit else None
    document = base if data is None else parse_document(data, name)
    if document is None:
        raise QuorumError(f"Relationships manifest not found: {name}")
    own = entries = [] if data is None else _entries(document, tree, setting)
    if base and base.value != (None if data is None else document.value):
        # A threat context can talk a critic out of a finding, so only the base's counts.
        entries = _entries(base, tree, setting) + [e for e in own if e.type != THREAT_CONTEXT]
    return Manifest(
        path=display_path(tree.root / setting, tree.root),
        data=data or b"",
        document=document,
        sides=tuple(side for entry in own for side in entry.sides),
        entries=tuple(dict.fromkeys(entries)),
    )


def _entries(document: Document, tree: Tree, setting: str) -> list[Relationship]:
    document.check_format()
    listed = fold_keys(document.mapping()).get("relationships")
    if not isinstance(listed, list) or not listed:
        raise document.error(["relationships"], "expected a list with at least one relationship")
    path = tree.root / setting
    boundary = tree.root if path.is_relative_to(tree.root) else path.parent

    def locate(field: tuple[str | int, ...], given: object) -> str:
        if not isinstance(given, str) or not given.strip() or "\0" in given:
            raise document.error(field, "expected the path of a file")
        file = Path(os.path.abspath(path.parent / given.strip().replace("\\", "/")))
        if not is_inside(file, boundary) or ".git" in file.resolve().parts:
            raise document.error(field, f"the path {given} leaves the reviewed tree")
        return display_path(file, tree.root)

    entries = []
    for index, raw in enumerate(listed):
        kind, roles, entry = _spelling(document, index, raw)
        fields = {key: ("relationships", index, key) for key in roles}
        sides = tuple(
            Side(path=locate(fields[key], entry[key]), role=role, field=fields[key])
            for key, role in roles.items()
        )
        if len({side.path for side in sides}) < len(sides):
            raise document.error(sides[1].field, "both sides are the same file")
        notes = [(key, entry[key]) for key in ("scope", "description", "context") if entry.get(key)]
        context = "\n".join(
            f"{k}: {json.dumps(v, ensure_ascii=False, default=str)}" for k, v in notes
        )
        entries.append(
            Relationship(type=kind, question=_TYPES[kind][0], sides=sides, context=context)
        )
    return entries


def _spelling(
    document: Document, index: int, raw: object
) -> tuple[str, dict[str, str], dict[str, Any]]:
    if not isinstance(raw, dict):
        raise document.error(["relationships", index], "expected a mapping of keys to values")
    entry = fold_keys(raw)
    kind = str(entry.get("type", "")).strip().lower().replace("-", "_").replace(" ", "_")
    if kind not in _TYPES:
        hint = suggest(kind, list(_TYPES))
        raise document.error(["relationships", index, "type"], f"unknown type. {hint}")
    spellings = _TYPES[kind][1]
    for roles in spellings:
        if roles.keys() <= entry.keys():
            return kind, roles, entry
    expected = ", or ".join(" and ".join(roles) for roles in spellings)
    raise document.error(["relationships", index], f"the type {kind} needs the keys {expected}")
