import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from prescreen import made_up
from prescreen.helpers import SCREENER, artifact, check

from quorum_core import Hit, QuorumError, RuleSpec, hookimpl
from quorum_core.config.keys import MASK
from quorum_core.config.settings import Settings
from quorum_core.registry import Registry
from quorum_core.screen.masking import Masking
from quorum_core.screen.screener import Screener

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=100)
PASSWORD = "Zq7!made-up-Vb29x"  # quorum: ignore[PS-002]
LINE = f'password = "{PASSWORD}"'


@seeded
@given(st.text('ab1 \n\r\f"+é😀', min_size=1, max_size=200), st.data())
def test_any_spans_leave_every_line_in_place(text, data):
    offsets = st.integers(0, len(text))
    spans = data.draw(st.lists(st.tuples(offsets, offsets).map(sorted).map(tuple), max_size=40))
    before, after = text.split("\n"), Masking(text, spans).text.split("\n")
    assert len(before) == len(after)
    assert all(old == new or MASK in new for old, new in zip(before, after, strict=True))


@seeded
@given(
    st.integers(), st.sampled_from([1, 20, 200]), st.sampled_from(["abc", "aé😀9", made_up.ALNUM])
)
def test_a_value_is_masked_wherever_it_stands(seed, count, alphabet):
    rng = random.Random(seed)
    values = [made_up.characters(rng, alphabet, rng.randint(6, 24)) for _ in range(count)]
    head = " ".join(values)
    spans = [(head.index(value), head.index(value) + len(value)) for value in values]
    masking = Masking(head + "".join("." * rng.randint(0, 8) + v for v in values), spans)
    assert not [value for value in values if value in masking.text]
    assert {masking.scrub(f"<{value}>") for value in values} == {f"<{MASK}>"}
    assert masking.scrub(values[0][:5]) == values[0][:5]


@seeded
@given(st.integers(), st.integers(1, 60), st.sampled_from(["\n", "\r\n"]))
def test_no_detected_value_leaks_and_no_line_moves(seed, count, line_end):
    samples = made_up.secrets(seed, count)
    text = "".join(f"{s.text}line {n} é: {s.secret}\n" for n, s in enumerate(samples))
    detected = [text[slice(*hit.secret)] for hit in check("PS-002", "a.txt", text)]
    screened = SCREENER.screen(artifact("a.txt", text.replace("\n", line_end)))
    loose = SCREENER.mask_text(text.replace("\n", line_end))
    shown = screened.masked.text + repr(screened) + screened.masked.data.decode() + loose
    assert not [value for value in detected if len(value) >= 6 and value in shown]
    assert loose == screened.masked.text.replace("\n", line_end)
    for old, new in zip(text.split("\n"), screened.masked.text.split("\n"), strict=True):
        assert old[:5] == new[:5] or not old.startswith("line ")


def screener_with(check, **options):
    class Plugin:
        @hookimpl
        def quorum_prescreen_rules(self):
            return [RuleSpec("X-1", type("Rule", (), {"check": staticmethod(check)}))]

    return Screener(Registry([Plugin()]), Settings(**options))


def result(screened, rule):
    return next(result for result in screened.rules if result.id == rule)


def test_another_rules_message_is_masked_beyond_the_listed_hits():
    screener = screener_with(lambda file: [Hit(1, file.text)] * 1001)
    screened = screener.screen(artifact("a.py", LINE))
    assert {hit.message for hit in screened.hits["X-1"]} == {f'password = "{MASK}"'}
    assert (len(result(screened, "X-1").hits), result(screened, "X-1").omitted) == (1000, 1)


def test_a_crash_is_masked_and_the_other_rules_go_on():
    screened = screener_with(lambda file: int(file.text)).screen(artifact("a.py", LINE))
    assert result(screened, "X-1").crashed
    assert result(screened, "PS-002").status == "FAIL"
    assert PASSWORD not in repr(screened)


@pytest.mark.parametrize("hit", [Hit(0, "a"), Hit(1, None), Hit(1, "a", secret=(2, 99)), "text"])
def test_a_malformed_hit_counts_as_a_crash(hit):
    assert result(screener_with(lambda _: [hit]).screen(artifact("a", "abc")), "X-1").crashed


def test_a_plugins_secret_is_masked_in_loose_text_too():
    screener = screener_with(lambda _: [Hit(1, "Ours.", secret=(0, 7))])
    assert screener.mask_text("badge-7 and badge-7") == f"{MASK} and {MASK}"


@pytest.mark.parametrize(
    ("comment", "added", "options", "status", "ignored"),
    [
        ("# quorum: ignore[PS-002]", (), {}, "PASS", 1),
        ("<!-- QUORUM:ignore[ps-008, ps-002] -->", (), {}, "PASS", 1),
        ("# quorum: ignore[PS-008]", (), {}, "FAIL", 0),
        ("quorum: ignore[PS-002]", (), {}, "FAIL", 0),
        ("# quorum: ignore[PS-002]", (1,), {}, "FAIL", 0),
        ("", (), {"prescreen_ignore": {"*.txt": ("ps-002",)}}, "PASS", 1),
        ("", (), {"disabled_rules": ("PS-002",)}, "SKIP", 0),
    ],
)
def test_a_silenced_credential_is_still_masked(comment, added, options, status, ignored):
    screener = Screener(Registry(), Settings(**options))
    screened = screener.screen(artifact("a.txt", f"{LINE} {comment}"), added)
    credentials = result(screened, "PS-002")
    assert (credentials.status, credentials.ignored) == (status, ignored)
    assert credentials.unhonoured == added
    assert screened.masked.text == f'password = "{MASK}" {comment}'
    assert screened.secrets == {1: f"{LINE} {comment}"}


def test_an_unknown_rule_in_the_settings_is_refused():
    with pytest.raises(QuorumError, match="no rule PS-011"):
        Screener(Registry(), Settings(disabled_rules=("PS-011",)))
