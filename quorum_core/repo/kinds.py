"""Which bundled rubric suits a file."""

import re
from pathlib import PurePosixPath

GENERAL_CODE = "python-code"

_EXTENSIONS = {
    GENERAL_CODE: "py pyi pyw rs go js ts jsx tsx mjs cjs mts cts vue svelte java kt kts scala "
    "groovy c h cc cpp cxx hpp cs fs m mm swift rb php pl pm lua r jl dart ex exs erl hs clj zig "
    "sql html htm css scss proto ipynb",
    "powershell-code": "ps1 psm1 psd1",
    "shell-script": "sh bash zsh ksh dash fish bat cmd mk",
    "documentation": "md txt markdown mdx rst adoc asciidoc tex org",
    "agent-config": "json yaml yml jsonc json5 toml ini cfg conf env properties xml tf tfvars hcl "
    "nix service dockerfile lock",
}
_BY_EXTENSION = {f".{e}": name for name, listed in _EXTENSIONS.items() for e in listed.split()}
_BY_NAME = {
    "dockerfile": "agent-config",
    "containerfile": "agent-config",
    "makefile": "shell-script",
    "justfile": "shell-script",
    "jenkinsfile": GENERAL_CODE,
    "gemfile": GENERAL_CODE,
    "rakefile": GENERAL_CODE,
}


def known_kind(path: str) -> str | None:
    """Give the rubric that a file's name calls for, if the name says that it is text."""
    name = PurePosixPath(path.lower())
    return _BY_EXTENSION.get(name.suffix) or _BY_NAME.get(name.name.split(".")[0])


def default_rubric(path: str, text: str) -> str:
    if known := known_kind(path):
        return known
    if text.startswith("#!"):
        first_line = text[:200].partition("\n")[0]
        if "pwsh" in first_line:
            return "powershell-code"
        return "shell-script" if re.search(r"\b(ba|z|k|da)?sh\b", first_line) else GENERAL_CODE
    name = PurePosixPath(path)
    return "agent-config" if name.name.startswith(".") or name.suffix else "documentation"
