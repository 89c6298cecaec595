"""The parts that all reports are made of, and their layout as text and as Markdown."""

from collections.abc import Sequence

import attrs

from quorum_core import log_safe, markdown_text, one_line
from quorum_eval.evaluation import EvaluationRecord
from quorum_eval.matching import Remark
from quorum_eval.scoring import Rate, Spent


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


def filled(*sections: Section) -> list[Section]:
    return [section for section in sections if section.items or section.table]


def pending(evaluation: EvaluationRecord, resume: str) -> list[Section]:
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


def facts(evaluation: EvaluationRecord, scored: int, noun: str) -> list[str]:
    criteria, judged = evaluation.criteria, evaluation.judge_usage
    matching = (
        f"Matched by shared words, within {criteria.line_tolerance} lines. "
        "That misses a defect that is put in other words, which --judge MODEL does not."
    )
    if criteria.judge:
        matching = f"Judge: {criteria.judge}. Its tokens: {tokens(judged)}. Cost: {cost(judged)}."
    return [
        f"Scored {scored} of {scored + len(evaluation.failures)} {noun}, "
        f"{criteria.min_severity} and above.",
        f"Models: {', '.join(evaluation.models) or 'none'}. Depth: {evaluation.depth}.",
        f"Tokens: {tokens(evaluation.usage)}. Cost: {cost(evaluation.usage)}.",
        matching,
        *evaluation.notes,
    ]


def failures(evaluation: EvaluationRecord, resume: str) -> Section:
    lines = [f"{f.artifact}: {'; '.join(f.causes)}" for f in evaluation.failures]
    return Section("Failures, not scored", lines and [*lines, f"To ask again: {resume}"])


def spending(usage: Spent) -> dict[str, str]:
    return {"Tokens": tokens(usage), "Cost": cost(usage)}


def share(rate: Rate) -> str:
    return "n/a" if rate.value is None else f"{rate.value:.2f}"


def interval(rate: Rate) -> str:
    return "n/a" if rate.value is None else f"{rate.value:.2f} ({rate.low:.2f}-{rate.high:.2f})"


def tokens(usage: Spent) -> str:
    return f"{usage.input_tokens:,} in, {usage.output_tokens:,} out"


def cost(usage: Spent) -> str:
    return "unknown" if usage.cost_usd is None else f"${usage.cost_usd:.4f}"


def place(artifact: str, said: Remark) -> str:
    return next((f"{lines.path or artifact}:{lines.line}" for lines in said.places), artifact)


def remark(artifact: str, said: Remark) -> str:
    kind = f"{said.severity} {said.critic}".strip()
    return f"{place(artifact, said)} {kind}: {one_line(said.description, 140)}"
