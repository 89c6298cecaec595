"""What programs may rely on, as one line for each promise.

The lines are cut so finely that a compatible change only adds lines. They come from the generated
files: the listing of the API, the command reference and the JSON Schemas.
"""

import ast
import json
import re

API = "tests/authoring/public_api.txt"
COMMANDS = "docs/reference/cli.md"
RELEASED_COMMANDS = "docs/cli.md"
SCHEMAS = "quorum_core/schemas/"

# Plugins implement these, so a new member would break them.
IMPLEMENTED = ("Adapter", "CodeCritic", "Dispatcher", "Fixer", "Renderer", "Rule", "StateStore")


def promises(files):
    """`files` maps each generated file's path to its text."""
    lines = {*api_promises(files[API]), *command_promises(files[COMMANDS])}
    for path, text in files.items():
        if path.startswith(SCHEMAS) and path.endswith(".schema.json"):
            name = path.removeprefix(SCHEMAS).removesuffix(".schema.json")
            lines.update(json_promises(name, json.loads(text)))
    return lines


def api_promises(listing):
    for head, body in re.findall(r"^([^#\s].*)\n((?:    .*\n)*)", listing, re.MULTILINE):
        if head.startswith("def "):
            yield from _function_promises("", head)
            continue
        yield head
        if head.startswith("class "):
            name = head.removeprefix("class ").partition("(")[0]
            yield from _class_promises(name, [line.strip() for line in body.splitlines()])


def _class_promises(name, members):
    required, position, by_keyword = [], 0, False
    for member in members:
        if member == "_: KW_ONLY":
            by_keyword = True
        elif method := re.search(r"\bdef (\w+)\(", member):
            yield from _function_promises(f"{name}.", member)
            if name in IMPLEMENTED or "abstractmethod" in member:
                required.append(method[1])
        else:
            field = re.match(r"\w+", member)[0]
            # A choice among words may gain more.
            for word in re.findall(r"'[^']*'", "".join(re.findall(r"Literal\[.*?\]", member))):
                yield f"{name}.{field} may be {word}"
            yield f"{name}." + re.sub(r"Literal\['.*?\]", "Literal", member)
            if ":" in member and " = " not in member:
                required.append(field)
            if ":" in member and not by_keyword:
                yield f"{name}.{field} is field {position}"
                position += 1
    yield f"{name} requires only: {', '.join(required) or 'nothing'}"


def _function_promises(owner, line):
    marks, _, signature = line.partition("def ")
    function = ast.parse(f"def {signature}: ...").body[0]
    name, arguments = owner + function.name, function.args
    returns = ast.unparse(function.returns) if function.returns else "anything"
    yield f"{marks}{name} returns {returns}"

    positional = [*arguments.posonlyargs, *arguments.args]
    defaults = [None] * (len(positional) - len(arguments.defaults)) + arguments.defaults
    everything = zip(
        positional + arguments.kwonlyargs, defaults + arguments.kw_defaults, strict=True
    )
    required = []
    for position, (argument, default) in enumerate(everything):
        place = f"argument {position}" if position < len(positional) else "keyword"
        if default is None:
            required.append(argument.arg)
            yield f"{name} takes {place} {ast.unparse(argument)}"
        else:
            yield f"{name} takes {place} {ast.unparse(argument)} = {ast.unparse(default)}"
    for stars, rest in (("*", arguments.vararg), ("**", arguments.kwarg)):
        if rest:
            yield f"{name} takes {stars}{ast.unparse(rest)}"
    yield f"{name} requires only: {', '.join(required) or 'nothing'}"


def command_promises(page):
    command = None
    for line in page.splitlines():
        if heading := re.fullmatch(r"#+ (quorum .*)", line):
            command = heading[1]
            yield command
        elif command and line.startswith(f"`{command} ") and line.endswith("`"):
            yield f"usage: {line.strip('`')}"
        elif option := re.match(r"\| `((?:--?[\w-]+(?:, )?)+) ?(.*?)( \.\.\.)?` \|", line):
            flags, value, repeatable = option.groups()
            for flag in flags.split(", "):
                yield f"{command} {flag} takes {'a value' if value else 'no value'}"
                if repeatable:
                    yield f"{command} {flag} can be repeated"
                for choice in value.strip("[]").split(r"\|") if value.startswith("[") else ():
                    yield f"{command} {flag} {choice}"


def json_promises(name, schema):
    is_printed = schema["description"].startswith("The JSON of")

    def alternatives(shape):
        if "$ref" in shape:
            return alternatives(schema["$defs"][shape["$ref"].rpartition("/")[2]])
        if "anyOf" in shape:
            return [inner for other in shape["anyOf"] for inner in alternatives(other)]
        return [shape]

    def walk(place, shape):
        forms, types = alternatives(shape), set()
        for form in forms:
            kind = form.get("type", [])
            types.update([kind] if isinstance(kind, str) else kind)
            for value in form.get("enum", [form["const"]] if "const" in form else []):
                yield f"{place} may be {json.dumps(value)}"
            if "default" in form:
                yield f"{place} defaults to {json.dumps(form['default'])}"
            if not is_printed and "properties" in form:
                yield f"{place} requires only: {', '.join(form.get('required', [])) or 'nothing'}"
            for key, inner in form.get("properties", {}).items():
                yield from walk(f"{place}.{key}", inner)
            for keyword, step in (("items", "[]"), ("additionalProperties", ".*")):
                if isinstance(form.get(keyword), dict):
                    yield from walk(place + step, form[keyword])
        # A reader is surprised by a new type, and a writer by a withdrawn one.
        if is_printed:
            yield f"{place} is {' or '.join(sorted(types)) or 'there'}"
        else:
            yield from (f"{place} takes {kind}" for kind in types or ["a value"])

    return walk(f"json {name}", schema)
