"""Annotations for GitHub Actions, and the step's summary."""

import os

from quorum_core import Finding, RunResult, Severity, Wording, log_safe, printable, render
from quorum_reports.messages import finding_message, status_message, title

# GitHub drops the whole summary of a step that writes more than 1 MiB.
MOST_SUMMARY_BYTES = 1_000_000

_DATA = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY = _DATA | str.maketrans({":": "%3A", ",": "%2C"})


class GithubReport:
    """Annotations for GitHub Actions. The worst come first, because GitHub shows ten of each level.

    The levels follow those of `sarif`, and an incomplete review is the first error. If
    `GITHUB_STEP_SUMMARY` is set, the Markdown report is appended to that file, cut to fit 1 MiB.
    """

    def render(self, result: RunResult) -> str:
        words = Wording(result)
        headline = f"Quorum Verdict: {words.verdict} ({result.status})"
        lines = []
        # Only the first ten annotations of a level are shown, so the state of the run leads.
        if message := status_message(words):
            level = "notice" if words.reviewed and not result.rejection else "error"
            lines.append(_command(level, message, title=headline))
        lines += [_annotation(finding, words) for finding in result.findings]
        lines += [log_safe(f"{label}: {text}") for label, text in words.summary().items()]
        if hint := words.download_hint():
            lines.append(hint)
        lines.append(headline)
        if summary_file := os.environ.get("GITHUB_STEP_SUMMARY"):
            lines += _append_summary(summary_file, render(result, "markdown"), words)
        return "\n".join(lines) + "\n"


def _annotation(finding: Finding, words: Wording) -> str:
    minor = "warning" if finding.severity is Severity.MEDIUM else "notice"
    return _command(
        "error" if finding.severity.serious else minor,
        finding_message(finding, words),
        file=finding.path,
        line=str(finding.line),
        endLine=str(finding.end_line),
        title=title(finding),
    )


def _command(level: str, message: str, **properties: str) -> str:
    listed = ",".join(f"{k}={printable(v).translate(_PROPERTY)}" for k, v in properties.items())
    return "::" + log_safe(f"{level} {listed}::{printable(message).translate(_DATA)}")


def _append_summary(file: str, markdown: str, words: Wording) -> list[str]:
    """Return a warning if it cannot be written: the annotations must not be lost with it."""
    try:
        with open(file, "ab") as summary:
            room = MOST_SUMMARY_BYTES - summary.tell()
            summary.write(_fitted(markdown.encode(), room, words))
    except OSError as error:
        message = f"Could not write to GITHUB_STEP_SUMMARY: {error.strerror}."
        return [_command("warning", message, title="Quorum")]
    return []


def _fitted(markdown: bytes, room: int, words: Wording) -> bytes:
    if len(markdown) <= room:
        return markdown
    command = f"quorum report{words.from_option()} --format markdown"
    advice = f"`{command}` gives the whole report. {words.download_hint()}".rstrip()
    ending = f"\n\nCut to fit. {advice}\n".encode()
    return markdown[: max(0, room - len(ending))].rpartition(b"\n")[0] + ending
