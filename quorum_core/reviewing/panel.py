"""Who reviews: the critics of a run, and the model that plays each."""

import attrs

from quorum_core.config.workspace import Workspace
from quorum_core.errors import QuorumError, suggest
from quorum_core.hookspecs import CodeCritic, CriticSpec
from quorum_core.model.models import Model, Models
from quorum_core.reviewing.critics import CROSS_CONSISTENCY, load_critic
from quorum_core.reviewing.prompts import Seat

_FULL_PANEL = ("correctness", "completeness", "security", "code_hygiene")


@attrs.frozen(kw_only=True)
class Panel:
    seats: tuple[Seat, ...]
    code_critics: dict[str, CodeCritic]
    pair_model: Model | None
    """Plays the cross-consistency critic. None means that the run is offline."""
    unseated: tuple[str, ...]
    """The named critics that need a model, in an offline run."""

    @property
    def offline(self) -> bool:
        return self.pair_model is None


def assemble(workspace: Workspace, models: Models) -> Panel:
    settings, registry = workspace.settings, workspace.registry
    default = None if settings.offline else settings.model
    if default:
        standing = list(_FULL_PANEL[: 1 if settings.depth == "quick" else None])
    else:
        specs = registry.entries("critics")
        standing = [name for name, spec in specs if isinstance(spec, CriticSpec) and spec.offline]
    references = dict.fromkeys([*standing, *settings.critics])
    critics = [load_critic(workspace, reference) for reference in references]
    names = [critic.name for critic in critics]
    for name in names:
        if names.count(name) > 1:
            raise QuorumError(f"Two critics on the panel are named {name}. Rename one.")
    known = [*names, *registry.names("critics"), CROSS_CONSISTENCY]
    for name in settings.critic_models.keys() - set(known):
        raise QuorumError(f"critic_models: no critic is named {name}. {suggest(name, known)}")

    def model_for(critic: str) -> Model:
        name = settings.critic_models.get(critic) or str(default)
        return models.model(name, tier=1 if settings.depth == "thorough" else 2)

    defined = [critic for critic in critics if not isinstance(critic, CriticSpec)]
    coded = [critic.name for critic in critics if isinstance(critic, CriticSpec)]
    return Panel(
        seats=tuple(Seat(critic, model_for(critic.name)) for critic in defined if default),
        code_critics={name: registry.build("critics", name) for name in coded},
        pair_model=model_for(CROSS_CONSISTENCY) if default else None,
        unseated=tuple(critic.name for critic in defined if not default),
    )
