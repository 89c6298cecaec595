"""One conversation with a model: ask, serve its look-ups, and retry a broken answer.

It is a pure step. Given the outcomes so far, it returns the next task or the final reply.
"""

from collections.abc import Callable, Mapping
from typing import Any, Generic, TypeVar

import attrs

from quorum_core.model.models import Model, Prompt
from quorum_core.model.replies import TEXT, BrokenReplyError, closed_object
from quorum_core.repo.lookups import Lookup, Passage, Server
from quorum_core.task import Answer, Failure, Outcomes, Step, Task, digest, token_ceiling
from quorum_core.text import plural

T = TypeVar("T")

LOOKUP_INSTRUCTIONS = """\
You have no tools. To see more, fill `lookups`, and you will be asked again with the results:
- {"kind": "read", "argument": "src/db.py"} gives a file, "src/db.py:40-90" some of its lines, and \
a folder such as "." the names of its files.
- {"kind": "search", "argument": "build_query"} gives the lines of all files that hold that text.
An answer with look-ups is not final. Leave `lookups` empty once you have seen enough."""
LOOKUPS_SCHEMA = {
    "type": "array",
    "items": closed_object(kind=TEXT | {"enum": ["read", "search"]}, argument=TEXT),
}

_MAX_LOOKUPS_A_ROUND = 10
"""Look-ups in one round. The model is told about any that are cut."""
_LOOKUP_TOKENS = 8_000
_PROMPT_TOKENS = 120_000
# For the schema, the markers, and the lines that end each prompt.
_SPARE_TOKENS = 500
_RETRY = (
    "An earlier answer to this request could not be used: {}. "
    "Answer with the JSON object alone, complete and brief."
)


@attrs.frozen
class Lookups:
    """An answer that is not final, because the model asks to see more."""

    wanted: tuple[Lookup, ...]
    meanwhile: Any = None
    """What the answer says besides. It stands as the reply if no round is left."""


@attrs.frozen
class Reply(Generic[T]):
    content: T
    model: str | None
    """The model that answered, where the reply names it."""
    task: Task
    """The question that it answers, with the results of all look-ups."""
    inspected: tuple[str, ...] = ()
    """The files of which the look-ups showed a part."""
    passages: tuple[Passage, ...] = ()
    """Which parts those were."""


def converse(
    prompt: Prompt,
    model: Model,
    outcomes: Outcomes,
    read: Callable[[Answer], T | Lookups],
    *,
    serve: Server | None = None,
    rounds: int = 0,
    round_tokens: int | None = None,
    retry: bool = True,
) -> Step[Reply[T] | Failure | None]:
    """Return the final reply, a failure, or None with the task that still needs an outcome.

    `read` raises `BrokenReplyError` for an unusable answer. Up to `rounds` of the look-ups that it
    returns are served, each round in at most `round_tokens`.
    """
    served = _ServedLookups(serve, prompt, model, rounds, round_tokens) if serve else None
    sound: frozenset[str] = frozenset()
    round_ends: list[int] = []
    for rounds_left in range(rounds, -1, -1):
        task = model.task(prompt.continued(served.text() if served else ""))
        if served and rounds_left:
            round_ends.append(len(task.prompt))
        step = _ask(attrs.evolve(task, round_ends=tuple(round_ends)), outcomes, read, retry)
        if not isinstance(step.value, Reply):
            return Step(step.value, step.tasks)
        sound |= step.sound
        content = step.value.content
        if isinstance(content, Lookups) and content.meanwhile and not rounds_left:
            content = content.meanwhile
        if not isinstance(content, Lookups):
            inspected = tuple(served.paths) if served else ()
            passages = tuple(served.passages) if served else ()
            reply = Reply(content, step.value.model, step.value.task, inspected, passages)
            return Step(reply, sound=sound)
        if served and rounds_left:
            served.add(content, rounds_left - 1)
    return Step(Failure("error", f"it still asked for look-ups after {plural(rounds, 'round')}"))


def opening_task(prompt: Prompt, model: Model, rounds: int) -> Task:
    """Return the first task of a conversation that serves `rounds` of look-ups, or none."""
    if not rounds:
        return model.task(prompt)
    task = model.task(prompt.continued(_rounds_left(rounds)))
    return attrs.evolve(task, round_ends=(len(task.prompt),))


def _rounds_left(rounds: int) -> str:
    if rounds:
        return f"Rounds of look-ups left: {rounds}."
    return "No more look-ups will be served. Give your final answer."


def lookups_in(answer: Mapping[str, Any]) -> Lookups | None:
    items = answer.get("lookups") or []
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise BrokenReplyError("`lookups` has the wrong shape")
    wanted = []
    for item in items:
        kind = str(item.get("kind")).strip().lower()
        wanted.append(Lookup(kind, str(item.get("argument") or "")))
    return Lookups(tuple(wanted)) if wanted else None


def prompt_limit(model: Model, system: str) -> int:
    """Return how many tokens a prompt and the results of its look-ups may take together."""
    context = min(model.context_tokens - model.max_output_tokens, _PROMPT_TOKENS)
    return context - token_ceiling(system) - _SPARE_TOKENS


def follow_up(task: Task, request: str, seconds_spent: float = 0.0) -> Task:
    return attrs.evolve(
        task,
        key=digest(task.key, request)[:32],
        prompt=f"{task.prompt}\n\n{request}",
        seconds_spent=seconds_spent,
    )


def _ask(
    task: Task, outcomes: Outcomes, read: Callable[[Answer], T], retry: bool
) -> Step[Reply[T] | Failure | None]:
    outcome = outcomes.get(task.key)
    if outcome is None:
        return Step(None, (task,))
    if isinstance(outcome, Answer):
        try:
            return Step(Reply(read(outcome), outcome.model, task), sound=frozenset([task.key]))
        except BrokenReplyError as error:
            failure, problem = Failure("error", str(error)), str(error)
    elif outcome.kind in ("refusal", "truncated"):
        failure, problem = outcome, outcome.kind
    else:
        return Step(outcome)
    if not retry:
        return Step(failure)

    again = follow_up(task, _RETRY.format(problem), outcome.usage.seconds)
    second = _ask(again, outcomes, read, retry=False)
    if isinstance(second.value, Failure):
        return Step(attrs.evolve(second.value, message=f"{second.value.message} (asked twice)"))
    # The broken answer is cached too, since it is what leads to the good one.
    return attrs.evolve(second, sound=second.sound | {task.key})


class _ServedLookups:
    """What follows the prompt. Each round appends to it, and it stays in the model's context."""

    def __init__(
        self, serve: Server, prompt: Prompt, model: Model, rounds: int, round_tokens: int | None
    ) -> None:
        self.paths: list[str] = []
        self.passages: list[Passage] = []
        self._serve, self._opening, self._round_tokens = serve, prompt.text, round_tokens
        self._limit = prompt_limit(model, prompt.system)
        self._parts = [_rounds_left(rounds)]
        self._served: set[Lookup] = set()

    def text(self) -> str:
        return "\n\n".join(self._parts)

    def add(self, lookups: Lookups, rounds_left: int) -> None:
        new = [lookup for lookup in dict.fromkeys(lookups.wanted) if lookup not in self._served]
        self._parts.append("The results of your look-ups follow; none is shown twice.")
        taken, spent = new[:_MAX_LOOKUPS_A_ROUND], 0
        for index, lookup in enumerate(taken):
            tokens = min(self._room() // 2, _LOOKUP_TOKENS)
            if self._round_tokens is not None:
                tokens = min(tokens, (self._round_tokens - spent) // (len(taken) - index))
            if tokens <= 0:
                break
            served = self._serve(lookup, tokens)
            spent += token_ceiling(served.text)
            self._parts.append(served.text)
            self._served.add(lookup)
            self.paths += served.paths
            self.passages += served.passages
        if unserved := len(set(new) - self._served):
            self._parts.append(f"There was no room in this round for the last {unserved}.")
        self._parts.append(_rounds_left(rounds_left if self._room() > 0 else 0))

    def _room(self) -> int:
        return self._limit - token_ceiling(self._opening, *self._parts) - _SPARE_TOKENS
