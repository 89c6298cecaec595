"""The two jobs, from a located pull request to an exit code."""

import contextlib
from pathlib import Path

import attrs
import click

from quorum_core import (
    QuorumError,
    ReviewFlags,
    RunResult,
    Settings,
    Status,
    load_settings,
    read_result,
    tree_root,
    write_atomic,
)
from quorum_forges import PLUGIN, checkout, posting
from quorum_forges.board import Board
from quorum_forges.fixes import read_fixes
from quorum_forges.hosts.errors import ForgeError
from quorum_forges.hosts.forge import Forge, PullRequest
from quorum_forges.hosts.locating import Located
from quorum_forges.planning import Publication
from quorum_forges.waivers import WaiverJudge

NO_RESULT = RunResult(verdict=None, status=Status.FAILED, run_dir="")

_INCOMPLETE = 3
_INTERRUPTED = 130


@attrs.frozen(kw_only=True)
class PullRequestJob:
    located: Located
    dry_run: bool
    shares_stdout: bool = False
    """A report for a program is printed there, so the preview goes to stderr."""

    @property
    def _forge(self) -> Forge:
        return self.located.forge

    def review(self, flags: ReviewFlags, save: Path | None) -> int:
        pull = self._open_pull_request()
        if self.located.job_commit not in (None, pull.head):
            return _superseded(pull)
        board = Board(self._forge.comments())
        if not self.dry_run:
            # If the token cannot write, the report is still printed before posting fails.
            with contextlib.suppress(ForgeError):
                posting.withdraw_verdict(self._forge, board, pull.head)
        root = tree_root()
        try:
            checkout.fetch_commits(root, pull, self.located.access)
            settings = load_settings(config=flags.config, diff=pull.base_tip)
            judge = WaiverJudge(self._forge, pull.author, by_author=settings.waivers.by_author)
            earlier = judge.earlier_findings(board)
            with checkout.tree_at(root, pull.head) as tree:
                result, code = flags.review(diff=pull.base_tip, earlier=earlier, checkout=tree)
            result = _as_review_of(pull, result, root)
        except QuorumError:
            with contextlib.suppress(ForgeError):
                self._post_failure(pull)
            raise
        if save:
            save_result(result, save)
        if code == _INTERRUPTED:
            return code
        publication = attrs.evolve(
            _publication(result, pull, settings), fixes=read_fixes(result, root)
        )
        if (latest := self._forge.pull_request()).head != pull.head:
            superseded = _superseded(latest)
            return code or superseded
        self._publish(publication, judge)
        return code

    def post(self, file: Path) -> int:
        pull = self._open_pull_request()
        if self.located.job_commit not in (None, pull.head):
            return _superseded(pull)
        try:
            result = read_result(file)
            if result.status is Status.FAILED and result.change is None:
                self._post_failure(pull)
                return 0
            _require_review_of(pull, result, file)
        except QuorumError:
            if self.located.follows_a_workflow:
                self._post_failure(pull)
            raise
        publication = attrs.evolve(_publication(result, pull, load_settings()), is_copied=True)
        # The review has applied the base's policy. Without it, the author's comment gets no answer.
        self._publish(publication, WaiverJudge(self._forge, pull.author, by_author=True))
        return 0

    def _open_pull_request(self) -> PullRequest:
        pull = self._forge.pull_request()
        if not pull.is_open:
            raise QuorumError("The pull request is closed or merged.")
        return pull

    def _post_failure(self, pull: PullRequest) -> None:
        if not self.dry_run and self._forge.pull_request().head == pull.head:
            posting.post_failure(self._forge, pull.head)

    def _publish(self, publication: Publication, judge: WaiverJudge) -> None:
        if self.dry_run:
            for title, body in posting.preview(self._forge, publication, judge):
                click.echo(f"\n── Would post {title} ──\n{body}", err=self.shares_stdout)
            click.echo("Dry run: nothing was posted.", err=True)
            return
        try:
            url = posting.post(self._forge, publication, judge)
        except ForgeError as error:
            raise QuorumError(f"The review could not be posted in full. {error}") from error
        click.echo(f"Posted: {url}", err=True)


def save_result(result: RunResult, file: Path) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    write_atomic(file, result.to_json())


def _publication(result: RunResult, pull: PullRequest, settings: Settings) -> Publication:
    max_threads = settings.plugins[PLUGIN]["max_threads"]
    return Publication(result=result, head=pull.head, max_threads=max_threads)


def _as_review_of(pull: PullRequest, result: RunResult, root: Path) -> RunResult:
    """A resumed run has its own targets, which may be any."""
    change = result.change
    if change is None or change.staged or change.base != checkout.merge_base(root, pull):
        raise QuorumError("That run is not a review of this pull request. Leave out --resume.")
    # The core names no commit if Git takes a fresh checkout for edited, as with wrong line ends.
    return attrs.evolve(result, change=attrs.evolve(change, head=pull.head))


def _require_review_of(pull: PullRequest, result: RunResult, file: Path) -> None:
    if result.change is None or result.change.head != pull.head:
        raise QuorumError(
            f"{file} is not a review of the pull request's head, {pull.head[:10]}. "
            "Review that commit with `quorum pr review --dry-run --save FILE`."
        )


def _superseded(pull: PullRequest) -> int:
    click.echo(
        f"⚠️ The pull request has moved on to {pull.head[:10]}, which needs a review of its own. "
        "Nothing was posted.",
        err=True,
    )
    return _INCOMPLETE
