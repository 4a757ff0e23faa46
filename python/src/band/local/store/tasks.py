"""Storage of a room's tasks and board, as the JSON documents that the API returns."""

import re

from band.local.store import history
from band.local.store.database import Page, Window
from band.local.store.rooms import Member
from band.local.store.state import Store
from band.local.wire import (
    Json,
    create_field_error,
    create_not_found_error,
    decode_json,
    encode_json,
    generate_id,
)

# A task's overall status is the first status in this list that any assignee has.
STATUS_PRECEDENCE = ("blocked", "failed", "in_progress", "in_review", "pending", "completed")
EVENT_BY_TRANSITION = {
    ("active", "cancelled"): "cancelled",
    ("active", "archived"): "archived",
    ("archived", "active"): "unarchived",
}
ASSIGNMENT_FIELDS = ("status", "active_form", "linked_native_id")
SHARED_FIELDS = ("subject", "detail")


def find_task(store: Store, room_id: str, id_or_number: str) -> Json:
    """Return the task whose id or number is `id_or_number`."""
    lookup_column = "number" if re.fullmatch(r"[0-9]+", id_or_number) else "id"
    query = f"SELECT document FROM tasks WHERE room_id = ? AND {lookup_column} = ?"
    row = store.database.fetch_one(query, room_id, id_or_number.lower())
    if row is None:
        raise create_not_found_error("Task")
    task: Json = decode_json(row["document"])
    return task


def list_tasks(store: Store, room_id: str, state: str, window: Window) -> Page:
    query, query_parameters = "SELECT * FROM tasks WHERE room_id = ?", [room_id]
    if state != "all":
        query += " AND state = ?"
        query_parameters.append(state)
    return store.database.fetch_page(
        query, query_parameters, window, lambda row: decode_json(row["document"]), key="number"
    )


def create_task(
    store: Store, author: Member, subject: str, detail: str, supersedes: str | None
) -> Json:
    room_id = author.room_id
    last_number = store.database.fetch_int(
        "SELECT max(number) FROM tasks WHERE room_id = ?", room_id
    )
    task: Json = {
        "id": generate_id(),
        "number": last_number + 1,
        "chat_room_id": room_id,
        "subject": subject,
        "detail": detail,
        "state": "active",
        "overall_status": "pending",
        "assignments": [],
        "created_by": author.account.to_summary(),
        "superseded_by_id": None,
        "inserted_at": store.clock.next_timestamp(),
        "started_at": None,
        "completed_at": None,
    }
    if supersedes:
        _supersede_task(store, author, find_task(store, room_id, supersedes), task["id"])
    initial_fields = {"subject": subject, "detail": detail}
    history.record_entry(store, task["id"], author.account, "created", initial_fields)
    return _save_task(store, task, "task_created")


def update_task(store: Store, author: Member, task: Json, fields: Json) -> Json:
    """Apply `fields` to `task`. One call can unarchive and edit it, or edit and archive it."""

    def record_change(event: str, payload: Json) -> None:
        if payload:
            history.record_entry(store, task["id"], author.account, event, payload)

    def set_state(state: str) -> None:
        if state == task["state"]:
            return
        event = EVENT_BY_TRANSITION.get((task["state"], state))
        if event is None:
            raise create_field_error("/state", f"cannot transition from {task['state']} to {state}")
        record_change(event, history.apply_changes(task, {"state": state}))

    if fields.get("state") == "active":
        set_state("active")
    if task["state"] != "active" and (edited_fields := sorted(fields.keys() - {"state"})):
        raise create_field_error(
            f"/{edited_fields[0]}", f"requires an active task, but its state is {task['state']}"
        )
    record_change(
        "edited", history.apply_changes(task, {name: fields.get(name) for name in SHARED_FIELDS})
    )
    if fields.keys() & ASSIGNMENT_FIELDS:
        record_change("status_changed", _report_progress(store, author, task, fields))
    if "comment" in fields:
        record_change("commented", {"text": fields["comment"]})
    set_state(fields.get("state") or task["state"])
    return _save_task(store, task, "task_updated")


def _report_progress(store: Store, author: Member, task: Json, update_fields: Json) -> Json:
    """Update the assignment of `author`, and return its status change, if any."""
    timestamp, assignments = store.clock.next_timestamp(), task["assignments"]
    assignment = next(
        (entry for entry in assignments if entry["assignee"]["id"] == author.account.id), None
    )
    if assignment is None:
        assignee = author.account.to_summary()
        assignment = {
            "assignee": assignee,
            "status": None,
            "active_form": "",
            "linked_native_id": "",
        }
        assignments.append(assignment)
    status_change = history.apply_changes(
        assignment, {"status": update_fields.get("status") or assignment["status"] or "pending"}
    )
    assignment |= {
        name: update_fields[name] for name in ASSIGNMENT_FIELDS if name in update_fields
    } | {"updated_at": timestamp}
    if status_change and "linked_native_id" in update_fields:
        status_change["linked_native_id"] = update_fields["linked_native_id"]

    overall_status = min((entry["status"] for entry in assignments), key=STATUS_PRECEDENCE.index)
    task["overall_status"] = overall_status
    if overall_status != "pending":
        task["started_at"] = task["started_at"] or timestamp
    task["completed_at"] = (
        (task["completed_at"] or timestamp) if overall_status == "completed" else None
    )
    return status_change


def _supersede_task(store: Store, author: Member, task: Json, successor_id: str) -> None:
    if task["state"] != "active":
        raise create_field_error(
            "/supersedes_id", f"requires an active task, but its state is {task['state']}"
        )
    successor_fields = {"superseded_by_id": successor_id}
    state_change = history.apply_changes(task, {"state": "superseded"})
    history.record_entry(
        store, task["id"], author.account, "superseded", state_change | successor_fields
    )
    _save_task(store, task | successor_fields, "task_updated")


def _save_task(store: Store, task: Json, event: str) -> Json:
    task["updated_at"] = store.clock.next_timestamp()
    room_id = task["chat_room_id"]
    statement = "REPLACE INTO tasks (room_id, number, id, state, document) VALUES (?, ?, ?, ?, ?)"
    store.database.execute_statement(
        statement, room_id, task["number"], task["id"], task["state"], encode_json(task)
    )
    store.publish(f"room_tasks:{room_id}", event, task)
    return task


def get_board(store: Store, room_id: str) -> Json:
    if row := store.database.fetch_one("SELECT document FROM boards WHERE room_id = ?", room_id):
        board: Json = decode_json(row["document"])
        return board
    null_fields = (
        "goal_title",
        "goal_summary",
        "created_by",
        "updated_by",
        "inserted_at",
        "updated_at",
    )
    return {"chat_room_id": room_id, **dict.fromkeys(null_fields)}


def set_board(store: Store, author: Member, fields: Json) -> Json:
    room_id, actor, timestamp = (
        author.room_id,
        author.account.to_summary(),
        store.clock.next_timestamp(),
    )
    board = get_board(store, room_id)
    if change_by_field := history.apply_changes(board, fields):
        is_first = board["created_by"] is None
        if is_first:
            board |= {"created_by": actor, "inserted_at": timestamp}
        board |= {"updated_by": actor, "updated_at": timestamp}
        event = "goal_set" if is_first else "goal_edited"
        history.record_entry(store, room_id, author.account, event, change_by_field)
        store.database.execute_statement(
            "REPLACE INTO boards VALUES (?, ?)", room_id, encode_json(board)
        )
        store.publish(f"room_tasks:{room_id}", "board_updated", board)
    return board
