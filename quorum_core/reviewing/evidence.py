"""Holding claims to their quotes."""

from collections.abc import Sequence

import attrs

from quorum_core.checks import Claim
from quorum_core.repo.quotes import NO_EVIDENCE, NOT_FOUND, Span
from quorum_core.result import Quote, Rejected
from quorum_core.reviewing.answers import Stated
from quorum_core.reviewing.source import Source

TOOL = "tool"


@attrs.frozen(kw_only=True)
class Grounded:
    """A claim whose quote is real."""

    claim: Claim
    critic: str
    origin: str
    source: Source
    span: Span
    related: Quote | None = None
    is_new: bool = True
    """False if a diff is under review and the finding is not its doing."""
    further_lines: tuple[int, ...] = ()
    """Lines that the finding also stands for, and so depends on."""
    also_reported_by: tuple[str, ...] = ()
    yields_to: tuple[str, ...] = ()
    merge_order: int = 1
    """Like `yields_to`, as its critic's file declares it."""


def ground(
    stated: Stated, sources: Sequence[Source], critic: str, origin: str, first_line: int = 1
) -> Grounded | Rejected:
    """Check a claim against its file: of a pair, the one that it names, else the one it quotes."""
    claim = stated.claim
    named = [s for s in sources if s.path == stated.path.removeprefix("./")] or sources
    located = [(s, s.index.locate(claim.quote, claim.line or first_line)) for s in named]
    source, span = next((pair for pair in located if isinstance(pair[1], Span)), located[0])
    if not isinstance(span, Span) or not claim.tool:
        return reject(claim, critic, span if isinstance(span, str) else NO_EVIDENCE)
    is_new = claim.caused_by_change or _touches(source, span)
    related = None
    if stated.other_quote and len(sources) > 1:
        other = next(s for s in sources if s is not source)
        second = other.index.locate(stated.other_quote)
        if isinstance(second, str):
            reason = f"the second quote is not in {other.path}" if second == NOT_FOUND else second
            return reject(claim, critic, reason)
        related = Quote(
            path=other.path, line=second.line, end_line=second.end_line, text=second.text
        )
        is_new = is_new or _touches(other, second)
    return Grounded(
        claim=claim,
        critic=critic,
        origin=origin,
        source=source,
        span=span,
        related=related,
        is_new=is_new,
    )


def ground_at_line(claim: Claim, source: Source, critic: str) -> Grounded | Rejected:
    """Check a code critic's claim. Its line is exact, so even a short whole line is evidence."""
    line = claim.line or 0
    if (
        0 < line <= len(source.lines)
        and claim.quote.strip() == source.lines[line - 1].strip() != ""
    ):
        span = line_span(source, line)
        is_new = claim.caused_by_change or _touches(source, span)
        return Grounded(
            claim=claim, critic=critic, origin=TOOL, source=source, span=span, is_new=is_new
        )
    return ground(Stated(claim=claim), [source], critic, TOOL)


def line_span(source: Source, line: int) -> Span:
    """Return a line as a quote. An error at a blank line, or at the end, quotes the text before."""
    number = min(max(line, 1), len(source.lines))
    while number > 1 and not source.lines[number - 1].strip():
        number -= 1
    return Span(
        max(number, 1), max(number, 1), "".join(source.lines[number - 1 : number]).strip()[:500]
    )


def _touches(source: Source, span: Span) -> bool:
    return source.change is None or source.change.touches(span.line, span.end_line)


def reject(claim: Claim, critic: str, reason: str) -> Rejected:
    return Rejected(
        critic=critic, severity=claim.severity, description=claim.description, reason=reason
    )
