"""Checks a request's fields. The real hosts ignore unknown ones, which would hide a misspelling."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Maybe:
    """A field that may be left out."""

    shape: object
    nullable: bool = False


def faults(value, shape, name=""):
    """Yield what is wrong. A shape is a type, a tuple of choices, a list of one shape or a dict."""
    if isinstance(shape, Maybe):
        if value is not None or not shape.nullable:
            yield from faults(value, shape.shape, name)
    elif isinstance(shape, tuple):
        if value not in shape:
            yield f"{name} does not have a valid value"
    elif type(value) is not (shape if isinstance(shape, type) else type(shape)):
        yield f"{name or 'the request'} is invalid"
    elif isinstance(shape, list):
        for index, item in enumerate(value):
            yield from faults(item, shape[0], f"{name}[{index}]")
    elif isinstance(shape, dict):
        for key in {**shape, **value}:
            inner = f"{name}[{key}]" if name else key
            if key not in shape:
                yield f"{inner} is not a permitted key"
            elif key in value:
                yield from faults(value[key], shape[key], inner)
            elif not isinstance(shape[key], Maybe):
                yield f"{inner} is missing"


def from_query(query, shape):
    """Give the texts of a query string the types that `shape` wants, where they can have them."""
    typed = dict(query)
    for key, text in query.items():
        wanted = shape.get(key)
        wanted = wanted.shape if isinstance(wanted, Maybe) else wanted
        if wanted is int and text.isdecimal():
            typed[key] = int(text)
        elif wanted is bool and text.lower() in ("true", "false"):
            typed[key] = text.lower() == "true"
    return typed
