"""The pre-screen of a whole run, rule by rule."""

from collections.abc import Iterable

import attrs

from quorum_core.result import ArtifactResult, HitResult, RuleResult


@attrs.frozen
class RuleTotal:
    """One rule's results, with the path of each."""

    results: list[tuple[str, RuleResult]]

    @property
    def first(self) -> RuleResult:
        return self.results[0][1]

    @property
    def status(self) -> str:
        statuses = {rule.status for _, rule in self.results}
        return next(status for status in ("FAIL", "PASS", "SKIP") if status in statuses)

    @property
    def hits(self) -> list[tuple[str, HitResult]]:
        return [(path, hit) for path, rule in self.results for hit in rule.hits]

    @property
    def hit_count(self) -> int:
        return sum(len(rule.hits) + rule.omitted for _, rule in self.results)


def by_rule(artifacts: Iterable[ArtifactResult]) -> list[RuleTotal]:
    results: dict[str, list[tuple[str, RuleResult]]] = {}
    for artifact in artifacts:
        for rule in artifact.prescreen:
            results.setdefault(rule.id, []).append((artifact.path, rule))
    return [RuleTotal(found) for found in results.values()]
