import copy

import pytest
from jsonschema import Draft202012Validator

from quorum_openai.schemas import strict_schema

THIRD_PARTY = {
    "type": "object",
    "properties": {"findings": {"type": "array", "items": {"$ref": "#/$defs/finding"}}},
    "required": ["findings"],
    "$defs": {
        "finding": {
            "properties": {
                "description": {"type": "string"},
                "default": {"type": "string", "enum": ["a", "b"], "default": "a"},
                "where": {"oneOf": [{"type": "object", "properties": {"not": {"const": 1}}}]},
            },
            "required": ["description"],
        }
    },
}
FULL = {"description": "x", "default": "a", "where": {"not": 1}}


@pytest.mark.parametrize(
    ("finding", "valid"),
    [
        (FULL, True),
        (FULL | {"default": None, "where": None}, True),
        (FULL | {"where": {"not": None}}, True),
        (FULL | {"description": None}, False),
        (FULL | {"default": "c"}, False),
        (FULL | {"extra": 1}, False),
        (FULL | {"where": {}}, False),
        (FULL | {"where": {"not": 1, "extra": 1}}, False),
        ({"description": "x"}, False),
    ],
)
def test_objects_are_closed_and_optional_means_nullable(finding, valid):
    validator = Draft202012Validator(strict_schema(THIRD_PARTY))
    assert validator.is_valid({"findings": [finding]}) is valid


def test_closing_leaves_the_original_alone_and_is_done_once():
    before = copy.deepcopy(THIRD_PARTY)
    closed = strict_schema(THIRD_PARTY)
    assert before == THIRD_PARTY
    assert strict_schema(closed) == closed


@pytest.mark.parametrize(
    "part",
    [
        {"type": "object"},
        {"type": "object", "additionalProperties": {"type": "string"}},
        {"type": "object", "properties": {"a": {"type": "string"}}, "required": ["b"]},
        {"allOf": [{"type": "string"}]},
        True,
    ],
)
def test_a_schema_that_closing_would_change_is_not_called_strict(part):
    assert strict_schema({"type": "object", "properties": {"data": part}}) is None
