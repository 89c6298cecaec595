"""Writing the user's settings file, and showing the settings without their secrets."""

import io
import json
import re
from pathlib import Path
from typing import Any

import attrs
from ruamel.yaml import YAML

from quorum_core.config.keys import MASK, without_keys
from quorum_core.config.layers import user_file
from quorum_core.config.workspace import Workspace
from quorum_core.errors import QuorumError
from quorum_core.model.models import Models
from quorum_core.screen.screener import Screener
from quorum_core.setup.survey import ModelHealth, check_models, find_installed
from quorum_core.system.documents import Document, fold_keys, parse_document, read_bytes
from quorum_core.system.files import make_folder, write_atomic

_NEW_FILE = """\
# Your settings for Quorum. `quorum config show` lists every value and where it came from.
# Keys do not belong here: use `quorum auth set`.
#
# To change an adapter's defaults, or to add a server of your own:
# models:
#   local:
#     adapter: openai
#     base_url: http://localhost:11434/v1
#     tier2: qwen3:14b
"""
_SECRET = "(?:key(?!_env)|token(?!s)|secret|passw|authoriz|credential|header)"
_SECRET_NAME = re.compile(_SECRET, re.IGNORECASE)
# What precedes a secret: a URL's scheme, a name in its query, or a flag or variable in a command.
_BEFORE_SECRET = re.compile(
    rf"(://)[^/\s@]+(?=@)|([?&][^=&\s]+=)[^&\s]+|({_SECRET}[\w-]*=|-{_SECRET}[\w-]*\s+)\S+",
    re.IGNORECASE,
)


@attrs.frozen(kw_only=True)
class Initialised:
    path: Path
    changed: bool
    model: str | None
    """The model that the file names now."""
    found: dict[str, str]
    health: list[ModelHealth]


def initialise(workspace: Workspace, chosen: str | None) -> Initialised:
    """Name a model in the user's file: `chosen`, else the one it has, else the best one found."""
    path = user_file()
    original = read_bytes(path) if path.exists() else b""
    document = parse_document(original or _NEW_FILE.encode(), str(path))
    current = fold_keys(document.value or {}).get("model")
    models = Models(workspace.settings, workspace.registry)
    found = find_installed(workspace)
    if chosen:
        models.config(chosen)
        found.setdefault(chosen, "named with --model")
    health = check_models(models, list(found))
    best = min(health, key=lambda model: not model.usable).name if health else None
    model = chosen or current or best
    text = _with_model(document, model) if model and model != current else document.text
    changed = not original or text != document.text
    if changed:
        # The file may be a link into a repository of dotfiles.
        make_folder(path.resolve().parent)
        write_atomic(path.resolve(), text.replace("\n", "\r\n") if b"\r" in original else text)
    return Initialised(path=path, changed=changed, model=model, found=found, health=health)


def _with_model(document: Document, model: str) -> str:
    """Set `model`. Adding a line leaves every other byte alone, so that is tried first."""
    wanted = (document.value or {}) | {_model_key(document.value or {}): model}
    for edit in (_appended, _rewritten):
        text = edit(document.text, model)
        try:
            if parse_document(text.encode(), document.name).value == wanted:
                return text
        except QuorumError:
            continue
    raise QuorumError(f"Cannot edit {document.name} safely. Set `model: {model}` there yourself.")


def _model_key(settings: dict[str, Any]) -> str:
    """Return the file's own spelling, such as `Model`."""
    return str(fold_keys({key: key for key in settings}).get("model", "model"))


def _appended(text: str, model: str) -> str:
    value = model if re.fullmatch(r"[A-Za-z][\w.-]*", model) else json.dumps(model)
    separator = "" if text.endswith("\n") else "\n"
    return f"{text}{separator}model: {value}\n"


def _rewritten(text: str, model: str) -> str:
    yaml, stream = YAML(), io.StringIO()
    yaml.preserve_quotes, yaml.width = True, 1000
    yaml.indent(mapping=2, sequence=4, offset=2)
    settings = yaml.load(text)
    if settings is None:  # there are only comments, and ruamel would drop them
        return text
    settings[_model_key(settings)] = model
    yaml.dump(settings, stream)
    return stream.getvalue()


def shown_settings(workspace: Workspace) -> dict[str, dict[str, Any]]:
    """Return each setting's value and source, with anything that may be a secret masked."""
    values = attrs.asdict(workspace.settings)
    del values["format"]
    values["models"] = {name: _as_written(entry) for name, entry in values["models"].items()}
    screener = Screener(workspace.registry, workspace.settings)
    for name in ("models", "dispatchers", "plugins"):
        values[name] = {key: _masked(entry, screener) for key, entry in values[name].items()}
    return {
        name: {"value": value, "source": workspace.sources.get(name, "default")}
        for name, value in values.items()
    }


def _as_written(entry: dict[str, Any]) -> dict[str, Any]:
    given = {k: v for k, v in entry.items() if v is not None and k not in ("name", "options")}
    return {**given, **entry["options"]}


def _masked(value: object, screener: Screener) -> object:
    if isinstance(value, dict):
        return {
            str(key): MASK if _SECRET_NAME.search(str(key)) else _masked(item, screener)
            for key, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [
            MASK if index and _is_secret_flag(value[index - 1]) else _masked(item, screener)
            for index, item in enumerate(value)
        ]
    if value is None or isinstance(value, int | float):
        return value
    return screener.mask_text(_BEFORE_SECRET.sub(rf"\1\2\3{MASK}", without_keys(str(value))))


def _is_secret_flag(word: object) -> bool:
    return bool(re.fullmatch(r"-[\w-]+", str(word)) and _SECRET_NAME.search(str(word)))
