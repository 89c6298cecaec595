"""The files that users write.

The schemas describe the standard spelling. The loaders also forgive letter case, hyphens in keys
and a lone word in place of a list.
"""

from collections.abc import Callable, Mapping

from quorum_core.config.settings import POLICY_KEYS, Settings, WaiverPolicy
from quorum_core.reviewing import critics, rubrics
from quorum_core.reviewing.baseline import BaselineFile
from quorum_core.reviewing.relationships.manifest import _TYPES
from quorum_core.reviewing.verdict import VerdictRules
from quorum_core.rubric import Rubric

from .shapes import Schema, Shapes

_WORDS = {"type": "string", "pattern": r"\S"}


def rubric(shapes: Shapes) -> Schema:
    schema = shapes.record(Rubric)
    criterion = shapes.definitions["Criterion"]
    keys = criterion["properties"]
    keys |= {"id": _WORDS, "criterion": _WORDS}
    keys["evidence_required"] = {"type": ["string", "boolean", "array"]}
    keys |= {
        alias: keys[field] | {"description": f"Another name for `{field}`."}
        for alias, field in rubrics._ALIASES.items()
    }
    _describe(
        criterion,
        id="Findings cite it. The id of an inherited criterion overrides that one.",
        criterion="What must hold, in words that a critic can check.",
        evidence_required="What a finding must show.",
        category="Critics choose criteria by words in the id, the category and the text.",
    )
    schema["properties"] |= {"format": {"const": 1}, "extends": _WORDS}
    schema["properties"]["version"]["type"] = ["string", "number"]
    _describe(schema, extends="The name or path of a rubric whose criteria this one inherits.")
    del schema["additionalProperties"], criterion["additionalProperties"]
    criterion["required"] = ["id"]
    whole = {"minItems": 1, "items": {"required": ["criterion"]}}
    return schema | {
        "description": "The criteria that a file is judged against.",
        "required": ["name"],
        "if": {"required": ["extends"]},
        "else": {"required": ["criteria"], "properties": {"criteria": whole}},
    }


def critic(shapes: Shapes) -> Schema:
    schema = shapes.record(critics.CriticDefinition)
    keys = schema["properties"]
    keys["prompt_template"]["pattern"] = r"\{ARTIFACT_TEXT\}"
    with_findings = {"type": "object", "required": ["findings"]}
    own = {
        "type": "object",
        "required": ["properties"],
        "properties": {"properties": with_findings},
    }
    keys["output_schema"] = {"anyOf": [{"const": critics.STANDARD}, own]}
    _describe(
        schema,
        name="An installed critic is named by its file instead.",
        system_prompt="`standard` (the default), or your own text in place of the bundled rules"
        " on evidence and on the answer's form.",
        prompt_template=f"Takes {', '.join(f'{{{word}}}' for word in critics.PLACEHOLDERS)}.",
        rubric_keywords="The critic gets each criterion in which a word starts with one of these."
        " Without keywords, it gets all.",
        output_schema="`standard` (the default), or a JSON Schema with a `findings` list. The"
        " critic can make look-ups only if it also has `lookups`.",
    )
    return schema | {"description": "A critic that a model plays.", "required": ["prompt_template"]}


def settings(shapes: Shapes) -> Schema:
    schema = shapes.record(Settings)
    entry = shapes.definitions["ModelConfig"]
    keys = entry["properties"]
    del keys["name"], keys["options"], entry["required"], entry["additionalProperties"]
    keys["api_key_env"]["pattern"] = r"^[A-Za-z_]\w*$"
    keys["api_key"] = {"not": {}, "description": "Use api_key_env, or `quorum auth set`."}
    entry["description"] = "One model. Its adapter may take further keys."
    return schema | {"description": "The user's settings file, or one named with --config."}


def policy(shapes: Shapes) -> Schema:
    schema = Shapes(written=True).record(Settings)
    properties = {k: v for k, v in schema["properties"].items() if k in POLICY_KEYS}
    return schema | {
        "description": "A project's quorum.yaml, or a bundle's policy file.",
        "properties": properties | {"waivers": shapes.of(WaiverPolicy)},
    }


def verdict_rules(shapes: Shapes) -> Schema:
    schema = shapes.record(VerdictRules)
    schema["properties"]["rules"]["minItems"] = 1
    _describe(
        schema,
        rules="The first that matches decides: `at_least` findings of `severity` or worse.",
        prescreen="Hits of these rules become findings. RULE/KIND grades one kind of hit.",
    )
    return schema | {"description": "How findings add up to a verdict."}


def baseline(shapes: Shapes) -> Schema:
    schema = shapes.record(BaselineFile)
    del schema["additionalProperties"], shapes.definitions["Accepted"]["additionalProperties"]
    return schema | {"description": "The findings that a team has accepted."}


def manifest(shapes: Shapes) -> Schema:
    types = _TYPES
    sides = [key for _, spellings in types.values() for roles in spellings for key in roles]
    note = {"description": "Text or data for the critic."}
    entry = {
        "type": "object",
        "properties": {
            "type": {"enum": list(types)},
            **dict.fromkeys(sides, _WORDS | {"description": "A path, relative to this file."}),
            **dict.fromkeys(("scope", "description", "context"), note),
        },
        "required": ["type"],
        "allOf": [
            {
                "if": {"properties": {"type": {"const": name}}},
                "then": {"anyOf": [{"required": list(roles)} for roles in spellings]},
            }
            for name, (_, spellings) in types.items()
        ],
    }
    listed = {"type": "array", "items": entry, "minItems": 1}
    return {
        "description": "Which files must agree, and about what.",
        "type": "object",
        "properties": {"format": {"const": 1}, "relationships": listed},
        "required": ["relationships"],
    }


def _describe(schema: Schema, **descriptions: str) -> None:
    for key, text in descriptions.items():
        schema["properties"][key] = schema["properties"][key] | {"description": text}


WRITTEN: Mapping[str, Callable[[Shapes], Schema]] = {
    "rubric": rubric,
    "critic": critic,
    "settings": settings,
    "policy": policy,
    "verdict-rules": verdict_rules,
    "baseline": baseline,
    "relationships": manifest,
}
