"""The API keys in the system's keyring, under the names that `find_key` asks for."""

import contextlib
import os
import re
from collections.abc import Iterator

import attrs
import keyring

from quorum_core.config.keys import KEYRING_SERVICE, stored_key
from quorum_core.config.workspace import Workspace
from quorum_core.errors import QuorumError
from quorum_core.text import decode

MAX_KEY_BYTES = 16_000
# The token for a host of pull requests is kept under its address.
_HOST = re.compile(r"https?://[a-z0-9.-]+(:[0-9]+)?")


@attrs.frozen(kw_only=True)
class KeySlot:
    """A name that a key can be stored under."""

    name: str
    variable: str | None
    """The environment variable that can hold the key instead."""
    uses_keyring: bool = True

    @property
    def variable_is_set(self) -> bool:
        return bool(self.variable and os.environ.get(self.variable, "").strip())

    @property
    def is_stored(self) -> bool:
        return self.uses_keyring and bool(stored_key(self.name))


def key_slots(workspace: Workspace) -> dict[str, KeySlot]:
    """Return each adapter that takes an API key, and each `models:` entry that uses one."""
    adapters = workspace.registry.entries("model_adapters")
    variables = {name: spec.key_env for name, spec in adapters if spec.key_env}
    slots = {name: KeySlot(name=name, variable=variable) for name, variable in variables.items()}
    for name, entry in workspace.settings.models.items():
        if entry.api_key_env:
            slots[name] = KeySlot(name=name, variable=entry.api_key_env, uses_keyring=False)
        elif entry.adapter in variables and name != entry.adapter:
            slots[name] = KeySlot(name=name, variable=None)
    return slots


def writable_slot(workspace: Workspace, name: str) -> KeySlot:
    """Return the slot called `name`, or say why a key stored there would never be used."""
    slots = key_slots(workspace)
    slot = slots.get(name)
    if slot is None and _HOST.fullmatch(name):
        slot = KeySlot(name=name, variable=None)
    if slot is None:
        # The name is not repeated: it may be a key that was typed in the wrong place.
        known = ", ".join(slots) or "none, until a model plugin is installed"
        raise QuorumError(
            f"That is not a model that takes an API key. Those are: {known}. "
            "An agent's CLI uses its own login. For a host, write https://HOST and no path."
        )
    if not slot.uses_keyring:
        raise QuorumError(
            f"'{name}' reads its key from {slot.variable}. "
            f"Set that variable, or remove models.{name}.api_key_env to use the keyring."
        )
    if not has_keyring():
        raise QuorumError(f"This system has no keyring. {_without_keyring(slot)}")
    return slot


def has_keyring() -> bool:
    try:
        # The stand-ins that keyring falls back to, which fail or forget, rank at 0 or below.
        return bool(keyring.get_keyring().priority > 0)
    except Exception:  # a backend that the user named, but that cannot load here
        return False


def clean_key(data: bytes) -> str:
    """Return the key in what was typed or piped."""
    if len(data) > MAX_KEY_BYTES:
        raise QuorumError(f"That is over {MAX_KEY_BYTES:,} bytes, too long for a key.")
    key = decode(data, "The key")[0].strip()
    if not key:
        raise QuorumError("No key was given. Type it at the prompt, or pipe it to this command.")
    if not re.fullmatch("[!-~]+", key):
        raise QuorumError("A key is one word of ASCII characters. Give the key alone.")
    return key


def store_key(slot: KeySlot, key: str) -> None:
    with _keyring_errors(_without_keyring(slot)):
        keyring.set_password(KEYRING_SERVICE, slot.name, key)


def remove_key(name: str) -> bool:
    """Tell whether there was a key. Any name will do: its entry may be gone from the settings."""
    if not has_keyring():
        raise QuorumError("This system has no keyring, so Quorum holds no key to remove.")
    with _keyring_errors("The key, if there is one, is still stored."):
        if keyring.get_password(KEYRING_SERVICE, name) is None:
            return False
        keyring.delete_password(KEYRING_SERVICE, name)
    return True


def _without_keyring(slot: KeySlot) -> str:
    if slot.variable:
        return f"Put the key in the variable {slot.variable} instead."
    if _HOST.fullmatch(slot.name):
        return "Put the token in GITHUB_TOKEN, GITLAB_TOKEN or GITEA_TOKEN instead."
    return f"Put the key in a variable instead, and name that in models.{slot.name}.api_key_env."


@contextlib.contextmanager
def _keyring_errors(advice: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # A backend's own message may repeat the key.
        cause = type(error).__name__
        raise QuorumError(f"The keyring refused ({cause}). Is it locked? {advice}") from None
