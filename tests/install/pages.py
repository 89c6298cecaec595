"""Follows a page of the manual in one bash session, as its reader would.

In a `console` block, a line that starts with `$ ` is a command. It must exit 0, or as its comment
`# exits N` says. The lines below it must be among its output, in order; spacing is free and `...`
stands for anything. Any other block is saved under the last path in the sentence before it.
"""

import re
import shlex
from pathlib import Path

import attrs
from install.environments import Machine

DOCS = Path(__file__).parents[2] / "docs"

_BLOCK = re.compile(r"^(?P<lead>[^\n]*)\n\n```(?P<language>\w+)\n(?P<body>.*?)^```$", re.M | re.S)
_MARK = "<<< exit code"


@attrs.frozen
class Step:
    command: str
    shown: tuple[str, ...] = ()

    def check(self, output: str, exit_code: int) -> None:
        stated = re.search(r"# exits (\d+)$", self.command)
        context = f"$ {self.command}\n{output}"
        assert exit_code == (int(stated[1]) if stated else 0), context
        lines = (" ".join(line.split()) for line in output.splitlines())
        for line in self.shown:
            pattern = ".*".join(re.escape(" ".join(part.split())) for part in line.split("..."))
            assert any(re.fullmatch(pattern, each) for each in lines), f"no {line!r} in {context}"


def sections(page: str) -> dict[str, str]:
    _, *parts = re.split(r"^## (.+)$", (DOCS / page).read_text(encoding="utf-8"), flags=re.M)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def steps_in(text: str) -> list[Step]:
    steps, position = [], 0
    # A closing fence may be the line before the next block, so the matches overlap.
    while block := _BLOCK.search(text, position):
        position = block.end() - len("```")
        if block["language"] == "console":
            for entry in re.split(r"^\$ ", block["body"], flags=re.M)[1:]:
                command, *shown = entry.splitlines()
                steps.append(Step(command, tuple(shown)))
        else:
            path = re.search(r"`([^`]+)`:$", block["lead"])
            assert path, f"the page does not say where this goes: {block['body']}"
            steps.append(Step(f"printf %s {shlex.quote(block['body'])} > {path[1]}"))
    return steps


def follow(text: str, machine: Machine, start: Path | None = None) -> None:
    steps = steps_in(text)
    assert steps
    lines = ["exec 2>&1", f"cd {shlex.quote(str(start or machine.root))}"]
    for step in steps:
        # Later steps would run in the wrong folder or environment after a failed one.
        stop = "" if "# exits" in step.command else "; [ $code = 0 ] || exit"
        lines += [step.command, f'code=$?; echo "{_MARK} $code"{stop}']
    parts = re.split(rf"{_MARK} (\d+)\n", machine.run("bash", "-c", "\n".join(lines)).stdout)
    for step, output, code in zip(steps, parts[:-1:2], parts[1::2], strict=True):
        step.check(output, int(code))
