"""The append-only change history of tasks and boards."""

from band.local.store.accounts import Account
from band.local.store.database import Page, Window
from band.local.store.state import Store
from band.local.wire import Json, decode_json, encode_json

MAX_EMBEDDED_ENTRIES = 100


def apply_changes(document: Json, values: Json) -> Json:
    """Apply the non-None `values` to `document`, and return each change as `from` and `to`."""
    change_by_field = {}
    for name, value in values.items():
        if value is not None and value != document[name]:
            change_by_field[name] = {"from": document[name], "to": value}
            document[name] = value
    return change_by_field


def record_entry(store: Store, subject_id: str, actor: Account, event: str, payload: Json) -> None:
    entry = {
        "actor": actor.to_summary(),
        "at": store.clock.next_timestamp(),
        "event": event,
        "payload": payload,
    }
    store.database.insert_row("history", subject_id=subject_id, document=encode_json(entry))


def list_entries(
    store: Store, subject_id: str, window: Window, *, descending: bool = False
) -> Page:
    query = "SELECT * FROM history WHERE subject_id = ?"
    return store.database.fetch_page(
        query, [subject_id], window, lambda row: decode_json(row["document"]), descending=descending
    )


def get_embedded_history(store: Store, subject_id: str) -> Json:
    """Return the fields that `include=history` adds: the latest entries, oldest first."""
    latest_page = list_entries(store, subject_id, Window(MAX_EMBEDDED_ENTRIES), descending=True)
    return {
        "history": latest_page.data[::-1],
        "history_truncated": latest_page.metadata["has_more"],
    }
