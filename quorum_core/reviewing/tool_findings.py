"""The findings that need no model: those of the pre-screen's rules, and of code critics."""

from functools import cached_property

import attrs

from quorum_core.artifact import Artifact
from quorum_core.checks import DOUBTFUL, Claim, Hit, Skip
from quorum_core.config.keys import MASK
from quorum_core.errors import describe
from quorum_core.hookspecs import CodeCritic, RuleSpec
from quorum_core.repo.diff import FileDiff
from quorum_core.result import Rejected, RuleResult
from quorum_core.reviewing.consult import Returned
from quorum_core.reviewing.context import Review
from quorum_core.reviewing.critics import PRESCREEN
from quorum_core.reviewing.evidence import TOOL, Grounded, ground_at_line, line_span
from quorum_core.reviewing.source import Source
from quorum_core.rubric import Rubric
from quorum_core.screen.notebook import readable
from quorum_core.screen.screener import Screened
from quorum_core.severity import Severity
from quorum_core.task import Failure
from quorum_core.text import one_line

# Each finding on a line with a secret costs a slow hash, so one finding stands for the rest.
MAX_FINDINGS_PER_RULE = 20
"""Findings from one rule in one file. The last stands for the rest."""


@attrs.define
class _HitLine:
    """The worst of a rule's hits on one line."""

    hit: Hit
    severity: Severity
    is_new: bool
    is_repeat: bool = True
    """Every secret on the line has a finding on another line."""
    repeats: set[int] = attrs.field(factory=set)
    """The other lines that hold a secret of this one."""


class ScreenedFile:
    """One file, compared with its old version, pre-screened and masked."""

    def __init__(self, review: Review, artifact: Artifact, *, hides_base64: bool = False) -> None:
        self._review, self._artifact = review, artifact
        self._before, self._diff = None, None
        if review.changes:
            self._before, self._diff = review.changes.diff(artifact.path, artifact)
        # An ignore comment that the change adds is not honoured, unless the change is trusted.
        distrusted = self._diff.lines if self._diff and review.workspace.tree.policy_commit else ()
        self.result = review.screener.screen(artifact, distrusted)
        self.unsafe = self.result.unsafe
        before = None
        if self._diff and self._diff.hunks and not review.panel.offline and self._before:
            old = review.screener.screen(self._before, only_masking=True)
            self.unsafe = self.unsafe or old.unsafe
            before = _source(old, None, None, hides_base64)
        self.source = _source(self.result, self._diff, before, hides_base64)

    def rule_results(self) -> tuple[RuleResult, ...]:
        """Return each rule's result, with a mark on the hits that the change has no part in."""
        results = []
        for rule in self.result.rules:
            if self._diff and not self._review.screener.specs[rule.id].whole_file:
                new_lines = self._new_lines(rule.id)
                hits = [attrs.evolve(h, pre_existing=h.line not in new_lines) for h in rule.hits]
                rule = attrs.evolve(rule, hits=tuple(hits))
            results.append(self.result.in_file_lines(rule))
        return tuple(results)

    def rule_findings(self) -> list[Grounded]:
        specs = self._review.screener.specs.values()
        return [finding for spec in specs for finding in self._findings_of(spec)]

    def code_critics(self, rubric: Rubric) -> dict[str, Returned | Failure]:
        """Return the outcome of each code critic that applies to this file."""
        outcomes: dict[str, Returned | Failure] = {}
        for name, critic in self._review.panel.code_critics.items():
            outcome = _run_code_critic(name, critic, self.source, rubric)
            if isinstance(outcome, Returned):
                outcomes[name] = self._with_side_effects(outcome, critic, rubric)
            elif outcome and not self._declines_bad_syntax(critic, rubric):
                outcomes[name] = outcome
        return outcomes

    @cached_property
    def _old(self) -> Screened | None:
        return self._review.screener.screen(self._before) if self._before else None

    def _new_lines(self, rule: str) -> set[int]:
        """Return the lines of the hits that the change adds. A secret may go on below its line."""
        hits = self.result.hits.get(rule, ())
        if self._diff is None:
            return {hit.line for hit in hits}
        new = set()
        for hit in hits:
            if self._diff.adds_within(hit.line, hit.line + self._value(hit).count("\n")):
                new.add(hit.line)
        return new

    @cached_property
    def _unmasked_text(self) -> str:
        return readable(self._artifact).text

    def _value(self, hit: Hit) -> str:
        return self._unmasked_text[slice(*hit.secret)] if hit.secret else ""

    def _severity(self, rule: str, hit: Hit) -> Severity | None:
        rules = self._review.grading.rules
        severity = rules.hit_severity(rule, hit.kind)
        if severity is None or severity.serious or hit.kind != DOUBTFUL:
            return severity
        # A project that grades a rule's surer hits lower means that for the doubtful ones too.
        grades = [
            grade for key, grade in rules.prescreen.items() if key.split("/")[0] == rule.upper()
        ]
        return min(grades, key=lambda grade: grade.rank)

    def _findings_of(self, rule: RuleSpec) -> list[Grounded]:
        rows = self._hit_lines(rule)
        # A baseline may hold the last finding of a long list that still had the repeats in it.
        if len(rows) <= MAX_FINDINGS_PER_RULE or not self._is_rest_accepted(rule, rows):
            rows = [row for row in rows if not row.is_repeat]
        findings = []
        for count, row in enumerate(rows[:MAX_FINDINGS_PER_RULE], start=1):
            rest = rows[count:] if count == MAX_FINDINGS_PER_RULE else []
            if rest or not row.is_repeat:
                findings.append(self._finding(rule, row, [other.hit.line for other in rest]))
        return findings

    def _hit_lines(self, rule: RuleSpec) -> list[_HitLine]:
        """Return the lines whose hits feed the verdict: the new ones first, and then the worst."""
        graded: list[tuple[Hit, Severity]] = []
        for hit in self.result.hits.get(rule.name, ()):
            if severity := self._severity(rule.name, hit):
                graded.append((hit, severity))
        if not graded:
            return []
        if rule.whole_file:
            new_lines = self._broken_lines(rule, [hit.line for hit, _ in graded])
        else:
            new_lines = self._new_lines(rule.name)
        graded.sort(key=lambda pair: (pair[0].line not in new_lines, -pair[1].rank, pair[0].line))

        rows: dict[int, _HitLine] = {}
        first_rows: dict[tuple[str, bool], _HitLine] = {}
        for hit, severity in graded:
            row = rows.setdefault(hit.line, _HitLine(hit, severity, hit.line in new_lines))
            first = first_rows.setdefault((self._value(hit), row.is_new), row)
            if first is row or not hit.secret:
                row.is_repeat = False
            else:
                first.repeats.add(hit.line)
        return list(rows.values())

    def _broken_lines(self, rule: RuleSpec, lines: list[int]) -> set[int]:
        """A change can break the syntax far from the lines that it adds, or by removing some."""
        diff, old = self._diff, self._old
        if diff is None or old is None or len(old.hits.get(rule.name, ())) < len(lines):
            return set(lines)
        return {line for line in lines if diff.touches(line, line)}

    def _is_rest_accepted(self, rule: RuleSpec, rows: list[_HitLine]) -> bool:
        accepted = self._review.grading.baseline.anchors_in(self.source.path)
        line, *rest = (row.hit.line for row in rows[MAX_FINDINGS_PER_RULE - 1 :])
        return bool(accepted) and self.source.anchor(rule.name, line, line, rest) in accepted

    def _finding(self, rule: RuleSpec, row: _HitLine, rest: list[int]) -> Grounded:
        description = f"{rule.title or rule.name}: {row.hit.message}"
        if rest:
            description += f" (and on {len(rest):,} more lines)"
        elif row.repeats:
            description += f" (the same value is on {len(row.repeats) + 1:,} lines)"
        claim = Claim(
            severity=row.severity,
            description=description,
            quote="",
            criterion=rule.name,
            remediation=rule.remedy,
            tool=PRESCREEN,
        )
        return Grounded(
            claim=claim,
            critic=PRESCREEN,
            origin=TOOL,
            source=self.source,
            span=line_span(self.source, row.hit.line),
            is_new=row.is_new,
            further_lines=tuple(rest),
        )

    def _declines_bad_syntax(self, critic: CodeCritic, rubric: Rubric) -> bool:
        """Tell whether a critic failed only on a syntax error that the pre-screen has found too.

        A linter fails on masked text that it cannot parse, since masking may be to blame. Without
        the sign of masking it skips the file, while a critic that is broken fails again.
        """
        specs, masked = self._review.screener.specs, self.source.masked
        is_broken = any(specs[name].whole_file and hits for name, hits in self.result.hits.items())
        if not is_broken or MASK not in masked.text:
            return False
        text = masked.text.replace(MASK, MASK.strip("_"))
        plain = attrs.evolve(masked, text=text, data=text.encode(errors="replace"))
        return _run_code_critic("", critic, Source(plain, {}), rubric) is None

    def _with_side_effects(self, outcome: Returned, critic: CodeCritic, rubric: Rubric) -> Returned:
        """A code critic's finding on an untouched line is new if the old version lacked it."""
        if all(finding.is_new for finding in outcome.findings) or self._old is None:
            return outcome
        earlier = _run_code_critic("", critic, Source(self._old.masked, {}), rubric)
        if not isinstance(earlier, Returned):
            return outcome
        known = {(f.claim.criterion, f.span.text.strip()) for f in earlier.findings}
        findings = []
        for finding in outcome.findings:
            was_there = (finding.claim.criterion, finding.span.text.strip()) in known
            findings.append(attrs.evolve(finding, is_new=finding.is_new or not was_there))
        return attrs.evolve(outcome, findings=tuple(findings))


def _source(
    screened: Screened, change: FileDiff | None, before: Source | None, hides_base64: bool
) -> Source:
    return Source(
        screened.masked,
        screened.secrets,
        change,
        before=before,
        notebook=screened.notebook,
        hides_base64=hides_base64,
        masked_alone=screened.masked_alone,
    )


def _run_code_critic(
    name: str, critic: CodeCritic, source: Source, rubric: Rubric
) -> Returned | Failure | None:
    """Return None if the critic does not apply to this artifact."""
    try:
        claims = critic.review(source.masked, rubric)
        if isinstance(claims, Skip):
            return None
        checked = [ground_at_line(claim, source, name) for claim in claims]
    except (Exception, SystemExit) as error:
        return Failure("error", one_line(describe(error), 600))
    return Returned(
        findings=tuple(c for c in checked if isinstance(c, Grounded)),
        rejected=tuple(c for c in checked if isinstance(c, Rejected)),
    )
