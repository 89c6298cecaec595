"""The rounds of proposing and rechecking.

A resumed run replays this from the start, so it depends on nothing but what the bench answers.
"""

from collections.abc import Sequence
from typing import Any

from quorum_core import Artifact, Failure, Finding, Fix, Workbench
from quorum_fix import prompt, replacements
from quorum_fix.errors import LeftToUserError, UnusableError
from quorum_fix.judging import objections
from quorum_fix.lines import Change, changes
from quorum_fix.patches import make_patch
from quorum_fix.replacements import TOUCHES_SECRET, Edit, apply_edits, secret_lines
from quorum_fix.saving import SavedForm
from quorum_fix.syntax import check_still_parses

# One with every proposal and, if only some held, one with those alone.
_RECHECKS_A_ROUND = 2
"""Reviews of a file in one round of fixing, beside the call for the proposal."""


class ReplacementFixer:
    def fix(self, bench: Workbench, rounds: int) -> Fix:
        serious = [finding for finding in bench.result.findings if finding.severity.serious]
        try:
            repair = _Repair(bench, serious)
        except LeftToUserError as error:
            return Fix(unfixed={finding.id: str(error) for finding in serious})
        played = 0
        while repair.open and played < rounds:
            repair.play_round()
            played += 1
        return Fix(
            fixed=tuple(finding.id for finding in serious if finding in repair.fixed),
            unfixed={f.id: repair.reasons[f] for f in serious if f not in repair.fixed},
            patch=bench.save_patch(repair.patch) if repair.fixed else None,
            rounds=played,
        )


class _Repair:
    """One file's progress. `patch` always leads to a version that passed its recheck as a whole."""

    def __init__(self, bench: Workbench, findings: list[Finding]) -> None:
        self._bench = bench
        self._original = self._current = bench.artifact
        self._form = SavedForm(self._original)
        self._masked = bench.mask(self._original.data)
        secret = secret_lines(self._original.text, self._masked)
        self._secret_bytes = self._form.byte_ranges(secret)
        self._secret_text = {self._original.lines[index] for index in secret}
        self._failed: dict[Finding, list[object]] = {}
        self._proposed: dict[Finding, list[dict[str, Any]]] = {}
        self.open = list(findings)
        self.fixed: list[Finding] = []
        self.reasons = dict.fromkeys(findings, "no fix was tried")
        self.patch = b""
        for finding in findings:
            if finding.path != self._original.path:
                self._turn_down(finding, LeftToUserError("it concerns the other file of a pair"))
            elif secret.issuperset(range(finding.line - 1, finding.end_line)):
                self._turn_down(finding, LeftToUserError(TOUCHES_SECRET))

    def play_round(self) -> None:
        self._proposed = self._ask()
        edits: dict[Finding, list[Edit]] = {}
        for finding, proposed in self._proposed.items():
            try:
                own = self._edits(proposed)
                self._version(edits | {finding: own})
                edits[finding] = own
            except UnusableError as error:
                self._turn_down(finding, error)
        for _ in range(_RECHECKS_A_ROUND):
            edits = self._recheck(edits) if edits else {}
        for finding in edits:
            self._turn_down(finding, UnusableError("it was only rechecked with edits that failed"))

    def _ask(self) -> dict[Finding, list[dict[str, Any]]]:
        made = changes(self._original.lines, self._current.lines)
        question = prompt.write_prompt(
            self._original.path, self._masked, self.open, made, self._failed
        )
        answer = self._bench.ask(prompt.SYSTEM, question, prompt.SCHEMA)
        listed = None if isinstance(answer, Failure) else answer.get("replacements")
        if isinstance(listed, list) and all(isinstance(item, dict) for item in listed):
            return {
                finding: [item for item in listed if str(item.get("finding")) == str(number)]
                for number, finding in enumerate(self.open, 1)
            }
        for finding in list(self.open):
            if isinstance(answer, Failure):
                self._turn_down(finding, LeftToUserError(f"the model failed: {answer.message}"))
            else:
                self._turn_down(finding, UnusableError("the answer is no list of replacements"))
        return {}

    def _edits(self, proposed: list[dict[str, Any]]) -> list[Edit]:
        if not proposed:
            raise LeftToUserError("the model proposed no change")
        edits = [replacements.locate(item, self._current.text, self._masked) for item in proposed]
        replacements.check_is_a_repair(self._current.text, edits)
        return edits

    def _version(self, edits: dict[Finding, list[Edit]]) -> tuple[Artifact, bytes]:
        """Return the file with these edits too, and the patch from the original."""
        text = apply_edits(self._current.text, (edit for own in edits.values() for edit in own))
        version = self._form.with_text(text)
        if not version.text.strip() or version.data in (self._current.data, self._original.data):
            raise UnusableError("the edits leave the file empty, or as it was")
        check_still_parses(self._current, version)
        if self._secret_text:
            # An edit nearby can keep a credential from being recognised, and so from being masked.
            still = secret_lines(version.text, self._bench.mask(version.data))
            if not self._secret_text <= {version.lines[index] for index in still}:
                raise LeftToUserError(TOUCHES_SECRET)
        patch = make_patch(version.path, self._original.data, version.data, self._secret_bytes)
        return version, patch

    def _recheck(self, edits: dict[Finding, list[Edit]]) -> dict[Finding, list[Edit]]:
        """Keep the edits if all of them hold. Else give those that may hold without the rest."""
        try:
            version, patch = self._version(edits)
        except UnusableError:
            return edits
        made = changes(self._original.lines, version.lines)
        against = self._objections([*self.fixed, *edits], version.data, made)
        if not against:
            self._current, self._masked, self.patch = version, self._bench.mask(version.data), patch
            self.fixed += edits
            self.open = [finding for finding in self.open if finding not in edits]
            return {}
        # If only an earlier fix is faulted, it is these edits that undid it.
        blamed = {f: against[f] for f in edits if f in against} or dict.fromkeys(
            edits, f"it undoes another fix: {next(iter(against.values()))}"
        )
        for finding, reason in blamed.items():
            self._turn_down(finding, UnusableError(reason))
        return {finding: own for finding, own in edits.items() if finding not in blamed}

    def _objections(
        self, claimed: list[Finding], data: bytes, made: Sequence[Change]
    ) -> dict[Finding, str]:
        """A probe costs no call, so the critics are asked only once every probe passes."""
        failing = {f: reason for f in claimed if (reason := self._bench.retest(f, data))}
        return failing or objections(self._bench.result, self._bench.recheck(data), claimed, made)

    def _turn_down(self, finding: Finding, error: UnusableError) -> None:
        self.reasons[finding] = str(error)
        attempt = {"replacements": self._proposed.get(finding, []), "problem": str(error)}
        self._failed.setdefault(finding, []).append(attempt)
        if isinstance(error, LeftToUserError):
            self.open.remove(finding)
