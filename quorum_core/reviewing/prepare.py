"""Fills a snapshot: everything about an artifact that needs the disk, a rule or a program."""

from collections.abc import Sequence

import attrs

from quorum_core.artifact import Artifact
from quorum_core.checks import Claim, Hit, Skip
from quorum_core.config.workspace import Workspace
from quorum_core.errors import describe
from quorum_core.events import Event, Listener
from quorum_core.hookspecs import CodeCritic
from quorum_core.repo import changes, targets
from quorum_core.repo.changes import FileDiff
from quorum_core.repo.targets import Target
from quorum_core.result import Rejected, RuleResult, Skipped
from quorum_core.reviewing.advance import Grading, PreparedFile
from quorum_core.reviewing.consult import Returned
from quorum_core.reviewing.critics import PRESCREEN
from quorum_core.reviewing.evidence import TOOL, Grounded, ground_at_line, line_span
from quorum_core.reviewing.memory import KnownIssue
from quorum_core.reviewing.panel import Panel
from quorum_core.reviewing.prompts import Brief, Question, plan
from quorum_core.reviewing.relationships.links import Links
from quorum_core.reviewing.rubrics import Rubrics
from quorum_core.reviewing.source import Source
from quorum_core.rubric import Rubric
from quorum_core.screen.screener import CREDENTIALS_RULE, SYNTAX_RULES, Screened, Screener
from quorum_core.task import Failure
from quorum_core.text import one_line

# Each finding on a line with a secret costs a slow hash, so one finding stands for the rest.
MAX_FINDINGS_PER_RULE = 20


@attrs.frozen(kw_only=True)
class Preparer:
    workspace: Workspace
    screener: Screener
    rubrics: Rubrics
    panel: Panel
    grading: Grading
    patterns: Sequence[KnownIssue]
    links: Links
    listener: Listener

    def snapshot(
        self, target: Target, artifact: Artifact, *, run_code: bool = True
    ) -> PreparedFile:
        """`artifact` is the target's content, or a proposed replacement for it."""
        screened, source, before = self._screen(target, artifact)
        rubric = self.rubrics.choose(artifact)
        crashed = [rule for rule in screened.rules if rule.crashed]
        for rule in crashed:
            self.listener(Event("warning", f"{rule.id} was skipped: {rule.reason}"))
        snapshot = PreparedFile(
            source=source,
            sha256=artifact.sha256,
            size=len(artifact.data),
            guessed_encoding=None if artifact.encoding.startswith("utf-") else artifact.encoding,
            rubric=rubric,
            prescreen=tuple(_against(source.change, rule) for rule in screened.rules),
            grading=self.grading,
        )
        if screened.unsafe:
            return attrs.evolve(snapshot, gaps=(screened.unsafe,), unsafe=True)
        gaps = [
            f"{r.id} did not run: {r.reason}" for r in crashed if self.grading.rules.is_fed_by(r.id)
        ]
        certain = self._prescreen_findings(screened, source, before)
        pairs, pair_gaps = self.links.questions(source, self._related)
        questions: list[Question] = []
        settled: dict[str, Returned | Failure] = {}
        if artifact.text.strip():
            brief = Brief(
                rubric=rubric,
                depth=self.workspace.settings.depth,
                prescreen=screened.rules,
                patterns=self.patterns,
                threat_context=self.links.threat_context(artifact.path),
            )
            questions, unaskable = plan(source, self.panel.seats, brief)
            settled = {name: Failure("context", reason) for name, reason in unaskable.items()}
            for name, critic in self.panel.code_critics.items() if run_code else ():
                if outcome := _run_code_critic(name, critic, source, rubric):
                    settled[name] = self._with_effects(outcome, critic, before, rubric)
        return attrs.evolve(
            snapshot,
            certain=(*certain, *self.links.missing_files(artifact.path)),
            settled=settled,
            questions=(*questions, *pairs),
            gaps=(*gaps, *pair_gaps),
        )

    def _with_effects(
        self, outcome: Returned | Failure, critic: CodeCritic, old: Artifact | None, rubric: Rubric
    ) -> Returned | Failure:
        """A code critic's finding on an untouched line is new if the old version lacked it."""
        if isinstance(outcome, Failure) or old is None or all(f.is_new for f in outcome.findings):
            return outcome
        screened = self.screener.screen(old)
        then = _run_code_critic("", critic, Source(screened.masked, {}), rubric)
        if not isinstance(then, Returned):
            return outcome
        known = {(f.claim.criterion, f.span.text.strip()) for f in then.findings}
        findings = (
            f if (f.claim.criterion, f.span.text.strip()) in known else attrs.evolve(f, is_new=True)
            for f in outcome.findings
        )
        return attrs.evolve(outcome, findings=tuple(findings))

    def _screen(
        self, target: Target, artifact: Artifact
    ) -> tuple[Screened, Source, Artifact | None]:
        tree = self.workspace.tree
        before = changes.previous_version(tree, target)
        change: FileDiff | None = None
        if target.before is not None:
            change = changes.compare(before.lines if before else [], artifact.lines)
        distrusted = change.lines if change and tree.policy_commit else ()
        screened = self.screener.screen(artifact, distrusted)
        return screened, Source(screened.masked, screened.secrets, change), before

    def _related(self, target: Target) -> Source | str:
        """Give the other side of a relationship, or the reason why it cannot be shown."""
        artifact = targets.load(self.workspace, target)
        if isinstance(artifact, Skipped):
            return artifact.reason
        screened, source, _ = self._screen(target, artifact)
        return screened.unsafe or source

    def _prescreen_findings(
        self, screened: Screened, source: Source, before: Artifact | None
    ) -> list[Grounded]:
        findings = []
        for rule in screened.rules:
            graded = [
                (hit, severity)
                for hit in screened.hits.get(rule.id, ())
                if (severity := self.grading.rules.hit_severity(rule.id, hit.kind))
            ]
            if not graded:
                continue
            # A change can break the syntax far from the lines that it touches.
            broke = rule.id in SYNTAX_RULES and self._is_worse(rule.id, len(graded), before)

            def is_new(hit: Hit, broke: bool = broke) -> bool:
                return broke or not source.change or source.change.touches(hit.line, hit.line)

            graded.sort(key=lambda pair: -pair[1].rank)
            by_line = list(
                {hit.line: (hit, severity) for hit, severity in reversed(graded)}.values()
            )
            by_line.sort(key=lambda pair: (not is_new(pair[0]), -pair[1].rank, pair[0].line))
            for index, (hit, severity) in enumerate(by_line[:MAX_FINDINGS_PER_RULE], start=1):
                rest = by_line[index:] if index == MAX_FINDINGS_PER_RULE else []
                more = f" (and on {len(rest):,} more lines)" if rest else ""
                claim = Claim(
                    severity=severity,
                    description=f"{rule.title or rule.id}: {hit.message}{more}",
                    quote="",
                    criterion=rule.id,
                    remediation=_REMEDIES.get(rule.id),
                    tool=PRESCREEN,
                )
                findings.append(
                    Grounded(
                        claim=claim,
                        critic=PRESCREEN,
                        origin=TOOL,
                        source=source,
                        span=line_span(source, hit.line),
                        is_new=is_new(hit),
                        further_lines=tuple(other.line for other, _ in rest),
                    )
                )
        return findings

    def _is_worse(self, rule: str, hits: int, before: Artifact | None) -> bool:
        return before is None or len(self.screener.screen(before).hits.get(rule, ())) < hits


def _against(change: FileDiff | None, rule: RuleResult) -> RuleResult:
    """Mark the hits that a change has no part in. A syntax error may be its doing anywhere."""
    if change is None or rule.id in SYNTAX_RULES:
        return rule
    hits = (attrs.evolve(h, pre_existing=not change.touches(h.line, h.line)) for h in rule.hits)
    return attrs.evolve(rule, hits=tuple(hits))


_REMEDIES = {CREDENTIALS_RULE: "Revoke it, and read its successor from the environment or a vault."}


def _run_code_critic(
    name: str, critic: CodeCritic, source: Source, rubric: Rubric
) -> Returned | Failure | None:
    """Give None if the critic does not apply to this artifact."""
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
