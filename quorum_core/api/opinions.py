"""The second opinion as Python functions."""

import os
from collections.abc import Iterable, Sequence

from quorum_core.config.workspace import Tree, open_workspace
from quorum_core.errors import QuorumError
from quorum_core.events import Listener, ignore
from quorum_core.opinion import gate
from quorum_core.opinion.records import Intent
from quorum_core.opinion.report import SecondOpinion
from quorum_core.opinion.seeking import Seeker
from quorum_core.opinion.sessions import calling_agent
from quorum_core.opinion.subjects import OpinionRequest, choice, reviewed_version
from quorum_core.registry import Registry
from quorum_core.result import ArtifactResult
from quorum_core.reviewing.saved.copied import find_copied_finding
from quorum_core.reviewing.saved.folder import find_finding

PathLike = str | os.PathLike[str]


def seek_verdict(
    finding_id: str | None = None,
    *,
    from_file: PathLike | None = None,
    claim: str | None = None,
    paths: PathLike | Sequence[PathLike] = (),
    severity: str | None = None,
    origin: str | None = None,
    source: str = "review",
    intent: str = "confirm",
    note: str | None = None,
    session: str | None = None,
    agent: str | None = None,
    on_event: Listener | None = None,
    cwd: PathLike | None = None,
    config: PathLike | None = None,
    plugins: Iterable[object] = (),
    **settings: object,
) -> SecondOpinion:
    """Put one finding, by its id or as a claim, to a model of another family.

    `from_file` is a `verdict.json` from elsewhere, such as CI, in which to look for the id.
    `note` goes to the audit trail only. `session` and `agent` (`claude`, `codex`, `copilot`, or
    the calling model's id) default to what the environment says. A spent attempt comes back with
    `refused` set; bad input raises `QuorumError`. Nothing in this API confirms a candidate.
    """
    workspace = open_workspace(Registry(plugins), Tree.at(cwd), config, settings)
    copied_from = None if from_file is None else os.fspath(from_file)
    file = None if copied_from is None else workspace.tree.cwd / copied_from
    if file and finding_id is None:
        raise QuorumError("--from needs the id of a finding in that file.")
    seeker = Seeker(workspace, session, on_event or ignore, file)
    finding = version = None
    artifacts: Sequence[ArtifactResult] = ()
    if finding_id is not None:
        if file:
            finding, run = find_copied_finding(workspace, finding_id, file)
        else:
            finding, run = find_finding(workspace, finding_id)
        artifacts = run.artifacts
        version = reviewed_version(finding, run.change, artifacts)
    request = OpinionRequest(
        finding=finding,
        run_artifacts=artifacts,
        version=version,
        copied_from=copied_from,
        claim=claim,
        paths=[paths] if isinstance(paths, str | os.PathLike) else paths,
        severity=severity,
        origin=origin,
        source=source,
    )
    asked = choice(Intent, intent, "intent")
    return seeker.seek(request, asked, note or "", agent or calling_agent())


def verdict_status(
    *,
    session: str | None = None,
    cwd: PathLike | None = None,
    config: PathLike | None = None,
    plugins: Iterable[object] = (),
    **settings: object,
) -> tuple[SecondOpinion, ...]:
    """Return each finding's standing result for this session, branch and working tree."""
    workspace = open_workspace(Registry(plugins), Tree.at(cwd), config, settings)
    return gate.status(gate.open_journal(workspace, session))
