"""GitLab's REST replies, cut down to the fields that bear on a review."""

import hashlib
import json

from support.forges.pulls import user_id
from support.forges.repository import DEFAULT_BRANCH
from support.forges.server import Refusal

PROJECT_ID = 42


def username(role):
    """The other bot is a service account, whose name need not say what it is."""
    return f"project_{PROJECT_ID}_bot_{'5e' * 16}" if role == "bot" else role


def user(host, role):
    """Return a user as notes and members show one, which does not say whether it is a bot."""
    return {
        "id": user_id(role),
        "username": username(role),
        "name": role,
        "state": "active",
        "locked": False,
        "avatar_url": None,
        "web_url": f"{host.url}/{username(role)}",
    }


def merge_request(pull):
    latest = pull.latest
    return {
        "id": pull.id,
        "iid": pull.number,
        "project_id": PROJECT_ID,
        "title": pull.title,
        "description": None,
        "state": "opened",
        "draft": False,
        "author": user(pull.host, pull.author),
        "created_at": _time(pull.versions[0].created),
        "updated_at": _time(latest.created),
        "source_branch": pull.branch,
        "target_branch": DEFAULT_BRANCH,
        "source_project_id": PROJECT_ID + pull.fork,
        "target_project_id": PROJECT_ID,
        "sha": latest.head,
        "diff_refs": {"base_sha": latest.base, "head_sha": latest.head, "start_sha": latest.start},
        "changes_count": str(len(pull.files())),
        "discussion_locked": None,
        "web_url": pull.url,
    }


def version(pull, version):
    return {
        "id": version.id,
        "head_commit_sha": version.head,
        "base_commit_sha": version.base,
        "start_commit_sha": version.start,
        "created_at": _time(version.created),
        "merge_request_id": pull.id,
        "state": "collected",
        "real_size": str(len(pull.files(version))),
    }


def branch(host, name, sha):
    _, parents, message = host.repository.describe(sha)
    commit = {"id": sha, "short_id": sha[:8], "parent_ids": parents, "message": message}
    return {"name": name, "commit": commit, "default": name == DEFAULT_BRANCH, "protected": False}


def diff(file):
    old = "/dev/null" if file.status == "A" else f"a/{file.old_path}"
    new = "/dev/null" if file.status == "D" else f"b/{file.new_path}"
    return {
        "diff": f"Binary files {old} and {new} differ\n" if file.binary else file.patch,
        "old_path": file.old_path,
        "new_path": file.new_path,
        "a_mode": file.old_mode.lstrip("0") or "0",
        "b_mode": file.new_mode.lstrip("0") or "0",
        "new_file": file.status == "A",
        "renamed_file": file.status == "R",
        "deleted_file": file.status == "D",
        "generated_file": False,
        "collapsed": False,
        "too_large": False,
    }


def discussion_id(thread):
    return hashlib.sha1(b"%d" % thread.id, usedforsecurity=False).hexdigest()


def discussion(pull, thread):
    notes = [note(pull, thread, comment) for comment in thread.comments]
    return {"id": discussion_id(thread), "individual_note": not thread.resolvable, "notes": notes}


def note_type(thread):
    if thread.place:
        return "DiffNote"
    return "DiscussionNote" if thread.resolvable else None


def note(pull, thread, comment):
    shown = {
        "id": comment.id,
        "type": note_type(thread),
        "body": comment.body,
        "author": user(pull.host, comment.author),
        "created_at": _time(comment.created),
        "updated_at": _time(comment.updated),
        "system": comment.system,
        "noteable_id": pull.id,
        "noteable_iid": pull.number,
        "noteable_type": "MergeRequest",
        "project_id": PROJECT_ID,
        "resolvable": thread.resolvable,
        "confidential": False,
        "internal": False,
        "commands_changes": {},
    }
    if thread.place:
        shown |= {"commit_id": None, "position": thread.place.as_posted}
    if thread.resolvable:
        shown |= {
            "resolved": thread.resolver is not None,
            "resolved_by": thread.resolver and user(pull.host, thread.resolver),
            "resolved_at": _time(thread.resolved_at),
        }
    return shown


def invalid_note(field, *reasons):
    return Refusal(400, {"message": f"400 Bad request - Note {{:{field}=>{json.dumps(reasons)}}}"})


def _time(moment):
    return moment and moment.strftime("%Y-%m-%dT%H:%M:%S.000Z")
