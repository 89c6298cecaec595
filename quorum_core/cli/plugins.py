"""`quorum plugins`."""

import importlib.util
import os
import shlex
import subprocess
import sys
from pathlib import Path

import click

from quorum_core import scaffold
from quorum_core.cli import common, run
from quorum_core.cli.plugin_flags import flag_clashes
from quorum_core.config.workspace import Tree, apply_disabled_plugins
from quorum_core.registry import Plugin, Registry, clash_message
from quorum_core.text import one_line


@click.group("plugins")
def command() -> None:
    """List or create plugins."""


@command.command("list")
@common.format_option("text", "json")
@common.config_option
def list_plugins(output_format: str, config: str | None) -> None:
    """Show what each plugin provides, and why a broken one is broken."""
    registry: Registry = common.registry()
    # Not the whole settings: a broken policy file must not hide the plugin that it came from.
    apply_disabled_plugins(registry, Tree.at(), config)
    disabled = registry.disabled_plugins()
    plugins = [*registry.plugins(), *disabled]
    if output_format == "json":
        rows = [
            {
                "name": plugin.name,
                "distribution": plugin.release[0],
                "version": plugin.release[1],
                "provides": {kind: list(names) for kind, names in plugin.provides.items()},
                "error": _error_of(plugin, registry),
                "disabled": plugin in disabled,
            }
            for plugin in plugins
        ]
        common.show_json(plugins=rows)
        return
    lines = []
    for plugin in plugins:
        release = " ".join(filter(None, plugin.release)) + ", disabled" * (plugin in disabled)
        lines.append(f"{click.style(one_line(plugin.name), bold=True)} ({one_line(release)})")
        if error := _error_of(plugin, registry):
            lines.append(f"  ❌ {one_line(error)}")
        for kind, names in plugin.provides.items():
            lines.append(f"  {kind.replace('_', ' ')}: {one_line(', '.join(names))}")
    common.show("\n".join(lines))


def _error_of(plugin: Plugin, registry: Registry) -> str | None:
    errors = [registry.error_of(plugin)]
    for flag, owners in flag_clashes(run.command, registry).items():
        if plugin.name in owners:
            errors.append(clash_message(f"the flag {flag}", owners))
    return " ".join(filter(None, errors)) or None


@command.command()
@click.argument("kind", type=click.Choice(scaffold.KINDS, case_sensitive=False))
@click.argument("name")
def new(kind: str, name: str) -> None:
    """Write an installable package with a passing test, in a new folder called NAME.

    A critic is a prompt for a model, a code-critic is Python, a rubric is a bundle of rubrics, and
    a rule belongs to the pre-screen.
    """
    package = scaffold.Package.named(kind, name)
    package.check_is_new(common.registry())
    files = package.write(Path())
    # A bare `pip` may belong to another environment, and one that uv made has no pip.
    python = _quoted(sys.executable)
    has_pip = importlib.util.find_spec("pip") is not None
    install = f"{python} -m pip install" if has_pip else f"uv pip install --python {python}"
    lines = [
        *(f"Wrote {file.as_posix()}" for file in files),
        "",
        "Install it beside Quorum, and test it:",
        f"  {install} -e ./{package.name} pytest",
        f"  {python} -m pytest {package.name}",
    ]
    common.show("\n".join(lines))


def _quoted(word: str) -> str:
    return subprocess.list2cmdline([word]) if os.name == "nt" else shlex.quote(word)
