"""PS-004, PS-005 and PS-006, whose hits block a change."""

import sys

import pytest
from prescreen.helpers import check, lines

from quorum_core import Skip

JSON, YAML, PYTHON = "PS-004", "PS-005", "PS-006"
COMMENTED = '{\n  /* a\n  b */ "url": "http://a/*,]", // c\n  "list": [1, /**/ ],\n}\n'


@pytest.mark.parametrize(
    ("rule", "path", "text"),
    [
        (JSON, "a.json", '{"a": {"k": 1}, "b": {"k": "NaN"}, "n": ' + "9" * 5000 + "}"),
        (JSON, "a.json", '{"//": "one", "//": "two"}'),
        (JSON, "a.JSON", '{"a": "é"}'.encode("utf-16")),
        (JSON, "a.jsonl", '{"a": 1}\r\n\r\n{"a": "\u2028"}\r\n'),
        (JSON, "a.jsonl", ""),
        (JSON, "a.jsonc", "// nothing yet\n"),
        *(
            (JSON, path, COMMENTED)
            for path in (
                *("a.jsonc", "web/tsconfig.build.json", ".vscode/settings.json", ".eslintrc.json"),
                *(".devcontainer/devcontainer.json", "appsettings.Development.json", "deno.json"),
            )
        ),
        (YAML, "a.yaml", ""),
        (YAML, "a.yaml", "ports: [8080:80, http://a/b?c]\n"),
        (YAML, "a.yaml", "a: &a {x: 1}\nb: &b {y: 1}\nc:\n  <<: *a\n  <<: *b\n  x: 2\n"),
        (YAML, "a.yaml", '1: a\n"1": b\n? [k]\n: a\nk: k\n'),
        (YAML, "a.yaml", "a: 1\n---\na: 2\n"),
        (YAML, "a.yaml", 'a: "\\ud83d\\ude00 \\/"\n'),
        (YAML, "a.yaml", "a: !!python/object/apply:os.getcwd []\n"),
        (YAML, "a.yaml", '{\n\t"a": [1,\t2]\n}\n'),
        (YAML, "meta.yaml", "script: a.sh  # [unix]\nscript: a.bat  # [win]\n"),
        (PYTHON, "a.py", "# coding: latin-1\nx = 'é'\n".encode("latin-1")),
        (PYTHON, "a.pyi", "def f(a: int = ...) -> None: ...\nfrom __future__ import annotations\n"),
        (PYTHON, "a.py", "raise SystemExit('this is never run')"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_valid(rule, path, text):
    assert check(rule, path, text) == []


@pytest.mark.parametrize(
    ("rule", "path", "text", "line", "words"),
    [
        (JSON, "a.json", "", 1, "expecting value"),
        (JSON, "a.json", '{\n"a": [1,]\n}', 2, "trailing comma"),
        (JSON, "package.json", COMMENTED, 2, "comments"),
        (JSON, "a.json", '{"a": {"a": 1},\n"b": "\\"a\\":",\n"\\u0061": 2}', 3, "twice"),
        (JSON, "a.json", '["NaN",\n-Infinity]', 2, "Infinity"),
        (JSON, "a.json", '{{"a": 1}}', 1, "property name"),
        (JSON, "a.json", '{"a": "{{ x }}"\n"b": 1}', 2, "delimiter"),
        (JSON, "a.json", '{"a": 1}\n}\n', 2, "extra data"),
        (JSON, "a.jsonl", '{"a": 1}\n{"a": \n{"a": 1}\n', 2, "expecting value"),
        (JSON, "tsconfig.json", '{/* a\nb */\n"a": 1 "b": 2}', 3, "delimiter"),
        (JSON, "tsconfig.json", "{}\n/* open", 2, "Invalid JSON"),
        (JSON, "tsconfig.json", "[,]", 1, "Invalid JSON"),
        (YAML, "a.yaml", "a:\n  b: 1\n  c: [b]\n  'b': 2\n", 4, "twice"),
        (YAML, "a.yaml", "a: &x 1\n---\nb: *x\n", 3, "alias"),
        (YAML, "a.yaml", "a: 1\nb: \x1b\n", 2, "control character"),
        (YAML, "a.yaml", "a: [80:80]\nb: c: d\n", 2, "not allowed"),
        (YAML, "ci.yml", "if: ${{ a }}\nrun: echo ${{ b }}: c\n", 2, "not allowed"),
        (YAML, "play.yml", '- a: "{{ x }}"\n   b: "{{ y }}"\n', 2, "Invalid YAML"),
        (YAML, "a.yml", "text: |\n  {{ greeting }}\ntext: 2\n", 3, "twice"),
        (PYTHON, "a.py", "x = 1\n\f\ndef f(:\n", 3, "Invalid Python"),
        (PYTHON, "a.py", "x = 1\r\nif x:\r\npass\r\n", 3, "indented block"),
        (PYTHON, "a.py", "def f(hidden, hidden): pass", 1, "duplicate argument in"),
        (PYTHON, "a.py", "x = 1".encode("utf-16"), 1, "UTF-16"),
        (PYTHON, "a.py", "x = 1\n# café".encode("cp1252"), 2, "not UTF-8"),
        (PYTHON, "a.py", "type A[T] = list[T]\n\nx = = 1\n", 3, "invalid syntax"),
        (PYTHON, "a.py", 'x = f"{a b}"\n', 1, "Invalid Python"),
        (PYTHON, "a.py", 'x = f"{a"\n', 1, "Invalid Python"),
        (PYTHON, "a.py", "x = {{1: 2}\n", 1, "never closed"),
        (PYTHON, "a.pyi", "def f(a: int -> None: ...\n", 1, "Invalid Python"),
        (PYTHON, "bin/tool", "#!/usr/bin/env python3\nbreak\n", 2, "'break' outside loop"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_invalid(rule, path, text, line, words):
    [hit] = check(rule, path, text)
    assert hit.line == line
    assert words in hit.message


@pytest.mark.parametrize(
    ("rule", "path", "text", "reason"),
    [
        (JSON, "a.json", '{"port": {{ port }}}', "template"),
        (JSON, "a.json", '{"port": ${PORT}}', "template"),
        (JSON, "a.json", '{"a": 1<% if (b) { %>, "b": 2<% } %>}', "template"),
        (JSON, "a.json", '{"a": "{{ get "b" }}"}', "template"),
        (JSON, "a.json", '{"a": 1}\n{"a": 2}\n', "JSON Lines"),
        (JSON, "a.json5", "{a: 1}", "not a JSON file"),
        (YAML, "a.yaml", "{% for h in hosts %}\n- {{ h }}\n{% endfor %}\n", "template"),
        (YAML, "a.yaml", "image: {{ .Values.name }}:{{ .Values.tag }}\n", "template"),
        (YAML, "database.yml", "pool: <%= big ? 9 : 5 %>\n", "template"),
        (YAML, "application.yml", "version: @project.version@\n", "template"),
        (PYTHON, "a.py", "{% if cli %}\nimport click\n{% endif %}\n", "template"),
        (PYTHON, "a.py", "from {{ cookiecutter.name }} import x\n", "template"),
        (PYTHON, "a.py", "# %%\n%matplotlib inline\n", "notebook"),
        (PYTHON, "tool", "#!/bin/sh\nexec python x\n", "not a Python file"),
    ],
)
def test_skipped(rule, path, text, reason):
    assert reason in check(rule, path, text).reason


@pytest.mark.parametrize(
    ("version", "text"),
    [
        ((3, 12), "class A[\n  T: (int, str),  # ]\n  *Ts, **P\n](B[T]):\n  def f[U](self): ...\n"),
        ((3, 12), 'x = f"{d["a"]!r:>{w["b"]}} {"\\n".join(y)} {{" "z"\n'),
        ((3, 12), 'x = f"{\n  a,  # it\'s "b"\n} {n=} {(i for i in j)} {k != 1}"\n'),
        ((3, 13), "def f[T = int](a: T): ...\n"),
        ((3, 14), 'x = t"{a} and {b}"\n'),
        ((3, 14), "try:\n  pass\nexcept OSError, a.Error:\n  pass\n"),
        ((3, 15), "lazy import json\nx = [*a for a in b]\n"),
    ],
)
def test_newer_python_is_no_error_and_hides_none(version, text):
    too_new = Skip("needs Python {}.{} or later to check".format(*version))
    assert check(PYTHON, "a.py", text) == (too_new if sys.version_info < version else [])
    assert lines(PYTHON, "a.py", text + "return 1\n") == [text.count("\n") + 1]


@pytest.mark.parametrize("statement", ["await g()", "from a import *", "break", "nonlocal x"])
def test_what_only_the_compiler_refuses_is_found_beside_newer_syntax(statement):
    assert lines(PYTHON, "a.py", f"type A = int\ndef f():\n    {statement}\n") == [3]


@pytest.mark.skipif(sys.version_info >= (3, 14), reason="it compiles there")
def test_the_except_of_python_2_is_not_taken_for_newer_syntax():
    assert lines(PYTHON, "a.py", "try:\n  pass\nexcept ValueError, e:\n  pass\n") == [3]
