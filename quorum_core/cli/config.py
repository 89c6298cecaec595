"""`quorum config`."""

import json

import attrs
import click

from quorum_core.cli import common
from quorum_core.setup.user_settings import initialise, shown_settings
from quorum_core.text import one_line


@click.group("config")
def command() -> None:
    """Write or show the settings."""


@command.command()
@click.option("-m", "--model", help="The model to choose, even if the file names another.")
@common.format_option("text", "json")
def init(model: str | None, output_format: str) -> None:
    """Find the installed models, and choose one in your settings file.

    Comments and existing values are kept.
    """
    done = initialise(common.workspace(None), model)
    if output_format == "json":
        found = [attrs.asdict(m) | {"sign": done.found[m.name]} for m in done.health]
        common.show_json(path=str(done.path), changed=done.changed, model=done.model, found=found)
        return
    lines = [
        f"Found {m.name} ({done.found[m.name]}){f', but: {m.problem}' if m.problem else '.'}"
        for m in done.health
    ]
    lines.append(f"Wrote {done.path}" if done.changed else f"Left {done.path} as it was.")
    if done.model:
        lines.append(f"Reviews now go to {done.model}. Choose another with --model NAME.")
    else:
        lines.append("No model was found, so reviews stay offline. `quorum doctor` lists the ways.")
    common.show("\n".join(map(one_line, lines)))


@command.command()
@common.config_option
@common.format_option("text", "json")
def show(config: str | None, output_format: str) -> None:
    """Show every setting, and where its value came from."""
    settings = shown_settings(common.workspace(config))
    if output_format == "json":
        common.show_json(settings=settings)
        return
    rows = [("SETTING", "FROM", "VALUE")]
    for name, setting in sorted(settings.items(), key=lambda item: item[1]["source"] == "default"):
        value = setting["value"]
        entries = value if isinstance(value, dict) and value else {"": value}
        rows += [
            (f"{name}.{key}" if key else name, setting["source"], _as_text(item))
            for key, item in entries.items()
        ]
    common.show_table(rows)


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
