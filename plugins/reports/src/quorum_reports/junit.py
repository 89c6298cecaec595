"""JUnit XML: a test case for each file. What blocks is a failure, what went unreviewed an error."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from quorum_core import ArtifactResult, RunResult, Status, Wording, log_safe, printable
from quorum_reports.messages import finding_message, status_message, title

_NOT_IN_XML = re.compile("[\ufffe\uffff]")


class JunitReport:
    """JUnit XML, with a test case for each file.

    REVISE and REJECT are failures, and a file that was not fully reviewed is an `<error>`. Findings
    that do not block are in the case's `<system-out>`.
    """

    def render(self, result: RunResult) -> str:
        words = Wording(result)
        suite = Element("testsuite", name="quorum")
        properties = SubElement(suite, "properties")
        for name, value in ({"Verdict": words.verdict} | words.facts() | words.summary()).items():
            _add(properties, "property", name=name, value=value)
        for artifact in words.artifacts():
            _add_artifact(suite, artifact, result, words)
        for skip in result.skipped:
            case = _case(suite, skip.path)
            _add(case, "error" if skip.degrades else "skipped", message=f"Skipped: {skip.reason}")
        _add_run(suite, result, words)
        remarks = filter(None, [status_message(words), words.download_hint()])
        _add(suite, "system-out", "\n".join(remarks))
        counts = {
            "tests": str(len(suite.findall("testcase"))),
            "failures": str(len(suite.findall("testcase/failure"))),
            "errors": str(len(suite.findall("testcase/error"))),
            "time": f"{result.usage.seconds:.3f}",
        }
        suite.attrib |= counts | {"skipped": str(len(suite.findall("testcase/skipped")))}
        root = Element("testsuites", counts)
        root.append(suite)
        indent(root)
        # Character references keep the file right whatever the encoding of stdout.
        xml = tostring(root, encoding="us-ascii").decode()
        return f'<?xml version="1.0" encoding="UTF-8"?>\n{log_safe(xml, hash_sign="&#35;")}\n'


def _add_artifact(
    suite: Element, artifact: ArtifactResult, result: RunResult, words: Wording
) -> None:
    findings = "\n\n".join(
        f"{title(f)} at {f.path}:{f.line}\n{finding_message(f, words)}"
        for f in sorted(artifact.findings, key=lambda f: -f.severity.rank)
    )
    case = _case(suite, artifact.path, artifact.usage.seconds)
    blocking = artifact.verdict is not None and artifact.verdict.blocking
    if blocking:
        _add(case, "failure", findings, message=f"Quorum Verdict: {artifact.verdict}")
    chose_offline = artifact.status is Status.OFFLINE and result.offline_requested
    if artifact.status is not Status.COMPLETE and not chose_offline:
        # Readers take one outcome from a case, so a failure would hide the error.
        holder = _case(suite, f"{artifact.path} (not fully reviewed)") if blocking else case
        causes = "\n".join(words.gaps_in(artifact))
        _add(holder, "error", causes, message=f"Not fully reviewed: {artifact.status}")
    if findings and not blocking:
        _add(case, "system-out", findings)


def _add_run(suite: Element, result: RunResult, words: Wording) -> None:
    """Add what no file's case shows."""
    status = status_message(words)
    if result.verdict and result.verdict.blocking and suite.find("testcase/failure") is None:
        _add(_case(suite, "verdict"), "failure", status, message=f"Quorum Verdict: {words.verdict}")
    if not words.reviewed and suite.find("testcase/error") is None:
        _add(_case(suite, "status"), "error", status, message=f"Not reviewed: {result.status}")
    if suite.find("testcase") is None:  # Some CI systems fail on a report without tests.
        _case(suite, "nothing to review")


def _case(suite: Element, name: str, seconds: float = 0) -> Element:
    return _add(suite, "testcase", classname="quorum", name=name, time=f"{seconds:.3f}")


def _add(parent: Element, tag: str, text: str = "", /, **attributes: str) -> Element:
    element = SubElement(parent, tag, {name: _legal(value) for name, value in attributes.items()})
    element.text = _legal(text)
    return element


def _legal(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", printable(text))
