"""The part of GitLab's GraphQL API that says who edited a note, which REST does not."""

from functools import partial

from graphql import build_schema

from support.forges.gitlab_shapes import note_type, username
from support.forges.graph import connection, execute, timestamp
from support.forges.pulls import BOTS, user_id

SCHEMA = build_schema("""
    scalar NoteID
    scalar Time
    scalar UserID
    type Query { project(fullPath: ID!): Project }
    type Project { mergeRequest(iid: String!): MergeRequest }
    type MergeRequest { notes(first: Int, after: String): NoteConnection! }
    type NoteConnection { nodes: [Note] pageInfo: PageInfo! }
    type PageInfo { hasNextPage: Boolean! endCursor: String }
    type Note {
        id: NoteID!
        body: String!
        system: Boolean!
        author: UserCore
        createdAt: Time!
        updatedAt: Time!
        lastEditedAt: Time
        lastEditedBy: UserCore
    }
    type UserCore { id: UserID! username: String! bot: Boolean! }
""")
_GHOST = {"id": "gid://gitlab/User/2", "username": "ghost", "bot": False}


def answer(host, fields):
    return execute(SCHEMA, {"project": partial(_project, host)}, fields)


def _project(host, info, fullPath):
    """What does not exist is null, with no error."""
    if fullPath.lower() != host.project:
        return None
    return {"mergeRequest": partial(_merge_request, host)}


def _merge_request(host, info, iid):
    pull = host.synced(iid) if iid.isdecimal() else None
    return pull and {"notes": partial(_notes, pull)}


def _notes(pull, info, first=None, after=None):
    notes = [(c.id, _note(pull.host, thread, c)) for thread, c in pull.every_comment()]
    return connection(notes, min(100 if first is None else first, 100, pull.host.page_size), after)


def _note(host, thread, comment):
    nobody = _GHOST if host.ghost_edits else None
    return {
        "id": f"gid://gitlab/{note_type(thread) or 'Note'}/{comment.id}",
        "body": comment.body,
        "system": comment.system,
        "author": _user(comment.author),
        "createdAt": timestamp(comment.created),
        "updatedAt": timestamp(comment.updated),
        # Never null: until the first edit it follows `updatedAt`, which resolving moves.
        "lastEditedAt": timestamp(comment.edited or comment.updated),
        "lastEditedBy": _user(comment.editor) if comment.editor else nobody,
    }


def _user(role):
    id = f"gid://gitlab/User/{user_id(role)}"
    return {"id": id, "username": username(role), "bot": role in BOTS}
