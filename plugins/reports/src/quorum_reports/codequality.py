"""GitLab's Code Quality report: a JSON list of entries."""

import hashlib
import json
from collections import Counter
from typing import Any

from quorum_core import Finding, RunResult, Severity, Wording, one_line, printable
from quorum_reports.messages import as_json
from quorum_reports.run_entry import RunEntry, run_entry

_SEVERITIES = {
    Severity.CRITICAL: "blocker",
    Severity.HIGH: "critical",
    Severity.MEDIUM: "major",
    Severity.LOW: "minor",
    Severity.INFO: "info",
}


class CodeQualityReport:
    """GitLab's Code Quality report. Save it as `artifacts:reports:codequality`.

    From CRITICAL down, the severities are `blocker`, `critical`, `major`, `minor` and `info`.
    Suppressed findings are left out. A finding keeps its fingerprint while its id and severity stay
    the same. An incomplete review adds a `blocker` with a new fingerprint in every run, so that the
    same gap on the target branch cannot hide it.

    The list can have an entry that is no finding: a review under `--offline`, or one with unproven
    claims, adds one at the lowest severity. The same holds for `rdjson`.
    """

    def render(self, result: RunResult) -> str:
        entries = []
        if entry := run_entry(result, Wording(result)):
            entries.append(_about_the_run(entry, result))
        # GitLab shows entries with equal fingerprints as one.
        seen: Counter[str] = Counter()
        for finding in result.findings:
            seen[finding.id] += 1
            entries.append(_about_a_finding(finding, seen[finding.id]))
        return as_json(entries)


def _about_the_run(entry: RunEntry, result: RunResult) -> dict[str, Any]:
    # A merge request lists only what the target branch's report lacks, so an error is always new.
    run = [result.run_dir, result.started_at] if entry.is_error else []
    return {
        "description": one_line(entry.message.replace("\n", " | ")),
        "check_name": "quorum-status",
        "fingerprint": _fingerprint(entry.message, *run),
        "severity": "blocker" if entry.is_error else "info",
        "location": _location(entry.path, 1),
    }


def _about_a_finding(finding: Finding, occurrence: int) -> dict[str, Any]:
    return {
        "description": f"{one_line(finding.description)} (id {one_line(finding.id)})",
        "check_name": one_line(finding.criterion or finding.critic, 255),
        "fingerprint": _fingerprint(finding.id, finding.severity, occurrence),
        "severity": _SEVERITIES[finding.severity],
        "location": _location(finding.path, finding.line),
    }


def _location(path: str, line: int) -> dict[str, Any]:
    return {"path": printable(path), "lines": {"begin": line}}


def _fingerprint(*parts: str | int) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
