"""Announces the stage and its settings. Every start of Quorum imports this, so it stays light."""

from typing import Literal

from quorum_core import SettingSpec, StageSpec, hookimpl, lazy

Harm = Literal["data loss", "outage", "wrong result", "none"]


@hookimpl
def quorum_settings() -> list[SettingSpec]:
    summary = "Ask what harm each finding can do."
    return [
        # The stage costs money, so the reviewed tree may not switch it on.
        SettingSpec("enabled", bool, False, flag="--triage", help=summary),
        SettingSpec("block_on", tuple[Harm, ...], ("data loss",), policy=True),
    ]


@hookimpl
def quorum_stages() -> list[StageSpec]:
    return [StageSpec("triage", lazy("quorum_triage.stage:make_stage"), title="Triage")]
