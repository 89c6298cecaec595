"""A result that was made elsewhere, such as in CI, and copied here without its run folder."""

import json
import os
from pathlib import Path

import attrs

from quorum_core.config.workspace import Workspace
from quorum_core.errors import QuorumError
from quorum_core.repo.output import OutputMasker
from quorum_core.repo.view import RepoView
from quorum_core.result import Finding, RunResult
from quorum_core.reviewing.saved.clone import ReviewedClone
from quorum_core.reviewing.saved.folder import finding_in
from quorum_core.screen.gate import map_strings
from quorum_core.screen.screener import Screener
from quorum_core.system import git
from quorum_core.system.documents import parse_document, read_bytes
from quorum_core.system.stored import restore
from quorum_core.task import digest
from quorum_core.text import one_line


def read_copied_result(file: Path) -> RunResult:
    if not os.path.lexists(file):
        raise QuorumError(
            f"Cannot read {file}: there is no such file. Download it from the CI job's artifacts."
        )
    data = read_bytes(file)
    if data.startswith(b"PK\x03\x04"):
        raise QuorumError(f"{file} is a ZIP archive. Unpack it, and name the verdict.json in it.")
    # The name tells the parser that it is JSON, whatever the download was called.
    name = str(file) if file.suffix.lower() == ".json" else f"{file} as verdict.json"
    document = parse_document(data, name)
    document.check_format()
    if "run_dir" not in document.mapping():
        raise QuorumError(f"{file} is not the result of a review. Name a run's verdict.json.")
    return restore(document.value, RunResult, file)


def read_masked_result(workspace: Workspace, file: Path) -> RunResult:
    """Read a result to show it. Nobody vouches that its credentials were masked."""
    document = json.loads(_read_untracked(workspace, file).to_json())
    texts: dict[str, str] = {}
    map_strings(lambda text: texts.setdefault(text, text), document)
    screener = Screener(workspace.registry, workspace.settings)
    # This makes known every credential that the rules find in any of the texts.
    screener.mask_text("\n".join(texts))
    masked = map_strings(screener.all_secrets.scrub_distinctive, document)
    return restore(masked, RunResult, file)


def find_copied_finding(
    workspace: Workspace, finding_id: str, file: Path
) -> tuple[Finding, RunResult]:
    """Return a finding and its run, with only those commits and paths that this clone has."""
    result = _read_untracked(workspace, file)
    finding = finding_in(result, finding_id)
    if finding is None:
        raise QuorumError(f"No finding with the id {one_line(finding_id, 80)} in {file}.")
    artifact = next((a for a in result.artifacts if a.path == finding.path), None)
    if artifact is None or not _is_consistent(finding):
        raise QuorumError(f"{file} is damaged: the finding does not match its id, file or lines.")

    clone = ReviewedClone(workspace.tree, result.change, file)
    clone.require(artifact)
    artifacts = tuple(a for a in result.artifacts if clone.has(a.path))
    related = finding.related if finding.related and clone.has(finding.related.path) else None
    also_at = tuple(repeat for repeat in finding.also_at if clone.has(repeat.path))
    finding = attrs.evolve(finding, related=related, also_at=also_at)
    return _with_masked_words(finding, workspace), attrs.evolve(result, artifacts=artifacts)


def _read_untracked(workspace: Workspace, file: Path) -> RunResult:
    """A change could bring a file of the very name that CI's commands print."""
    tree = workspace.tree
    path = file.parent.resolve() / file.name
    is_in_repository = tree.is_repository and path.is_relative_to(tree.root)
    if is_in_repository and path.is_file() and git.is_tracked(tree.root, tree.name(path)):
        raise QuorumError(f"{tree.name(path)} is tracked by Git, so it is not trusted as a result.")
    return read_copied_result(file)


def _is_consistent(finding: Finding) -> bool:
    """The id vouches for the path and the anchor, which are what a baseline entry accepts."""
    is_hash = len(finding.anchor) == 16 and set(finding.anchor) <= set("0123456789abcdef")
    has_its_id = finding.id == digest(finding.path, finding.anchor)[:12]
    return is_hash and has_its_id and 1 <= finding.line <= finding.end_line


def _with_masked_words(finding: Finding, workspace: Workspace) -> Finding:
    """Mask what the baseline and the verdict state keep as it is."""
    screener = Screener(workspace.registry, workspace.settings)
    mask = OutputMasker(workspace, screener, RepoView(workspace, screener)).mask
    return attrs.evolve(
        finding,
        description=mask(finding.description),
        critic=mask(finding.critic),
        criterion=finding.criterion and mask(finding.criterion),
    )
