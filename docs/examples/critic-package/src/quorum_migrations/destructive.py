"""Finds SQL statements that delete stored data."""

import re

from quorum_core import Artifact, Claim, Rubric, Severity, Skip

# Comments and strings are matched too, so that the words inside them are passed over.
_TOKEN = re.compile(
    r"--[^\n]*|/\*.*?(?:\*/|\Z)|'[^']*'?"
    r"|\b(?P<destructive>DROP\s+(?:TABLE|COLUMN)\b|TRUNCATE\b(?!\s*\())",
    re.IGNORECASE | re.DOTALL,
)


class DestructiveSql:
    def review(self, artifact: Artifact, rubric: Rubric) -> list[Claim] | Skip:
        if artifact.suffix != ".sql":
            return Skip("not SQL")
        claims, line, counted = [], 1, 0
        for match in _TOKEN.finditer(artifact.text):
            if match["destructive"]:
                line += artifact.text.count("\n", counted, match.start())
                counted = match.start()
                claims.append(_claim(artifact, line))
        return claims


def _claim(artifact: Artifact, line: int) -> Claim:
    return Claim(
        severity=Severity.CRITICAL,
        description="This deletes data that a rollback cannot bring back.",
        quote=artifact.lines[line - 1],
        line=line,
        remediation="Stop using it in one release, and remove it in a later one.",
    )
