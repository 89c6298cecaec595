"""What the user asked of an evaluation."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import attrs

from quorum_core import Event, load_settings
from quorum_eval.evaluation import EvaluationRecord
from quorum_eval.judge import Docket, Rulings, judge

_JUDGE_SETTINGS = ("dispatch", "timeout", "cache")


@attrs.frozen(kw_only=True)
class EvalOptions:
    config: Path | None
    flags: Mapping[str, Any]
    """Settings by name."""
    criteria: Mapping[str, Any]
    """The fields of `Criteria` that were given."""
    listen: Callable[[Event], None]
    say: Callable[[str], None]
    """Shows a line of progress."""

    def warn(self, message: str) -> None:
        self.listen(Event("warning", message))

    def only_warnings(self, event: Event) -> None:
        """The listener for calls that are not about the files whose progress is shown."""
        if event.kind == "warning":
            self.listen(event)

    def budget_left(self, paid_usd: float) -> float | None:
        """One budget covers all reviews and the judge."""
        limit = load_settings(config=self.config, max_cost=self.flags.get("max_cost")).max_cost
        return None if limit is None else max(0.0, limit - paid_usd)

    def check_judge(self, file: Path, evaluation: EvaluationRecord) -> None:
        """Refuse a judge that cannot be asked, before any review is paid for."""
        self.ask_judge(file, evaluation, {})

    def ask_judge(
        self, file: Path, evaluation: EvaluationRecord, dockets: Mapping[str, Docket]
    ) -> Rulings:
        if evaluation.criteria.judge is None:
            return Rulings()
        settings = {name: self.flags.get(name) for name in _JUDGE_SETTINGS}
        return judge(
            dockets,
            evaluation.criteria.judge,
            # These tasks hold the labels, so they stay out of the reviewers' work folder.
            folder=file.with_suffix(".judge"),
            config=self.config,
            settings=settings | {"max_cost": self.budget_left(evaluation.paid_usd)},
            listen=self.only_warnings,
        )
