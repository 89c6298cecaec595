"""Questions to a model outside a review, for callers in Python."""

import functools
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from quorum_core.api.reviews import StrPath
from quorum_core.config.workspace import Tree, open_workspace
from quorum_core.events import Event, ignore
from quorum_core.model.budget import require_prices
from quorum_core.model.conversation import Reply, converse
from quorum_core.model.models import Model, Models, Prompt
from quorum_core.model.records import CallLog
from quorum_core.model.replies import BrokenReplyError, read_json
from quorum_core.model.runner import Runner
from quorum_core.registry import Registry
from quorum_core.result import Totals
from quorum_core.screen.gate import MaskingGate
from quorum_core.screen.screener import Screener
from quorum_core.system.files import file_lock, make_folder, make_ignored_folder
from quorum_core.task import Answer, Failure, Outcomes, Step

_Conversation = Step[Reply[dict[str, Any]] | Failure | None]


@attrs.frozen(kw_only=True)
class ModelQuestion:
    """One question for `ask_model`. Credentials in its texts are masked on the way."""

    role: str
    """Who is asked, such as `judge`. The task file has it as `critic`."""
    system: str
    prompt: str
    schema: Mapping[str, Any]
    """The JSON Schema of an object. An answer that lacks a `required` key is asked for again."""
    check: Callable[[dict[str, Any]], str | None] | None = None
    """Returns what else is wrong with an answer, which is then asked for once more."""


@attrs.frozen(kw_only=True)
class ModelAnswers:
    """What `ask_model` returns."""

    answers: tuple[dict[str, Any] | Failure | None, ...]
    """In the order of the questions. None is still due from the host, or was over the budget."""
    pending: tuple[Path, ...]
    """The task files that await an answer."""
    usage: Totals
    """Of every call in the folder, earlier ones included."""


def ask_model(
    model: str,
    questions: Sequence[ModelQuestion],
    *,
    folder: StrPath,
    cwd: StrPath | None = None,
    config: StrPath | None = None,
    on_event: Callable[[Event], None] | None = None,
    **settings: object,
) -> ModelAnswers:
    """Ask each question in a fresh context, with the cache, budget and host mode of a review.

    `folder` is for the tasks and answers alone, and Git will ignore it. To go on, call again with
    the same one.
    """
    workspace = open_workspace(Registry(), Tree.at(cwd), config, settings)
    models = Models(workspace.settings, workspace.registry)
    chosen = models.model(model, tier=2)
    require_prices(models, [chosen])
    screener = Screener(workspace.registry, workspace.settings)
    gate = MaskingGate(screener)
    steps = []
    for question in questions:
        system, text = screener.mask_text(question.system), screener.mask_text(question.prompt)
        masked = attrs.evolve(question, system=system, prompt=text)
        steps.append(functools.partial(_converse, masked, chosen))

    log = CallLog((workspace.tree.cwd / folder).resolve())
    make_ignored_folder(log.path)
    with file_lock(log.path / ".lock", timeout=1):
        make_folder(log.path / "tasks")
        make_folder(log.path / "answers")
        titles = {question.role: question.role.capitalize() for question in questions}
        runner = Runner(models, gate, log, gate.before(on_event or ignore), len(steps), titles)
        replies = [step.value for step in runner.settle(steps)]
        if runner.interrupted:
            raise KeyboardInterrupt
        log.drop_stale_tasks(runner.pending)
    return ModelAnswers(
        answers=tuple(reply.content if isinstance(reply, Reply) else reply for reply in replies),
        pending=tuple(log.path / "tasks" / f"{key}.json" for key in runner.pending),
        usage=runner.budget.totals,
    )


def _converse(question: ModelQuestion, model: Model, outcomes: Outcomes) -> _Conversation:
    required = question.schema.get("required", ())

    def is_answer(value: object) -> bool:
        return isinstance(value, dict) and all(key in value for key in required)

    def read(answer: Answer) -> dict[str, Any]:
        value: dict[str, Any] = read_json(answer.text, is_answer)
        if question.check and (problem := question.check(value)):
            raise BrokenReplyError(problem)
        return value

    prompt = Prompt(
        critic=question.role,
        path="",
        system=question.system,
        text=question.prompt,
        schema=question.schema,
    )
    return converse(prompt, model, outcomes, read)
