"""Putting untrusted text into a prompt."""

import hashlib


def delimit(label: str, text: str) -> str:
    """Wrap `text` in markers that it cannot close.

    The marker holds the text's own hash. A random one would do too, but would defeat caching.
    """
    tag = f"{label}-{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:16]}"
    return f"<{tag}>\n{text}\n</{tag}>"
