"""Reviews one commit of the past, in a folder outside the user's checkout."""

import json
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import attrs
import platformdirs

from quorum_core import (
    Event,
    QuorumError,
    RunResult,
    Settings,
    Status,
    load_settings,
    read_document,
    review,
    write_atomic,
)
from quorum_eval import workfolder
from quorum_eval.gaps import gaps_in
from quorum_eval.history import checkouts
from quorum_eval.history.cases import HistoryCase
from quorum_eval.history.scores import CommitReview
from quorum_eval.matching import Remark
from quorum_eval.scoring import Spent


def settings_for_the_past(policy: Settings) -> dict[str, Any]:
    """Return today's settings for a review of an old commit. Guidelines are read as it had them."""
    return workfolder.policy_settings(policy) | {
        "model": policy.model,
        "offline": policy.offline,
        "host_family": policy.host_family,
        "rubric": policy.rubric,
        "rubrics": policy.rubrics,
        "exclude": policy.exclude,
        "guidelines": policy.guidelines,
    }


def for_checkout(
    settings: Mapping[str, Any], checkout: Path, config: Path | None
) -> dict[str, Any]:
    """Lists add up, so a critic's file that the old `quorum.yaml` names would be seated twice."""
    then = load_settings(cwd=checkout, config=config, diff=checkouts.BASE)
    seated = {Path(critic).name for critic in then.critics}
    critics = [critic for critic in settings["critics"] if Path(critic).name not in seated]
    return {**settings, "critics": critics, "diff": checkouts.BASE}


@attrs.frozen(kw_only=True)
class WorkSettings:
    """How the commits are reviewed. A resumed evaluation reviews the rest in the same way."""

    format: int = 1
    config: str | None
    settings: dict[str, Any]


@attrs.frozen
class HistoryWork:
    """The checkouts, runs and settings of one evaluation. It holds no label."""

    path: Path

    @classmethod
    def named(cls, work_id: str) -> "HistoryWork":
        if not re.fullmatch(r"[0-9a-f]+", work_id):
            raise QuorumError("The evaluation's work_id is damaged. Start a new evaluation.")
        return cls(platformdirs.user_cache_path("quorum", appauthor=False) / "history" / work_id)

    def create(self, settings: WorkSettings) -> None:
        self.path.mkdir(mode=0o700, parents=True)
        write_atomic(self.path / "settings.json", json.dumps(attrs.asdict(settings), indent=2))

    def settings(self) -> WorkSettings | None:
        """Return None if the folder has been deleted."""
        if not (self.path / "settings.json").exists():
            return None
        document = read_document(self.path / "settings.json")
        return document.structure(document.value, WorkSettings)

    def review(
        self,
        case: HistoryCase,
        config: Path | None,
        flags: Mapping[str, Any],
        listen: Callable[[Event], None],
    ) -> CommitReview:
        """Start the commit's review, or go on with it. `flags` beat the saved settings."""
        saved = self.settings()
        if saved is None:
            gone = f"{self.path} is gone. Start a new evaluation to review this commit."
            return CommitReview(commit=case.commit, status=Status.FAILED, gaps=(gone,))
        checkout, runs = (self.path / part / case.commit[:12] for part in ("checkouts", "runs"))
        run_dir = workfolder.last_run(runs)
        try:
            if run_dir is None or not checkout.exists():
                checkouts.check_out(case, checkout)
            if run_dir is None:
                first = for_checkout(saved.settings, checkout, config)
                flags = {**first, "output_dir": str(runs), **flags}
            run = review(cwd=checkout, resume=run_dir, config=config, on_event=listen, **flags)
        except QuorumError as error:
            result = CommitReview(commit=case.commit, status=Status.FAILED, gaps=(str(error),))
        else:
            result = _commit_review(case, run, (checkout / run.run_dir).resolve())
        # Only the host's sub-agents need the files between two commands.
        if not result.pending:
            checkouts.remove(checkout)
        return result


def _commit_review(case: HistoryCase, run: RunResult, run_dir: Path) -> CommitReview:
    paths = [artifact.path for artifact in run.artifacts]
    paths += [entry.path for entry in run.skipped if entry.degrades]
    return CommitReview(
        commit=case.commit,
        status=run.status,
        findings=tuple(Remark.of(finding, {}) for finding in run.findings),
        models=tuple(sorted({c.model for a in run.artifacts for c in a.critics if c.model})),
        usage=Spent.of(run.usage),
        paid_usd=sum(used.cost_usd or 0.0 for used in run.usage_by_critic.values()),
        run_dir=str(run_dir),
        gaps=gaps_in(run, paths) if paths else ("the commit has no file that is reviewed",),
        pending=tuple(str(run_dir / "tasks" / f"{task}.json") for task in run.pending),
    )
