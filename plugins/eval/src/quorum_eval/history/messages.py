"""What a commit's message says about other commits."""

import re

_HASH = r"[0-9a-f]{7,64}\b"
_REFERENCE = (
    rf"(?:(?:the )?(?:commit|pr|mr|pull request|merge request):? )?[`(]?"
    rf"(?:\S{{1,200}}/commit/)?(?<![\w#!-])"
    rf"(?P<reference>{_HASH}|(?:[#!]|(?<=pr )|(?<=request ))\d{{1,9}}\b)"
)
_DEFECT = r"(?:regression|bug|crash|fault|failure|error|issue|problem|leak|race|typo|breakage)s?"
# A full stop inside a word, as in a file's name, ends no sentence.
_SAME_SENTENCE = r"(?:[^.;]|\.\S){0,80}?"
_REVERT = re.compile(
    rf"\b(?:reverts|revert:?) (?:[\w.-]+/[\w.-]+(?P<own>#\d{{1,9}})|{_REFERENCE})",
    re.IGNORECASE,
)
# These blame a commit whatever the subject says.
_BLAME = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\b(?:fixes:|fixes commit) (?P<reference>{_HASH})",
        rf"\b(?:regressions?|regressed|broken|broke)[ -](?:in|by|from|since|with):? {_REFERENCE}",
        rf"{_REFERENCE}[`)]? (?:broke|regressed|(?:introduced|caused) (?:an? |the )?{_DEFECT})\b",
        rf"\b{_DEFECT}\b{_SAME_SENTENCE}\b(?:introduced|caused) (?:in|by|with) {_REFERENCE}",
    )
)
# Only in a fix: elsewhere, "Introduced in #12" is as likely to be about a feature.
_BLAME_IN_A_FIX = re.compile(
    rf"(?:\bcaused|(?:[.(:] ?|\b(?:this|it) was )introduced)[ -](?:in|by|with):? {_REFERENCE}",
    re.IGNORECASE,
)
_FIX = re.compile(
    r"\b(?:(?:hot|bug)?fix(?:e[sd]|ing)?|bugs?|regress\w*|revert\w*|crash\w*|broken?|repair\w*)\b",
    re.IGNORECASE,
)
_DENIAL = re.compile(r"(?:\b(?:no|not|never|without)|n't)\** (?:(?:an?|any|new) )*$", re.IGNORECASE)
_REVERTED_SUBJECT = re.compile(r'Revert "(.+)"(?: \(#\d+\))?')
_OWN_NUMBER = re.compile(
    r"\AMerge pull request (?:'.*' \()?#(\d+)|\A.*\(#(\d+)\)$|^See merge request \S*!(\d+)$",
    re.MULTILINE,
)
_ANY_REFERENCE = re.compile(_REFERENCE, re.IGNORECASE)
_MOST_CHARACTERS = 20_000


def subject_of(message: str) -> str:
    return message.strip().partition("\n")[0].strip()


def is_fix(message: str) -> bool:
    """A merge's subject names only a branch, so its next line counts too."""
    lines = [line for line in message.splitlines() if line.strip()]
    heading = lines[:2] if message.startswith("Merge ") else lines[:1]
    return bool(_FIX.search(" ".join(heading)))


def own_number(message: str) -> str | None:
    """Return the pull request that this commit merged or squashed, as in `#12`."""
    found = _OWN_NUMBER.search(message)
    return f"#{found[found.lastindex or 0]}" if found else None


def reverted_subject(message: str) -> str | None:
    found = _REVERTED_SUBJECT.fullmatch(subject_of(message))
    return found[1] if found else None


def reverted(message: str) -> list[str]:
    """Return the hashes and pull requests that the commit says it reverts."""
    found = _affirmed(_REVERT, unwrapped(message))
    return [_normal(match["own"] or match["reference"]) for match in found]


def blamed(message: str) -> list[str]:
    """Return the hashes and pull requests that the message names as the cause of a defect."""
    patterns = (*_BLAME, _BLAME_IN_A_FIX) if is_fix(message) else _BLAME
    text = unwrapped(message)
    return [_normal(match["reference"]) for each in patterns for match in _affirmed(each, text)]


def mentioned(message: str) -> list[str]:
    """Return every hash and pull request in the message, whatever it says of them."""
    return [_normal(match["reference"]) for match in _ANY_REFERENCE.finditer(unwrapped(message))]


def _affirmed(pattern: re.Pattern[str], text: str) -> list[re.Match[str]]:
    """Leave out the likes of "not a regression from #12"."""
    return [
        match
        for match in pattern.finditer(text)
        if not _DENIAL.search(text[max(0, match.start() - 40) : match.start()])
    ]


def unwrapped(message: str) -> str:
    """Undo the wrapping of lines. A paragraph ends its sentence."""
    paragraphs = re.split(r"\n\s*\n", message[:_MOST_CHARACTERS])
    return ". ".join(" ".join(paragraph.split()).removesuffix(".") for paragraph in paragraphs)


def _normal(reference: str) -> str:
    if re.fullmatch(_HASH, reference, re.IGNORECASE):
        return reference.lower()
    return f"#{reference.lstrip('#!')}"
