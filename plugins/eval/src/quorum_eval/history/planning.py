"""What an evaluation on history would review, and what that would cost."""

import json
import tempfile
from pathlib import Path

import attrs

from quorum_core import QuorumError, estimate_review, load_settings
from quorum_eval.evaluation import Unscored
from quorum_eval.history import checkouts
from quorum_eval.history.cases import HistoryCase
from quorum_eval.history.mining import Mined
from quorum_eval.history.reviewing import for_checkout, settings_for_the_past
from quorum_eval.options import EvalOptions
from quorum_eval.scoring import Spent, total


@attrs.frozen(kw_only=True)
class CommitEstimate:
    files: int
    calls: int
    usage: Spent


@attrs.frozen(kw_only=True)
class HistoryPlan:
    """The JSON of `--dry-run`, which `--cases` reads too."""

    format: int = 1
    dry_run: bool = True
    cases: tuple[HistoryCase, ...]
    estimates: dict[str, CommitEstimate]
    """By commit: the first question to each critic. Look-ups, grouping and a judge come on top."""
    calls: int
    usage: Spent
    failures: tuple[Unscored, ...]
    notes: tuple[str, ...]

    def to_json(self) -> str:
        return json.dumps(attrs.asdict(self), indent=2) + "\n"


def plan(options: EvalOptions, mined: Mined) -> HistoryPlan:
    policy = load_settings(config=options.config, **options.flags)
    settings, notes = settings_for_the_past(policy), mined.notes
    if not policy.model and not policy.offline:
        settings["model"] = "host"
        notes += ("No model is chosen, so the price is unknown. Name one with --model.",)
    estimates, failures = {}, []
    for number, case in enumerate(mined.cases, 1):
        options.say(f"Measuring {case.commit[:7]} ({number} of {len(mined.cases)})...")
        with tempfile.TemporaryDirectory() as scratch:
            checkout = Path(scratch, "checkout")
            try:
                checkouts.check_out(case, checkout)
                flags = for_checkout(settings, checkout, options.config)
                found = estimate_review(cwd=checkout, config=options.config, **flags)
            except QuorumError as error:
                failures.append(Unscored(artifact=case.commit, causes=(str(error),)))
                continue
        estimate = CommitEstimate(files=found.files, calls=found.calls, usage=Spent.of(found))
        estimates[case.commit] = estimate
    usage = total([estimate.usage for estimate in estimates.values()])
    if policy.model and usage.cost_usd is None:
        notes += (
            f"The price of {policy.model} is unknown. Name the model's full id, as in NAME:ID, "
            "or give its entry under `models:` a `price`.",
        )
    return HistoryPlan(
        cases=mined.cases,
        estimates=estimates,
        calls=sum(estimate.calls for estimate in estimates.values()),
        usage=usage,
        failures=tuple(failures),
        notes=notes,
    )
