"""Questioning the verifiers, as a step that can be replayed from the answers so far."""

from quorum_core.model.models import Model
from quorum_core.model.replies import BrokenReplyError
from quorum_core.opinion.answers import judge, lookups_in, read_answer
from quorum_core.opinion.lookups import Lookup, serve
from quorum_core.opinion.packet import SCHEMA, SYSTEM, Packet
from quorum_core.opinion.records import Hearing, Judgement
from quorum_core.opinion.routing import Route
from quorum_core.repo.view import Files
from quorum_core.task import Failure, Outcomes, Step, Task, token_ceiling

MAX_ROUNDS = 8
MAX_LOOKUPS_A_ROUND = 10

_PACKET_TOKENS = 30_000
_LOOKUP_TOKENS = 8_000
_PROMPT_TOKENS = 120_000
# For the schema, the markers, and the lines that end each prompt.
_SPARE_TOKENS = 500


class _Transcript:
    """One verifier's prompt, which grows with each round and stays inside its context."""

    def __init__(self, packet: Packet, files: Files, model: Model) -> None:
        context = min(model.context_tokens - model.max_output_tokens, _PROMPT_TOKENS)
        self._limit = context - token_ceiling(SYSTEM) - _SPARE_TOKENS
        self._files = files
        self._parts = [packet.text(files, min(self._limit // 2, _PACKET_TOKENS))]
        self._served: set[Lookup] = set()
        self.inspected = packet.paths

    def prompt(self, rounds_left: int) -> str:
        closing = f"Rounds of look-ups left: {rounds_left}."
        if not rounds_left or self._room() <= 0:
            closing = "No more look-ups will be served. Give your final answer."
        return "\n\n".join([*self._parts, closing])

    def add(self, lookups: list[Lookup]) -> None:
        new = [lookup for lookup in dict.fromkeys(lookups) if lookup not in self._served]
        self._parts.append("The results of your look-ups follow; none is shown twice.")
        for lookup in new[:MAX_LOOKUPS_A_ROUND]:
            if self._room() <= 0:
                break
            served = serve(lookup, self._files, min(self._room() // 2, _LOOKUP_TOKENS))
            self._parts.append(served.text)
            self._served.add(lookup)
            self.inspected += served.paths
        if unserved := len(set(new) - self._served):
            self._parts.append(f"There was no room in this round for the last {unserved}.")

    def _room(self) -> int:
        return self._limit - token_ceiling(*self._parts) - _SPARE_TOKENS


def hear(
    packet: Packet, route: Route, files: Files, outcomes: Outcomes, critic: str
) -> Step[Hearing | None]:
    """Interview each verifier apart from the others. The value is None while tasks are open."""
    steps = [
        _interview(packet, model, route.barred, files, outcomes, critic) for model in route.models
    ]
    sound = frozenset().union(*(step.sound for step in steps))
    if tasks := tuple(task for step in steps for task in step.tasks):
        return Step(None, tasks, sound)
    judgements = tuple(step.value for step in steps if isinstance(step.value, Judgement))
    problems = [
        f"The verifier '{model.name}' gave no usable answer: {step.value.message.rstrip('.')}."
        for model, step in zip(route.models, steps, strict=True)
        if isinstance(step.value, Failure)
    ]
    if len({judgement.family for judgement in judgements}) < len(judgements):
        problems.append("Both verifiers answered as one family, so they are not independent.")
        sound = frozenset()
    return Step(Hearing(judgements, tuple(problems)), sound=sound)


def _interview(
    packet: Packet,
    model: Model,
    barred: tuple[str, ...],
    files: Files,
    outcomes: Outcomes,
    critic: str,
) -> Step[Judgement | Failure | None]:
    transcript = _Transcript(packet, files, model)
    asked: list[Task] = []
    for rounds_left in range(MAX_ROUNDS, -1, -1):
        prompt = transcript.prompt(rounds_left)
        path = packet.subject.paths[0]
        asked.append(
            model.task(critic=critic, path=path, system=SYSTEM, prompt=prompt, schema=SCHEMA)
        )
        outcome = outcomes.get(asked[-1].key)
        if outcome is None:
            return Step(None, (asked[-1],))
        if isinstance(outcome, Failure):
            return Step(outcome)
        name, family = outcome.model or model.id, model.family_of(outcome.model)
        if family in barred:
            return Step(
                Failure("error", f"it answered as {name}, and {family} may not verify this")
            )
        try:
            answer = read_answer(outcome.text)
            lookups = lookups_in(answer)
            if not lookups:
                seen = transcript.inspected
                judgement = judge(answer, files, model=name, family=family, inspected=seen)
                return Step(judgement, sound=frozenset(task.key for task in asked))
        except BrokenReplyError as error:
            return Step(Failure("error", str(error)))
        if rounds_left:
            transcript.add(lookups)
    return Step(Failure("error", f"it still asked for look-ups after {MAX_ROUNDS} rounds"))
