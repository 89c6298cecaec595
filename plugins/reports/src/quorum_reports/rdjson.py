"""reviewdog's Diagnostic Format, as one `DiagnosticResult`."""

import textwrap
from typing import Any

from quorum_core import Finding, RunResult, Severity, Wording, printable
from quorum_reports.messages import as_json, finding_message, title
from quorum_reports.run_entry import run_entry

_WIDTH = 100
_SEVERITIES = {
    Severity.CRITICAL: "ERROR",
    Severity.HIGH: "ERROR",
    Severity.MEDIUM: "WARNING",
    Severity.LOW: "INFO",
    Severity.INFO: "INFO",
}


class RdjsonReport:
    """Diagnostics for reviewdog, which reads them with `-f=rdjson`.

    CRITICAL and HIGH are `ERROR`, MEDIUM is `WARNING`, and the rest are `INFO`. An incomplete
    review adds an `ERROR`. Give reviewdog `-filter-mode=nofilter`, or it drops that entry and every
    finding that is not on an added line. Some reporters still cannot comment outside the diff, so
    let the exit code of `quorum run` decide the job.
    """

    def render(self, result: RunResult) -> str:
        words = Wording(result)
        diagnostics = []
        if entry := run_entry(result, words):
            about_the_run = {
                "message": _message(f"The review is {result.status}.", entry.message),
                "location": _location(entry.path, 1, 1),
                "severity": "ERROR" if entry.is_error else "INFO",
            }
            diagnostics.append(about_the_run)
        hint = words.download_hint()
        for finding in result.findings:
            diagnostics.append(_diagnostic(finding, words, hint))
            hint = ""
        return as_json({"source": {"name": "Quorum"}, "diagnostics": diagnostics})


def _diagnostic(finding: Finding, words: Wording, hint: str) -> dict[str, Any]:
    """There is no `code`: reviewdog would put a model's criterion into a comment as an HTML tag."""
    text = f"{title(finding)}\n{finding_message(finding, words)}\n{hint}"
    diagnostic: dict[str, Any] = {
        "message": _message(f"{finding.severity} finding", text),
        "location": _location(finding.path, finding.line, finding.end_line),
        "severity": _SEVERITIES[finding.severity],
    }
    if related := finding.related:
        place = _location(related.path, related.line, related.end_line)
        diagnostic["related_locations"] = [{"location": place}]
    return diagnostic


def _location(path: str, first: int, last: int) -> dict[str, Any]:
    """Without columns, a range holds whole lines, the last included."""
    return {"path": printable(path), "range": {"start": {"line": first}, "end": {"line": last}}}


def _message(heading: str, untrusted: str) -> str:
    """reviewdog posts a message as Markdown, or as plain text.

    An indented block reads well as either. It has no fence that its text could close, and in it
    nothing is a link, a mention or a slash command.
    """
    lines = []
    for line in printable(untrusted).rstrip("\n").split("\n"):
        is_code = line.startswith("> ") or "quorum verdict seek " in line
        if is_code:
            lines.append(line)
        else:
            lines += textwrap.wrap(line, _WIDTH, break_long_words=False, break_on_hyphens=False)
    return "\n".join([heading, "", *(f"    {line}" for line in lines)])
