"""Checks YAML as a stream of events, so that nothing is built, expanded or recursed into."""

import itertools
import re
import warnings
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from _ruamel_yaml import CParser
from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError

from quorum_core.builtin.rules.scanning import MAX_HITS
from quorum_core.checks import Skip

_MAX_DEPTH = 200
_MAX_EVENTS = 2_400_000
_MAX_SECOND_READING = 150_000
# What the C parser, which knows YAML 1.1, says about some valid YAML 1.2.
_DOUBTFUL = ("found unexpected ':'", "found incompatible YAML", "invalid Unicode character")
_NOT_A_STRING = re.compile(r"[-+.]?\d[\w.+-]*|true|false|null|~|", re.IGNORECASE)
_STARTS = (events.MappingStartEvent, events.SequenceStartEvent)
_ENDS = (events.MappingEndEvent, events.SequenceEndEvent)


class Fault(NamedTuple):
    line: int
    message: str
    since: int = 0
    """The line where the construct that failed began."""


class _LimitError(Exception):
    pass


def read_faults(text: str) -> list[Fault] | Skip:
    try:
        try:
            return _walk(iter(CParser(text).get_event, None))
        except YAMLError as error:
            return _second_reading(text, error)
    except _LimitError as limit:
        return Skip(str(limit))


def _second_reading(text: str, first: YAMLError) -> list[Fault] | Skip:
    """Ask the slow parser, which knows YAML 1.2: a text is invalid only if both refuse it."""
    doubtful = any(words in str(getattr(first, "problem", "")) for words in _DOUBTFUL)
    if len(text) > _MAX_SECOND_READING:
        return Skip("too large to check as YAML 1.2") if doubtful else [_fault(text, first)]
    try:
        with warnings.catch_warnings(action="ignore"):
            return _walk(YAML(typ="safe", pure=True).parse(text))
    except YAMLError as second:
        return [max(_fault(text, first), _fault(text, second), key=lambda fault: fault.line)]
    except (ValueError, AssertionError, OverflowError):  # its way to refuse some escapes
        return [_fault(text, first)]


def _fault(text: str, error: Any) -> Fault:
    mark, context = getattr(error, "problem_mark", None), getattr(error, "context_mark", None)
    if mark is None:
        control = re.search("[\0-\x08\x0b-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]", text)
        line = text.count("\n", 0, control.start()) + 1 if control else 1
        return Fault(line, "Invalid YAML: a control character is not allowed.")
    # The parser quotes what it found, which is source text.
    problem = re.sub(r",? but (?:found|got) .*| ['\"][^'\"]{3,}['\"]", "", error.problem or "")
    since = context.line + 1 if context else 0
    origin = f", in what began on line {since}" if 0 < since <= mark.line else ""
    return Fault(mark.line + 1, f"Invalid YAML: {problem}{origin}.", since)


def _walk(stream: Iterable[Any]) -> list[Fault]:
    faults: list[Fault] = []
    try:
        for fault in itertools.islice(_faults(iter(stream)), MAX_HITS):
            faults.append(fault)
    except _LimitError:
        if not faults:
            raise
    return faults


def _faults(stream: Iterator[Any]) -> Iterator[Fault]:
    anchors: set[str] = set()
    outer: list[tuple[set[object] | None, bool]] = []
    keys: set[object] | None = None  # None outside a mapping
    is_key = False
    for event in itertools.islice(stream, _MAX_EVENTS):
        kind = type(event)
        if kind is events.ScalarEvent:
            if event.anchor:
                anchors.add(event.anchor)
            if is_key and keys is not None:
                key = _identity(event)
                if key in keys and key != "<<":
                    yield _at(event, "a key appears twice in one mapping")
                keys.add(key)
            is_key = not is_key
        elif kind in _STARTS:
            anchors.add(event.anchor)
            outer.append((keys, not is_key))
            keys, is_key = set() if kind is events.MappingStartEvent else None, True
            if len(outer) > _MAX_DEPTH:
                raise _LimitError("nested too deeply to check")
        elif kind in _ENDS:
            keys, is_key = outer.pop()
        elif kind is events.AliasEvent:
            if event.anchor not in anchors:
                yield _at(event, "an alias has no anchor before it (quote text that starts with *)")
            is_key = not is_key
        elif kind is events.DocumentStartEvent:
            anchors.clear()
    if next(stream, None) is not None:
        raise _LimitError("too many values to check")


def _identity(key: Any) -> object:
    """Tell keys apart as a loader would: `a` is `"a"`, but `1` is not `"1"`."""
    if key.tag or (not key.style and _NOT_A_STRING.fullmatch(key.value)):
        return str(key.tag), key.value
    return key.value


def _at(event: Any, problem: str) -> Fault:
    return Fault(event.start_mark.line + 1, f"Invalid YAML: {problem}.")
