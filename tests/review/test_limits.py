"""Input at and past each limit in the manual, with memory capped, and runs that overlap."""

import json
import subprocess
import sys

import pytest

from support.reviews import use_script

capped = pytest.mark.skipif(sys.platform != "linux", reason="the cap is Linux's")


def under_cap(*arguments, megabytes=500):
    line = f'ulimit -d {megabytes * 1000}; exec quorum run "$@"'
    done = subprocess.run(["bash", "-c", line, "-", *arguments], capture_output=True, text=True)
    assert "Traceback" not in done.stderr
    return done.returncode, done.stdout + done.stderr


@capped
@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("app.py", "over the size limit of 10,000,000 bytes"),
        ("quorum.yaml", "over the limit"),
        ("quorum-baseline.json", "over the limit"),
    ],
)
def test_a_file_of_two_gigabytes_is_refused_unread(app, name, message):
    with app.write(name, "# text\n" * 2000).open("ab") as stream:
        stream.truncate(2_000_000_000)
    code, said = under_cap("app.py", "--offline")
    assert code == 1
    assert message in said


@capped
def test_a_file_at_the_limit_is_reviewed_whole(project):
    project.write("notes.txt", ("A line of ordinary prose, " * 4 + "and no more.\n") * 85_000)
    use_script(project, "print('[]')", context_tokens=1_000_000)
    code, said = under_cap("notes.txt", "-d", "quick")
    assert (code, "Quorum Verdict: PASS" in said) == (0, True)


MANY = """
found = {"severity": "LOW", "evidence_tool": "read", "evidence_result": "crc = 0xFF"}
print(json.dumps([found | {"description": f"Fault {n}."} for n in range(%d)]))
"""


@capped
@pytest.mark.parametrize(
    ("body", "exit_code", "message"),
    [
        ("for _ in range(100): print('x' * 1_000_000)", 1, "more than 16 MB"),
        ("print('[]' + ' ' * 8_000_000)", 1, "over 8,000,000 characters"),
        (MANY % 10_001, 1, "more than 10,000 findings"),
        (MANY % 10_000, 0, "PASS_WITH_NOTES"),
    ],
    ids=["100 MB", "8 MB", "10,001 findings", "10,000 findings"],
)
def test_a_huge_reply_gives_a_clear_result(app, body, exit_code, message):
    use_script(app, body)
    code, said = under_cap("app.py", "-d", "quick")
    assert code == exit_code
    assert message in " ".join(said.split())


def test_runs_at_once_keep_their_folders_and_lose_no_sighting(project):
    found = "{'severity': 'LOW', 'evidence_tool': 'read', 'description': 'The seed is wrong.'}"
    use_script(project, f"print(json.dumps([{found} | {{'evidence_result': 'crc = 0xFF'}}]))")
    names = [project.write(f"m{number}.py", "crc = 0xFF\n").name for number in range(3)]
    processes = [project.start("run", name, "--format", "json") for name in names]
    results = [json.loads(process.communicate()[0]) for process in processes]
    assert [result["artifacts"][0]["path"] for result in results] == names
    assert len({result["run_dir"] for result in results}) == 3
    memory = json.loads((project.root / ".quorum/learning/known_issues.json").read_text())
    assert [pattern["frequency"] for pattern in memory["patterns"]] == [3]
