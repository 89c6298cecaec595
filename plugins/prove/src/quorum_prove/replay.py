"""`quorum prove --replay`: the saved probes on the present working tree, with no model."""

import json
from collections.abc import Callable, Sequence

import attrs

from quorum_core import Finding, ProbeRun, QuorumError, RunResult, log_safe, one_line, printable
from quorum_prove.lab import Focus, Lab
from quorum_prove.versions import Version

_HEADLINES = {"passed": "Passes", "defect": "Shows the defect", "broken": "Does not work"}


@attrs.frozen
class Replayed:
    finding: Finding
    run: ProbeRun
    problem: str


def replay(
    saved: RunResult, lab: Lab, present: Version, mask: Callable[[str], str]
) -> list[Replayed]:
    replayed = []
    for finding in saved.findings:
        proof = finding.proof
        if proof is None or proof.probe is None or proof.outcome == "INCONCLUSIVE":
            continue
        if problem := lab.why_not(proof.probe.language):
            raise QuorumError(problem)
        seen = lab.run(proof.probe, present, Focus(path=finding.path), mask)
        # A copied result is not known to have been masked.
        shown = attrs.evolve(finding, description=mask(finding.description))
        replayed.append(Replayed(shown, seen.run, seen.problem))
    return replayed


def exit_code(replayed: Sequence[Replayed]) -> int:
    results = {each.run.result for each in replayed}
    if "defect" in results:
        return 2
    return 3 if "broken" in results else 0


def as_text(replayed: Sequence[Replayed]) -> str:
    lines = []
    for each in replayed:
        finding = each.finding
        place = f"{finding.severity} {finding.path}:{finding.line}, id {finding.id}"
        lines.append(one_line(f"{_HEADLINES[each.run.result]}: {place}"))
        lines.append(f"  {one_line(finding.description)}")
        if each.problem:
            lines.append(f"  The probe is broken: {each.problem}.")
        lines += [f"       | {line}" for line in printable(each.run.output).splitlines()]
        lines.append("")
    passed = sum(each.run.result == "passed" for each in replayed)
    lines.append(f"Probes that pass on the present files: {passed:,} of {len(replayed):,}")
    return log_safe("\n".join(lines))


def as_json(replayed: Sequence[Replayed]) -> str:
    probes = []
    for each in replayed:
        place = {"id": each.finding.id, "path": each.finding.path, "line": each.finding.line}
        probes.append(place | attrs.asdict(each.run))
    return json.dumps({"format": 1, "probes": probes}, indent=2)
