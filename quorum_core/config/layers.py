"""Layered configuration: bundles, the user's file, the project's, --config, variables, flags."""

import contextlib
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, get_origin

import attrs
import platformdirs

from quorum_core.config.settings import LONG_TIMEOUT, POLICY_KEYS, ModelConfig, Settings
from quorum_core.errors import QuorumError, suggest
from quorum_core.system.documents import Document, FieldPath, fold_keys
from quorum_core.system.files import is_inside
from quorum_core.system.platform import split_command

PROJECT_FILE = "quorum.yaml"

_FIELDS = [field.name for field in attrs.fields(Settings)]
_MODEL_FIELDS = [f.name for f in attrs.fields(ModelConfig) if f.name not in ("name", "options")]
_MAPPINGS = [field.name for field in attrs.fields(Settings) if get_origin(field.type) is dict]
# Lists add up across layers, so that a flag cannot drop a bundle's critic by naming another.
_LISTS = ("critics", "exclude", "disabled_rules", "disabled_plugins", "guidelines")
_PATHS = ("verdict_rules", "relationships", "baseline", "memory_path", "output_dir")
_FROM_ENVIRONMENT = [name for name in _FIELDS if name not in (*_MAPPINGS, "format", "waivers")]


@attrs.frozen
class Layer:
    """The checked values of one source, with its paths made absolute."""

    document: Document
    values: Mapping[str, Any]
    policy_only: bool = False

    @property
    def judging_files(self) -> list[str]:
        """The paths of the verdict rules, rubrics and critics that it names."""
        values = self.values
        references = [values.get("verdict_rules"), values.get("rubric")]
        references += values.get("rubrics", {}).values()
        references += [*values.get("critics", ()), *values.get("panel", ())]
        return [reference for reference in references if reference and names_a_file(reference)]


def user_file() -> Path:
    return platformdirs.user_config_path("quorum", appauthor=False) / "config.yaml"


def names_a_file(reference: str) -> bool:
    """Tell a path from the name of an installed rubric or critic."""
    return "/" in reference or reference.lower().endswith((".yaml", ".yml", ".json"))


def make_layer(document: Document, folder: Path, *, confined_to: Path | None = None) -> Layer:
    """Check one source. Paths are relative to `folder`; a confined source may set policy only."""
    raw = {} if document.value is None else fold_keys(document.mapping())
    for key in raw if confined_to else ():
        if key in _FIELDS and key not in POLICY_KEYS:
            raise not_policy(document, [key])
    if isinstance(raw.get("models"), dict):
        raw["models"] = {n: _model_entry(document, n, e) for n, e in raw["models"].items()}
    if "waivers" in raw:
        raw["waivers"] = fold_keys(raw["waivers"])
    checked = document.structure(raw, Settings)
    values = {key: getattr(checked, key) for key in raw}

    def anchored(key: str, reference: str) -> str:
        if key not in _PATHS and not names_a_file(reference):
            return reference
        path = Path(os.path.abspath(folder / os.path.expanduser(reference.replace("\\", "/"))))
        if confined_to and (not is_inside(path, confined_to) or _in_git_folder(path, confined_to)):
            raise document.error([key], f"the path {reference} leaves the reviewed tree.")
        return str(path)

    for key, value in values.items():
        if value and key in (*_PATHS, "rubric"):
            values[key] = anchored(key, value)
        elif key in ("critics", "panel"):
            values[key] = tuple(anchored(key, critic) for critic in value)
        elif key == "rubrics":
            values[key] = {glob: anchored(key, rubric) for glob, rubric in value.items()}
        elif key == "models":
            values[key] = {name: _anchor_program(entry, folder) for name, entry in value.items()}
    return Layer(document, values, policy_only=confined_to is not None)


def not_policy(document: Document, path: FieldPath) -> QuorumError:
    return document.error(
        path,
        "this file may set review policy only, because this setting could run a program, "
        f"spend money or send a key elsewhere. Move it to {user_file()} or to a file "
        "named with --config.",
    )


def _in_git_folder(path: Path, root: Path) -> bool:
    return any(part.lower() == ".git" for part in path.resolve().relative_to(root.resolve()).parts)


def _model_entry(document: Document, name: str, entry: Any) -> object:
    if not isinstance(entry, dict):
        return entry
    entry = fold_keys(entry)
    if "api_key" in entry:
        raise document.error(
            ["models", name, "api_key"],
            "keys do not belong in settings. Use api_key_env, or `quorum auth set`.",
        )
    if not re.fullmatch(r"[A-Za-z_]\w*", str(entry.get("api_key_env") or "KEY")):
        raise document.error(
            ["models", name, "api_key_env"], "expected the name of a variable, not its value."
        )
    known = {key: value for key, value in entry.items() if key in _MODEL_FIELDS}
    options = {key: value for key, value in entry.items() if key not in _MODEL_FIELDS}
    return {"name": name, "adapter": name, **known, "options": options}


def _anchor_program(entry: ModelConfig, folder: Path) -> ModelConfig:
    """Make `./ask.sh` mean the file beside the settings, never one in the reviewed tree."""
    command = entry.options.get("command")
    if command is None:
        return entry

    def anchored(word: Any) -> Any:
        if isinstance(word, str) and word.startswith(("./", "../", ".\\", "..\\", "~/", "~\\")):
            return os.path.abspath(folder / os.path.expanduser(word))
        return word

    def anchored_program(word: Any) -> Any:
        # Unlike an argument, a program such as `tools/ask.sh` is certainly a path.
        if isinstance(word, str) and os.path.dirname(word) and not os.path.isabs(word):
            return os.path.abspath(folder / os.path.expanduser(word))
        return anchored(word)

    words = command if isinstance(command, list) else [command]
    # A string is one path, perhaps with spaces, if there is such a file. Else it is several words.
    path = anchored_program(command)
    if isinstance(command, str) and (path == command or not os.path.isfile(path)):
        with contextlib.suppress(ValueError):
            words = split_command(command)
    command = [*map(anchored_program, words[:1]), *map(anchored, words[1:])]
    if command == words:
        return entry
    return attrs.evolve(entry, options=entry.options | {"command": command})


def environment_layers(cwd: Path) -> list[Layer]:
    layers = []
    for key in _FROM_ENVIRONMENT:
        name = f"QUORUM_{key.upper()}"
        if text := os.environ.get(name, "").strip():
            value = (
                [word.strip() for word in text.split(",")] if key in (*_LISTS, "panel") else text
            )
            layers.append(make_layer(Document(name, "", {key: value}), cwd))
    return layers


def merge(layers: Iterable[Layer]) -> tuple[Settings, dict[str, str]]:
    """Combine layers, weakest first. Also give the source of each value that is not a default."""
    values: dict[str, Any] = {}
    sources: dict[str, str] = {}
    for layer in layers:
        # A glob beats `rubric`, but not from a weaker layer: --rubric must have the last word.
        if layer.values.get("rubric"):
            values.pop("rubrics", None)
        for key, value in layer.values.items():
            source = layer.document.name
            if key in values and key in (*_LISTS, *_MAPPINGS):
                source = f"{sources[key]}, {source}"
                if key in _LISTS:
                    value = tuple(dict.fromkeys((*values[key], *value)))
                elif key == "plugins":
                    earlier = values[key]
                    value = earlier | {n: earlier.get(n, {}) | own for n, own in value.items()}
                else:
                    # The stronger layer's entries come first, since the first matching glob wins.
                    value = value | {k: v for k, v in values[key].items() if k not in value}
            values[key], sources[key] = value, source
    if values.get("depth") == "thorough":
        values.setdefault("timeout", LONG_TIMEOUT)
    return Settings(**values), sources


def check_model_options(layer: Layer, options_of: Mapping[str, Iterable[str]]) -> None:
    """Refuse keys that an entry's adapter does not know. A missing adapter fails when used."""
    for name, entry in layer.values.get("models", {}).items():
        if entry.adapter in options_of:
            known = [*_MODEL_FIELDS, *options_of[entry.adapter]]
            for key in entry.options:
                if key not in known:
                    hint = suggest(str(key), known)
                    raise layer.document.error(["models", name, key], f"unknown key. {hint}")
