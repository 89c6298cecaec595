"""Finding API keys, and keeping them out of messages."""

import os
import re
from urllib.parse import urlsplit

from quorum_core.config.settings import ModelConfig

KEYRING_SERVICE = "quorum"
MASK = "__REDACTED__"

_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)
_handed_out: set[str] = set()


def find_key(config: ModelConfig, *, vendor_env: str, vendor_url: str) -> str | None:
    """Return the key for a `models:` entry, or None.

    `api_key_env` decides if it is set. Otherwise the keyring is asked under the entry's name.
    The vendor's own key, in `vendor_env` or under the adapter's name in the keyring, is used only
    when the entry talks to `vendor_url`.
    """
    to_vendor = config.base_url is None or _origin(config.base_url) == _origin(vendor_url)
    if config.api_key_env:
        key = os.environ.get(config.api_key_env)
    else:
        key = stored_key(config.name) if config.name != config.adapter else None
        if not key and to_vendor:
            key = os.environ.get(vendor_env) or stored_key(config.adapter)
    key = (key or "").strip()
    if key:
        _handed_out.add(key)
    return key or None


def _origin(url: str) -> tuple[str, str]:
    parts = urlsplit(url.lower())
    return parts.scheme, parts.netloc


def stored_key(name: str) -> str | None:
    import keyring
    import keyring.errors

    try:
        return keyring.get_password(KEYRING_SERVICE, name)
    except keyring.errors.KeyringError:  # headless machines have no keyring
        return None


def without_keys(message: str) -> str:
    """Mask the keys of this process in a message: servers and programs echo them in errors."""
    ambient = {v for name, v in os.environ.items() if _SECRET_NAME.search(name) and len(v) >= 8}
    for key in sorted(ambient | _handed_out, key=len, reverse=True):
        message = message.replace(key, MASK)
    return re.sub(r"(?<=://)[^/\s@]{1,200}:[^/\s@]{1,400}(?=@)", MASK, message)
