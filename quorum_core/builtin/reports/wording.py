"""What a report says, in the same words for every format.

A report's summary has these rows. One with nothing to count may be left out.

- **Evidence-rejected**: claims that failed the quote check or could not be read. The serious ones
  are shown in full, and only the JSON has the text of the others.
- **Merged**: findings that were folded into another about the same defect.
- **Suppressed**: findings that do not count, by reason.
- **Ignored**: pre-screen hits that a comment or `prescreen_ignore` silenced.
- **Not honoured**: ignore comments that the change itself adds.
- **Skipped**: files that were not reviewed, by reason.
- **Base64 not sent**: files with base64 data that the critics did not see.
- **Encoding guessed**: files that are not Unicode, with the encoding that was used.
- **Proofs**: the findings that a probe was asked for, by outcome.
- **Fixes**: the findings that a patch fixes, and those that it does not.
- **Tokens** and **Cost**: the sum of all calls. The cost is `unknown` if one call has no price.
"""

import re
from collections import Counter
from collections.abc import Iterable

from quorum_core.builtin.reports import proofs
from quorum_core.builtin.reports.banners import counted_critics, status_banners
from quorum_core.builtin.reports.directions import DOWNLOAD_HINT, Directions, is_ci
from quorum_core.builtin.reports.phrases import minute, sentence, some, tally
from quorum_core.result import ArtifactResult, Finding, Opinion, RunResult, Totals
from quorum_core.severity import Severity, Status, Verdict
from quorum_core.text import one_line, plural, printable

WORST_FIRST = tuple(reversed(Severity))

# GitHub's runner trims a line before it looks for `::`. It takes `##[` anywhere in a line, as
# Azure Pipelines and TeamCity do with their own forms.
_LEADING_COMMAND = re.compile(r"^([^\S\n]*)(?=::)", re.MULTILINE)
_INLINE_COMMAND = re.compile(r"(?<=#)#(?=(?:vso|teamcity)?\[)", re.IGNORECASE)
_LONGEST_SOURCE_LINE = 200


def log_safe(text: str, *, hash_sign: str = r"\#") -> str:
    """Break whatever a CI runner would obey. `hash_sign` is the format's other way to write `#`."""
    return _INLINE_COMMAND.sub(lambda _: hash_sign, _LEADING_COMMAND.sub(r"\1\\", text))


class Wording:
    """A run in sentences. They hold untrusted text, which each format must escape in its way."""

    def __init__(self, result: RunResult, *, in_ci: bool | None = None) -> None:
        """In CI, commands name a downloaded `verdict.json`. None asks the variable `CI`."""
        self._result = result
        self._in_ci = is_ci() if in_ci is None else in_ci
        self._directions = Directions(result.run_dir, in_ci=self._in_ci)
        self._fixes = {a.path: a.fix for a in result.artifacts if a.fix}

    @property
    def verdict(self) -> str:
        """The verdict, or the word that stands in its place."""
        if self._result.verdict is not None:
            return self._result.verdict.value
        return "QUORUM_FAILED" if self._result.status is Status.FAILED else "NO VERDICT"

    @property
    def reviewed(self) -> bool:
        """Whether all the review that was asked for took place."""
        status = self._result.status
        return status is Status.COMPLETE or (
            status is Status.OFFLINE and self._result.offline_requested
        )

    def banners(self) -> list[str]:
        """Say what qualifies the verdict. The first is about the status unless that is COMPLETE."""
        return status_banners(self._result)

    def notes(self) -> list[str]:
        """Return the run's notes, without advice that the reader cannot follow."""
        return [self._directions.note(note) for note in self._result.notes]

    def download_hint(self) -> str:
        """In CI, say where the file that the commands name comes from. Otherwise it is empty."""
        return DOWNLOAD_HINT if self._in_ci and self._result.findings else ""

    def closing(self) -> list[str]:
        """Say what a reader of a change's verdict could take amiss. It belongs at the very end."""
        result = self._result
        if result.change is None or result.verdict is None or result.rejection:
            return []
        if result.verdict.blocking:
            blocks_alone = any(a.verdict and a.verdict.blocking for a in result.artifacts)
            return [] if blocks_alone else ["No file blocks by itself, but the findings add up."]
        high = sum(finding.severity is Severity.HIGH for finding in result.findings)
        advice = "did not block this change. To block on one, use --fail-on HIGH."
        return [f"{plural(high, 'HIGH finding')} {advice}"] if high else []

    def unproven(self) -> list[str]:
        """Give in full each CRITICAL or HIGH claim whose quote failed the check."""
        claims = []
        for artifact in self._result.artifacts:
            for claim in artifact.rejected:
                if claim.severity and claim.severity.serious:
                    # In a change, a claim that names no file may be about any of them.
                    place = claim.path or ("the change" if self._result.change else artifact.path)
                    quoted = f" It quoted: {claim.quote}" if claim.quote else ""
                    claims.append(
                        f"Unproven {claim.severity} claim by {claim.critic} about {place}: "
                        f"{sentence(claim.description)} Not counted: {claim.reason}.{quoted}"
                    )
        return [one_line(claim, 6000) for claim in claims]

    def gaps(self) -> dict[str, list[str]]:
        """Map each reason why something was not reviewed to the paths that it concerns."""
        gaps: dict[str, list[str]] = {}
        for artifact in self.artifacts():
            for gap in self.gaps_in(artifact):
                gaps.setdefault(gap, []).append(artifact.path)
        for skipped in self._result.skipped:
            if skipped.degrades:
                gaps.setdefault(one_line(f"Skipped: {skipped.reason}"), []).append(skipped.path)
        return gaps

    @staticmethod
    def gaps_in(artifact: ArtifactResult) -> list[str]:
        """Say what was not reviewed in one artifact, and why."""
        causes: dict[str, list[str]] = {}
        for critic in artifact.critics:
            if critic.status == "failed":
                causes.setdefault(critic.error or "no cause given", []).append(critic.name)
        gaps = [f"{', '.join(names)} failed: {cause}" for cause, names in causes.items()]
        if any(critic.status == "pending" for critic in artifact.critics):
            gaps.append("Not every critic has answered yet")
        gaps += artifact.gaps
        gaps += [
            f"{rule.id} did not run: {rule.reason}"
            for rule in artifact.prescreen
            if rule.crashed and not any(rule.id in gap for gap in gaps)
        ]
        return [one_line(gap) for gap in dict.fromkeys(gaps)]

    def artifacts(self) -> list[ArtifactResult]:
        """Return the artifacts, worst first: blocking, then not reviewed, then by findings."""

        def badness(artifact: ArtifactResult) -> tuple[int, ...]:
            counts = Counter(finding.severity for finding in artifact.findings)
            verdict = artifact.verdict or Verdict.PASS
            missing = artifact.status.rank if artifact.status.rank > Status.OFFLINE.rank else 0
            return (verdict.blocking, missing, *(counts[severity] for severity in WORST_FIRST))

        return sorted(self._result.artifacts, key=badness, reverse=True)

    def facts(self) -> dict[str, str]:
        """Say what was reviewed, how and when."""
        result = self._result
        rubrics = {f"{a.rubric.name} {a.rubric.version}".strip() for a in result.artifacts}
        critics = counted_critics(result)
        states = Counter(critic.status for critic in critics)
        panel = f"{len(critics):,} dispatched, {states['returned']:,} returned"
        panel += f", {states['failed']:,} degraded"
        panel += f", {states['pending']:,} pending" if states["pending"] else ""
        panel += f" ({', '.join(dict.fromkeys(c.name for c in critics))})" if critics else ""
        facts = {
            "Target": some(result.targets or [a.path for a in result.artifacts], 10) or "none",
            "Rubric": ", ".join(sorted(rubrics)) or "none",
            "Depth": result.depth,
            "Critics": panel,
            "Models": ", ".join(sorted({critic.model for critic in critics if critic.model})),
            "Status": result.status.value,
            "Timestamp": minute(result.started_at, result.timezone),
            "Run": self._directions.run_folder(),
            "Plugins": ", ".join(f"{name} {version}" for name, version in result.plugins.items()),
        }
        return {label: one_line(text) for label, text in facts.items() if text}

    def summary(self, *, zeros: bool = False) -> dict[str, str]:
        """Count what did not become a finding, and what the run used. `zeros` keeps empty rows."""
        artifacts = self._result.artifacts
        rejected = [claim for artifact in artifacts for claim in artifact.rejected]
        serious = sum(bool(claim.severity and claim.severity.serious) for claim in rejected)
        merged = sum(artifact.merged for artifact in artifacts)
        rules = [rule for artifact in artifacts for rule in artifact.prescreen]
        ignored = sum(rule.ignored for rule in rules)
        rows = {}
        if rejected or zeros:
            claimed = f" ({serious:,} claimed CRITICAL or HIGH)" if rejected else ""
            rows["Evidence-rejected"] = plural(len(rejected), "finding") + claimed
        if merged or zeros:
            rows["Merged"] = plural(merged, "duplicate")
        rows["Suppressed"] = tally(f.reason or "no reason" for f in self.suppressed())
        rows["Ignored"] = plural(ignored, "pre-screen hit") if ignored else ""
        rows["Not honoured"] = _unhonoured(artifacts)
        rows["Skipped"] = tally(skipped.reason for skipped in self._result.skipped)
        rows["Base64 not sent"] = some([a.path for a in artifacts if a.base64_lines], 10)
        guessed = [f"{a.path} ({a.guessed_encoding})" for a in artifacts if a.guessed_encoding]
        rows["Encoding guessed"] = some(guessed, 10)
        rows["Proofs"] = proofs.tally(self._result.findings)
        rows["Fixes"] = self._fix_summary()
        usage = self._result.usage
        if usage.calls or usage.cached_calls or zeros:
            rows["Tokens"] = _tokens(usage)
            rows["Cost"] = dollars(usage.cost_usd)
        return {label: one_line(text) for label, text in rows.items() if text}

    def suppressed(self) -> list[Finding]:
        """Return the findings that do not count, worst first."""
        found = (finding for artifact in self._result.artifacts for finding in artifact.suppressed)
        return sorted(found, key=lambda finding: -finding.severity.rank)

    def details(self, finding: Finding) -> dict[str, str]:
        """Return what there is to say of a finding besides its description and quotes."""
        removed = f"the change takes out the quoted text, which was at line {finding.base_line}."
        places = (f"{place.path}:{place.line}" for place in (finding.quote, *finding.also_at))
        details = {
            "Removed": removed if finding.side == "base" else "",
            "Remedy": finding.remediation or "",
            "Also at": ", ".join(list(dict.fromkeys(places))[1:]),
            "Also reported by": ", ".join(finding.also_reported_by),
            "Cross-check": _opinion(finding.cross_check),
            "Second opinion": _opinion(finding.second_opinion),
            "Not counted": finding.reason or "",
        }
        for stage, note in finding.annotations.items():
            blocks = " This blocks by itself." if note.blocks else ""
            details[one_line(f"Stage {stage}")] = sentence(note.summary) + blocks
        disputed = finding.cross_check and finding.cross_check.state == "disputed"
        if disputed and not finding.reason and not finding.second_opinion:
            details["It still counts; to settle it"] = self.seek_command(finding)
        if fix := self._fixes.get(finding.path):
            if finding.id in fix.fixed and fix.patch:
                details["Fixed by"] = self._directions.patch(fix.patch)
            details["Not fixed"] = fix.unfixed.get(finding.id, "")
        details["Proof"] = proofs.headline(finding)
        return {label: one_line(text) for label, text in details.items() if text}

    def exhibits(self, finding: Finding) -> dict[str, str]:
        """Return a proof's probe, outputs and command, by their titles. Each may span lines."""
        return proofs.exhibits(finding, self._result, self._directions.replay())

    def seek_command(self, finding: Finding) -> str:
        return self._directions.seek(finding.id)

    def from_option(self) -> str:
        """Return ` --from FILE`, to add to a command, if the reader has only a copied result."""
        return self._directions.from_option()

    def report_command(self) -> str:
        """Return the command that shows the whole report."""
        return self._directions.report()

    @staticmethod
    def quote(finding: Finding) -> list[tuple[int | None, str]]:
        """Return the quote as printable lines, numbered where the numbers are certain."""
        if finding.base_line:
            return [(None, line) for line in printable(finding.evidence_result).split("\n")]
        start = finding.line - finding.context_line
        count = finding.end_line - finding.line + 1
        source = finding.context[start : start + count] if start >= 0 else ()
        # Whole lines read better than a fragment, unless they would bury it.
        whole = (
            len(source) == count
            and all(len(line) <= _LONGEST_SOURCE_LINE for line in source)
            and "".join(finding.evidence_result.split()) in "".join("".join(source).split())
        )
        text = "\n".join(source) if whole else finding.evidence_result.strip("\n")
        return numbered(text, finding.line, finding.end_line)

    def _fix_summary(self) -> str:
        if not self._fixes:
            return ""
        fixed = sum(len(fix.fixed) for fix in self._fixes.values())
        unfixed = sum(len(fix.unfixed) for fix in self._fixes.values())
        patches = [self._directions.patch(f.patch) for f in self._fixes.values() if f.patch]
        where = f"; see {some(patches, 3)}" if patches and self._directions.has_run_folder else ""
        return f"{fixed:,} fixed in a patch, {unfixed:,} not fixed{where}"


def numbered(text: str, first: int, last: int) -> list[tuple[int | None, str]]:
    """Split a quote into lines. One with an ellipsis has fewer lines than it spans."""
    lines = printable(text).split("\n")
    exact = len(lines) == last - first + 1
    return [(first + i if exact or not i else None, line) for i, line in enumerate(lines)]


def severity_counts(findings: Iterable[Finding]) -> str:
    counts = Counter(finding.severity for finding in findings)
    return ", ".join(f"{counts[s]:,} {s}" for s in WORST_FIRST if counts[s])


def dollars(cost: float | None) -> str:
    if cost is None:
        return "unknown"
    if 0 < cost < 0.0001:
        return "under $0.0001"
    return f"${cost:.4f}" if 0 < cost < 0.1 else f"${cost:,.2f}"


def _unhonoured(artifacts: Iterable[ArtifactResult]) -> str:
    places = [
        f"{artifact.path}:{line} ({rule.id})"
        for artifact in artifacts
        for rule in artifact.prescreen
        for line in rule.unhonoured
    ]
    count = plural(len(places), "ignore comment")
    return f"{count} that this change adds: {some(places, 10)}" if places else ""


def _tokens(usage: Totals) -> str:
    calls = plural(usage.calls, "call")
    calls += f", {usage.cached_calls:,} answered from the cache" if usage.cached_calls else ""
    if usage.calls and not usage.input_tokens and not usage.output_tokens:
        return f"not reported ({calls})"
    return f"{usage.input_tokens:,} in, {usage.output_tokens:,} out ({calls})"


def _opinion(opinion: Opinion | None) -> str:
    if opinion is None:
        return ""
    confidence = None if opinion.confidence is None else f"confidence {opinion.confidence:.2f}"
    source = ", ".join(filter(None, [opinion.model, confidence]))
    return f"{opinion.state}{f' ({source})' if source else ''}. {opinion.reasoning}"
