"""Finding the pull request, from its address or from the variables of a CI job."""

import os
from pathlib import Path
from typing import Any

import attrs

from quorum_core import QuorumError, read_document
from quorum_forges.hosts.address import Access, ProjectAddress, find_access, home_of, parse_url
from quorum_forges.hosts.forge import Forge


@attrs.frozen(kw_only=True)
class Located:
    forge: Forge
    access: Access
    job_commit: str | None = None
    """The commit that the CI job was started for."""
    follows_a_workflow: bool = False


def locate(url: str | None) -> Located:
    environment = os.environ
    if url is not None:
        return _at(url)
    if number := environment.get("CI_MERGE_REQUEST_IID"):
        project = environment.get("CI_MERGE_REQUEST_PROJECT_URL") or environment.get(
            "CI_PROJECT_URL"
        )
        # In a pipeline for the merged result, CI_COMMIT_SHA is a merge commit.
        source = environment.get("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA")
        return _at(
            f"{project}/-/merge_requests/{number}", source or environment.get("CI_COMMIT_SHA")
        )
    if event_file := environment.get("GITHUB_EVENT_PATH"):
        event = read_document(Path(event_file)).mapping()
        try:
            return _of_event(event)
        except (KeyError, TypeError) as error:
            raise QuorumError(f"The job's event lacks {error}. Give the URL.") from None
    raise QuorumError("Give the pull request's URL. Only in its own CI job can it be left out.")


def _of_event(event: dict[str, Any]) -> Located:
    is_gitea = bool(os.environ.get("GITEA_ACTIONS"))
    root, path = home_of("gitea" if is_gitea else "github"), os.environ["GITHUB_REPOSITORY"]
    pulls = f"{root}/{path}/{'pulls' if is_gitea else 'pull'}"
    if pull := event.get("pull_request"):
        return _at(f"{pulls}/{pull['number']}", pull["head"]["sha"])
    if event.get("issue", {}).get("pull_request"):
        return _at(f"{pulls}/{event['issue']['number']}")
    if "workflow_run" in event and not is_gitea:
        project = ProjectAddress(kind="github", root=root, path=path)
        return _after_workflow(find_access(project), event["workflow_run"])
    raise QuorumError("This job was not started by a pull request. Give the URL of one.")


def _after_workflow(access: Access, run: dict[str, Any]) -> Located:
    """The event does not name a fork's pull request, and the run's artifact could name any."""
    from quorum_forges.hosts.github import GitHubForge, open_pull_requests

    numbers = open_pull_requests(access, run["head_repository"]["full_name"], run["head_branch"])
    if len(numbers) != 1:
        raise QuorumError(
            f"The workflow's branch has {len(numbers)} open pull requests, so nothing was posted."
        )
    forge = GitHubForge(access, numbers[0])
    return Located(forge=forge, access=access, job_commit=run["head_sha"], follows_a_workflow=True)


def _at(url: str, job_commit: str | None = None) -> Located:
    project, number = parse_url(url)
    access = find_access(project)
    return Located(forge=_client(access, number), access=access, job_commit=job_commit)


def _client(access: Access, number: int) -> Forge:
    """Import one client alone: each takes a good part of a second."""
    if access.project.kind == "github":
        from quorum_forges.hosts.github import GitHubForge

        return GitHubForge(access, number)
    if access.project.kind == "gitlab":
        from quorum_forges.hosts.gitlab import GitLabForge

        return GitLabForge(access, number)
    from quorum_forges.hosts.gitea import GiteaForge

    return GiteaForge(access, number)
