"""The stage: for each serious finding, ask for a probe, try it, and ask again if it is broken."""

import re
from typing import Any

import attrs

from quorum_core import (
    Failure,
    Finding,
    Proof,
    QuorumError,
    RetestingStage,
    Severity,
    StageBench,
    StageQuestion,
    StageSetup,
    one_line,
)
from quorum_prove import prompt
from quorum_prove.lab import Lab
from quorum_prove.options import ProveOptions
from quorum_prove.runners import language_of
from quorum_prove.subject import ReviewedCode

_ATTEMPTS = 3
"""Tries to write a probe that works. The model sees the masked output of a broken one."""
_LOOKUP_ROUNDS = 3
_MISSING_FILE = re.compile("No module named|cannot import name|Cannot find module|No such file")
_MISSING_FILE_HINT = (
    " If the code needs a file that Git ignores, such as _version.py, name it in "
    "plugins.prove.copy. If it needs a package, see plugins.prove.runners."
)


@attrs.define
class _Inquiry:
    finding: Finding
    language: str
    question: str
    """It grows by an account of each broken probe."""
    proof: Proof | None = None
    is_open: bool = True


def make_stage(setup: StageSetup) -> "Prover | None":
    return Prover(setup) if setup.options["enabled"] else None


class Prover(RetestingStage):
    def __init__(self, setup: StageSetup) -> None:
        self._options = ProveOptions.of(setup.options)
        self._lab = Lab(setup.root, self._options)
        if setup.offline:
            raise QuorumError("--prove needs a model to write the probes. Name one with --model.")
        self._code = ReviewedCode(self._lab, setup)
        self._least = Severity.MEDIUM if setup.settings.depth == "thorough" else Severity.HIGH
        # A probe can print any file, so its output is a look-up too.
        self._may_look_up = setup.settings.lookups != "never"

    def run(self, bench: StageBench) -> dict[str, Proof]:
        inquiries = list(filter(None, (self._open(f, bench) for f in bench.findings)))
        if inquiries:
            self._code.confirm(bench.artifacts)
        for attempts_left in reversed(range(_ATTEMPTS)):
            asked = [inquiry for inquiry in inquiries if inquiry.is_open]
            answers = bench.ask([self._question(inquiry) for inquiry in asked])
            for inquiry, answer in zip(asked, answers, strict=True):
                self._take(inquiry, answer, bench)
                if inquiry.is_open and inquiry.proof and attempts_left:
                    inquiry.question += f"\n\n{self._account(inquiry, inquiry.proof, bench)}"
        return {i.finding.id: _with_hint(i.proof) for i in inquiries if i.proof}

    def retest(self, finding: Finding, data: bytes) -> str | None:
        proof = finding.proof
        if proof is None or proof.probe is None or not proof.is_reproduced:
            return None
        seen = self._code.try_fix(proof.probe, finding.path, data)
        if seen.run.result == "passed":
            return None
        if seen.run.result == "defect":
            return "its probe still shows the defect"
        return f"its probe no longer works: {seen.problem}"

    def _open(self, finding: Finding, bench: StageBench) -> _Inquiry | None:
        """The pre-screen's findings are about the text itself, so there is nothing to run."""
        if finding.severity.rank < self._least.rank or finding.critic == "prescreen":
            return None
        language = language_of(finding.path, bench.read(finding.path), self._options.runners)
        if language is None:
            return None
        if problem := self._lab.why_not(language):
            return _Inquiry(finding, language, "", _inconclusive(problem), is_open=False)
        listing = bench.listing(finding)
        question = prompt.question(finding, listing, self._code.changed, self._lab.runners)
        return _Inquiry(finding, language, question)

    def _question(self, inquiry: _Inquiry) -> StageQuestion:
        return StageQuestion(
            finding=inquiry.finding,
            system=prompt.SYSTEM,
            prompt=inquiry.question,
            schema=prompt.schema(self._lab.runners),
            lookup_rounds=_LOOKUP_ROUNDS if self._may_look_up else 0,
        )

    def _take(
        self, inquiry: _Inquiry, answer: dict[str, Any] | Failure | None, bench: StageBench
    ) -> None:
        inquiry.is_open = False
        if answer is None:
            inquiry.proof = None
            return
        if isinstance(answer, Failure):
            inquiry.proof = _inconclusive(f"The prover gave no answer: {answer.message}")
            return
        try:
            probe = prompt.read_probe(answer, self._lab.runners)
        except prompt.UnusableProbeError as error:
            inquiry.proof, inquiry.is_open = _inconclusive(str(error)), True
            return
        if probe is None:
            reason = f"The prover wrote no probe that works: {one_line(str(answer['reason']), 500)}"
            inquiry.proof = attrs.evolve(inquiry.proof or _inconclusive(""), reason=reason)
            return
        # What runs must be what the report shows.
        probe = attrs.evolve(probe, source=bench.mask(probe.source))
        is_python = inquiry.language == "py"
        inquiry.proof = self._code.try_probe(
            probe, inquiry.finding, bench.mask, is_python=is_python
        )
        inquiry.is_open = inquiry.proof.outcome == "INCONCLUSIVE"

    def _account(self, inquiry: _Inquiry, proof: Proof, bench: StageBench) -> str:
        """Output differs from run to run, and a resumed run must ask the same question."""
        key = repr((inquiry.question, proof.probe, self._options))
        return bench.keep(key, prompt.account(proof, with_output=self._may_look_up))


def _inconclusive(reason: str) -> Proof:
    return Proof(outcome="INCONCLUSIVE", reason=reason)


def _with_hint(proof: Proof) -> Proof:
    run = proof.change
    if run is None or run.result != "broken" or not _MISSING_FILE.search(run.output):
        return proof
    return attrs.evolve(proof, reason=proof.reason + _MISSING_FILE_HINT)
