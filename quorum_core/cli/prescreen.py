"""`quorum prescreen`."""

from collections.abc import Callable, Iterator

import click

from quorum_core.cli import common
from quorum_core.cli.progress import progress
from quorum_core.result import PrescreenResult, RuleResult
from quorum_core.reviewing.screen_only import screen_files
from quorum_core.severity import Status
from quorum_core.text import markdown_text, one_line, plural

_HITS_SHOWN = 10


@click.command("prescreen")
@click.argument("paths", nargs=-1, required=True, type=click.Path(), metavar="PATH...")
@common.pattern_option
@common.exclude_option
@common.format_option(also=["--output"])
@common.config_option
def command(
    paths: tuple[str, ...],
    patterns: tuple[str, ...],
    exclude: tuple[str, ...],
    output_format: str,
    config: str | None,
) -> int:
    """Run the deterministic checks alone. They make no request, and run nothing from the files.

    Exit 0: no hit, or only advice and doubtful hits. 1: an error, or the credential rule could not
    finish. 2: a credential, a syntax error or another hit that feeds the verdict. 3: nothing
    blocks, but such a rule could not finish or a text file was not read.
    """
    with progress(False) as listener:
        workspace = common.workspace(config, {"exclude": exclude})
        result = screen_files(workspace, paths, patterns, listener)
    if output_format == "json":
        common.show(result.to_json())
    elif output_format == "markdown":
        rows = [f"- {row}" for row in _rows(result, markdown_text)]
        common.show("\n".join(["# Quorum Pre-Screen", "", _summary(result), "", *rows]))
    else:
        rows = [f"  {row}" for row in _rows(result, one_line)]
        common.show("\n".join([*rows, _summary(result)]))
    return result.exit_code


def _rows(result: PrescreenResult, escape: Callable[[str], str]) -> Iterator[str]:
    for artifact in sorted(result.artifacts, key=lambda artifact: artifact.blocking):
        path = escape(artifact.path)
        for rule in artifact.prescreen:
            if _left_unchecked(rule):
                yield f"{path}: {escape(rule.id)} skipped ({escape(rule.reason or '')})"
            for hit in rule.hits[:_HITS_SHOWN]:
                yield f"{path}:{hit.line}: {escape(rule.id)} {escape(hit.message)}"
            if (more := len(rule.hits) + rule.omitted - _HITS_SHOWN) > 0:
                yield f"{path}: {escape(rule.id)} and {more:,} more"
    for skip in result.skipped:
        yield f"{escape(skip.path)}: skipped ({escape(skip.reason)})"


def _left_unchecked(rule: RuleResult) -> bool:
    """Tell a skip that the reader would not expect from one for a file of another kind."""
    expected = not rule.reason or rule.reason.startswith(("not a ", "disabled "))
    return rule.crashed or (
        not expected and common.registry().get("prescreen_rules", rule.id).whole_file
    )


def _summary(result: PrescreenResult) -> str:
    rules = [rule for artifact in result.artifacts for rule in artifact.prescreen]
    hits = sum(len(rule.hits) + rule.omitted for rule in rules)
    parts = [f"{plural(hits, 'hit')} in {plural(len(result.artifacts), 'file')}"]
    if ignored := sum(rule.ignored for rule in rules):
        parts.append(f"{ignored:,} ignored")
    blocked = sum(artifact.blocking for artifact in result.artifacts)
    parts.append(f"{plural(blocked, 'file')} blocked" if blocked else "nothing blocking")
    if result.status is not Status.COMPLETE:
        parts.append(f"{result.status}: not everything was checked")
    return f"{ {0: '✅', 3: '⚠️'}.get(result.exit_code, '❌') } Pre-screen: {'; '.join(parts)}."
