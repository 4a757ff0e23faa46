"""In-memory account state of an agent: peers, contacts and memories."""

from dataclasses import dataclass

from band.platform.rest import Json
from band.testing.fake_tools.rows import (
    Rows,
    build_cursor_page,
    build_numbered_page,
    create_not_found_error,
)

_STATUS_BY_REQUEST_ACTION = {"approve": "approved", "reject": "rejected", "cancel": "cancelled"}
_STATUS_BY_MEMORY_ACTION = {"supersede": "superseded", "archive": "archived"}
_MEMORY_FILTERS = ("subject_id", "scope", "system", "type", "segment")


@dataclass
class FakeAccount:
    peers: Rows
    contacts: Rows
    received_requests: Rows
    sent_requests: Rows
    memories: Rows

    def handle_request(self, method: str, path: list[str], params: Json) -> Json:
        match method, *path:
            case "GET", "contacts":
                return build_numbered_page(self.contacts, params)
            case "POST", "contacts", "add":
                return {"data": self._add_contact(params)}
            case "POST", "contacts", "remove":
                contact = self.contacts.get_row(
                    handle=params.get("handle"), id=params.get("contact_id")
                )
                self.contacts.remove(contact)
                return {"data": {"status": "removed"}}
            case "GET", "contacts", "requests":
                return self._list_requests(params)
            case "POST", "contacts", "requests", "respond":
                return {"data": self._resolve_request(**params)}
            case "GET", "memories":
                return build_cursor_page(self._find_memories(params), params)
            case "POST", "memories":
                default_scope = "subject" if "subject_id" in params["memory"] else "agent"
                return {"data": self.memories.add({"scope": default_scope, **params["memory"]})}
            case "GET", "memories", id:
                return {"data": self.memories.get_row(id=id)}
            case "POST", "memories", id, action:
                memory = self.memories.get_row(id=id)
                memory["status"] = _STATUS_BY_MEMORY_ACTION[action]
                return {"data": memory}
        raise create_not_found_error("Route")

    def _add_contact(self, params: Json) -> Json:
        if self.received_requests.filter_rows(status="pending").find(from_handle=params["handle"]):
            return self._resolve_request("approve", params["handle"])
        request = {"to_handle": params["handle"], "message": params.get("message")}
        return {"id": self.sent_requests.add(request)["id"], "status": "pending"}

    def _resolve_request(
        self, action: str, handle: str | None = None, request_id: str | None = None
    ) -> Json:
        contact_requests = self.sent_requests if action == "cancel" else self.received_requests
        pending_requests = contact_requests.filter_rows(status="pending")
        request = pending_requests.get_row(id=request_id, from_handle=handle, to_handle=handle)
        request["status"] = _STATUS_BY_REQUEST_ACTION[action]
        if action == "approve":
            self.contacts.add(
                {field_name: request.get(f"from_{field_name}") for field_name in ("handle", "name")}
            )
        return {"id": request["id"], "status": request["status"]}

    def _list_requests(self, query: Json) -> Json:
        response: Json = {
            "data": {},
            "metadata": {field_name: query[field_name] for field_name in ("page", "page_size")},
        }
        for direction, rows in (
            ("received", self.received_requests.filter_rows(status="pending")),
            ("sent", self.sent_requests.filter_rows(status=query["sent_status"])),
        ):
            page = build_numbered_page(rows, query)
            page_count = page["metadata"]["total_pages"]
            response["data"][direction] = page["data"]
            response["metadata"][direction] = {"total": len(rows), "total_pages": page_count}
        return response

    def _find_memories(self, query: Json) -> list[Json]:
        field_filters = {name: query.get(name) for name in _MEMORY_FILTERS}
        rows = self.memories.filter_rows(status=query.get("status", "active"), **field_filters)
        search_text = query.get("content_query", "").lower()
        return [row for row in rows if search_text in row.get("content", "").lower()]
