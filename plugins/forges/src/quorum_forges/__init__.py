"""Reviews pull requests on GitHub, GitLab and Gitea."""

from quorum_core import CommandSpec, SettingSpec, hookimpl, lazy

PLUGIN = "forges"


@hookimpl
def quorum_settings() -> list[SettingSpec]:
    explanation = "How many of the worst findings get a thread."
    return [SettingSpec("max_threads", int, 20, policy=True, help=explanation)]


@hookimpl
def quorum_commands() -> list[CommandSpec]:
    summary = "Review a pull request, and post the findings there."
    return [CommandSpec("pr", lazy("quorum_forges.cli:make_command"), help=summary)]
