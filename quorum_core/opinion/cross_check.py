"""`--cross-check`: the second opinion's interview inside a review, with no attempt and no state."""

from functools import cached_property

from quorum_core.config.workspace import Workspace
from quorum_core.errors import QuorumError
from quorum_core.model.models import Models
from quorum_core.opinion.decision import decide
from quorum_core.opinion.interview import hear
from quorum_core.opinion.packet import Packet
from quorum_core.opinion.records import Intent, State
from quorum_core.opinion.report import summarise
from quorum_core.opinion.routing import Route, Router
from quorum_core.opinion.subjects import from_finding
from quorum_core.repo.view import Files
from quorum_core.result import Finding, Opinion
from quorum_core.screen.screener import Screener
from quorum_core.system import git
from quorum_core.task import Failure, Outcomes, Step

CRITIC = "cross_check"

_WORDS = {
    State.CONFIRMED: "confirmed",
    State.DISMISS_CANDIDATE: "disputed",
    State.DISMISS_VERIFIED: "disputed",
    State.UNRESOLVED: "uncertain",
}


class CrossChecker:
    def __init__(self, workspace: Workspace, models: Models, screener: Screener) -> None:
        self._tree = workspace.tree
        self._router = Router(models, tier=1 if workspace.settings.depth == "thorough" else 2)
        self._files = Files(workspace, screener)
        self._routes: dict[str, Route] = {}

    def require_opposite(self, origin: str) -> None:
        if problem := self._route(origin).problem:
            raise QuorumError(f"--cross-check has no verifier. {problem}")

    def step(
        self, finding: Finding, text: str, outcomes: Outcomes
    ) -> Step[Opinion | Failure | None]:
        """Check a finding in `text`, the masked content that was reviewed."""
        route = self._route(finding.origin)
        if route.problem:
            return Step(Failure("unavailable", route.problem))
        files = self._files.replacing(finding.path, text)
        subject = from_finding(finding, files)
        step = hear(Packet(subject=subject, commit=self._commit), route, files, outcomes, CRITIC)
        if step.value is None:
            return Step(None, step.tasks, step.sound)
        if step.value.problems:
            return Step(Failure("error", " ".join(step.value.problems)), sound=step.sound)
        decision = decide(step.value, Intent.DISMISS, subject.priority)
        opinion = summarise(_WORDS[decision.state], step.value.judgements, decision.reason)
        return Step(opinion, sound=step.sound)

    def _route(self, origin: str) -> Route:
        if origin not in self._routes:
            self._routes[origin] = self._router.route(origin)
        return self._routes[origin]

    @cached_property
    def _commit(self) -> str | None:
        return git.git_line(self._tree.root, "rev-parse", "--verify", "--quiet", "HEAD")
