"""Two saved evaluations side by side."""

import json
from pathlib import Path

import attrs

from quorum_core import QuorumError
from quorum_eval.evaluation import Evaluation, load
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


def compare(file_a: Path, file_b: Path) -> Comparison:
    a, b = _finished(file_a), _finished(file_b)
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

    left_out = names_a ^ names_b | {f.artifact for f in (*a.failures, *b.failures)}
    caveats = {
        f"Left out, since not both scored them: {', '.join(sorted(left_out))}.": bool(left_out),
        "The labels differ.": a.labels_sha256 != b.labels_sha256,
        "The line tolerances differ.": a.criteria.line_tolerance != b.criteria.line_tolerance,
        "The minimum severities differ.": a.criteria.min_severity != b.criteria.min_severity,
    }
    return Comparison(
        a=side(file_a, a, b),
        b=side(file_b, b, a),
        caveats=tuple(text for text, applies in caveats.items() if applies),
    )


def _finished(file: Path) -> Evaluation:
    evaluation = load(file)
    if evaluation.overall is None:
        raise QuorumError(f"{file} is {evaluation.status} and has no scores. Resume it first.")
    return evaluation


def _found(evaluation: Evaluation) -> list[Found]:
    return [
        Found(artifact=scored.artifact, label=pair.label)
        for scored in evaluation.artifacts
        for pair in scored.matches
    ]
