"""From a result and the comments that exist to what must be written. Nothing is written here."""

from collections.abc import Iterator, Mapping

import attrs

from quorum_core import Finding, RunResult, Severity, Status, Wording
from quorum_forges import fixes, inert, markers, threads
from quorum_forges.board import Board, OwnThread
from quorum_forges.fixes import CheckedFix
from quorum_forges.hosts.forge import Comment, Forge, NewThread
from quorum_forges.hunks import ShownDiff
from quorum_forges.ledger import Posted, ReportLedger
from quorum_forges.summary import is_narrowed, summary
from quorum_forges.waivers import WaiverJudge, WaiverRequest, requests_on

_MOST_ANSWERS = 10


@attrs.frozen(kw_only=True)
class Publication:
    """A result to post."""

    result: RunResult
    head: str
    max_threads: int
    fixes: Mapping[str, CheckedFix] = attrs.field(factory=dict)
    is_copied: bool = False


@attrs.frozen
class ThreadUpdate:
    comment: Comment
    body: str
    resolves: bool | None
    """None leaves the thread as people have set it."""


class PostingPlan:
    def __init__(self, publication: Publication, board: Board) -> None:
        self._publication, self._board = publication, board
        self._result = publication.result
        self._words = Wording(self._result, in_ci=True)
        self._requests = list(requests_on(board))
        findings = [*self._result.findings, *self._words.suppressed()]
        compared = self._result.change.earlier_ids if self._result.change else ()
        named = zip(board.ledger.names_for(findings, compared), findings, strict=True)
        # Old and baselined findings concern the pull request only if they once counted there.
        self._findings = {
            name: finding
            for name, finding in named
            if finding.reason is None or name in board.ledger.entries or name in board.threads
        }
        self._ledger = self._next_ledger()

    def _next_ledger(self) -> ReportLedger:
        entries = dict(self._board.ledger.entries)
        for name, finding in self._findings.items():
            entries[name] = self._entry(name, finding)
        requested = {self._name_meant_by(request) for request in self._requests}

        def importance(entry: Posted) -> tuple[bool, bool, int]:
            return entry.id in requested, entry.id in self._findings, entry.severity.rank

        return ReportLedger(sorted(entries.values(), key=importance, reverse=True))

    def _entry(self, name: str, finding: Finding) -> Posted:
        """Tie the comments that exist to what their writers could see."""
        known = self._board.ledger.entries.get(name)
        entry = (known or Posted.of(finding, name)).also_known_as(finding.id)
        if known and known.severity is finding.severity:
            return entry
        keys = [request.key for request in self._requests if self._name_meant_by(request) == name]
        limits = {key: entry.limits.get(key, known.severity if known else None) for key in keys}
        return attrs.evolve(entry, severity=finding.severity, limits=limits)

    def _name_meant_by(self, request: WaiverRequest) -> str | None:
        entry = self._board.ledger.named(request.name or "")
        return entry.id if entry else request.name

    def summary(self, links: Mapping[str, str]) -> str:
        publication, named = self._publication, list(self._findings.items())
        body = summary(
            self._result, publication.head, named, links, is_copied=publication.is_copied
        )
        return markers.marked(markers.SUMMARY, self._ledger.packed(), body)

    def new_threads(self, forge: Forge) -> dict[str, NewThread]:
        """The cap counts the threads that exist too, so that a rerun adds none."""
        wanted = {
            name: finding
            for name, finding in self._findings.items()
            if finding.reason is None and finding.severity.rank >= Severity.MEDIUM.rank
        }
        if wanted.keys() <= self._board.threads.keys():
            return {}
        diff, room = ShownDiff(forge.patches()), self._publication.max_threads
        planned = {}
        for name, finding in wanted.items():
            if room <= 0:
                break
            if name in self._board.threads:
                room -= 1
            elif spot := diff.spot_for(finding):
                room -= 1
                spot, fix = fixes.offer(finding, spot, self._publication.fixes, diff, forge)
                body = threads.open_thread(finding, name, self._words, fix)
                planned[name] = NewThread(spot=spot, body=body)
        return planned

    def updates(self) -> Iterator[ThreadUpdate]:
        for own in self._board.threads.values():
            finding, entry = self._findings.get(own.name), self._ledger.entries.get(own.name)
            if finding is None or entry is None:
                if own.state != threads.GONE and self._would_have_found(entry):
                    body = threads.gone_thread(own.name, entry, self._publication.head)
                    yield ThreadUpdate(own.comment, body, resolves=True)
            elif finding.reason is not None:
                if own.state != threads.ASIDE:
                    yield ThreadUpdate(own.comment, threads.set_aside_thread(finding, entry), True)
            elif own.state != finding.severity:
                yield self._renewed(own, finding)

    def _renewed(self, own: OwnThread, finding: Finding) -> ThreadUpdate:
        fix = self._publication.fixes.get(finding.id)
        body = threads.open_thread(
            finding, own.name, self._words, fixes.as_diff(fix) if fix else ""
        )
        was_closed = own.state in (threads.ASIDE, threads.GONE)
        return ThreadUpdate(own.comment, body, resolves=False if was_closed else None)

    def _would_have_found(self, entry: Posted | None) -> bool:
        result = self._result
        if not self._words.reviewed:
            return False
        if is_narrowed(result) and not any(
            entry and a.path == entry.path for a in result.artifacts
        ):
            return False
        return result.status is Status.COMPLETE or (entry is not None and entry.is_of_a_tool)

    def answers(self, judge: WaiverJudge) -> list[tuple[Comment, str]]:
        """Return one answer for each request that does not count and has not had it."""
        answers: dict[str, tuple[Comment, str]] = {}
        for request in self._requests:
            entry = self._ledger.named(request.name or "")
            refusal = judge.refusal(request, entry) or self._lapse(request, entry)
            if refusal and (key := request.answer_key(refusal)) not in self._board.answers:
                body = f"{inert.link('This waiver', request.comment.url)} does not count. {refusal}"
                answers[key] = request.comment, markers.marked(markers.ANSWER, key, body)
        return list(answers.values())[:_MOST_ANSWERS]

    def _lapse(self, request: WaiverRequest, entry: Posted | None) -> str | None:
        limit = request.limit(entry) if entry else None
        finding = self._findings.get(entry.id) if entry else None
        if limit and finding and finding.reason is None and finding.severity.rank > limit.rank:
            return f"The finding has risen from {limit} to {finding.severity}. Look at it again."
        return None
