"""Runs the pre-screen rules, and masks the credentials that they find."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence

import attrs

from quorum_core.artifact import Artifact
from quorum_core.checks import Hit, Skip
from quorum_core.errors import QuorumError, describe
from quorum_core.globs import matcher
from quorum_core.hookspecs import Rule, RuleSpec
from quorum_core.masking import Masking
from quorum_core.registry import Registry
from quorum_core.result import HitResult, RuleResult
from quorum_core.settings import Settings
from quorum_core.text import one_line

CREDENTIALS_RULE = "PS-002"
MAX_LISTED_HITS = 1000

_IGNORE = re.compile(r"(?:#|//|/\*|<!--|--|;|%|\bREM\b).*?quorum:\s*ignore\[([^\]]*)\]", re.I)


@attrs.frozen
class Screened:
    masked: Artifact
    """The artifact as everything after the pre-screen sees it."""
    rules: tuple[RuleResult, ...]
    hits: Mapping[str, Sequence[Hit]]
    """Rule id to all the hits that count, even those too many to list."""
    secrets: Mapping[int, str] = attrs.field(repr=False)
    """Line number to the original of each line that masking changed. Never store or show it."""
    unsafe: str | None
    """Why credentials may be unmasked, in which case the text must go nowhere."""


class Screener:
    def __init__(self, registry: Registry, settings: Settings) -> None:
        self._specs: dict[str, RuleSpec] = dict(registry.entries("prescreen_rules"))
        self._disabled = {self._known(name, "disabled_rules") for name in settings.disabled_rules}
        self._ignored = [
            (matcher([glob]), {self._known(name, "prescreen_ignore") for name in names})
            for glob, names in settings.prescreen_ignore.items()
        ]
        self._rules: dict[str, Rule | str] = {}
        for name in self._specs:
            try:
                self._rules[name] = registry.build("prescreen_rules", name)
            except QuorumError as error:
                self._rules[name] = str(error)

    def _known(self, name: str, setting: str) -> str:
        for known in self._specs:
            if known.lower() == name.strip().lower():
                return known
        raise QuorumError(f"{setting}: no rule {name}. Known rules: {', '.join(self._specs)}.")

    def screen(self, artifact: Artifact, added_lines: Collection[int] = ()) -> Screened:
        """Run every rule. Ignore comments on `added_lines` are listed but not honoured."""
        # A disabled credentials rule reports nothing, but it still masks.
        outcomes = {
            name: self._run(name, artifact)
            for name in self._specs
            if name not in self._disabled or name == CREDENTIALS_RULE
        }
        masking = Masking(artifact.text, _secret_spans(outcomes.values()))
        masked = artifact
        if masking.text != artifact.text:
            data = masking.text.encode(errors="replace")
            masked = attrs.evolve(artifact, text=masking.text, data=data, encoding="utf-8")
        by_setting = {
            n for matches, names in self._ignored if matches(artifact.path) for n in names
        }
        results, counted = [], {}
        for name, spec in self._specs.items():
            outcome = Skip("disabled in the settings") if name in self._disabled else outcomes[name]
            if isinstance(outcome, Skip | str):
                reason = outcome if isinstance(outcome, str) else outcome.reason
                result = RuleResult(
                    id=name,
                    status="SKIP",
                    reason=one_line(masking.scrub(reason), 300),
                    crashed=isinstance(outcome, str),
                )
            else:
                hits = [] if name in by_setting else outcome
                silenced = {h.line for h in hits if _is_ignored(name, artifact, h.line)}
                unhonoured = {line for line in silenced if line in added_lines}
                counted[name] = [
                    attrs.evolve(hit, message=one_line(masking.scrub(hit.message), 300))
                    if index < MAX_LISTED_HITS
                    else hit
                    for index, hit in enumerate(
                        h for h in hits if h.line not in silenced or h.line in unhonoured
                    )
                ]
                result = _summarise(name, counted[name], len(outcome), unhonoured)
            results.append(attrs.evolve(result, title=spec.title))
        unsafe = self._unsafe(outcomes.get(CREDENTIALS_RULE, "it is not installed"))
        return Screened(masked, tuple(results), counted, _changed(artifact, masked), unsafe)

    def mask(self, artifact: Artifact) -> str:
        """Give the artifact's text without its credentials, or raise if that cannot be done."""
        screened = self.screen(artifact)
        if screened.unsafe:
            raise QuorumError(screened.unsafe)
        return screened.masked.text

    def mask_text(self, text: str, name: str = "text.txt") -> str:
        """Mask text that is not a file, such as a claim or a diff, as if it were called `name`."""
        data = text.replace("\0", "\ufffd").encode(errors="replace")
        artifact = Artifact.from_bytes(name, b"")
        return self.mask(attrs.evolve(artifact, data=data, text=data.decode()))

    def _unsafe(self, outcome: list[Hit] | Skip | str) -> str | None:
        if not isinstance(outcome, str) or CREDENTIALS_RULE in self._disabled:
            return None
        return f"Nothing was sent to a model, because {CREDENTIALS_RULE} could not mask: {outcome}"

    def _run(self, name: str, artifact: Artifact) -> list[Hit] | Skip | str:
        """Give a rule's hits, its skip, or the reason why it failed."""
        rule = self._rules[name]
        if isinstance(rule, str):
            return rule
        try:
            outcome = rule.check(artifact)
            return outcome if isinstance(outcome, Skip) else sorted(outcome, key=lambda h: h.line)
        except (Exception, SystemExit) as error:
            # This rule's exception may quote a credential that nothing has masked.
            cause = type(error).__name__ if name == CREDENTIALS_RULE else describe(error)
            return f"the rule crashed ({cause})"


def _secret_spans(outcomes: Iterable[list[Hit] | Skip | str]) -> list[tuple[int, int]]:
    return [hit.secret for hits in outcomes if isinstance(hits, list) for hit in hits if hit.secret]


def _is_ignored(rule: str, artifact: Artifact, line: int) -> bool:
    if not 1 <= line <= len(artifact.lines):
        return False
    # A comment ends its line, so the end is enough, however long the line.
    tail = artifact.lines[line - 1][-400:]
    comments = _IGNORE.findall(tail) if "quorum:" in tail.lower() else ()
    return any(rule.upper() in re.split(r"[\s,]+", names.upper()) for names in comments)


def _summarise(name: str, hits: Sequence[Hit], found: int, unhonoured: set[int]) -> RuleResult:
    listed = hits[:MAX_LISTED_HITS]
    return RuleResult(
        id=name,
        status="FAIL" if hits else "PASS",
        hits=tuple(HitResult(line=h.line, message=h.message, kind=h.kind) for h in listed),
        ignored=found - len(hits),
        omitted=len(hits) - len(listed),
        unhonoured=tuple(sorted(unhonoured)),
    )


def _changed(original: Artifact, masked: Artifact) -> dict[int, str]:
    if masked is original:
        return {}
    pairs = enumerate(zip(original.lines, masked.lines, strict=True), start=1)
    return {number: before for number, (before, after) in pairs if before != after}
