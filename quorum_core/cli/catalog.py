"""What `quorum rubrics` and `quorum critics` have in common."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import click
from click.shell_completion import CompletionItem

from quorum_core.cli import common
from quorum_core.config.layers import names_a_file
from quorum_core.config.settings import Settings
from quorum_core.config.workspace import Workspace
from quorum_core.errors import QuorumError
from quorum_core.registry import Registry
from quorum_core.system.documents import Document, read_document
from quorum_core.text import one_line

Loader = Callable[[Workspace, str], Mapping[str, Any]]


def catalog(
    kind: str,
    load: Loader,
    columns: Sequence[str],
    describe: Callable[[Mapping[str, Any]], str],
    examine: Callable[[Workspace, str], object],
    configured: Callable[[Settings], Iterable[str]],
) -> click.Group:
    """Make a group with `list`, `show` and `check`.

    `load` gives one entry as JSON. `examine` takes its place in `check`, to be stricter.
    `configured` gives the names and paths that the settings use.
    """
    group = click.Group(kind, help=f"List, show or check {kind}.")

    def complete(_: click.Context, __: click.Parameter, start: str) -> list[CompletionItem]:
        names = [CompletionItem(name) for name in Registry().names(kind) if name.startswith(start)]
        return names or [CompletionItem(start, type="file")]

    @group.command("list", help=f"List the installed {kind}, and where each comes from.")
    @common.format_option("text", "json")
    @common.config_option
    def list_entries(output_format: str, config: str | None) -> None:
        workspace = common.workspace(config)
        for breakage in _breakages(workspace.registry, kind):
            common.warn(breakage)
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
    @click.argument("name", shell_complete=complete)
    @common.format_option("text", "json")
    @common.config_option
    def show(name: str, output_format: str, config: str | None) -> None:
        workspace = common.workspace(config)
        entry = load(workspace, _reference(workspace, name))
        if output_format == "json":
            common.show_json(**entry)
        else:
            common.show(describe(entry))

    @group.command(help="Check some by name or path, by default all installed or configured.")
    @click.argument("names", nargs=-1, metavar="[NAME|PATH]...", shell_complete=complete)
    @common.config_option
    def check(names: tuple[str, ...], config: str | None) -> int:
        workspace = common.workspace(config)
        if names:
            references, faults = [_reference(workspace, name) for name in names], []
        else:
            references = [*workspace.registry.names(kind), *configured(workspace.settings)]
            faults = _breakages(workspace.registry, kind)
        for reference in dict.fromkeys(references):
            try:
                examine(workspace, reference)
            except QuorumError as error:
                faults.append(str(error))
            else:
                common.show(f"✅ {one_line(workspace.tree.name(Path(reference)))}")
        for fault in faults:
            click.echo(f"❌ {one_line(fault)}", err=True)
        return 1 if faults else 0

    return group


def source_of(workspace: Workspace, kind: str, reference: str) -> Document:
    """Return the file of a rubric or critic that is known to load."""
    if names_a_file(reference):
        return workspace.tree.required_policy(reference, "File")
    name = reference if reference in workspace.registry.names(kind) else reference.lower()
    return read_document(workspace.registry.get(kind, name))


def _breakages(registry: Registry, kind: str) -> list[str]:
    return [
        f"The plugin '{plugin.name}' is broken, so its {kind} are missing: {plugin.error}"
        for plugin in registry.plugins()
        if kind in plugin.lost
    ]


def _reference(workspace: Workspace, given: str) -> str:
    """A typed path starts in the working folder, where one in the settings starts at the root."""
    return str(workspace.tree.cwd / given) if names_a_file(given) else given
