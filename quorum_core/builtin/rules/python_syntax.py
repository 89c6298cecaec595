"""PS-006: Python that does not compile."""

import keyword
import re
import sys

from quorum_core.artifact import Artifact
from quorum_core.builtin.rules.python_parts import Fault, first_fault
from quorum_core.builtin.rules.scanning import encoding_fault, line_of, within_file
from quorum_core.builtin.rules.templates import TAG, TEMPLATE
from quorum_core.checks import Hit, Skip

_MAX_SIZE_TO_REWRITE = 200_000
_SHEBANG = re.compile(r"#![^\n]{0,100}(?:\bpython(?:3[\d.]*)?|\buv run)(?:\s|$)")
_CODING = re.compile(r"(?:.*\n)?[ \t\f]*#.*?coding[:=]")
_NOTEBOOK = re.compile(r"(?m)^# ?(?:%%|In\[|Databricks notebook)")
_QUOTED = re.compile(r" ?'([^' ]*)'")


class PythonSyntax:
    def check(self, artifact: Artifact) -> list[Hit] | Skip:
        is_script = not artifact.suffix and _SHEBANG.match(artifact.text)
        if artifact.suffix not in (".py", ".pyi", ".pyw") and not is_script:
            return Skip("not a Python file")
        if artifact.encoding.startswith(("utf-16", "utf-32")):
            return [Hit(1, "Python cannot read UTF-16 or UTF-32 source. Save it as UTF-8.")]
        undeclared = "The file is not UTF-8 and has no coding line, so Python refuses it."
        if not _CODING.match(artifact.text, 0, 1000) and (
            fault := encoding_fault(artifact, undeclared)
        ):
            return [fault]
        try:
            found = first_fault(artifact.text, artifact.data, is_stub=artifact.suffix == ".pyi")
            return _judge(artifact, found) if found else []
        except (RecursionError, MemoryError):
            return Skip("nested too deeply to check")


def _judge(artifact: Artifact, fault: Fault) -> list[Hit] | Skip:
    from quorum_core.builtin.rules.newer_python import without_newer_syntax

    error, whole = fault.error, len(artifact.text) <= _MAX_SIZE_TO_REWRITE
    older, version = without_newer_syntax(artifact.text if whole else fault.statements)
    if version > sys.version_info[:2]:
        remaining = whole and first_fault(older, None, is_stub=artifact.suffix == ".pyi")
        if not remaining:
            return Skip("needs Python {}.{} or later to check".format(*version))
        error = remaining.error
    number = within_file(artifact, error.lineno or 1)
    line = line_of(artifact, number)[:1000]
    if "{{" in artifact.path or TAG.search(re.sub(r"""(["']).*\1|#.*""", "", line)):
        return TEMPLATE
    if line.lstrip().startswith(("%", "!", "await ")) and _NOTEBOOK.search(artifact.text):
        return Skip("a notebook's cells, which are not plain Python")
    cause = _QUOTED.sub(_unless_a_name, error.msg).partition("\n")[0].rstrip(".")
    return [Hit(number, f"Invalid Python: {cause}{'' if cause.endswith('?') else '.'}")]


def _unless_a_name(quoted: re.Match[str]) -> str:
    """Keep the keywords and punctuation in a compiler's message, and drop the source's words."""
    word = quoted[1]
    return quoted[0] if len(word) <= 2 or keyword.iskeyword(word) or word == "print" else ""
