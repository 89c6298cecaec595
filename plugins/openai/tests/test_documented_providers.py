"""The entries of docs/models.md, each against a mock of its provider."""

import re
from pathlib import Path

import pytest
import yaml

from quorum_core import list_price, review
from support import openai_providers as providers
from support.openai_types import type_errors

PAGE = (Path(__file__).parents[3] / "docs" / "models.md").read_text("utf-8")
ENTRIES = {
    name: entry
    for block in re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL)
    for name, entry in yaml.safe_load(block)["models"].items()
}
MOCKS = {
    "azure": providers.Azure,
    "azure-dated": providers.DatedAzure,
    "gemini": providers.Gemini,
    "openrouter": providers.OpenRouter,
    "ollama": providers.Ollama,
}
HOSTED = [name for name in ENTRIES if name != "ollama"]


@pytest.fixture
def run(project, monkeypatch):
    """Return a function that reviews with the page's entry, in which only the host is changed."""

    def run(name, mock, *, key=providers.KEY, functions=1, **settings):
        entry = dict(ENTRIES[name])
        assert entry["base_url"].startswith(f"{mock.origin}/")
        entry["base_url"] = entry["base_url"].replace(mock.origin, mock.url.removesuffix("/v1"))
        if "api_key_env" in entry:
            monkeypatch.setenv(entry["api_key_env"], key)
        source = [f"def add_{n}(a, b):\n    return a + b * {n}\n" for n in range(functions)]
        project.write("app.py", "\n\n".join(source))
        project.configure(models={name: entry})
        with mock:
            return review("app.py", model=name, **settings)

    return run


@pytest.mark.parametrize("name", ENTRIES)
def test_each_entry_reviews_and_counts_thinking(run, name):
    mock = MOCKS[name]()
    result = run(name, mock)
    assert (result.status, len(mock.answered)) == ("COMPLETE", 4), result
    assert result.usage.output_tokens == 4 * (providers.ANSWER_TOKENS + providers.THINKING_TOKENS)
    for request in mock.requests:
        assert type_errors(request.body) == []
    for request in mock.answered:
        assert request.body["response_format"]["json_schema"]["strict"] is True


def test_the_default_limit_has_the_room_that_openai_advises_for_thinking(run):
    mock = providers.Azure()
    run("azure", mock, depth="quick")
    assert mock.answered[0].body["max_completion_tokens"] >= 25_000


@pytest.mark.parametrize("name", HOSTED)
def test_each_hosted_entry_has_a_list_price(name):
    assert list_price(ENTRIES[name]["base_url"], ENTRIES[name]["tier2"]).output > 0


@pytest.mark.parametrize("name", HOSTED)
def test_a_wrong_key_gives_its_remedy(run, name):
    result = run(name, MOCKS[name](), key="another-dummy-key", depth="quick")
    assert result.exit_code == 1
    assert f"Check the key for '{name}'" in result.artifacts[0].critics[0].error


@pytest.mark.parametrize("name", ["azure", "azure-dated"])
def test_azure_takes_an_entra_token(run, name):
    assert run(name, MOCKS[name](), key=providers.ENTRA_TOKEN, depth="quick").status == "COMPLETE"


def test_ollama_needs_the_context_that_the_page_gives(run):
    too_small = run("ollama", providers.Ollama(), functions=400, depth="quick")
    assert too_small.exit_code == 1
    assert "larger context" in too_small.artifacts[0].critics[0].error

    mock = providers.Ollama()
    mock.context_length = int(re.search(r"OLLAMA_CONTEXT_LENGTH=(\d+)", PAGE)[1])
    assert mock.context_length == ENTRIES["ollama"]["context_tokens"]
    assert run("ollama", mock, functions=400, depth="quick").status == "COMPLETE"
