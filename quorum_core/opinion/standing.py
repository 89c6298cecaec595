"""The second opinions that a review shows beside its findings.

A dismissal that does not apply, because the finding is now more severe or a file was hidden, still
spends the attempt until the tree changes.
"""

from collections.abc import Mapping, Sequence

import attrs

from quorum_core.config.workspace import Workspace
from quorum_core.opinion import transitions
from quorum_core.opinion.fingerprint import take_snapshot
from quorum_core.opinion.journal import Journal
from quorum_core.opinion.markers import Markers
from quorum_core.opinion.records import EMPTY, Attempt, Identity, Intent, Ledger, State, Subject
from quorum_core.opinion.report import earlier_results, summarise
from quorum_core.opinion.reported import RunFindings
from quorum_core.opinion.sameness import covers, has_other_origin, is_same_finding, may_be_same
from quorum_core.opinion.sessions import current_session
from quorum_core.opinion.sight import hidden_from
from quorum_core.result import Finding, Opinion
from quorum_core.severity import Severity
from quorum_core.system.git import git_paths
from quorum_core.text import one_line

_OTHER_SESSION = "it was made in another session"
_UNSTAGED = "it rests on a file that differs between the index and the working tree"


@attrs.frozen
class Standing:
    opinion: Opinion
    dismissed_at: Severity | None = None
    """The highest review severity that a DISMISS_VERIFIED covers."""
    earlier: str = ""
    """A sentence, if the finding was confirmed before the tree changed."""


@attrs.frozen
class Standings:
    """All that a review needs to know of the state, so that looking a finding up is pure."""

    ledger: Ledger = EMPTY
    holding: Sequence[Attempt] = ()
    """The results that hold for this review, the latest last."""
    void: Sequence[tuple[Attempt, str]] = ()
    """The dismissals that do not, each with the reason."""

    def by_id(self, findings: Sequence[Finding]) -> Mapping[str, Standing]:
        paths = {path for attempt in self.ledger.attempts for path in attempt.subject.paths}
        ids = {attempt.subject.finding_id for attempt in self.ledger.attempts}
        concerned = [finding for finding in findings if finding.path in paths or finding.id in ids]
        together = RunFindings(findings if concerned else ())
        found = {finding.id: self._of(together.subject(finding)) for finding in concerned}
        return {name: standing for name, standing in found.items() if standing}

    def _of(self, finding: Subject) -> Standing | None:
        alike = [a for a in self.holding if may_be_same(a.subject, finding)]
        alike = [a for a in alike if a.intent is not Intent.CLARIFY] or alike
        exact = [a for a in alike if covers(a.subject, finding)]
        if exact:
            return self._shown(exact[-1])
        kept = [attempt for attempt in alike if not attempt.state.dismisses]
        if same := [attempt for attempt in kept if is_same_finding(attempt.subject, finding)]:
            return self._shown(same[-1], f'Asked as "{one_line(same[-1].subject.claim, 200)}".')
        if kept:
            return Standing(Opinion(state=State.ACTIVE.value, reasoning=kept[-1].as_a_neighbour))
        if alike and has_other_origin(alike[-1].subject, finding):
            return _active(f"its file gave the origin as {alike[-1].subject.origin}")
        if alike:
            claim = one_line(alike[-1].subject.claim, 200)
            return _active(f'it was about another claim or quote, "{claim}"')
        for attempt, reason in reversed(self.void):
            if may_be_same(attempt.subject, finding, after_edits=True):
                return _active(reason)
        return None

    def _shown(self, attempt: Attempt, remark: str = "") -> Standing:
        opinion = summarise(attempt.state.value, attempt.judgements, attempt.reason)
        results = earlier_results(self.ledger, attempt)
        confirmed = [result for result in results if result.state == State.CONFIRMED]
        earlier = ""
        if confirmed and attempt.state is not State.CONFIRMED:
            earlier = f"Before the tree changed it was CONFIRMED, at {confirmed[-1].severity}."
        reasoning = " ".join(filter(None, [remark, earlier, opinion.reasoning]))
        is_dismissed = attempt.state is State.DISMISS_VERIFIED
        dismissed_at = attempt.subject.priority.covers if is_dismissed else None
        return Standing(attrs.evolve(opinion, reasoning=reasoning), dismissed_at, earlier)


def _active(reason: str) -> Standing:
    reasoning = f"An earlier dismissal does not apply: {reason}."
    return Standing(Opinion(state=State.ACTIVE.value, reasoning=reasoning))


def current_opinions(workspace: Workspace, *, staged: bool = False) -> Standings:
    """Sort the results into those that hold for this review and those that do not.

    It writes nothing.
    """
    tree = workspace.tree
    markers = Markers.near(tree.root) if tree.is_repository else None
    store = markers.store() if markers else None
    if store is None:
        return Standings()

    journal = Journal(workspace.registry, tree.root, store, current_session())
    ledger = journal.read()
    # The origin and severity of a claim are the caller's word, so a review takes no notice of it.
    attempts = [attempt for attempt in ledger.attempts if attempt.subject.is_from_review]
    dismissals = [attempt for attempt in attempts if attempt.state is State.DISMISS_VERIFIED]
    if all(attempt.identity.session != journal.session for attempt in attempts):
        return Standings(ledger, void=[(a, _OTHER_SESSION) for a in dismissals])

    identity = journal.identity(take_snapshot(tree.root), ledger)
    void = [(a, _drift(a.identity, identity)) for a in dismissals if a.identity != identity]
    listing = "ls-files", "-z", "--modified", "--others", "--exclude-standard"
    unstaged = set(git_paths(tree.root, *listing))
    holding = []
    for attempt in transitions.standing(ledger, identity):
        if not attempt.subject.is_from_review:
            continue
        objection = _objection(attempt, workspace, staged, unstaged)
        if objection is None:
            holding.append(attempt)
        elif attempt.state.dismisses:
            void.append((attempt, objection))
    return Standings(ledger, holding, void)


def _drift(then: Identity, now: Identity) -> str:
    if then.fingerprint != now.fingerprint:
        return "the working tree has changed since, by an edit, a new file or a commit"
    if then.branch != now.branch:
        return "it was made on another branch"
    return _OTHER_SESSION


def _objection(
    attempt: Attempt, workspace: Workspace, staged: bool, unstaged: set[str]
) -> str | None:
    """Say why the verifier did not see what this review sees, if it did not."""
    version = attempt.subject.version
    read_the_index = version is not None and version.staged
    paths = [*attempt.subject.paths, *(evidence.path for evidence in attempt.evidence)]
    if read_the_index != staged and not unstaged.isdisjoint(paths):
        return _UNSTAGED
    if attempt.state.dismisses and (name := next(hidden_from(attempt.sight, workspace), None)):
        return (
            f"`exclude` or `max_file_bytes` hid {one_line(name, 200)} from the verifier, "
            "and this review's settings do not"
        )
    return None
