"""When a syntax error is no defect: the file is in disguise, or is broken on purpose.

A file that does not parse gets SKIP if it is a Git LFS pointer, an encrypted file, a template, zsh,
a script in another language, or notebook cells in a `.py` file. The linters follow the same list.
Templates are not rendered, so a real syntax error in one is not found. In Ansible's files, CI
workflows and Compose files, only a block tag on its own line makes a template.

In test data, such as a file under `fixtures/` or `testdata/`, a syntax error is doubtful. A Python
test module still blocks, and so does `tests/docker-compose.yml`.
"""

import attrs

from quorum_core.artifact import Artifact
from quorum_core.checks import DOUBTFUL, Hit, Skip


def excused(artifact: Artifact, hits: list[Hit]) -> list[Hit] | Skip:
    """Return what a syntax rule should say about a file in which its parser found `hits`."""
    if hits and artifact.disguise:
        return Skip(artifact.disguise.description)
    return as_test_data(artifact, hits)


def as_test_data(artifact: Artifact, hits: list[Hit]) -> list[Hit]:
    """Keep the hits from blocking if the file may be broken on purpose."""
    if not hits or not artifact.is_test_data:
        return hits
    return [attrs.evolve(hit, kind=DOUBTFUL) for hit in hits]
