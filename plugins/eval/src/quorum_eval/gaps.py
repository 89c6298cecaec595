"""Why a review cannot be scored."""

from collections.abc import Iterable

from quorum_core import ArtifactResult, RunResult, Status


def gaps_in(run: RunResult, paths: Iterable[str]) -> tuple[str, ...]:
    """Return what kept these files from a whole review, each cause once."""
    results = {artifact.path: artifact for artifact in run.artifacts}
    skipped = {entry.path: entry.reason for entry in run.skipped}
    causes = []
    for path in paths:
        if path in results:
            causes += _gaps(results[path])
        else:
            causes.append(f"skipped: {skipped.get(path, 'not reviewed')}")
    return tuple(dict.fromkeys(causes))


def _gaps(result: ArtifactResult) -> list[str]:
    gaps = [f"{c.name}: {c.error or c.status}" for c in result.critics if c.status != "returned"]
    if result.status in (Status.COMPLETE, Status.OFFLINE):
        return gaps
    return [*gaps, *result.gaps] or [f"the review was {result.status}"]
