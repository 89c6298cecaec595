"""From a change's files to the first question for each critic about each unit."""

from collections.abc import Mapping, Sequence

import attrs

from quorum_core.repo.lookups import fitting
from quorum_core.reviewing import base64_runs
from quorum_core.reviewing.change import briefing
from quorum_core.reviewing.change.listing import GAP, FileListing
from quorum_core.reviewing.change.units import Unit, pack
from quorum_core.reviewing.change.uses import Uses
from quorum_core.reviewing.context import Review
from quorum_core.reviewing.memory import known_issues_for
from quorum_core.reviewing.prepare import PreparedFile
from quorum_core.reviewing.prompts import Brief, Question, ask, hit_rows, room_for
from quorum_core.reviewing.splitting import MIN_BUDGET
from quorum_core.rubric import Rubric
from quorum_core.task import token_ceiling
from quorum_core.text import delimit, plural

# These are counted on the high side. The first is about 12,000 tokens of ordinary code.
_UNIT_TOKENS = 16_000
"""Tokens of a change in one call. A larger change is split, and a small model gets less. The
list of the change's files gets half that number, and further files are only counted.
"""
_USES_TOKENS = 1_000
"""Tokens of other files' lines that use what a change removes. A critic can search for more."""
GUIDELINES_TOKENS = 4_000
"""Tokens of `guidelines`. The rest is cut, with a warning."""
_ACCOUNT_TOKENS = 1_200
"""Tokens of the author's account: the commits' subjects, or `--about`."""

_LEGEND = (
    'Review this change. Each line starts with its number: "12+|" was added, "12-|" was removed '
    f'and has its old number, "12|" is unchanged, and "{GAP}" skips unchanged lines. In a finding, '
    'path names the quoted file, and side is "base" for removed lines and otherwise "head". '
    "Set caused_by_change to true if the change is the cause, also in lines that it did not touch."
)


@attrs.frozen
class Plan:
    questions: Sequence[Question]
    unaskable: Mapping[str, str]
    """For each critic that cannot be asked, the reason."""


def plan_change(
    review: Review, shown: Mapping[FileListing, PreparedFile], names: Sequence[str]
) -> Plan:
    """`shown` has the files to review, and `names` a line for every file of the change."""
    seats = [attrs.evolve(seat, critic=seat.critic.for_changes()) for seat in review.panel.seats]
    smallest = min(seat.model.context_tokens for seat in seats)
    guidelines = briefing.guidelines(review, min(GUIDELINES_TOKENS, smallest // 16))
    # The room is worked out with every rubric and every hit, which no unit can exceed.
    brief = Brief(
        rubric=_combined([file.rubric for file in shown.values()]),
        depth=review.workspace.settings.depth,
        hits=_hits(list(shown.values())),
        known_issues=review.known_issues or (),
        threat_context=_threat_context(review, list(shown)),
        account=briefing.authors_account(review, min(_ACCOUNT_TOKENS, smallest // 32)),
        lookups=review.lookups,
    )

    questions: list[Question] = []
    unaskable: dict[str, str] = {}
    for model in dict.fromkeys(seat.model for seat in seats):
        sharing = [seat for seat in seats if seat.model == model]
        room = min(room_for(seat, brief) for seat in sharing) - token_ceiling(guidelines, _LEGEND)
        # The other half is for the names of the files, the uses elsewhere and the look-ups.
        budget = min(_UNIT_TOKENS, room // 2)
        if budget < MIN_BUDGET:
            reason = model.lacks_room(2 * MIN_BUDGET - room)
            unaskable |= {seat.critic.name: reason for seat in sharing}
            continue
        units = pack(list(shown), budget)
        uses = Uses(review.view, units) if review.lookups else None
        inventory = _inventory(names, budget // 2)
        for unit in units:
            elsewhere = uses.text(unit, min(_USES_TOKENS, budget // 8)) if uses else ""
            text = _present(unit, inventory, len(units), [elsewhere, guidelines])
            files = [shown[listing] for listing in unit.listings]
            rubrics = list(dict.fromkeys(file.rubric for file in files))
            own_brief = attrs.evolve(
                brief,
                rubric=_combined(rubrics),
                known_issues=known_issues_for(rubrics, brief.known_issues),
                hits=_hits(files),
                threat_context=_threat_context(review, unit.listings),
            )
            sources = tuple(file.source for file in files)
            questions += [ask(seat, sources, text, own_brief) for seat in sharing]
    return Plan(questions, unaskable)


def _present(unit: Unit, inventory: str, units: int, further: Sequence[str]) -> str:
    listing = "\n\n".join(part.text for part in unit.parts)
    notices = [_LEGEND]
    if units > 1:
        notices.append(
            "You see a part of the change, and the rest is reviewed separately. "
            "Report only what the lines of this part cause, and do not report as missing what "
            "may stand in another part."
        )
    if base64_runs.OMISSION in listing:
        notices.append(base64_runs.NOTICE)
    parts = [" ".join(notices), inventory, delimit("artifact", listing), *further]
    return "\n".join(filter(None, parts))


def _inventory(names: Sequence[str], tokens: int) -> str:
    """The list is capped, since every unit repeats it."""
    listed = fitting(names, tokens)
    if len(listed) < len(names):
        listed.append(f"and {plural(len(names) - len(listed), 'other file')}")
    return "The files of the change:\n" + delimit("files", "\n".join(listed))


def _combined(rubrics: Sequence[Rubric]) -> Rubric:
    """Return one rubric with the criteria of all, each once."""
    first, *others = dict.fromkeys(rubrics)
    if not others:
        return first
    distinct = [first, *others]
    return Rubric(
        name=" and ".join(rubric.name for rubric in distinct),
        version=" and ".join(rubric.version for rubric in distinct),
        domain=" and ".join(dict.fromkeys(rubric.domain for rubric in distinct)),
        criteria=tuple(dict.fromkeys(c for rubric in distinct for c in rubric.criteria)),
    )


def _hits(files: Sequence[PreparedFile]) -> list[str]:
    return [f"{file.source.path}: {row}" for file in files for row in hit_rows(file.prescreen)]


def _threat_context(review: Review, listings: Sequence[FileListing]) -> str:
    texts = (review.links.threat_context(listing.file.path) for listing in listings)
    return "\n".join(dict.fromkeys(filter(None, texts)))
