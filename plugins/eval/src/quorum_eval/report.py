"""What the text and Markdown reports say."""

import shlex
from collections.abc import Sequence
from pathlib import Path

import attrs

from quorum_core import Status, log_safe, markdown_text, one_line
from quorum_eval.comparison import Comparison
from quorum_eval.evaluation import Evaluation
from quorum_eval.matching import Remark
from quorum_eval.scoring import GroupScore, Rate, Score, ScoredArtifact, Spent

_COLUMNS = ("Precision", "Recall", "F1", "Right", "Found", "On clean", "Rejected")


@attrs.frozen
class Section:
    title: str
    items: Sequence[str] = ()
    table: Sequence[Sequence[str]] = ()
    """The first row is the heading."""


def as_text(sections: Sequence[Section]) -> str:
    blocks = []
    for section in sections:
        rows = [[one_line(cell) for cell in row] for row in section.table]
        widths = [max(len(cell) for cell in column) for column in zip(*rows, strict=True)]
        lines = [one_line(item) for item in section.items]
        lines += ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        blocks.append("\n  ".join([section.title, *lines]))
    return log_safe("\n\n".join(blocks))


def as_markdown(sections: Sequence[Section]) -> str:
    blocks: list[str] = []
    for section in sections:
        blocks.append(f"{'##' if blocks else '#'} {section.title}")
        blocks.append("\n".join(f"- {markdown_text(item)}" for item in section.items))
        rows = [" | ".join(map(markdown_text, row)) for row in section.table]
        rows[1:1] = [" | ".join("---" for _ in row) for row in section.table[:1]]
        blocks.append("\n".join(f"| {row} |" for row in rows))
    return log_safe("\n\n".join(filter(None, blocks)))


def describe(evaluation: Evaluation, file: Path) -> list[Section]:
    resume = shlex.join(["quorum", "eval", "--resume", str(file)])
    if evaluation.status is Status.PENDING:
        return _pending(evaluation, resume)
    criteria, artifacts = evaluation.criteria, evaluation.artifacts
    facts = [
        f"Scored {len(artifacts)} of {len(artifacts) + len(evaluation.failures)} artifacts, "
        f"{criteria.min_severity} and above, within {criteria.line_tolerance} lines.",
        f"Models: {', '.join(evaluation.models) or 'none'}. Depth: {evaluation.depth}.",
        f"Tokens: {_tokens(evaluation.usage)}. Cost: {_cost(evaluation.usage)}.",
        *evaluation.notes,
        f"Saved as {file}",
    ]
    failures = [f"{f.artifact}: {'; '.join(f.causes)}" for f in evaluation.failures]
    sections = [
        Section(f"Evaluation: {evaluation.status}", facts),
        Section("Failures, not scored", failures and [*failures, f"To ask again: {resume}"]),
        *_scores(evaluation),
        *_details(artifacts),
        Section("Below the minimum", evaluation.shortfalls()),
    ]
    return [section for section in sections if section.items or section.table]


def _pending(evaluation: Evaluation, resume: str) -> list[Section]:
    steps = [
        "In host mode, give each task file to a fresh context that reads nothing else, and save "
        "its reply under the same name in the answers folder beside the tasks folder. "
        "Each task also has a .txt twin, which is easier to read.",
        "If the budget ran out, give a higher --max-cost.",
        f"Then run: {resume}",
    ]
    return [
        Section("Evaluation: PENDING", steps),
        Section(f"Tasks to answer: {len(evaluation.pending)}", evaluation.pending),
    ]


def _scores(evaluation: Evaluation) -> list[Section]:
    if evaluation.overall is None:
        return []
    overall = [("Measure", "Value (95% interval)"), *_measures(evaluation.overall).items()]
    critics = [[name, *_cells(score)] for name, score in evaluation.by_critic.items()]
    kinds = [
        [name, *_cells(s), _share(s.blocking_agreement), _tokens(s.usage), _cost(s.usage)]
        for name, s in evaluation.by_file_type.items()
    ]
    spent = [[name, _tokens(s), _cost(s)] for name, s in evaluation.usage_by_critic.items()]
    return [
        Section("Overall", table=overall),
        Section("By critic", table=critics and [["Critic", *_COLUMNS], *critics]),
        Section("Spent by critic", table=spent and [["Critic", "Tokens", "Cost"], *spent]),
        Section("By file type", table=[["Type", *_COLUMNS, "Agrees", "Tokens", "Cost"], *kinds]),
    ]


def _details(artifacts: Sequence[ScoredArtifact]) -> list[Section]:
    misses = [_remark(a.artifact, label) for a in artifacts for label in a.misses]
    alarms = [
        _remark(a.artifact, alarm.finding) + (" [near a trap]" if alarm.trap else "")
        for a in artifacts
        for alarm in a.false_alarms
    ]
    near = [
        f"{pair.label.id} at {_place(a.artifact, pair.label)} may be "
        f"{_remark(a.artifact, pair.finding)}"
        for a in artifacts
        for pair in a.near_misses
    ]
    return [
        Section("Misses", misses),
        Section("False alarms", alarms),
        Section("Near misses, each counted as a miss and a false alarm", near),
    ]


def describe_comparison(comparison: Comparison) -> list[Section]:
    sides = {"A": comparison.a, "B": comparison.b}
    facts = [f"{n}: {s.file} ({', '.join(s.models) or 'no model'})" for n, s in sides.items()]
    a, b = (
        _measures(s.score) | {"Tokens": _tokens(s.score.usage), "Cost": _cost(s.score.usage)}
        for s in sides.values()
    )
    table = [["Measure", *sides], *([name, a[name], b[name]] for name in a)]
    return [Section("Comparison", [*facts, *comparison.caveats], table)] + [
        Section(f"Found by {name} alone", [_remark(f.artifact, f.label) for f in side.only_here])
        for name, side in sides.items()
        if side.only_here
    ]


def _measures(score: GroupScore) -> dict[str, str]:
    return {
        "Precision": f"{_interval(score.precision)}, {score.matched_findings} of {score.findings}",
        "Recall": f"{_interval(score.recall)}, {score.matched_labels} of {score.labels}",
        "F1": _interval(score.f1),
        "Agreement on blocking": _interval(score.blocking_agreement),
        "False alarms on clean artifacts": str(score.false_alarms_on_clean),
        "Clean artifacts blocked": f"{score.clean_artifacts_blocked} of {score.clean_artifacts}",
        "Rejected quotes": str(score.rejected_quotes),
    }


def _cells(score: Score) -> list[str]:
    return [
        *map(_interval, (score.precision, score.recall, score.f1)),
        f"{score.matched_findings}/{score.findings}",
        f"{score.matched_labels}/{score.labels}",
        str(score.false_alarms_on_clean),
        str(score.rejected_quotes),
    ]


def _share(rate: Rate) -> str:
    return "n/a" if rate.value is None else f"{rate.value:.2f}"


def _interval(rate: Rate) -> str:
    return "n/a" if rate.value is None else f"{rate.value:.2f} ({rate.low:.2f}-{rate.high:.2f})"


def _tokens(usage: Spent) -> str:
    return f"{usage.input_tokens:,} in, {usage.output_tokens:,} out"


def _cost(usage: Spent) -> str:
    return "unknown" if usage.cost_usd is None else f"${usage.cost_usd:.4f}"


def _place(artifact: str, remark: Remark) -> str:
    return next((f"{place.path or artifact}:{place.line}" for place in remark.places), artifact)


def _remark(artifact: str, remark: Remark) -> str:
    kind = f"{remark.severity} {remark.critic}".strip()
    return f"{_place(artifact, remark)} {kind}: {one_line(remark.description, 140)}"
