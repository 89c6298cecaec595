"""The source stays easy to find one's way in. import-linter holds the layers."""

import ast
from collections import defaultdict

from authoring.generators.files import ROOT


def test_no_two_classes_share_a_name():
    places = defaultdict(list)
    for file in [*ROOT.glob("quorum_core/**/*.py"), *ROOT.glob("plugins/*/src/**/*.py")]:
        for node in ast.parse(file.read_text("utf-8")).body:
            if isinstance(node, ast.ClassDef):
                places[node.name.lstrip("_")].append(file.relative_to(ROOT).as_posix())
    assert "Finding" in places
    assert {name: files for name, files in places.items() if len(files) > 1} == {}


def test_the_architecture_page_names_every_folder_of_the_core():
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    folders = [file.parent.name for file in ROOT.glob("quorum_core/*/__init__.py")]
    assert "reviewing" in folders
    assert [name for name in folders if f"`{name}/`" not in page] == []
