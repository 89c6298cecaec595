"""Checks YAML with libyaml, as a stream of events, so that nothing is built or expanded."""

import re
from collections.abc import Iterator
from typing import Any

import yaml
from yaml import events

from quorum_core.builtin.rules.scanning import LimitError, first_found
from quorum_core.builtin.rules.yaml_spec import REPEATED_KEY, SpecSyntaxError, repeated_keys
from quorum_core.checks import Hit, Skip

_MAX_DEPTH = 200
_TOO_DEEP = Skip("nested too deeply to check")
# In events. The parser looks at every open bracket for each, so a deep one counts for more.
_MAX_WORK = 700_000
"""Keys and values that PS-005 reads, roughly."""
# JSON spells an emoji as two escapes. Most readers of YAML accept that, but neither parser does.
_SURROGATE = re.compile(r"(?<=\\u)[dD](?=[89a-fA-F][0-9a-fA-F]{2})")
_TAB_LINE = re.compile(r"(?m)^ *+\t[ \t]*+$")
_NOT_A_STRING = re.compile(r"[-+.]?\d[\w.+-]*|true|false|null|~|", re.IGNORECASE)
_STARTS = (events.MappingStartEvent, events.SequenceStartEvent)
_ENDS = (events.MappingEndEvent, events.SequenceEndEvent)


class _DepthError(LimitError):
    pass


def read_faults(text: str) -> list[Hit] | Skip:
    """A text is invalid only if both libyaml and a parser that follows the specification refuse it.

    Each accepts what the other does not. Most tools read as libyaml does, so a closing bracket in
    the first column works in practice, although the specification forbids it.
    """
    text = _TAB_LINE.sub("", _SURROGATE.sub("4", text))
    try:
        return first_found(_faults(yaml.parse(text, yaml.CBaseLoader), _MAX_WORK))
    except _DepthError:
        return _TOO_DEEP
    except yaml.YAMLError as error:
        if "maximum nesting depth" in str(getattr(error, "problem", "")):
            return _TOO_DEEP  # libyaml looks ahead, and so may reach its own limit first
        first = _fault(text, error)
    try:
        return repeated_keys(text)
    except SpecSyntaxError as second:
        # The parser that stopped earlier stopped at something that the other one accepts.
        return [max(first, second.hit, key=lambda hit: hit.line)]


def _fault(text: str, error: Any) -> Hit:
    mark, context = getattr(error, "problem_mark", None), getattr(error, "context_mark", None)
    if mark is None:
        control = re.search("[\0-\x08\x0b-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]", text)
        line = text.count("\n", 0, control.start()) + 1 if control else 1
        return Hit(line, "Invalid YAML: a control character is not allowed.")
    since = context.line + 1 if context else 0
    origin = f", in what began on line {since}" if 0 < since <= mark.line else ""
    return Hit(mark.line + 1, f"Invalid YAML: {error.problem}{origin}.")


def _faults(stream: Iterator[Any], work: float) -> Iterator[Hit]:
    anchors: set[str] = set()
    outer: list[tuple[set[object] | None, bool]] = []
    keys: set[object] | None = None  # None outside a mapping
    is_key = False
    for event in stream:
        work -= 1 + len(outer) / 50
        if work < 0:
            raise LimitError(f"too many values to check from line {event.start_mark.line + 1:,}")
        kind = type(event)
        if kind is events.ScalarEvent:
            if event.anchor:
                anchors.add(event.anchor)
            if is_key and keys is not None:
                key = _identity(event)
                if key in keys and key != "<<":
                    yield Hit(event.start_mark.line + 1, REPEATED_KEY)
                keys.add(key)
            is_key = not is_key
        elif kind in _STARTS:
            anchors.add(event.anchor)
            outer.append((keys, not is_key))
            keys, is_key = set() if kind is events.MappingStartEvent else None, True
            if len(outer) > _MAX_DEPTH:
                raise _DepthError
        elif kind in _ENDS:
            keys, is_key = outer.pop()
        elif kind is events.AliasEvent:
            if event.anchor not in anchors:
                yield _at(event, "an alias has no anchor before it (quote text that starts with *)")
            is_key = not is_key
        elif kind is events.DocumentStartEvent:
            anchors.clear()


def _identity(key: Any) -> object:
    """Tell keys apart as a loader would: `a` is `"a"`, but `1` is not `"1"`."""
    if key.tag or (not key.style and _NOT_A_STRING.fullmatch(key.value)):
        return f"{key.tag} {key.value}".encode(errors="surrogatepass")
    return key.value


def _at(event: Any, problem: str) -> Hit:
    return Hit(event.start_mark.line + 1, f"Invalid YAML: {problem}.")
