"""Writing to the pull request, in an order that a second run can pick up at any point."""

from collections.abc import Iterator, Mapping

from quorum_forges import markers
from quorum_forges.board import Board
from quorum_forges.hosts.errors import ForgeError
from quorum_forges.hosts.forge import Forge, NewThread
from quorum_forges.planning import PostingPlan, Publication
from quorum_forges.summary import failure, in_progress
from quorum_forges.waivers import WaiverJudge


def withdraw_verdict(forge: Forge, board: Board, head: str) -> None:
    """Take down an older verdict first, in case this review never ends."""
    if board.summary:
        _write_notice(forge, board, in_progress(head))


def post_failure(forge: Forge, head: str) -> None:
    _write_notice(forge, Board(forge.comments()), failure(head))


def _write_notice(forge: Forge, board: Board, notice: str) -> None:
    _write_summary(forge, board, markers.marked(markers.SUMMARY, board.ledger.packed(), notice))


def post(forge: Forge, publication: Publication, judge: WaiverJudge) -> str:
    """Return the address of the summary."""
    board = Board(forge.comments())
    plan = PostingPlan(publication, board)
    new_threads = plan.new_threads(forge)
    # The summary goes first, because its ledger is what recognises a reworded finding.
    _write_summary(forge, board, plan.summary(_links(board) | dict.fromkeys(new_threads, "")))
    if new_threads:
        _add_threads(forge, publication.head, new_threads)
    if new_threads or board.summary is None:
        board = Board(forge.comments())
        if board.summary is None:
            raise ForgeError("The host took the summary, but does not list it as Quorum's comment.")
        _write_summary(forge, board, plan.summary(_links(board)))
    for update in plan.updates():
        # The edit comes last, because its marker tells the next run that nothing is left to do.
        if update.resolves is not None and update.resolves != update.comment.is_resolved:
            forge.set_resolved(update.comment, update.resolves)
        forge.edit(update.comment, update.body)
    for comment, answer in plan.answers(judge):
        forge.reply(comment, answer)
    return board.summary.url


def preview(
    forge: Forge, publication: Publication, judge: WaiverJudge
) -> Iterator[tuple[str, str]]:
    """Return what `post` would write, each with a title and without its marker."""
    board = Board(forge.comments())
    plan = PostingPlan(publication, board)
    new_threads = plan.new_threads(forge)
    writes = [("the summary", plan.summary(_links(board) | dict.fromkeys(new_threads, "")))]
    for thread in new_threads.values():
        spot = thread.spot
        writes.append((f"a thread at {spot.path}:{spot.new_line or spot.old_line}", thread.body))
    writes += [(f"an edit of {update.comment.url}", update.body) for update in plan.updates()]
    writes += [(f"an answer to {comment.url}", answer) for comment, answer in plan.answers(judge)]
    for title, body in writes:
        yield title, body.partition("\n\n")[2]


def _links(board: Board) -> dict[str, str]:
    return {name: own.comment.url for name, own in board.threads.items()}


def _write_summary(forge: Forge, board: Board, body: str) -> None:
    if board.summary is None:
        forge.add_comment(body)
    elif board.summary.body != body or board.summary.editor == "other":
        forge.edit(board.summary, body)
    while board.further_summaries:
        pointer = markers.marked(markers.REMARK, "", "Quorum's first summary has the verdict.")
        forge.edit(board.further_summaries.pop(), pointer)


def _add_threads(forge: Forge, head: str, threads: Mapping[str, NewThread]) -> None:
    """A host does not say which line it refuses. That finding then stands in the summary."""
    if _try_to_add(forge, head, list(threads.values())) or len(threads) == 1:
        return
    existing = Board(forge.comments()).threads
    for name, thread in threads.items():
        if name not in existing and not _try_to_add(forge, head, [thread]):
            existing = Board(forge.comments()).threads


def _try_to_add(forge: Forge, head: str, threads: list[NewThread]) -> bool:
    try:
        forge.add_threads(head, threads)
    except ForgeError as error:
        if not error.is_about_content:
            raise
        return False
    return True
