"""The delivery status of a message for each agent that it mentions.

pending -> delivered -> processing -> processed or failed. A message is `delivered` if the agent was
subscribed when it was posted. Any status can return to `processing`, which starts a new attempt.
"""

from sqlite3 import Row

from band.local.store.rooms import Member
from band.local.store.state import Store
from band.local.wire import (
    Json,
    create_field_error,
    create_not_found_error,
    decode_json,
    encode_json,
)

UNPROCESSED_STATUSES = ("pending", "delivered", "processing", "failed")
FILTERS: dict[str | None, tuple[str, ...]] = {
    None: UNPROCESSED_STATUSES,
    "pending": ("pending", "delivered", "failed"),
    "processing": ("processing",),
    "processed": ("processed",),
    "failed": ("failed",),
    "all": (*UNPROCESSED_STATUSES, "processed"),
}


def create_delivery(store: Store, message: int, room_id: str, agent_id: str) -> None:
    is_subscribed = store.hub.has_joined(agent_id, f"chat_room:{room_id}")
    store.database.insert_row(
        "deliveries",
        message=message,
        agent_id=agent_id,
        room_id=room_id,
        status="delivered" if is_subscribed else "pending",
        delivered_at=store.clock.next_timestamp() if is_subscribed else None,
        attempts="[]",
    )


def build_inbox_query(agent: Member, status: str | None) -> tuple[str, list[object]]:
    """Build one index range scan per status. SQLite merges them in order, which avoids a sort."""
    select_query = """SELECT message, messages.* FROM deliveries JOIN messages ON position = message
        WHERE agent_id = ? AND deliveries.room_id = ? AND status = ?"""
    delivery_statuses = FILTERS[status]
    query_parameters: list[object] = []
    for delivery_status in delivery_statuses:
        query_parameters += [agent.account.id, agent.room_id, delivery_status]
    return " UNION ALL ".join([select_query] * len(delivery_statuses)), query_parameters


def has_finished(store: Store, agent_id: str, room_id: str) -> bool:
    query = """SELECT 1 FROM deliveries
        WHERE agent_id = ? AND room_id = ? AND status IN ('pending', 'delivered', 'processing')"""
    return store.database.fetch_one(f"{query} LIMIT 1", agent_id, room_id) is None


def get_statuses(store: Store, message: int) -> Json:
    """Return the `delivery_status` of `message`, by agent id."""
    query = "SELECT * FROM deliveries WHERE message = ? AND status != 'pending'"
    return {
        row["agent_id"]: _render_delivery(row) for row in store.database.fetch_all(query, message)
    }


def _render_delivery(row: Row) -> Json:
    attempts = decode_json(row["attempts"])
    return {
        "status": row["status"],
        "current_attempt": len(attempts),
        "delivered_at": row["delivered_at"],
        "processed_at": attempts[-1]["completed_at"] if row["status"] == "processed" else None,
        "attempts": attempts,
    }


def update_status(store: Store, agent: Member, message: int, status: str, error: str | None) -> int:
    """Start or finish an attempt according to `status`, and return the attempt number."""
    query = "SELECT * FROM deliveries WHERE message = ? AND agent_id = ?"
    row = store.database.fetch_one(query, message, agent.account.id)
    if row is None:
        raise create_not_found_error("Message")
    attempts = decode_json(row["attempts"])
    is_open = row["status"] == "processing"
    timestamp = store.clock.next_timestamp()

    if status == "processing":
        if not is_open:
            attempt_number = len(attempts) + 1
            attempts.append(
                {"attempt_number": attempt_number, "status": status, "started_at": timestamp}
            )
    elif not is_open:
        raise create_field_error(
            "/processing_attempt", "does not exist; mark the message as processing first"
        )
    elif status == "processed":
        attempts[-1] |= {"status": "success", "completed_at": timestamp}
    else:
        attempts[-1] |= {"status": "failed", "completed_at": timestamp, "error": error}

    statement = """UPDATE deliveries SET status = ?, attempts = ?, delivered_at = ?
        WHERE message = ? AND agent_id = ?"""
    delivered_at = row["delivered_at"] or timestamp
    store.database.execute_statement(
        statement, status, encode_json(attempts), delivered_at, message, agent.account.id
    )
    return len(attempts)
