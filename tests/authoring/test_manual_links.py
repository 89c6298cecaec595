"""Every relative link in the READMEs and the manual leads to a file, and to a heading in it."""

import re
from pathlib import Path

import pytest
from authoring.generators.files import ROOT

PATTERNS = ("README.md", "docs/**/*.md", "plugins/*/README.md")
PAGES = sorted(page.relative_to(ROOT).as_posix() for p in PATTERNS for page in ROOT.glob(p))


def prose(page: Path) -> str:
    return re.sub(r"^```.*?^```$", "", page.read_text("utf-8"), flags=re.M | re.S)


def anchors(page: Path) -> set[str]:
    """Return the anchors that GitHub makes from the headings. PS-007 is more forgiving."""
    headings = re.findall(r"^#+ (.+)$", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def broken_links(page: Path) -> list[str]:
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", re.sub(r"`[^`]*`", "", prose(page))):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    return broken


@pytest.mark.parametrize("page", PAGES)
def test_every_link_resolves(page: str) -> None:
    assert broken_links(ROOT / page) == []


def test_a_missing_file_or_heading_is_noticed(tmp_path: Path) -> None:
    page = tmp_path / "page.md"
    page.write_text("# What `--prove` runs\n[a](#what---prove-runs) [b](gone.md) [c](page.md#no)\n")
    assert broken_links(page) == ["gone.md", "page.md#no"]


def test_the_readme_links_to_every_page() -> None:
    readme = (ROOT / "README.md").read_text("utf-8")
    manual = [page for page in PAGES if re.fullmatch(r"docs/(reference/)?[\w-]+\.md", page)]
    assert manual
    assert [page for page in manual if f"]({page})" not in readme] == []
