"""PS-010: a file with nothing in it."""

from quorum_core.artifact import Artifact
from quorum_core.checks import Hit

# These files say something by being there.
_MARKER_NAMES = ("__init__.py", "__init__.pyi", "py.typed", "conftest.py", "requested")
_MARKER_ENDINGS = (".gitkeep", ".keep", ".nojekyll", ".placeholder", ".npmignore", ".lock")


class EmptyFile:
    """Finds a file that is empty or all whitespace, except `__init__.py` and the like."""

    def check(self, artifact: Artifact) -> list[Hit]:
        name = artifact.path.rpartition("/")[2].lower()
        if name in _MARKER_NAMES or name.endswith(_MARKER_ENDINGS):
            return []
        if not artifact.text:
            return [Hit(1, "The file is empty.")]
        return [Hit(1, "The file holds only whitespace.")] if artifact.text.isspace() else []
