"""The text of one finding, in its thread or in the summary."""

from quorum_core import Finding, Wording
from quorum_forges import inert, markers
from quorum_forges.ledger import Posted

ASIDE = "aside"
GONE = "gone"

# The thread's place, its last line or the fix itself says these better.
_LEFT_OUT = ("Removed", "Also reported by", "Fixed by", "Not fixed")
_MOST_DETAILS = 8


def open_thread(finding: Finding, name: str, words: Wording, fix: str = "") -> str:
    parts = [
        f"**{finding.severity}**: {inert.prose(finding.description)}",
        *evidence(finding, words),
        fix,
        f"<sub>{byline(finding)} · False alarm? Reply `/quorum accept {name} REASON`.</sub>",
    ]
    body = "\n\n".join(filter(None, parts))
    return markers.marked(markers.THREAD, f"{name} {finding.severity}", body)


def set_aside_thread(finding: Finding, entry: Posted) -> str:
    body = f"☑️ **Not counted**, {inert.prose(finding.reason or '', 700)}\n\n{_reminder(entry)}"
    return markers.marked(markers.THREAD, f"{entry.id} {ASIDE}", body)


def gone_thread(name: str, entry: Posted | None, head: str) -> str:
    body = f"✅ **No longer found** at these lines, as of {head[:10]}."
    if entry:
        body += f"\n\n{_reminder(entry)}"
    return markers.marked(markers.THREAD, f"{name} {GONE}", body)


def _reminder(entry: Posted) -> str:
    return f"<sub>{entry.severity}: {inert.prose(entry.description)} · `{entry.id}`</sub>"


def evidence(finding: Finding, words: Wording) -> list[str]:
    """Return the quotes, the remedy and the proof, as blocks of Markdown."""
    parts = ["The change removes:"] if finding.side == "base" else []
    parts.append(inert.block("\n".join(text for _, text in words.quote(finding))))
    if related := finding.related:
        parts.append(f"Compare {inert.code(f'{related.path}:{related.line}')}:")
        parts.append(inert.block(related.text))
    details = [item for item in words.details(finding).items() if item[0] not in _LEFT_OUT]
    for label, text in details[:_MOST_DETAILS]:
        shown = inert.code(text) if text.startswith("quorum ") else inert.prose(text, 1000)
        parts.append(f"**{inert.prose(label, 100)}:** {shown}")
    if exhibits := words.exhibits(finding):
        blocks = (
            f"{inert.prose(title)}:\n\n{inert.block(text)}" for title, text in exhibits.items()
        )
        parts.append(inert.folded("The proof", "\n\n".join(blocks)))
    return parts


def byline(finding: Finding) -> str:
    critics = inert.prose(", ".join([finding.critic, *finding.also_reported_by]), 200)
    criterion = inert.prose(finding.criterion or "", 100)
    return " · ".join(filter(None, [critics, criterion]))
