"""A bare Git repository, and its diffs in the terms that a host checks comments against."""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

DEFAULT_BRANCH = "main"
_START = "\n@@ "
_HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@")


@dataclass(frozen=True)
class Line:
    """A line of a hunk. On the side that lacks it, the number is that of the next line."""

    sign: str
    old_counter: int
    new_counter: int
    hunk: int

    @property
    def old(self):
        return None if self.sign == "+" else self.old_counter

    @property
    def new(self):
        return None if self.sign == "-" else self.new_counter


@dataclass(frozen=True)
class FileDiff:
    status: str
    old_path: str
    new_path: str
    old_mode: str
    new_mode: str
    old_blob: str
    new_blob: str
    binary: bool
    patch: str
    lines: tuple

    def count(self, sign):
        return sum(line.sign == sign for line in self.lines)

    def find(self, side, number):
        """Return the line of a hunk that has this number on the side "old" or "new", if any."""
        return next((line for line in self.lines if getattr(line, side) == number), None)


class Repository:
    def __init__(self, path):
        self.path = Path(path)
        self._environment = {k: v for k, v in os.environ.items() if not k.startswith("GIT_")}
        self._environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        self._answers = {}
        self.path.mkdir(parents=True)
        self._git("init", "--quiet", "--bare", "--template=", f"--initial-branch={DEFAULT_BRANCH}")

    def branches(self):
        listed = self._git(
            "for-each-ref", "--format=%(refname:strip=2) %(objectname)", "refs/heads"
        )
        return dict(line.split(" ") for line in listed.split("\n") if line)

    def set_ref(self, name, commit):
        self._git("update-ref", name, commit)

    def merge_base(self, one, other):
        return self._once("merge-base", one, other).strip()

    def commits(self, base, head):
        return self._once("rev-list", head, f"^{base}").split()

    def describe(self, commit):
        """Return a commit's tree, its parents and its message."""
        shown = self._once("show", "--no-patch", "--format=%T%n%P%n%B", commit)
        tree, parents, message = shown.split("\n", 2)
        return tree, parents.split(), message.rstrip("\n")

    def length(self, blob):
        text = self._once("cat-file", "blob", blob)
        return len(text.removesuffix("\n").split("\n")) if text else 0

    def diff(self, base, head):
        listed = self._once("diff", "--raw", "-z", "--no-abbrev", "--find-renames", base, head)
        patches = self._once("diff", "--unified=3", "--find-renames", base, head)
        fields = iter(listed.split("\0")[:-1])
        sections = iter(f"\n{patches}".removesuffix("\n").split("\ndiff --git ")[1:])
        files = []
        for entry in fields:
            *modes_and_blobs, score = entry.removeprefix(":").split()
            status = score[0]
            old_path = next(fields)
            new_path = next(fields) if status == "R" else old_path
            # Git shows a change of type as a removal and then an addition.
            own = [next(sections) for _ in range(2 if status == "T" else 1)]
            binary = any("\nBinary files " in section for section in own)
            patch = "".join(f"{s[s.index(_START) + 1 :]}\n" for s in own if _START in s)
            files.append(
                FileDiff(status, old_path, new_path, *modes_and_blobs, binary, patch, _lines(patch))
            )
        return files

    def _once(self, *arguments):
        """Ask about objects by their ids, for which the answer cannot change."""
        if arguments not in self._answers:
            self._answers[arguments] = self._git(*arguments)
        return self._answers[arguments]

    def _git(self, *arguments):
        done = subprocess.run(
            ["git", *arguments],
            cwd=self.path,
            env=self._environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
        if done.returncode:
            raise RuntimeError(f"git {' '.join(arguments)}: {done.stderr.decode(errors='replace')}")
        return done.stdout.decode(errors="replace")


def _lines(patch):
    lines = []
    old = new = hunk = 0
    for text in patch.split("\n"):
        if header := _HUNK.match(text):
            old, new, hunk = int(header[1]), int(header[2]), hunk + 1
        elif text.startswith(("+", "-", " ")):
            lines.append(Line(text[0], old, new, hunk))
            old += text[0] != "+"
            new += text[0] != "-"
    return tuple(lines)
