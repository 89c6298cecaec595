"""Reading users' YAML and JSON files into values, with errors that name file, line and field."""

import difflib
import enum
import functools
import itertools
import json
import re
import typing
import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import attrs
import cattrs
import cattrs.cols

from quorum_core.errors import QuorumError, suggest
from quorum_core.text import decode

T = TypeVar("T")
FieldPath = Sequence[str | int]

MAX_YAML_BYTES = 1_000_000
"""Bytes in a YAML file of settings, a rubric, a critic or a manifest. More is an error."""
MAX_JSON_BYTES = 50_000_000
"""Bytes in such a file in JSON, in the baseline and in the learning memory."""
_MAX_YAML_NODES = 200_000
"""Nodes in a YAML file of settings or the like, once its aliases are expanded."""
_MAX_YAML_DEPTH = 100
"""Levels of nesting in a YAML file of settings or the like."""


class ParseError(QuorumError):
    """A file is not well-formed."""

    def __init__(self, name: str, syntax: str, detail: str) -> None:
        super().__init__(f"Cannot parse {name}. Verify {syntax} syntax. {detail}")
        self.syntax, self.detail = syntax, detail


@attrs.frozen
class Document:
    """A parsed YAML or JSON file. Its errors name the file, the line and the field."""

    name: str
    text: str
    value: Any

    def error(self, path: FieldPath, message: str) -> QuorumError:
        """Make an error that points at a field."""
        field = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path)
        line = self.line_of(path)
        place = f"{self.name}:{line}" if line else self.name
        return QuorumError(": ".join(filter(None, (place, field.lstrip("."), message))))

    def line_of(self, path: FieldPath) -> int | None:
        """Return the line of a field, or of the nearest enclosing one that exists."""
        from ruamel.yaml import YAML
        from ruamel.yaml.error import YAMLError

        if not self.text or len(self.text) > MAX_YAML_BYTES:
            return None
        try:
            # JSON is YAML too, except that it may be indented with tabs.
            node = YAML(typ="safe", pure=True).compose(self.text.replace("\t", " "))
        except (YAMLError, RecursionError):
            return None
        line = node.start_mark.line if node else 0
        for part in path if node else ():
            if node.id == "mapping":
                found = [pair for pair in node.value if _fold(pair[0].value) == _fold(part)]
            elif node.id == "sequence" and isinstance(part, int):
                found = [(item, item) for item in node.value[part : part + 1]]
            else:
                found = []
            if not found:
                break
            line, node = found[0][0].start_mark.line, found[0][1]
        return int(line) + 1

    def mapping(self) -> dict[str, Any]:
        if not isinstance(self.value, dict):
            raise self.error((), "expected a mapping of keys to values at the top")
        return self.value

    def check_format(self) -> None:
        """Refuse a stored file that a later release wrote, instead of misreading it."""
        found = self.value.get("format", 1) if isinstance(self.value, dict) else 1
        if str(found) not in ("1", "1.0"):
            remedy = " Upgrade Quorum." if isinstance(found, int) and found > 1 else ""
            raise self.error(["format"], f"this release reads format 1, not {found}.{remedy}")

    def structure(self, value: object, kind: type[T], *, extra_keys: bool = False) -> T:
        """Build `kind` from `value`, which is this document's value or derived from it."""
        self.check_format()
        try:
            return _converter(extra_keys).structure(value, kind)
        except (cattrs.BaseValidationError, ValueError, TypeError) as error:
            raise self.error(*next(_problems(error, ()))) from None


def structure_field(document: Document, path: FieldPath, value: object, kind: Any) -> Any:
    """Build `kind` from the value of one field of `document`."""
    try:
        return _converter(False).structure(value, kind)
    except (cattrs.BaseValidationError, ValueError, TypeError) as error:
        raise document.error(*next(_problems(error, path))) from None


def read_bytes(path: Path, name: str | None = None, limit: int = MAX_JSON_BYTES) -> bytes:
    name = name or str(path)
    try:
        if path.exists() and not path.is_file():
            raise QuorumError(f"Cannot read {name}: it is not a regular file.")
        if path.stat().st_size > limit:
            raise QuorumError(f"{name} is over the limit of {limit:,} bytes.")
        return path.read_bytes()
    except OSError as error:
        raise QuorumError(f"Cannot read {name}: {error.strerror}.") from error


def read_document(path: Path, name: str | None = None) -> Document:
    """Read a YAML or JSON file that a user wrote. `name` is what errors call it."""
    return parse_document(read_bytes(path, name), name or str(path))


def parse_document(data: bytes, name: str) -> Document:
    """Parse JSON if `name` ends in `.json`, else YAML, in any encoding that artifacts may have."""
    is_json = name.lower().endswith(".json")
    if not is_json and len(data) > MAX_YAML_BYTES:
        raise QuorumError(f"{name} is over the limit of {MAX_YAML_BYTES:,} bytes.")
    text, _ = decode(data, name)
    try:
        return Document(name, text, _json(text, name) if is_json else _yaml(text, name))
    except RecursionError:
        raise QuorumError(f"{name} is nested too deeply to read.") from None


def _json(text: str, name: str) -> Any:
    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        mapping = dict(pairs)
        if len(mapping) < len(pairs):
            keys = sorted(key for key, _ in pairs)
            twice = next(a for a, b in itertools.pairwise(keys) if a == b)
            raise ParseError(name, "JSON", f"The key '{twice}' appears twice in one object.")
        return mapping

    try:
        return json.loads(text, object_pairs_hook=unique)
    except json.JSONDecodeError as error:
        detail = f"Line {error.lineno}, column {error.colno}: {error.msg}."
        raise ParseError(name, "JSON", detail) from None
    except ValueError:
        raise ParseError(name, "JSON", "A number is too long.") from None


def _yaml(text: str, name: str) -> Any:
    from ruamel.yaml import YAML
    from ruamel.yaml.constructor import SafeConstructor
    from ruamel.yaml.error import YAMLError

    class Constructor(SafeConstructor):
        """Keeps dates as they were typed, and remembers how floats were."""

    def keep_spelling(constructor: Any, node: Any) -> float:
        number = _SpeltFloat(constructor.construct_yaml_float(node))
        number.spelling = node.value
        return number

    Constructor.add_constructor("tag:yaml.org,2002:timestamp", SafeConstructor.construct_yaml_str)
    Constructor.add_constructor("tag:yaml.org,2002:float", keep_spelling)
    _refuse_deep_nesting(text, name)
    # The C composer would crash the process on deep nesting.
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor = Constructor
    try:
        with warnings.catch_warnings(action="ignore"):
            node = yaml.compose(text)
            if node is not None and _expanded_size(node, {}) > _MAX_YAML_NODES:
                raise QuorumError(f"{name} expands to over {_MAX_YAML_NODES:,} values.")
            return None if node is None else yaml.constructor.construct_document(node)
    except (YAMLError, ValueError, TypeError) as error:
        # The parser's own text would repeat the line or the value, which may hold a key.
        problem = re.sub(r" with value .*", "", getattr(error, "problem", None) or "", flags=re.S)
        mark = getattr(error, "problem_mark", None)
        place = f"Line {mark.line + 1}, column {mark.column + 1}: " if mark else ""
        detail = f"{place}{problem or 'a character or value is not allowed'}."
        raise ParseError(name, "YAML", detail) from None


def _refuse_deep_nesting(text: str, name: str) -> None:
    """The scanner looks ahead for every open bracket, which takes quadratic time."""
    if re.search(rf"(?:[\[{{][^\[\]{{}}]{{0,40}}){{{_MAX_YAML_DEPTH}}}", text):
        raise QuorumError(f"{name} is nested too deeply to read.")


class _SpeltFloat(float):
    """A YAML float, which a text field reads as typed: version `1.10` is not `1.1`."""

    spelling: str


def _expanded_size(node: Any, known: dict[int, int]) -> int:
    if node.id == "scalar":
        return 1
    if id(node) not in known:
        children = node.value if node.id == "sequence" else [n for p in node.value for n in p]
        known[id(node)] = 1 + sum(_expanded_size(child, known) for child in children)
    return known[id(node)]


def _text(value: object, _: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise ValueError("expected text")
    return value.spelling if isinstance(value, _SpeltFloat) else str(value)


def _flag(value: object, _: object) -> bool:
    word = str(value).strip().lower()
    if word not in ("true", "yes", "on", "1", "false", "no", "off", "0"):
        raise ValueError("expected true or false")
    return word in ("true", "yes", "on", "1")


def _number(value: Any, kind: type) -> Any:
    try:
        number = kind(value)
        if not isinstance(value, bool) and number == float(value):
            return number
    except (ValueError, TypeError, OverflowError):
        pass
    raise ValueError("expected a whole number" if kind is int else "expected a number, as in 2.5")


def _choice(value: object, kind: Any) -> Any:
    choices = typing.get_args(kind) or list(kind)
    by_word = {str(choice).lower(): choice for choice in choices}
    word = str(value).strip().lower()
    if word not in by_word:
        close = difflib.get_close_matches(word, by_word, n=1)
        hint = f" Did you mean '{by_word[close[0]]}'?" if close else ""
        raise ValueError(f"expected one of {', '.join(map(str, choices))}.{hint}")
    return by_word[word]


def _origin(kind: object) -> object:
    return typing.get_origin(kind)


@functools.cache
def _converter(extra_keys: bool) -> cattrs.Converter:
    converter = cattrs.Converter(forbid_extra_keys=not extra_keys)

    def shaped(kind: Any) -> Callable[[Any, Any], Any]:
        """Check the shape first: cattrs would read a string as a list of its characters."""
        origin = _origin(kind)
        if origin is tuple:
            as_list = converter.get_structure_hook(list[typing.get_args(kind)[0]])  # type: ignore[misc]

            def sequence(value: Any, _: Any) -> Any:
                value = [value] if isinstance(value, str) else () if value is None else value
                if not isinstance(value, list | tuple):
                    raise ValueError("expected a list")
                return tuple(as_list(value, kind))

            return sequence
        inner: Callable[[Any, Any], Any]
        if origin:
            inner = cattrs.cols.mapping_structure_factory(kind, converter)
        else:
            inner = converter.gen_structure_attrs_fromdict(kind)

        def mapping(value: Any, _: Any) -> Any:
            if not isinstance(value, dict) and not (origin and value is None):
                raise ValueError("expected a mapping of keys to values")
            return inner(value or {}, kind)

        return mapping

    converter.register_structure_hook(str, _text)
    converter.register_structure_hook(int, _number)
    converter.register_structure_hook(float, _number)
    converter.register_structure_hook(bool, _flag)
    converter.register_structure_hook(enum.StrEnum, _choice)
    converter.register_structure_hook_func(lambda k: _origin(k) is typing.Literal, _choice)
    converter.register_structure_hook_factory(
        lambda kind: attrs.has(kind) or _origin(kind) in (tuple, dict), shaped
    )
    return converter


def _problems(error: BaseException, path: FieldPath) -> Iterator[tuple[FieldPath, str]]:
    if isinstance(error, cattrs.ForbiddenExtraKeysError):
        key = min(map(str, error.extra_fields))
        known = [field.name for field in attrs.fields(error.cl)]
        yield (*path, key), f"unknown key. {suggest(key, known)}"
    elif isinstance(error, cattrs.ClassValidationError | cattrs.IterableValidationError):
        placed, unplaced = error.group_exceptions()
        # An unknown key comes first: it is often the misspelling of a missing one.
        for inner in unplaced:
            yield from _problems(inner, path)
        for inner, note in placed:
            part = note.name if isinstance(note, cattrs.AttributeValidationNote) else note.index
            yield from _problems(inner, (*path, part))
    else:
        yield path, "this key is required" if isinstance(error, KeyError) else str(error)


def fold_keys(value: Any) -> Any:
    """Spell a mapping's keys one way, so that `Rubric-Keywords` reads as `rubric_keywords`.

    `$schema`, which only editors read, is left out.
    """
    if not isinstance(value, dict):
        return value
    return {_fold(key): item for key, item in value.items() if key != "$schema"}


def _fold(key: object) -> str:
    return re.sub(r"[-\s]+", "_", str(key).strip().lower())
