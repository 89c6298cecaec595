"""What a run was asked to do, and how that is saved for --resume."""

import json
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import attrs

from quorum_core.config.keys import MASK, without_keys
from quorum_core.config.layers import make_layer, merge
from quorum_core.config.settings import POLICY_KEYS, Settings
from quorum_core.config.workspace import Tree, Workspace, flag_layer, open_workspace
from quorum_core.errors import QuorumError
from quorum_core.model.models import HOST
from quorum_core.registry import Registry
from quorum_core.repo.changes import Base, resolve_base
from quorum_core.reviewing.saved.folder import SETTINGS, RunFolder
from quorum_core.reviewing.verdict import VerdictRules
from quorum_core.system.documents import Document
from quorum_core.system.files import display_path, is_inside, write_json
from quorum_core.system.stored import read_stored, restore
from quorum_core.task import digest


@attrs.frozen(kw_only=True)
class ReviewRequest:
    paths: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()
    diff: str | None = None
    staged: bool = False
    trust_changes: bool = False
    config: str | None = None
    base: Base | None = None
    """The commits behind `diff` or `staged`, fixed when the run began."""

    def in_tree(self, tree: Tree) -> Tree:
        trusted = self.base is None or self.trust_changes
        return attrs.evolve(tree, policy_commit=None if trusted or not self.base else self.base.tip)


@attrs.frozen(kw_only=True)
class SavedSettings:
    """`settings.json`. It holds no key."""

    format: int = 1
    started_at: str
    cwd: str
    request: ReviewRequest
    settings: dict[str, Any]
    verdict_rules: VerdictRules
    seal: str
    """Ties the file to the folder that Quorum made for it."""


def begin(
    registry: Registry, tree: Tree, request: ReviewRequest, flags: Mapping[str, object]
) -> tuple[Workspace, ReviewRequest]:
    if request.diff == "":
        raise QuorumError("--diff needs a base, such as origin/main, but it is empty.")
    if request.diff or request.staged:
        request = attrs.evolve(request, base=resolve_base(tree, request.diff))
    request = attrs.evolve(request, config=request.config or os.environ.get("QUORUM_CONFIG"))
    return open_workspace(registry, request.in_tree(tree), request.config, flags), request


def save_settings(
    folder: RunFolder,
    workspace: Workspace,
    request: ReviewRequest,
    rules: VerdictRules,
    started_at: str,
    mask: Callable[[str], str],
) -> None:
    root = workspace.tree.root
    settings = attrs.asdict(workspace.settings)
    for entry in settings["models"].values():
        del entry["name"]
        entry.update(entry.pop("options"))

    def portable(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: portable(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [portable(item) for item in value]
        if isinstance(value, str) and os.path.isabs(value) and Path(value).is_relative_to(root):
            return f"./{display_path(Path(value), root)}"
        return value

    for key in POLICY_KEYS - {"exclude"}:
        settings[key] = portable(settings[key])
    for key in ("models", "dispatchers"):
        for name, entry in settings[key].items():
            text = json.dumps(entry, default=str)
            # A key may hide in a command or an address. Such an entry is looked up again.
            flat = " ".join(map(str, entry.get("command") or ())) + "\n" + text
            settings[key][name] = json.loads(text) if mask(without_keys(flat)) == flat else MASK
    manifest = SavedSettings(
        started_at=started_at,
        cwd=display_path(workspace.tree.cwd, root),
        request=request,
        settings=settings,
        verdict_rules=rules,
        seal=_seal(folder),
    )
    write_json(folder.path / SETTINGS, attrs.asdict(manifest))


def _seal(folder: RunFolder) -> str:
    """Whoever ships a run folder inside a tree cannot know the inode that it will get."""
    return digest(str(folder.path.resolve()), folder.path.stat().st_ino)[:16]


def read_settings(folder: RunFolder) -> SavedSettings:
    return restore(read_stored(folder.path / SETTINGS), SavedSettings, folder.path / SETTINGS)


def resume(
    registry: Registry,
    tree: Tree,
    folder: RunFolder,
    config: str | None,
    flags: Mapping[str, object],
) -> tuple[Workspace, ReviewRequest]:
    """Bring back a run's settings. `flags` beat them; a new model or `config` rereads `models`."""
    manifest = read_settings(folder)
    request, saved = manifest.request, dict(manifest.settings)
    cwd = Path(os.path.abspath(tree.root / manifest.cwd))
    is_own = manifest.seal == _seal(folder)
    if flags.get("model"):
        saved["offline"] = False
    if not is_own:
        # A folder from elsewhere is trusted no more than the project's settings file.
        if not all(is_inside(cwd / path, tree.root) for path in (".", *request.paths)):
            raise QuorumError("This run was copied here, and it names files outside the tree.")
        harmless = {"offline", "host_family"} | ({"model"} if saved.get("model") == HOST else set())
        flags = {k: saved.get(k) for k in harmless} | {
            k: v for k, v in flags.items() if v is not None
        }
        saved = {key: value for key, value in saved.items() if key in POLICY_KEYS}
    masked = {
        (key, name)
        for key in ("models", "dispatchers")
        for name, entry in saved.get(key, {}).items()
        if entry == MASK
    }
    for key, name in masked:
        del saved[key][name]
    document = Document(str(folder.path / SETTINGS), "", saved)
    layers = [make_layer(document, tree.root, confined_to=None if is_own else tree.root)]
    if config or masked or not is_own or flags.get("model"):
        earlier = str(cwd / request.config) if is_own and request.config else None
        current = open_workspace(registry, request.in_tree(tree), config or earlier).settings
        machine = [f.name for f in attrs.fields(Settings) if f.name not in POLICY_KEYS]
        keys = ("models", "dispatchers") if is_own else machine
        layers.append(attrs.evolve(layers[0], values={key: getattr(current, key) for key in keys}))
    settings, sources = merge([*layers, flag_layer(tree, flags)])
    registry.disable(settings.disabled_plugins)
    return Workspace(
        request.in_tree(attrs.evolve(tree, cwd=cwd)), settings, registry, sources
    ), request
