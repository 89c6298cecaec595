"""The settings, as values. `layers` reads them from their layers."""

from typing import Any, Literal

import attrs

from quorum_core.severity import Severity

RUNS_FOLDER = ".quorum/runs"
LONG_TIMEOUT = 600.0
"""The default of `timeout` at the depth `thorough`, and for a second opinion."""

# A field with this mark may be set by the reviewed tree and by a bundle's policy file.
_POLICY = {"policy": True}


def _at_least(minimum: float, maximum: float = 1e15) -> Any:
    def validate(_: object, field: "attrs.Attribute[Any]", value: float | None) -> None:
        if value is not None and not minimum <= value <= maximum:
            bound = f"at least {minimum:g}" if maximum == 1e15 else f"{minimum:g} to {maximum:g}"
            raise ValueError(f"{field.name} must be {bound}")

    return validate


@attrs.frozen(kw_only=True)
class Price:
    """US dollars for a million tokens."""

    input: float = attrs.field(validator=_at_least(0))
    output: float = attrs.field(validator=_at_least(0))
    cached_input: float | None = attrs.field(default=None, validator=_at_least(0))
    """For input that is read from the provider's cache. If None, the same as `input`."""
    cache_write: float | None = attrs.field(default=None, validator=_at_least(0))
    """For input that is written to the provider's cache. If None, 1.25 times `input`."""

    def cost(self, input_tokens: int, output_tokens: int, cached_tokens: int = 0) -> float:
        cached_rate = self.input if self.cached_input is None else self.cached_input
        prompt = (input_tokens - cached_tokens) * self.input + cached_tokens * cached_rate
        return (prompt + output_tokens * self.output) / 1e6


@attrs.frozen(kw_only=True)
class ModelConfig:
    """One entry under `models:`. An adapter gets it with its own defaults filled in."""

    name: str
    adapter: str
    """The adapter that reaches the model. By default, the one with the entry's name."""
    base_url: str | None = None
    """A gateway or a local server. It gets neither the vendor's key nor a CLI's login."""
    api_key_env: str | None = None
    """The variable that holds this entry's key. Nothing else is then tried, not even a CLI's login.
    """
    tier1: str | None = None
    """The id of the strongest model, for `thorough`, second opinions and fixes."""
    tier2: str | None = None
    """The id of the everyday model. If you set only this one, it serves as `tier1` too."""
    family: str | None = None
    """Who made the model, for second opinions. It counts only if the id names no known family. Do
    not set it for a router such as `openrouter/auto`: every unknown model would get it.
    """
    context_tokens: int | None = attrs.field(default=None, validator=_at_least(1))
    """The size of the model's context. A longer file is reviewed in overlapping parts."""
    max_output_tokens: int | None = attrs.field(default=None, validator=_at_least(1))
    """The longest answer, thinking included. The budget relies on it, so an adapter never sends a
    higher limit. The default is the adapter's, but at most a quarter of the context, or what the
    context holds beyond 128,000 tokens if that is more.
    """
    price: Price | None = None
    """By default, the list price that the package genai-prices has for this address and model. A
    local server or an unknown gateway has no price until you give one.
    """
    options: dict[str, Any] = attrs.field(factory=dict)
    """The entry's other keys, which `AdapterSpec.options` names."""


@attrs.frozen(kw_only=True)
class WaiverPolicy:
    """Who may accept a finding by a comment on a pull request."""

    by_author: bool = False
    """The pull request's own author may too, given write access."""


@attrs.frozen(kw_only=True)
class Settings:
    """Every setting, after the files, the variables and the flags are merged."""

    format: Literal[1] = attrs.field(default=1, metadata=_POLICY)

    model: str | None = None
    """An adapter or an entry under `models`. `NAME:ID` also chooses the model for every depth.
    Without it, reviews are offline.
    """
    models: dict[str, ModelConfig] = attrs.field(factory=dict)
    """Model entries by name."""
    critic_models: dict[str, str] = attrs.field(factory=dict)
    """Another model for some critics, as in `{security: codex}`."""
    verifiers: dict[str, tuple[str, ...]] = attrs.field(factory=dict)
    """For each origin of a finding, the models that may give a second opinion, as in `{claude:
    [codex, openai]}`. The first usable one is asked. The installed adapters give the defaults.
    """
    dispatchers: dict[str, dict[str, Any]] = attrs.field(factory=dict)
    """Options for each dispatcher, by its name."""
    disabled_plugins: tuple[str, ...] = ()
    """Plugins to leave out, by their own name or their distribution's."""
    offline: bool = False
    """Use no model, whatever `model` says."""
    host_family: str | None = None
    """Whose model answers in host mode, so that a second opinion goes to another family."""
    max_cost: float | None = attrs.field(default=None, validator=_at_least(0))
    """The budget of a run, in US dollars. A call starts only if its worst case fits beside what is
    spent and what is in flight. The worst case is a token for each byte of the prompt, at the price
    of a cache write, plus `max_output_tokens`. A call that timed out counts at its worst case. The
    model must have a price. The budget does not cover `quorum verdict`.
    """
    cross_check: bool = False
    """Put each finding of MEDIUM or above to a model of another family during the review. A
    disputed MEDIUM finding no longer counts. A disputed HIGH or CRITICAL one still does. This uses
    `tier2` unless the depth is `thorough`, and spends no attempt of `quorum verdict`.
    """
    fix_loops: int = attrs.field(default=0, validator=_at_least(0, 3))
    """Rounds of proposing a patch during the review, up to 3. It needs the plugin `fix`."""
    apply_dismissals: bool = False
    """Leave out the findings that a second opinion has dismissed."""

    rubric: str | None = attrs.field(default=None, metadata=_POLICY)
    """One rubric for every file, by name or path. By default the file's name decides."""
    rubrics: dict[str, str] = attrs.field(factory=dict, metadata=_POLICY)
    """Rubrics by glob. The first match wins, also over a `rubric` from the same or a weaker source.
    """
    critics: tuple[str, ...] = attrs.field(default=(), metadata=_POLICY)
    """Critics to add to the panel, by name or path."""
    depth: Literal["quick", "standard", "thorough"] = attrs.field(
        default="standard", metadata=_POLICY
    )
    """`quick` asks one critic, without the learning memory. `standard` asks the whole panel.
    `thorough` asks it on the `tier1` model, with every known issue and not only the mandatory ones.
    """
    dispatch: str = attrs.field(default="lightweight", metadata=_POLICY)
    """`lightweight`, `standard` and `performance` make one, two and four calls at a time, also for
    second opinions. Plugins can add others. The result does not depend on it.
    """
    timeout: float = attrs.field(default=120.0, validator=_at_least(0.1, 86_400), metadata=_POLICY)
    """Seconds for each call to a model, with its retries. At the depth `thorough`, and for a second
    opinion, the default is 600.
    """
    exclude: tuple[str, ...] = attrs.field(default=(), metadata=_POLICY)
    """Files that no model sees, written as in `.gitignore`. It covers files that you name too."""
    max_file_bytes: int = attrs.field(default=10_000_000, validator=_at_least(1), metadata=_POLICY)
    """The largest file that is reviewed. A larger one is an error by itself, and makes a batch
    DEGRADED.
    """
    fail_on: Severity | None = attrs.field(default=None, metadata=_POLICY)
    """Any finding of this severity or worse gives REVISE."""
    verdict_rules: str | None = attrs.field(default=None, metadata=_POLICY)
    """The file of verdict rules. By default `verdict-rules.yaml`, if the project has one."""
    disabled_rules: tuple[str, ...] = attrs.field(default=(), metadata=_POLICY)
    """Pre-screen rules to skip. PS-002 still masks what it can."""
    prescreen_ignore: dict[str, tuple[str, ...]] = attrs.field(factory=dict, metadata=_POLICY)
    """For each glob, the pre-screen rules whose hits are ignored there."""
    relationships: str | None = attrs.field(default=None, metadata=_POLICY)
    """A manifest of files that must agree."""
    baseline: str | None = attrs.field(default="quorum-baseline.json", metadata=_POLICY)
    """The file of accepted findings, or `null` for none."""
    learning: bool = attrs.field(default=True, metadata=_POLICY)
    """Whether the learning memory is read and written."""
    memory_path: str = attrs.field(default=".quorum/learning/known_issues.json", metadata=_POLICY)
    """Where the learning memory is kept. To share it, name a file outside `.quorum/` and commit
    that. Files written by `quorum-validator` are read too. A damaged file gives a warning.
    """
    cache: bool = attrs.field(default=True, metadata=_POLICY)
    """Whether answers are cached, under a hash of the whole question and the model. An answer that
    followed look-ups is used only while they give the same text. Failures and host answers are not
    cached.
    """
    output_dir: str = attrs.field(default=RUNS_FOLDER, metadata=_POLICY)
    """Where run folders go. In a read-only tree, name a folder outside it."""
    audit_report: bool = attrs.field(default=False, metadata=_POLICY)
    """Save `audit-detail.csv` and `audit-summary.csv` in the run folder."""
    timezone: str | None = attrs.field(default=None, metadata=_POLICY)
    """The zone of the times in reports, such as `Europe/Paris`. By default the local one."""
    state_store: str = attrs.field(default="sd0x", metadata=_POLICY)
    """Where second opinions are kept. `.git/quorum/store.json` records the store in use, and
    changing this setting is an error until you delete that file.
    """
    panel: tuple[str, ...] = attrs.field(default=(), metadata=_POLICY)
    """The critics that review in place of the bundled four. The strongest source replaces the list.
    A run with a model needs one that uses a model: the first such critic works alone at `quick`,
    and gets the criteria that no other matches. An offline run uses the panel's code critics, or
    else the installed linters.
    """
    plugins: dict[str, dict[str, Any]] = attrs.field(factory=dict, metadata=_POLICY)
    """Each plugin's own settings. The plugin says which of them are policy."""
    lookups: Literal["changes", "always", "never"] = attrs.field(
        default="changes", metadata=_POLICY
    )
    """When critics may read and search the rest of the repository: when they review a change,
    always, or never. They get one round at `quick`, three at `standard` and six at `thorough`.
    """
    guidelines: tuple[str, ...] = attrs.field(default=(), metadata=_POLICY)
    """Files of house rules for the critics of a change, as paths or globs from the root."""
    review_generated: bool = attrs.field(default=False, metadata=_POLICY)
    """Send lock files, other generated files and base64 data to the critics too."""
    waivers: WaiverPolicy = attrs.field(factory=WaiverPolicy, metadata=_POLICY)
    """With `{by_author: true}`, the author of a pull request may waive its findings."""


POLICY_KEYS = frozenset(f.name for f in attrs.fields(Settings) if f.metadata.get("policy"))
