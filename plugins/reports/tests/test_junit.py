import attrs
import pytest
from junitparser import JUnitXml

from quorum_core import Severity, Status, Verdict
from quorum_core.testing.renderer_contract import clean_result, sample_result
from quorum_reports.junit import JunitReport


def suite_of(result):
    (suite,) = JUnitXml.fromstring(JunitReport().render(result).encode())
    stated = (suite.tests, suite.failures, suite.errors, suite.skipped)
    suite.update_statistics()
    assert stated == (suite.tests, suite.failures, suite.errors, suite.skipped)
    return suite


def outcomes(result):
    return [[type(entry).__name__ for entry in case.result] for case in suite_of(result)]


def test_a_hostile_run_parses_with_one_outcome_a_case():
    assert outcomes(sample_result()) == [["Failure"], ["Error"], [], ["Skipped"], ["Error"]]
    failure = next(iter(suite_of(sample_result()))).result[0]
    assert "<script>forged()</script>" in failure.text
    assert "##[error]" in failure.text


@pytest.mark.parametrize("status", list(Status))
@pytest.mark.parametrize("files", [0, 1])
def test_what_was_not_reviewed_is_an_error(status, files):
    result = clean_result(status)
    result = attrs.evolve(result, artifacts=result.artifacts[:files])
    assert outcomes(result) == [[] if status is Status.COMPLETE else ["Error"]]


def test_an_error_gives_the_cause():
    (case,) = suite_of(clean_result(Status.DEGRADED))
    assert case.result[0].text == "code_hygiene failed: the server answered 401"


def test_a_chosen_offline_run_passes():
    assert outcomes(attrs.evolve(clean_result(Status.OFFLINE), offline_requested=True)) == [[]]


def test_a_rejected_run_fails_though_its_files_passed():
    assert outcomes(attrs.evolve(clean_result(), verdict=Verdict.REJECT)) == [[], ["Failure"]]


def test_notes_pass_and_can_be_read(run_with):
    result = run_with({"severity": Severity.LOW})
    artifact = attrs.evolve(result.artifacts[0], verdict=Verdict.PASS_WITH_NOTES)
    (case,) = suite_of(attrs.evolve(result, verdict=artifact.verdict, artifacts=(artifact,)))
    assert case.is_passed
    assert case.system_out.startswith("LOW security PC-003 at app.py:2\n")
