"""`quorum fix`."""

import shlex
from collections.abc import Iterator
from pathlib import Path

import click

from quorum_core import (
    ArtifactResult,
    QuorumError,
    RunResult,
    Status,
    Wording,
    load_run,
    log_safe,
    one_line,
    printable,
    progress,
    render,
    review,
    tree_root,
)
from quorum_fix import applying

_MOST_ROUNDS = 3


@click.command("fix")
@click.argument("run", required=False)
@click.option("--apply", is_flag=True, help="Change the files, if they are still as reviewed.")
@click.option("-c", "--config", type=click.Path(dir_okay=False), help="Your own settings file.")
@click.option("-m", "--model", help="Review and fix with this model instead of the run's.")
@click.option(
    "--fix-loops", type=click.IntRange(1, _MOST_ROUNDS), help="Rounds at most.  [default: 3]"
)
@click.option("--format", "output_format", default="text", help="text, markdown, json, ...")
def _command(
    run: str | None,
    apply: bool,
    config: str | None,
    model: str | None,
    fix_loops: int | None,
    output_format: str,
) -> int:
    """Propose and recheck a patch for the CRITICAL and HIGH findings of RUN (default: the latest).

    Only --apply changes your files.

    If the run has patches already, --apply uses those, unless you give --model or --fix-loops. It
    changes a file only if that is still as it was reviewed, and keeps its encoding, line ends and
    permissions. If one file fails, the others are put back, but not after `kill -9`.

    Exit 0: every such finding is fixed. 1: an error. 2: one is not fixed. 3: answers are still due,
    or the review was incomplete.
    """
    saved, root = load_run(run, config=config), tree_root()
    output_format = output_format.lower()
    for artifact in saved.artifacts:
        applying.reviewed_bytes(root, artifact)
    if saved.status is Status.OFFLINE and not model:
        raise QuorumError("That run used no model, and a fix needs one. Name it with --model.")
    if apply and _has_patch(saved) and not (model or fix_loops):
        result = saved  # what the user has read, not what asking again would give
    else:
        with progress(False) as listen:
            result = review(
                resume=root / saved.run_dir,
                config=config,
                on_event=listen,
                fix_loops=fix_loops or _MOST_ROUNDS,
                model=model,
                offline=False if model else None,
            )
    # Rendered first: a format that does not exist must not leave the files changed.
    report = _as_text(root, result) if output_format == "text" else render(result, output_format)
    click.echo(report.removesuffix("\n"))
    if result.status is Status.PENDING:
        for note in (*result.notes, "No file was changed. Run `quorum fix` again after that."):
            _tell(note)
    elif apply:
        _tell(f"Changed: {', '.join(applying.apply_fixes(root, result)) or 'nothing'}")
    elif _has_patch(result):
        folder = shlex.quote(str(root / result.run_dir))
        _tell(f"No file was changed. To change them: quorum fix {folder} --apply")
    return _exit_code(result)


def _has_patch(result: RunResult) -> bool:
    patches = (artifact.fix and artifact.fix.patch for artifact in result.artifacts)
    return result.status is not Status.PENDING and any(patches)


def _exit_code(result: RunResult) -> int:
    if result.status in (Status.FAILED, Status.PENDING):
        return 1 if result.status is Status.FAILED else 3
    fixed = {name for a in result.artifacts if a.fix for name in a.fix.fixed}
    if any(finding.severity.serious and finding.id not in fixed for finding in result.findings):
        return 2
    return 0 if result.status is Status.COMPLETE else 3


def _tell(message: str) -> None:
    click.echo(log_safe(one_line(message)), err=True)


def _as_text(root: Path, result: RunResult) -> str:
    wording = Wording(result)
    lines = [*wording.banners(), *wording.gaps()]
    for artifact in result.artifacts:
        lines += map(one_line, _outcomes(artifact))
        if artifact.fix and artifact.fix.patch:
            patch = applying.saved_patch(root, result, artifact.fix.patch)
            # The file has the exact bytes. This is for reading, UTF-16 included.
            shown = patch.replace(b"\0", b"").replace(b"\r\n", b"\n").decode(errors="replace")
            lines += [one_line(f"Patch: {result.run_dir}/{artifact.fix.patch}"), printable(shown)]
    return log_safe("\n".join(lines)) or "Nothing to fix: no finding is CRITICAL or HIGH."


def _outcomes(artifact: ArtifactResult) -> Iterator[str]:
    fix = artifact.fix
    for finding in (f for f in artifact.findings if f.severity.serious):
        what = f"{finding.severity} {finding.path}:{finding.line} {finding.description}"
        if fix and finding.id in fix.fixed:
            yield f"Fixed by the patch: {what}"
            if finding.proof and finding.proof.is_reproduced:
                yield "Its probe passes with the patch."
        else:
            yield f"Not fixed: {what}"
            if fix and finding.id in fix.unfixed:
                yield f"Reason: {fix.unfixed[finding.id]}"


def make_command() -> click.Command:
    return _command
