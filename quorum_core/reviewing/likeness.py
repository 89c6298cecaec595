"""Whether two descriptions are about the same thing."""

import functools
import re

_FILLER = re.compile(
    "about|after|all|also|an|and|any|are|as|at|be|because|been|before|being|both|but|by|call|"
    "called|can|cannot|code|could|do|does|each|either|even|every|file|for|from|function|get|gets|"
    "gives|has|have|here|how|if|in|input|instead|into|is|it|its|just|line|lines|makes|may|method|"
    "more|never|no|non|not|of|on|once|one|only|or|other|out|over|same|should|since|so|some|still|"
    "such|than|that|the|their|them|then|there|these|they|this|those|through|to|two|under|up|use|"
    "used|user|uses|using|value|via|was|what|when|where|which|while|who|will|with|without|would"
)
# Kinds of defect that have a name. Two different names mean two different concerns.
_NAMED = {
    "sql injection": r"\bsqli\b|sql[- ]injection|inject\w* (?:\w+ )?sql|cwe-89\b",
    "shell injection": r"(?:shell|command|os)[- ]injection|inject\w* (?:\w+ ){0,2}commands?"
    r"|cwe-7[78]\b",
    "code injection": r"code[- ]injection|cwe-9[45]\b",
    "cross-site scripting": r"\bxss\b|cross-site scripting|cwe-79\b",
    "path traversal": r"(?:path|directory)[- ]traversal|zip[- ]slip|cwe-2[23]\b",
    "request forgery": r"\bssrf\b|cwe-918\b",
    "deserialisation": r"deseriali[sz]|cwe-502\b",
    "credential": r"hard-?coded (?:\w+ ){0,2}(?:secret|password|credential|key|token)"
    r"|cwe-798\b|^credentials:",
    "off by one": r"off[- ]by[- ]one",
    "race": r"\brace\b|toctou|cwe-36[27]\b",
    "resource leak": r"(?:resource|handle|descriptor|connection)s? leak|(?:never|not) closed",
    "timeout": r"(?:no|without(?: a)?|missing) time-?out",
    "division by zero": r"divi\w+ by zero|zerodivision",
    "mutable default": r"mutable default",
}


@functools.lru_cache(maxsize=20_000)
def terms(text: str) -> frozenset[str]:
    """Give the stems of the words that carry meaning."""
    words = re.findall(r"[^\W_]{2,}", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())
    return frozenset(_stem(word) for word in words if not _FILLER.fullmatch(word))


def _stem(word: str) -> str:
    return re.sub(r"(?<=...)(?:ation|ing|ion|ed|es|ly|e|s|y)$", "", word)[:6]


@functools.lru_cache(maxsize=20_000)
def named_kinds(text: str) -> frozenset[str]:
    return frozenset(kind for kind, pattern in _NAMED.items() if re.search(pattern, text.lower()))


def likeness(first: str, second: str, common: str = "") -> float:
    """Score two descriptions from 0 to 1. Words of `common`, the quoted code, prove nothing."""
    if first == second:
        return 1.0
    kinds, other_kinds = named_kinds(first), named_kinds(second)
    if kinds and other_kinds:
        return 1.0 if kinds & other_kinds else 0.0
    one, other = terms(first) - terms(common), terms(second) - terms(common)
    return len(one & other) / (len(one) * len(other)) ** 0.5 if one and other else 0.0
