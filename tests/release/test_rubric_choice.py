"""A file keeps its rubric, because the ids of its findings hold that rubric's criteria."""

import pytest

from quorum_core.repo.kinds import known_kind

RELEASED = {
    "python-code": ".py .pyi .pyw .rs .go .js .ts .jsx .tsx .mjs .cjs .mts .cts .vue .svelte .java "
    ".kt .kts .scala .groovy .c .h .cc .cpp .cxx .hpp .cs .fs .m .mm .swift .rb .php .pl .pm .lua "
    ".r .jl .dart .ex .exs .erl .hs .clj .zig .sql .html .htm .css .scss .proto .ipynb "
    "Jenkinsfile Gemfile Rakefile",
    "powershell-code": ".ps1 .psm1 .psd1",
    "shell-script": ".sh .bash .zsh .ksh .dash .fish .bat .cmd .mk Makefile Makefile.am justfile",
    "documentation": ".md .txt .markdown .mdx .rst .adoc .asciidoc .tex .org CMakeLists.txt",
    "agent-config": ".json .yaml .yml .jsonc .json5 .toml .ini .cfg .conf .env .properties .xml "
    ".tf .tfvars .hcl .nix .service .dockerfile .lock Dockerfile.dev Containerfile Gemfile.lock "
    ".cnf .yaml.j2 .csv .patch",
    None: ".png .key .crt README.png LICENSE profile",
}


@pytest.mark.parametrize("rubric", RELEASED)
@pytest.mark.parametrize("spell", [str, str.lower, str.upper])
def test_the_released_kinds_of_file(rubric, spell):
    names = [spell(f"a{name}" if name[0] == "." else name) for name in RELEASED[rubric].split()]
    assert {name: known_kind(f"src/{name}") for name in names} == dict.fromkeys(names, rubric)
