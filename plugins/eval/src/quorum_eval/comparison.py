"""Two saved evaluations side by side."""

import json
from pathlib import Path

import attrs

from quorum_core import QuorumError
from quorum_eval.evaluation import Criteria, Evaluation
from quorum_eval.matching import Remark
from quorum_eval.scoring import GroupScore, score_group


@attrs.frozen(kw_only=True)
class Found:
    artifact: str
    label: Remark


@attrs.frozen(kw_only=True)
class ComparedEvaluation:
    file: str
    models: tuple[str, ...]
    score: GroupScore
    """Over the artifacts that both sides scored."""
    only_here: tuple[Found, ...]
    """The labels that this side matched and the other did not."""


@attrs.frozen(kw_only=True)
class Comparison:
    format: int = 1
    a: ComparedEvaluation
    b: ComparedEvaluation
    caveats: tuple[str, ...]

    def to_json(self) -> str:
        return json.dumps(attrs.asdict(self), indent=2) + "\n"


def compare(file_a: Path, a: Evaluation, file_b: Path, b: Evaluation) -> Comparison:
    names_a, names_b = ({scored.artifact for scored in side.artifacts} for side in (a, b))
    shared = names_a & names_b
    if not shared:
        raise QuorumError(f"{file_a} and {file_b} share no artifact. Evaluate the same folder.")

    def side(file: Path, own: Evaluation, other: Evaluation) -> ComparedEvaluation:
        theirs = set(_found(other))
        return ComparedEvaluation(
            file=str(file),
            models=own.models,
            score=score_group([s for s in own.artifacts if s.artifact in shared]),
            only_here=tuple(f for f in _found(own) if f.artifact in shared and f not in theirs),
        )

    caveats = []
    if left_out := names_a ^ names_b | {f.artifact for f in (*a.failures, *b.failures)}:
        caveats.append(f"Left out, since not both scored them: {', '.join(sorted(left_out))}.")
    if a.labels_sha256 != b.labels_sha256:
        caveats.append("The labels differ.")
    caveats += differing_criteria(a.criteria, b.criteria)
    return Comparison(a=side(file_a, a, b), b=side(file_b, b, a), caveats=tuple(caveats))


def differing_criteria(a: Criteria, b: Criteria) -> list[str]:
    caveats = {
        "The line tolerances differ.": a.line_tolerance != b.line_tolerance,
        "The minimum severities differ.": a.min_severity != b.min_severity,
        "The judges differ.": a.judge != b.judge,
    }
    return [text for text, applies in caveats.items() if applies]


def _found(evaluation: Evaluation) -> list[Found]:
    return [
        Found(artifact=scored.artifact, label=pair.label)
        for scored in evaluation.artifacts
        for pair in scored.matches
    ]
