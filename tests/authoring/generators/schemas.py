"""Puts the schemas together. Each stands alone, so that it can be copied."""

import json
from typing import Any, Literal

from .printed import PRINTED
from .shapes import Schema, Shapes
from .written import WRITTEN

_DIALECT = "https://json-schema.org/draft/2020-12/schema"


def texts() -> dict[str, str]:
    schemas = {name: _written(name) for name in WRITTEN}
    schemas |= {name: _printed(name, *entry) for name, entry in PRINTED.items()}
    return {name: _text(schema, 0) + "\n" for name, schema in schemas.items()}


def _written(name: str) -> Schema:
    shapes = Shapes(written=True)
    schema = WRITTEN[name](shapes)
    schema["properties"] = {"$schema": {"type": "string"}} | schema["properties"]
    return _whole(name, schema.pop("description"), schema, shapes)


def _printed(name: str, commands: list[str], *kinds: Any) -> Schema:
    shapes = Shapes(written=False)
    forms = [
        shapes.of({"format": Literal[1]} | kind) if isinstance(kind, dict) else shapes.record(kind)
        for kind in kinds
    ]
    for form in forms:
        form.pop("description", None)
        form["properties"] = {"format": {}} | form["properties"] | {"format": {"const": 1}}
        form["required"] = list(form["properties"])
    sources = ", ".join(f"quorum {command}" for command in commands)
    description = f"The JSON of {sources}. Later releases may add keys."
    return _whole(name, description, forms[0] if len(forms) == 1 else {"anyOf": forms}, shapes)


def _whole(name: str, description: str, schema: Schema, shapes: Shapes) -> Schema:
    head = {"$schema": _DIALECT, "title": f"Quorum {name}", "description": description}
    return head | schema | ({"$defs": shapes.definitions} if shapes.definitions else {})


def _text(value: Any, depth: int) -> str:
    """Write JSON with each small object on one line, so that a field is a line in a diff."""
    flat = json.dumps(value)
    is_flat = isinstance(value, list) and not any(isinstance(item, dict) for item in value)
    if len(flat) <= 80 or is_flat or not isinstance(value, dict | list):
        return flat
    if isinstance(value, dict):
        items = [f"{json.dumps(key)}: {_text(item, depth + 1)}" for key, item in value.items()]
    else:
        items = [_text(item, depth + 1) for item in value]
    indent = "  " * depth
    lines = ",\n".join(f"{indent}  {item}" for item in items)
    return f"{flat[0]}\n{lines}\n{indent}{flat[-1]}"
