"""What the text and Markdown reports say about a history."""

import os
import shlex
from pathlib import Path

from quorum_core import Status, one_line
from quorum_eval import sections as words
from quorum_eval.history.cases import HistoryCase
from quorum_eval.history.comparison import HistoryComparison
from quorum_eval.history.planning import HistoryPlan
from quorum_eval.history.scores import HistoryEvaluation, HistoryScore, ScoredCommit, Tally
from quorum_eval.sections import Section


def describe_history(evaluation: HistoryEvaluation, file: Path, resume: str) -> list[Section]:
    if evaluation.status is Status.PENDING:
        return words.pending(evaluation, resume)
    scored = evaluation.cases
    facts = [
        *words.facts(evaluation, len(scored), "commits"),
        f"Look-ups: {evaluation.lookups}.",
        f"Saved as {file}",
        f"The cases are in {os.path.normpath(file.parent / evaluation.cases_file)}",
    ]
    regressions = [each for each in scored if each.case.kind == "regression"]
    described = [each for each in regressions if each.case.has_label]
    found = [
        f"{_name(each.case)}: {words.remark('', each.match)}" for each in described if each.match
    ]
    missed = [
        f"{_name(each.case)}: {one_line(str(each.case.defect), 140)}"
        for each in described
        if not each.match
    ]
    unlabelled = [_name(each.case) for each in regressions if each not in described]
    measures = _measures(evaluation.overall) if evaluation.overall else {}
    table = [("Measure", "Value (95% interval)"), *measures.items()] if measures else []
    return words.filled(
        Section(f"Evaluation on history: {evaluation.status}", facts),
        words.failures(evaluation, resume),
        Section("Overall", table=table),
        Section("Found", found),
        Section("Missed", missed),
        Section("Not counted as found or missed, since no defect is described", unlabelled),
        Section("Serious findings on controls, which may be real", _on_controls(scored)),
        Section("Below the minimum", evaluation.shortfalls()),
    )


def _on_controls(scored: tuple[ScoredCommit, ...]) -> list[str]:
    return [
        f"{_name(each.case)}: {words.remark('', finding)}"
        for each in scored
        for finding in each.others
        if each.case.kind == "control" and finding.severity.serious
    ]


def describe_plan(plan: HistoryPlan, cases_file: Path | None) -> list[Section]:
    regressions = sum(case.kind == "regression" for case in plan.cases)
    facts = [
        f"Regressions: {regressions}. Controls: {len(plan.cases) - regressions}. Nothing was sent.",
        f"Calls: {plan.calls}. Tokens: {words.tokens(plan.usage)}. Cost: {words.cost(plan.usage)}.",
        "Look-ups, the grouping of repeats, a judge and a model's thinking come on top.",
        *plan.notes,
    ]
    if cases_file:
        flag = shlex.join(["--cases", str(cases_file)])
        facts.append(f"You can edit the cases. To review them, give --history {flag} and a model.")
    else:
        facts.append("To edit the cases before the review, save them with --save-cases FILE.")
    table = [["Commit", "Kind", "Fixed by", "Files", "Calls", "Cost", "Subject"]]
    for case in plan.cases:
        size = ["", "", ""]
        if estimate := plan.estimates.get(case.commit):
            size = [str(estimate.files), str(estimate.calls), words.cost(estimate.usage)]
        table.append([case.commit[:7], case.kind, case.fix[:7], *size, one_line(case.subject, 60)])
    failures = [f"{f.artifact[:7]}: {'; '.join(f.causes)}" for f in plan.failures]
    return words.filled(
        Section("Dry run on history", facts),
        Section("Cases", table=table),
        Section("Cannot be reviewed", failures),
    )


def describe_history_comparison(comparison: HistoryComparison) -> list[Section]:
    sides = {"A": comparison.a, "B": comparison.b}
    facts = [
        f"{name}: {side.file} ({', '.join(side.models) or 'no model'}, {side.depth}, "
        f"look-ups: {side.lookups})"
        for name, side in sides.items()
    ]
    facts.append(
        f"A alone found {len(comparison.a.only_here)}, and B alone {len(comparison.b.only_here)}. "
        f"Luck alone gives a gap at least this wide {comparison.p_value:.0%} of the time."
    )
    a, b = (_measures(side.score) | words.spending(side.score.usage) for side in sides.values())
    table = [["Measure", *sides], *([name, a[name], b[name]] for name in a)]
    alone = [
        Section(f"Found by {name} alone", [_name(case) for case in side.only_here])
        for name, side in sides.items()
    ]
    return words.filled(Section("Comparison", [*facts, *comparison.caveats], table), *alone)


def _measures(score: HistoryScore) -> dict[str, str]:
    return {
        "Defects found": _tally(score.found),
        "Found, and graded HIGH or CRITICAL": _tally(score.found_as_high),
        "Regressions blocked by the default table": _tally(score.regressions_blocked_by_default),
        "Regressions blocked by --fail-on HIGH": _tally(score.regressions_blocked_on_high),
        "Controls blocked by the default table": _tally(score.controls_blocked_by_default),
        "Controls blocked by --fail-on HIGH": _tally(score.controls_blocked_on_high),
        "Other findings on regressions": str(score.other_findings_on_regressions),
        "Findings on controls": str(score.findings_on_controls),
        "Repeats, as far as a judge found them": str(score.repeats),
    }


def _tally(tally: Tally) -> str:
    return f"{tally.count} of {tally.of}, {words.interval(tally.rate)}"


def _name(case: HistoryCase) -> str:
    return f'{case.commit[:7]} "{one_line(case.subject, 60)}"'
