"""Finds plugins and keeps what they announce. The only module that uses pluggy's manager."""

from __future__ import annotations

import contextlib
import difflib
import importlib.util
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any, NamedTuple

import pluggy

from quorum_core import hookspecs
from quorum_core.errors import QuorumError, describe

BUILTIN = "builtin"

# Kind (the hook's name without `quorum_`) to its noun and the types that it may announce.
KINDS: dict[str, tuple[str, tuple[type, ...]]] = {
    "prescreen_rules": ("pre-screen rule", (hookspecs.RuleSpec,)),
    "critics": ("critic", (Path, hookspecs.CriticSpec)),
    "rubrics": ("rubric", (Path,)),
    "policies": ("policy", (Path,)),
    "model_adapters": ("model adapter", (hookspecs.AdapterSpec,)),
    "dispatchers": ("dispatcher", (hookspecs.DispatcherSpec,)),
    "state_stores": ("state store", (hookspecs.StoreSpec,)),
    "verifier_routes": ("verifier route", ()),
    "report_formats": ("report format", (hookspecs.FormatSpec,)),
    "fixers": ("fixer", (hookspecs.FixerSpec,)),
    "stages": ("stage", (hookspecs.StageSpec,)),
    "settings": ("setting", (hookspecs.SettingSpec,)),
    "commands": ("command", (hookspecs.CommandSpec,)),
}
# Several plugins may use one name in these kinds, because all their entries apply.
_ADDITIVE = ("policies", "verifier_routes", "settings")
# These act without being named, so a review would not notice that they are missing.
_IMPLICIT = ("prescreen_rules", "critics", "policies", "stages")

_REPORTS = (
    "sarif",
    "github",
    "junit",
    "html",
    "codequality",
    "rdjson",
    "audit-detail",
    "audit-summary",
)
_FIRST_PARTY = {
    "model_adapters": {
        "openai": "openai",
        "claude": "claude",
        "anthropic": "claude",
        "codex": "codex",
        "copilot": "copilot",
    },
    "critics": dict.fromkeys(("ruff", "shellcheck"), "linters"),
    "dispatchers": {"dask": "dask"},
    "state_stores": {"git-notes": "git-notes"},
    "report_formats": dict.fromkeys(_REPORTS, "reports"),
    "fixers": {"fix": "fix"},
    "commands": {"fix": "fix", "eval": "eval", "mcp": "mcp", "prove": "prove", "pr": "forges"},
}


class Plugin(NamedTuple):
    name: str
    entry: EntryPoint | None
    provides: Mapping[str, Mapping[str, Any]]
    error: str | None = None
    lost: tuple[str, ...] = ()
    """The kinds that a broken plugin seems to have been meant to provide."""

    @property
    def release(self) -> tuple[str | None, str | None]:
        """The distribution's name and version."""
        if self.entry is None or self.entry.dist is None:
            return None, None
        metadata = self.entry.dist.metadata
        return metadata["Name"], metadata["Version"]


class Registry:
    """The plugins of one invocation. Each is imported when it is first needed."""

    def __init__(self, extra: Iterable[object] = ()) -> None:
        found = sorted(entry_points(group="quorum"), key=lambda e: (e.name != BUILTIN, e.name))
        self._sources: list[tuple[str, EntryPoint | None, object]] = [
            *((entry.name, entry, None) for entry in found),
            *((getattr(obj, "__name__", type(obj).__name__), None, obj) for obj in extra),
        ]
        self._loaded: dict[int, Plugin] = {}
        self._disabled: frozenset[int] = frozenset()

    def disable(self, names: Iterable[str]) -> None:
        """Leave out plugins, by their own name or their distribution's."""
        unwanted = frozenset(names)
        if unwanted & {BUILTIN, "quorum-core"}:
            raise QuorumError("The built-in plugin cannot be disabled: it masks credentials.")
        self._disabled = frozenset(
            index
            for index, (name, entry, _) in enumerate(self._sources if unwanted else ())
            if unwanted & {name, Plugin(name, entry, {}).release[0]}
        )

    def plugins(self) -> Iterator[Plugin]:
        for index, (name, entry, obj) in enumerate(self._sources):
            if index not in self._disabled:
                if index not in self._loaded:
                    self._loaded[index] = _load(name, entry, obj)
                yield self._loaded[index]

    def disabled_plugins(self) -> list[Plugin]:
        return [Plugin(*self._sources[index][:2], {}) for index in sorted(self._disabled)]

    def owners(self, kind: str) -> dict[str, list[Plugin]]:
        """Return each name of a kind with the plugins that announce it."""
        owners: dict[str, list[Plugin]] = {}
        for plugin in self.plugins():
            for name in plugin.provides.get(kind, ()):
                owners.setdefault(name, []).append(plugin)
        return owners

    def _rivals(self, kind: str, name: str) -> list[Plugin]:
        """Return the plugins that claim a name. Any two fixers clash, whatever their names."""
        owners = self.owners(kind)
        if kind == "fixers" and name in owners:
            return [plugin for plugins in owners.values() for plugin in plugins]
        return owners.get(name, [])

    def names(self, kind: str) -> list[str]:
        return list(self.owners(kind))

    def entries(self, kind: str) -> list[tuple[str, Any]]:
        """Return everything of a kind, the built-in entries first."""
        return [item for plugin in self.plugins() for item in plugin.provides.get(kind, {}).items()]

    def get(self, kind: str, name: str) -> Any:
        """Return what was announced under `name`, or raise an error that says how to get it."""
        owners = self._rivals(kind, name)
        if len(owners) == 1:
            return owners[0].provides[kind][name]
        if owners:
            raise QuorumError(_clash(kind, name, owners))
        raise QuorumError(self.explain_missing(kind, name))

    def build(self, kind: str, name: str, *arguments: object) -> Any:
        """Call the factory announced under `name`."""
        spec = self.get(kind, name)
        try:
            return spec.factory(*arguments)
        except QuorumError:
            raise
        except (Exception, SystemExit) as error:
            raise QuorumError(
                f"The {KINDS[kind][0]} '{name}' could not be loaded: {describe(error)}"
            ) from error

    def explain_missing(self, kind: str, name: str) -> str:
        noun = KINDS[kind][0]
        broken = [p for p in self.plugins() if kind in p.lost or (p.error and p.name == name)]
        causes = "".join(f" The plugin '{p.name}' is broken: {p.error}." for p in broken)
        plugin = _FIRST_PARTY.get(kind, {}).get(name)
        if plugin and not any(p.name == plugin for p in broken):
            if any(p.name == plugin for p in self.disabled_plugins()):
                return f"The {noun} '{name}' needs the plugin '{plugin}': see disabled_plugins."
            return (
                f"The {noun} '{name}' needs the plugin quorum-{plugin}. "
                f'Install it from a clone of Quorum: pip install ".[{plugin}]"'
            )
        available = ", ".join(sorted(self.names(kind))) or "none"
        return f"{noun.capitalize()} not found: {name}. Available {noun}s: {available}.{causes}"

    def error_of(self, plugin: Plugin) -> str | None:
        """Say why a plugin is broken, or which of its names another plugin also uses."""
        clashes = [
            _clash(kind, name, owners)
            for kind in plugin.provides
            if kind not in _ADDITIVE
            for name in plugin.provides[kind]
            if len(owners := self._rivals(kind, name)) > 1
        ]
        return plugin.error or " ".join(clashes) or None

    def check_review_is_whole(self) -> list[str]:
        """Raise if a review would lose something unnoticed; give warnings for other breakage."""
        for name in self.names("prescreen_rules"):
            self.get("prescreen_rules", name)
        warnings = []
        for plugin in self.plugins():
            lost = [KINDS[kind][0] for kind in _IMPLICIT if kind in plugin.lost]
            if lost:
                raise QuorumError(
                    f"The plugin '{plugin.name}' is broken ({plugin.error}), so the review would "
                    f"lack its {' or '.join(lost)}. Fix it, or list it under disabled_plugins."
                )
            if plugin.error:
                warnings.append(f"The plugin '{plugin.name}' is broken: {plugin.error}")
        return warnings

    def versions(self) -> dict[str, str]:
        releases = (plugin.release for plugin in self.plugins() if not plugin.error)
        return {name: version for name, version in releases if name and version}


def clash_message(provided: str, plugin_names: Iterable[str]) -> str:
    plugins = " and ".join(f"'{name}'" for name in plugin_names)
    return (
        f"Name clash: the plugins {plugins} each provide {provided}. "
        "Uninstall one, or list it under disabled_plugins."
    )


def _clash(kind: str, name: str, owners: Sequence[Plugin]) -> str:
    provided = "a fixer" if kind == "fixers" else f"the {KINDS[kind][0]} '{name}'"
    return clash_message(provided, [owner.name for owner in owners])


def _load(name: str, entry: EntryPoint | None, obj: object) -> Plugin:
    # A manager for each plugin keeps one plugin's fault away from the others.
    manager = pluggy.PluginManager("quorum")
    manager.add_hookspecs(hookspecs.Hooks)
    try:
        # A plugin that prints while it loads must not corrupt the JSON on stdout.
        with contextlib.redirect_stdout(sys.stderr):
            obj = entry.load() if entry else obj
            manager.register(obj, name)
            manager.check_pending()
            hooks = {kind: getattr(manager.hook, f"quorum_{kind}") for kind in KINDS}
            if not any(hook.get_hookimpls() for hook in hooks.values()):
                raise QuorumError("it has no function marked with @hookimpl")
            provides = {
                kind: _by_name(kind, answer) for kind, hook in hooks.items() for answer in hook()
            }
    except (Exception, SystemExit) as error:
        return Plugin(name, entry, {}, describe(error), _intended_kinds(entry, obj))
    return Plugin(name, entry, provides)


def _by_name(kind: str, announced: Any) -> dict[str, Any]:
    if kind == "verifier_routes":
        return {origin: tuple(models) for origin, models in announced.items()}
    noun, types = KINDS[kind]
    named: dict[str, Any] = {}
    for item in [announced] if isinstance(announced, (str, *types)) else announced:
        if not isinstance(item, types):
            expected = " or ".join(type_.__name__ for type_ in types)
            raise QuorumError(f"quorum_{kind} must return a list of {expected}, not {item!r}")
        spec: Any = item
        for name, value in _data_files(item) if isinstance(item, Path) else [(spec.name, spec)]:
            if name in named:
                raise QuorumError(f"it announces the {noun} '{name}' twice")
            named[name] = value
    return named


def _data_files(path: Path) -> list[tuple[str, Path]]:
    if path.is_file():
        return [(path.stem, path)]
    files = sorted(path.iterdir())
    return [(f.stem, f) for f in files if f.suffix.lower() in (".yaml", ".yml", ".json")]


def _intended_kinds(entry: EntryPoint | None, obj: object) -> tuple[str, ...]:
    """Tell from a broken plugin's names, or its source, which hooks it meant to implement."""
    text = " ".join(dir(obj)) if obj is not None else _source(entry.module) if entry else None
    if text is None:
        return tuple(KINDS)
    meant = (
        difflib.get_close_matches(word, KINDS, n=1, cutoff=0.7)
        for word in re.findall(r"\bquorum_(\w+)", text)
    )
    return tuple(kind for kinds in meant for kind in kinds)


def _source(module: str) -> str | None:
    top, *rest = module.split(".")
    try:
        # Asking for a submodule would import its package, which may be the broken part.
        spec = importlib.util.find_spec(top)
        if spec is None or spec.origin is None:
            return None
        path = Path(spec.origin)
        if rest:
            path = path.parent.joinpath(*rest)
            path = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
        return path.read_text(encoding="utf-8", errors="replace")
    except (OSError, ValueError):
        return None
