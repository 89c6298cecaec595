"""What a stage sees and does. A stage follows the merging of findings, and adds to them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

import attrs

from quorum_core.config.settings import Settings
from quorum_core.result import Annotation, Finding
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

    def read(self, path: str) -> str:
        """Return a file's masked text at the reviewed revision, or raise `QuorumError`."""

    def ask(self, questions: Sequence[StageQuestion]) -> list[dict[str, Any] | Failure | None]:
        """Ask through the run's cache, budget and dispatcher, and return the answers in order.

        A `Failure` makes the run DEGRADED. None means that the answer is still due from the host
        or was over the budget: the run is then PENDING, and the stage starts again on `--resume`.
        """


class Stage(Protocol):
    """A step after merging. It can tighten a verdict, and never loosen one."""

    def run(self, bench: StageBench) -> Mapping[str, Annotation]:
        """Return annotations by finding id. Given the same answers, ask the same questions."""
