"""The adapters that need no vendor: any program, and the calling agent."""

import json

from quorum_core.config.settings import ModelConfig, Price
from quorum_core.errors import QuorumError
from quorum_core.model.families import model_family
from quorum_core.system.platform import split_command
from quorum_core.system.process import run_program
from quorum_core.system.search_path import find_program
from quorum_core.task import Answer, Failure, FailureKind, Task


class CommandAdapter:
    """Runs a program that reads the task as JSON on stdin and prints the answer.

    It reads one object with the keys `system`, `prompt`, `schema` and `model`, prints JSON that
    fits `schema`, and exits 0. Any other exit code is a failure, with the end of stderr as its
    cause. Name it in the entry, as in `command: [./ask.sh]`, where `./` means beside the settings
    file.

    Nothing is isolated: it runs without a shell, in the current folder and with your environment,
    and several copies may run at once. Tokens are estimated. Answers are cached under the command's
    words, so pass `--no-cache` after you edit the program.
    """

    def __init__(self, config: ModelConfig) -> None:
        command = config.options.get("command")
        try:
            words = split_command(command) if isinstance(command, str) else command
        except ValueError:  # a quote that is never closed
            words = None
        if not words or not isinstance(words, list):
            raise QuorumError(f"Set models.{config.name}.command to a list, such as [./ask.sh].")
        self._command = [str(word) for word in words]

    def check(self) -> str | None:
        if find_program(self._command[0]):
            return None
        return f"{self._command[0]} is not an executable program. Check the `command` setting."

    def family(self, model: str) -> str | None:
        return model_family(model)

    def price(self, model: str) -> Price | None:
        return None

    def complete(self, task: Task, deadline: float) -> Answer | Failure:
        request = {"system": task.system, "prompt": task.prompt, "schema": task.schema}
        stdin = json.dumps(request | {"model": task.model_id}, ensure_ascii=False)
        done = run_program(self._command, stdin=stdin, deadline=deadline)
        if isinstance(done, Failure):
            return done
        if done.returncode:
            kind: FailureKind = "error" if done.stdout.strip() else "server"
            cause = done.stderr.strip()[-400:] or "it gave no reason"
            return Failure(kind, f"the command ended with exit code {done.returncode}: {cause}")
        return Answer(done.stdout)


class HostAdapter:
    """Leaves each task in the run folder, for the calling agent to answer."""

    def __init__(self, config: ModelConfig) -> None:
        pass

    def check(self) -> str | None:
        return None

    def family(self, model: str) -> str | None:
        return None

    def price(self, model: str) -> Price | None:
        return None

    def complete(self, task: Task, deadline: float) -> Answer | Failure:
        return Failure("deferred", "the calling agent answers this task")
