"""From the runs of one probe to its outcome. An INCONCLUSIVE outcome means a broken probe.

Only in Python can the tracer tell which code ran, and not in a child process that replaces
`PYTHONPATH` or uses `-I` or `-S`.
"""

from collections.abc import Callable

import attrs

from quorum_core import Probe, Proof
from quorum_prove.lab import Observation

_RAN_NOTHING = (
    "It ran no code of the change or of the finding's file. Reading the source, importing it or "
    "inspecting a signature shows nothing, and a child process must keep PYTHONPATH as it is."
)
_WEAKER = "This is the weaker kind of proof, since no earlier version is shown to pass."


@attrs.frozen(kw_only=True)
class Trial:
    probe: Probe
    on_change: Callable[[], Observation]
    on_base: Callable[[], Observation] | None
    missing_name: Callable[[str], str | None]
    """Return the new name that an output of the base complains of."""
    is_traced: bool
    """The finding is in Python, where Quorum can tell which code ran."""


def judge(trial: Trial) -> Proof:
    change = trial.on_change()
    inconclusive = Proof(outcome="INCONCLUSIVE", reason="", probe=trial.probe, change=change.run)
    if change.run.result == "broken":
        return attrs.evolve(inconclusive, reason=f"The probe is broken: {change.problem}.")
    base = trial.on_base() if trial.on_base else None
    proof = attrs.evolve(inconclusive, base=base.run if base else None)
    # Code that the change removes can run only on the base.
    ran_the_code = not trial.is_traced or change.code_ran or (base is not None and base.code_ran)

    if change.run.result == "passed":
        idle = "" if ran_the_code else ", but it ran none of the code in question"
        reason = f"The probe passes on the reviewed code{idle}. The finding counts as before."
        return attrs.evolve(proof, outcome="NOT_REPRODUCED", reason=reason)
    if not ran_the_code:
        return attrs.evolve(proof, reason=f"The probe proves nothing. {_RAN_NOTHING}")
    if not _repeats(trial.on_change, change) or (base and not _repeats(trial.on_base, base)):
        return attrs.evolve(proof, reason="The probe gives different results on the same code.")
    return _against_the_base(proof, base, trial)


def _repeats(run: Callable[[], Observation] | None, first: Observation) -> bool:
    if run is None or first.run.result == "broken":
        return True
    return run().run.result == first.run.result


def _against_the_base(proof: Proof, base: Observation | None, trial: Trial) -> Proof:
    """The probe has shown the defect twice on the reviewed code."""
    if base is None:
        reason = f"The probe shows the defect, and there is no base to compare with. {_WEAKER}"
        return attrs.evolve(proof, outcome="REPRODUCED_NEW", reason=reason)
    if base.run.result == "passed":
        reason = "The probe passes on the base, and shows the defect on the change."
        return attrs.evolve(proof, outcome="REPRODUCED", reason=reason)
    if base.run.result == "defect":
        reason = "The probe shows the defect on the base too. The finding counts as before."
        return attrs.evolve(proof, outcome="PRE_EXISTING", reason=reason)
    name = trial.missing_name(base.run.output) if base.run.exit_code is not None else None
    if name:
        reason = f"The probe shows the defect in new code: the base has no {name}. {_WEAKER}"
        return attrs.evolve(proof, outcome="REPRODUCED_NEW", reason=reason)
    return attrs.evolve(proof, reason=f"The probe is broken on the base: {base.problem}.")
