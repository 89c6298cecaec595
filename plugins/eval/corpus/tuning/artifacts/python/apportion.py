"""Share an amount of money between cost centres without losing a cent."""

from collections.abc import Mapping


def _require_int(value: object, what: str) -> None:
    if type(value) is not int:
        raise TypeError(f"{what} must be an int, not {type(value).__name__}")


def apportion(cents: int, weights: Mapping[str, int]) -> dict[str, int]:
    """Split `cents` in proportion to `weights`, by largest remainder.

    The shares add up to `cents`. Ties go to the name that sorts first.
    A negative amount mirrors the positive one, so a refund cancels its
    charge for every cost centre.

    >>> apportion(100, {"a": 1, "b": 1, "c": 1})
    {'a': 34, 'b': 33, 'c': 33}
    >>> apportion(-5, {"a": 1, "b": 0, "c": 1})
    {'a': -3, 'b': 0, 'c': -2}
    """
    _require_int(cents, "cents")
    for name, weight in weights.items():
        _require_int(weight, f"the weight of {name!r}")
        if weight < 0:
            raise ValueError(f"the weight of {name!r} is negative")
    total = sum(weights.values())
    if total == 0:
        raise ValueError("at least one weight must be positive")

    amount = abs(cents)
    shares: dict[str, int] = {}
    remainders: dict[str, int] = {}
    for name, weight in weights.items():
        shares[name], remainders[name] = divmod(amount * weight, total)

    spare = amount - sum(shares.values())
    ranked = sorted(weights, key=lambda name: (-remainders[name], name))
    for name in ranked[:spare]:
        shares[name] += 1

    sign = -1 if cents < 0 else 1
    return {name: sign * share for name, share in shares.items()}
