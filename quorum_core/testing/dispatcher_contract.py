"""What every dispatcher must do. Subclass `DispatcherContract` and give it a `dispatcher`."""

import functools
import time
from collections.abc import Iterator
from pathlib import Path

import pytest

from quorum_core.hookspecs import Dispatcher
from quorum_core.task import Answer, Failure, Outcome, Task, Usage

_PATIENCE_SECONDS = 20.0


def sample_task(key: str) -> Task:
    return Task(
        key=key,
        critic="correctness",
        path="app.py",
        model="model",
        model_id="model-1",
        tier=2,
        system="Review this.",
        prompt=f"é→\x00 {key}",
        schema={"type": "object"},
    )


def echo(task: Task) -> Outcome:
    """Answer with the prompt. Like every `call` here, it can be pickled."""
    if task.key.startswith("fail"):
        return Failure("rate_limit", task.prompt, retry_after=2.0)
    return Answer(task.prompt, model=task.model_id, usage=Usage(input_tokens=7))


def _record(folder: Path, task: Task) -> Outcome:
    with (folder / task.key).open("a") as log:
        log.write("called\n")
    return echo(task)


def _hold(gate: Path, task: Task) -> Outcome:
    """Keep the tasks whose key starts with `held` running until `gate` exists."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while task.key.startswith("held") and not gate.exists():
        if time.monotonic() > deadline:
            return Failure("timeout", "the gate stayed shut")
        time.sleep(0.01)
    return echo(task)


class DispatcherContract:
    """The subclass defines a fixture `dispatcher`, whose calls can see this machine's files."""

    limit = 1
    """How many calls that dispatcher makes at a time."""

    @pytest.mark.parametrize("count", [0, 1, 12])
    def test_each_task_is_called_once_and_gets_its_own_outcome(
        self, dispatcher: Dispatcher, tmp_path: Path, count: int
    ) -> None:
        tasks = [sample_task(f"fail{n}" if n % 3 == 1 else f"task{n}") for n in range(count)]
        done = list(dispatcher.run(iter(tasks), functools.partial(_record, tmp_path)))
        assert len(done) == count
        assert all((task, echo(task)) in done for task in tasks)
        assert [(tmp_path / task.key).read_text() for task in tasks] == ["called\n"] * count

    def test_a_task_that_is_given_again_is_called_again(
        self, dispatcher: Dispatcher, tmp_path: Path
    ) -> None:
        for _ in range(2):
            list(dispatcher.run([sample_task("again")], functools.partial(_record, tmp_path)))
        assert (tmp_path / "again").read_text() == "called\n" * 2

    def test_a_task_is_taken_only_when_there_is_room(self, dispatcher: Dispatcher) -> None:
        done: list[Task] = []
        outstanding: list[int] = []

        def tasks() -> Iterator[Task]:
            for taken in range(1, 3 * self.limit + 3):
                outstanding.append(taken - len(done))
                yield sample_task(f"task{taken}")

        for task, _ in dispatcher.run(tasks(), echo):
            done.append(task)
        assert len(done) == 3 * self.limit + 2
        assert max(outstanding) <= self.limit

    def test_slow_calls_do_not_hold_up_a_quick_one(
        self, dispatcher: Dispatcher, tmp_path: Path
    ) -> None:
        keys = [*(f"held{n}" for n in range(self.limit - 1)), "quick"]
        gate = tmp_path / "gate"
        outcomes = dispatcher.run(map(sample_task, keys), functools.partial(_hold, gate))
        first, _ = next(outcomes)
        gate.touch()
        assert first.key == "quick"
        assert [type(outcome) for _, outcome in outcomes] == [Answer] * (self.limit - 1)

    def test_an_interrupt_in_the_source_of_tasks_reaches_the_caller(
        self, dispatcher: Dispatcher
    ) -> None:
        def tasks() -> Iterator[Task]:
            yield sample_task("task")
            raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            list(dispatcher.run(tasks(), echo))
