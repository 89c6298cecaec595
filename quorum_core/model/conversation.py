"""One conversation with a model: ask, serve its look-ups, and retry a broken answer.

It is a pure step. Given the outcomes so far, it returns the next task or the final reply.
"""

from collections.abc import Callable, Mapping
from typing import Any, Generic, TypeVar

import attrs

from quorum_core.model.models import Model, Prompt
from quorum_core.model.replies import TEXT, BrokenReplyError, closed_object
from quorum_core.repo.lookups import Lookup, serve
from quorum_core.repo.view import RepoView
from quorum_core.task import Answer, Failure, Outcomes, Step, Task, digest, token_ceiling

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


@attrs.frozen
class Reply(Generic[T]):
    content: T
    model: str | None
    """The model that answered, where the reply names it."""
    inspected: tuple[str, ...] = ()
    """The files of which the look-ups showed a part."""


def converse(
    prompt: Prompt,
    model: Model,
    outcomes: Outcomes,
    read: Callable[[Answer], T | Lookups],
    *,
    view: RepoView | None = None,
    rounds: int = 0,
    retry: bool = True,
) -> Step[Reply[T] | Failure | None]:
    """Return the final reply, a failure, or None with the task that still needs an outcome.

    `read` raises `BrokenReplyError` for an unusable answer. Up to `rounds` of the look-ups that it
    returns are served from `view`.
    """
    served = _ServedLookups(view, prompt, model) if view else None
    sound: frozenset[str] = frozenset()
    for rounds_left in range(rounds, -1, -1):
        continuation = served.text(rounds_left) if served else ""
        step = _ask(model.task(prompt.continued(continuation)), outcomes, read, retry)
        if not isinstance(step.value, Reply):
            return Step(step.value, step.tasks)
        sound |= step.sound
        content = step.value.content
        if not isinstance(content, Lookups):
            inspected = tuple(served.paths) if served else ()
            return Step(Reply(content, step.value.model, inspected), sound=sound)
        if served and rounds_left:
            served.add(content)
    return Step(Failure("error", f"it still asked for look-ups after {rounds} rounds"))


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
            return Step(Reply(read(outcome), outcome.model), sound=frozenset([task.key]))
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
    """What follows the prompt. It grows with each round, and stays inside the model's context."""

    def __init__(self, view: RepoView, prompt: Prompt, model: Model) -> None:
        self.paths: list[str] = []
        self._view, self._opening = view, prompt.text
        self._limit = prompt_limit(model, prompt.system)
        self._parts: list[str] = []
        self._served: set[Lookup] = set()

    def text(self, rounds_left: int) -> str:
        closing = f"Rounds of look-ups left: {rounds_left}."
        if not rounds_left or self._room() <= 0:
            closing = "No more look-ups will be served. Give your final answer."
        return "\n\n".join([*self._parts, closing])

    def add(self, lookups: Lookups) -> None:
        new = [lookup for lookup in dict.fromkeys(lookups.wanted) if lookup not in self._served]
        self._parts.append("The results of your look-ups follow; none is shown twice.")
        for lookup in new[:_MAX_LOOKUPS_A_ROUND]:
            if self._room() <= 0:
                break
            served = serve(lookup, self._view, min(self._room() // 2, _LOOKUP_TOKENS))
            self._parts.append(served.text)
            self._served.add(lookup)
            self.paths += served.paths
        if unserved := len(set(new) - self._served):
            self._parts.append(f"There was no room in this round for the last {unserved}.")

    def _room(self) -> int:
        return self._limit - token_ceiling(self._opening, *self._parts) - _SPARE_TOKENS
