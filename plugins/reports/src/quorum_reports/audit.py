"""The two CSV files of `--audit-report`."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Sequence

from quorum_core import ArtifactResult, RunResult, Severity, log_safe, printable

_SHARED_COLUMNS = (
    "size_bytes",
    "started_at",
    "finished_at",
    "seconds",
    "calls",
    "cached_calls",
    "input_tokens",
    "output_tokens",
    "models",
    "verdict",
    "status",
    "findings",
    *(severity.lower() for severity in reversed(Severity)),
    "suppressed",
    "rejected",
    "cost_usd",
)


class AuditDetail:
    """CSV with a row for each file: its hash, size, usage, models, verdict, status and counts.

    `started_at` and `finished_at` are those of the whole run. A cost may be `unknown`. A cell that
    a spreadsheet would take for a formula gets an apostrophe in front. `models` is separated by
    spaces, and `verdict` is empty if there is none.
    """

    columns = ("path", "sha256", *_SHARED_COLUMNS)

    def render(self, result: RunResult) -> str:
        rows = ([a.path, a.sha256, *_shared_cells(result, a, [a])] for a in result.artifacts)
        return _csv(self.columns, rows)


class AuditSummary:
    """CSV with one row of totals for the run."""

    columns = ("run_dir", "files", "skipped", *_SHARED_COLUMNS)

    def render(self, result: RunResult) -> str:
        row = [result.run_dir, len(result.artifacts), len(result.skipped)]
        cells = _shared_cells(result, result, result.artifacts)
        return _csv(self.columns, [[*row, *cells]])


def _shared_cells(
    run: RunResult, subject: RunResult | ArtifactResult, artifacts: Sequence[ArtifactResult]
) -> list[object]:
    usage = subject.usage
    counts = Counter(finding.severity for finding in subject.findings)
    models = {critic.model for a in artifacts for critic in a.critics} | {
        finding.cross_check.model
        for a in artifacts
        for finding in (*a.findings, *a.suppressed)
        if finding.cross_check
    }
    return [
        sum(a.size for a in artifacts),
        run.started_at,
        run.finished_at,
        round(usage.seconds, 3),
        usage.calls,
        usage.cached_calls,
        usage.input_tokens,
        usage.output_tokens,
        " ".join(sorted(filter(None, models))),
        subject.verdict or "",
        subject.status,
        counts.total(),
        *(counts[severity] for severity in reversed(Severity)),
        sum(len(a.suppressed) for a in artifacts),
        sum(len(a.rejected) for a in artifacts),
        "unknown" if usage.cost_usd is None else round(usage.cost_usd, 10),
    ]


def _csv(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    output = io.StringIO()
    output.write(",".join(heading) + "\n")
    writer = csv.writer(output, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerows([_text(c) if isinstance(c, str) else c for c in row] for row in rows)
    return log_safe(output.getvalue())


def _text(cell: str) -> str:
    """A leading apostrophe tells a spreadsheet that the cell is no formula."""
    line = printable(cell).replace("\n", r"\n")
    return f"'{line}" if line.lstrip().startswith(tuple("=+-@＝＋－＠")) else line
