"""PS-003: e-mail addresses, phone numbers, and identity and payment numbers."""

import re
from collections.abc import Callable, Iterator

from stdnum import iban, luhn

from quorum_core.artifact import Artifact
from quorum_core.builtin.rules.scanning import Locator, ascii_view, hits_at, line_before
from quorum_core.checks import Hit

_EMAIL = Locator(r"[\w.+-]+@(?:[A-Za-z0-9-]+\.)+[A-Za-z]{2,}\b")
_PHONE = Locator(
    r"\+[1-9]\d{0,2}(?:[ -]?\(\d{1,4}\) ?|[ -])\d{1,5}(?:[ -]?\d{2,4}){2,4}\b"
    r"|(?:\([2-9]\d\d\) ?|\b[2-9]\d\d-)[2-9]\d\d-\d{4}\b"
    r"|(?i:phone|\btel|mobile|\bcall)[\w\"']{0,8}[ :=]{1,4}[\"']?\+[1-9]\d{7,14}\b"
)
_SOCIAL_SECURITY = Locator(r"\b[0-8]\d\d-\d\d-\d{4}\b")
_CARD = Locator(
    r"\b(?:(?:4\d|5[1-5]|6[05])\d\d(?:[ -]\d{4}){3}|3[47]\d\d[ -]\d{6}[ -]\d{5})\b"
    r"|(?i:card|\bcc|\bpan)[\w\"' ]{0,10}[ :=]{1,4}[\"']?[3-6]\d{14,15}\b"
)
_IBAN = Locator(r"\b[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){3,7}(?: ?[A-Z0-9]{1,3})?\b")

_NOBODYS_DOMAIN = re.compile(
    r"(?i)(?:^|\.)(?:example|(?:my|your|some)-?(?:domain|company|org|site|host)|domain|company"
    r"|test|foo|bar|host|server|email|acme|noreply\.github|gserviceaccount|openssh|libssh"
    r"|googlegroups|hostname|evil|attacker|.)\.\w+(?:\.\w\w)?$|^lists\."
)
# A list of real endings, because `a@b.shape`, `logo@2x.png` and `unit@1.service` look the same.
_MAIL_ENDING = re.compile(
    r"com|org|net|edu|gov|mil|int|info|biz|name|dev|app|xyz|tech|email|online|cloud"
    r"|(?!js|ts|py|md|sh|rb|go|gz|so|db|cs|mm|el|hs|ps)[a-z]{2}"
)
_ROLE = re.compile(
    r"(?i)git|hg|root|admin|(?:do-?)?not?[-_]?reply|info|support|help|hello|contact|security|sales"
    r"|team|office|press|privacy|legal|abuse|billing|(?:web|post|host)master|open-?source|oss"
    r"|conduct|feedback|bugs?|dev|user(?:name)?|name|you|your.*|me|someone|test|foo|email"
    r"|.*-(?:dev|devel|list|users|sig|announce|discuss|bot)|.*team|example|password"
)
# People put their address there on purpose.
_ATTRIBUTION = re.compile(
    r"(?i)author|maintainer|copyright|\(c\)|©|contribut|credit|(?:-|written |ed )by\b"
    r"|__email__|(?:mailto:|<|&lt;)$"
)
# A call, a URL or a remote path.
_GOES_ON = re.compile(r"\(|/\w|:[\w.-]{0,80}[/~]")
_LOGIN = re.compile(r"://[^\s/]*$|\b(?:ssh|scp|sftp|rsync)\b")
_CREDIT_FILES = (
    *("authors", "contribut", "maintainers", "codeowners", ".mailmap", "licen", "notice"),
    *("changelog", "citation.cff", "code_of_conduct", "security.md", "security.txt", "pkg-info"),
    *("package.json", "composer.", "pyproject.toml", "setup.py", "setup.cfg", "cargo.toml"),
)
_BILLS_OF_MATERIALS = (".cdx.json", ".cyclonedx.json", ".spdx.json", ".spdx")
_PUBLISHED_NUMBERS = (
    *("123456789", "078051120", "378282246310005", "371449635398431", "5555555555554444"),
    *("5105105105105100", "4012888888881881", "6011111111111117", "4000056655665556"),
    *("DE89370400440532013000", "GB82WEST12345698765432", "GB29NWBK60161331926819"),
)


class PersonalData:
    """Finds e-mail addresses, and phone, US social security, card and IBAN numbers. It masks none.

    It leaves alone role addresses, example domains, credits to authors, published test numbers and
    numbers with a wrong checksum.
    """

    def check(self, artifact: Artifact) -> list[Hit]:
        name = artifact.path.rpartition("/")[2].lower()
        gives_credit = name.startswith(_CREDIT_FILES) or name.endswith(_BILLS_OF_MATERIALS)
        kinds = _KINDS[1:] if gives_credit else _KINDS
        return hits_at(artifact.text, _places(artifact.text, kinds))


_Kind = tuple[Locator, Callable[[str, int, int], bool], str]


def _places(text: str, kinds: tuple[_Kind, ...]) -> Iterator[tuple[int, str]]:
    view = ascii_view(text)
    for locator, is_real, message in kinds:
        yield from ((s, message) for s, end in locator.spans(view) if is_real(text, s, end))


def _is_email(text: str, start: int, end: int) -> bool:
    mailbox, _, domain = text[start:end].partition("@")
    if end - start > 254 or not _MAIL_ENDING.fullmatch(domain.rpartition(".")[2].lower()):
        return False
    if _ROLE.fullmatch(mailbox) or _NOBODYS_DOMAIN.search(domain):
        return False
    if _GOES_ON.match(text, end):
        return False
    before = line_before(text, start, 100)
    return not (_ATTRIBUTION.search(before) or _LOGIN.search(before))


def _digits(text: str, start: int, end: int) -> str:
    return "".join(filter(str.isdigit, text[start:end]))


def _stands_alone(text: str, start: int, end: int) -> bool:
    """Tell a number from a part of a longer one, or of a sum."""
    before, after = text[start - 1 : start], text[end : end + 2]
    goes_on = after[:1] in ("-", ".", ":") and after[1:].isalnum()
    return not (goes_on or before.isalnum() or before in ("-", ".", "/", ")"))


def _is_phone(text: str, start: int, end: int) -> bool:
    digits = _digits(text, start, end)
    stand_in = digits[-7:].startswith("555") or "234567" in digits or len(set(digits)) < 4
    labelled = text[start].isalpha()
    return (
        10 <= len(digits) <= 15 and not stand_in and (labelled or _stands_alone(text, start, end))
    )


def _is_social_security(text: str, start: int, end: int) -> bool:
    area, group, serial = text[start:end].split("-")
    issued = area not in ("000", "666") and group != "00" and serial != "0000"
    digits = area + group + serial
    real = issued and len(set(digits)) > 3 and digits not in _PUBLISHED_NUMBERS
    return real and _stands_alone(text, start, end)


def _is_card(text: str, start: int, end: int) -> bool:
    digits = _digits(text, start, end)
    real = luhn.is_valid(digits) and len(set(digits)) > 4 and digits not in _PUBLISHED_NUMBERS
    in_table = text[max(0, start - 2) : start].strip().isdigit() or _digits(text, end, end + 2)
    return real and not in_table and (text[start].isalpha() or _stands_alone(text, start, end))


def _is_iban(text: str, start: int, end: int) -> bool:
    code = text[start:end].replace(" ", "")
    return code not in _PUBLISHED_NUMBERS and iban.is_valid(code, check_country=False)


_KINDS: tuple[_Kind, ...] = (
    (_EMAIL, _is_email, "A person's e-mail address."),
    (_PHONE, _is_phone, "A phone number."),
    (_SOCIAL_SECURITY, _is_social_security, "A US social security number."),
    (_CARD, _is_card, "A payment card number."),
    (_IBAN, _is_iban, "A bank account number (IBAN)."),
)
