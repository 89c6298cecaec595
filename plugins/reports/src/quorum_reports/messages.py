"""Plain-text messages for the formats that another program displays."""

import json

from quorum_core import Finding, Wording, log_safe

_MOST_GAPS = 20
_QUOTE_LINES = 12
_QUOTE_WIDTH = 500


def title(finding: Finding) -> str:
    return " ".join(filter(None, [finding.severity, finding.critic, finding.criterion]))


def finding_message(finding: Finding, words: Wording) -> str:
    lines = [finding.description, *_quoted(finding.evidence_result)]
    if related := finding.related:
        lines += [f"Compare {related.path}:{related.line}", *_quoted(related.text)]
    lines += [f"{label}: {text}" for label, text in words.details(finding).items()]
    for heading, text in words.exhibits(finding).items():
        lines += [f"{heading}:", *(f"> {line}" for line in text.split("\n"))]
    lines.append(f"For a second opinion: {words.seek_command(finding)}")
    return "\n".join(lines)


def status_message(words: Wording) -> str:
    """Say what qualifies the verdict, what was not reviewed, and how to go on."""
    gaps = [
        f"{paths[0]}{f' and {len(paths) - 1:,} more' if len(paths) > 1 else ''}: {gap}"
        for gap, paths in words.gaps().items()
    ]
    if len(gaps) > _MOST_GAPS:
        gaps[_MOST_GAPS:] = [f"and {len(gaps) - _MOST_GAPS:,} more causes"]
    return "\n".join([*words.banners(), *gaps, *words.notes(), *words.unproven(), *words.closing()])


def as_json(document: object) -> str:
    return log_safe(json.dumps(document, indent=2), hash_sign=r"\u0023") + "\n"


def _quoted(text: str) -> list[str]:
    lines = text.strip("\n").split("\n")
    shown = [line if len(line) <= _QUOTE_WIDTH else f"{line[:_QUOTE_WIDTH]}…" for line in lines]
    if len(shown) > _QUOTE_LINES:
        shown[_QUOTE_LINES:] = ["…"]
    return [f"> {line}" for line in shown]
