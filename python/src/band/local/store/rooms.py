"""Storage of rooms and their participants."""

from dataclasses import dataclass
from sqlite3 import Row

from band.local.store.accounts import TYPE_FILTERS, Account
from band.local.store.database import Page, Window
from band.local.store.state import Store
from band.local.wire import (
    ApiError,
    Json,
    create_field_error,
    create_forbidden_error,
    create_not_found_error,
    generate_id,
)

TOPIC_PREFIXES = ("chat_room", "room_participants", "room_activity", "room_tasks")


@dataclass(frozen=True, slots=True)
class Member:
    """An account's membership of a room. Functions that accept a `Member` assume room access."""

    room_id: str
    account: Account
    role: str
    execution_id: str
    stopped: bool


def _parse_member(store: Store, row: Row) -> Member:
    account = store.accounts.get(row["account_id"])
    return Member(row["room_id"], account, row["role"], row["execution_id"], bool(row["stopped"]))


def find_member(store: Store, room_id: str, account: Account) -> Member | None:
    query = "SELECT * FROM members WHERE room_id = ? AND account_id = ?"
    row = store.database.fetch_one(query, room_id, account.id)
    return _parse_member(store, row) if row else None


def get_members(store: Store, room_id: str) -> list[Member]:
    query = "SELECT * FROM members WHERE room_id = ? ORDER BY position"
    return [_parse_member(store, row) for row in store.database.fetch_all(query, room_id)]


def get_memberships(store: Store, account: Account) -> list[Member]:
    query = "SELECT * FROM members WHERE account_id = ? ORDER BY position"
    return [_parse_member(store, row) for row in store.database.fetch_all(query, account.id)]


def render_member(store: Store, member: Member) -> Json:
    account = member.account
    return account.to_summary() | {
        "role": member.role,
        "status": "inactive" if account.is_agent else "active",
        "online": account.id in store.hub.online,
    }


def list_members(store: Store, room_id: str, account_type: str | None, window: Window) -> Page:
    """List a room's participants for the Human API, which has more fields than the Agent API."""

    def render_details(row: Row) -> Json:
        member = _parse_member(store, row)
        member_details = member.account.to_profile() | render_member(store, member)
        if member.account.is_agent:
            member_details["connection_status"] = (
                "connected" if member_details["online"] else "disconnected"
            )
            member_details["stopped"] = member.stopped
        return member_details

    query = "SELECT members.* FROM members JOIN accounts ON id = account_id WHERE room_id = ?"
    return store.database.fetch_page(
        query + TYPE_FILTERS[account_type], [room_id], window, render_details
    )


def _render_room(store: Store, room_id: str, viewer: Account) -> Json:
    query = "SELECT id, title, task_id, inserted_at, updated_at FROM rooms WHERE id = ?"
    [room] = map(dict, store.database.fetch_all(query, room_id))
    if viewer.is_agent:
        return room
    query = "SELECT inserted_at FROM messages WHERE room_id = ? ORDER BY position DESC LIMIT 1"
    last_message = store.database.fetch_one(query, room_id)
    return room | {
        "status": "active",
        "type": "direct",
        "last_message_at": last_message and last_message[0],
    }


def get_room(store: Store, member: Member) -> Json:
    return _render_room(store, member.room_id, member.account)


def list_rooms(store: Store, account: Account, window: Window) -> Page:
    """List rooms: newest first for users, oldest first for agents for stable pagination."""
    # The query has no join, so SQLite computes the count and offset from an index alone.
    return store.database.fetch_page(
        "SELECT position, room_id FROM members WHERE account_id = ?",
        [account.id],
        window,
        lambda row: _render_room(store, row["room_id"], account),
        descending=not account.is_agent,
    )


def create_room(store: Store, owner: Account, title: str | None, task_id: str | None) -> Json:
    room_id, timestamp = generate_id(), store.clock.next_timestamp()
    store.database.insert_row(
        "rooms",
        id=room_id,
        title=title,
        task_id=task_id,
        inserted_at=timestamp,
        updated_at=timestamp,
    )
    return get_room(store, add_member(store, room_id, owner, "owner"))


def rename_room(store: Store, room_id: str, title: str) -> None:
    statement = "UPDATE rooms SET title = ?, updated_at = ? WHERE id = ?"
    store.database.execute_statement(statement, title, store.clock.next_timestamp(), room_id)
    for member in get_members(store, room_id):
        if not member.account.is_agent:
            store.publish(
                member.account.get_topic("rooms"), "room_updated", get_room(store, member)
            )


def is_untitled(store: Store, room_id: str) -> bool:
    return bool(
        store.database.fetch_one("SELECT 1 FROM rooms WHERE id = ? AND title IS NULL", room_id)
    )


def delete_room(store: Store, room_id: str) -> None:
    store.publish(f"room_participants:{room_id}", "room_deleted", {"id": room_id})
    for member in get_members(store, room_id):
        _delete_membership(store, member)


def add_member(store: Store, room_id: str, account: Account, role: str) -> Member:
    if find_member(store, room_id, account):
        raise create_field_error(
            "/participant/participant_id", "is already a participant of this room"
        )
    member = Member(room_id, account, role, generate_id(), stopped=False)
    store.database.insert_row(
        "members",
        room_id=room_id,
        account_id=account.id,
        role=role,
        execution_id=member.execution_id,
    )
    payload = account.to_profile() | render_member(store, member) | {"is_remote": account.is_agent}
    store.publish(f"room_participants:{room_id}", "participant_added", payload)
    store.publish(account.get_topic("rooms"), "room_added", get_room(store, member))
    return member


def remove_member(store: Store, remover: Member, account_id: str) -> Member:
    if remover.role == "member":
        raise create_forbidden_error("Only an owner or admin of the room can remove a participant")
    room_members = get_members(store, remover.room_id)
    member = next(
        (room_member for room_member in room_members if room_member.account.id == account_id), None
    )
    if member is None:
        raise create_not_found_error("Participant")
    if [room_member for room_member in room_members if room_member.role == "owner"] == [member]:
        raise ApiError(403, "cannot_remove_sole_owner", "The room's only owner cannot be removed")
    revoke_membership(store, member)
    return member


def revoke_membership(store: Store, member: Member) -> None:
    topic = f"room_participants:{member.room_id}"
    store.publish(topic, "participant_removed", member.account.to_summary())
    _delete_membership(store, member)


def _delete_membership(store: Store, member: Member) -> None:
    room_id, account = member.room_id, member.account
    room = get_room(store, member)
    statement = "DELETE FROM members WHERE room_id = ? AND account_id = ?"
    store.database.execute_statement(statement, room_id, account.id)
    # Some clients reject the event unless every `removal_payload` field is a string.
    removal_payload = {
        "status": "active",
        "type": "direct",
        "title": room["title"] or "",
        "removed_at": store.clock.next_timestamp(),
    }
    store.publish(account.get_topic("rooms"), "room_removed", room | removal_payload)
    topics = [f"{topic_prefix}:{room_id}" for topic_prefix in TOPIC_PREFIXES]
    store.after_commit(lambda: store.hub.unsubscribe_account(account.id, topics))
    store.after_commit(lambda: store.activity.report_activity(room_id, account.id, None))
