"""Storage of contacts and contact requests."""

from sqlite3 import Row

from band.local.store import peers
from band.local.store.accounts import Account
from band.local.store.database import Page, Window
from band.local.store.state import Store
from band.local.wire import Json, create_conflict_error, create_not_found_error, generate_id

STATUS_BY_ACTION = {"approve": "approved", "reject": "rejected", "cancel": "cancelled"}


def _render_contact(store: Store, row: Row) -> Json:
    """Render a contact. Its `id` is the contact row's id, not the other account's id."""
    other_account = store.accounts.get(row["other_id"])
    return peers.render_account(store, other_account) | {
        "id": row["id"],
        "inserted_at": row["inserted_at"],
    }


def _render_request(store: Store, row: Row, column_prefix: str) -> Json:
    other_account = store.accounts.get(row[f"{column_prefix}_id"])
    request = {name: row[name] for name in ("id", "status", "message", "inserted_at")}
    return request | {
        f"{column_prefix}_handle": other_account.handle,
        f"{column_prefix}_name": other_account.name,
    }


def _find_contact_rows(store: Store, account: Account, other_account: Account) -> list[Row]:
    query = """SELECT * FROM contacts
        WHERE (account_id = ? AND other_id = ?) OR (account_id = ? AND other_id = ?)"""
    return store.database.fetch_all(
        query, account.id, other_account.id, other_account.id, account.id
    )


def find_latest_request(store: Store, sender: Account, recipient: Account) -> Row | None:
    query = "SELECT * FROM contact_requests WHERE from_id = ? AND to_id = ? ORDER BY position DESC"
    return store.database.fetch_one(f"{query} LIMIT 1", sender.id, recipient.id)


def find_request(store: Store, request_id: str) -> Row | None:
    return store.database.fetch_one("SELECT * FROM contact_requests WHERE id = ?", request_id)


def get_other_account(store: Store, account: Account, contact_id: str) -> Account:
    query = "SELECT other_id FROM contacts WHERE id = ? AND account_id = ?"
    row = store.database.fetch_one(query, contact_id, account.id)
    if row is None:
        raise create_not_found_error("Contact")
    return store.accounts.get(row["other_id"])


def list_contacts(store: Store, account: Account, window: Window) -> Page:
    query = "SELECT * FROM contacts WHERE account_id = ?"
    return store.database.fetch_page(
        query, [account.id], window, lambda row: _render_contact(store, row)
    )


def list_requests(
    store: Store, account: Account, status: str, window: Window, *, sent: bool
) -> Page:
    account_side, other_side = ("from", "to") if sent else ("to", "from")
    query = f"SELECT * FROM contact_requests WHERE {account_side}_id = ? AND ? IN (status, 'all')"
    return store.database.fetch_page(
        query, [account.id, status], window, lambda row: _render_request(store, row, other_side)
    )


def create_request(store: Store, sender: Account, recipient: Account, message: str | None) -> Json:
    """Create a contact request, or approve the pending request from `recipient` to `sender`."""
    if sender is recipient:
        raise create_conflict_error("The contact handle must differ from the caller's handle")
    if _find_contact_rows(store, sender, recipient):
        raise create_conflict_error(f"{recipient.handle} is already a contact")
    if (outgoing_request := find_latest_request(store, sender, recipient)) and outgoing_request[
        "status"
    ] == "pending":
        raise create_conflict_error(f"A request to {recipient.handle} is already pending")
    if (incoming_request := find_latest_request(store, recipient, sender)) and incoming_request[
        "status"
    ] == "pending":
        return resolve_request(store, incoming_request, "approve")

    row = store.database.create_row(
        "contact_requests",
        id=generate_id(),
        from_id=sender.id,
        to_id=recipient.id,
        message=message,
        status="pending",
        inserted_at=store.clock.next_timestamp(),
    )
    payload = _render_request(store, row, "from")
    store.publish(recipient.get_topic("contacts"), "contact_request_received", payload)
    return {"id": row["id"], "status": "pending"}


def resolve_request(store: Store, request: Row, action: str) -> Json:
    if request["status"] != "pending":
        raise create_conflict_error(f"The contact request is already {request['status']}")
    status = STATUS_BY_ACTION[action]
    store.database.execute_statement(
        "UPDATE contact_requests SET status = ? WHERE id = ?", status, request["id"]
    )
    status_payload = {"id": request["id"], "status": status}
    request_accounts = [
        store.accounts.get(request[id_column]) for id_column in ("from_id", "to_id")
    ]
    for account, other_account in (request_accounts, reversed(request_accounts)):
        store.publish(account.get_topic("contacts"), "contact_request_updated", status_payload)
        if action == "approve":
            row = store.database.create_row(
                "contacts",
                id=generate_id(),
                account_id=account.id,
                other_id=other_account.id,
                inserted_at=store.clock.next_timestamp(),
            )
            store.publish(
                account.get_topic("contacts"), "contact_added", _render_contact(store, row)
            )
    return status_payload


def remove_contact(store: Store, account: Account, other_account: Account) -> None:
    rows = _find_contact_rows(store, account, other_account)
    if not rows:
        raise create_not_found_error("Contact")
    _delete_contacts(store, rows)


def remove_all_contacts(store: Store, account: Account) -> None:
    """Delete the contacts and cancel the pending requests of `account`, before its deletion."""
    query = "SELECT * FROM contacts WHERE ? IN (account_id, other_id)"
    _delete_contacts(store, store.database.fetch_all(query, account.id))
    query = "SELECT * FROM contact_requests WHERE ? IN (from_id, to_id) AND status = 'pending'"
    for request in store.database.fetch_all(query, account.id):
        resolve_request(store, request, "cancel")


def _delete_contacts(store: Store, rows: list[Row]) -> None:
    for row in rows:
        store.database.execute_statement("DELETE FROM contacts WHERE id = ?", row["id"])
        account = store.accounts.get(row["account_id"])
        store.publish(account.get_topic("contacts"), "contact_removed", {"id": row["id"]})
