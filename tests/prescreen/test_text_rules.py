"""The rules that advise: paths, personal data, markers, whitespace and empty files."""

import pytest
from prescreen.helpers import check, lines

HITS = {
    "PS-001": (
        *("cd /Users/anna/work", "dir=/home/anna", "open(r'c:\\users\\Anna B\\x')"),
        *("D:/Users/anna", "file:///home/anna/a.html", "cc -I/home/anna/include"),
        *("/mnt/c/Users/anna/x", "PATH=/bin:/home/jürgen/bin"),
    ),
    "PS-003": (
        *("to = 'anna.berg@gmail.com'", "Anna,ANNA@FIRMA.DE,3", "call (212) 867-5309"),
        *("+49 30 901820", "+33 1 99 00 12 74", 'phone: "+442079460958"', "ssn 536-90-4399"),
        *("4539 1488 0343 6467", "card_number=4539148803436467", "NL91 ABNA 0417 1643 00"),
    ),
    "PS-008": (
        *("// FIXME later", "# todo: later", "<!-- TODO -->", "- TODO write this", " * @todo: x"),
        *("x = 1  # XXX wrong", "/* HACK */", "raise Error('TODO: later')", "Owner: TODO"),
    ),
    "PS-009": ("a ", "a\t", "  "),
}
MISSES = {
    "PS-001": (
        *("/usr/bin/env /tmp/x /var/log ~/work", "/home/$USER/x /home/<name>/x /home/user/x"),
        *("C:\\Users\\Public C:\\Users\\%USERNAME%", "src/home/page.ts", "GET /Users/abc123"),
        *("/home/runner/work", "[a](/home/start)"),
    ),
    "PS-003": (
        *("a@b.shape x@w.T icon@2x.png pkg@1.2.3", "ssh deploy@build.acme-ops.io", "git@host.io:a"),
        *("noreply@github.com support@firma.de", "Copyright Anna Berg <anna@gmail.com>"),
        *("https://anna:pw@db.firma.de/", "2031-04-12 10:00:00 +0200", "x = y+1 2345 6789 12"),
        *("**Anna** <<anna@gmail.com>>", "deploy@build.firma.de:srv/app", "/a@firma.de/x"),
        *("212-555-0142 123-45-6789", "4111 1111 1111 1111", "4539 1488 0343 6468"),
        *("1712345678901234 v1.212-867-5309", "NL92 ABNA 0417 1643 00", "@@ -1,3 +12 345 @@"),
    ),
    "PS-008": (
        *("ctx := context.TODO()", "TODO = 1", "See TODO.md", "todo: list[str] = []"),
        *("Finds TODO markers.", "Write `TODO` there", "mktemp a.XXX", "Super Bowl XXX"),
    ),
    "PS-009": ("a", "\ta", "a\u00a0b"),
}


def cases(table):
    return [(rule, text) for rule, texts in table.items() for text in texts]


@pytest.mark.parametrize(("rule", "text"), cases(HITS))
def test_hit(rule, text):
    assert lines(rule, "a.txt", f"naïve\n{text}\nend\n") == [2]


@pytest.mark.parametrize(("rule", "text"), cases(MISSES))
def test_look_alike(rule, text):
    assert check(rule, "a.txt", f"naïve\n{text}\nend\n") == []


@pytest.mark.parametrize(
    ("rule", "path", "content", "expected"),
    [
        ("PS-003", "package.json", '"email": "anna@gmail.com"', []),
        ("PS-003", "app.cdx.json", '"email": "anna@gmail.com"', []),
        ("PS-009", "a.md", "a  \nb \nc   \n  \nd\t", [2, 3, 4, 5]),
        ("PS-009", "a.patch", " \n+a\r\n", []),
        ("PS-009", "a.txt", "a\nb\nc\r\nd\n".encode("utf-16"), [3]),
        ("PS-009", "a.txt", "a\rb\r", []),
        ("PS-010", "a.py", "\r\n\t".encode("utf-16"), [1]),
        ("PS-010", "a/.gitkeep", "", []),
        ("PS-010", "a/py.typed", "", []),
    ],
)
def test_the_kind_of_file_matters(rule, path, content, expected):
    assert lines(rule, path, content) == expected
