"""Peer visibility: the accounts that an account can list and add to a room.

A user can access every account. An agent can access its owner, its owner's other agents and its
contacts.
"""

from sqlite3 import Row

from band.local.store.accounts import TYPE_FILTERS, Account
from band.local.store.database import Page, Window
from band.local.store.state import Store
from band.local.wire import Json


def render_account(store: Store, account: Account) -> Json:
    is_online = account.id in store.hub.online
    return account.to_profile() | {"online": is_online, "tags": [], "listed_in_directory": False}


def _build_query(viewer: Account) -> tuple[str, list[object]]:
    query = """SELECT * FROM (
            SELECT *,
                id IN (SELECT other_id FROM contacts WHERE account_id = ?) AS is_contact,
                ? IS NULL OR ? IN (id, owner_id) AS in_registry
            FROM accounts WHERE key_hash IS NOT NULL AND id != ?
        ) WHERE (is_contact OR in_registry)"""
    return query, [viewer.id, viewer.owner_id, viewer.owner_id, viewer.id]


def can_reach(store: Store, viewer: Account, other_account: Account) -> bool:
    query, query_parameters = _build_query(viewer)
    return (
        store.database.fetch_one(f"{query} AND id = ?", *query_parameters, other_account.id)
        is not None
    )


def list_peers(
    store: Store, viewer: Account, not_in_room: str | None, account_type: str | None, window: Window
) -> Page:
    def render_peer(row: Row) -> Json:
        return render_account(store, store.accounts.get(row["id"])) | {
            "is_contact": bool(row["is_contact"]),
            "source": "registry" if row["in_registry"] else "contact",
        }

    query, query_parameters = _build_query(viewer)
    if not_in_room:
        query += " AND id NOT IN (SELECT account_id FROM members WHERE room_id = ?)"
        query_parameters.append(not_in_room)
    return store.database.fetch_page(
        query + TYPE_FILTERS[account_type], query_parameters, window, render_peer
    )
