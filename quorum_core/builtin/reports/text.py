"""The report for a terminal or a log: the findings, worst first, and the verdict at the end."""

import shutil
import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

import click

from quorum_core.builtin.reports.phrases import some
from quorum_core.builtin.reports.prescreen import by_rule
from quorum_core.builtin.reports.wording import Wording, log_safe, numbered, severity_counts
from quorum_core.result import ArtifactResult, Finding, RunResult
from quorum_core.severity import Severity, Status, Verdict
from quorum_core.text import one_line, plural

_FINDINGS_OF_A_FILE = 100
"""Findings in the text report for one file."""
_FINDINGS_OF_A_BATCH = 25
"""Findings in the text report for several files."""
_ROWS = 10
_ASIDES = 5
_TASKS = 8
_QUOTE_LINES = 6
_QUOTE_WIDTH = 240
_WIDEST_PROSE = 110

_COLOURS = {
    Severity.CRITICAL: "red",
    Severity.HIGH: "magenta",
    Severity.MEDIUM: "yellow",
    Severity.LOW: "cyan",
    Severity.INFO: "blue",
}


class TextReport:
    """The report for a terminal or a log: the worst findings first, and the verdict on the last
    line.

    A long report leaves out the milder findings, and names the command that shows the rest. Colours
    appear only on a terminal, and never under `NO_COLOR`.
    """

    def render(self, result: RunResult) -> str:
        words = Wording(result)
        findings = result.findings
        limit = _how_many(findings, is_batch=len(result.artifacts) > 1)
        blocks = [
            *(_finding(finding, words) for finding in findings[:limit]),
            _rest(findings[limit:], words),
            _section("Unproven claims", _capped(words.unproven(), _ROWS)),
            _prescreen(result),
            _left_out(result, words),
            _files(result, words),
            _summary(result, words),
            _outcome(result, words),
        ]
        return "\n\n".join(filter(None, map("\n".join, blocks))) + "\n"


def _how_many(findings: Sequence[Finding], *, is_batch: bool) -> int:
    """Where not all can be shown, minor findings do not fill the room that the others leave."""
    limit = _FINDINGS_OF_A_BATCH if is_batch else _FINDINGS_OF_A_FILE
    major = sum(finding.severity.rank >= Severity.MEDIUM.rank for finding in findings)
    return min(major or limit, limit) if len(findings) > limit else limit


def _finding(finding: Finding, words: Wording) -> Iterator[str]:
    about = filter(None, [finding.critic, finding.criterion, f"id {finding.id}"])
    severity = click.style(finding.severity, fg=_COLOURS[finding.severity], bold=True)
    head = f"{severity}  {_span(f'{finding.path}:{finding.line}', bold=True)}"
    tail = "".join(f"  {_span(part, dim=True)}" for part in about)
    # An id that the terminal breaks in two is hard to copy.
    yield from [head, tail] if 0 < _columns() < len(click.unstyle(head + tail)) else [head + tail]
    yield _prose(finding.description, "  ")
    yield from _quote(words.quote(finding))
    if related := finding.related:
        yield "  " + _span(f"Compare {related.path}:{related.line}")
        yield from _quote(numbered(related.text, related.line, related.end_line))
    for label, text in words.details(finding).items():
        style: dict[str, Any] = {"bold": True} if label == "Proof" else {}
        yield _prose(f"{label}: {text}", "  ", **style)
    for title, text in words.exhibits(finding).items():
        yield "  " + _span(f"{title}:")
        yield from _guttered([(None, line) for line in text.split("\n")])


def _quote(lines: Sequence[tuple[int | None, str]]) -> Iterator[str]:
    shown = lines if len(lines) <= _QUOTE_LINES + 1 else lines[:_QUOTE_LINES]
    texts = textwrap.dedent("\n".join(line for _, line in shown)).split("\n")
    rows = []
    for (number, _), line in zip(shown, texts, strict=True):
        rows.append((number, line if len(line) <= _QUOTE_WIDTH else line[:_QUOTE_WIDTH] + "…"))
    yield from _guttered(rows)
    if len(lines) > len(shown):
        margin = " " * _gutter_width(rows)
        yield click.style(f"  {margin} | ({len(lines) - len(shown):,} more lines)", dim=True)


def _guttered(rows: Sequence[tuple[int | None, str]]) -> Iterator[str]:
    width = _gutter_width(rows)
    for number, line in rows:
        for index, part in enumerate(_folded(line.expandtabs(4).rstrip(), width + 5)):
            gutter = f"  {'' if index else number or '':>{width}} |"
            # With its gutter in front, a leading `::` is harmless and can stay as it is.
            yield click.style(gutter, dim=True) + log_safe(f"| {part}")[1:].rstrip()


def _gutter_width(rows: Sequence[tuple[int | None, str]]) -> int:
    return max(4, *(len(str(number or "")) for number, _ in rows))


def _folded(line: str, margin: int) -> list[str]:
    """Fold a line where the terminal would, so that it stays clear of the margin."""
    if not (columns := _columns()):
        return [line]
    room = columns - margin
    return [line[start : start + room] for start in range(0, len(line) or 1, room)]


def _rest(findings: Sequence[Finding], words: Wording) -> Iterator[str]:
    if findings:
        yield _prose(f"Not shown: {severity_counts(findings)}. To see every finding:", bold=True)
        yield "  " + _span(words.report_command())


def _prescreen(result: RunResult) -> list[str]:
    """List the hits that are not already shown, or set aside, as findings, nor pre-existing."""
    as_findings = {
        finding.criterion
        for artifact in result.artifacts
        for finding in (*artifact.findings, *artifact.suppressed)
        if finding.critic == "prescreen"
    }
    lines = []
    for rule in by_rule(result.artifacts):
        hits = [(path, hit) for path, hit in rule.hits if not hit.pre_existing]
        if hits and rule.first.id not in as_findings:
            count = rule.hit_count - len(rule.hits) + len(hits)
            places = ", ".join(f"{path}:{hit.line}" for path, hit in hits[:3])
            more = f" and {count - 3:,} more" if count > 3 else ""
            what = f" ({hits[0][1].message})" if count == 1 else ""
            lines.append(_item(f"{rule.first.id} {rule.first.title}: {places}{more}{what}"))
    return _section("Pre-screen hits", lines)


def _left_out(result: RunResult, words: Wording) -> list[str]:
    suppressed = words.suppressed()
    skipped: dict[str, list[str]] = {}
    for skip in result.skipped:
        if not skip.degrades:
            skipped.setdefault(skip.reason, []).append(skip.path)
    skips = [f"{reason}: {some(paths, 3)}" for reason, paths in skipped.items()]
    findings = [f"{f.severity} {f.path}:{f.line}, id {f.id}: {f.reason}" for f in suppressed]
    return [
        *_section("Findings that do not count", _capped(findings, _ASIDES)),
        *([""] if suppressed and skipped else []),
        *_section("Skipped", _capped(skips, _ASIDES)),
    ]


def _files(result: RunResult, words: Wording) -> list[str]:
    if len(result.artifacts) < 2:
        return []
    failing = (Status.DEGRADED, Status.PARTIAL, Status.FAILED)
    notable = [a for a in words.artifacts() if a.findings or a.status in failing]
    rows = [(_state(a), one_line(a.path), a) for a in notable[:_ROWS]]
    state_width = max((len(state) for state, _, _ in rows), default=0)
    path_width = min(60, max((len(path) for _, path, _ in rows), default=0))
    lines = [
        "  "
        + click.style(state.ljust(state_width), fg=_colour(a.verdict, state == a.verdict))
        + log_safe(f"  {path.ljust(path_width)}  {severity_counts(a.findings)}".rstrip())
        for state, path, a in rows
    ]
    if len(notable) > _ROWS:
        lines.append(_item(f"and {len(notable) - _ROWS:,} more", dim=True))
    return _section("Files, worst first", lines)


def _state(artifact: ArtifactResult) -> str:
    if artifact.verdict and artifact.status in (Status.COMPLETE, Status.OFFLINE):
        return artifact.verdict
    return f"{artifact.verdict} ({artifact.status})" if artifact.verdict else artifact.status


def _summary(result: RunResult, words: Wording) -> Iterator[str]:
    facts = words.facts()
    rows = {label: text for label, text in facts.items() if label in ("Rubric", "Models")}
    rows |= words.summary()
    rows.pop("Skipped", None)  # They have a list of their own.
    rows["Run"] = facts.get("Run", "")
    if not result.artifacts:
        del rows["Rubric"]
    if findings := result.findings:
        rows["Second opinion"] = words.seek_command(findings[0])
    width = max(map(len, rows)) + 2
    for label, text in rows.items():
        yield click.style(label.ljust(width), dim=True) + _prose(text, " " * width)[width:]
    if hint := words.download_hint():
        yield _prose(hint, dim=True)


def _outcome(result: RunResult, words: Wording) -> Iterator[str]:
    for banner in words.banners():
        yield _span(banner, fg="red" if banner.startswith("❌") else "yellow", bold=True)
    alone = len(result.artifacts) == 1 and not result.skipped
    gaps = [gap if alone else f"{gap} ({some(paths, 2)})" for gap, paths in words.gaps().items()]
    yield from _capped(gaps, _ROWS)
    if result.pending:
        more = " (--format json)" if len(result.pending) > _TASKS else ""
        yield _item(f"Tasks: {some(result.pending, _TASKS)}{more}")
    # Notes hold commands, which could not be pasted once they were wrapped.
    yield from map(_span, words.notes())
    yield from map(_span, words.closing())
    state = words.verdict
    if result.status not in (Status.COMPLETE, Status.FAILED):
        state += f" ({result.status})"
    counts = severity_counts(result.findings) or ("no findings" if result.verdict else "")
    files = result.artifacts[0].path if alone else plural(len(result.artifacts), "file")
    colour = _colour(result.verdict, words.reviewed)
    headline = click.style(f"Quorum Verdict: {state}", fg=colour, bold=True)
    yield (
        f"{headline}  {_span(f'{counts} in {files}')}" if counts and result.artifacts else headline
    )


def _colour(verdict: Verdict | None, reviewed: bool) -> str:
    if verdict is None or verdict.blocking:
        return "red"
    return "green" if reviewed else "yellow"


def _section(title: str, lines: list[str]) -> list[str]:
    return [click.style(title, bold=True), *lines] if lines else []


def _capped(items: Sequence[str], limit: int) -> list[str]:
    lines = [_item(item) for item in items[:limit]]
    if len(items) > limit:
        lines.append(_item(f"and {len(items) - limit:,} more (--format markdown)", dim=True))
    return lines


def _item(text: str, **style: Any) -> str:
    return _prose(text, "  ", hang="  ", **style)


def _span(text: str, **style: Any) -> str:
    safe = log_safe(one_line(text))
    return click.style(safe, **style) if style else safe


def _columns() -> int:
    """Return the terminal's width, or 0 where there is none worth fitting text to."""
    columns = shutil.get_terminal_size((0, 0)).columns
    return columns if columns >= 40 else 0


def _prose(text: str, indent: str = "", *, hang: str = "", **style: Any) -> str:
    """Wrap for a terminal. Anywhere else a sentence stays on one line, where grep can find it."""
    columns = min(_columns(), _WIDEST_PROSE)
    wrapped = indent + one_line(text, 6000)
    if 0 < columns <= len(wrapped):
        wrapped = textwrap.fill(
            wrapped,
            columns - 1,
            subsequent_indent=indent + hang,
            break_long_words=False,
            break_on_hyphens=False,
        )
    return click.style(log_safe(wrapped), **style) if style else log_safe(wrapped)
