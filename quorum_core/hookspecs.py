"""Every hook, with the descriptors it returns and the Protocols that plugins implement.

Each start of `quorum` imports this module and every plugin's entry module, so it imports
nothing heavy. That is why the descriptors are dataclasses where other values use attrs.
"""

from __future__ import annotations

import importlib
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, Protocol

import pluggy

if TYPE_CHECKING:
    from contextlib import AbstractContextManager
    from pathlib import Path

    import click

    from quorum_core.artifact import Artifact
    from quorum_core.checks import Claim, Hit, Skip
    from quorum_core.config.settings import ModelConfig, Price
    from quorum_core.result import ArtifactResult, Finding, Fix, RunResult
    from quorum_core.rubric import Rubric
    from quorum_core.stages import Stage, StageSetup
    from quorum_core.task import Answer, Failure, Task

hookspec = pluggy.HookspecMarker("quorum")
hookimpl = pluggy.HookimplMarker("quorum")


def lazy(target: str) -> Callable[..., Any]:
    """Make a factory that imports `module:name` on first use and calls it."""

    def factory(*arguments: object) -> Any:
        module, _, name = target.partition(":")
        return getattr(importlib.import_module(module), name)(*arguments)

    return factory


class Rule(Protocol):
    """A deterministic check. It sees the unmasked artifact and makes no network request."""

    def check(self, artifact: Artifact) -> Sequence[Hit] | Skip: ...


class CodeCritic(Protocol):
    """A critic that needs no model. It sees the masked artifact. To fail, it raises."""

    def review(self, artifact: Artifact, rubric: Rubric) -> Sequence[Claim] | Skip: ...


class Adapter(Protocol):
    """Reaches models. Several threads may call one adapter at once.

    An adapter that marks `Task.prompt_parts()` for its provider's prompt cache may add the method
    `caches_prompts(model: str) -> bool`. Where it is true, Quorum sends one of the tasks that share
    a prefix first, and the others after `answer_begun`, so that they read what the first wrote.
    """

    def check(self) -> str | None:
        """Return None if ready, else the cause and its remedy. Makes no paid call."""

    def family(self, model: str) -> str | None:
        """Return the family of a model id, such as `claude` or `openai`, if it is known."""

    def price(self, model: str) -> Price | None:
        """Return the list price of a model id. None means unknown, never free."""

    def complete(self, task: Task, deadline: float) -> Answer | Failure:
        """Ask in a fresh context without tools, and end by `deadline` on `time.monotonic()`."""


class Dispatcher(Protocol):
    """Decides where, and how many at a time, tasks run.

    Tasks that can read a sibling's entry in the provider's prompt cache are handed over after that
    sibling has ended, perhaps in another `run`. A dispatcher that makes every call in this process
    may set `calls_in_process = True`. It then gets them at once, and `call` does the waiting.
    """

    def run(
        self, tasks: Iterable[Task], call: Callable[[Task], Answer | Failure]
    ) -> Iterator[tuple[Task, Answer | Failure]]:
        """Yield every task with its outcome as it finishes.

        Take the next task only when there is room to start it: the budget is checked as each is
        taken. `call` can be pickled, holds no key and does not raise.
        """


class StateStore(Protocol):
    """Keeps the second opinion's state for one repository."""

    def lock(self) -> AbstractContextManager[object]:
        """Exclude other threads and processes."""

    def load(self) -> tuple[dict[str, Any] | None, int]:
        """Return the state and its version, `(None, 0)` at first. Damage raises `QuorumError`."""

    def save(self, state: dict[str, Any], expected_version: int) -> None:
        """Store `state` as version `expected_version + 1`, or raise `StaleStateError`."""


class Renderer(Protocol):
    """Writes a report. Text from artifacts and models must stay text.

    Take banners, notes and commands from `Wording`, and print its `download_hint()` once, so that
    they work for a reader of CI's output. Pass the text through `log_safe`.
    """

    def render(self, result: RunResult) -> str: ...


class Workbench(Protocol):
    """What a fixer may do with one artifact. Calls go through the run's cache and budget."""

    @property
    def result(self) -> ArtifactResult:
        """The review of the original file."""

    @property
    def artifact(self) -> Artifact:
        """The original file, unmasked."""

    def mask(self, data: bytes) -> str:
        """Return a version of the file as a model may see it, with the same line numbers."""

    def ask(self, system: str, prompt: str, schema: Mapping[str, Any]) -> dict[str, Any] | Failure:
        """Ask the tier 1 model for a JSON object."""

    def recheck(self, data: bytes) -> ArtifactResult:
        """Review `data` in the file's place. The file itself is not touched."""

    def retest(self, finding: Finding, data: bytes) -> str | None:
        """Return why a stage's test, such as a probe, still fails on `data`, or None."""

    def save_patch(self, patch: bytes) -> str:
        """Keep a patch in the run folder, and give the value for `Fix.patch`."""


class Fixer(Protocol):
    """Proposes changes for an artifact's serious findings."""

    def fix(self, bench: Workbench, rounds: int) -> Fix: ...


@dataclass(frozen=True)
class RuleSpec:
    """Announces a pre-screen rule. `name` is its id, such as `PS-001`."""

    name: str
    factory: Callable[[], Rule]
    _: KW_ONLY
    title: str = ""
    masks: bool | None = None
    """True if its hits mark secrets: it then masks even when it is disabled, and if it fails,
    nothing is sent. False if they never do. With None, it must work once it has marked a secret."""
    whole_file: bool = False
    """A change can cause its hits on lines that it does not touch, as with a syntax error."""
    remedy: str | None = None
    """The advice on each finding that a hit becomes."""


@dataclass(frozen=True)
class CriticSpec:
    """Announces a code critic. With `offline` it is on the panel of every offline run."""

    name: str
    factory: Callable[[], CodeCritic]
    _: KW_ONLY
    description: str = ""
    offline: bool = False


@dataclass(frozen=True)
class AdapterSpec:
    """Announces a model adapter, with the defaults for its `models:` entries.

    `options` names the further keys that an entry may have; they reach `ModelConfig.options`.
    `programs` and `key_env` let Quorum notice, without running anything, that it could be used.
    """

    name: str
    factory: Callable[[ModelConfig], Adapter]
    _: KW_ONLY
    tier1: str | None = None
    tier2: str | None = None
    context_tokens: int = 128_000
    max_output_tokens: int = 8_000
    options: tuple[str, ...] = ()
    programs: tuple[str, ...] = ()
    key_env: str | None = None
    pinned_model: Callable[[ModelConfig], str | None] | None = None
    """Returns the model that the vendor's own set-up names. It stands in for an entry's `tier2`."""


@dataclass(frozen=True)
class DispatcherSpec:
    """Announces a dispatcher. The factory gets its entry under `dispatchers:`."""

    name: str
    factory: Callable[[Mapping[str, Any]], Dispatcher]


@dataclass(frozen=True)
class StoreSpec:
    """Announces a state store. The factory gets the root of the working tree."""

    name: str
    factory: Callable[[Path], StateStore]


@dataclass(frozen=True)
class FormatSpec:
    """Announces a value for `--format`."""

    name: str
    factory: Callable[[], Renderer]


@dataclass(frozen=True)
class FixerSpec:
    """Announces the fixer behind `--fix-loops`."""

    name: str
    factory: Callable[[], Fixer]


@dataclass(frozen=True)
class StageSpec:
    """Announces a stage. Its factory returns None if the stage is off for this run."""

    name: str
    factory: Callable[[StageSetup], Stage | None]
    _: KW_ONLY
    title: str = "Stage"
    """What progress messages call it."""
    order: int = 50
    """Lower runs first. The cross-check has 10, and fixing 90."""
    check: Callable[[Mapping[str, Any], Path], object] | None = None
    """For `quorum doctor`. It gets the plugin's settings and the tree's root, and raises
    `QuorumError` if the stage could not run on this machine."""


@dataclass(frozen=True)
class SettingSpec:
    """Announces one of the plugin's own settings, which users write under `plugins.PLUGIN`.

    PLUGIN is the name of the entry point. A stage finds the checked values in `setup.options`, and
    a command in `load_settings().plugins`. The strongest source that sets a key wins: lists do not
    add up, and paths stay as they were written. A run saves the values for `--resume`, but one that
    looks like a credential, or one in a copied run that is not policy, must be given again.
    """

    name: str
    type: Any
    """`bool`, `int`, `float`, `str`, a `Literal`, `tuple[T, ...]`, `dict[str, T]` or `T | None`."""
    default: Any
    _: KW_ONLY
    policy: bool = False
    """A project's `quorum.yaml` may set it. Never allow that for a program, address or cost."""
    flag: str | None = None
    """An option of `quorum run`, such as `--triage`. For a `bool` it sets `not default`."""
    help: str = ""

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-z][a-z0-9_]*", self.name):
            raise ValueError(f"the setting {self.name!r} must be named like max_count")
        if self.flag is not None and not re.fullmatch(r"--[a-z][a-z0-9-]*", self.flag):
            raise ValueError(f"the flag {self.flag!r} must be named like --max-count")


@dataclass(frozen=True)
class CommandSpec:
    """Announces a subcommand. `help` is its line in `quorum --help`."""

    name: str
    factory: Callable[[], click.Command]
    _: KW_ONLY
    help: str = ""


class Hooks(Protocol):
    """Each hook is a function marked with `@hookimpl`.

    It takes no arguments, and is called at most once in an invocation. Import the classes from
    `quorum_core`, and pass their optional fields by keyword.
    """

    @hookspec
    def quorum_prescreen_rules(self) -> Iterable[RuleSpec]:
        """Announce pre-screen rules. Each runs on every artifact."""

    @hookspec
    def quorum_critics(self) -> Iterable[Path | CriticSpec]:
        """Announce critics: YAML files, folders of them, or code. A file's stem is its name."""

    @hookspec
    def quorum_rubrics(self) -> Iterable[Path]:
        """Announce rubrics: YAML or JSON files, or folders of them. A file's stem is its name."""

    @hookspec
    def quorum_policies(self) -> Iterable[Path]:
        """Announce settings files that apply beneath the user's, with a project file's keys."""

    @hookspec
    def quorum_model_adapters(self) -> Iterable[AdapterSpec]:
        """Announce model adapters."""

    @hookspec
    def quorum_dispatchers(self) -> Iterable[DispatcherSpec]:
        """Announce values for `--dispatch`."""

    @hookspec
    def quorum_state_stores(self) -> Iterable[StoreSpec]:
        """Announce values for `state_store`."""

    @hookspec
    def quorum_verifier_routes(self) -> Mapping[str, Sequence[str]]:
        """Offer defaults for `verifiers:`, as a finding's origin to the models that may verify."""

    @hookspec
    def quorum_report_formats(self) -> Iterable[FormatSpec]:
        """Announce report formats."""

    @hookspec
    def quorum_fixers(self) -> Iterable[FixerSpec]:
        """Announce the fixer. Only one can be installed."""

    @hookspec
    def quorum_stages(self) -> Iterable[StageSpec]:
        """Announce stages, which follow the merging of findings."""

    @hookspec
    def quorum_settings(self) -> Iterable[SettingSpec]:
        """Announce the plugin's own settings, and their flags."""

    @hookspec
    def quorum_commands(self) -> Iterable[CommandSpec]:
        """Announce subcommands."""
