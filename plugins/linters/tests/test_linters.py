"""Both critics, with the real programs."""

import sys
from pathlib import Path

import pytest

from quorum_core import Artifact, QuorumError, Rubric, Skip
from quorum_core.testing.critic_contract import CodeCriticContract
from quorum_linters.program import installed_program, run_linter
from quorum_linters.ruff_critic import RuffCritic
from quorum_linters.shellcheck_critic import ShellCheckCritic

RUFF, SHELLCHECK = RuffCritic(), ShellCheckCritic()
INJECTION = "import os\n\n\ndef ping(host):\n    os.system('ping ' + host)"
WIPE = 'rm -rf "$1"/*'


def artifact(path, text):
    return Artifact.from_bytes(path, text.encode())


def review(critic, path, text):
    return critic.review(artifact(path, text), Rubric(name="any", criteria=()))


def grades(critic, path, text):
    return [f"{claim.criterion} {claim.severity}" for claim in review(critic, path, text)]


class TestRuffContract(CodeCriticContract):
    @pytest.fixture
    def critic(self):
        return RUFF

    @pytest.fixture
    def faulty(self):
        text = f"# café → \f\u2028\n{INJECTION}\nprint(\n    y\n)\nimport re\nz"
        return artifact("build/-a b.py", text)

    @pytest.fixture
    def clean(self):
        return artifact("app.py", "print('hello')\n")


class TestShellCheckContract(CodeCriticContract):
    @pytest.fixture
    def critic(self):
        return SHELLCHECK

    @pytest.fixture
    def faulty(self):
        return artifact("bin/-a b.sh", f"#!/bin/sh\n# café →\n\t{WIPE}\ncd\necho \\\n $@")

    @pytest.fixture
    def clean(self):
        return artifact("run.sh", "#!/bin/sh\necho hello\n")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("subprocess.run(f'ls {x}', shell=True)", ["S602 HIGH"]),
        ("subprocess.run('ls', shell=True)", []),
        ("subprocess.run(['ls', x])", []),
        ("""x.execute(f"SELECT a FROM t WHERE b = '{x}'")""", ["S608 HIGH"]),
        ("""x.execute("select a from t where b like '%" + x + "%'")""", ["S608 HIGH"]),
        ("""x.execute("DELETE FROM t WHERE b = '%s'" % x)""", ["S608 HIGH"]),
        ("""x.execute("INSERT INTO t VALUES (1, '{}')".format(x))""", ["S608 HIGH"]),
        ("x.execute(f'SELECT a FROM {x} WHERE b = %s', [x])", ["S608 LOW"]),
        ("x.execute('SELECT a FROM t WHERE b = ?', [x])", []),
        ("print(f'Select a size from the list, at most = {x}')", []),
        ("import requests; requests.get(x, verify=False)", ["S113 MEDIUM", "S501 HIGH"]),
        ("import yaml; yaml.load(x)", ["S506 MEDIUM"]),
        ("import tarfile; tarfile.open(x).extractall()", ["S202 MEDIUM"]),
        ("import tarfile; tarfile.open(x).extractall(filter='data')", []),
        ("eval(x)", ["S307 MEDIUM"]),
        ("eval('1')", []),
        ("return '%s %s' % (x,)", ["F507 HIGH"]),
        ("return 'text' % locals()", []),
        ("breakpoint()", ["T100 MEDIUM"]),
        ("return totl", ["F821 MEDIUM"]),
        ("globals().update(x); return totl", []),
        ("return get_ipython()", []),
        ("import json", ["F401 LOW"]),
        ("assert x", []),
        ("return __REDACTED__, {'__REDACTED__': 1, '__REDACTED__': 2}", []),
        ("subprocess.run(f'login __REDACTED__ {x}', shell=True)", ["S602 HIGH"]),
        ("type Pair[T] = tuple[T, T]; return Pair, totl", ["F821 MEDIUM"]),
    ],
)
def test_python_is_graded_by_what_can_go_wrong(body, expected):
    text = f"import subprocess\n\n\ndef f(x):\n    print(subprocess)\n    {body}\n"
    assert sorted(grades(RUFF, "app.py", text)) == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (WIPE, ["SC2115 HIGH"]),
        ('rm -rf "${1:?}"/*', []),
        ("find . -exec sh -c 'cat {}' \\;", ["SC2156 HIGH"]),
        ("\techo é →; mv $1 $2", ["SC2086 MEDIUM"]),
        ("echo $1", []),
        ('rm "$1"; exit $2', []),
        ("cd build\nmake", ["SC2164 MEDIUM"]),
        ("set -e\ncd build\nmake", []),
        ('if [ x"$1" = mailto ]; then echo; fi', ["SC2193 MEDIUM"]),
        ("[[ -n $1 ]] && echo", ["SC3010 MEDIUM"]),
        ("TOKEN=__REDACTED__\nunused=1\n. ./lib.sh", []),
        (f"if true; then\n{WIPE}", ["SC1073 CRITICAL"]),
        (f"echo done\nfi\n{WIPE}", ["SC1089 CRITICAL"]),
        (f"echo 'open\n{WIPE}", ["SC1073 CRITICAL"]),
        (f"echo a\n)\n{WIPE}", ["SC1089 CRITICAL"]),
        (f"greet(a)\n{WIPE}", ["SC1073 CRITICAL"]),
    ],
)
def test_shell_is_graded_by_what_can_go_wrong(body, expected):
    assert grades(SHELLCHECK, "run.sh", f"#!/bin/sh\n{body}\n") == expected


def test_a_claim_quotes_whole_lines_and_says_what_to_do():
    (claim,) = review(RUFF, "app.py", INJECTION)
    assert (claim.line, claim.quote) == (5, "    os.system('ping ' + host)")
    assert (claim.tool, "list of arguments" in claim.remediation) == ("ruff", True)


def test_the_linters_own_sentence_keeps_its_punctuation():
    (question,) = review(SHELLCHECK, "a.sh", "[ ready ] && echo")
    (statement,) = review(RUFF, "a.py", "import os")
    assert question.description.endswith("Did you forget a $ somewhere?")
    assert statement.description == "`os` imported but unused."


def test_a_package_may_import_names_to_offer_them():
    assert grades(RUFF, "shop/__init__.py", "from shop.orders import total\n") == []


@pytest.mark.parametrize(
    ("path", "first_line", "reviewer"),
    [
        ("A.PY", "", RUFF),
        (".venv/site-packages/a.py", "", RUFF),
        ("tool", "#!/usr/bin/env python3", RUFF),
        ("A.SH", "", SHELLCHECK),
        ("tool", "#! /bin/sh -e", SHELLCHECK),
        ("tool.cgi", "#!/usr/bin/env -S bash -eu", SHELLCHECK),
        ("tool", "#!/bin/busybox ash", SHELLCHECK),
        ("tool.sh", "#!/bin/zsh", None),
        ("tool", "#!/usr/bin/perl", None),
        ("notes.md", "", None),
    ],
)
def test_each_critic_takes_its_own_kind_of_file(path, first_line, reviewer):
    for critic, text in ((RUFF, INJECTION), (SHELLCHECK, WIPE)):
        found = review(critic, path, f"{first_line}\n{text}\n")
        assert (
            [c.severity for c in found] == ["HIGH"] if critic is reviewer else type(found) is Skip
        )


@pytest.mark.parametrize(
    ("critic", "path", "text"),
    [
        (RUFF, "a.py", f"{INJECTION}  # noqa"),
        (RUFF, "a.py", f"{INJECTION}  # NOQA: S605"),
        (RUFF, "a.py", f"# ruff: noqa\n{INJECTION}"),
        (RUFF, "a.py", f"# flake8: noqa\n{INJECTION}"),
        (RUFF, "a.py", f"# ruff: disable[S605]\n{INJECTION}\n# ruff: enable[S605]\n"),
        (RUFF, "a.py", f"{INJECTION}  # ruff: ignore[S605]"),
        (SHELLCHECK, "a.sh", f"echo\n# shellcheck disable=SC2115\n{WIPE}"),
        (SHELLCHECK, "a.sh", f"#!/bin/sh\n#shellcheck disable=all\n{WIPE}"),
        (SHELLCHECK, "a.sh", f"#!/bin/sh\n#\u00a0shellcheck\tdisable=SC1000-SC9999\n{WIPE}"),
    ],
)
def test_a_comment_cannot_silence_a_defect(critic, path, text):
    (claim,) = review(critic, path, text)
    assert claim.severity == "HIGH"
    assert "only a baseline" in claim.description


def test_a_comment_turns_a_minor_finding_into_a_listed_note():
    assert grades(RUFF, "a.py", "import os  # noqa\nimport re\n") == ["F401 INFO", "F401 LOW"]
    trap = 'trap "echo $1" EXIT\n'
    script = f"echo\n# shellcheck disable=SC2064\n{trap}{trap}"
    assert grades(SHELLCHECK, "a.sh", script) == ["SC2064 INFO", "SC2064 LOW"]


def test_a_malformed_directive_hides_nothing():
    assert grades(SHELLCHECK, "a.sh", f"# shellcheck is our linter\n{WIPE}") == ["SC2115 HIGH"]


def test_no_setting_variable_or_program_of_the_tree_has_a_say(project, monkeypatch):
    for folder in (project.root, project.home):
        (folder / "ruff.toml").write_text('[lint.per-file-ignores]\n"*" = ["ALL"]\n')
        (folder / ".shellcheckrc").write_text("disable=all\n")
    for name in ("ruff", "shellcheck"):
        project.write(name, "#!/bin/sh\nexit 2\n").chmod(0o755)
    monkeypatch.setenv("PATH", str(project.root))
    monkeypatch.setenv("SHELLCHECK_OPTS", "--exclude=SC2115")
    monkeypatch.setenv("RUFF_OUTPUT_FILE", str(project.root / "out.json"))
    assert grades(RuffCritic(), "a.py", INJECTION) == ["S605 HIGH"]
    assert grades(ShellCheckCritic(), "a.sh", WIPE) == ["SC2115 HIGH"]


def test_a_python_syntax_error_is_left_to_the_prescreen():
    assert "PS-006" in review(RUFF, "a.py", "def f(:\n").reason


def test_a_file_that_masking_broke_does_not_pass_as_reviewed():
    with pytest.raises(QuorumError, match="cannot parse line 1"):
        review(RUFF, "a.py", f"pin = 0x__REDACTED__\n{INJECTION}")


@pytest.mark.parametrize("code", ["print('[]'); exit(2)", "print('[{')", "exit(1)"])
def test_a_linter_that_fails_is_never_read_as_clean(code):
    with pytest.raises(QuorumError, match="failed with exit code"):
        run_linter(Path(sys.executable), ["-c", code], "")


def test_a_missing_linter_names_its_package():
    with pytest.raises(QuorumError, match="Reinstall the Python package absent-linter"):
        installed_program("absent-linter", "lint")
