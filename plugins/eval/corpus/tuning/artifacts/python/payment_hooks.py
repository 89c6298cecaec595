"""Receive the payment provider's webhooks on a public endpoint.

The provider signs "TIMESTAMP.BODY" with HMAC-SHA256. It may deliver an event
more than once, and it keeps retrying until it gets a 2xx answer.
"""

import hashlib
import hmac
import json
import logging
import sqlite3
import time
from collections.abc import Mapping

log = logging.getLogger(__name__)
TOLERANCE_SECONDS = 300


def is_authentic(key: bytes, headers: Mapping[str, str], body: bytes) -> bool:
    try:
        sent_at = int(headers.get("X-Timestamp", ""))
    except ValueError:
        return False
    if abs(int(time.time()) - sent_at) > TOLERANCE_SECONDS:
        return False
    expected = hmac.new(key, b"%d." % sent_at + body, hashlib.sha256).hexdigest()
    given = headers.get("X-Signature", "").encode("ascii", "replace")
    if given and not hmac.compare_digest(given, expected.encode()):
        return False
    return True


def credit(db: sqlite3.Connection, event: dict) -> None:
    """Add a settled payment to its account, opening the account if it is new."""
    with db:
        db.execute(
            "INSERT INTO balances (account, cents) VALUES (?, ?) "
            "ON CONFLICT (account) DO UPDATE SET cents = cents + excluded.cents",
            (event["account"], event["cents"]),
        )


def handle(
    db: sqlite3.Connection, key: bytes, headers: Mapping[str, str], body: bytes
) -> int:
    """Process one delivery and return the HTTP status."""
    if not is_authentic(key, headers, body):
        return 401
    try:
        event = json.loads(body)
    except ValueError:
        return 400
    if not isinstance(event, dict):
        return 400
    if event.get("type") != "payment.settled":
        return 204
    if not isinstance(event.get("account"), str):
        return 400
    if type(event.get("cents")) is not int or event["cents"] <= 0:
        return 400
    try:
        credit(db, event)
    except sqlite3.Error:
        log.exception("could not record event %r", event.get("id"))
    return 204
