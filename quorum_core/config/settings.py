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
    base_url: str | None = None
    api_key_env: str | None = None
    tier1: str | None = None
    tier2: str | None = None
    family: str | None = None
    context_tokens: int | None = attrs.field(default=None, validator=_at_least(1))
    max_output_tokens: int | None = attrs.field(default=None, validator=_at_least(1))
    """The limit to send, thinking included. The budget relies on it: never send a higher one."""
    price: Price | None = None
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
    models: dict[str, ModelConfig] = attrs.field(factory=dict)
    critic_models: dict[str, str] = attrs.field(factory=dict)
    verifiers: dict[str, tuple[str, ...]] = attrs.field(factory=dict)
    dispatchers: dict[str, dict[str, Any]] = attrs.field(factory=dict)
    disabled_plugins: tuple[str, ...] = ()
    offline: bool = False
    host_family: str | None = None
    max_cost: float | None = attrs.field(default=None, validator=_at_least(0))
    cross_check: bool = False
    fix_loops: int = attrs.field(default=0, validator=_at_least(0, 3))
    apply_dismissals: bool = False

    rubric: str | None = attrs.field(default=None, metadata=_POLICY)
    rubrics: dict[str, str] = attrs.field(factory=dict, metadata=_POLICY)
    critics: tuple[str, ...] = attrs.field(default=(), metadata=_POLICY)
    depth: Literal["quick", "standard", "thorough"] = attrs.field(
        default="standard", metadata=_POLICY
    )
    dispatch: str = attrs.field(default="lightweight", metadata=_POLICY)
    timeout: float = attrs.field(default=120.0, validator=_at_least(0.1, 86_400), metadata=_POLICY)
    exclude: tuple[str, ...] = attrs.field(default=(), metadata=_POLICY)
    max_file_bytes: int = attrs.field(default=10_000_000, validator=_at_least(1), metadata=_POLICY)
    fail_on: Severity | None = attrs.field(default=None, metadata=_POLICY)
    verdict_rules: str | None = attrs.field(default=None, metadata=_POLICY)
    disabled_rules: tuple[str, ...] = attrs.field(default=(), metadata=_POLICY)
    prescreen_ignore: dict[str, tuple[str, ...]] = attrs.field(factory=dict, metadata=_POLICY)
    relationships: str | None = attrs.field(default=None, metadata=_POLICY)
    baseline: str | None = attrs.field(default="quorum-baseline.json", metadata=_POLICY)
    learning: bool = attrs.field(default=True, metadata=_POLICY)
    memory_path: str = attrs.field(default=".quorum/learning/known_issues.json", metadata=_POLICY)
    cache: bool = attrs.field(default=True, metadata=_POLICY)
    output_dir: str = attrs.field(default=RUNS_FOLDER, metadata=_POLICY)
    audit_report: bool = attrs.field(default=False, metadata=_POLICY)
    timezone: str | None = attrs.field(default=None, metadata=_POLICY)
    state_store: str = attrs.field(default="sd0x", metadata=_POLICY)
    panel: tuple[str, ...] = attrs.field(default=(), metadata=_POLICY)
    """The critics that review in place of the bundled four."""
    plugins: dict[str, dict[str, Any]] = attrs.field(factory=dict, metadata=_POLICY)
    """Each plugin's own settings. The plugin says which of them are policy."""
    lookups: Literal["changes", "always", "never"] = attrs.field(
        default="changes", metadata=_POLICY
    )
    """When critics may read and search the rest of the repository."""
    guidelines: tuple[str, ...] = attrs.field(default=(), metadata=_POLICY)
    """Files of house rules for the critics of a change, as paths or globs from the root."""
    review_generated: bool = attrs.field(default=False, metadata=_POLICY)
    """Send lock files, other generated files and base64 data to the critics too."""
    waivers: WaiverPolicy = attrs.field(factory=WaiverPolicy, metadata=_POLICY)


POLICY_KEYS = frozenset(f.name for f in attrs.fields(Settings) if f.metadata.get("policy"))
