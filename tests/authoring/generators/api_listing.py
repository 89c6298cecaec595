"""The public API and the hooks as text, so that a change to either shows in a diff."""

import ast
import inspect
import re
import sys
from collections.abc import Iterator
from typing import Any

import attrs

import quorum_core
import quorum_core.testing
from quorum_core.hookspecs import Hooks

from .source import annotation, definition, signature


def listing() -> str:
    lines = ["# The hooks", *_describe("Hooks", Hooks)]
    for module in (quorum_core, quorum_core.testing):
        lines += ["", f"# {module.__name__}"]
        for name in sorted(module.__all__):
            lines += _describe(name, getattr(module, name))
    lines += ["", "# Not exported, but reached through the above"]
    for cls in sorted(reached() - set(exported().values()), key=lambda cls: cls.__name__):
        lines += _describe(cls.__name__, cls)
    return "\n".join(lines) + "\n"


def exported() -> dict[str, Any]:
    modules = (quorum_core, quorum_core.testing)
    return {name: getattr(module, name) for module in modules for name in module.__all__}


def reached() -> set[type]:
    """Return our classes that a hook, or a public field or signature, names."""
    public, found = exported(), set()
    waiting = [Hooks, *(v for v in public.values() if inspect.isclass(v) or inspect.isroutine(v))]
    while waiting:
        value = waiting.pop()
        known = public | vars(sys.modules[value.__module__])
        text = "\n".join(_describe("", value)).replace(f"def {value.__name__}(", "")
        for named in map(known.get, re.findall(r"\w+", text)):
            is_ours = inspect.isclass(named) and named.__module__.startswith("quorum_core.")
            if is_ours and named not in found and not named.__name__.startswith("_"):
                found.add(named)
                waiting.append(named)
    return found


def withdrawn(old: str, new: str) -> list[str]:
    """Return the lines of one listing that the next has changed or dropped."""
    kept = set(_promises(new))
    return [line for line in _promises(old) if line not in kept]


def _promises(text: str) -> Iterator[str]:
    owner = ""
    for line in text.splitlines():
        if line.startswith(" "):
            yield f"{owner}: {line.strip()}"
        elif line and not line.startswith("#"):
            owner = line
            yield line


def _describe(name: str, value: Any) -> Iterator[str]:
    if not (inspect.isclass(value) or inspect.isroutine(value)):
        yield f"{name}: {type(value).__name__}"
    elif isinstance(node := definition(value), ast.FunctionDef):
        yield f"def {signature(node)}"
    else:
        bases = [base.__name__ for base in value.__bases__ if base is not object]
        yield f"class {name}({', '.join(bases)})".removesuffix("()")
        # What a class inherits from a private base is as public as the rest.
        for cls in value.__mro__:
            if cls is value or cls.__name__.startswith("_"):
                yield from (f"    {member}" for member in _members(cls))


def _members(cls: type) -> Iterator[str]:
    node = definition(cls)
    assert isinstance(node, ast.ClassDef)
    known = attrs.fields_dict(cls) if attrs.has(cls) else {}
    for member in node.body:
        if isinstance(member, ast.FunctionDef):
            if member.name == "__init__" or not member.name.startswith(("_", "test_", "pytest_")):
                marks = [
                    f"@{ast.unparse(mark).partition('(')[0]} " for mark in member.decorator_list
                ]
                yield f"{''.join(marks)}def {signature(member)}"
        elif isinstance(member, ast.AnnAssign) and (field := known.get(ast.unparse(member.target))):
            if field.kw_only and field is next(f for f in known.values() if f.kw_only):
                yield "_: KW_ONLY"
            yield f"{field.name}: {annotation(member, cls)}{_default(field)}"
        elif isinstance(member, ast.AnnAssign | ast.Assign):
            text = ast.unparse(member)
            if text.startswith("_: ") or not text.startswith("_"):
                yield text


def _default(field: Any) -> str:
    if field.default is attrs.NOTHING:
        return ""
    if factory := getattr(field.default, "factory", None):
        return f" = {factory.__name__}()"
    return f" = {field.default!r}"
