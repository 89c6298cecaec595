"""PS-007: Markdown links to files or headings that are not there."""

from quorum_core.artifact import Artifact
from quorum_core.builtin.rules.scanning import is_markdown
from quorum_core.checks import Hit, Skip


class MarkdownLinks:
    """Finds a Markdown link or image whose file or heading is missing.

    It leaves alone code, other schemes, anything outside the repository, and a link such as
    `../setup/` that works from the built page's folder.
    """

    def check(self, artifact: Artifact) -> list[Hit] | Skip:
        if not is_markdown(artifact.path):
            return Skip("not a Markdown file")
        if not any(sign in artifact.text for sign in ("](", "]:", "<")):
            return []
        from quorum_core.builtin.rules.link_targets import broken_links

        return broken_links(artifact)
