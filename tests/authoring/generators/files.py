"""Every generated file, as it should be."""

import json
from pathlib import Path

from . import api_listing, catalog, limits, references, schemas

ROOT = Path(__file__).parents[3]
COMMAND = "python tests/authoring/regenerate.py"
SCHEMAS = "quorum_core/schemas"
REFERENCE = "docs/reference"
API = "tests/authoring/public_api.txt"

_NOTICE = f"This page is generated from the code by `{COMMAND}`. Do not edit it."


def generated_files() -> dict[str, str]:
    """Return each file's text by its path from the root."""
    texts = schemas.texts()
    parsed = {name: json.loads(text) for name, text in texts.items()}
    pages = {
        "cli": ("Commands", references.commands()),
        "settings": ("Settings", catalog.settings()),
        "checks": ("Critics, rubrics and rules", catalog.checks()),
        "formats": ("Formats", catalog.formats(parsed)),
        "limits": ("Limits", limits.limits()),
        "hooks": ("Hooks", references.hooks()),
        "python": ("Python API", references.public_names()),
    }
    return {
        API: api_listing.listing(),
        **{
            f"{REFERENCE}/{name}.md": f"# {title}\n\n{_NOTICE}\n\n{body}\n"
            for name, (title, body) in pages.items()
        },
        **{f"{SCHEMAS}/{name}.schema.json": text for name, text in texts.items()},
    }
