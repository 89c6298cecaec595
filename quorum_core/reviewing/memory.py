"""The learning memory: defects that keep coming back.

Each finding is a sighting of a pattern, matched by rubric, criterion and words. One id counts once,
so reruns cannot promote a false alarm, and accepting a finding takes its sighting back. A pattern
goes only to prompts for its rubric. Patterns from the pre-screen and the linters go to no critic
unless the user promotes them.
"""

import collections
import contextlib
import re
import time
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from pathlib import Path
from typing import Any

import attrs

from quorum_core.config.workspace import Workspace
from quorum_core.errors import QuorumError
from quorum_core.likeness import likeness
from quorum_core.result import Finding, RunResult
from quorum_core.rubric import Rubric
from quorum_core.screen.screener import Screener
from quorum_core.severity import Status
from quorum_core.system import git
from quorum_core.system.documents import Document, fold_keys, read_document
from quorum_core.system.files import file_lock, make_folder, make_ignored_folder, write_json

MANDATORY_AT = 3
MAX_PATTERNS = 20
"""Known issues in a prompt, of 200 characters each. The least frequent are left out."""
_SAME_PATTERN = 0.4
_MAX_COMPARISONS = 200
_BY_TOOL = "deterministic"


@attrs.frozen(kw_only=True)
class KnownIssue:
    id: str
    description: str
    criterion: str | None = None
    frequency: int = 1
    mandatory: bool = False
    first_seen: str = ""
    last_seen: str = ""
    detection: str = "llm_judgment"
    promoted: bool = False
    """Made mandatory with `quorum issues promote`."""
    finding_ids: tuple[str, ...] = ()
    rubric: str | None = None
    """The rubric of the files in which it was seen."""

    @property
    def is_chosen(self) -> bool:
        """Whether a person, not the count, made it mandatory."""
        return self.promoted or (self.mandatory and self.frequency < MANDATORY_AT)

    @property
    def is_learned(self) -> bool:
        """Whether Quorum made every sighting itself, and no person chose it."""
        return 0 < len(self.finding_ids) == self.frequency and not self.is_chosen

    @property
    def is_for_critics(self) -> bool:
        """A tool finds its own defects again on every run, so no critic need look for them."""
        return self.is_chosen or (self.detection != _BY_TOOL and self.frequency > 0)

    def concerns(self, rubric: Rubric) -> bool:
        if self.rubric is not None:
            return self.rubric == rubric.name
        # The first release stored no rubric, but a criterion points to one.
        if self.criterion and self.is_learned:
            return any(criterion.id == self.criterion for criterion in rubric.criteria)
        return True


def known_issues_for(rubrics: Sequence[Rubric], known: Sequence[KnownIssue]) -> list[KnownIssue]:
    """Return the patterns for one prompt, whose files have these rubrics."""
    return [issue for issue in known if any(map(issue.concerns, rubrics))][:MAX_PATTERNS]


class Memory:
    """The file's patterns, beside their raw entries so that unknown keys survive."""

    def __init__(self, document: Document | None) -> None:
        value = document.value if document else []
        self._top: dict[str, Any] = fold_keys(value) if isinstance(value, dict) else {}
        entries = self._top.get("patterns") if isinstance(value, dict) else value
        self._raw: list[dict[str, Any]] = []
        self.patterns: list[KnownIssue] = []
        if document is None:
            return
        if not isinstance(entries, list) or not all(isinstance(e, dict) for e in entries):
            raise document.error(["patterns"], "expected a list of patterns")
        self._raw = entries
        known = [_spelt_our_way(entry) for entry in entries]
        listed = document.structure({"patterns": known}, _Listing, extra_keys=True)
        self.patterns = list(listed.patterns)

    def learn(self, findings: Iterable[Finding], rubric: str, today: str) -> None:
        """Count the findings that were not seen before. Their files have this rubric."""
        seen = {known for pattern in self.patterns for known in pattern.finding_ids}
        new = [finding for finding in findings if finding.id not in seen]
        by_kind: dict[tuple[bool, str | None], list[int]] = {}
        for position, pattern in enumerate(self.patterns):
            if pattern.rubric in (None, rubric):
                kind = pattern.detection == _BY_TOOL, pattern.criterion
                by_kind.setdefault(kind, []).append(position)
        numbers = (re.fullmatch(r"KI-(\d+)", pattern.id) for pattern in self.patterns)
        last_number = max((int(number[1]) for number in numbers if number), default=0)
        sightings: dict[int, list[str]] = {}
        for finding in new:
            is_by_tool = finding.origin == "tool"
            candidates = by_kind.setdefault((is_by_tool, finding.criterion), [])
            index = self._closest(finding, candidates + by_kind.get((is_by_tool, None), []))
            if index is None:
                last_number += 1
                index = len(self.patterns)
                candidates.append(index)
                self.patterns.append(_first_sighting(finding, last_number, rubric, today))
            sightings.setdefault(index, []).append(finding.id)
        for index, ids in sightings.items():
            old = self.patterns[index]
            counted = _recounted(old, old.frequency + len(ids), (*old.finding_ids, *ids))
            own_rubric = rubric if old.is_learned else old.rubric
            self.patterns[index] = attrs.evolve(counted, last_seen=today, rubric=own_rubric)

    def forget(self, finding_ids: Set[str]) -> None:
        """Take back the sightings of these findings."""
        for index, old in enumerate(self.patterns):
            kept = tuple(known for known in old.finding_ids if known not in finding_ids)
            if taken_back := len(old.finding_ids) - len(kept):
                self.patterns[index] = _recounted(old, max(0, old.frequency - taken_back), kept)

    def _closest(self, finding: Finding, candidates: list[int]) -> int | None:
        scores = (
            (likeness(finding.description, self.patterns[index].description), -index)
            for index in candidates[-_MAX_COMPARISONS:]
        )
        score, index = max(scores, default=(0.0, 0))
        return -index if score >= _SAME_PATTERN else None

    def promote(self, pattern_id: str) -> KnownIssue:
        for index, pattern in enumerate(self.patterns):
            if pattern.id.upper() == pattern_id.strip().upper():
                self.patterns[index] = attrs.evolve(pattern, mandatory=True, promoted=True)
                return self.patterns[index]
        raise QuorumError(f"No known issue {pattern_id}. See `quorum issues list`.")

    def as_json(self) -> dict[str, Any]:
        raw = self._raw + [{}] * (len(self.patterns) - len(self._raw))
        entries = [old | attrs.asdict(new) for old, new in zip(raw, self.patterns, strict=False)]
        return self._top | {"format": 1, "patterns": entries}


@attrs.frozen
class _Listing:
    patterns: tuple[KnownIssue, ...]


def _spelt_our_way(entry: dict[str, Any]) -> dict[str, Any]:
    """quorum-validator writes `pattern_id` for `id`."""
    folded = {key: value for key, value in fold_keys(entry).items() if value is not None}
    return {"id": folded["pattern_id"]} | folded if "pattern_id" in folded else folded


def _recounted(old: KnownIssue, frequency: int, finding_ids: tuple[str, ...]) -> KnownIssue:
    is_frequent = frequency >= MANDATORY_AT and old.detection != _BY_TOOL
    return attrs.evolve(
        old,
        frequency=frequency,
        mandatory=old.is_chosen or is_frequent,
        promoted=old.is_chosen,
        finding_ids=finding_ids,
    )


def _first_sighting(finding: Finding, number: int, rubric: str, today: str) -> KnownIssue:
    return KnownIssue(
        id=f"KI-{number:03}",
        description=finding.description,
        criterion=finding.criterion,
        frequency=0,
        first_seen=today,
        detection=_BY_TOOL if finding.origin == "tool" else "llm_judgment",
        rubric=rubric,
    )


def is_frozen(workspace: Workspace) -> bool:
    """Under a diff a tracked memory is policy: it is read from the base and not written."""
    tree = workspace.tree
    name = tree.name(tree.root / workspace.settings.memory_path)
    return tree.policy_commit is not None and git.is_tracked(tree.root, name)


def read_memory(workspace: Workspace) -> Memory:
    setting = workspace.settings.memory_path
    return Memory(workspace.tree.policy(setting, optional=is_frozen(workspace)))


def recall(
    workspace: Workspace, screener: Screener, warn: Callable[[str], None]
) -> list[KnownIssue] | None:
    """Return the known issues for a review's prompts, or None if it is not to use the memory."""
    depth = workspace.settings.depth
    if not workspace.settings.learning or depth == "quick":
        return None
    try:
        known = read_memory(workspace).patterns
    except QuorumError as error:
        warn(f"Going on without the learning memory, which is left as it is. {error}")
        return None
    wanted = [i for i in known if i.is_for_critics and (depth == "thorough" or i.mandatory)]
    wanted.sort(key=lambda issue: (not issue.is_chosen, -issue.frequency, issue.id))
    # No prompt can hold more of one rubric, and masking the rest would only take time.
    taken: collections.Counter[tuple[str | None, str | None]] = collections.Counter()
    kept = []
    for issue in wanted:
        scope = issue.rubric, None if issue.rubric or not issue.is_learned else issue.criterion
        taken[scope] += 1
        if taken[scope] <= MAX_PATTERNS:
            kept.append(issue)
    try:
        # People edit this file, so it may hold what no critic was ever shown.
        return [attrs.evolve(i, description=screener.mask_text(i.description)) for i in kept]
    except QuorumError:
        return []


def learn_from(result: RunResult, workspace: Workspace, warn: Callable[[str], None]) -> None:
    judged = [a for a in result.artifacts if a.status not in (Status.PENDING, Status.FAILED)]
    by_rubric: dict[str, list[Finding]] = {}
    for artifact in judged:
        if artifact.findings:
            by_rubric.setdefault(artifact.rubric.name, []).extend(artifact.findings)
    if not by_rubric or is_frozen(workspace):
        return
    try:
        with editing(workspace) as known:
            for rubric, findings in by_rubric.items():
                known.learn(findings, rubric, result.finished_at[:10])
    except QuorumError as error:
        warn(f"The learning memory was not updated. {error}")


def unlearn(finding_ids: Set[str], workspace: Workspace, warn: Callable[[str], None]) -> None:
    """Baselined findings do not count, though they were counted before they were accepted."""
    settings = workspace.settings
    try:
        if settings.learning and workspace.tree.locate(settings.memory_path).exists():
            with editing(workspace) as known:
                known.forget(finding_ids)
    except QuorumError as error:
        warn(f"The learning memory was not updated. {error}")


@contextlib.contextmanager
def _locked(workspace: Workspace) -> Iterator[Path]:
    tree = workspace.tree
    path, own = tree.locate(workspace.settings.memory_path), tree.locate(".quorum")
    is_in_tree = path.is_relative_to(tree.root)
    if is_in_tree:
        make_ignored_folder(own)
    make_folder(path.parent)
    with file_lock(own / "memory.lock" if is_in_tree else path.with_suffix(".lock")):
        yield path


@contextlib.contextmanager
def editing(workspace: Workspace) -> Iterator[Memory]:
    """Load, change and save under a lock. A damaged file raises and is left as it is."""
    with _locked(workspace) as path:
        memory = Memory(read_document(path, workspace.tree.name(path)) if path.exists() else None)
        before = list(memory.patterns)
        yield memory
        if memory.patterns != before:
            write_json(path, memory.as_json(), durable=True)


def reset(workspace: Workspace) -> str | None:
    """Start afresh, and give the name under which the old file is kept."""
    with _locked(workspace) as path:
        if not path.is_file():
            return None
        backup = path.replace(path.with_name(f"{path.name}.{time.time_ns()}.bak"))
        write_json(path, Memory(None).as_json())
    return workspace.tree.name(backup)
