"""Work out the shipping price of an order, in euro cents."""

from typing import NamedTuple


class Tariff(NamedTuple):
    base: int
    per_kilogram: int


TARIFFS = {
    "domestic": Tariff(400, 50),
    "europe": Tariff(900, 210),
    "world": Tariff(1800, 350),
}
MAX_GRAMS = 30_000
FREE_THRESHOLD = 5_000
EXPRESS_SURCHARGE = 700


def standard_price(zone: str, grams: int, order_value: int) -> int:
    if zone not in TARIFFS:
        raise ValueError(f"unknown zone: {zone!r}")
    if not 1 <= grams <= MAX_GRAMS:
        raise ValueError(f"a parcel weighs from 1 to {MAX_GRAMS} grams")
    if order_value < 0:
        raise ValueError("the order value cannot be negative")
    if zone == "domestic" and order_value > FREE_THRESHOLD:
        return 0
    tariff = TARIFFS[zone]
    kilograms = (grams + 999) // 1000
    return tariff.base + kilograms * tariff.per_kilogram


def price(zone: str, grams: int, order_value: int, express: bool = False) -> int:
    """Return what the customer pays for delivery."""
    cents = standard_price(zone, grams, order_value)
    if express:
        cents += EXPRESS_SURCHARGE
    return cents
