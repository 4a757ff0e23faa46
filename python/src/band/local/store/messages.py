"""Storage, delivery and visibility of messages and events."""

from collections.abc import Callable, Sequence
from functools import partial
from sqlite3 import Row

from band.local.hub import Subscriber, is_user
from band.local.store import deliveries, files, mentions, rooms
from band.local.store.accounts import Account
from band.local.store.clock import format_timestamp
from band.local.store.database import Page, Window
from band.local.store.rooms import Member
from band.local.store.state import Store
from band.local.wire import (
    Json,
    create_forbidden_error,
    create_not_found_error,
    decode_json,
    encode_json,
    generate_id,
)

GENERATED_TITLE_LENGTH = 60


def render_message(store: Store, row: Row) -> Json:
    sender = store.accounts.get(row["sender_id"])
    metadata = decode_json(row["metadata"])
    if row["message_type"] == "text":
        metadata["delivery_status"] = deliveries.get_statuses(store, row["position"])
    return {
        "id": row["id"],
        "chat_room_id": row["room_id"],
        "content": row["content"],
        "message_type": row["message_type"],
        "sender_id": sender.id,
        "sender_type": sender.type,
        "sender_name": sender.name,
        "metadata": metadata,
        "attachments": decode_json(row["attachments"]),
        "inserted_at": row["inserted_at"],
        "updated_at": row["inserted_at"],
    }


def find_message(store: Store, room_id: str, message_id: str) -> Row:
    row = store.database.fetch_one("SELECT * FROM messages WHERE id = ?", message_id)
    if row is None or row["room_id"] != room_id:
        raise create_not_found_error("Message")
    return row


def post_text(
    store: Store,
    sender: Member,
    content: str,
    entries: Sequence[mentions.MentionEntry],
    attachment_ids: Sequence[str],
) -> Json:
    """Store and deliver a text message, and return the response data with its recipients."""
    _check_not_stopped(sender)
    room_id, message_id = sender.room_id, generate_id()
    resolved_mentions = mentions.resolve_mentions(store, sender, entries)
    recipients = [mention.account for mention in resolved_mentions if mention.kind == "mention"]
    recipient_agents = [account for account in recipients if account.is_agent]
    metadata: Json = {
        "mentions": [mention.render() for mention in resolved_mentions],
        "status": "sent",
    }
    if delegation := _build_delegation(store, sender, recipient_agents, message_id):
        metadata["delegation"] = delegation
    attachments = files.attach_files(store, sender, attachment_ids, recipients)
    content = mentions.insert_markers(content, [mention.account for mention in resolved_mentions])

    row = _insert_message(store, sender, message_id, "text", content, metadata, attachments)
    for agent in recipient_agents:
        _add_to_context(store, row, agent)
        deliveries.create_delivery(store, row["position"], room_id, agent.id)
    agent_ids = {agent.id for agent in recipient_agents}
    _publish_message(
        store,
        row,
        "message_created",
        lambda subscriber: is_user(subscriber) or subscriber.account_id in agent_ids,
    )
    if rooms.is_untitled(store, room_id):
        rooms.rename_room(store, room_id, _generate_title(content))
    recipient_summaries = [
        {"id": recipient.id, "handle": recipient.handle, "name": recipient.name}
        for recipient in recipients
    ]
    return {"id": message_id, "success": True, "recipients": recipient_summaries}


def post_event(
    store: Store, sender: Member, message_type: str, content: str, metadata: Json
) -> Json:
    """Store and publish an event, and return the response data."""
    _check_not_stopped(sender)
    metadata = {name: value for name, value in metadata.items() if name != "delegation"}
    row = _insert_message(store, sender, generate_id(), message_type, content, metadata, [])
    _publish_message(store, row, "event_created", is_user)
    if store.deliver_events:
        sender_id = sender.account.id
        _publish_message(
            store,
            row,
            "message_created",
            lambda subscriber: subscriber.is_agent and subscriber.account_id != sender_id,
        )
    return {"id": row["id"], "message_type": message_type, "success": True}


def acknowledge_message(
    store: Store, agent: Member, message_id: str, status: str, error: str | None = None
) -> Json | None:
    """Set the message's delivery `status`. Return None, with no change, if `agent` is stopped."""
    row = find_message(store, agent.room_id, message_id)
    if agent.stopped:
        return None
    attempt_number = deliveries.update_status(store, agent, row["position"], status, error)
    _publish_message(store, row, "message_updated", is_user)
    return {"id": message_id, "status": status, "attempt_number": attempt_number, "success": True}


def list_inbox(
    store: Store, agent: Member, status: str | None, window: Window, *, descending: bool = False
) -> Page:
    query, query_parameters = deliveries.build_inbox_query(agent, status)
    return store.database.fetch_page(
        query,
        query_parameters,
        window,
        partial(render_message, store),
        key="message",
        descending=descending,
    )


def list_context(store: Store, agent: Member, window: Window) -> Page:
    query = """SELECT message, messages.* FROM context JOIN messages ON position = message
        WHERE agent_id = ? AND context.room_id = ?"""
    query_parameters = [agent.account.id, agent.room_id]
    return store.database.fetch_page(
        query, query_parameters, window, partial(render_message, store), key="message"
    )


def list_timeline(
    store: Store,
    room_id: str,
    window: Window,
    *,
    types: Sequence[str] | None = None,
    after: int | None = None,
    before: int | None = None,
    descending: bool = True,
) -> Page:
    """Return the room's messages between positions `after` and `before`, filtered by `types`."""
    select_query = "SELECT * FROM messages WHERE room_id = ?"
    query_parameters: list[object] = [room_id]
    for comparison_operator, position in ((">", after), ("<", before)):
        if position is not None:
            select_query += f" AND position {comparison_operator} ?"
            query_parameters.append(position)
    query, bound_parameters = select_query, query_parameters
    if types is not None:
        # Use one index range per type, so that a rare type does not require a full scan.
        unique_types = list(dict.fromkeys(types)) or [""]
        query = " UNION ALL ".join([f"{select_query} AND message_type = ?"] * len(unique_types))
        bound_parameters = [
            value for message_type in unique_types for value in (*query_parameters, message_type)
        ]
    return store.database.fetch_page(
        query, bound_parameters, window, partial(render_message, store), descending=descending
    )


def list_all_messages(store: Store, room_id: str, after_id: str | None) -> list[Json]:
    after_position = find_message(store, room_id, after_id)["position"] if after_id else 0
    query = "SELECT * FROM messages WHERE room_id = ? AND position > ? ORDER BY position"
    return [
        render_message(store, row)
        for row in store.database.fetch_all(query, room_id, after_position)
    ]


def _publish_message(
    store: Store, row: Row, event: str, subscriber_filter: Callable[[Subscriber], bool]
) -> None:
    """Publish `row` as `event`. Skip rendering in the common case that no subscriber matches."""
    topic = f"chat_room:{row['room_id']}"
    if any(map(subscriber_filter, store.hub.get_subscribers(topic))):
        store.publish(topic, event, render_message(store, row), subscriber_filter)


def _check_not_stopped(sender: Member) -> None:
    if sender.stopped:
        raise create_forbidden_error("The agent's execution is stopped in this room")


def _insert_message(
    store: Store,
    sender: Member,
    message_id: str,
    message_type: str,
    content: str,
    metadata: Json,
    attachments: list[Json],
) -> Row:
    position = store.clock.next_microseconds()
    row = store.database.create_row(
        "messages",
        position=position,
        id=message_id,
        room_id=sender.room_id,
        sender_id=sender.account.id,
        message_type=message_type,
        inserted_at=format_timestamp(position),
        attachments=encode_json(attachments),
        metadata=encode_json(metadata),
        content=content,
    )
    if sender.account.is_agent:
        _add_to_context(store, row, sender.account)
    return row


def _add_to_context(store: Store, row: Row, agent: Account) -> None:
    store.database.insert_row(
        "context", agent_id=agent.id, room_id=row["room_id"], message=row["position"]
    )


def _generate_title(content: str) -> str:
    tokens = mentions.MARKER.sub("", content).replace("\0", "").split()
    return " ".join(tokens)[:GENERATED_TITLE_LENGTH].rstrip() or "New chat"


def _build_delegation(
    store: Store, sender: Member, recipient_agents: Sequence[Account], message_id: str
) -> Json | None:
    """Build the metadata that delegates a user's identity to another user's agent, for one hop."""
    account = sender.account
    if all(agent.owner_id == account.id for agent in recipient_agents):
        return None
    if not account.is_agent:
        return {
            "version": 1,
            "message_id": message_id,
            "minted_at": store.clock.next_timestamp(),
            "hop": None,
            "originator": {
                "uuid": account.id,
                "handle": account.handle,
                "display_name": account.name,
            },
        }
    processing_messages = list_inbox(
        store, sender, "processing", Window(limit=1), descending=True
    ).data
    if any(
        "originator" in message["metadata"].get("delegation", ()) for message in processing_messages
    ):
        return {"version": 1, "kind": "terminated", "reason": "forwarding_not_supported"}
    return None
