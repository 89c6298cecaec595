"""The API, hooks, flags and JSON of the first release are a subset of today's.

No command rewrites the released list. It must equal what that release's own commit gives.
"""

import json

import pytest
from authoring.generators.files import generated_files
from release import promises
from release.history import RELEASE, ROOT, unpack_release

LIST = ROOT / "tests" / "samples" / "promises" / f"{RELEASE}.txt"
RELEASED = set(LIST.read_text("utf-8").splitlines())


def test_every_released_promise_is_kept(project):
    assert sorted(RELEASED - promises.promises(generated_files())) == []


def test_the_released_list_is_that_of_the_release(tmp_path):
    unpack_release(tmp_path, promises.API, promises.RELEASED_COMMANDS, promises.SCHEMAS)
    files = {
        file.relative_to(tmp_path).as_posix(): file.read_text("utf-8")
        for file in tmp_path.rglob("*.*")
    }
    files[promises.COMMANDS] = files.pop(promises.RELEASED_COMMANDS)
    assert promises.promises(files) == RELEASED


@pytest.mark.parametrize(
    ("old", "new", "breaks"),
    [
        ("def f(a, *, b=1)", "def f(a, c=2, *, d=3, b=1)", False),
        ("def f(a, b=1)", "def f(a, c=2, b=1)", True),
        ("def f(a)", "def f(a, *, b)", True),
        ("def f(a=1)", "def f(a=2)", True),
        ("def f() -> int", "def f() -> int | None", True),
        ("class A\n    x: int", "class A\n    x: int\n    y: int = 0", False),
        ("class A\n    x: int", "class A\n    x: int\n    y: int", True),
        ("class A\n    x: int", "class A\n    _: KW_ONLY\n    x: int", True),
        ("class A\n    x: Literal['a']", "class A\n    x: Literal['a', 'b']", False),
        ("class A\n    x: Literal['a', 'b']", "class A\n    x: Literal['a']", True),
        ("class Rule\n    def a(self)", "class Rule\n    def a(self)\n    def b(self)", True),
    ],
)
def test_which_changes_to_the_api_break_a_promise(old, new, breaks):
    lost = set(promises.api_promises(old + "\n")) - set(promises.api_promises(new + "\n"))
    assert bool(lost) is breaks


@pytest.mark.parametrize(
    ("new", "breaks"),
    [
        (r"-d, --depth, --level [a\|b\|c] ...", False),
        (r"--depth [a\|b] ...", True),
        (r"-d, --depth [a] ...", True),
        (r"-d, --depth [a\|b]", True),
    ],
)
def test_which_changes_to_a_flag_break_a_promise(new, breaks):
    def promised(option):
        return set(promises.command_promises(f"## quorum run\n| `{option}` | Words. |"))

    assert bool(promised(r"-d, --depth [a\|b] ...") - promised(new)) is breaks


@pytest.mark.parametrize(
    ("new", "breaks"),
    [
        ('{"line": {"type": "integer"}, "more": {}}', False),
        ('{"line": {"type": ["integer", "null"]}}', True),
        ('{"row": {"type": "integer"}}', True),
    ],
)
def test_which_changes_to_printed_json_break_a_promise(new, breaks):
    def promised(properties):
        schema = {"description": "The JSON of a command.", "properties": json.loads(properties)}
        return set(promises.json_promises("run", schema))

    assert bool(promised('{"line": {"type": "integer"}}') - promised(new)) is breaks
