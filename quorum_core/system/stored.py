"""Reading back the JSON that Quorum itself wrote."""

import functools
import json
from pathlib import Path
from typing import Any, TypeVar

import cattrs

from quorum_core.errors import QuorumError
from quorum_core.system.documents import Document

T = TypeVar("T")


def read_stored(path: Path) -> dict[str, Any]:
    try:
        value = json.loads(path.read_bytes())
    except OSError as error:
        raise QuorumError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise QuorumError(f"{path} is damaged: it is not a JSON object.")
    Document(str(path), "", value).check_format()
    return value


def restore(value: object, kind: type[T], path: Path) -> T:
    """Build `kind` from stored JSON. Keys that a later release added are passed over."""
    try:
        return _converter().structure(value, kind)
    except (cattrs.BaseValidationError, ValueError, TypeError, KeyError, AttributeError) as error:
        raise QuorumError(f"{path} is damaged: {cattrs.transform_error(error)[0]}.") from None


@functools.cache
def _converter() -> cattrs.Converter:
    return cattrs.Converter()
