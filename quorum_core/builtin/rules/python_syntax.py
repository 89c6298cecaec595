"""PS-006: Python that does not compile."""

import keyword
import re
import sys
import warnings

from quorum_core.artifact import Artifact
from quorum_core.builtin.rules.scanning import Pattern, encoding_fault, line_of, within_file
from quorum_core.builtin.rules.templates import TAG, TEMPLATE
from quorum_core.checks import Hit, Skip

_FILENAME = "<artifact>"
_ONLY_PARSE = 0x400  # ast.PyCF_ONLY_AST, without the cost of importing ast
_MAX_SIZE_AT_ONCE = 200_000
_PART_SIZE = 20_000
_MAX_SIGNS_IN_PART = 1_200_000
_TOP_LEVEL = Pattern(r"\n(?!else|elif|except|finally)(?=[A-Za-z_@])")
_LEFT_OPEN = Pattern(r"never closed|unterminated triple")
_SHEBANG = Pattern(r"#![^\n]{0,100}(?:\bpython(?:3[\d.]*)?|\buv run)(?:\s|$)")
_CODING = Pattern(r"(?:.*\n)?[ \t\f]*#.*?coding[:=]")
_NOTEBOOK = Pattern(r"(?m)^# ?(?:%%|In\[|Databricks notebook)")
_QUOTED = Pattern(r" ?'([^' ]*)'")


class PythonSyntax:
    def check(self, artifact: Artifact) -> list[Hit] | Skip:
        is_script = not artifact.suffix and _SHEBANG.re.match(artifact.text)
        if artifact.suffix not in (".py", ".pyi", ".pyw") and not is_script:
            return Skip("not a Python file")
        if artifact.encoding.startswith(("utf-16", "utf-32")):
            return [Hit(1, "Python cannot read UTF-16 or UTF-32 source. Save it as UTF-8.")]
        undeclared = "The file is not UTF-8 and has no coding line, so Python refuses it."
        if not _CODING.re.match(artifact.text, 0, 1000) and (
            fault := encoding_fault(artifact, undeclared)
        ):
            return [fault]
        try:
            error = _first_error(artifact.data, artifact)
            return _judge(artifact, error) if error else []
        except (RecursionError, MemoryError):
            return Skip("a statement is too large or nested too deeply to check")


def _first_error(source: bytes | str, artifact: Artifact) -> SyntaxError | None:
    # A stub is never run, so only its grammar counts.
    flags = _ONLY_PARSE if artifact.suffix == ".pyi" else 0
    if len(source) <= _MAX_SIZE_AT_ONCE:
        return _compile(source, flags)
    return _first_error_in_parts(source if isinstance(source, str) else artifact.text, flags)


def _first_error_in_parts(text: str, flags: int) -> SyntaxError | None:
    """Compile a few statements at a time: 10 MB at once needs over 500 MB, and is slower."""
    start, size, previous = 0, _PART_SIZE, None
    while start < len(text):
        cut = _TOP_LEVEL.re.search(text, start + size)
        end = cut.end() if cut else len(text)
        part = text[start:end]
        if sum(map(part.count, ",(=+.\n")) > _MAX_SIGNS_IN_PART:
            raise MemoryError
        # A statement in front makes a late `__future__` import the error that it is.
        lead = "pass\n" if start else ""
        error = _compile(lead + part, flags)
        if error is None:
            start, size, previous = end, _PART_SIZE, None
        elif not cut or (str(error) == previous and not _LEFT_OPEN.re.search(error.msg)):
            # Once more with its true line numbers, which the message may name too.
            return _compile(lead + "\n" * (text.count("\n", 0, start) - 1) + part, flags)
        else:
            # The cut may be the cause, in which case more text changes the error.
            size, previous = 2 * (end - start), str(error)
    return None


def _compile(source: bytes | str, flags: int) -> SyntaxError | None:
    # A filter for this one name, because `catch_warnings` is not safe among threads.
    warnings.filterwarnings("ignore", module=_FILENAME)
    try:
        compile(source, _FILENAME, "exec", flags, dont_inherit=True, optimize=0)
    except SyntaxError as error:
        return error
    except ValueError:
        return SyntaxError("the source cannot be decoded")
    return None


def _judge(artifact: Artifact, error: SyntaxError) -> list[Hit] | Skip:
    from quorum_core.builtin.rules.newer_python import without_newer_syntax

    older, version = without_newer_syntax(artifact.text)
    if version > sys.version_info[:2]:
        remaining = _first_error(older, artifact)
        if remaining is None:
            return Skip("needs Python {}.{} or later to check".format(*version))
        error = remaining
    number = within_file(artifact, error.lineno or 1)
    line = line_of(artifact, number)[:1000]
    if "{{" in artifact.path or TAG.re.search(re.sub(r"""(["']).*\1|#.*""", "", line)):
        return TEMPLATE
    if line.lstrip().startswith(("%", "!", "await ")) and _NOTEBOOK.re.search(artifact.text):
        return Skip("a notebook's cells, which are not plain Python")
    cause = _QUOTED.re.sub(_unless_a_name, error.msg).partition("\n")[0].rstrip(".")
    return [Hit(number, f"Invalid Python: {cause}{'' if cause.endswith('?') else '.'}")]


def _unless_a_name(quoted: re.Match[str]) -> str:
    """Keep the keywords and punctuation in a compiler's message, and drop the source's words."""
    word = quoted[1]
    return quoted[0] if len(word) <= 2 or keyword.iskeyword(word) or word == "print" else ""
