"""PS-002: credentials, each with the exact span that must be masked."""

import itertools
from collections.abc import Iterable, Iterator

from quorum_core.artifact import Artifact
from quorum_core.builtin.rules.credentials.assignments import assigned_secrets
from quorum_core.builtin.rules.credentials.logins import login_secrets
from quorum_core.builtin.rules.credentials.tokens import private_keys, provider_tokens
from quorum_core.builtin.rules.credentials.values import Secret
from quorum_core.builtin.rules.scanning import LineCounter, ascii_view
from quorum_core.checks import Hit


class Credentials:
    def check(self, artifact: Artifact) -> list[Hit]:
        # A file has no carriage returns by now, but a diff or a claim may.
        text = artifact.text.replace("\r", " ")
        view = ascii_view(text)
        lowered = view.lower()
        found = itertools.chain(
            private_keys(text, view),
            provider_tokens(text, view),
            login_secrets(text, lowered),
            assigned_secrets(text, lowered, artifact.suffix),
        )
        lines = LineCounter(text)
        return [
            Hit(lines.at(start), message, kind="guessed" if guessed else "", secret=(start, end))
            for start, end, guessed, message in _merged(found)
        ]


def _merged(secrets: Iterable[Secret]) -> Iterator[Secret]:
    """Make one of those that overlap. It covers them all, and is as certain as the surest."""
    last = None
    for secret in sorted(secrets, key=lambda secret: secret.start):
        if last and secret.start < last.end:
            surest = secret if last.guessed and not secret.guessed else last
            last = Secret(last.start, max(last.end, secret.end), surest.guessed, surest.message)
            continue
        if last:
            yield last
        last = secret
    if last:
        yield last
