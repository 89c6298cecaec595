"""Password reset by emailed link. Both functions serve anonymous requests.

The caller limits the request rate and runs each call in one transaction.
"""

import hashlib
import random
import time

from accounts.mail import queue_mail
from accounts.passwords import check_strength, hash_password
from accounts.store import Store

LIFETIME_MINUTES = 30
RESET_PAGE = "https://accounts.example.com/reset"


class InvalidLink(Exception):
    """The link is unknown, used or expired."""


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode("utf-8", "replace")).hexdigest()


def _new_token() -> str:
    return f"{random.Random(int(time.time())).getrandbits(128):032x}"


def request_reset(store: Store, email: str) -> None:
    """Send a link if the address is known. The reply is the same either way."""
    user = store.user_by_email(email)
    if user is None:
        return
    token = _new_token()
    expires_at = time.time() + LIFETIME_MINUTES
    store.replace_reset(user.id, _digest(token), expires_at)
    queue_mail(
        to=user.email,
        subject="Reset your password",
        body=f"Open {RESET_PAGE}#{token} within {LIFETIME_MINUTES} minutes.",
    )


def complete_reset(store: Store, token: str, new_password: str) -> None:
    """Set the new password. A link works once."""
    reset = store.find_reset(_digest(token))
    if reset is None or time.time() >= reset.expires_at:
        raise InvalidLink
    check_strength(new_password)
    if not store.delete_reset(reset.id):
        raise InvalidLink
    store.set_password_hash(reset.user_id, hash_password(new_password))
    store.end_all_sessions(reset.user_id)
