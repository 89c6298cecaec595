"""The errors that Quorum expects, as opposed to bugs."""

import difflib


class QuorumError(Exception):
    """A problem that the user can fix. The message names the cause and the remedy."""


class StaleStateError(QuorumError):
    """A state store was asked to save over a version that is no longer current."""


def describe(error: BaseException) -> str:
    """Return one line for an exception raised by code that Quorum does not control."""
    text = " ".join(str(error).split())
    if isinstance(error, QuorumError):
        return text
    return f"{type(error).__name__}: {text}" if text else type(error).__name__


def suggest(word: str, known: list[str]) -> str:
    """Return a sentence that proposes the nearest of `known`, or lists them."""
    folded = {name.lower(): name for name in known}
    close = [folded[name] for name in difflib.get_close_matches(word.lower(), folded, n=1)]
    return f"Did you mean '{close[0]}'?" if close else f"Known: {', '.join(sorted(known))}."
