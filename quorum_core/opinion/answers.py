"""Reading a verifier's answer, and checking its citations against the files."""

import typing
from typing import Any

from quorum_core.errors import QuorumError
from quorum_core.model.replies import BrokenReplyError, read_json
from quorum_core.opinion.evidence import Evidence
from quorum_core.opinion.records import Assessment, Impact, Judgement
from quorum_core.repo.lookups import split_range
from quorum_core.repo.view import RepoView
from quorum_core.text import one_line, plural

_MAX_CITATIONS = 100
_MAX_RISKS = 20


def read_answer(text: str) -> dict[str, Any]:
    def is_answer(value: object) -> bool:
        return isinstance(value, dict) and ("assessment" in value or "lookups" in value)

    answer: dict[str, Any] = read_json(text, is_answer)
    return answer


def judge(answer: dict[str, Any], view: RepoView, *, model: str, family: str | None) -> Judgement:
    """Check a final answer. Of a citation only the path and the quote are read."""
    assessment: Any = _word(answer.get("assessment"))
    if assessment not in typing.get_args(Assessment):
        raise BrokenReplyError("the assessment is not valid, invalid or uncertain")
    confidence = answer.get("confidence")
    is_number = isinstance(confidence, int | float) and not isinstance(confidence, bool)
    if confidence is None or not is_number or not 0 <= confidence <= 1:
        raise BrokenReplyError("the confidence is not a number from 0 to 1")
    impact: Any = _word(answer.get("impact"))
    cited = [_check(item, view) for item in _list(answer, "evidence", dict)[:_MAX_CITATIONS]]
    risks = [one_line(risk, 500) for risk in _list(answer, "unresolved_risks", str)[:_MAX_RISKS]]
    if discarded := cited.count(None):
        risks.append(f"{plural(discarded, 'citation')} could not be found and did not count.")
    return Judgement(
        model=one_line(model, 200),
        family=family,
        assessment=assessment,
        confidence=float(confidence),
        impact=impact if impact in typing.get_args(Impact) else "unknown",
        reasoning=one_line(str(answer.get("reasoning") or ""), 4000),
        evidence=tuple(dict.fromkeys(filter(None, cited))),
        inspected=(),
        risks=tuple(filter(None, risks)),
    )


def _check(citation: dict[str, Any], view: RepoView) -> Evidence | None:
    path, quote = citation.get("path"), citation.get("quote")
    if not isinstance(path, str) or not isinstance(quote, str):
        return None
    path, near, _ = split_range(path) or (path, None, None)
    try:
        file = view.read(path)
    except QuorumError:
        return None
    span = file.quotes.locate(quote, near)
    if isinstance(span, str):
        return None
    return Evidence(
        path=file.path,
        line=span.line,
        end_line=span.end_line,
        quote=span.text,
        independence_key=file.independence_key,
    )


def _word(value: object) -> str:
    return str(value).strip().lower()


def _list(answer: dict[str, Any], name: str, kind: type) -> list[Any]:
    items = answer.get(name) or []
    if not isinstance(items, list) or not all(isinstance(item, kind) for item in items):
        raise BrokenReplyError(f"`{name}` has the wrong shape")
    return items
