"""From Python types to JSON Schema."""

import ast
import enum
import inspect
import types
import typing
from collections.abc import Mapping
from typing import Any

import attrs

from .source import definition, fields, summary

Schema = dict[str, Any]

_SCALARS = {str: "string", int: "integer", float: "number", bool: "boolean", type(None): "null"}


class Shapes:
    """Describes types for one schema, and collects its `$defs`.

    A dict stands for an object with those keys, and a list for an array of its one item.
    What Quorum prints has every key and may gain more. In what a user has `written`, a key with
    a default may be absent and an unknown key is a mistake.
    """

    def __init__(self, *, written: bool) -> None:
        self._written = written
        self.definitions: dict[str, Schema] = {}
        self._classes: dict[str, type] = {}

    def of(self, kind: Any) -> Schema:
        origin, arguments = typing.get_origin(kind), typing.get_args(kind)
        if isinstance(kind, dict):
            properties = {key: self.of(value) for key, value in kind.items()}
            return {"type": "object", "properties": properties, "required": list(kind)}
        if isinstance(kind, list):
            return {"type": "array", "items": self.of(kind[0])}
        if origin in (typing.Union, types.UnionType):
            return _either([self.of(argument) for argument in arguments])
        if origin is typing.Literal:
            return {"enum": list(arguments)}
        if origin in (tuple, list):
            return self.of([arguments[0]])
        if origin in (dict, Mapping):
            return {"type": "object", "additionalProperties": self.of(arguments[1])}
        if kind is Any:
            return {}
        if kind in _SCALARS:
            return {"type": _SCALARS[kind]}
        if issubclass(kind, enum.Enum):
            return {"enum": [member.value for member in kind]}
        assert self._classes.setdefault(kind.__name__, kind) is kind, f"two are named {kind}"
        if kind.__name__ not in self.definitions:
            self.definitions[kind.__name__] = self.record(kind)
        return {"$ref": f"#/$defs/{kind.__name__}"}

    def record(self, cls: Any) -> Schema:
        """Describe an attrs class in place."""
        node, hints = definition(cls), typing.get_type_hints(cls)
        assert isinstance(node, ast.ClassDef)
        docs = {name: doc for name, _, doc in fields(node)}
        schema: Schema = {"description": summary(cls)} if cls.__doc__ else {}
        schema |= {"type": "object", "properties": {}, "required": []}
        for field in attrs.fields(cls):
            shape = self.of(hints[field.name]) | _bounds(field.validator)
            if docs.get(field.name):
                shape["description"] = docs[field.name]
            if not self._written or field.default is attrs.NOTHING:
                schema["required"].append(field.name)
            elif isinstance(field.default, str | int | float) and field.default != "":
                shape["default"] = field.default
            schema["properties"][field.name] = {"const": 1} if field.name == "format" else shape
        return schema | ({"additionalProperties": False} if self._written else {})


def _either(shapes: list[Schema]) -> Schema:
    if all(shape.keys() == {"type"} for shape in shapes):
        return {"type": [shape["type"] for shape in shapes]}
    return {"anyOf": shapes}


def _bounds(validator: Any) -> Schema:
    if validator is None:
        return {}
    if getattr(validator, "compare_op", None) == ">=":
        return {"minimum": validator.bound}
    captured = inspect.getclosurevars(validator).nonlocals
    return {key: captured[key] for key in ("minimum", "maximum")}
