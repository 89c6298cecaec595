"""PS-002: credentials, each with the exact span that must be masked."""

import itertools
from collections.abc import Iterable, Iterator

from quorum_core.artifact import Artifact
from quorum_core.builtin.rules.credentials.assignments import assigned_secrets
from quorum_core.builtin.rules.credentials.extents import end_of_value
from quorum_core.builtin.rules.credentials.grading import kind_of
from quorum_core.builtin.rules.credentials.kubernetes import manifest_secrets
from quorum_core.builtin.rules.credentials.logins import login_secrets
from quorum_core.builtin.rules.credentials.source import ScannedText
from quorum_core.builtin.rules.credentials.surroundings import Surroundings
from quorum_core.builtin.rules.credentials.tokens import private_keys, provider_tokens
from quorum_core.builtin.rules.credentials.values import Secret
from quorum_core.builtin.rules.scanning import LineCounter
from quorum_core.checks import Hit


class Credentials:
    """Finds passwords, tokens and private keys.

    Each is replaced by `__REDACTED__` in prompts, reports and saved files, even if the hit is
    ignored or the rule is disabled. If the rule cannot finish, the file goes to no model and its
    status is FAILED, unless the rule is disabled. A value on several lines of a file is one
    finding. In a change, it counts only if the change adds one of those lines.

    A hit is certain, guessed or doubtful, by how the value is known and where it stands:

    - Known by its format, like a provider's token or a private key, it is certain even in a test.
    - Known by its place, like a password in a URL, a header or a login command, it is certain in
      product code.
    - Known by its name, like a literal under `password` or a value in a Kubernetes Secret, it is
      guessed in product code.

    In tests, fixtures, examples and docs, the last two are mostly doubtful. So a real password
    there is masked and reported, but does not block. The path decides, which also catches product
    code such as `speed_test.py`. Lock files, translations and docstrings are treated in the same
    way. To make these count, grade `PS-002/doubtful` HIGH.

    These values are graded lower too, also in product code:

    - A login is only guessed if it stands in a comment. So is a login to a local host, if its
      password is easy or it stands in a file of defaults, such as a Compose file.
    - An easy password, such as `wordpress`, is doubtful in a comment or a file of defaults, unless
      it is for a remote host. It is doubtful in any login to `localhost`. A path or host with a
      word like `prod` counts as real.
    - A key that is made for browsers is doubtful, and so is a value such as `test-secret-7x`.
    - A token that was typed along the alphabet is doubtful in a comment, a test or an example.

    Placeholders, variables, hashes and ciphertext are no hits. Nothing is checked with a provider,
    so a revoked key is a hit. These are not found, and so not masked:

    - a secret without a known format, place or name, however random it looks;
    - a secret that the program computes, or that is encoded outside a Kubernetes Secret;
    - a named value under six characters, or one that reads like a label, a default or a variable;
    - most passphrases with spaces.
    """

    def check(self, artifact: Artifact) -> list[Hit]:
        source, around = ScannedText(artifact.text, artifact.path), Surroundings(artifact)
        found = itertools.chain(
            private_keys(source),
            provider_tokens(source),
            login_secrets(source),
            assigned_secrets(source, artifact.path),
            manifest_secrets(source),
        )
        secrets = list(_merged(filter(lambda secret: not around.is_label(secret), found)))
        starts = {secret.start for secret in secrets}
        whole = [s._replace(end=end_of_value(source, s.start, s.end, starts)) for s in secrets]
        lines, hits = LineCounter(artifact.text), []
        for secret in _merged(whole):
            kind, span = kind_of(secret, around), (secret.start, secret.end)
            hits.append(Hit(lines.at(secret.start), secret.message, kind=kind, secret=span))
        return hits


def _merged(secrets: Iterable[Secret]) -> Iterator[Secret]:
    """Make one of those that overlap. It covers them all, and is as certain as the surest."""
    last = None
    for secret in sorted(secrets, key=lambda secret: secret.start):
        if last and secret.start < last.end:
            surest = secret if secret.known_by > last.known_by else last
            last = surest._replace(start=last.start, end=max(last.end, secret.end))
            continue
        if last:
            yield last
        last = secret
    if last:
        yield last
