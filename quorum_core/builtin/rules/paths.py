"""PS-001: paths that exist on one person's machine alone."""

import re
from collections.abc import Iterator

from quorum_core.artifact import Artifact
from quorum_core.builtin.rules.scanning import Locator, ascii_view, hits_at, line_before
from quorum_core.checks import Hit

_USER = r"[A-Za-z0-9?][\w.?-]*"
_HOME = Locator(
    rf"/(?:home|Users)/{_USER}"
    rf"|(?i:\b[a-z]:(?:\\{{1,4}}|/)(?:users|documents and settings)(?:\\{{1,4}}|/)){_USER}"
)
# Anything else in front makes it the middle of a URL, a route or a relative path.
_STARTS_PATH = re.compile(
    r"(?:^|[\s\"'`=:,;(\[<>|]|file://(?:localhost|/)?|sqlite:///|\s-[A-Za-z]|\\n|/mnt/[a-z])$"
)
_ROUTE = re.compile(
    r"(?i)(?:\b(?:GET|POST|PUT|PATCH|DELETE|route|href|url|to)\b[ (=:\"']{1,4}|\]\()$"
)
# Stand-ins, and the accounts that images and CI services have on every machine.
_NOBODY = re.compile(
    r"(?i)(?:my|some|the|other)?[-_]?(?:user|login)(?:[-_]?name|s|\d)?|your.*|x+|\d+|.|name|me|you"
    r"|foo|bar|baz|example.*|someone|somebody|test|public|default|shared|all|guest|index(?:\..*)?"
    r"|runner|runneradmin|circleci|travis|jenkins|vsts|node|app|appuser|nonroot|vscode|jovyan"
    r"|linuxbrew|ubuntu|ec2-user|vagrant|docker|git|www|web_user|site|gradle|airflow|pyodide"
)


class MachinePaths:
    """Finds a path into someone's home folder, on Linux, macOS or Windows.

    It leaves alone URLs, routes, stand-in user names, and the accounts of CI services and images.
    """

    def check(self, artifact: Artifact) -> list[Hit]:
        return hits_at(artifact.text, _homes(artifact.text))


def _homes(text: str) -> Iterator[tuple[int, str]]:
    for start, end in _HOME.spans(ascii_view(text)):
        user = text[start:end].replace("\\", "/").rpartition("/")[2].rstrip(".")
        if _NOBODY.fullmatch(user):
            continue
        before = line_before(text, start, 20)
        if text[start] != "/" or (_STARTS_PATH.search(before) and not _ROUTE.search(before)):
            yield start, "A path into one user's home folder, which other machines do not have."
