"""Runs the pre-screen rules, and masks the credentials that they find."""

import functools
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path

import attrs

from quorum_core.artifact import Artifact
from quorum_core.checks import Hit, Skip
from quorum_core.config.globs import matcher
from quorum_core.config.settings import Settings
from quorum_core.errors import QuorumError, describe
from quorum_core.hookspecs import Rule, RuleSpec
from quorum_core.registry import Registry
from quorum_core.result import HitResult, RuleResult
from quorum_core.screen.known_secrets import KnownSecrets
from quorum_core.screen.masking import Masking
from quorum_core.screen.notebook import Notebook, read_notebook, readable
from quorum_core.text import one_line

MAX_LISTED_HITS = 1000
"""Hits of one rule in one file that the JSON lists."""

_COMMENT_OPENER = re.compile(r"#|//|/\*|--|;|%|::|\bREM\b", re.IGNORECASE)
_IGNORE = re.compile(r"quorum:\s*ignore\s*\[([^\]]*)\]", re.IGNORECASE)

# A rule's hits, its skip, or the reason why it failed.
_Outcome = list[Hit] | Skip | str


@attrs.frozen
class Screened:
    masked: Artifact
    """The artifact as everything after the pre-screen sees it: of a notebook, its cells."""
    rules: tuple[RuleResult, ...]
    hits: Mapping[str, Sequence[Hit]]
    """Rule id to all the hits that count, even those too many to list."""
    secrets: Mapping[int, str] = attrs.field(repr=False)
    """Line number to the original of each line with a detected secret. Never store or show it."""
    unsafe: str | None
    """Why credentials may be unmasked, in which case the text must go nowhere."""
    notebook: Notebook | None = None
    """Set if the lines here are those of a notebook's cells. Never store or show its file."""
    masked_alone: Artifact | None = attrs.field(default=None, repr=False)
    """Set if `masked` also hides secrets that other files gave away. Never store or show it."""

    def in_file_lines(self, rule: RuleResult) -> RuleResult:
        """Return a rule's result as a report gives it, with the file's own line numbers."""
        if self.notebook is None:
            return rule
        file_line = self.notebook.file_line
        hits = tuple(attrs.evolve(hit, line=file_line(hit.line)) for hit in rule.hits)
        return attrs.evolve(rule, hits=hits, unhonoured=tuple(map(file_line, rule.unhonoured)))


class Screener:
    def __init__(self, registry: Registry, settings: Settings) -> None:
        self.specs: dict[str, RuleSpec] = dict(registry.entries("prescreen_rules"))
        self.may_mask = {name: s for name, s in self.specs.items() if s.masks is not False}
        self._disabled = {self._known(name, "disabled_rules") for name in settings.disabled_rules}
        self._ignored = [
            (matcher([glob]), {self._known(name, "prescreen_ignore") for name in names})
            for glob, names in settings.prescreen_ignore.items()
        ]
        self._registry = registry
        self._rules: dict[str, Rule | str] = {}
        self._masking_rules = {name for name, spec in self.specs.items() if spec.masks}
        self._learned = KnownSecrets()
        self._scans: dict[tuple[str, str], dict[str, _Outcome]] = {}
        self._paths: list[str] = []
        self._detected: set[str] = set()
        self._all_secrets: KnownSecrets | None = self._learned

    def _known(self, name: str, setting: str) -> str:
        for known in self.specs:
            if known.lower() == name.strip().lower():
                return known
        raise QuorumError(f"{setting}: no rule {name}. Known rules: {', '.join(self.specs)}.")

    def screen(
        self, artifact: Artifact, added_lines: Collection[int] = (), *, only_masking: bool = False
    ) -> Screened:
        """Run every rule. Ignore comments on `added_lines` are listed but not honoured."""
        specs = self.may_mask if only_masking else self.specs
        notebook = read_notebook(artifact)
        if notebook:
            # The syntax that must be right is the file's. All else is looked for in the cells.
            of_file = [name for name, spec in specs.items() if spec.whole_file and not spec.masks]
            outcomes = self._run_all(of_file, artifact)
            artifact = notebook.cells
            outcomes |= self._run_all([name for name in specs if name not in of_file], artifact)
        else:
            outcomes = self._run_all(specs, artifact)
        masking = self._masking_from(outcomes, artifact.text)
        alone = _with_text(artifact, masking.text)
        masked = _with_text(alone, self._learned.scrub(alone.text))
        if notebook:
            file = _with_text(notebook.file, masking.scrub(notebook.file.text))
            notebook = attrs.evolve(notebook, file=file)

        @functools.cache
        def clean(message: str) -> str:
            return one_line(self._learned.scrub(masking.scrub(message)), 300)

        by_setting = {
            n for matches, names in self._ignored if matches(artifact.path) for n in names
        }
        by_comment = _IgnoreComments(artifact)
        results, counted = [], {}
        for name, spec in specs.items():
            outcome = Skip("disabled in the settings") if name in self._disabled else outcomes[name]
            if isinstance(outcome, Skip | str):
                crashed = isinstance(outcome, str)
                reason = clean(outcome if isinstance(outcome, str) else outcome.reason)
                result = RuleResult(id=name, status="SKIP", reason=reason, crashed=crashed)
            else:
                hits = [] if name in by_setting else outcome
                silenced = by_comment.silenced(name, hits)
                unhonoured = {line for line in silenced if line in added_lines}
                counted[name] = _cleaned(hits, silenced - unhonoured, clean)
                result = _summarise(name, counted[name], len(outcome), unhonoured)
            results.append(attrs.evolve(result, title=spec.title))
        return Screened(
            masked=masked,
            rules=tuple(results),
            hits=counted,
            secrets=_changed(artifact, alone),
            unsafe=self._unsafe(outcomes),
            notebook=notebook,
            masked_alone=None if masked is alone else alone,
        )

    def learn(self, artifacts: Iterable[Artifact]) -> None:
        """From now on, mask these files' credentials in any other text too."""
        for artifact in map(readable, artifacts):
            outcomes = self._run_all(self.may_mask, artifact)
            # A rule that failed runs again when the file is screened, and is reported then.
            self._scans[_scan_key(artifact)] = {
                name: hits for name, hits in outcomes.items() if not isinstance(hits, str)
            }
            self._masking_from(outcomes, artifact.text)
            self._paths.append(artifact.path)
        self._learned = self._all_secrets = KnownSecrets(self._detected, self._paths)

    @property
    def all_secrets(self) -> KnownSecrets:
        """Also those met since `learn`. Files are masked without them, the same in any order."""
        if self._all_secrets is None:
            self._all_secrets = KnownSecrets(self._detected, self._paths)
        return self._all_secrets

    def mask(self, artifact: Artifact) -> str:
        """Return the artifact's text without its credentials, or raise if that cannot be done."""
        return self._learned.scrub(self._masked_alone(artifact))

    def mask_text(self, text: str, name: str = "text.txt") -> str:
        """Mask text that is not a file, such as a claim or a diff, as if it were called `name`."""
        return self.mask(_as_artifact(text, name))

    def mask_what_rules_find(self, text: str) -> str:
        """Like `mask_text`, without what was learned from files."""
        return self._masked_alone(_as_artifact(text, "text.txt"))

    def _masked_alone(self, artifact: Artifact) -> str:
        outcomes = self._run_all(self.may_mask, artifact)
        masking = self._masking_from(outcomes, artifact.text)
        if unsafe := self._unsafe(outcomes):
            raise QuorumError(unsafe)
        return masking.text

    def _masking_from(self, outcomes: Mapping[str, _Outcome], text: str) -> Masking:
        """Mask the secrets that the rules have marked, and remember them."""
        spans = []
        for name, hits in outcomes.items():
            marked = [hit.secret for hit in hits if hit.secret] if isinstance(hits, list) else []
            if marked:
                # Whether it says so or not, this rule masks, and must not fail on another file.
                self._masking_rules.add(name)
            spans += marked
        masking = Masking(text, spans)
        if not masking.credentials <= self._detected:
            self._detected |= masking.credentials
            self._all_secrets = None
        return masking

    def _unsafe(self, outcomes: Mapping[str, _Outcome]) -> str | None:
        if not any(spec.masks for spec in self.specs.values()):
            return "Nothing was sent to a model, because no rule that masks is installed."
        for name, outcome in outcomes.items():
            must_work = name in self._masking_rules and name not in self._disabled
            if must_work and isinstance(outcome, str):
                return f"Nothing was sent to a model, because {name} could not mask: {outcome}"
        return None

    def _run_all(self, names: Iterable[str], artifact: Artifact) -> dict[str, _Outcome]:
        earlier = self._scans.get(_scan_key(artifact), {}) if self._scans else {}
        # A disabled masking rule reports nothing, but it still masks.
        return {
            name: earlier[name] if name in earlier else self._run(name, artifact)
            for name in names
            if name not in self._disabled or self.specs[name].masks
        }

    def _rule(self, name: str) -> Rule | str:
        if name not in self._rules:
            try:
                self._rules[name] = self._registry.build("prescreen_rules", name)
            except QuorumError as error:
                self._rules[name] = str(error)
        return self._rules[name]

    def _run(self, name: str, artifact: Artifact) -> _Outcome:
        rule = self._rule(name)
        if isinstance(rule, str):
            return rule
        try:
            outcome = rule.check(artifact)
            if isinstance(outcome, Skip):
                return outcome
            hits = sorted(outcome, key=lambda hit: hit.line)
            if all(_is_well_formed(hit, artifact) for hit in hits):
                return hits
            return "the rule gave a hit with a wrong line, message or secret span"
        except (Exception, SystemExit) as error:
            if isinstance(error, QuorumError):
                return str(error)
            # This rule's exception may quote a credential that nothing has masked.
            cause = type(error).__name__ if name in self._masking_rules else describe(error)
            return f"the rule crashed ({cause})"


class _IgnoreComments:
    def __init__(self, artifact: Artifact) -> None:
        self._artifact = artifact

    @functools.cached_property
    def _any(self) -> bool:
        return b"quorum:" in self._artifact.text.encode("ascii", "replace").lower()

    def silenced(self, rule: str, hits: Sequence[Hit]) -> set[int]:
        """Return the lines of `hits` on which a comment names `rule`."""
        if not hits or not self._any:
            return set()
        return {line for line in {hit.line for hit in hits} if rule.upper() in self._named(line)}

    def _named(self, line: int) -> list[str]:
        # A comment ends its line, so the end is enough, however long the line.
        tail = "".join(self._artifact.lines[line - 1 : line])[-400:]
        opener = _COMMENT_OPENER.search(tail)
        lists = _IGNORE.findall(tail, opener.end()) if opener else []
        return " ".join(lists).upper().replace(",", " ").split()


def _is_well_formed(hit: Hit, artifact: Artifact) -> bool:
    start, end = hit.secret or (0, 0)
    typed = type(hit.line) is type(start) is type(end) is int and isinstance(hit.message, str)
    return typed and hit.line >= 1 and 0 <= start <= end <= len(artifact.text)


def _scan_key(artifact: Artifact) -> tuple[str, str]:
    return artifact.path, artifact.sha256


def _as_artifact(text: str, name: str) -> Artifact:
    data = text.replace("\0", "\ufffd").encode(errors="replace")
    return Artifact(path=name, root=Path(), data=data, text=data.decode(), encoding="utf-8")


def _cleaned(hits: Sequence[Hit], silenced: set[int], clean: Callable[[str], str]) -> list[Hit]:
    return [
        hit if clean(hit.message) == hit.message else attrs.evolve(hit, message=clean(hit.message))
        for hit in hits
        if hit.line not in silenced
    ]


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


def _with_text(artifact: Artifact, text: str) -> Artifact:
    if text == artifact.text:
        return artifact
    return attrs.evolve(artifact, text=text, data=text.encode(errors="replace"), encoding="utf-8")


def _changed(original: Artifact, masked: Artifact) -> dict[int, str]:
    if masked is original:
        return {}
    pairs = enumerate(zip(original.lines, masked.lines, strict=True), start=1)
    return {number: before for number, (before, after) in pairs if before != after}
