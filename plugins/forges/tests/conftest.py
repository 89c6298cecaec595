import contextlib

import pytest

from support.forges.gitea import GiteaHost, GiteaSite
from support.forges.gitea_server import gitea_server
from support.forges.github import github_host
from support.forges.gitlab import gitlab_host
from support.forges.shop import Shop
from support.in_process import quorum as quorum

_MOCKS = {"github": github_host, "gitlab": gitlab_host}


@pytest.fixture(scope="session")
def gitea_site():
    with gitea_server() as server:
        yield GiteaSite(server)


@pytest.fixture
def shop_on(request, project, quorum, tmp_path, monkeypatch):
    """Return a function from a kind of host to a shop there. Every list has two items a page."""

    def start(kind, **options):
        if kind == "gitea":
            host = GiteaHost(request.getfixturevalue("gitea_site"), **options)
        else:
            host = hosts.enter_context(_MOCKS[kind](tmp_path / kind))
            host.page_size = 2
        if kind == "github":
            monkeypatch.setattr("quorum_forges.hosts.github.SECONDS_BETWEEN_WRITES", 0)
        return Shop(project, kind, host, quorum, monkeypatch)

    with contextlib.ExitStack() as hosts:
        yield start


@pytest.fixture(params=[*_MOCKS, pytest.param("gitea", marks=pytest.mark.forges)])
def shop(request, shop_on):
    return shop_on(request.param)


@pytest.fixture(params=list(_MOCKS))
def mocked(request, shop_on):
    return shop_on(request.param)


@pytest.fixture
def github(shop_on):
    return shop_on("github")


@pytest.fixture
def gitlab(shop_on):
    """Also for the rules that are the same on every host, since it is the quickest."""
    return shop_on("gitlab")
