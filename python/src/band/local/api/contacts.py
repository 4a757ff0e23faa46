"""Routes for contacts and contact requests."""

import re
from typing import Annotated, Literal

from pydantic import Field
from starlette.responses import Response

from band.local.api.call import Body, Call, Id
from band.local.api.routing import AGENT, Routes, build_json_response
from band.local.store import Account, contacts
from band.local.store.database import Page
from band.local.wire import Json, create_bad_request_error, create_not_found_error

routes = Routes()


class NewRequest(Body):
    handle: str | None = None
    message: Annotated[str, Field(max_length=10_000)] | None = None


class Removal(Body):
    handle: str | None = None
    contact_id: Id | None = None


class Decision(Body):
    action: Literal["approve", "reject", "cancel"]
    handle: str | None = None
    request_id: Id | None = None


def _get_account_by_handle(call: Call, handle: str | None, error_suffix: str = "") -> Account:
    if not handle:
        raise create_bad_request_error(f"Missing required field: handle{error_suffix}")
    if not re.fullmatch(r"@?[\w.-]+(/[\w.-]+)?", handle):
        raise create_bad_request_error("handle must have the format <user> or <user>/<agent>")
    account = call.store.accounts.find_by_handle(handle)
    if account is None:
        raise create_not_found_error(f"Handle {handle}")
    return account


@routes("GET", f"{AGENT}/contacts")
def list_contacts(call: Call) -> Page:
    return contacts.list_contacts(call.store, call.caller, call.parse_page_window())


@routes("POST", f"{AGENT}/contacts/add", status=201)
def add_contact(call: Call) -> Json:
    body = call.parse_body(NewRequest)
    return contacts.create_request(
        call.store, call.caller, _get_account_by_handle(call, body.handle), body.message
    )


@routes("POST", f"{AGENT}/contacts/remove")
def remove_contact(call: Call) -> Json:
    removal_request = call.parse_body(Removal)
    if removal_request.contact_id:
        other_account = contacts.get_other_account(
            call.store, call.caller, removal_request.contact_id
        )
    else:
        other_account = _get_account_by_handle(call, removal_request.handle, " or a contact_id")
    contacts.remove_contact(call.store, call.caller, other_account)
    return {"status": "removed"}


@routes("GET", f"{AGENT}/contacts/requests")
def list_requests(call: Call) -> Response:
    store, page_window = call.store, call.parse_page_window()
    sent_status = call.get_choice(
        "sent_status", ("pending", *contacts.STATUS_BY_ACTION.values(), "all")
    )
    page_by_direction = {
        "received": contacts.list_requests(store, call.caller, "pending", page_window, sent=False),
        "sent": contacts.list_requests(
            store, call.caller, sent_status or "pending", page_window, sent=True
        ),
    }
    metadata: Json = {"page": page_window.page, "page_size": page_window.limit}
    for direction, page in page_by_direction.items():
        page_metadata = page.metadata
        metadata[direction] = {
            "total": page_metadata["total_count"],
            "total_pages": page_metadata["total_pages"],
        }
    requests_by_direction = {direction: page.data for direction, page in page_by_direction.items()}
    return build_json_response({"data": requests_by_direction, "metadata": metadata})


@routes("POST", f"{AGENT}/contacts/requests/respond")
def respond_to_request(call: Call) -> Json:
    store, decision = call.store, call.parse_body(Decision)
    is_sender = decision.action == "cancel"
    if decision.request_id:
        request = contacts.find_request(store, decision.request_id)
    else:
        other_account = _get_account_by_handle(call, decision.handle, " or a request_id")
        sender, recipient = (
            (call.caller, other_account) if is_sender else (other_account, call.caller)
        )
        request = contacts.find_latest_request(store, sender, recipient)
    if request is None or request["from_id" if is_sender else "to_id"] != call.caller.id:
        raise create_not_found_error("Contact request")
    return contacts.resolve_request(store, request, decision.action)
