"""From a masked artifact and a panel to the first question for each critic."""

import json
from collections.abc import Sequence
from functools import cached_property

import attrs

from quorum_core.model.conversation import opening_task
from quorum_core.model.models import Model, Prompt
from quorum_core.result import RuleResult
from quorum_core.reviewing import base64_runs
from quorum_core.reviewing.critics import PLACEHOLDER, CriticDefinition
from quorum_core.reviewing.memory import KnownIssue, known_issues_for
from quorum_core.reviewing.saved.lookups import LookupLog
from quorum_core.reviewing.source import Source
from quorum_core.reviewing.splitting import MIN_BUDGET, Row, split
from quorum_core.rubric import Criterion, Rubric
from quorum_core.task import Task, estimate_tokens
from quorum_core.text import delimit, one_line

_MAX_PRESCREEN_HITS = 15
_HEADER_TOKENS = 150

_CHANGE_NOTICE = (
    'This is a change under review. Added or altered lines have "+" after their number, and '
    '"-|" marks where lines were removed. Look for defects in the change and those it causes. '
    "Set caused_by_change to true if the change makes an unmarked line wrong."
)
_SOLE_CRITIC = (
    "You are the only critic in this review. Whatever your role below leaves to others, "
    "judge every criterion above yourself.\n"
)


@attrs.frozen
class Seat:
    """A critic with the model that plays it."""

    critic: CriticDefinition
    model: Model
    is_alone: bool = False
    """At the depth `quick`, or on a `panel` of one, the first critic does the work of all."""
    leads: tuple[CriticDefinition, ...] | None = None
    """On the first seat, the whole panel: it gets the criteria that none of them matches."""

    def criteria(self, rubric: Rubric) -> list[Criterion]:
        if self.is_alone:
            return list(rubric.criteria)
        own = self.critic.criteria(rubric)
        if self.leads is None:
            return own
        matched = {c.id for critic in self.leads for c in critic.criteria(rubric)}
        return own + [criterion for criterion in rubric.criteria if criterion.id not in matched]


@attrs.frozen(kw_only=True)
class Question:
    """One critic's task on a part of a file, on a unit of a change, or on a pair of files."""

    prompt: Prompt
    model: Model
    sources: tuple[Source, ...]
    critic: CriticDefinition | None = None
    """None for the cross-consistency critic, which has no file."""
    first_line: int = 1
    label: str = ""
    """Names the part in a failure, if it is not the whole artifact."""
    left_to: str | None = None
    """The other file of a pair, if it is a target too and so lists its own findings."""
    lookups: LookupLog | None = None
    """Serves the critic's look-ups, if it may make any."""

    @property
    def task(self) -> Task:
        """The first task of the conversation."""
        return opening_task(self.prompt, self.model, self.lookups.rounds if self.lookups else 0)

    @cached_property
    def key(self) -> str:
        return self.task.key


@attrs.frozen(kw_only=True)
class Brief:
    """What the critics are told besides the artifact."""

    rubric: Rubric
    depth: str
    hits: Sequence[str]
    """What the pre-screen has reported."""
    known_issues: Sequence[KnownIssue]
    threat_context: str = ""
    account: str = ""
    """What the author says about a change."""
    lookups: LookupLog | None = None


def plan(
    source: Source, seats: Sequence[Seat], brief: Brief
) -> tuple[list[Question], dict[str, str]]:
    """Return the questions, and for each critic that cannot be asked, the reason."""
    brief = attrs.evolve(brief, known_issues=known_issues_for([brief.rubric], brief.known_issues))
    questions: list[Question] = []
    unaskable: dict[str, str] = {}
    for model in dict.fromkeys(seat.model for seat in seats):
        sharing = [seat for seat in seats if seat.model == model]
        # Critics on one model get the same parts, so that they share a cacheable prefix.
        budget = min(room_for(seat, brief) for seat in sharing)
        if brief.lookups:
            budget = budget * 3 // 4  # The rest is for what the critic looks up.
        if budget < MIN_BUDGET:
            reason = model.lacks_room(MIN_BUDGET - budget)
            unaskable |= {seat.critic.name: reason for seat in sharing}
            continue
        parts = split(source.shown, budget)
        for rows in parts:
            label = f"lines {rows[0][0]}-{rows[-1][0]}" if len(parts) > 1 else ""
            listing = present(source, rows, label)
            for seat in sharing:
                question = ask(seat, (source,), listing, brief)
                questions.append(attrs.evolve(question, first_line=rows[0][0], label=label))
    return questions, unaskable


def ask(seat: Seat, sources: tuple[Source, ...], listing: str, brief: Brief) -> Question:
    """Return the question that puts a listing of `sources` to one critic."""
    seat, lookups = _with_lookups(seat, brief)
    known = _known_issues(brief.known_issues, _allowance(seat.model))
    text = _fill(seat, brief, listing, known)
    # What Quorum learns by itself changes after every run, and must not defeat the cache.
    chosen = [pattern.description for pattern in brief.known_issues if pattern.is_chosen]
    keyed_on = [brief.depth, _fill(seat, brief, listing, "") if known else text, sorted(chosen)]
    if lookups:
        is_host = seat.model.is_host
        text += f"\n{lookups.instructions(for_host=is_host)}"
        keyed_on.append(lookups.instructions(for_host=is_host, portable=True))
        keyed_on.append(lookups.outdated if is_host else [])
    prompt = Prompt(
        critic=seat.critic.name,
        path=sources[0].path,
        system=seat.critic.system_prompt,
        text=text,
        schema=seat.critic.output_schema,
        keyed_on=keyed_on,
        shared_prefix=text.index(listing) + len(listing),
    )
    return Question(
        prompt=prompt, model=seat.model, sources=sources, critic=seat.critic, lookups=lookups
    )


def _with_lookups(seat: Seat, brief: Brief) -> tuple[Seat, LookupLog | None]:
    """A critic can make look-ups if the run allows them and its answer has a place for them."""
    critic = seat.critic.with_lookups() if brief.lookups else seat.critic
    if "lookups" not in critic.output_schema["properties"]:
        return seat, None
    return attrs.evolve(seat, critic=critic), brief.lookups


def room_for(seat: Seat, brief: Brief) -> int:
    """Return how many tokens of listing fit beside everything else that the critic is told."""
    seat, lookups = _with_lookups(seat, brief)
    critic = seat.critic
    frame = [critic.system_prompt, _fill(seat, brief, "", ""), json.dumps(critic.output_schema)]
    if lookups:
        frame.append(lookups.instructions(for_host=seat.model.is_host, portable=True))
    return room_for_artifact(seat.model, *frame)


def room_for_artifact(model: Model, *frame: str) -> int:
    # The room for known issues and a repair request is fixed: learning must not move the cuts.
    reserved = model.max_output_tokens + 2 * _allowance(model) + _HEADER_TOKENS
    return model.context_tokens - reserved - estimate_tokens(*frame)


def _allowance(model: Model) -> int:
    return min(1500, model.context_tokens // 32)


def present(source: Source, rows: Sequence[Row], part: str = "") -> str:
    """Return numbered lines inside a delimiter, after fixed text that says what they are."""
    change = source.change
    listing = ["-|"] if change and 0 in change.deletions and rows and rows[0][0] == 1 else []
    for number, text in rows:
        listing.append(f"{number}{'+' if change and number in change.lines else ''}|{text}")
        if change and number in change.deletions:
            listing.append("-|")
    header = [f"Review the file {json.dumps(source.path, ensure_ascii=False)}."]
    if part:
        header.append(
            f"You see a part of it, {part} of {len(source.lines)}; the rest is reviewed "
            "separately. Do not report as missing what may stand in another part."
        )
    if change:
        header.append(_CHANGE_NOTICE)
    if source.shown != source.lines:
        header.append(base64_runs.NOTICE)
    return " ".join(header) + "\n" + delimit("artifact", "\n".join(listing))


def _fill(seat: Seat, brief: Brief, listing: str, known_issues: str) -> str:
    critic, rubric = seat.critic, brief.rubric
    criteria = seat.criteria(rubric)
    threats = ""
    if brief.threat_context and critic.threat_context:
        threats = f"The threat context:\n{delimit('context', brief.threat_context)}\n"
    account = brief.account if critic.reads_account else ""
    values = {
        "ARTIFACT_TEXT": listing,
        "RUBRIC_NAME": rubric.name,
        "RUBRIC_VERSION": rubric.version,
        "RUBRIC_DOMAIN": rubric.domain,
        "CRITERIA_TEXT": "\n".join(map(_criterion, criteria)) or "None concerns your role.",
        "PRESCREEN_EVIDENCE": _prescreen_evidence(brief.hits),
        "EXTRA_CONTEXT": known_issues + threats + account + (_SOLE_CRITIC if seat.is_alone else ""),
    }
    # One pass, so that a placeholder's name inside the artifact stays text.
    return PLACEHOLDER.sub(lambda found: values[found[1]], critic.prompt_template)


def _criterion(criterion: Criterion) -> str:
    evidence = f" Evidence: {criterion.evidence_required}" if criterion.evidence_required else ""
    return " ".join(
        f"{criterion.id} [{criterion.severity}] {criterion.criterion}{evidence}".split()
    )


def hit_rows(rules: Sequence[RuleResult]) -> list[str]:
    """Describe the first few hits of each rule, without those that a change has no part in."""
    rows = []
    for rule in rules:
        hits = [hit for hit in rule.hits if not hit.pre_existing]
        rows += [f"{rule.id} line {hit.line}: {hit.message[:120]}" for hit in hits[:3]]
    return rows


def _prescreen_evidence(hits: Sequence[str]) -> str:
    if not hits:
        return "The pre-screen found nothing.\n"
    listed = delimit("prescreen", "\n".join(hits[:_MAX_PRESCREEN_HITS]))
    return f"The pre-screen has already reported these; do not repeat them:\n{listed}\n"


def _known_issues(patterns: Sequence[KnownIssue], tokens: int) -> str:
    rows: list[str] = []
    for pattern in patterns:
        row = f"{pattern.id}: {json.dumps(one_line(pattern.description, 200), ensure_ascii=False)}"
        if rows and estimate_tokens(*rows, row) > tokens:
            break
        rows.append(row)
    if not rows:
        return ""
    listed = delimit("known-issues", "\n".join(rows))
    return f"Defects seen before in this project. Check for each; none need be here:\n{listed}\n"
