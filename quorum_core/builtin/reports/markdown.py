"""The whole report, for a file, a pull request or a job summary."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from quorum_core.builtin.reports.phrases import some
from quorum_core.builtin.reports.prescreen import RuleTotal, by_rule
from quorum_core.builtin.reports.wording import (
    WORST_FIRST,
    Wording,
    log_safe,
    numbered,
    severity_counts,
)
from quorum_core.result import Finding, RunResult
from quorum_core.severity import Severity
from quorum_core.text import markdown_text, one_line, plural

_HITS_OF_A_RULE = 100
_GROUPS = {
    "CRITICAL": (Severity.CRITICAL,),
    "HIGH": (Severity.HIGH,),
    "MEDIUM": (Severity.MEDIUM,),
    "LOW / INFO": (Severity.LOW, Severity.INFO),
}


class MarkdownReport:
    """The whole report. An incomplete review has a banner and the section Not Reviewed."""

    def render(self, result: RunResult) -> str:
        words = Wording(result)
        facts = words.facts()
        plugins = facts.pop("Plugins", "")
        blocks = [
            f"# Quorum Verdict: {words.verdict}",
            *(f"> {markdown_text(banner)}" for banner in words.banners()),
            *map(markdown_text, words.notes()),
            _labelled(facts),
            *_not_reviewed(result, words),
            "## Summary",
            *_summary(result, words),
            "## Findings by Severity",
            *_findings(result, words),
            *_set_aside(result, words),
            "## Pre-Screen Results",
            *_prescreen(by_rule(result.artifacts)),
            *_files(result, words),
            plugins and markdown_text(f"Made with {plugins}."),
            *map(markdown_text, words.closing()),
        ]
        return log_safe("\n\n".join(filter(None, blocks)) + "\n")


def _not_reviewed(result: RunResult, words: Wording) -> list[str]:
    lines = [
        f"- {markdown_text(gap)} ({markdown_text(some(paths, 10))})"
        for gap, paths in words.gaps().items()
    ]
    if result.pending:
        lines.append(f"- Tasks to answer: {', '.join(map(_code, result.pending))}")
    return _section("Not Reviewed", "\n".join(lines))


def _summary(result: RunResult, words: Wording) -> Iterator[str]:
    counts = Counter(finding.severity for finding in result.findings)
    yield _table(["Severity", "Findings"], ([s, f"{counts[s]:,}"] for s in WORST_FIRST))
    yield _labelled(words.summary(zeros=True))


def _findings(result: RunResult, words: Wording) -> Iterator[str]:
    findings = result.findings
    if not words.reviewed:
        yield "The review was not complete, so there may be defects that are not listed here."
    for title, severities in _GROUPS.items():
        yield f"### {title}"
        by_critic: dict[str, list[Finding]] = {}
        for finding in findings:
            if finding.severity in severities:
                by_critic.setdefault(finding.critic, []).append(finding)
        if not by_critic:
            yield "None."
        for critic, found in by_critic.items():
            yield f"#### {markdown_text(critic)}"
            for finding in found:
                yield from _finding(finding, words)
    if findings:
        command = _code(words.seek_command(findings[0]))
        yield f"For a blind second opinion on a finding, give its id: {command}"
        yield words.download_hint()


def _finding(finding: Finding, words: Wording) -> Iterator[str]:
    about = [
        f"**{finding.severity}** {_code(f'{finding.path}:{finding.line}')}",
        markdown_text(finding.criterion or ""),
        f"id {_code(finding.id)}",
    ]
    yield " · ".join(filter(None, about))
    yield markdown_text(finding.description)
    yield _quote(words.quote(finding))
    if related := finding.related:
        yield f"Compare {_code(f'{related.path}:{related.line}')}"
        yield _quote(numbered(related.text, related.line, related.end_line))
    yield _labelled(words.details(finding))
    for title, text in words.exhibits(finding).items():
        yield f"{markdown_text(title)}:"
        yield _quote([(None, line) for line in text.split("\n")])
    for repeat in finding.also_at:
        yield f"As {markdown_text(repeat.critic)} put it: {markdown_text(repeat.description)}"


def _set_aside(result: RunResult, words: Wording) -> Iterator[str]:
    suppressed = (
        [f.severity, f"{f.path}:{f.line}", f.id, f.description, f.reason or ""]
        for f in words.suppressed()
    )
    yield from _section(
        "Suppressed Findings", _table(["Severity", "Place", "Id", "Finding", "Why"], suppressed)
    )
    unproven = (f"- {markdown_text(claim)}" for claim in words.unproven())
    yield from _section("Unproven Claims", "\n".join(unproven))
    # Minor claims stay in the JSON: beside real findings they would be read as real.
    rejected = (
        [artifact.path, claim.critic, claim.severity or "none", claim.reason]
        for artifact in result.artifacts
        for claim in artifact.rejected
    )
    yield from _section("Rejected Findings", _table(["File", "Critic", "Claimed", "Why"], rejected))


def _prescreen(rules: Sequence[RuleTotal]) -> Iterator[str]:
    rows = (
        [rule.first.id, rule.first.title, rule.status, f"{rule.hit_count:,}", _remarks(rule)]
        for rule in rules
    )
    yield _table(["Rule", "Checks", "Result", "Hits", "Remarks"], rows) or "No file was screened."
    for rule in rules:
        lines = [
            f"- {markdown_text(rule.first.id)} {_code(f'{path}:{hit.line}')} "
            + markdown_text(hit.message)
            for path, hit in rule.hits[:_HITS_OF_A_RULE]
        ]
        if rule.hit_count > len(lines):
            more = f"{rule.first.id}: {rule.hit_count - len(lines):,} more"
            lines.append(f"- {markdown_text(more)}")
        yield "\n".join(lines)


def _remarks(rule: RuleTotal) -> str:
    results = [result for _, result in rule.results]
    skips = Counter(result.reason or "no reason" for result in results if result.status == "SKIP")
    remarks = [
        reason if len(results) == 1 else f"{plural(count, 'file')} skipped: {reason}"
        for reason, count in skips.most_common(3)
    ]
    if ignored := sum(result.ignored for result in results):
        remarks.append(f"{ignored:,} ignored")
    if unhonoured := sum(len(result.unhonoured) for result in results):
        remarks.append(f"{plural(unhonoured, 'ignore comment')} not honoured")
    return "; ".join(remarks)


def _files(result: RunResult, words: Wording) -> Iterator[str]:
    if len(result.artifacts) > 1:
        rows = (
            [a.path, a.verdict or "none", a.status, a.rubric.name, severity_counts(a.findings)]
            for a in words.artifacts()
        )
        yield from _section(
            "Files", _table(["File", "Verdict", "Status", "Rubric", "Findings"], rows)
        )
    skipped = ([skip.path, skip.reason] for skip in result.skipped)
    yield from _section("Skipped Files", _table(["File", "Why"], skipped))


def _section(title: str, body: str) -> list[str]:
    return [f"## {title}", body] if body else []


def _labelled(rows: Mapping[str, str]) -> str:
    return "\n".join(f"- **{markdown_text(k)}:** {markdown_text(text)}" for k, text in rows.items())


def _table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    body = [[markdown_text(cell) for cell in row] for row in rows]
    lines = [heading, ["---"] * len(heading), *body] if body else []
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _quote(lines: Sequence[tuple[int | None, str]]) -> str:
    """Fence the lines inside a block quote, so that none of them starts a line of the report."""
    text = textwrap.dedent("\n".join(line for _, line in lines))
    fence = _fence(text, 3)
    return "\n".join(f"> {line}" for line in [fence, *text.split("\n"), fence])


def _code(text: str) -> str:
    line = one_line(text)
    fence = _fence(line, 1)
    return f"{fence} {line} {fence}" if "`" in line else f"`{line}`"


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
