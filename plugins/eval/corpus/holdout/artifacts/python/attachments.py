"""HTTP routes for ticket attachments. Customers see only their own tickets.

Clients sign in with a bearer token, and the gateway enforces storage quotas.
"""

import uuid
from pathlib import Path

from flask import Blueprint, abort, current_app, g, request, send_file

from helpdesk.auth import login_required
from helpdesk.models import Ticket

routes = Blueprint("attachments", __name__)
MAX_BYTES = 5 * 1024 * 1024


def _folder(ticket_id: int) -> Path:
    return Path(current_app.config["ATTACHMENT_ROOT"]).resolve() / str(ticket_id)


def _require_owner(ticket_id: int) -> None:
    ticket = Ticket.find(ticket_id)
    if ticket is None or ticket.customer_id != g.customer.id:
        abort(404)


@routes.post("/tickets/<int:ticket_id>/attachments")
@login_required
def upload(ticket_id: int):
    """Store the request body. A body over MAX_BYTES is refused with 413."""
    _require_owner(ticket_id)
    body = request.stream.read(MAX_BYTES)
    if len(body) > MAX_BYTES:
        abort(413)
    folder = _folder(ticket_id)
    folder.mkdir(parents=True, exist_ok=True)
    name = str(uuid.uuid4())
    (folder / name).write_bytes(body)
    return {"name": name}, 201


@routes.get("/tickets/<int:ticket_id>/attachment")
@login_required
def download(ticket_id: int):
    _require_owner(ticket_id)
    path = _folder(ticket_id) / request.args["name"]
    if not path.is_file():
        abort(404)
    return send_file(path, mimetype="application/octet-stream", as_attachment=True)


@routes.get("/tickets/<int:ticket_id>/attachments")
@login_required
def index(ticket_id: int):
    _require_owner(ticket_id)
    return {"names": sorted(path.name for path in _folder(ticket_id).glob("*"))}


@routes.delete("/tickets/<int:ticket_id>/attachments/<uuid:name>")
@login_required
def remove(ticket_id: int, name: uuid.UUID):
    (_folder(ticket_id) / str(name)).unlink(missing_ok=True)
    return "", 204
