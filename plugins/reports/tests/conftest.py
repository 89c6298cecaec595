import attrs
import pytest

from quorum_core import Severity, Verdict
from quorum_core.testing.renderer_contract import clean_result, sample_result


@pytest.fixture(autouse=True)
def _outside_ci(monkeypatch):
    """On GitHub Actions the tests would otherwise write to the real job's summary."""
    monkeypatch.delenv("CI", raising=False)
    monkeypatch.delenv("GITHUB_STEP_SUMMARY", raising=False)


@pytest.fixture
def run_with():
    """Return a maker of complete, blocking runs: one finding for each dict of changed fields."""
    base = attrs.evolve(
        sample_result("word").findings[0],
        severity=Severity.HIGH,
        critic="security",
        criterion="PC-003",
        path="app.py",
        remediation=None,
        also_reported_by=(),
        related=None,
        cross_check=None,
        second_opinion=None,
    )

    def make(*changes):
        findings = tuple(attrs.evolve(base, id=f"id{n}", **c) for n, c in enumerate(changes))
        clean = clean_result()
        artifact = attrs.evolve(clean.artifacts[0], verdict=Verdict.REVISE, findings=findings)
        return attrs.evolve(clean, verdict=Verdict.REVISE, artifacts=(artifact,))

    return make
