"""Options and output that several commands share."""

import json
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import click

from quorum_core.config.workspace import Tree, Workspace, open_workspace
from quorum_core.registry import Registry
from quorum_core.screen.screener import Screener
from quorum_core.text import one_line

F = TypeVar("F", bound=Callable[..., Any])

config_option = click.option(
    "-c", "--config", type=click.Path(dir_okay=False), help="A settings file of your own."
)
pattern_option = click.option(
    "-p",
    "--pattern",
    "patterns",
    multiple=True,
    metavar="GLOB",
    help="In folders, take only these.",
)
exclude_option = click.option("--exclude", multiple=True, metavar="GLOB", help="Leave these out.")
report_format_option = click.option(
    "--format",
    "output_format",
    default="text",
    type=str.lower,
    metavar="NAME",
    shell_complete=lambda _, __, start: [
        name for name in Registry().names("report_formats") if name.startswith(start)
    ],
    help="text (the default), markdown, json, or a plugin's, such as sarif or html.",
)
from_option = click.option(
    "--from",
    "from_file",
    type=click.Path(),
    metavar="FILE",
    help="A verdict.json from elsewhere, such as CI, to use in place of a saved run.",
)
run_argument = click.argument("run", required=False, type=click.Path())


def format_option(*choices: str, also: Sequence[str] = ()) -> Callable[[F], F]:
    """Make `--format`, which reaches the command as `output_format`."""
    return click.option(
        "--format",
        *also,
        "output_format",
        type=click.Choice(choices or ("text", "markdown", "json"), case_sensitive=False),
        default="text",
        help="The output format.",
    )


def registry() -> Registry:
    return click.get_current_context().ensure_object(Registry)


def workspace(config: str | None, flags: Mapping[str, object] | None = None) -> Workspace:
    return open_workspace(registry(), Tree.at(), config, flags)


def warn(message: str) -> None:
    click.echo(f"⚠️ {one_line(message)}", err=True)


def show(text: str) -> None:
    """Print a result. Styles are kept only on a terminal, and never under NO_COLOR."""
    colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    click.echo(text, nl=not text.endswith("\n"), color=colour and os.environ.get("TERM") != "dumb")


def show_json(**fields: object) -> None:
    click.echo(json.dumps({"format": 1, **fields}, indent=2))


def show_table(rows: Sequence[Sequence[str]]) -> None:
    """Print aligned columns of untrusted text. The first row is the heading."""
    cells = [[one_line(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
    show("\n".join([click.style(lines[0], bold=True), *lines[1:]]))


def stated_reason(workspace: Workspace, reason: str) -> str:
    """Return a --reason as it may be stored: not empty, and without credentials."""
    if not reason.strip():
        raise click.UsageError("--reason must say why.")
    return Screener(workspace.registry, workspace.settings).mask_text(reason.strip())
