"""One self-contained page. It loads nothing, and its policy lets only its own script run."""

import base64
import hashlib
from collections import Counter
from importlib.resources import files

import jinja2
from markupsafe import Markup

from quorum_core import Finding, RunResult, Severity, Wording, log_safe, printable


class HtmlReport:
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
        page = environment.from_string(_read("report.html")).render(
            result=result,
            words=Wording(result),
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
    quoted = [(number, line, True) for number, line in Wording.quote(finding)]
    before = around[: max(0, finding.line - start)]
    return [*before, *quoted, *around[max(0, finding.end_line + 1 - start) :]]
