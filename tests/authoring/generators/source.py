"""Reads definitions as they are written, which unlike `repr` is the same in every Python."""

import ast
import functools
import inspect
import itertools
import sys
import typing
from collections.abc import Iterator
from typing import Any

Definition = ast.ClassDef | ast.FunctionDef


def definition(value: Any) -> Definition:
    """Return the syntax of a function or class that stands at the top of its module."""
    return _definitions(value.__module__)[value.__name__]


@functools.cache
def _definitions(module: str) -> dict[str, Definition]:
    body = ast.parse(inspect.getsource(sys.modules[module])).body
    return {node.name: node for node in body if isinstance(node, Definition)}


def signature(function: ast.FunctionDef) -> str:
    returns = f" -> {ast.unparse(function.returns)}" if function.returns else ""
    return f"{function.name}({ast.unparse(function.args)}){returns}"


def fields(cls: ast.ClassDef) -> Iterator[tuple[str, ast.AnnAssign, str]]:
    """Return each field's name, its statement, and the string that follows it."""
    for node, following in itertools.pairwise([*cls.body, None]):
        if isinstance(node, ast.AnnAssign):
            text = following.value if isinstance(following, ast.Expr) else None
            doc = str(text.value) if isinstance(text, ast.Constant) else ""
            yield ast.unparse(node.target), node, " ".join(doc.split())


def annotation(field: ast.AnnAssign, cls: type) -> str:
    """Return a field's type. An alias of a `Literal` is spelt out: its values are the promise."""
    written = ast.unparse(field.annotation)
    alias = vars(sys.modules[cls.__module__]).get(written)
    if typing.get_origin(alias) is typing.Literal:
        return f"Literal{list(typing.get_args(alias))}"
    return written


def summary(value: Any) -> str:
    """Return the first paragraph of a docstring, on one line."""
    return " ".join((value.__doc__ or "").strip().split("\n\n")[0].split())
