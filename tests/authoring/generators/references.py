"""The references for the commands, the hooks and the Python API."""

import ast
import inspect
import re
from collections.abc import Iterator
from typing import Any

import click

import quorum_core
from quorum_core import hookspecs, stages, testing
from quorum_core.registry import Registry

from .api_listing import reached
from .markup import docstring, paragraphs, table
from .source import annotation, definition, fields, signature

_HIDDEN = ("_", "test_", "pytest_")


def public_names() -> str:
    values = {name: getattr(quorum_core, name) for name in quorum_core.__all__}
    kit = [getattr(testing, name) for name in testing.__all__]
    on_hooks_page = {*_own_classes(), *_passed_values()}
    classes = [value for value in values.values() if inspect.isclass(value)]
    return paragraphs(
        "## Functions in quorum_core",
        *(_function(value) for value in values.values() if inspect.isfunction(value)),
        "## Classes in quorum_core",
        *(_class(cls) for cls in classes if cls not in on_hooks_page),
        "## Classes for plugins",
        ", ".join(
            f"[{cls.__name__}](hooks.md#{cls.__name__.lower()})"
            for cls in classes
            if cls in on_hooks_page
        ),
        "## The test kit in quorum_core.testing",
        docstring(testing),
        *(_class(value) if inspect.isclass(value) else _function(value) for value in kit),
    )


def _function(function: Any) -> str:
    node = definition(function)
    assert isinstance(node, ast.FunctionDef)
    return paragraphs(f"### {node.name}", f"`{signature(node)}`", ast.get_docstring(node))


def _public_classes() -> list[type]:
    public = [getattr(quorum_core, name) for name in quorum_core.__all__]
    return [value for value in public if inspect.isclass(value)]


def _own_classes() -> list[type]:
    """Return the descriptors and the protocols, in the order of their source."""
    modules = (hookspecs.__name__, stages.__name__)
    own = [cls for cls in _public_classes() if cls.__module__ in modules]
    return sorted(own, key=lambda cls: (cls.__module__, definition(cls).lineno))


def _passed_values() -> list[type]:
    modules = ("artifact", "checks", "proof", "rubric", "task")
    classes = {*_public_classes(), *reached()}
    values = [cls for cls in classes if cls.__module__.rpartition(".")[2] in modules]
    return sorted([*values, quorum_core.Annotation], key=lambda cls: cls.__name__)


def hooks() -> str:
    rows = [
        (f"`{hook.name}`", f"`{ast.unparse(hook.returns)}`", ast.get_docstring(hook) or "")
        for hook in definition(hookspecs.Hooks).body
        if isinstance(hook, ast.FunctionDef) and hook.returns
    ]
    own = _own_classes()
    parts = [
        docstring(hookspecs.Hooks),
        table(("Hook", "Returns", "Purpose"), rows),
        "## Descriptors",
        *(_class(cls) for cls in own if cls.__name__.endswith("Spec")),
        "## What a factory gets and returns",
        *(_class(cls) for cls in own if not cls.__name__.endswith("Spec")),
        "## Values",
        *map(_class, _passed_values()),
    ]
    return "\n\n".join(parts)


def _class(cls: type) -> str:
    node = definition(cls)
    assert isinstance(node, ast.ClassDef)
    rows = [
        (f"`{name}: {annotation(field, cls)}{_default(field)}`", doc)
        for name, field, doc in fields(node)
        if name != "_"
    ]
    for member in node.body:
        if isinstance(member, ast.FunctionDef) and not member.name.startswith(_HIDDEN):
            written = re.sub(r"\((self|cls)(, )?", "(", signature(member))
            if any("property" in ast.unparse(mark) for mark in member.decorator_list):
                written = written.replace("() ->", ":")
            rows.append((f"`{written}`", ast.get_docstring(member) or ""))
    members = [f"- {member}: {' '.join(doc.split())}".removesuffix(": ") for member, doc in rows]
    return "\n\n".join(
        filter(None, [f"### {node.name}", ast.get_docstring(node), "\n".join(members)])
    )


def _default(field: ast.AnnAssign) -> str:
    if isinstance(field.value, ast.Call):
        given = {keyword.arg: ast.unparse(keyword.value) for keyword in field.value.keywords}
        if "factory" in given:
            return f" = {given['factory']}()"
        return f" = {given['default']}" if "default" in given else ""
    return f" = {ast.unparse(field.value)}" if field.value else ""


def all_commands() -> Iterator[tuple[str, click.Command, str | None]]:
    """Return each command and subcommand, with its words and the distribution that provides it."""
    for plugin in Registry().plugins():
        for name, spec in plugin.provides.get("commands", {}).items():
            command = spec.factory()
            yield name, command, plugin.release[0]
            for word, inner in getattr(command, "commands", {}).items():
                yield f"{name} {word}", inner, plugin.release[0]


def commands() -> str:
    return "\n\n".join(_command(*entry) for entry in all_commands() if not entry[1].hidden)


def _command(words: str, command: click.Command, distribution: str | None) -> str:
    context = click.Context(command)
    parts = [f"{'#' * (len(words.split()) + 1)} quorum {words}"]
    if not isinstance(command, click.Group):
        usage = " ".join(["quorum", words, *command.collect_usage_pieces(context)])
        parts.append(f"`{usage}`")
    parts.append(inspect.cleandoc(command.help or ""))
    if distribution != "quorum-core":
        parts.append(f"Needs the plugin {distribution}.")
    options = [p for p in command.params if isinstance(p, click.Option) and not p.hidden]
    if options:
        rows = [(f"`{_spelling(option, context)}`", option.help or "") for option in options]
        parts.append(table(("Option", "Meaning"), rows))
    return "\n\n".join(filter(None, parts))


def _spelling(option: click.Option, context: click.Context) -> str:
    flags = ", ".join([*option.opts, *option.secondary_opts])
    if option.is_flag:
        return flags
    return f"{flags} {option.make_metavar(context)}{' ...' * option.multiple}"
