"""Questioning the verifiers, as a step that can be replayed from the answers so far."""

import functools

import attrs

from quorum_core.model.conversation import Lookups, Reply, converse, lookups_in, prompt_limit
from quorum_core.model.models import Model, Prompt
from quorum_core.model.replies import BrokenReplyError
from quorum_core.opinion.answers import FinalAnswer, read_answer, read_final
from quorum_core.opinion.citations import check_citations
from quorum_core.opinion.credentials import Scrub
from quorum_core.opinion.independence import with_shared_keys
from quorum_core.opinion.packet import SCHEMA, SYSTEM, Packet
from quorum_core.opinion.records import Hearing, Judgement
from quorum_core.opinion.routing import Route
from quorum_core.repo.lookups import serve
from quorum_core.repo.view import RepoView
from quorum_core.task import Answer, Failure, Outcomes, Step

MAX_ROUNDS = 8
"""Rounds of look-ups for a verifier. Each is one more call. It cannot read inside submodules."""

_PACKET_TOKENS = 30_000


def hear(
    packet: Packet,
    route: Route,
    view: RepoView,
    outcomes: Outcomes,
    critic: str,
    scrub: Scrub = str,
) -> Step[Hearing | None]:
    """Interview each verifier apart from the others. The value is None while tasks are open.

    `scrub` is what the masking gate does to the prompts, and so to the text that can be quoted.
    """
    steps = [
        _interview(packet, model, route.barred, view, outcomes, critic, scrub)
        for model in route.models
    ]
    sound = frozenset().union(*(step.sound for step in steps))
    if tasks := tuple(task for step in steps for task in step.tasks):
        return Step(None, tasks, sound)
    judgements = tuple(step.value for step in steps if isinstance(step.value, Judgement))
    judgements = with_shared_keys(judgements, packet.subject, view)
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
    view: RepoView,
    outcomes: Outcomes,
    critic: str,
    scrub: Scrub,
) -> Step[Judgement | Failure | None]:
    def read(reply: Answer) -> FinalAnswer | Lookups:
        name, family = reply.model or model.id, model.family_of(reply.model)
        if family in barred:
            raise BrokenReplyError(f"it answered as {name}, and {family} may not verify this")
        answer = read_answer(reply.text)
        return lookups_in(answer) or read_final(answer, model=name, family=family)

    opening = packet.write(view, min(prompt_limit(model, SYSTEM) // 2, _PACKET_TOKENS))
    path = packet.subject.paths[0]
    prompt = Prompt(critic=critic, path=path, system=SYSTEM, text=opening.text, schema=SCHEMA)
    server = functools.partial(serve, view)
    # A second opinion has one attempt, so a broken answer is not asked for again.
    step = converse(prompt, model, outcomes, read, serve=server, rounds=MAX_ROUNDS, retry=False)
    if not isinstance(step.value, Reply):
        return Step(step.value, step.tasks)

    final, shown = step.value.content, (*opening.passages, *step.value.passages)
    evidence, discarded = check_citations(final.citations, packet.subject, view, shown, scrub)
    judgement = attrs.evolve(
        final.judgement,
        evidence=evidence,
        inspected=tuple(sorted({*opening.paths, *step.value.inspected})),
        risks=(*final.judgement.risks, *discarded),
    )
    return Step(judgement, sound=step.sound)
