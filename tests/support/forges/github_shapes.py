"""GitHub's REST replies, with each field that its OpenAPI description requires."""

from urllib.parse import quote

from support.forges.graph import timestamp
from support.forges.pulls import BOTS, user_id
from support.forges.repository import DEFAULT_BRANCH

_LONG_AGO = "2020-01-01T00:00:00Z"
_STATUSES = {"A": "added", "D": "removed", "M": "modified", "R": "renamed", "T": "changed"}
_USER_LINKS = """
    avatar events followers following gists organizations received_events repos starred
    subscriptions
"""
_REPOSITORY_LINKS = """
    archive assignees blobs branches clone collaborators comments commits compare contents
    contributors deployments downloads events forks git git_commits git_refs git_tags hooks
    issue_comment issue_events issues keys labels languages merges milestones notifications pulls
    releases ssh stargazers statuses subscribers subscription svn tags teams trees
"""
_REPOSITORY_COUNTS = """
    forks forks_count open_issues open_issues_count size stargazers_count watchers watchers_count
"""
_REPOSITORY_FLAGS = """
    archived disabled has_discussions has_downloads has_issues has_pages has_projects has_wiki
    private
"""
_PULL_LINKS = "comments commits issue review_comment review_comments statuses"


def bare_login(role):
    """Return the name that GraphQL shows, which for an app lacks "[bot]"."""
    return "github-actions" if role == "bot" else role


def login(role):
    return bare_login(role) + "[bot]" * (role in BOTS)


def head_owner(pull):
    return bare_login(pull.author) if pull.fork else "team"


def comment_url(pull, thread, comment):
    return f"{pull.url}#{'discussion_r' if thread.place else 'issuecomment-'}{comment.id}"


def user(host, role):
    return _account(host, login(role), user_id(role), "Bot" if role in BOTS else "User")


def listed_pull(pull):
    host, url = pull.host, _pull_url(pull)
    team = _account(host, "team", 100, "Organization")
    owner = user(host, pull.author) if pull.fork else team
    links = {name: {"href": f"{url}/{name}"} for name in _PULL_LINKS.split()}
    return {
        "id": pull.id,
        "node_id": f"PR_{pull.id}",
        "number": pull.number,
        "url": url,
        "html_url": pull.url,
        "diff_url": f"{pull.url}.diff",
        "patch_url": f"{pull.url}.patch",
        "state": "open",
        "draft": False,
        "locked": False,
        "title": pull.title,
        "user": user(host, pull.author),
        "author_association": _association(pull.author),
        "labels": [],
        "created_at": timestamp(pull.versions[0].created),
        "updated_at": timestamp(pull.latest.created),
        "head": _end(host, owner, pull.branch, pull.latest.head),
        # This stays behind when only the target branch moves.
        "base": _end(host, team, DEFAULT_BRANCH, pull.latest.start),
        "_links": links | {"self": {"href": url}, "html": {"href": pull.url}},
        **_links(url, _PULL_LINKS),
        **dict.fromkeys(("assignee", "auto_merge", "body", "closed_at")),
        **dict.fromkeys(("merge_commit_sha", "merged_at", "milestone")),
    }


def whole_pull(pull):
    files = pull.files()
    on_diff = [bool(t.place) for t, comment in pull.every_comment() if not comment.pending]
    return listed_pull(pull) | {
        "additions": sum(file.count("+") for file in files),
        "deletions": sum(file.count("-") for file in files),
        "changed_files": len(files),
        "commits": len(pull.host.repository.commits(pull.latest.base, pull.latest.head)),
        "comments": on_diff.count(False),
        "review_comments": on_diff.count(True),
        "maintainer_can_modify": False,
        "mergeable": None,
        "mergeable_state": "unknown",
        "merged": False,
        "merged_by": None,
    }


def branch(host, name, sha):
    tree, parents, message = host.repository.describe(sha)
    api = _api(host)
    url, page = f"{api}/branches/{quote(name)}", f"{host.url}/{host.project}"
    nobody = {"author": None, "committer": None}
    inner = {
        "url": f"{api}/git/commits/{sha}",
        "message": message,
        "comment_count": 0,
        "tree": {"sha": tree, "url": f"{api}/git/trees/{tree}"},
    }
    commit = {
        "sha": sha,
        "node_id": f"C_{sha}",
        "url": f"{api}/commits/{sha}",
        "html_url": f"{page}/commit/{sha}",
        "comments_url": f"{api}/commits/{sha}/comments",
        "commit": inner | nobody,
        "parents": [{"sha": parent, "url": f"{api}/commits/{parent}"} for parent in parents],
    }
    return {
        "name": name,
        "commit": commit | nobody,
        "_links": {"self": url, "html": f"{page}/tree/{quote(name)}"},
        "protected": False,
        "protection": {"enabled": False},
        "protection_url": f"{url}/protection",
    }


def file(pull, diff):
    host, head, path = pull.host, pull.latest.head, quote(diff.new_path)
    shown = {
        "sha": diff.old_blob if diff.status == "D" else diff.new_blob,
        "filename": diff.new_path,
        "status": _STATUSES[diff.status],
        "additions": diff.count("+"),
        "deletions": diff.count("-"),
        "changes": diff.count("+") + diff.count("-"),
        "blob_url": f"{host.url}/{host.project}/blob/{head}/{path}",
        "raw_url": f"{host.url}/{host.project}/raw/{head}/{path}",
        "contents_url": f"{_api(host)}/contents/{path}?ref={head}",
    }
    if diff.patch:
        shown["patch"] = diff.patch.removesuffix("\n")
    if diff.status == "R":
        shown["previous_filename"] = diff.old_path
    return shown


def comment(pull, thread, comment):
    api, place = _api(pull.host), thread.place
    url = f"{api}/{'pulls' if place else 'issues'}/comments/{comment.id}"
    page = comment_url(pull, thread, comment)
    shown = {
        "id": comment.id,
        "node_id": f"{'PRRC' if place else 'IC'}_{comment.id}",
        "url": url,
        "html_url": page,
        "body": comment.body,
        "user": user(pull.host, comment.author),
        "author_association": _association(comment.author),
        "created_at": timestamp(comment.created),
        "updated_at": timestamp(comment.updated),
    }
    if not place:
        return shown | {"issue_url": f"{api}/issues/{pull.number}"}
    if comment is not thread.comments[0]:
        shown["in_reply_to_id"] = thread.comments[0].id
    links = {"self": url, "html": page, "pull_request": _pull_url(pull)}
    return shown | {
        "pull_request_review_id": comment.review.id,
        "pull_request_url": _pull_url(pull),
        "diff_hunk": "",
        "path": place.path,
        "commit_id": place.commit,
        "original_commit_id": place.commit,
        "original_line": place.line,
        "original_start_line": place.start_line,
        "side": place.as_posted.get("side", "RIGHT"),
        "start_side": place.as_posted.get("start_side"),
        "_links": {name: {"href": link} for name, link in links.items()},
    }


def review(pull, review):
    page = f"{pull.url}#pullrequestreview-{review.id}"
    return {
        "id": review.id,
        "node_id": f"PRR_{review.id}",
        "user": user(pull.host, review.author),
        "author_association": _association(review.author),
        "body": review.body,
        "state": review.state,
        "commit_id": review.commit,
        "html_url": page,
        "pull_request_url": _pull_url(pull),
        "_links": {"html": {"href": page}, "pull_request": {"href": _pull_url(pull)}},
    }


def _api(host):
    return f"{host.url}/api/v3/repos/{host.project}"


def _pull_url(pull):
    return f"{_api(pull.host)}/pulls/{pull.number}"


def _links(url, names):
    return {f"{name}_url": f"{url}/{name}" for name in names.split()}


def _association(role):
    return "NONE" if role in (*BOTS, "outsider") else "COLLABORATOR"


def _account(host, name, id, kind):
    url = f"{host.url}/api/v3/users/{quote(name)}"
    return _links(url, _USER_LINKS) | {
        "login": name,
        "id": id,
        "node_id": f"U_{id}",
        "type": kind,
        "url": url,
        "html_url": f"{host.url}/{quote(name)}",
        "gravatar_id": "",
        "site_admin": False,
    }


def _end(host, owner, ref, sha):
    name = f"{owner['login']}/shop"
    url = f"{host.url}/api/v3/repos/{name}"
    repo = {
        **_links(url, _REPOSITORY_LINKS),
        **dict.fromkeys(_REPOSITORY_COUNTS.split(), 0),
        **dict.fromkeys(_REPOSITORY_FLAGS.split(), False),
        **dict.fromkeys(("description", "homepage", "language", "license", "mirror_url")),
        **dict.fromkeys(("created_at", "updated_at", "pushed_at"), _LONG_AGO),
        "id": 1000 + owner["id"],
        "node_id": f"R_{owner['id']}",
        "name": "shop",
        "full_name": name,
        "owner": owner,
        "fork": name != host.project,
        "url": url,
        "html_url": f"{host.url}/{name}",
        "clone_url": f"{host.url}/{name}.git",
        "default_branch": DEFAULT_BRANCH,
    }
    return {"label": f"{owner['login']}:{ref}", "ref": ref, "sha": sha, "user": owner, "repo": repo}
