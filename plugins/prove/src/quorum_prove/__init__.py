"""Proves Quorum's findings by running a probe in a sandbox."""

from quorum_core import CommandSpec, SettingSpec, StageSpec, hookimpl, lazy

PLUGIN = "prove"

_Commands = dict[str, tuple[str, ...]]


@hookimpl
def quorum_settings() -> list[SettingSpec]:
    """None is policy: the reviewed tree must not choose what runs, or what it can see."""
    switch = "Try to reproduce serious findings, by running the code in a sandbox."
    runners = (
        "For each file extension, the command that gets the probe's file as its last argument. "
        "By default `py` is run by an untracked `.venv` or `venv`, or else by `python3`; `js` by "
        "`node`; and `sh` by `bash`. Another extension, as in `rb: [ruby]`, adds that language."
    )
    expose = "Further folders that a probe may read. Each, and its `bin`, goes on the probe's PATH."
    copy = "Ignored or excluded files that the code needs, written as in `.gitignore`."
    sandbox = (
        "A `command` that starts a container, in place of Bubblewrap. Quorum appends `sh -c ...` "
        "and sends the code on stdin. The image needs `sh`, `tar`, `timeout` and the runners."
    )
    return [
        SettingSpec("enabled", bool, False, flag="--prove", help=switch),
        SettingSpec("runners", _Commands, {}, help=runners),
        SettingSpec("expose", tuple[str, ...], (), help=expose),
        SettingSpec("copy", tuple[str, ...], (), help=copy),
        SettingSpec("sandbox", _Commands, {}, help=sandbox),
        SettingSpec("timeout", float, 60.0, help="Seconds for one run of a probe."),
        SettingSpec("memory_mb", int, 2048, help="Memory for one run of a probe."),
        SettingSpec("disk_mb", int, 512, help="The largest copy, and the room for new files."),
    ]


@hookimpl
def quorum_stages() -> list[StageSpec]:
    factory, check = lazy("quorum_prove.stage:make_stage"), lazy("quorum_prove.lab:check_machine")
    return [StageSpec("prover", factory, title="Prover", check=check)]


@hookimpl
def quorum_commands() -> list[CommandSpec]:
    summary = "Reproduce a run's serious findings in a sandbox."
    return [CommandSpec("prove", lazy("quorum_prove.cli:make_command"), help=summary)]
