"""Runs GraphQL on plain dicts, in which a field with arguments is a function."""

import base64

from graphql import GraphQLError, OperationType, get_operation_ast, graphql_sync, parse

from support.forges.fields import Maybe

ENVELOPE = {
    "query": str,
    "variables": Maybe(dict, nullable=True),
    "operationName": Maybe(str, nullable=True),
}


class Problem(Exception):
    """An error for the client. GitHub gives each a type."""

    def __init__(self, message, kind=None):
        super().__init__(message)
        self.kind = kind


def is_mutation(data):
    if not isinstance(data, dict) or not isinstance(data.get("query"), str):
        return False
    try:
        operation = get_operation_ast(parse(data["query"]), data.get("operationName"))
    except GraphQLError:
        return False
    return operation is not None and operation.operation is OperationType.MUTATION


def execute(schema, root, fields):
    result = graphql_sync(
        schema,
        fields["query"],
        root,
        variable_values=fields.get("variables"),
        operation_name=fields.get("operationName"),
    )
    reply = {} if result.data is None else {"data": result.data}
    for error in result.errors or ():
        cause = error.original_error
        if error.path and not isinstance(cause, Problem):
            raise error  # A resolver failed, which is the mock's fault.
        kind = {"type": cause.kind} if isinstance(cause, Problem) and cause.kind else {}
        reply.setdefault("errors", []).append(kind | error.formatted)
    return reply


def connection(items, size, after):
    """Return a page of (id, node) pairs. A cursor outlives the item that it names."""
    if size < 0:
        raise Problem("`first` cannot be less than zero.", "INVALID_PAGINATION")
    start = 0 if after is None else _position(after)
    rest = [(id, node) for id, node in items if id > start]
    page = rest[:size]
    end = base64.b64encode(b"cursor:%d" % page[-1][0]).decode() if page else None
    return {
        "nodes": [node for _, node in page],
        "totalCount": len(items),
        "pageInfo": {"hasNextPage": len(rest) > size, "endCursor": end},
    }


def _position(cursor):
    try:
        return int(base64.b64decode(cursor, validate=True).removeprefix(b"cursor:"))
    except ValueError:
        message = f"`{cursor}` does not appear to be a valid cursor."
        raise Problem(message, "INVALID_CURSOR_ARGUMENTS") from None


def timestamp(moment):
    return moment and moment.strftime("%Y-%m-%dT%H:%M:%SZ")
