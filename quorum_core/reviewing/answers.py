"""Reading a critic's answer into claims.

The JSON may stand in a code fence, or after prose or a closing `</think>`. Cut-off JSON and two
different answers are broken. So is an empty list beside an apology, or beside findings under
another key. The critic gets one more try after a broken answer, and then it has failed. A
description, a remedy and a quote are each cut at 2,000 characters.
"""

import json
import re
from typing import Any

import attrs

from quorum_core.checks import Claim
from quorum_core.model.conversation import Lookups, lookups_in
from quorum_core.model.replies import BrokenReplyError, read_json, without_thinking
from quorum_core.severity import Severity

MAX_FINDINGS = 10_000
"""Findings in one answer. With more, the critic is asked once again, and then it has failed."""

_LINE = re.compile(r"(?:\blines?\s*|\bL|:|^\s*)(\d{1,9})\b(?![./_-][A-Za-z])", re.IGNORECASE)
_CRITERION_ID = re.compile(r"\[?([\w.:/-]{1,60}?)[\]:]*(?:\s|$)")
_SEVERITY_WORDS = {
    Severity.CRITICAL: ("critical", "blocker", "fatal", "p0"),
    Severity.HIGH: ("high", "major", "p1"),
    Severity.MEDIUM: ("medium", "moderate", "p2"),
    Severity.LOW: ("low", "minor", "nit", "trivial", "p3"),
    Severity.INFO: ("info", "informational", "note"),
}
_DESCRIPTION_KEYS = ("description", "message", "title", "summary", "issue")
_CONTENT_KEYS = {"description", "message", "title", "issue", "evidence_result"}
_LIST_OF_DEFECTS = re.compile(
    r"(?:finding|issue|problem|defect|bug|violation|concern|error)s|vulnerabilities", re.IGNORECASE
)
_REFUSAL = re.compile(
    r"\b(?:sorry|apolog\w+|unfortunately"
    r"|(?:unable to|not able to|I (?:cannot|could not|will not|(?:can|couldn|won)(?:.|\\u2019)t))"
    # "I could not find any defect" is a review.
    r"(?! (?:find|identify|spot|detect|see) (?:an?|any\w*|\w+s)\b))\b",
    re.IGNORECASE,
)
_STRAY_FINDINGS = "the answer has findings outside its `findings` list"


@attrs.frozen(kw_only=True)
class Stated:
    """A claim as a model stated it. It may name a file, a side of a change and a second quote."""

    claim: Claim
    path: str = ""
    side: str = ""
    other_quote: str = ""
    is_recovered: bool = False
    """Its severity or description was not written as the schema asks."""


@attrs.frozen(kw_only=True)
class Malformed:
    """An entry that cannot be read as a claim."""

    severity: Severity | None = None
    description: str = ""
    reason: str
    path: str | None = None
    quote: str = ""

    @property
    def may_be_serious(self) -> bool:
        """Only a known, mild severity rules that out, or an entry that says nothing at all."""
        if self.severity:
            return self.severity.serious
        return bool(self.description or self.quote)


def read_answer(text: str) -> list[Stated | Malformed] | Lookups:
    """Return an answer's entries or its look-ups. Raise `BrokenReplyError` if it is no answer."""
    value = read_json(text, _is_answer)
    lookups = lookups_in(value) if isinstance(value, dict) else None
    entries = _entries(value)
    if lookups:
        return attrs.evolve(lookups, meanwhile=entries)
    if not entries and _REFUSAL.search(without_thinking(text)):
        raise BrokenReplyError("the answer's empty list comes with an apology or a refusal")
    return entries


def _entries(value: Any) -> list[Stated | Malformed]:
    entries = value.get("findings") or [] if isinstance(value, dict) else value
    if len(entries) > MAX_FINDINGS:
        raise BrokenReplyError(f"the answer lists more than {MAX_FINDINGS:,} findings")
    if not entries and isinstance(value, dict) and (value.get("error") or value.get("refusal")):
        raise BrokenReplyError("the answer reports an error instead of a review")
    if isinstance(value, dict):
        rest = {key: item for key, item in value.items() if key != "findings"}
        if _holds_a_finding(rest) or (not entries and _lists_defects(rest)):
            raise BrokenReplyError(_STRAY_FINDINGS)
    read = [_entry(entry) for entry in entries]
    if read and not any(isinstance(entry, Stated) for entry in read):
        raise BrokenReplyError("no finding in the answer has a known severity and a description")
    return read


def _is_answer(value: Any) -> bool:
    if isinstance(value, dict):
        only_asks = bool(value.get("lookups")) and value.get("findings") is None
        is_answer = only_asks or isinstance(value.get("findings"), list)
    else:
        is_answer = all(isinstance(entry, dict) for entry in value)
    # Other JSON is passed over as prose, and must not take a finding with it.
    if not is_answer and _holds_a_finding(value):
        raise BrokenReplyError("the answer's JSON has the wrong shape")
    return is_answer


def _holds_a_finding(value: object) -> bool:
    unseen = [value]
    while unseen:
        item = unseen.pop()
        if isinstance(item, list):
            unseen += item
        elif isinstance(item, dict):
            filled = {
                key.lower() for key, field in item.items() if isinstance(field, str) and field
            }
            if "severity" in filled and filled & _CONTENT_KEYS:
                return True
            unseen += item.values()
    return False


def _lists_defects(fields: dict[str, Any]) -> bool:
    """Tell whether a key such as `issues` is filled, or one such as `open_issues` has a list."""
    for key, item in fields.items():
        if _LIST_OF_DEFECTS.search(key) and isinstance(item, list) and item:
            return True
        if _LIST_OF_DEFECTS.fullmatch(key) and item and str(item).lower() != "none":
            return True
    return False


def _severity(spelling: str) -> Severity | None:
    """Read one word of a common scale, whatever marks stand around it."""
    words = set(re.findall(r"[^\W_]+", spelling.lower())) - {"severity", "priority"}
    for severity, known in _SEVERITY_WORDS.items():
        if words and words.issubset(known):
            return severity
    return None


def _writable(text: str) -> str:
    """JSON can spell half a surrogate pair, which no encoding can write."""
    return text.encode(errors="replace").decode().strip()


def _as_written(entry: object) -> str:
    if not entry or (isinstance(entry, dict) and not any(entry.values())):
        return ""
    text = entry if isinstance(entry, str) else json.dumps(entry, ensure_ascii=False)
    return _writable(text)[:2000]


def _entry(entry: object) -> Stated | Malformed:
    if not isinstance(entry, dict):
        return Malformed(description=_as_written(entry), reason="the finding is not an object")

    def text(key: str) -> str:
        value = entry.get(key)
        return _writable(value) if isinstance(value, str) else ""

    severity = _severity(text("severity"))
    description = next(filter(None, map(text, _DESCRIPTION_KEYS)), "")[:2000]
    path = text("path").removeprefix("./")[:1000]
    if severity is None or not description:
        return Malformed(
            severity=severity,
            description=description if severity or description else _as_written(entry),
            reason="no description" if severity else "unknown severity",
            path=path or None,
            quote=text("evidence_result")[:2000],
        )
    line = _LINE.search(str(entry.get("location") or entry.get("line") or "")[:200])
    criterion = _CRITERION_ID.match(text("rubric_criterion"))
    named = criterion and criterion[1].lower() not in ("none", "null", "n/a")
    claim = Claim(
        severity=severity,
        description=description,
        quote=text("evidence_result"),
        line=int(line[1]) if line else None,
        criterion=criterion[1] if criterion and named else None,
        remediation=text("remediation")[:2000] or None,
        tool=text("evidence_tool")[:60],
        caused_by_change=str(entry.get("caused_by_change")).lower() == "true",
    )
    return Stated(
        claim=claim,
        path=path,
        side=text("side").lower(),
        other_quote=text("other_quote"),
        is_recovered=text("severity").upper() != severity or not text("description"),
    )
