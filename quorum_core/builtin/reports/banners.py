"""The banners that qualify a verdict: critics that did not answer, no model, or a rejection."""

from collections.abc import Sequence

from quorum_core.builtin.reports.phrases import minute, sentence, some
from quorum_core.result import ArtifactResult, CriticResult, RunResult
from quorum_core.severity import Status
from quorum_core.text import one_line, plural


def status_banners(result: RunResult) -> list[str]:
    banners = []
    if result.status not in (Status.COMPLETE, Status.OFFLINE):
        banners.append(_status_banner(result))
    statuses = {result.status, *(artifact.status for artifact in result.artifacts)}
    if result.offline_requested or Status.OFFLINE in statuses:
        banners.append(_offline_banner(result.artifacts))
    if rejection := result.rejection:
        before = f" The verdict was {rejection.previous_verdict}."
        banners.append(
            f"❌ Rejected by {rejection.by} at {minute(rejection.at)}: "
            f"{sentence(rejection.reason)}{before if rejection.previous_verdict else ''}"
        )
    return [one_line(banner) for banner in banners]


def counted_critics(result: RunResult) -> list[CriticResult]:
    """A change has one panel, so each critic counts once, by its worst outcome."""
    critics = [critic for artifact in result.artifacts for critic in artifact.critics]
    if result.change is None:
        return critics
    worst: dict[str, CriticResult] = {}
    for critic in critics:
        if critic.name not in worst or critic.status != "returned":
            worst[critic.name] = critic
    return list(worst.values())


def _status_banner(result: RunResult) -> str:
    if result.status is Status.FAILED:
        return "❌ QUORUM_FAILED: All critics failed"
    if result.status is Status.PENDING:
        waiting = f" ({plural(len(result.pending), 'task')} to answer)" if result.pending else ""
        return f"⏳ PENDING: the review is not finished{waiting}."
    critics = counted_critics(result)
    returned = sum(critic.status == "returned" for critic in critics)
    share = f"{returned:,} of {len(critics):,} critics returned."
    if result.status is Status.PARTIAL:
        partial = [a for a in result.artifacts if a.status is Status.PARTIAL]
        names = sorted({c.name for a in partial for c in a.critics if c.status == "returned"})
        where = f" for {some([a.path for a in partial], 3)}" if len(result.artifacts) > 1 else ""
        return f"⚠️ PARTIAL: only {' or '.join(names)} answered{where}; {share}"
    return f"⚠️ DEGRADED: {share if returned < len(critics) else 'not everything was reviewed.'}"


def _offline_banner(artifacts: Sequence[ArtifactResult]) -> str:
    ran = sorted({c.name for a in artifacts for c in a.critics if c.status == "returned"})
    banner = "⚠️ OFFLINE: no model was used."
    if not ran:
        return f"{banner} Only the pre-screen ran." if artifacts else banner
    banner += f" What ran: the pre-screen, {', '.join(ran)}."
    bare = sum(not artifact.critics and artifact.size > 0 for artifact in artifacts)
    return f"{banner} {plural(bare, 'file')} had only the pre-screen." if bare else banner
