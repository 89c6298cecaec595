"""What a stage sees and does. A stage follows the merging of findings, and adds to them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import attrs

from quorum_core.config.settings import Settings
from quorum_core.proof import Proof
from quorum_core.result import Annotation, ArtifactResult, Finding
from quorum_core.task import Failure


@attrs.frozen(kw_only=True)
class StageSetup:
    """What a stage's factory is told, before any call is made."""

    options: Mapping[str, Any]
    """The settings of the stage's own plugin, with their defaults filled in."""
    settings: Settings
    root: Path
    base: str | None
    """The commit that a change is compared with. None if no change is under review."""
    offline: bool
    """The run has no model, so every question would fail."""
    staged: bool = False
    """The index is under review, and not the working tree."""


@attrs.frozen(kw_only=True)
class StageQuestion:
    """A question about one finding, for the run's model. Its credentials are masked on the way."""

    finding: Finding
    system: str
    prompt: str
    schema: Mapping[str, Any]
    """The JSON Schema of an object. An answer that lacks a `required` key is asked for again."""
    lookup_rounds: int = 0
    """How often the model may ask to read or search the repository before it answers."""


class StageBench(Protocol):
    """What a stage may do with one batch of reviewed files."""

    @property
    def findings(self) -> Sequence[Finding]:
        """The findings that count, in the files whose critics are done."""

    @property
    def artifacts(self) -> Sequence[ArtifactResult]:
        """The results of the batch's files so far. A change is one batch."""

    def read(self, path: str) -> str:
        """Return a file's masked text at the reviewed revision, or raise `QuorumError`."""

    def listing(self, finding: Finding) -> str:
        """Return the numbered lines around a finding, with what a change did, for a prompt."""

    def mask(self, output: str) -> str:
        """Mask what the reviewed code has printed, which may hold any file's credentials."""

    def keep(self, key: str, text: str) -> str:
        """Save a text in the run folder, and return the first that was saved under `key`.

        Use it for a part of a question that would otherwise differ when the run is resumed.
        """

    def ask(self, questions: Sequence[StageQuestion]) -> list[dict[str, Any] | Failure | None]:
        """Ask through the run's cache, budget and dispatcher, and return the answers in order.

        A `Failure` makes the run DEGRADED. None means that the answer is still due from the host
        or was over the budget: the run is then PENDING, and the stage starts again on `--resume`.
        """


class Stage(Protocol):
    """A step after merging. It can tighten a verdict, and never loosen one.

    `run` is called for each batch of files that has findings. If it raises `QuorumError`, the run
    ends with that error. Any other exception makes the run DEGRADED, and keeps its findings.
    `--dry-run` does not count a stage's calls, and `quorum verify` does not replay them.
    """

    def run(self, bench: StageBench) -> Mapping[str, Annotation | Proof]:
        """Return what it adds, by finding id. Given the same answers, ask the same questions."""


@runtime_checkable
class RetestingStage(Stage, Protocol):
    """A stage that also has a say in whether a finding is fixed."""

    def retest(self, finding: Finding, data: bytes) -> str | None:
        """Return why the finding still stands when its file holds `data`, or None."""
