"""`quorum prescreen`, as a process."""

import os
import subprocess
import sys

import pytest

PASSWORD = "Zq7!made-up-Vb29x"  # quorum: ignore[PS-002]
NESTED_MAP = """
import os
from quorum_core.screen.parallel import map_on_all_cores

def pids(_):
    return {os.getpid(), *map_on_all_cores(lambda _: os.getpid(), range(16))}

found = map_on_all_cores(pids, range(40))
print(all(len(p) == 1 for p in found), os.getpid() in set().union(*found))
"""


def hits(done):
    return [
        (artifact["path"], rule["id"], hit["line"])
        for artifact in done.json["artifacts"]
        for rule in artifact["prescreen"]
        for hit in rule["hits"]
    ]


@pytest.mark.parametrize("output_format", ["text", "markdown", "json"])
def test_a_credential_blocks_and_is_not_shown(project, output_format):
    project.write("a.py", f'x = 1\npassword = "{PASSWORD}"  # TODO: move\n')
    done = project.quorum("prescreen", "a.py", "--format", output_format)
    assert done.exit_code == 2
    assert "A TODO marker" in done.stdout
    assert PASSWORD not in done.stdout + done.stderr


def test_advice_ignores_and_templates_pass_and_are_all_shown(project):
    project.write("a.py", f'password = "{PASSWORD}"  # quorum: ignore[PS-002]\n# TODO: x\n')
    project.write("fixtures/bad.json", "{")
    project.write("chart.yaml", "{% if a %}\nb: 1\n{% endif %}\n")
    project.write("quorum.yaml", "prescreen_ignore: {'fixtures/**': [PS-004]}\n")
    done = project.quorum("prescreen", ".")
    assert done.exit_code == 0
    assert done.stdout.splitlines() == [
        "  a.py:2: PS-008 A TODO marker: the work may be unfinished.",
        "  chart.yaml: PS-005 skipped (a template, which cannot be parsed until it is rendered)",
        "✅ Pre-screen: 1 hit in 4 files; 2 ignored; nothing blocking.",
    ]


def test_a_folder_that_is_shared_among_cores_keeps_each_hit_with_its_file(project):
    for number in range(40):
        project.write(f"m{number:02}.py", "\n" * number + "return\n")
    done = project.quorum("prescreen", ".", "--format", "json")
    assert hits(done) == [(f"m{number:02}.py", "PS-006", number + 1) for number in range(40)]


def test_a_large_module_gives_its_first_error(project):
    half = "x = (((a)))\n" * 20_000
    project.write("a.py", f"{half}break\n{half}return\n")
    done = project.quorum("prescreen", "a.py", "--format", "json")
    assert (done.exit_code, hits(done)) == (2, [("a.py", "PS-006", 20_001)])


@pytest.mark.parametrize(
    ("name", "start", "repeated", "count", "exit_code", "words"),
    [
        (
            "a.py",
            "x = [",
            "(),",
            900_000,
            3,
            "PS-006 skipped (too much code to check: over 1,000,000",
        ),
        ("a.txt", "", "x/home/a ", 30_001, 0, "PS-001 skipped (over 30,000 places to look at)"),
    ],
)
def test_a_rule_at_its_limit_says_so(project, name, start, repeated, count, exit_code, words):
    project.write(name, start + repeated * count + "]")
    done = project.quorum("prescreen", name)
    assert done.exit_code == exit_code
    assert f"{name}: {words}" in done.stdout
    assert f"skipped on {name}" in done.stderr


@pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="needs Linux and two cores"
)
def test_work_leaves_the_process_and_a_worker_forks_no_more():
    done = subprocess.run([sys.executable, "-c", NESTED_MAP], capture_output=True, text=True)
    assert done.stdout == "True False\n", done.stderr
