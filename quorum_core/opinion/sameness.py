"""Whether two subjects are one finding. Doubt always counts against a dismissal.

What may be the same finding meets the earlier result, and only a person can dismiss it against
that. What has the same concern too shares the attempt. It takes most to inherit a dismissal.

Findings are compared by their words and lines, not by their meaning. So a claim in other words, or
with none of the earlier paths, is another finding and has its own attempt.
"""

import itertools
import re
import unicodedata

from quorum_core.config.keys import MASK
from quorum_core.likeness import SAME_CONCERN, adds_nothing, likeness, name_other_defects
from quorum_core.opinion.records import (
    Attempt,
    Intent,
    Ledger,
    Reported,
    ReportedPlace,
    State,
    Subject,
)
from quorum_core.opinion.routing import TOOL, UNKNOWN, canonical_origin

# A claim that grows by more than this share of its words says something else.
_ADDED_WORDS = 0.5
# By how many lines a quote may exceed the dismissed one.
_WIDER_LINES = 2
_CODE_NAME = re.compile(r"`[^`]+`|\b\w+(?=\()|\b\w*(?:_|[a-z][A-Z])\w*")


def normalised(claim: str) -> str:
    """Keep letters, their marks and digits, so that retyping a claim is no new finding."""
    text = unicodedata.normalize("NFKC", claim).casefold()
    return "".join(character for character in text if unicodedata.category(character)[0] in "LMN")


def attempts_on(ledger: Ledger, subject: Subject, fingerprint: str) -> list[Attempt]:
    """Return the attempts on this tree whose limits and answers hold for `subject` too."""
    on_this_tree = (a for a in ledger.attempts if a.identity.fingerprint == fingerprint)
    return [attempt for attempt in on_this_tree if _binds(attempt, subject)]


def stands_against(ledger: Ledger, attempt: Attempt) -> Attempt | None:
    """Return an attempt that kept a finding of which this one may be a mere rewording."""
    for other in ledger.attempts:
        if other.identity.fingerprint != attempt.identity.fingerprint or other.case == attempt.case:
            continue
        is_refused = other.intent is Intent.DISMISS and other.state is not State.DISMISS_VERIFIED
        is_upheld = other.intent is Intent.CONFIRM and "valid" in other.stances
        if (is_refused or is_upheld) and may_be_same(other.subject, attempt.subject):
            return other
    return None


def _binds(attempt: Attempt, subject: Subject) -> bool:
    if attempt.state is State.DISMISS_VERIFIED and subject.is_from_review:
        # What cannot inherit the dismissal must be able to earn one.
        return covers(attempt.subject, subject)
    return is_same_finding(attempt.subject, subject)


def is_same_finding(one: Subject, other: Subject) -> bool:
    """Tell whether two subjects on one tree have one place and, by their words, one concern."""
    if not may_be_same(one, other):
        return False
    if not (one.is_from_review and other.is_from_review) or TOOL in (one.origin, other.origin):
        return True
    # Any two findings on the same lines are likely to name the same code.
    code = [place.quote for subject in (one, other) for place in _reported(subject).places]
    code += _CODE_NAME.findall(f"{one.claim} {other.claim}")
    is_alike = likeness(one.claim, other.claim, " ".join(code)) >= SAME_CONCERN
    return is_alike or _repeats(one.claim, other.claim)


def may_be_same(one: Subject, other: Subject, *, after_edits: bool = False) -> bool:
    """Tell whether one may be the other again. `after_edits` says that lines may have moved."""
    is_same_id = one.finding_id == other.finding_id
    if not is_same_id and set(one.paths).isdisjoint(other.paths):
        return False
    if not (one.is_from_review and other.is_from_review):
        return is_same_id or _repeats(one.claim, other.claim)

    first, second = _reported(one), _reported(other)
    if _side_by_side(first, second) or name_other_defects(one.claim, other.claim):
        return False
    if is_same_id or TOOL in (one.origin, other.origin):
        # A tool reports the same on every run, so its ids are exact.
        return is_same_id

    pairs = list(itertools.product(first.places, second.places))
    shares_text = any(a.quote and b.quote and _nested(a, b) for a, b in pairs)
    if _repeats(one.claim, other.claim) and (shares_text or after_edits):
        return True
    is_same_place = shares_text if after_edits else any(_overlap(a, b) for a, b in pairs)
    return is_same_place and (
        first.label == second.label or likeness(one.claim, other.claim) >= SAME_CONCERN
    )


def covers(judged: Subject, finding: Subject) -> bool:
    """Tell whether a review's finding says nothing, at no place, that `judged` did not."""
    if not judged.is_from_review or not is_same_finding(judged, finding):
        return False
    if has_other_origin(judged, finding):
        return False
    old, new = _reported(judged), _reported(finding)
    if old.signature == new.signature:
        return True
    if not _says_no_more(finding.claim, judged.claim, code=new.places[0].quote):
        return False
    is_same_id = judged.finding_id == finding.finding_id
    if judged.reported is None:
        return is_same_id
    return all(any(_within(place, known) for known in old.places) for place in new.places)


def has_other_origin(judged: Subject, finding: Subject) -> bool:
    """A copied result can misname the origin, and so have a family verify its own finding.

    For `unknown` two families were asked, of which one at least had no part in the finding.
    """
    if judged.copied_from is None or judged.origin == UNKNOWN:
        return False
    return judged.origin != canonical_origin(finding.origin)


def _reported(subject: Subject) -> Reported:
    """Of a review's finding, format 1 kept only the id and the first line."""
    if subject.reported:
        return subject.reported
    line = subject.line or 1
    place = ReportedPlace(path=subject.paths[0], line=line, end_line=line, quote="")
    return Reported(finding_id=subject.key, label="", signature="", places=(place,), beside=())


def _side_by_side(one: Reported, other: Reported) -> bool:
    """What one review lists as two findings is two, however alike they are."""
    return one.signature in other.beside or other.signature in one.beside


def _repeats(one: str, other: str) -> bool:
    """Tell whether two claims are the same words, but for a few that one of them adds."""
    if normalised(one) == normalised(other):
        return True
    fewer, more = sorted((_words(one), _words(other)), key=len)
    return fewer <= more and len(more - fewer) <= _ADDED_WORDS * len(fewer)


def _says_no_more(claim: str, earlier: str, code: str) -> bool:
    if normalised(claim) == normalised(earlier):
        return True
    # Stems leave out short and common words, which as names in the code make all the difference.
    new_names = (_words(claim) - _words(earlier)) & _words(code)
    return adds_nothing(claim, to=earlier) and not new_names


def _words(text: str) -> set[str]:
    """How much of a claim is masked depends on the files that come with it."""
    return set(re.findall(r"\w+", text.replace(MASK, " ").casefold()))


def _overlap(one: ReportedPlace, other: ReportedPlace) -> bool:
    is_same_text = (one.path, one.is_removed) == (other.path, other.is_removed)
    return is_same_text and one.line <= other.end_line and other.line <= one.end_line


def _nested(one: ReportedPlace, other: ReportedPlace) -> bool:
    shorter, longer = sorted(("".join(place.quote.split()) for place in (one, other)), key=len)
    return one.path == other.path and shorter in longer


def _within(place: ReportedPlace, known: ReportedPlace) -> bool:
    further = max(known.line - place.line, 0) + max(place.end_line - known.end_line, 0)
    return _overlap(place, known) and _nested(place, known) and further <= _WIDER_LINES
