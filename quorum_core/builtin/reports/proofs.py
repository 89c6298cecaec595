"""What a report says about proofs."""

from collections import Counter
from collections.abc import Sequence

from quorum_core.proof import ProbeRun
from quorum_core.result import Finding, RunResult
from quorum_core.text import one_line, printable

_RESULTS = {"passed": "passes", "defect": "shows the defect", "broken": "does not work"}


def headline(finding: Finding) -> str:
    if finding.proof is None:
        return ""
    blocks = " This blocks by itself." if finding.is_proven_serious else ""
    return f"{finding.proof.outcome}. {finding.proof.reason}{blocks}"


def exhibits(finding: Finding, result: RunResult, replay_command: str) -> dict[str, str]:
    proof = finding.proof
    if proof is None or proof.probe is None:
        return {}
    texts = {f"The probe ({one_line(proof.probe.language, 20)})": proof.probe.source}
    reviewed = "the change" if result.change else "the reviewed code"
    for side, run in (("the base", proof.base), (reviewed, proof.change)):
        if run is not None:
            texts[f"On {side} it {_ending(run)}"] = run.output.strip("\n") or "(no output)"
    if proof.outcome != "INCONCLUSIVE":
        texts["To run it again"] = replay_command
    return {title: printable(text).strip("\n") for title, text in texts.items()}


def tally(findings: Sequence[Finding]) -> str:
    outcomes = Counter(finding.proof.outcome for finding in findings if finding.proof)
    return ", ".join(f"{count:,} {outcome}" for outcome, count in outcomes.items())


def _ending(run: ProbeRun) -> str:
    if run.exit_code is None:
        return "was stopped"
    return f"{_RESULTS[run.result]} (exit {run.exit_code})"
