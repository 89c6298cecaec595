"""The flags that plugins add to `quorum run`."""

from typing import get_origin

import click

from quorum_core.config.plugin_settings import PluginValues, declared
from quorum_core.errors import QuorumError
from quorum_core.hookspecs import SettingSpec
from quorum_core.registry import BUILTIN, Registry, clash_message

_VALUES = "quorum.plugin_flags"


class WithPluginFlags(click.Command):
    """A command that also takes the plugins' flags. `given_flags` returns their values."""

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        registry = ctx.ensure_object(Registry)
        clashes, options = flag_clashes(self, registry), []
        for plugin, specs in declared(registry).items():
            for spec in specs.values():
                if spec.flag and spec.flag not in clashes:
                    options.append(_option(plugin, spec))
        return [*super().get_params(ctx), *options]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        used = {word.partition("=")[0] for word in args}
        for flag, owners in flag_clashes(self, ctx.ensure_object(Registry)).items():
            if flag in used and not ctx.resilient_parsing:
                raise QuorumError(clash_message(f"the flag {flag}", owners))
        return super().parse_args(ctx, args)


def flag_clashes(command: click.Command, registry: Registry) -> dict[str, list[str]]:
    """Return each flag that is claimed twice, with the plugins that claim it."""
    own = ["--help", *(flag for parameter in command.params for flag in parameter.opts)]
    owners = {flag: [BUILTIN] for flag in own}
    for plugin, specs in declared(registry).items():
        for spec in specs.values():
            if spec.flag:
                owners.setdefault(spec.flag, []).append(plugin)
    return {flag: names for flag, names in owners.items() if len(names) > 1}


def given_flags() -> PluginValues | None:
    return click.get_current_context().meta.get(_VALUES)


def _option(plugin: str, spec: SettingSpec) -> click.Option:
    """The value stays text here. The settings check and convert it, as they do a file's."""
    is_switch = spec.type is bool

    def keep(context: click.Context, _: click.Parameter, value: object) -> None:
        if value not in (None, False, ()):
            given = context.meta.setdefault(_VALUES, {}).setdefault(plugin, {})
            given[spec.name] = (not spec.default) if is_switch else value

    return click.Option(
        [str(spec.flag), f"plugin{spec.flag}".replace("-", "_")],
        is_flag=is_switch,
        multiple=get_origin(spec.type) is tuple,
        metavar=None if is_switch else spec.name.upper(),
        help=f"{spec.help} (plugin {plugin})".lstrip(),
        expose_value=False,
        callback=keep,
    )
