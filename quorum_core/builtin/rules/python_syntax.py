"""PS-006: Python that does not compile."""

import ast
import json
import keyword
import os
import re
import sys
import time
import warnings

from ruff import find_ruff_bin

from quorum_core.artifact import Artifact
from quorum_core.builtin.rules.excuses import excused
from quorum_core.builtin.rules.scanning import LimitError, encoding_fault, line_of, within_file
from quorum_core.checks import Hit, Skip
from quorum_core.system.process import run_program
from quorum_core.task import Failure

MAX_CHARACTERS = 1_000_000
"""Characters that PS-006 compiles."""

_FILENAME = "<artifact>"
_RUFF_SECONDS = 60
# The rules of ruff for what its parser accepts and Python's compiler does not.
_COMPILER_ERRORS = "F404,F406,F407,F622,F701,F702,F704,F706,F707,PLE0115,PLE0117,PLE0118,PLE1142"
# This is valid again in Python 3.14, but whoever writes it means Python 2.
_OLD_EXCEPT = re.compile(r"\s*except +[\w.]+ *, *(?:e|ex|exc|err|msg|why) *:")
_ADDED_IN = re.compile(r"syntax was added in Python 3\.(\d+)")
_CODING = re.compile(r"(?:.*\n)?[ \t\f]*#.*?coding[:=]")
_QUOTED = re.compile(r" ?'([^' ]*)'")


class PythonSyntax:
    """Finds Python that does not compile or cannot be decoded.

    It uses the interpreter that runs Quorum. If that refuses a file, ruff's parser reads it too,
    and the syntax of a later Python gives SKIP. A file can be written to keep Python's compiler
    busy for minutes, for example with deeply nested `finally` blocks.
    """

    def check(self, artifact: Artifact) -> list[Hit] | Skip:
        if artifact.language != "python":
            return Skip("not a Python file")
        outcome = _check(artifact)
        return outcome if isinstance(outcome, Skip) else excused(artifact, outcome)


def _check(artifact: Artifact) -> list[Hit] | Skip:
    if artifact.encoding.startswith(("utf-16", "utf-32")):
        return [Hit(1, "Python cannot read UTF-16 or UTF-32 source. Save it as UTF-8.")]
    undeclared = "The file is not UTF-8 and has no coding line, so Python refuses it."
    has_coding_line = _CODING.match(artifact.text, 0, 1000)
    if not has_coding_line and (fault := encoding_fault(artifact, undeclared)):
        return [fault]
    if len(artifact.text) > MAX_CHARACTERS:
        raise LimitError(f"too much code to check: over {MAX_CHARACTERS:,} characters")
    try:
        error = _compile(artifact)
    except (RecursionError, MemoryError):
        return Skip("nested too deeply to check")
    if error is None:
        return []
    needed, other_errors = _parse_as_any_python(artifact)
    if needed is None or _OLD_EXCEPT.match(line_of(artifact, error.lineno or 1)):
        return [_hit(artifact, error.lineno or 1, error.msg)]
    if other_errors:
        return [_hit(artifact, min(other_errors), "invalid syntax")]
    return Skip(f"needs Python 3.{needed} or later to check")


def _compile(artifact: Artifact) -> SyntaxError | None:
    # A stub is never run, so only its grammar counts.
    flags = ast.PyCF_ONLY_AST if artifact.suffix == ".pyi" else 0
    # A filter for this one name, because `catch_warnings` is not safe among threads.
    warnings.filterwarnings("ignore", module=_FILENAME)
    try:
        compile(artifact.data, _FILENAME, "exec", flags, dont_inherit=True, optimize=0)
    except SyntaxError as error:
        return error
    except ValueError:
        return SyntaxError("the source cannot be decoded")
    return None


def _parse_as_any_python(artifact: Artifact) -> tuple[int | None, list[int]]:
    """Return the later Python 3 that the file needs, if any, and the lines of its other errors."""
    is_stub = artifact.suffix == ".pyi"
    command = [
        *(find_ruff_bin(), "check", "--isolated", "--no-cache", "--ignore-noqa"),
        f"--select={_COMPILER_ERRORS}",
        f"--target-version=py3{sys.version_info.minor}",
        f"--stdin-filename={'artifact.pyi' if is_stub else 'artifact.py'}",
        "--output-format=json",
    ]
    env = {name: value for name, value in os.environ.items() if not name.startswith("RUFF_")}
    deadline = time.monotonic() + _RUFF_SECONDS
    done = run_program(command, stdin=artifact.text, env=env, deadline=deadline)
    if isinstance(done, Failure) or done.returncode not in (0, 1):
        # The compiler's error stands: a parser that gives up must not excuse the file.
        return None, []
    versions, lines = [], []
    for problem in json.loads(done.stdout):
        if added := _ADDED_IN.search(problem["message"]):
            versions.append(int(added[1]))
        else:
            lines.append(problem["location"]["row"])
    return max(versions, default=None), lines


def _hit(artifact: Artifact, line: int, message: str) -> Hit:
    cause = _QUOTED.sub(_unless_a_name, message).partition("\n")[0].rstrip(".")
    stop = "" if cause.endswith("?") else "."
    return Hit(within_file(artifact, line), f"Invalid Python: {cause}{stop}")


def _unless_a_name(quoted: re.Match[str]) -> str:
    """Keep the keywords and punctuation in a compiler's message, and drop the source's words."""
    word = quoted[1]
    return quoted[0] if len(word) <= 2 or keyword.iskeyword(word) or word == "print" else ""
