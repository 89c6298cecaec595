"""The scorer, on cases small enough to work out by hand."""

import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from quorum_core import Severity, Verdict
from quorum_eval import scoring
from quorum_eval.matching import Remark, Ruling, assign, compare, match
from quorum_eval.names import neutral_name
from quorum_eval.places import Place, read_places
from quorum_eval.scoring import Expected, Observed, Spent


def at(line, description="defect", *, end=None, path="", **fields):
    places = (Place(path, line, end or line),) if line else ()
    return Remark(description=description, places=places, **fields)


def scored(labels, findings, *, expected=None, verdict=Verdict.PASS, traps=(), **observed):
    return scoring.score_artifact(
        Expected(artifact="a.py", file_type=".py", labels=labels, traps=traps, verdict=expected),
        Observed(findings=findings, verdict=verdict, **observed),
        tolerance=5,
        min_severity=Severity.LOW,
    )


def pairs(matching):
    return [(pair.label, pair.finding) for pair in matching.matches]


@pytest.mark.parametrize(
    ("location", "places"),
    [
        ("line 37-39", [("", 37, 39)]),
        ("Lines 4 – 9", [("", 4, 9)]),
        ("lines 9 to 4", [("", 4, 9)]),
        ("lines 4, 9-10 and 12", [("", 4, 4), ("", 9, 10), ("", 12, 12)]),
        ("L7-L9", [("", 7, 9)]),
        ("42", [("", 42, 42)]),
        ("line ~30 (retry 3)", [("", 30, 30)]),
        ("app.py:42", [("src/app.py", 42, 42)]),
        ("SRC\\App.py:42:7", [("src/app.py", 42, 42)]),
        ("artifacts/other.ps1:42", [("", 42, 42)]),
        ("app.py:4 vs spec.md:9", [("src/app.py", 4, 4), ("spec.md", 9, 9)]),
        ("line 4 of app.py, line 9 of spec.md.", [("src/app.py", 4, 4), ("spec.md", 9, 9)]),
        ("§5", []),
        ("Section 3.2, step 4", []),
        ("timeout: 30", []),
        ("pipeline 3", []),
        ("", []),
    ],
)
def test_sloppy_locations(location, places):
    assert read_places(location, ["src/app.py", "spec.md"]) == tuple(Place(*p) for p in places)


@pytest.mark.parametrize(
    ("line", "tolerance", "hit"),
    [(5, 5, True), (4, 5, False), (17, 5, True), (18, 5, False), (11, 0, True), (13, 0, False)],
)
def test_the_tolerance_counts_from_both_ends_of_a_range(line, tolerance, hit):
    assert len(match([at(10, end=12)], [at(line)], tolerance).matches) == hit


def test_a_greedy_choice_would_lose_a_match():
    # The first finding suits the first label best, but is the only one that reaches the second.
    labels = [at(10, "stale cache"), at(16, "cache key")]
    findings = [at(12, "stale cache"), at(6, "stale entry")]
    assert pairs(match(labels, findings, 5)) == [(labels[0], findings[1]), (labels[1], findings[0])]


def test_the_closer_description_beats_the_closer_line():
    label = at(10, "SQL injection through the name")
    near, alike = at(10, "the name is too long"), at(14, "the name allows SQL injection")
    matching = match([label], [near, alike], 5)
    assert (pairs(matching), matching.false_alarms) == ([(label, alike)], (near,))


def test_nearness_alone_is_no_match():
    label, finding = at(10, "Hardcoded API key"), at(10, "npm ci omits devDependencies")
    matching = match([label], [finding], 5)
    assert (matching.matches, matching.misses) == ((), (label,))
    assert [(pair.label, pair.finding) for pair in matching.near_misses] == [(label, finding)]


def test_a_ruling_beats_words_and_lines():
    label, near, far = at(10, "stale cache"), at(10, "stale cache"), at(90, "old prices are shown")
    matching = match([label], [near, far], 5, Ruling(reports=frozenset({(0, 1)})))
    assert (pairs(matching), matching.false_alarms) == ([(label, far)], (near,))
    assert (matching.repeats, matching.near_misses) == (frozenset(), ())


def test_the_most_severe_report_counts_and_the_others_are_sorted():
    # Findings 0 and 1 report the label, and 2 repeats 0. Of the rest, 3 and 4 are one defect.
    grades = ["LOW", "HIGH", "CRITICAL", "LOW", "MEDIUM", "LOW"]
    findings = [at(n + 1, severity=Severity(grade)) for n, grade in enumerate(grades)]
    ruling = Ruling(reports=frozenset({(0, 0), (0, 1)}), repeats=frozenset({(2, 0), (4, 3)}))
    matching = match([at(50)], findings, 5, ruling)
    assert pairs(matching) == [(at(50), findings[1])]
    repeats = [matching.false_alarms[index] for index in sorted(matching.repeats)]
    assert repeats == [findings[0], findings[2], findings[3]]


def test_a_finding_that_reports_two_labels_leaves_the_other_finding_its_own():
    labels, findings = [at(1), at(2)], [at(3), at(4)]
    matching = match(labels, findings, 5, Ruling(reports=frozenset({(0, 0), (1, 0), (0, 1)})))
    assert pairs(matching) == [(labels[0], findings[1]), (labels[1], findings[0])]


def test_one_finding_serves_one_label():
    matching = match([at(10), at(11)], [at(11)], 5)
    assert (pairs(matching), matching.misses) == ([(at(11), at(11))], (at(10),))


def test_a_label_without_a_line_matches_by_description():
    label = at(None, "Retries never stop")
    same, other = at(90, "the retries never stop on errors"), at(1, "unused import")
    assert compare(label, same).similarity == 0.816  # 2 / sqrt(2 * 3): "never" is filler
    assert pairs(match([label], [other, same], 5)) == [(label, same)]
    assert match([label], [other], 5).misses == (label,)


def test_lines_match_only_in_the_same_file_and_either_quote_will_do():
    label = at(10, "rate", path="a.py")
    both = Remark(description="rate", places=(Place("b.md", 10, 10), Place("a.py", 12, 12)))
    assert pairs(match([label], [at(10, "rate", path="b.md"), both], 5)) == [(label, both)]


def test_a_near_miss_is_listed_and_still_counts_against():
    labels = [at(10, "token never expires"), at(60, "wrong sign"), at(200, "race")]
    findings = [at(100, "the token never expires"), at(68, "other"), at(300, "typo")]
    matching = match(labels, findings, 5)
    assert [(p.label, p.line_distance) for p in matching.near_misses] == [
        (labels[0], 90),
        (labels[1], 8),
    ]
    assert (len(matching.misses), len(matching.false_alarms)) == (3, 3)


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(st.dictionaries(st.tuples(st.integers(0, 3), st.integers(0, 3)), st.integers(0, 9)))
def test_the_assignment_is_the_best_of_all(costs):
    def merit(cells):
        return len(cells), -sum(costs[cell] for cell in cells)

    best = max(
        merit([cell for cell in enumerate(columns) if cell in costs])
        for columns in itertools.permutations(range(4))
    )
    chosen = assign(costs)
    assert len(set(chosen.values())) == len(chosen)
    assert merit(chosen.items()) == best


@pytest.mark.parametrize(
    ("hits", "total", "low", "high"),
    [(8, 10, 0.4902, 0.9433), (0, 10, 0.0, 0.2775), (1, 1, 0.2065, 1.0)],
)
def test_wilson_intervals(hits, total, low, high):
    rate = scoring.wilson(hits, total)
    assert (rate.low, rate.high) == pytest.approx((low, high), abs=1e-4)


def test_a_whole_small_evaluation():
    defective = scored(
        (at(10, critic="security"), at(30, critic="security"), at(50, critic="correctness")),
        (at(11, critic="security"), at(29, critic="correctness"), at(90, critic="security")),
        expected=Verdict.REVISE,
        verdict=Verdict.REVISE,
        rejected_by=("security",),
        usage=Spent(input_tokens=10, output_tokens=1, cost_usd=0.25),
    )
    clean = scored(
        (),
        (at(7, critic="security"),),
        traps=(at(5, "a constant"),),
        expected=Verdict.PASS,
        verdict=Verdict.REVISE,
        usage=Spent(input_tokens=20, output_tokens=2, cost_usd=0.5),
    )
    overall = scoring.score_group([defective, clean])
    assert (overall.precision.value, overall.recall.value) == (2 / 4, 2 / 3)
    assert overall.f1.value == pytest.approx(4 / 7)
    # 2 of 5 is 0.1176 to 0.7693, and each bound J becomes 2J / (1 + J).
    assert (overall.f1.low, overall.f1.high) == pytest.approx((0.2105, 0.8696), abs=1e-4)
    assert (overall.false_alarms_on_clean, overall.clean_artifacts_blocked) == (1, 1)
    assert (overall.blocking_agreement.value, overall.rejected_quotes) == (1 / 2, 1)
    assert overall.usage == Spent(input_tokens=30, output_tokens=3, cost_usd=0.75)
    assert [a.trap for a in (*defective.false_alarms, *clean.false_alarms)] == [None, "a constant"]
    critics = scoring.by_critic([defective, clean])
    assert {name: (s.precision.value, s.recall.value) for name, s in critics.items()} == {
        "security": (1 / 3, 2 / 2),
        "correctness": (1 / 1, 0 / 1),
    }


def test_a_critic_that_no_label_names_has_no_f1():
    critics = scoring.by_critic([scored((at(1, critic="security"),), (at(1, critic="ruff"),))])
    assert (critics["ruff"].precision.value, critics["ruff"].f1.value) == (1, None)


def test_what_is_below_the_severity_is_left_out_on_both_sides():
    result = scored((at(10, severity=Severity.INFO),), (at(50, severity=Severity.INFO),))
    assert (result.misses, result.false_alarms, result.clean) == ((), (), False)


def test_nothing_to_count_is_no_perfect_score_and_an_unknown_cost_is_not_zero():
    overall = scoring.score_group([scored((), ()), scored((), (), usage=Spent(cost_usd=None))])
    assert [rate.value for rate in (overall.precision, overall.recall, overall.f1)] == [None] * 3
    assert overall.usage.cost_usd is None


@pytest.mark.parametrize(
    ("path", "shown"),
    [
        ("bad/sql_injection.py", "file.py"),
        ("login.vulnerable.PY", "file.PY"),
        ("bad/Dockerfile", "Dockerfile"),
        ("Dockerfile.runs-as-root", "Dockerfile"),
        ("dockerfile_bug.py", "file.py"),
        ("bad/tsconfig.json", "tsconfig.json"),
        ("test_race.py", "test_file.py"),
        ("wrong.d.ts", "file.d.ts"),
        ("bad/.github/workflows/injection.yml", ".github/workflows/file.yml"),
        ("unquoted", "file"),
    ],
)
def test_a_neutral_name_keeps_only_the_kind_of_file(path, shown):
    assert neutral_name(path, path).partition("/")[2] == shown
