"""Files that make some rule work as hard as it can, at any size."""

import base64
import hashlib

_KEY_HEADER = "-----BEGIN RSA " + "PRIVATE KEY-----"

# A start, what repeats, and an end. ¤ is a counter and § 36 characters that look random.
FILES = {
    "base64.txt": ("", "§", ""),
    "line-ends.txt": ("TODO: a\n", "\n", "quorum: ignore[PS-008]"),
    "mixed-ends.txt": ("", " \r\n", "\n"),
    "wide.txt": ("", "😀 \n", ""),
    "advice.txt": ("", "/home/anna a¤@gmail.com # TODO: +49 30 901820 \n", ""),
    "near-misses.txt": ("", "a@b.cc( XXX x/home/a AB1234567890123456 000-00-0000 ", ""),
    "ignores.txt": ("", "# TODO: quorum: ignore[PS-008]\n", ""),
    "tokens.txt": ("", "ghp_§" + " " * 50 + "\n", ""),
    "passwords.env": ("", "A¤_PASSWORD=§" + " " * 30 + "\n", ""),
    "names.txt": ("", "pass", ""),
    "bindings.txt": ("", "password=", ""),
    "long-values.txt": ("", "secret='" + "pwd=a" * 50 + "\n", ""),
    "prefixes.txt": ("", "eyJ-sk-", ""),
    "urls.txt": ("", "://a:", "@"),
    "commands.sh": ("", "curl mysql -a docker login ", "-u a:b"),
    "cookies.txt": ("", "cookie: a=b; ", ""),
    "key-headers.txt": ("", _KEY_HEADER + " " * 190 + "\n", ""),
    "key-lines.txt": (_KEY_HEADER, "\n§", ""),
    "brackets.md": ("", "[", "](#top)"),
    "links.md": ("", "[a](#b) some words here\n", ""),
    "headings.md": ("[a](#b)\n", "# a\n", ""),
    "list.md": ("[a](#b)\n", "- a\n", ""),
    "nested.md": ("[a](#b)\n", "- ", "a"),
    "entities.md": ("[a](#b)\n", "&a\\\\", ""),
    "html.md": ("<div>\n", "<h1 id=a>words and more words\n", ""),
    "deep.json": ("", "[", ""),
    "objects.json": ("[", "{},", '{"a":1,"a":2}]'),
    "keys.json": ("{", '"¤":0,', '"a":NaN}'),
    "comments.jsonc": ("[", "[1,]/**/,", "]"),
    "records.jsonl": ("", "1\n", ""),
    "records.json": ("", "{}\n", ""),
    "deep.yaml": ("", "- ", "a"),
    "flow.yaml": ("[" * 190, "a,", "]" * 190),
    "keys.yaml": ("", "¤: 1\n", "a: ["),
    "merges.yaml": ("a: &a {x: 1}\n", "a¤: &a {<<: [*a, *a]}\n", ""),
    "statements.py": ("", "a\n", ""),
    "calls.py": ("", "f(a,b=[1,2])\n", "("),
    "functions.py": ("", "def f(a): return lambda: [b for b in a]\n", ""),
    "one-class.py": ("class A:\n", "    def f(self):\n        return self.some_value\n", ""),
    "chain.py": ("x = ", "1+", "1"),
    "negations.py": ("x = [", "-a*b|c<d&e/f%g^h,", "]"),
    "arguments.py": ("f(", "argument_with_a_long_name_¤=1,", ")"),
    "fields.py": ("x = f'", "{a}", "'"),
    "newer.py": ("type A = int\n", "x = f'{a}{b}'\n", ""),
}
# A rule works longest on a file that stays just within its limit. These repeat so often.
_WITHIN_LIMIT = {
    "tokens.txt": 29_000,
    "passwords.env": 14_500,
    "key-lines.txt": 22_000,
    "headings.md": 199_000,
    "nested.md": 490_000,
    "records.jsonl": 599_000,
}
FILES |= {f"most-{name}": FILES[name] for name in _WITHIN_LIMIT}


def content(name, size):
    if not name.startswith("most-"):
        return _filled(name, size)
    name = name.removeprefix("most-")
    data = _filled(name, size, _WITHIN_LIMIT[name])
    return data + b'\n"' + b"a " * ((size - len(data) - 3) // 2) + b'"'


def _filled(name, size, most=10**9):
    start, repeated, end = FILES[name]
    room, pieces = size - len(start) - len(end), []
    if "¤" not in repeated and "§" not in repeated:
        return (start + repeated * min(most, room // len(repeated.encode())) + end).encode()
    for number in range(most):
        piece = repeated.replace("¤", str(number))
        if "§" in piece:
            noise = base64.b64encode(hashlib.sha256(b"%d" % number).digest(), b"aZ")
            piece = piece.replace("§", noise[:36].decode())
        if (room := room - len(piece)) < 0:
            break
        pieces.append(piece)
    return "".join([start, *pieces, end]).encode()
