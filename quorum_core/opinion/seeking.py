"""Seeking and rebutting: reserve the attempt, ask with no lock held, then settle."""

import contextlib
import functools
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import attrs

from quorum_core.config.settings import LONG_TIMEOUT
from quorum_core.config.workspace import Workspace
from quorum_core.errors import QuorumError
from quorum_core.events import Event, Listener, ignore
from quorum_core.model.caller import Caller
from quorum_core.model.models import Models
from quorum_core.model.retries import WITHOUT_OUTPUT
from quorum_core.opinion import credentials, transitions
from quorum_core.opinion.fingerprint import relative_to, take_snapshot
from quorum_core.opinion.gate import open_journal
from quorum_core.opinion.interview import hear
from quorum_core.opinion.journal import now
from quorum_core.opinion.packet import Excerpt, Packet
from quorum_core.opinion.records import (
    Attempt,
    Hearing,
    Identity,
    Intent,
    Ledger,
    ReviewedVersion,
    State,
)
from quorum_core.opinion.report import SecondOpinion, report
from quorum_core.opinion.routing import Route, Router
from quorum_core.opinion.sight import sight_of
from quorum_core.opinion.subjects import MAX_PATHS, OpinionRequest, check_length
from quorum_core.repo.lookups import split_range
from quorum_core.repo.revisions import Uncommitted
from quorum_core.repo.view import RepoView
from quorum_core.screen.gate import MaskingGate
from quorum_core.screen.screener import Screener
from quorum_core.task import Failure, Outcome, Task
from quorum_core.text import one_line

CRITIC = "verifier"

# After any other failure, a timeout included, the model may have begun to answer.
_NO_OUTPUT = ("auth", *WITHOUT_OUTPUT)


class _TooLateError(QuorumError):
    """An attempt can have no rebuttal."""


class UnsavedError(QuorumError):
    """The verifier answered, but the state could not be saved. `opinion` keeps what it said."""

    def __init__(
        self, cause: QuorumError, attempt: Attempt, hearing: Hearing, ledger: Ledger
    ) -> None:
        said = "".join(f" {j.model}: {j.assessment}, {j.confidence}." for j in hearing.judgements)
        super().__init__(
            f"{cause} The outcome is not recorded, and this try stays spent until the working "
            f"tree changes.{said}"
        )
        reason = " ".join([*hearing.problems, "An outcome that is not recorded decides nothing."])
        unsaved = attrs.evolve(
            attempt,
            state=State.UNRESOLVED,
            reason=reason,
            judgements=hearing.judgements,
            required=None,
        )
        self.opinion = report(unsaved, ledger)


class Seeker:
    """One evaluation, of the tree as it is when the seeker is made."""

    def __init__(
        self,
        workspace: Workspace,
        session: str | None,
        on_event: Listener = ignore,
        copied_result: Path | None = None,
    ) -> None:
        """`copied_result` is Quorum's own output: it is no part of the tree, and no evidence."""
        self._workspace = workspace
        self._journal = open_journal(workspace, session)
        self._journal.check_writable()
        self._ledger = self._journal.read()
        self._snapshot = take_snapshot(workspace.tree.root)
        if copied_result:
            self._snapshot = self._snapshot.with_output(copied_result)
        self._identity = self._journal.identity(self._snapshot, self._ledger)
        settings = workspace.settings
        if "timeout" not in workspace.sources:
            # A timeout would spend the only attempt.
            settings = attrs.evolve(settings, timeout=LONG_TIMEOUT)
        self._models = Models(settings, workspace.registry)
        self._router = Router(self._models)
        outputs = relative_to(workspace.tree.root, {*self._ledger.outputs, *self._snapshot.outputs})
        self._screener = Screener(workspace.registry, workspace.settings)
        self._gate = MaskingGate(self._screener)
        self._on_event = self._gate.before(on_event)
        self._view = RepoView(workspace, self._screener, hidden=outputs)
        self._commit = None if self._snapshot.commit == "(initial)" else self._snapshot.commit
        self._dispatcher = self._models.dispatcher()

    def seek(
        self, request: OpinionRequest, intent: Intent, note: str, agent: str | None
    ) -> SecondOpinion:
        check_length(note, "note")
        masked_from = credentials.files_with_credentials(request.run_artifacts, self._screener)
        named = [request.finding.path] if request.finding else self._resolved(request.paths)
        self._learn_credentials(request.version, [*masked_from, *named])
        if request.finding:
            self._see_as_reviewed(request.version, request.finding.path)
        subject = request.subject(self._view, self._workspace.tree.cwd)
        if request.finding is None:
            self._router.check_origin(subject.origin)
        elif request.copied_from:
            subject = attrs.evolve(subject, origin=self._router.reported_origin(subject.origin))
        note = self._view.mask(note, beside=subject.paths) if note else ""
        route = self._router.route(subject.origin, agent)

        def reserve(ledger: Ledger, identity: Identity) -> Ledger:
            attempt = Attempt(
                subject=subject,
                intent=intent,
                identity=identity,
                verifiers={model.name: model.id for model in route.models},
                barred=route.barred,
                at=now(),
                sight=sight_of(self._workspace),
                masked_from=masked_from,
            )
            attempt = transitions.with_free_key(ledger, attempt)
            ledger = transitions.reserve(ledger, attempt, note)
            # In one save, so that an attempt with nobody to ask is never seen as spent.
            if route.problem:
                ledger = transitions.give_back(ledger, attempt, route.problem, now())
            reserved[:] = [attempt]
            return ledger

        reserved: list[Attempt] = []
        try:
            ledger, _ = self._journal.update_at(reserve, self._snapshot)
        except transitions.SpentError as spent:
            return self._refusal(spent.earlier, str(spent))
        if route.problem:
            return self._inconclusive(reserved[0], route.problem)
        return self._evaluate(ledger.attempts_at(reserved[0].case)[intent], route, ())

    def rebut(self, key: str, intent: Intent | None, evidence: Sequence[str]) -> SecondOpinion:
        """Show the same verifier further lines. Without `intent`, rebut the latest attempt."""
        if not 1 <= len(evidence) <= MAX_PATHS:
            raise QuorumError(f"Give 1 to {MAX_PATHS} ranges as --evidence PATH:START-END.")
        attempt = self._attempt(self._ledger, key, intent)
        seen = [path for judgement in attempt.judgements for path in judgement.inspected]
        added = self._resolved(parts[0] for parts in map(split_range, evidence) if parts)
        known = [*attempt.masked_from, *attempt.subject.paths, *seen, *added]
        self._learn_credentials(attempt.subject.version, known)
        self._see_as_reviewed(attempt.subject.version, attempt.subject.paths[0])
        excerpts = tuple(dict.fromkeys(map(self._excerpt, evidence)))
        listed = ", ".join(map(str, excerpts))
        if attempt.sight not in (None, sight_of(self._workspace)):
            raise QuorumError(
                "A rebuttal shows the verifier the same repository. Restore the settings `exclude` "
                "and `max_file_bytes` that the attempt had."
            )
        route = self._router.again(attempt.subject.origin, attempt.verifiers, attempt.barred)

        def reserve(ledger: Ledger, identity: Identity) -> Ledger:
            stored = self._attempt(ledger, key, attempt.intent)
            if objection := transitions.why_no_rebuttal(stored, identity):
                raise _TooLateError(objection)
            if route.problem:
                return transitions.record(ledger, stored, "given back", route.problem, now())
            return transitions.reserve_rebuttal(ledger, stored, listed, now())

        try:
            self._journal.update_at(reserve, self._snapshot)
        except _TooLateError as late:
            ledger, _ = self._journal.update_at(
                lambda ledger, _: transitions.record(ledger, attempt, "evidence", listed, now()),
                self._snapshot,
            )
            refusal = f"{late} No model was asked; the evidence joins the audit trail."
            return self._refusal(self._attempt(ledger, key, attempt.intent), refusal)
        if route.problem:
            return self._inconclusive(attempt, route.problem)
        return self._evaluate(attempt, route, excerpts)

    def _learn_credentials(self, version: ReviewedVersion | None, paths: Iterable[str]) -> None:
        """This comes before the view reads anything, because the view keeps what it has masked."""
        edited = self._commit if self._snapshot.tracked else None
        credentials.learn_old_versions(self._screener, self._workspace, edited, version)
        credentials.learn_files(self._screener, self._workspace, paths)

    def _resolved(self, paths: Iterable[str | os.PathLike[str]]) -> Iterator[str]:
        for path in paths:
            # What is wrong with a path is said when it is read.
            with contextlib.suppress(QuorumError):
                yield self._view.resolve(os.fspath(path), self._workspace.tree.cwd)

    def _see_as_reviewed(self, version: ReviewedVersion | None, path: str) -> None:
        """For a finding in a change, show the verifier the revision that was reviewed."""
        if version is None:
            return
        if version.staged:
            self._view = self._view.at(Uncommitted.INDEX)
        if version.is_deleted and path not in self._view.names():
            self._view = self._view.replacing(path, "")

    def _attempt(self, ledger: Ledger, key: str, intent: Intent | None) -> Attempt:
        attempts = ledger.attempts_at((key.strip().lower(), self._identity.fingerprint))
        found = [attempt for attempt in attempts.values() if intent in (None, attempt.intent)]
        if not found:
            raise QuorumError(
                f"No {f'{intent} ' if intent else ''}attempt at '{one_line(key, 80)}' was made on "
                "the working tree as it is now. See `quorum verdict status`."
            )
        return found[-1]

    def _excerpt(self, text: str) -> Excerpt:
        parts = split_range(text)
        if parts is None:
            raise QuorumError(f"Evidence is PATH:START-END, not '{one_line(text, 80)}'.")
        path, start, end = parts
        file = self._view.read(path, self._workspace.tree.cwd)
        if not 1 <= start <= end <= len(file.lines):
            raise QuorumError(f"{file.path} has lines 1-{len(file.lines)}, not {start}-{end}.")
        return Excerpt(file.path, start, end)

    def _evaluate(
        self, attempt: Attempt, route: Route, excerpts: tuple[Excerpt, ...]
    ) -> SecondOpinion:
        packet = Packet(
            subject=attempt.subject,
            commit=self._commit,
            about_impact=attempt.intent is Intent.CLARIFY,
            excerpts=excerpts,
        )
        hearing, outcomes = self._hear(packet, route)
        hearing = credentials.scrub_hearing(hearing, self._gate.scrub)
        attempt = credentials.scrub_attempt(attempt, self._gate.scrub)
        try:
            return self._settle(attempt, hearing, outcomes)
        except QuorumError as error:
            raise UnsavedError(error, attempt, hearing, self._ledger) from error

    def _settle(self, attempt: Attempt, hearing: Hearing, outcomes: list[Outcome]) -> SecondOpinion:
        def scrubbed(ledger: Ledger) -> Ledger:
            return credentials.scrub_ledger(ledger, attempt.subject.key, self._gate.scrub)

        if all(isinstance(o, Failure) and o.kind in _NO_OUTPUT for o in outcomes):
            problem = " ".join(hearing.problems)
            self._journal.update(
                lambda old: transitions.give_back(scrubbed(old), attempt, problem, now())
            )
            return self._inconclusive(attempt, problem)
        ledger, _ = self._journal.update_at(
            lambda old, after: transitions.settle(scrubbed(old), attempt, hearing, after, now())
        )
        return report(transitions.checked(ledger.attempts_at(attempt.case)[attempt.intent]), ledger)

    def _hear(self, packet: Packet, route: Route) -> tuple[Hearing, list[Outcome]]:
        call = Caller(self._models)
        outcomes: dict[str, Outcome] = {}
        ask = functools.partial(hear, packet, route, self._view, outcomes, CRITIC, self._gate.scrub)
        try:
            while (step := ask()).value is None:
                for task in step.tasks:
                    looked = " again, with what it asked to see" if outcomes else ""
                    self._on_event(Event("dispatched", f"Asking {task.model_id}{looked}"))
                outcomes |= self._dispatch(step.tasks, call)
        except BaseException:
            call.end()
            raise
        return step.value, list(outcomes.values())

    def _dispatch(self, tasks: Sequence[Task], call: Caller) -> dict[str, Outcome]:
        """Return an outcome for every task, also if the dispatcher fails or loses one."""
        admitted, refused = self._gate.admit(tasks)
        # What could not be masked has reached no model, so by itself it spends no attempt.
        outcomes: dict[str, Outcome] = {
            key: attrs.evolve(failure, kind="unavailable")
            for key, failure in refused.items()
            if isinstance(failure, Failure)
        }
        missing = Failure("error", "the dispatcher lost the call")
        try:
            for task, outcome in self._dispatcher.run(admitted, call):
                outcomes[task.key] = outcome
        except QuorumError as error:
            missing = Failure("unavailable", str(error))
        return {t.key: self._gate.scrub_outcome(outcomes.get(t.key, missing)) for t in tasks}

    def _refusal(self, earlier: Attempt, message: str) -> SecondOpinion:
        result = attrs.evolve(report(transitions.checked(earlier), self._ledger), refused=message)
        if earlier.identity == self._identity:
            return result
        elsewhere = " That result is bound to another session or branch, and does not apply here."
        return attrs.evolve(result, reason=result.reason + elsewhere, human_decision=None)

    def _inconclusive(self, attempt: Attempt, problem: str) -> SecondOpinion:
        reason = f"{problem} No verifier answered, so you may ask again."
        unresolved = attrs.evolve(attempt, state=State.UNRESOLVED, reason=reason, judgements=())
        return report(unresolved, self._ledger)
