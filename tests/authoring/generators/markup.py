"""The Markdown that the references are made of."""

import inspect
from collections.abc import Iterable, Sequence


def paragraphs(*parts: str | None) -> str:
    return "\n\n".join(filter(None, parts))


def table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        texts = (" ".join(cell.split()).replace("|", r"\|") for cell in cells)
        return f"| {' | '.join(texts)} |"

    return "\n".join([line(heading), "|---" * len(heading) + "|", *map(line, rows)])


def code_list(words: Iterable[object]) -> str:
    return ", ".join(f"`{word}`" for word in words)


def docstring(value: object) -> str:
    """Return the docstring of something that the manual must describe."""
    assert value.__doc__, f"{value} needs a docstring, which the manual shows."
    return inspect.cleandoc(value.__doc__)


def details(value: object) -> str:
    """Return a docstring without its first paragraph, which is for readers of the code."""
    _, _, rest = docstring(value).partition("\n\n")
    assert rest, f"{value} needs a second paragraph, which the manual shows."
    return rest
