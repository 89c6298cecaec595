"""The settings that plugins declare, under `plugins.NAME`."""

from typing import Any

import attrs

from quorum_core.config.layers import Layer, not_policy
from quorum_core.errors import suggest
from quorum_core.hookspecs import SettingSpec
from quorum_core.registry import Registry
from quorum_core.system.documents import fold_keys, structure_field

PluginValues = dict[str, dict[str, Any]]


def declared(registry: Registry) -> dict[str, dict[str, SettingSpec]]:
    """Return the settings of each plugin that has any, by the plugin's name and their own."""
    plugins = [plugin for plugin in registry.plugins() if plugin.provides.get("settings")]
    return {plugin.name: dict(plugin.provides["settings"]) for plugin in plugins}


def defaults(registry: Registry) -> PluginValues:
    return {
        plugin: {name: spec.default for name, spec in specs.items()}
        for plugin, specs in declared(registry).items()
    }


def checked(layer: Layer, registry: Registry) -> Layer:
    """Return the layer with its plugins' settings checked and converted to their types."""
    if "plugins" not in layer.values:
        return layer
    specs, document = declared(registry), layer.document
    broken = [plugin for plugin in registry.plugins() if plugin.error]
    unloaded = {plugin.name for plugin in (*broken, *registry.disabled_plugins())}
    values: PluginValues = {}
    for plugin, given in layer.values["plugins"].items():
        if plugin in unloaded:
            continue
        if plugin not in specs:
            hint = suggest(plugin, list(specs)) if specs else "Install it, or remove this entry."
            problem = f"no installed plugin of this name has settings. {hint}"
            raise document.error(["plugins", plugin], problem)
        for name, value in fold_keys(given).items():
            path, spec = ["plugins", plugin, name], specs[plugin].get(name)
            if spec is None:
                raise document.error(path, f"unknown key. {suggest(name, list(specs[plugin]))}")
            if layer.policy_only and not spec.policy:
                raise not_policy(document, path)
            values.setdefault(plugin, {})[name] = structure_field(document, path, value, spec.type)
    return attrs.evolve(layer, values={**layer.values, "plugins": values})
