"""`quorum auth`."""

import sys

import click

from quorum_core.cli import common
from quorum_core.errors import QuorumError
from quorum_core.setup import auth

_format_option = common.format_option("text", "json")


@click.group("auth")
def command() -> None:
    """Keep API keys in the system's keyring."""


# Stray words are taken in, because click would repeat them in its error, and one may be the key.
@command.command("set", context_settings={"ignore_unknown_options": True, "allow_extra_args": True})
@click.argument("name")
@common.config_option
@_format_option
def set_key(name: str, config: str | None, output_format: str) -> None:
    """Store the key for NAME, an adapter, a `models:` entry or a host's address.

    The key is read from a hidden prompt, or from stdin when that is not a terminal.
    """
    if click.get_current_context().args:
        raise QuorumError(
            "A key is never an argument, where other programs and the shell's history see it. "
            "Give NAME alone, then type the key or pipe it in."
        )
    slot = auth.writable_slot(common.workspace(config), name)
    if sys.stdin.isatty():
        data = click.prompt(f"Key for {name}", hide_input=True, err=True).encode()
    else:
        data = sys.stdin.buffer.read(auth.MAX_KEY_BYTES + 1)
    auth.store_key(slot, auth.clean_key(data))
    if slot.variable_is_set:
        common.warn(f"{slot.variable} is set, and is used in place of the stored key.")
    if output_format == "json":
        common.show_json(name=name, stored=True)
    else:
        common.show(f"Stored the key for {name} in the keyring.")


@command.command()
@common.config_option
@_format_option
def status(config: str | None, output_format: str) -> None:
    """Say which keys exist and where, without showing any."""
    keyring = auth.has_keyring()
    keys = [
        {
            "name": slot.name,
            "stored": keyring and slot.is_stored,
            "variable": slot.variable,
            "variable_set": slot.variable_is_set,
        }
        for slot in auth.key_slots(common.workspace(config)).values()
    ]
    if output_format == "json":
        common.show_json(keyring=keyring, keys=keys)
        return
    rows = [("NAME", "KEYRING", "VARIABLE")]
    for key in keys:
        variable = f"{key['variable']} is {'set' if key['variable_set'] else 'not set'}"
        stored = "stored" if key["stored"] else "-"
        rows.append((str(key["name"]), stored, variable if key["variable"] else "-"))
    common.show_table(rows)
    if not keyring:
        common.show("This system has no keyring, so keys can come from variables only.")


@command.command()
@click.argument("name")
@_format_option
def remove(name: str, output_format: str) -> None:
    """Delete the stored key for NAME."""
    removed = auth.remove_key(name)
    if output_format == "json":
        common.show_json(name=name, removed=removed)
    else:
        common.show("Removed the key." if removed else "No key is stored under that name.")
