"""Carries out a review: asks in windows of files, then saves and learns from the result."""

import datetime
import functools
import shlex
import zoneinfo
from collections.abc import Iterator, Sequence

import attrs

from quorum_core.config.keys import MASK
from quorum_core.errors import QuorumError
from quorum_core.events import Event
from quorum_core.model.budget import required_price
from quorum_core.model.runner import Runner
from quorum_core.repo import targets
from quorum_core.repo.changes import DELETED
from quorum_core.repo.targets import Target
from quorum_core.result import ArtifactResult, RunResult, Skipped, Totals
from quorum_core.reviewing import memory
from quorum_core.reviewing.advance import PreparedFile, advance
from quorum_core.reviewing.context import Review
from quorum_core.reviewing.deepening import Deepening
from quorum_core.reviewing.request import read_settings, save_settings
from quorum_core.reviewing.saved.folder import RunFolder
from quorum_core.reviewing.verdict import combine
from quorum_core.severity import Status, Verdict
from quorum_core.system.files import write_atomic
from quorum_core.text import plural

# Files are asked about in windows, which bounds memory whatever the size of the batch.
_WINDOW_FILES = 128
_WINDOW_BYTES = 4_000_000
_AUDIT_FORMATS = ("audit-detail", "audit-summary")


class Interrupted(KeyboardInterrupt):
    """Ctrl-C or SIGTERM stopped the run, after what it had was saved."""

    def __init__(self, result: RunResult) -> None:
        super().__init__()
        self.result = result


def local_time(timezone: str | None) -> datetime.datetime:
    try:
        zone = zoneinfo.ZoneInfo(timezone) if timezone else None
    except (KeyError, ValueError, OSError):
        raise QuorumError(
            f"Unknown timezone {timezone}. Use a name such as Europe/Paris."
        ) from None
    return datetime.datetime.now(datetime.UTC).astimezone(zone).replace(microsecond=0)


def execute(review: Review, resumed: RunFolder | None = None) -> RunResult:
    settings, registry = review.workspace.settings, review.workspace.registry
    # Whatever can be refused is refused before a folder is made or a call is paid for.
    started_at = local_time(settings.timezone).isoformat()
    deepening = Deepening(review)
    audits = {
        n: registry.build("report_formats", n) for n in _AUDIT_FORMATS if settings.audit_report
    }
    for seat in review.panel.seats if settings.max_cost is not None else ():
        if not review.models.is_host(seat.model.name):
            required_price(review.models, seat.model.name, seat.model.id)
    folder = resumed or RunFolder.create(review.workspace)
    with folder.writing():
        started_at = read_settings(folder).started_at if resumed else started_at
        rules, mask = review.grading.rules, functools.partial(_mask_or_hide, review)
        save_settings(folder, review.workspace, review.request, rules, started_at, mask)
        run = _Run(review, folder, deepening, started_at)
        if not resumed:
            # If the process is killed, this is what a report of the run will say.
            folder.save_result(run.result())
        run.review_all()
        folder.drop_stale_tasks(run.runner.pending)
        result = folder.save_result(run.result())
        for name, renderer in audits.items():
            write_atomic(folder.path / f"{name}.csv", renderer.render(result))
    if run.runner.interrupted:
        raise Interrupted(result)
    _learn(review, result)
    return result


def _mask_or_hide(review: Review, text: str) -> str:
    try:
        return review.screener.mask_text(text)
    except QuorumError:
        return MASK


class _Run:
    def __init__(
        self, review: Review, folder: RunFolder, deepening: Deepening, started: str
    ) -> None:
        self._review, self._folder, self._deepening = review, folder, deepening
        self._started_at = started
        self._total = len(review.selection.targets)
        self._artifacts: list[ArtifactResult] = []
        self._skipped = list(review.selection.skipped)
        self._is_finished = False
        self.runner = Runner(review.models, folder, review.listener, self._total)

    def review_all(self) -> None:
        runner = self.runner
        self._review.listener(Event("started", total=self._total))
        try:
            for window in self._windows():
                steps = runner.settle([functools.partial(advance, s) for _, s in window])
                results = [step.value for step in steps]
                self._artifacts += self._deepening.apply(window, results, runner, self._folder)
                for rejected in (r for result in results for r in result.rejected):
                    self._review.warn(f"Finding rejected: {rejected.reason}.")
                runner.files_done += len(window)
                runner.report_progress()
                if runner.interrupted:
                    return
            self._is_finished = True
        except KeyboardInterrupt:
            runner.interrupted = True

    def _windows(self) -> Iterator[list[tuple[Target, PreparedFile]]]:
        window: list[tuple[Target, PreparedFile]] = []
        # Offline there is nothing to overlap, and each finished file can show as progress.
        most = 1 if self._review.panel.offline else _WINDOW_FILES
        for prepared in self._review.snapshots():
            if isinstance(prepared, Skipped):
                self._skipped.append(prepared)
                self.runner.files_done += 1
                continue
            window.append(prepared)
            if len(window) == most or sum(s.size for _, s in window) > _WINDOW_BYTES:
                yield window
                window = []
        yield window

    def result(self) -> RunResult:
        review, budget = self._review, self.runner.budget
        settings, request = review.workspace.settings, review.request
        is_pending = bool(self.runner.pending) or not self._is_finished
        verdict, status = combine(self._artifacts, self._skipped, pending=is_pending)
        run_dir = review.workspace.tree.name(self._folder.path)
        notes = [*self._pending_notes(run_dir)] if is_pending else []
        if not self._artifacts and not is_pending:
            if request.base and all(s.reason in _NO_CHANGE for s in self._skipped):
                verdict = Verdict.PASS
                status = Status.OFFLINE if settings.offline else Status.COMPLETE
                notes.append("No changes to review.")
            else:
                notes.append("Nothing was reviewed: every target was skipped.")
        elif review.panel.offline:
            notes += _offline_notes(review)
        notes += [
            f"The verdict of {artifact.path} counts a relationship finding in another file."
            for artifact in self._artifacts
            if any(severity.serious for severity in artifact.elsewhere)
        ]
        now = local_time(settings.timezone)
        return RunResult(
            verdict=verdict,
            status=status,
            run_dir=run_dir,
            usage=budget.totals,
            usage_by_critic=dict(sorted(budget.by_critic.items())),
            skipped=tuple(sorted(self._skipped, key=lambda skip: skip.path)),
            artifacts=tuple(
                attrs.evolve(a, usage=budget.by_path.get(a.path, Totals())) for a in self._artifacts
            ),
            targets=_describe_targets(review),
            depth=settings.depth,
            started_at=self._started_at,
            finished_at=now.isoformat(),
            timezone=now.tzname() or "",
            offline_requested=settings.offline,
            pending=tuple(self.runner.pending),
            notes=tuple(notes),
            plugins=self._versions,
        )

    @functools.cached_property
    def _versions(self) -> dict[str, str]:
        return self._review.workspace.registry.versions()

    def _pending_notes(self, run_dir: str) -> Iterator[str]:
        runner, limit = self.runner, self._review.workspace.settings.max_cost
        resume = f"quorum run --resume {shlex.quote(run_dir)}"
        if not self._is_finished:
            left = self._total - runner.files_done
            unstarted = f", with {plural(left, 'file')} not yet started" if left > 0 else ""
            yield f"The run stopped early{unstarted}. Go on with: {resume}"
        elif runner.awaits_host:
            yield (
                f"Give each pending task in {run_dir}/tasks to a fresh sub-agent, save its reply "
                f"as {run_dir}/answers/ID.json, then run: {resume}"
            )
        else:
            yield (
                f"The budget of ${limit:g} does not cover the next call, which could cost "
                f"${runner.budget.refused or 0:.4f}. Go on with: {resume} --max-cost USD"
            )


_NO_CHANGE = (DELETED, targets.EXCLUDED, targets.OWN_FILE, targets.GENERATED)


def _describe_targets(review: Review) -> tuple[str, ...]:
    request = review.request
    changes = [f"changes since {request.diff}"] if request.diff else []
    changes += ["staged changes"] if request.staged else []
    files = (*changes, *request.paths, *request.patterns)
    return files or tuple(target.path for target in review.selection.targets)


def _offline_notes(review: Review) -> Sequence[str]:
    notes = []
    if not review.workspace.settings.offline:
        found = review.models.discoverable()
        offer = f"Available: {', '.join(found)}." if found else "See `quorum doctor`."
        notes.append(
            f"No model is chosen. Name one with --model, or accept this with --offline. {offer}"
        )
    if review.panel.unseated:
        notes.append(
            f"These critics need a model and did not run: {', '.join(review.panel.unseated)}."
        )
    if review.links.count:
        notes.append(
            f"Without a model, {plural(review.links.count, 'relationship')} went unchecked."
        )
    return notes


def _learn(review: Review, result: RunResult) -> None:
    judged = (a for a in result.artifacts if a.status not in (Status.PENDING, Status.FAILED))
    findings = [finding for artifact in judged for finding in artifact.findings]
    if review.learns and findings and not memory.is_frozen(review.workspace):
        try:
            with memory.editing(review.workspace) as known:
                known.learn(findings, result.finished_at[:10])
        except QuorumError as error:
            review.warn(f"The learning memory was not updated. {error}")
