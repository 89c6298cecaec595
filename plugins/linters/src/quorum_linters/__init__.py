"""ruff and ShellCheck as Quorum critics."""

from quorum_core import CriticSpec, hookimpl, lazy


@hookimpl
def quorum_critics() -> list[CriticSpec]:
    return [
        CriticSpec(
            "ruff",
            lazy("quorum_linters.ruff_critic:RuffCritic"),
            description="Defects and unsafe calls in Python, found by ruff.",
            offline=True,
        ),
        CriticSpec(
            "shellcheck",
            lazy("quorum_linters.shellcheck_critic:ShellCheckCritic"),
            description="Defects and unsafe expansions in shell scripts, found by ShellCheck.",
            offline=True,
        ),
    ]
