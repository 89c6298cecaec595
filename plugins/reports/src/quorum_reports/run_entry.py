"""The state of a whole run, as one more entry for the formats that are only a list of entries."""

import attrs

from quorum_core import RunResult, Wording
from quorum_reports.messages import status_message


@attrs.frozen
class RunEntry:
    message: str
    path: str
    """An entry needs a place. This is a file that was not reviewed, or any file, or the root."""
    is_error: bool


def run_entry(result: RunResult, words: Wording) -> RunEntry | None:
    """Return None if the findings say all there is, so that only a clean review has no entries."""
    blocks_without_findings = result.exit_code != 0 and not result.findings
    is_error = not words.reviewed or result.rejection is not None or blocks_without_findings
    if not (is_error or words.banners() or words.unproven()):
        return None
    lines = [f"Quorum Verdict: {words.verdict} ({result.status})"]
    if not words.reviewed:
        lines.append("The review was not complete, so there may be defects that are not listed.")
    lines += status_message(words).splitlines()
    unreviewed = [path for paths in words.gaps().values() for path in paths]
    places = [*unreviewed, *(artifact.path for artifact in words.artifacts()), "."]
    return RunEntry("\n".join(lines), places[0], is_error)
