"""Huge and pathological files. How long they take is for tests/benchmarks to say."""

import base64
import random
import sys

import pytest
from prescreen import made_up, worst_files
from prescreen.helpers import SCREENER, artifact, check, lines

from quorum_core import QuorumError, Skip

TOO_OLD = sys.version_info < (3, 15)
DOUBLING = "a0: &a0 {x: 1}\n" + "".join(
    f"a{n}: &a{n} {{<<: [*a{n - 1}, *a{n - 1}]}}\n" for n in range(1, 200)
)
PATHOLOGICAL = {
    "base64.txt": base64.urlsafe_b64encode(random.Random(1).randbytes(750_000)),
    "brackets.md": "[" * 100_000 + "](#top)",
    "images.md": "![" * 50_000 + "](#top)",
    "deep.json": "[" * 2000 + "]" * 2000,
    "deep.yaml": "[" * 2000 + "]" * 2000,
    "block.yaml": "- " * 2000 + "a",
    "merges.yaml": DOUBLING,
    "chain.py": "x = " + "1+" * 50_000 + "1",
    "names.txt": "pass" * 250_000,
    "prefixes.txt": "eyJ-sk-" * 100_000,
    "blanks.txt": ("password:" + " " * 280 + "???????\n") * 300,
    # Found by fuzzing: each further digit doubled the time.
    "digits.go": "dm" + "3" * 60 + 'inPasswd := "changeme"',
    "urls.txt": "://a:" * 100_000,
}
FILLER = "".join(f"def f{n}(a):\n    return a\n\n\n" for n in range(5000))


@pytest.mark.parametrize("name", PATHOLOGICAL)
def test_pathological_text_is_neither_a_crash_nor_a_hit(name):
    results = SCREENER.screen(artifact(name, PATHOLOGICAL[name])).rules
    assert [result for result in results if result.crashed or result.hits] == []


@pytest.mark.parametrize(
    "statement",
    [
        's = """\n' + "not code (\n" * 70_000 + '"""\n',
        "x = [\n" + "name_of_a_value,\n" * 40_000 + "]\n",
        "@decorator_with_a_long_name\n" * 10_000 + "def g(): pass\n",
    ],
    ids=["string", "list", "decorators"],
)
def test_a_very_long_statement_compiles(statement):
    assert check("PS-006", "a.py", statement + "y = 1\n") == []


@pytest.mark.parametrize("fault", ["return 1", "x = (", "from __future__ import annotations"])
def test_an_error_deep_in_a_large_module_has_its_line(fault):
    assert lines("PS-006", "a.py", f"{FILLER}{fault}\n{FILLER}") == [20_001]


@pytest.mark.parametrize(
    "head",
    ['"""\n' + "Words.\n" * 1000 + '"""\n', "# A licence.\n" * 1000 + 'r"""Words."""\n'],
    ids=["docstring", "comments"],
)
def test_future_imports_may_follow_a_long_head(head):
    """Found by fuzzing."""
    futures = "from __future__ import annotations\nfrom __future__ import division\n"
    assert check("PS-006", "a.py", head + futures + FILLER) == []


def test_a_message_names_lines_of_the_file():
    [hit] = check("PS-006", "a.py", f"{FILLER}if x:\npass\n")
    assert (hit.line, hit.message[-14:]) == (20_002, "on line 20001.")


def test_newer_syntax_deep_in_a_large_module_is_no_error():
    outcome = check("PS-006", "a.py", f"{FILLER}lazy import json\n{FILLER}")
    assert outcome == (Skip("needs Python 3.15 or later to check") if TOO_OLD else [])


def test_a_crowded_statement_is_still_parsed():
    crowd = "x = [\n" + " lambda: 1,\n" * 20_000
    assert check("PS-006", "a.py", crowd + "]\n") == []
    assert lines("PS-006", "a.py", crowd + " 1 1]\n") == [20_002]


@pytest.mark.parametrize("name", worst_files.FILES)
def test_the_benchmarks_worst_files_crash_no_rule(name):
    results = SCREENER.screen(artifact(name, worst_files.content(name, 5000))).rules
    assert [result for result in results if result.crashed] == []


def test_a_limit_is_no_pass_but_hides_no_hit():
    near_misses = "x/home/a " * 30_001
    with pytest.raises(QuorumError, match="over 30,000 places"):
        check("PS-001", "a.txt", near_misses)
    assert lines("PS-001", "a.txt", "cd /home/anna\n" + near_misses) == [1]


def test_hard_breaks_do_not_count_toward_that_limit():
    assert lines("PS-009", "a.md", "a  \n" * 30_001 + "b \n") == [30_002]


def test_thousands_of_secrets_are_all_masked():
    rng = random.Random(2)
    tokens = [made_up.token(rng, "github") for _ in range(3000)]
    text = "".join(f"use {token} as x{token}\n" for token in tokens)
    assert SCREENER.mask_text(text) == "use __REDACTED__ as x__REDACTED__\n" * 3000


def test_too_many_places_to_look_at_fails_closed():
    with pytest.raises(QuorumError, match=r"Nothing was sent.*too many places"):
        SCREENER.mask_text("bearer " * 90_001)


def test_a_log_of_token_counts_is_not_near_that_limit():
    assert (
        check("PS-002", "a.jsonl", '{"key":"abcdefg","tokens":12,"author":"someone"}\n' * 130_000)
        == []
    )
