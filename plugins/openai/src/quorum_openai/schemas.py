"""Rewriting a JSON Schema for strict mode, where objects are closed and every key is required."""

from collections.abc import Mapping
from typing import Any

_BY_NAME = ("properties", "$defs", "definitions")
_CHOICES = ("anyOf", "oneOf")
_NOT_IN_STRICT_MODE = frozenset({"allOf", "not", "if", "patternProperties", "dependentRequired"})
_NULL = {"type": "null"}


class _OpenSchemaError(Exception):
    """Closing this schema would forbid answers that its author wants."""


def strict_schema(schema: Mapping[str, Any]) -> dict[str, Any] | None:
    """Return a copy in which optional means nullable, or None if strict mode cannot express it."""
    try:
        return _close(schema)
    except _OpenSchemaError:
        return None


def _close(schema: object) -> dict[str, Any]:
    if not isinstance(schema, Mapping) or _NOT_IN_STRICT_MODE & schema.keys():
        raise _OpenSchemaError
    closed: dict[str, Any] = {}
    for keyword, value in schema.items():
        if keyword in _BY_NAME:
            closed[keyword] = {name: _close(part) for name, part in value.items()}
        elif keyword in _CHOICES:
            closed["anyOf"] = [_close(part) for part in value]
        elif keyword == "items":
            closed[keyword] = _close(value)
        elif keyword != "default":
            closed[keyword] = value
    if "properties" in closed or "object" in _types(closed):
        closed |= _closed_object(closed)
    return closed


def _closed_object(schema: Mapping[str, Any]) -> dict[str, Any]:
    properties, required = schema.get("properties", {}), schema.get("required", ())
    others = schema.get("additionalProperties", not properties)
    if others is not False or set(required) - properties.keys():
        raise _OpenSchemaError
    return {
        "type": schema.get("type", "object"),
        "properties": {
            name: part if name in required else _nullable(part) for name, part in properties.items()
        },
        "required": list(properties),
        "additionalProperties": False,
    }


def _nullable(schema: dict[str, Any]) -> dict[str, Any]:
    allows_null = "null" in _types(schema) and None in schema.get("enum", [None])
    return schema if allows_null or _NULL in schema.get("anyOf", ()) else {"anyOf": [schema, _NULL]}


def _types(schema: Mapping[str, Any]) -> list[str]:
    declared = schema.get("type", [])
    return [declared] if isinstance(declared, str) else list(declared)
