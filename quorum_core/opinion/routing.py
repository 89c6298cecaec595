"""The opposite-model rule. Settings and plugins propose verifiers; this checks the family.

A model never verifies its own family, whatever serves it, and the host is never a verifier. Any one
model may verify a tool's finding. A user's finding needs a family other than the calling agent's.
An unknown origin needs two families, and each must meet the threshold. Where a reply names its
model, that name decides the family.
"""

from collections.abc import Iterable, Sequence

import attrs

from quorum_core.config.keys import without_keys
from quorum_core.errors import QuorumError, describe
from quorum_core.model.families import canonical_family, model_family
from quorum_core.model.models import Model, Models
from quorum_core.text import one_line

USER, UNKNOWN, TOOL = "user", "unknown", "tool"

_TOOL_NAMES = ("prescreen", "pre-screen", "linter")
_MIN_CONTEXT_TOKENS = 2500


@attrs.frozen
class Route:
    models: tuple[Model, ...]
    barred: tuple[str, ...]
    problem: str | None = None
    """Why there is no verifier, and what to install or set."""


def canonical_origin(origin: str) -> str:
    """Return a family, `user`, `unknown` or `tool`."""
    name = canonical_family(origin)
    return TOOL if name in _TOOL_NAMES else name


class Router:
    def __init__(self, models: Models, tier: int = 1) -> None:
        self._models = models
        self._settings = models.settings
        self._tier = tier

    def check_origin(self, origin: str) -> None:
        """A misspelt `claude` would count as some other family, and go to Claude."""
        if not self._is_known(origin):
            raise QuorumError(
                f"Unknown origin '{one_line(origin, 80)}'. Give the family of the model that "
                "reported the finding (such as claude, codex or gemini), or user, tool or unknown."
            )

    def reported_origin(self, origin: str) -> str:
        """Return the origin in a copied result, or `unknown` if no review here could give it."""
        name = canonical_origin(origin)
        return name if name != USER and self._is_known(name) else UNKNOWN

    def _is_known(self, origin: str) -> bool:
        declared = [entry.family for entry in self._settings.models.values() if entry.family]
        offered = [name for name, _ in self._models.registry.entries("verifier_routes")]
        known = [USER, UNKNOWN, TOOL, *declared, *offered, *self._settings.verifiers]
        name = canonical_origin(origin)
        return bool(model_family(name)) or name in map(canonical_origin, known)

    def route(self, origin: str, agent: str | None = None) -> Route:
        """Choose the verifiers. `agent` is the coding agent that asks, if one does."""
        origin = canonical_origin(origin)
        family = origin
        if origin == USER:
            # Copilot runs any vendor's model. Of two families, at least one is uninvolved.
            host = self._settings.host_family
            family = (model_family(agent) or canonical_family(host or UNKNOWN)) if agent else TOOL
        barred = () if family in (UNKNOWN, TOOL) else (family,)
        return self._choose(origin, self._candidates(origin), barred, 2 if family == UNKNOWN else 1)

    def again(self, origin: str, verifiers: dict[str, str], barred: tuple[str, ...]) -> Route:
        """Return the verifiers of an earlier attempt, which a rebuttal may not swap for others."""
        route = self._choose(canonical_origin(origin), list(verifiers), barred, len(verifiers))
        if not route.problem and {model.name: model.id for model in route.models} != verifiers:
            names = ", ".join(verifiers.values())
            raise QuorumError(
                f"A rebuttal goes to the same verifier, {names}. Restore its settings."
            )
        return route

    def _candidates(self, origin: str) -> Sequence[str]:
        """The user's list for an origin is final. Otherwise any model in sight may step in."""
        chosen = list(self._settings.verifiers.items())
        if any(canonical_origin(name) == origin for name, _ in chosen):
            return _names(route for route in chosen if canonical_origin(route[0]) == origin)
        offered = self._models.registry.entries("verifier_routes")
        default = _names(route for route in offered if canonical_origin(route[0]) == origin)
        own = [*_names(chosen), *self._settings.models, *filter(None, [self._settings.model])]
        return list(dict.fromkeys([*default, *own, *_names(offered)]))

    def _choose(
        self, origin: str, names: Sequence[str], barred: tuple[str, ...], wanted: int
    ) -> Route:
        if self._settings.offline:
            return Route((), barred, "The `offline` setting is on, so no verifier was asked.")
        chosen: list[Model] = []
        notes = []
        for name in names:
            taken = [*barred, *(model.family for model in chosen)]
            model = self._usable(name, taken, any_family=not barred and wanted == 1)
            if isinstance(model, str):
                notes.append(f" {name}: {one_line(without_keys(model), 300).rstrip('.')}.")
            else:
                chosen.append(model)
            if len(chosen) == wanted:
                return Route(tuple(chosen), barred)
        need = "two models of different families" if wanted > 1 else "a model"
        need += "".join(f" of another family than {family}" for family in barred)
        found = "".join(f" Only {model.name} is usable." for model in chosen)
        return Route(
            (),
            barred,
            f"A finding of origin {origin} needs {need}.{found}{''.join(notes)} Install the codex "
            f"or claude plugin with its CLI, or list your models under verifiers.{origin}.",
        )

    def _usable(self, name: str, taken: Sequence[str | None], *, any_family: bool) -> Model | str:
        try:
            if self._models.is_host(name):
                return "the calling agent never acts as a verifier"
            model = self._models.model(name, self._tier)
            if model.family is None and not any_family:
                return f"its family is not known; set models.{name}.family"
            if model.family in taken:
                return f"it is of the {model.family} family too"
            if model.context_tokens - model.max_output_tokens < _MIN_CONTEXT_TOKENS:
                return "its context is too small for the question"
            return self._models.adapter(name).check() or model
        except (Exception, SystemExit) as error:
            return describe(error)


def _names(routes: Iterable[tuple[str, Sequence[str]]]) -> list[str]:
    return list(dict.fromkeys(name for _, names in routes for name in names))
