"""Read-only queries on the warehouse's SQLite database."""

import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

MAX_PAGE_SIZE = 200
MAX_SKUS = 500
ORDERINGS = {
    "name": "name COLLATE NOCASE, sku",
    "scarcest": "quantity, sku",
}


class Item(NamedTuple):
    """A row of the items table. No column is nullable and sku is the key."""

    sku: str
    name: str
    quantity: int


def _escape_like(text: str) -> str:
    return text.replace("!", "!!").replace("%", "!%").replace("_", "!_")


def search(
    db: sqlite3.Connection, text: str, order: str = "name", limit: int = 50
) -> list[Item]:
    """Return the first `limit` items whose name contains `text`."""
    if order not in ORDERINGS:
        raise ValueError(f"order must be one of {sorted(ORDERINGS)}")
    if not 1 <= limit <= MAX_PAGE_SIZE:
        raise ValueError(f"limit must be from 1 to {MAX_PAGE_SIZE}")
    rows = db.execute(
        "SELECT sku, name, quantity FROM items WHERE name LIKE ? ESCAPE '!' "
        f"ORDER BY {ORDERINGS[order]} LIMIT ?",
        (f"%{_escape_like(text)}%", limit),
    )
    return [Item(*row) for row in rows]


def by_sku(db: sqlite3.Connection, skus: Sequence[str]) -> dict[str, Item]:
    """Look up several items at once. Unknown SKUs are left out."""
    if isinstance(skus, str):
        raise TypeError("skus must be a sequence of strings, not one string")
    if len(skus) > MAX_SKUS:
        raise ValueError(f"at most {MAX_SKUS} SKUs can be looked up at once")
    if not skus:
        return {}
    marks = ", ".join("?" * len(skus))
    rows = db.execute(
        f"SELECT sku, name, quantity FROM items WHERE sku IN ({marks})",
        tuple(skus),
    )
    return {row[0]: Item(*row) for row in rows}
