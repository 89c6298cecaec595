"""The text of the summary comment."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from quorum_core import Finding, RunResult, Severity, Status, Wording
from quorum_forges import inert, threads
from quorum_forges.ledger import FINDING_ID

Named = Sequence[tuple[str, Finding]]

_ROOM_FOR_FINDINGS = 14_000
_ROOM_FOR_A_LIST = 4_000
_FAILED = "❌ Quorum: the review failed"
_HOW_TO_WAIVE = (
    "To clear a false alarm, someone with write access comments `/quorum accept ID REASON`. "
    "It counts from the next review, so run the job again."
)


def in_progress(head: str) -> str:
    return (
        f"### ⏳ Quorum: no verdict yet\n\nThe review of {head[:10]} has begun. "
        "If this stays, it was stopped, and the job's log has the cause."
    )


def failure(head: str) -> str:
    return f"### {_FAILED}\n\nThere is no result for {head[:10]}. The job's log has the cause."


def summary(
    result: RunResult, head: str, named: Named, links: Mapping[str, str], *, is_copied: bool
) -> str:
    """`links` has the address of each finding's thread, or an empty one until it is posted."""
    words = Wording(result, in_ci=True)
    counted = [(name, finding) for name, finding in named if finding.reason is None]
    major = [pair for pair in counted if pair[1].severity.rank >= Severity.MEDIUM.rank]
    minor = [pair for pair in counted if pair[1].severity.rank < Severity.MEDIUM.rank]
    aside = [(name, finding) for name, finding in named if finding.reason is not None]
    remarks = [*words.banners(), *words.notes(), *words.closing()]
    parts = [
        f"### {_headline(result, words)}",
        _facts(result, head, words),
        _fitted((f"> {inert.prose(text, 600)}\n" for text in remarks), _ROOM_FOR_A_LIST),
        _section("Not reviewed", _gaps(result, words)),
        _fitted(_findings(major, links, words), _ROOM_FOR_FINDINGS),
        _folded("Minor findings", [_line(name, found) for name, found in minor]),
        _section("Not counted", (_line(name, found) for name, found in aside)),
        _folded(
            "Serious claims without a real quote",
            [f"- {inert.prose(c, 600)}" for c in words.unproven()],
        ),
        _folded("Skipped files", _skips(result)),
        _footer(result, words, is_copied),
    ]
    return "\n\n".join(filter(None, parts))


def _headline(result: RunResult, words: Wording) -> str:
    if result.status is Status.FAILED:
        return _FAILED
    if result.verdict is not None and result.verdict.blocking:
        return f"❌ Quorum: {result.verdict}"
    if not words.reviewed or result.verdict is None:
        return "⚠️ Quorum: not fully reviewed"
    scope = " in a part of the change" if is_narrowed(result) else ""
    return f"✅ Quorum: {result.verdict.replace('_', ' ')}{scope}"


def is_narrowed(result: RunResult) -> bool:
    return len(result.targets) > 1


def _facts(result: RunResult, head: str, words: Wording) -> str:
    counts = Counter(finding.severity for finding in result.findings)
    found = ", ".join(f"{counts[s]:,} {s}" for s in reversed(Severity) if counts[s])
    files = len(result.artifacts)
    facts = [
        found or ("No findings that count" if words.reviewed else ""),
        f"{files:,} file{'' if files == 1 else 's'} at {head[:10]}",
        f"status {result.status}",
    ]
    if cost := words.summary().get("Cost"):
        facts.append(f"cost {inert.code(cost) if '$' in cost else 'unknown'}")
    return " · ".join(filter(None, facts))


def _gaps(result: RunResult, words: Wording) -> Iterator[str]:
    if is_narrowed(result):
        yield f"- Everything outside {inert.code(', '.join(result.targets[1:])[:500])}"
    for gap, paths in words.gaps().items():
        more = f" and {len(paths) - 1:,} more" if paths[1:] else ""
        yield f"- {inert.code(paths[0])}{more}: {inert.prose(gap, 400)}"


def _skips(result: RunResult) -> list[str]:
    harmless = (skip for skip in result.skipped if not skip.degrades)
    return [f"- {inert.code(skip.path)}: {inert.prose(skip.reason, 200)}" for skip in harmless]


def _findings(named: Named, links: Mapping[str, str], words: Wording) -> Iterator[str]:
    for name, finding in named:
        if name in links:
            thread = f" ({inert.link('thread', links[name])})" if links[name] else ""
            yield f"- {_heading(finding, 160)}{thread}"
    title = "**Without a thread**\n\n"
    for name, finding in named:
        if name not in links:
            blocks = [*threads.evidence(finding, words), f"<sub>{threads.byline(finding)}</sub>"]
            details = inert.folded("Quote and remedy", "\n\n".join(blocks))
            yield f"\n{title}{_heading(finding, 1000)} `{name}`\n\n{details}"
            title = ""


def _heading(finding: Finding, limit: int) -> str:
    place = inert.code(f"{finding.path}:{finding.line}")
    return f"**{finding.severity}** {place}: {inert.prose(finding.description, limit)}"


def _line(name: str, finding: Finding) -> str:
    line = f"- {_heading(finding, 400)} `{name}`"
    return f"{line}\n  - {inert.prose(finding.reason, 600)}" if finding.reason else line


def _footer(result: RunResult, words: Wording, is_copied: bool) -> str:
    sentences = []
    if result.findings:
        sentences.append(_HOW_TO_WAIVE)
    if result.findings and FINDING_ID.fullmatch(result.findings[0].id):
        command = inert.code(words.seek_command(result.findings[0]))
        sentences.append(f"For a second opinion, get the job's `verdict.json` and run {command}.")
    if is_copied:
        sentences.append("This is a saved result, which the posting job has not checked.")
    return f"<sub>{' '.join(sentences)}</sub>" if sentences else ""


def _section(title: str, lines: Iterable[str]) -> str:
    body = _fitted(lines, _ROOM_FOR_A_LIST)
    return f"**{title}**\n\n{body}" if body else ""


def _folded(title: str, lines: Sequence[str]) -> str:
    body = _fitted(lines, _ROOM_FOR_A_LIST // 2)
    return inert.folded(f"{title} ({len(lines):,})", body) if lines else ""


def _fitted(items: Iterable[str], room: int) -> str:
    """Keep whole items alone. A cut could leave a fence open, and the text in it alive."""
    kept = []
    for item in items:
        room -= len(item) + 1
        if room < 0:
            kept.append("\nThe rest is in the job's `verdict.json`.")
            break
        kept.append(item)
    return "\n".join(kept).strip("\n")
