"""Where the rubrics and critics that ship with Quorum are."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the data inside the package; a checkout has it at the top.
DATA = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent
