"""What the text and Markdown reports say about a labelled folder."""

from collections.abc import Sequence
from pathlib import Path

from quorum_core import Status
from quorum_eval import sections as words
from quorum_eval.comparison import Comparison
from quorum_eval.evaluation import Evaluation
from quorum_eval.scoring import GroupScore, Score, ScoredArtifact
from quorum_eval.sections import Section

_COLUMNS = ("Precision", "Recall", "F1", "Right", "Found", "On clean", "Rejected")


def describe(evaluation: Evaluation, file: Path, resume: str) -> list[Section]:
    if evaluation.status is Status.PENDING:
        return words.pending(evaluation, resume)
    artifacts = evaluation.artifacts
    facts = [
        *words.facts(evaluation, len(artifacts), "artifacts"),
        f"Saved as {file}",
    ]
    return words.filled(
        Section(f"Evaluation: {evaluation.status}", facts),
        words.failures(evaluation, resume),
        *_scores(evaluation),
        *_details(artifacts),
        Section("Below the minimum", evaluation.shortfalls()),
    )


def _scores(evaluation: Evaluation) -> list[Section]:
    if evaluation.overall is None:
        return []
    overall = [("Measure", "Value (95% interval)"), *_measures(evaluation.overall).items()]
    critics = [[name, *_cells(score)] for name, score in evaluation.by_critic.items()]
    kinds = [
        [
            name,
            *_cells(s),
            words.share(s.blocking_agreement),
            words.tokens(s.usage),
            words.cost(s.usage),
        ]
        for name, s in evaluation.by_file_type.items()
    ]
    spent = [
        [name, words.tokens(s), words.cost(s)] for name, s in evaluation.usage_by_critic.items()
    ]
    return [
        Section("Overall", table=overall),
        Section("By critic", table=critics and [["Critic", *_COLUMNS], *critics]),
        Section("Spent by critic", table=spent and [["Critic", "Tokens", "Cost"], *spent]),
        Section("By file type", table=[["Type", *_COLUMNS, "Agrees", "Tokens", "Cost"], *kinds]),
    ]


def _details(artifacts: Sequence[ScoredArtifact]) -> list[Section]:
    misses = [words.remark(a.artifact, label) for a in artifacts for label in a.misses]
    alarms = [
        words.remark(a.artifact, alarm.finding) + (" [near a trap]" if alarm.trap else "")
        for a in artifacts
        for alarm in a.false_alarms
        if not alarm.repeat
    ]
    repeats = [
        words.remark(a.artifact, alarm.finding)
        for a in artifacts
        for alarm in a.false_alarms
        if alarm.repeat
    ]
    near = [
        f"{pair.label.id} at {words.place(a.artifact, pair.label)} may be "
        f"{words.remark(a.artifact, pair.finding)}"
        for a in artifacts
        for pair in a.near_misses
    ]
    return [
        Section("Misses", misses),
        Section("False alarms", alarms),
        Section("Repeats, which also count against precision", repeats),
        Section("Near misses, each counted as a miss and a false alarm", near),
    ]


def describe_comparison(comparison: Comparison) -> list[Section]:
    sides = {"A": comparison.a, "B": comparison.b}
    facts = [f"{n}: {s.file} ({', '.join(s.models) or 'no model'})" for n, s in sides.items()]
    a, b = (_measures(s.score) | words.spending(s.score.usage) for s in sides.values())
    table = [["Measure", *sides], *([name, a[name], b[name]] for name in a)]
    return [Section("Comparison", [*facts, *comparison.caveats], table)] + [
        Section(
            f"Found by {name} alone", [words.remark(f.artifact, f.label) for f in side.only_here]
        )
        for name, side in sides.items()
        if side.only_here
    ]


def _measures(score: GroupScore) -> dict[str, str]:
    right = f"{score.matched_findings} of {score.findings}"
    return {
        "Precision": f"{words.interval(score.precision)}, {right}",
        "Recall": f"{words.interval(score.recall)}, {score.matched_labels} of {score.labels}",
        "F1": words.interval(score.f1),
        "Agreement on blocking": words.interval(score.blocking_agreement),
        "False alarms on clean artifacts": str(score.false_alarms_on_clean),
        "Clean artifacts blocked": f"{score.clean_artifacts_blocked} of {score.clean_artifacts}",
        "Repeats, as far as a judge found them": str(score.repeats),
        "Rejected quotes": str(score.rejected_quotes),
    }


def _cells(score: Score) -> list[str]:
    return [
        *map(words.interval, (score.precision, score.recall, score.f1)),
        f"{score.matched_findings}/{score.findings}",
        f"{score.matched_labels}/{score.labels}",
        str(score.false_alarms_on_clean),
        str(score.rejected_quotes),
    ]
