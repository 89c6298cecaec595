"""Which model a workflow uses. CI has a key, but no login and none of the user's settings."""

import re

import attrs

from quorum_core.config.settings import ModelConfig
from quorum_core.config.workspace import Workspace
from quorum_core.errors import QuorumError

API_PLUGINS = {"anthropic": "claude", "openai": "openai"}
"""The adapters that work in CI, each with the plugin that provides it."""

_API_OF_A_CLI = {"claude": "anthropic", "codex": "openai"}
_MODEL_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9._:/-]*[A-Za-z0-9]")


@attrs.frozen
class CiModel:
    adapter: str
    id: str | None = None

    @property
    def name(self) -> str:
        return f"{self.adapter}:{self.id}" if self.id else self.adapter

    @property
    def key_variable(self) -> str:
        return f"{self.adapter.upper()}_API_KEY"


def choose_model(workspace: Workspace, given: str | None) -> tuple[CiModel | None, list[str]]:
    """Return the model that stands for `--model` or the setting, and what to say about it."""
    settings = workspace.settings
    name = given or (None if settings.offline else settings.model)
    if not name:
        return None, []
    base, _, model_id = (name, "", "") if name in settings.models else name.partition(":")
    entry = settings.models.get(base) or ModelConfig(name=base, adapter=base)
    adapter = _API_OF_A_CLI.get(entry.adapter, entry.adapter)
    if adapter not in API_PLUGINS:
        if given and base not in (*settings.models, *workspace.registry.names("model_adapters")):
            raise QuorumError(f"Model not found: {base}. CI can use anthropic or openai.")
        return None, [f"CI cannot use the model {base}."]
    if entry.base_url:
        # The vendor's own service must not get code that the user sends to another server.
        return None, [f"CI cannot use {base}, because its base_url is in your own settings."]

    notes = []
    if adapter != entry.adapter:
        notes.append(f"CI has no login for {entry.adapter}, so it uses the API adapter {adapter}.")
    model_id = model_id or entry.tier2 or entry.tier1 or ""
    if entry.adapter == "claude" and model_id and not model_id.startswith("claude-"):
        notes.append(f"The API does not know the alias {model_id}, so CI uses the default model.")
        model_id = ""
    if model_id and not _MODEL_ID.fullmatch(model_id):
        raise QuorumError("A model's id may hold only letters, digits and . _ : / - in a workflow.")
    return CiModel(adapter, model_id or None), notes
