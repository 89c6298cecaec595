"""The schemas, the references and the listing of the public API match the code."""

import pytest
from authoring.generators import api_listing
from authoring.generators.files import API, COMMAND, REFERENCE, ROOT, SCHEMAS, generated_files


def test_the_public_api_and_the_hooks_keep_their_promises():
    lost = api_listing.withdrawn((ROOT / API).read_text("utf-8"), api_listing.listing())
    assert not lost, f"Restore these, or if no plugin can break, run `{COMMAND} --change-api`."


def test_no_generated_file_is_stale(project):
    expected = generated_files()
    present = [*ROOT.glob(f"{SCHEMAS}/*.json"), *ROOT.glob(f"{REFERENCE}/*")]
    paths = {*expected, *(file.relative_to(ROOT).as_posix() for file in present)}
    found = {path: (ROOT / path).read_text("utf-8") for path in paths if (ROOT / path).exists()}
    stale = sorted(path for path in paths if found.get(path) != expected.get(path))
    assert not stale, f"Out of date: {', '.join(stale)}. Run `{COMMAND}`."


@pytest.mark.parametrize(
    ("new", "lost"),
    [
        ("class A\n    x: int\n    y: int = 0\nclass B\n    x: int\ndef f()", []),
        ("class A\nclass B\n    x: int", ["class A: x: int"]),
        ("class A\n    x: str\nclass B\n    x: int", ["class A: x: int"]),
    ],
)
def test_only_a_changed_or_dropped_line_breaks_a_promise(new, lost):
    assert api_listing.withdrawn("class A\n    x: int\nclass B\n    x: int", new) == lost
