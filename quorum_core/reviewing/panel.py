"""Who reviews: the critics of a run, and the model that plays each."""

import functools

import attrs

from quorum_core.config.workspace import Workspace
from quorum_core.errors import QuorumError, suggest
from quorum_core.hookspecs import CodeCritic, CriticSpec
from quorum_core.model.models import Model, Models
from quorum_core.reviewing.critics import CROSS_CONSISTENCY, CriticDefinition, load_critic
from quorum_core.reviewing.prompts import Seat

_BUNDLED_PANEL = ("correctness", "completeness", "security", "code_hygiene")


@attrs.frozen(kw_only=True)
class Panel:
    seats: tuple[Seat, ...] = ()
    code_critics: dict[str, CodeCritic]
    default_model: Model | None = None
    """Answers the stages' questions. None means that the run is offline."""
    pair_model: Model | None = None
    """Plays the cross-consistency critic."""
    unseated: tuple[str, ...] = ()
    """The named critics that need a model, in an offline run."""

    @property
    def offline(self) -> bool:
        return self.default_model is None


def assemble(workspace: Workspace, models: Models) -> Panel:
    settings, registry = workspace.settings, workspace.registry
    default = None if settings.offline else settings.model
    critics = _critics(workspace, offline=not default)
    names = [critic.name for critic in critics]
    for name in names:
        if names.count(name) > 1:
            raise QuorumError(f"Two critics on the panel are named {name}. Rename one.")
    known = [*names, *registry.names("critics"), CROSS_CONSISTENCY]
    chosen = [load_critic(workspace, reference) for reference in settings.panel]
    known += [critic.name for critic in chosen]
    for name in settings.critic_models.keys() - set(known):
        raise QuorumError(f"critic_models: no critic is named {name}. {suggest(name, known)}")

    defined = tuple(critic for critic in critics if isinstance(critic, CriticDefinition))
    coded = {
        c.name: registry.build("critics", c.name) for c in critics if isinstance(c, CriticSpec)
    }
    if not default:
        return Panel(code_critics=coded, unseated=tuple(critic.name for critic in defined))
    if not defined:
        raise QuorumError("No critic on the `panel` uses a model. Add one, or use --offline.")

    def model_for(critic: str | None) -> Model:
        name = settings.critic_models.get(critic or "") or default
        return models.model(name, tier=1 if settings.depth == "thorough" else 2)

    first, *others = defined
    is_panel_of_one = sum(isinstance(critic, CriticDefinition) for critic in chosen) == 1
    is_alone = settings.depth == "quick" or is_panel_of_one
    seats = [Seat(first, model_for(first.name), is_alone, leads=defined)]
    seats += [Seat(critic, model_for(critic.name)) for critic in others]
    return Panel(
        seats=tuple(seats),
        code_critics=coded,
        default_model=model_for(None),
        pair_model=model_for(CROSS_CONSISTENCY),
    )


def _critics(workspace: Workspace, *, offline: bool) -> list[CriticDefinition | CriticSpec]:
    """Return the standing panel, as the depth narrows it, and then the added critics."""
    settings = workspace.settings
    load = functools.cache(lambda reference: load_critic(workspace, reference))
    standing = list(settings.panel if offline else settings.panel or _BUNDLED_PANEL)
    coded = [reference for reference in standing if isinstance(load(reference), CriticSpec)]
    if offline and not coded:
        for name, spec in workspace.registry.entries("critics"):
            if isinstance(spec, CriticSpec) and spec.offline:
                standing.append(name)
    elif settings.depth == "quick":
        played = [reference for reference in standing if reference not in coded]
        standing = played[:1] + coded
    return [load(reference) for reference in dict.fromkeys([*standing, *settings.critics])]
