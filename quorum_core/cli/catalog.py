"""What `quorum rubrics` and `quorum critics` have in common."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import click

from quorum_core.cli import common
from quorum_core.config import names_a_file
from quorum_core.errors import QuorumError
from quorum_core.text import one_line
from quorum_core.workspace import Workspace

Loader = Callable[[Workspace, str], Mapping[str, Any]]


def catalog(
    kind: str, load: Loader, columns: Sequence[str], describe: Callable[[Mapping[str, Any]], str]
) -> click.Group:
    """Make a group with `list`, `show` and `check`. `load` gives one entry as JSON."""
    group = click.Group(kind, help=f"List, show or check {kind}.")

    def open_entry(workspace: Workspace, given: str) -> Mapping[str, Any]:
        return load(workspace, str(workspace.tree.cwd / given) if names_a_file(given) else given)

    @group.command("list", help=f"List the installed {kind}, and where each comes from.")
    @common.format_option("text", "json")
    @common.config_option
    def list_entries(output_format: str, config: str | None) -> None:
        workspace = common.workspace(config)
        entries = []
        for name, owners in workspace.registry.owners(kind).items():
            try:
                loaded, error = load(workspace, name), None
            except QuorumError as problem:
                loaded, error = {}, str(problem)
            source = ", ".join(" ".join(filter(None, o.release)) or o.name for o in owners)
            shown = {key: loaded.get(key) for key in (*columns, "description")}
            entries.append({"name": name, "source": source, **shown, "error": error})
        if output_format == "json":
            common.show_json(**{kind: entries})
            return
        keys = ["name", *columns, "source"]
        rows = [
            [*(e[key] or "" for key in keys), e["error"] or one_line(e["description"] or "", 70)]
            for e in entries
        ]
        common.show_table([[key.upper() for key in (*keys, "description")], *rows])

    @group.command(help="Show one by name or path, as a review would use it.")
    @click.argument("name")
    @common.format_option("text", "json")
    @common.config_option
    def show(name: str, output_format: str, config: str | None) -> None:
        entry = open_entry(common.workspace(config), name)
        if output_format == "json":
            common.show_json(**entry)
        else:
            common.show(describe(entry))

    @group.command(help="Check some by name or path, by default all that are installed.")
    @click.argument("names", nargs=-1, metavar="[NAME|PATH]...")
    @common.config_option
    def check(names: tuple[str, ...], config: str | None) -> int:
        workspace = common.workspace(config)
        code = 0
        for name in names or workspace.registry.names(kind):
            try:
                open_entry(workspace, name)
                common.show(f"✅ {one_line(name)}")
            except QuorumError as error:
                click.echo(f"❌ {one_line(str(error))}", err=True)
                code = 1
        return code

    return group
