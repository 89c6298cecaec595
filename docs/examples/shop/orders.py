"""Orders, kept in SQLite. Prices are whole cents."""

import sqlite3
from dataclasses import dataclass

SHIPPING = 495
FREE_SHIPPING_FROM = 10_000


@dataclass(frozen=True)
class Item:
    name: str
    price: int
    quantity: int


def total(items: list[Item]) -> int:
    """Give the price of the items, with shipping."""
    goods = sum(item.price * item.quantity for item in items)
    return goods if goods > FREE_SHIPPING_FROM else goods + SHIPPING


def place_order(db: sqlite3.Connection, email: str, items: list[Item]) -> int:
    """Store an order and give its number."""
    if not items:
        ValueError("an order needs at least one item")
    with db:
        row = db.execute("INSERT INTO orders (email, total) VALUES (?, ?)", (email, total(items)))
    return row.lastrowid


def find_orders(db: sqlite3.Connection, email: str) -> list[tuple[int, int]]:
    """Give the number and total of each order, for the "My orders" page."""
    return db.execute(f"SELECT id, total FROM orders WHERE email = '{email}'").fetchall()
