"""The `ruff` critic."""

import re
import warnings
from pathlib import PurePosixPath

from quorum_core import Artifact, Claim, QuorumError, Rubric, Skip
from quorum_linters.grading import MASK, Diagnostic, load_table, to_claims
from quorum_linters.program import installed_program, run_linter

_COMMENT = re.compile(r"noqa|ruff\s*:", re.IGNORECASE)
# In a module that adds to its own namespace, ruff cannot tell which names exist.
_CREATES_NAMES = re.compile(
    r"= globals\(\)|globals\(\)(\.update|\[[^\n]{1,80}\] = )"
    r"|exec\(.{1,200}globals\(\)|\._convert_\(|global_enum"
)
_FILENAME = "<masked artifact>"


class RuffCritic:
    """Reports defects and unsafe calls in Python. It reports no layout, naming or style.

    A shell command, SQL statement, `eval` or pickle is HIGH if a user's input visibly reaches it:
    `input()`, a field of `request`, or a text parameter of a decorated route. Input is followed
    within one function only, and no further than `int()`, `quote()` or a test against a list.
    Command-line arguments, environment variables and a Django view's parameters do not count as
    input. Any other injection is MEDIUM at most. In tests, fixtures, examples and docs, which are
    known by their paths, HIGH becomes MEDIUM. `python_rules.toml` has every rule and its grade.

    The program comes from its Python package, gets the masked text, and reads none of the project's
    settings. A `# noqa` never removes a finding, because the author of a change writes the
    comments. It only turns LOW into INFO. A file with a syntax error is left to PS-006, and
    undefined names are not reported in a module that creates names through `globals()`.
    """

    def __init__(self) -> None:
        self._table = load_table("python_rules.toml")
        self._program = installed_program("ruff", "ruff")

    def review(self, artifact: Artifact, rubric: Rubric) -> list[Claim] | Skip:
        if artifact.language != "python":
            return Skip("not a Python file")
        found = self._run(artifact, "--ignore-noqa")
        if broken := next((d for d in found if d.code == "invalid-syntax"), None):
            return _unparsed(artifact, broken)
        obeying = self._run(artifact) if found and _COMMENT.search(artifact.text) else found
        return to_claims(found, self._table, artifact, tool="ruff", unsilenced=set(obeying))

    def _run(self, artifact: Artifact, *options: str) -> list[Diagnostic]:
        # The real name tells ruff nothing more than this, and could match its default excludes.
        stem = "__init__" if PurePosixPath(artifact.path).stem == "__init__" else "artifact"
        needless = {
            # A package imports names in order to offer them.
            "F401": stem == "__init__",
            "F821": _CREATES_NAMES.search(artifact.text),
        }
        codes = [code for code in self._table if not needless.get(code)]
        arguments = [
            *("check", "--isolated", "--no-cache", "--output-format=json"),
            # The newest grammar and built-in names, since the file's own version is not known.
            "--target-version=py315",
            f"--select={','.join(codes)}",
            f"--stdin-filename={stem}{'.pyi' if artifact.suffix == '.pyi' else '.py'}",
            *options,
            "-",
        ]
        return [
            Diagnostic(
                code=item["code"],
                message=item["message"],
                line=item["location"]["row"],
                column=item["location"]["column"],
                end_line=item["end_location"]["row"],
                end_column=item["end_location"]["column"],
            )
            for item in run_linter(self._program, arguments, artifact.text)
        ]


def _unparsed(artifact: Artifact, error: Diagnostic) -> Skip:
    """Leave a syntax error to PS-006, unless that rule may see none and let the file pass."""
    compiles = _compiles(artifact.text)
    if artifact.disguise and not compiles:
        return Skip(artifact.disguise.description)
    # A mask breaks its own line, or takes the end of a string with it.
    is_masked = MASK in "".join(artifact.lines[error.line - 1 : error.end_line])
    is_open_string = MASK in artifact.text and re.search("quote|string", error.message)
    if compiles or is_masked or is_open_string:
        raise QuorumError(f"ruff cannot parse line {error.line}, so it checked nothing.")
    return Skip(f"line {error.line} is not valid Python (see PS-006)")


def _compiles(text: str) -> bool:
    warnings.filterwarnings("ignore", module=_FILENAME)
    try:
        compile(text, _FILENAME, "exec", dont_inherit=True)
    except (SyntaxError, ValueError):
        return False
    return True
