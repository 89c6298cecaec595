"""The references for settings, checks and formats, from what the plugins announce."""

import asyncio
import inspect
import json
import os
import pkgutil
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import attrs
import yaml

from quorum_core import purposes
from quorum_core.api import console
from quorum_core.builtin.reports import directions, wording
from quorum_core.builtin.rules import excuses
from quorum_core.config import layers
from quorum_core.config.settings import POLICY_KEYS, ModelConfig, Price, Settings
from quorum_core.hookspecs import AdapterSpec
from quorum_core.registry import Registry
from quorum_core.repo import quotes
from quorum_core.repo.kinds import default_rubric
from quorum_core.reviewing import answers, verdict
from quorum_core.reviewing.critics import CriticDefinition
from quorum_core.reviewing.relationships import manifest
from quorum_core.reviewing.saved import folder
from quorum_core.setup.agents import agents_in
from quorum_mcp import calls
from quorum_mcp.server import make_server

from .markup import code_list, details, docstring, paragraphs, table
from .shapes import Schema
from .source import definition, fields

_VERDICT_RULES = Path(verdict.__file__).with_name("verdict-rules.yaml")
_SAMPLE_FILES = [
    *("app.py", "main.go", "index.ts", "analysis.ipynb", "deploy.sh", "Makefile", "setup.ps1"),
    *("README.md", "notes.txt", "guide.rst", "ci.yaml", "data.json", "main.tf", "Dockerfile"),
]


def settings() -> str:
    own = [field.name for field in attrs.fields(Settings) if field.name not in POLICY_KEYS]
    policy = sorted(POLICY_KEYS - {"format"})
    entry = [f.name for f in attrs.fields(ModelConfig) if f.name not in ("name", "options")]
    of_plugins = [
        (f"`{plugin.name}.{name}`", _value(spec.default), "yes" if spec.policy else "no", spec.help)
        for plugin in Registry().plugins()
        for name, spec in plugin.provides.get("settings", {}).items()
    ]
    dispatchers = [entry for entry in _announced("dispatchers") if entry[2]]
    return paragraphs(
        "## Policy, which quorum.yaml may set too",
        _keys(Settings, policy),
        "## Your own settings",
        _keys(Settings, own),
        "## Environment variables",
        "Each of these sets the setting of the same name:",
        code_list(sorted(f"QUORUM_{key.upper()}" for key in layers._FROM_ENVIRONMENT)),
        "## Settings of plugins",
        table(("Key under `plugins`", "Default", "Policy", "Meaning"), of_plugins),
        "## Model entries",
        _keys(ModelConfig, entry),
        "### price",
        docstring(Price),
        _keys(Price, list(attrs.fields_dict(Price))),
        "## Adapters",
        *(
            paragraphs(_section(name, spec, needs), _adapter_defaults(spec))
            for name, spec, needs in _announced("model_adapters")
        ),
        "## Dispatchers of plugins",
        *(_section(*entry) for entry in dispatchers),
        "## State stores",
        *(_section(*entry) for entry in _announced("state_stores")),
    )


def checks() -> str:
    critics = list(_announced("critics"))
    grades = _read(_VERDICT_RULES)["prescreen"]
    rules = []
    for name, spec, _ in _announced("prescreen_rules"):
        graded = [f"`{key}` is {grade}" for key, grade in grades.items() if key.startswith(name)]
        counts = ", ".join(graded) or "advice, which is no finding"
        rules.append(paragraphs(_section(f"{name}: {spec.title}", spec), f"In a review: {counts}."))
    return paragraphs(
        "## Critics",
        _described("Critic", [file for _, file, _ in critics if isinstance(file, Path)]),
        "## Rubrics",
        _described("Rubric", [file for _, file, _ in _announced("rubrics")]),
        "By default, a file's name or `#!` line chooses its rubric, as in these examples:",
        _default_rubrics(),
        "## Linters",
        *(_section(*entry) for entry in critics if not isinstance(entry[1], Path)),
        "## Pre-screen rules",
        *rules,
        "## Syntax errors that do not block",
        details(excuses),
        "## Files that are not product code",
        "A folder's name tells what its files are for. So do names such as `test_db.py`.",
        table(
            ("Purpose", "Words in a folder's name"),
            [(name, code_list(words.split())) for name, words in purposes._FOLDER_WORDS.items()],
        ),
        "## The default verdict rules",
        f"```yaml\n{_VERDICT_RULES.read_text('utf-8')}```",
    )


def formats(schemas: dict[str, Schema]) -> str:
    relationships = [
        (f"`{name}`", "; or ".join(map(_roles, spellings)), question)
        for name, (question, spellings) in manifest._TYPES.items()
    ]
    return paragraphs(
        "## Reports",
        *(_section(*entry) for entry in _announced("report_formats")),
        "## The summary",
        _summary_rows(),
        "## Reports in CI",
        details(directions),
        "## Untrusted text",
        details(console),
        "## Rubric files",
        _objects(schemas["rubric"]),
        "## Critic files",
        docstring(CriticDefinition),
        _properties(schemas["critic"]),
        "## A critic's answer",
        details(answers),
        details(quotes),
        table(
            ("Severity", "Words that a model may use for it"),
            [(severity, code_list(words)) for severity, words in answers._SEVERITY_WORDS.items()],
        ),
        "## Relationships",
        details(manifest),
        table(("`type`", "Keys", "Question"), relationships),
        "## The run folder",
        details(folder),
        "## Skills and hook files",
        _agent_files(),
        "## MCP tools",
        details(calls),
        *(
            paragraphs(f"### {tool.name}", _arguments(tool.input_schema))
            for tool in asyncio.run(make_server(Path()).list_tools())
        ),
        "## The JSON of a review",
        _objects(schemas["run"]),
        "## Schemas",
        table(
            ("File", "Describes"),
            [
                (f"[{name}](../../quorum_core/schemas/{name}.schema.json)", schema["description"])
                for name, schema in schemas.items()
            ],
        ),
    )


def _announced(kind: str) -> Iterator[tuple[str, Any, str]]:
    """Yield each name with its descriptor and the plugin that it needs, if any."""
    for plugin in Registry().plugins():
        needs = "" if plugin.name == "builtin" else f"Needs the plugin {plugin.release[0]}."
        for name, spec in plugin.provides.get(kind, {}).items():
            yield name, spec, needs


def _section(title: str, spec: Any, needs: str = "") -> str:
    """Describe what a `lazy` factory builds, without building it."""
    target = inspect.getclosurevars(spec.factory).nonlocals["target"]
    built = pkgutil.resolve_name(target)
    columns = f"Columns: {code_list(built.columns)}." if hasattr(built, "columns") else ""
    return paragraphs(f"### {title}", docstring(built), columns, needs)


def _default_rubrics() -> str:
    files: dict[str, list[str]] = {}
    for name in _SAMPLE_FILES:
        files.setdefault(default_rubric(name, ""), []).append(name)
    return table(("Rubric", "Files"), [(f"`{name}`", code_list(files[name])) for name in files])


def _summary_rows() -> str:
    text = details(wording)
    labels = re.findall(r'rows\["(.+?)"\]', inspect.getsource(wording.Wording.summary))
    assert re.findall(r"\*\*(.+?)\*\*", text) == labels, "Describe each row of the summary."
    return text


def _agent_files() -> str:
    # Without the variables that move an agent's folder.
    with mock.patch.dict(os.environ, HOME=str(Path.home()), clear=True):
        home, at_home = Path.home(), agents_in(None)
    rows = [
        (
            name,
            *(f"`~/{p.relative_to(home).as_posix()}`" for p in (own.skills, own.hook_file)),
            *(f"`{p.as_posix()}`" for p in (shared.skills, shared.hook_file)),
        )
        for (name, own), shared in zip(at_home.items(), agents_in(Path()).values(), strict=True)
    ]
    return table(("Agent", "Skills", "Hook", "Skills with `--project`", "Hook with it"), rows)


def _arguments(schema: Schema) -> str:
    return _properties(schema) if schema["properties"] else "It takes no arguments."


def _adapter_defaults(spec: AdapterSpec) -> str:
    keys = ("tier2", "tier1", "context_tokens", "max_output_tokens")
    heading = [*(f"`{key}`" for key in keys), "Key variable", "Further keys"]
    row = [_value(getattr(spec, key)) for key in (*keys, "key_env")]
    return table(heading, [[*row, code_list(spec.options)]])


def _keys(cls: Any, names: list[str]) -> str:
    docs = {name: doc for name, _, doc in fields(definition(cls))}
    declared = attrs.fields_dict(cls)
    if cls is Settings:
        assert all(docs[name] for name in names), "Each setting needs a docstring."
    rows = [(f"`{name}`", _value(declared[name].default), docs[name]) for name in names]
    return table(("Key", "Default", "Meaning"), rows)


def _value(default: object) -> str:
    if not isinstance(default, str | int | float):
        return ""
    return f"`{default if isinstance(default, str) else json.dumps(default)}`"


def _read(file: Path) -> Any:
    return yaml.safe_load(file.read_text("utf-8"))


def _described(kind: str, files: list[Path]) -> str:
    return table((kind, "Description"), [(f"`{f.stem}`", _read(f)["description"]) for f in files])


def _roles(roles: dict[str, str]) -> str:
    return " and ".join(
        f"`{key}`" if key == role else f"`{key}` (the {role})" for key, role in roles.items()
    )


def _objects(schema: Schema) -> str:
    inner = [
        paragraphs(f"### {name}", shape.get("description"), _properties(shape))
        for name, shape in schema["$defs"].items()
    ]
    return paragraphs(_properties(schema), *inner)


def _properties(schema: Schema) -> str:
    rows = []
    for key, shape in schema["properties"].items():
        value = _value(shape.get("default"))
        default = f" Default: {value}." if value else ""
        rows.append((f"`{key}`", _type(shape), shape.get("description", "") + default))
    return table(("Key", "Type", "Meaning"), rows)


def _type(shape: Schema) -> str:
    if "$ref" in shape:
        name = shape["$ref"].rpartition("/")[2]
        return f"[{name}](#{name.lower()})"
    if "anyOf" in shape:
        return " or ".join(map(_type, shape["anyOf"]))
    if "enum" in shape or "const" in shape:
        return code_list(shape.get("enum") or [shape["const"]])
    if "items" in shape:
        return f"list of {_type(shape['items'])}"
    if shape.get("additionalProperties"):
        return f"mapping to {_type(shape['additionalProperties'])}"
    kind = shape.get("type", "any")
    return kind if isinstance(kind, str) else " or ".join(kind)
