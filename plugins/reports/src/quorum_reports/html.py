"""One self-contained page. It loads nothing, and its policy lets only its own script run."""

import base64
import hashlib
import itertools
from collections import Counter
from importlib.resources import files
from pathlib import PurePosixPath

import jinja2
from markupsafe import Markup

from quorum_core import Finding, RunResult, Severity, Wording, log_safe, one_line, printable

_MOST_TARGETS = 10


class HtmlReport:
    """One page that loads nothing else, with filters by severity, critic and text.

    It holds the source lines around each finding, with detected credentials masked. Share it as you
    would share the code.
    """

    def render(self, result: RunResult) -> str:
        environment = jinja2.Environment(
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            finalize=_visible,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
        )
        style, script = _read("report.css"), _read("report.js")
        findings = result.findings
        counts = Counter(finding.severity for finding in findings)
        words = Wording(result)
        page = environment.from_string(_read("report.html")).render(
            result=result,
            words=words,
            facts=words.facts() | _named_target(result),
            findings=findings,
            counts={severity: counts[severity] for severity in reversed(Severity)},
            rejected=[(a.path, claim) for a in result.artifacts for claim in a.rejected],
            hit_count=sum(len(r.hits) + r.omitted for a in result.artifacts for r in a.prescreen),
            source=_source,
            style=Markup(style),
            script=Markup(script),
            policy=f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}",
        )
        # Character references keep the page right whatever the encoding of stdout.
        return log_safe(page.encode("ascii", "xmlcharrefreplace").decode(), hash_sign="&#35;")


def _named_target(result: RunResult) -> dict[str, str]:
    """The page is read far from the folder that "." stood for, so it names what was in it."""
    named = [t for t in result.targets if PurePosixPath(t).name not in ("", "..")]
    paths = [PurePosixPath(artifact.path).parts for artifact in result.artifacts]
    if len(named) == len(result.targets) or not paths:
        return {}
    # The folder that all files share or, if there is none, the entries at the top.
    levels = zip(*(parts[:-1] for parts in paths), strict=False)
    shared = list(itertools.takewhile(lambda names: len(set(names)) == 1, levels))
    depth = len(shared) or 1
    entries = {"/".join(parts[:depth]) + ("/" if parts[depth:] else "") for parts in paths}
    names = list(dict.fromkeys([*named, *sorted(entries)]))
    more = f" and {len(names) - _MOST_TARGETS:,} more" if names[_MOST_TARGETS:] else ""
    return {"Target": one_line(", ".join(names[:_MOST_TARGETS]) + more)}


def _read(name: str) -> str:
    return (files("quorum_reports") / "page" / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _visible(value: object) -> object:
    if not isinstance(value, str) or isinstance(value, Markup):
        return value
    return Markup("&#10;").join(printable(value).split("\n"))


def _source(finding: Finding) -> list[tuple[int | None, str, bool]]:
    """Return the lines to show, each with its number and whether it is part of the quote."""
    start = finding.context_line
    around = [(number, line, False) for number, line in enumerate(finding.context, start)]
    quoted = [(n, _indented(finding, n, text), True) for n, text in Wording.quote(finding)]
    before = around[: max(0, finding.line - start)]
    return [*before, *quoted, *around[max(0, finding.end_line + 1 - start) :]]


def _indented(finding: Finding, number: int | None, text: str) -> str:
    """A part of a line, or a line after an ellipsis, is quoted without its indentation."""
    for place, whole in enumerate(finding.context, finding.context_line):
        is_within = finding.line <= place <= finding.end_line
        if place == number or (number is None and is_within and text.strip() in whole):
            return whole[: len(whole) - len(whole.lstrip())] + text.lstrip()
    return text
