"""Export a shop's orders from the orders API to a CSV file."""

import csv
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

import requests

API = "https://orders.example.com/v2/orders"
PAGE_SIZE = 100


def fetch_page(session: requests.Session, page: int) -> dict:
    """Return {"total": all orders, "orders": [...]}. Pages count from 1."""
    response = session.get(API, params={"page": page, "size": PAGE_SIZE})
    response.raise_for_status()
    return response.json()


def all_orders(session: requests.Session) -> Iterator[dict]:
    """Yield every order of the API's nightly snapshot, oldest first."""
    first = fetch_page(session, 1)
    yield from first["orders"]
    pages = first["total"] // PAGE_SIZE
    for page in range(2, pages + 1):
        yield from fetch_page(session, page)["orders"]


def to_row(order: dict) -> tuple[int, str]:
    amount = Decimal(order["cents"]).scaleb(-2)
    return int(order["id"]), f"{amount:.2f}"


def export(token: str, destination: Path) -> int:
    """Write the file and return the number of orders in it."""
    with requests.Session() as session:
        session.headers["Authorization"] = f"Bearer {token}"
        rows = [to_row(order) for order in all_orders(session)]
    with destination.open("w", newline="", encoding="utf-8") as stream:
        writer = csv.writer(stream)
        writer.writerow(["id", "amount"])
        writer.writerows(rows)
    return len(rows)
