"""SARIF 2.1.0, within what GitHub's code scanning accepts."""

import gzip
import re
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from quorum_core import Finding, RunResult, Severity, Wording, printable
from quorum_reports.messages import as_json, finding_message

MOST_RESULTS = 25_000
"""Results in SARIF, which is GitHub's limit. The least severe are left out, with a notification."""
MOST_GZIPPED_BYTES = 10_000_000
"""Bytes of SARIF when gzipped, which is GitHub's limit too."""

_MOST_NOTIFICATIONS = 1000
_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
# A score inside each of the ranges that GitHub shows as Critical, High, Medium and Low.
_SECURITY_SCORES = {
    Severity.CRITICAL: 9.5,
    Severity.HIGH: 8.0,
    Severity.MEDIUM: 5.5,
    Severity.LOW: 2.0,
    Severity.INFO: 0.1,
}
# By critic: the pre-screen's rule for credentials, and ruff's security rules.
_SECURITY_RULES = {"prescreen": r"PS-002", "ruff": r"S\d+"}

Json = dict[str, Any]


class SarifReport:
    """SARIF 2.1.0, for code scanning. An incomplete review has `executionSuccessful: false`.

    CRITICAL and HIGH are `error`, MEDIUM is `warning`, and the rest are `note`. Suppressed findings
    are left out. A result's rule is the finding's criterion, or else its critic. A rule with a
    security finding has a `security-severity`, which is that of its worst finding in the run. Each
    result's own severity is in `properties.severity`.

    The finding's id is the partial fingerprint `quorumFindingId/v1`. GitHub tracks alerts by
    `primaryLocationLineHash`, which its `upload-sarif` action adds, so an upload through the REST
    API may give duplicate alerts.
    """

    def render(self, result: RunResult) -> str:
        findings = result.findings
        count = min(len(findings), MOST_RESULTS)
        while True:
            log = _log(result, findings[:count], len(findings) - count)
            text = as_json(log)
            # The fastest level packs worst, so what fits here fits when it is uploaded.
            size = len(gzip.compress(text.encode(), compresslevel=1))
            if size <= MOST_GZIPPED_BYTES or not count:
                return text
            count = int(count * 0.9 * MOST_GZIPPED_BYTES / size)


def _log(result: RunResult, findings: Sequence[Finding], left_out: int) -> Json:
    words = Wording(result)
    titles = {rule.id: rule.title for artifact in result.artifacts for rule in artifact.prescreen}
    by_rule: dict[str, list[Finding]] = {}
    for finding in findings:
        by_rule.setdefault(_rule_id(finding), []).append(finding)
    run = {
        "tool": {
            "driver": {
                "name": "Quorum",
                "version": result.plugins.get("quorum-core") or version("quorum-core"),
                "rules": [
                    _rule(name, found, titles.get(name), words) for name, found in by_rule.items()
                ],
            }
        },
        "invocations": [
            {
                "executionSuccessful": words.reviewed,
                "toolExecutionNotifications": list(_notifications(result, words, left_out)),
            }
        ],
        "columnKind": "utf16CodeUnits",
        "results": [_result(finding, words) for finding in findings],
        "properties": {"verdict": result.verdict, "status": result.status},
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _rule_id(finding: Finding) -> str:
    return printable(finding.criterion or finding.critic)[:255]


def _rule(name: str, findings: Sequence[Finding], title: str | None, words: Wording) -> Json:
    critics = ", ".join(sorted({finding.critic for finding in findings}))
    short = title or (f"{name} ({critics})" if findings[0].criterion else f"{name} finding")
    source = words.from_option()
    rule: Json = {
        "id": name,
        "shortDescription": _message(short[:1000]),
        "fullDescription": _message(f"What Quorum found under {name}, by {critics}."[:1000]),
        "help": _message(
            "Each result quotes the text that it is about. If you doubt one, run "
            f"`quorum verdict seek ID{source}`. To accept one, run "
            f"`quorum baseline add ID{source} --reason TEXT`."
        ),
    }
    # GitHub takes a rule with a score for a security rule, and has no score for a single result.
    if any(map(_is_about_security, findings)):
        score = max(_SECURITY_SCORES[finding.severity] for finding in findings)
        rule["properties"] = {"tags": ["security"], "security-severity": str(score)}
    return rule


def _is_about_security(finding: Finding) -> bool:
    if "security" in (finding.critic, *finding.also_reported_by):
        return True
    rules = _SECURITY_RULES.get(finding.critic)
    return bool(rules and re.fullmatch(rules, finding.criterion or ""))


def _result(finding: Finding, words: Wording) -> Json:
    index = finding.end_line - finding.context_line
    known = 0 <= index < len(finding.context)
    last_line = finding.context[index] if known else finding.evidence_result.split("\n")[-1]
    region = _region(finding.line, finding.end_line, last_line)
    result = {
        "ruleId": _rule_id(finding),
        "level": _level(finding.severity),
        "message": _message(finding_message(finding, words)),
        "locations": [_location(finding.path, region)],
        # GitHub's upload action computes `primaryLocationLineHash`, and warns of any other value.
        "partialFingerprints": {"quorumFindingId/v1": finding.id},
        "properties": {"severity": finding.severity, "critic": printable(finding.critic)},
    }
    if related := finding.related:
        region = _region(related.line, related.end_line, related.text.split("\n")[-1])
        result["relatedLocations"] = [_location(related.path, region)]
    return result


def _level(severity: Severity) -> str:
    return "error" if severity.serious else "warning" if severity is Severity.MEDIUM else "note"


def _region(first: int, last: int, last_line: str) -> Json:
    units = len(last_line.encode("utf-16-le", errors="replace")) // 2
    return {"startLine": first, "startColumn": 1, "endLine": last, "endColumn": units + 1}


def _location(path: str, region: Json | None = None) -> Json:
    try:
        uri = quote(path, errors="surrogateescape")
    except UnicodeError:
        uri = quote(path, errors="replace")
    place = {"artifactLocation": {"uri": uri}}
    return {"physicalLocation": place | {"region": region} if region else place}


def _notifications(result: RunResult, words: Wording, left_out: int) -> Iterator[Json]:
    level = "warning" if words.reviewed and not result.rejection else "error"
    for banner in words.banners():
        yield {"level": level, "message": _message(banner)}
    if left_out:
        share = f"{left_out:,} of {len(result.findings):,} findings"
        text = f"To fit GitHub's limits, the least severe are left out: {share}."
        yield {"level": "warning", "message": _message(text)}
    for gap, paths in list(words.gaps().items())[:_MOST_NOTIFICATIONS]:
        places = [_location(path) for path in list(dict.fromkeys(paths))[:100]]
        yield {"level": "error", "message": _message(gap), "locations": places}
    for claim in words.unproven()[:_MOST_NOTIFICATIONS]:
        yield {"level": "warning", "message": _message(claim)}
    summary = [f"{label}: {text}" for label, text in words.summary().items()]
    hints = filter(None, [words.download_hint()])
    for note in (*words.notes(), *summary, *hints, *words.closing()):
        yield {"level": "note", "message": _message(note)}


def _message(text: str) -> Json:
    """Even a plain SARIF message has syntax: `{0}` is a placeholder and `[a](b)` a link."""
    text = printable(text).replace("{", "{{").replace("}", "}}")
    return {"text": re.sub(r"[\\\[\]]", r"\\\g<0>", text) if "](" in text else text}
