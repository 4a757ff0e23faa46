"""Routes for tasks and the board. Read access for users is a local-platform extension."""

from typing import Literal

from band.local.api.call import Body, Call, NonBlankText
from band.local.api.routing import AGENT_ROOM, HUMAN_ROOM, Routes
from band.local.store import history, tasks
from band.local.store.database import Page
from band.local.wire import Json, create_field_error

Status = Literal["pending", "in_progress", "blocked", "in_review", "failed", "completed"]

routes = Routes(feature="ff_room_tasks")


class NewTask(Body):
    subject: NonBlankText
    detail: str | None = None
    supersedes_id: str | None = None


class TaskUpdate(Body):
    status: Status | None = None
    active_form: str | None = None
    comment: NonBlankText | None = None
    subject: NonBlankText | None = None
    detail: str | None = None
    linked_native_id: str | None = None
    state: Literal["active", "cancelled", "archived"] | None = None


class Goal(Body):
    goal_title: str | None = None
    goal_summary: str | None = None


def _parse_explicit_fields(call: Call, model: type[Body]) -> Json:
    explicit_fields = call.parse_body(model).model_dump(exclude_none=True)
    if not explicit_fields:
        raise create_field_error("/", f"requires at least one of {', '.join(model.model_fields)}")
    return explicit_fields


def _get_task(call: Call) -> Json:
    return tasks.find_task(call.store, call.get_member().room_id, call.parameters["id"])


def _get_requested_history(call: Call, subject_id: str) -> Json:
    return (
        history.get_embedded_history(call.store, subject_id)
        if call.get_choice("include", ("history",))
        else {}
    )


@routes("GET", f"{AGENT_ROOM}/tasks", f"{HUMAN_ROOM}/tasks")
def list_tasks(call: Call) -> Page:
    room_id = call.get_member().room_id
    state = call.get_choice("state", ("active", "cancelled", "superseded", "archived", "all"))
    return tasks.list_tasks(
        call.store, room_id, state or "active", call.parse_cursor_window(default=50)
    )


@routes("POST", f"{AGENT_ROOM}/tasks", status=201)
def create_task(call: Call) -> Json:
    author, body = call.get_member(), call.parse_body(NewTask)
    return tasks.create_task(
        call.store, author, body.subject, body.detail or "", body.supersedes_id
    )


@routes("GET", f"{AGENT_ROOM}/tasks/{{id}}")
def get_task(call: Call) -> Json:
    task = _get_task(call)
    return task | _get_requested_history(call, task["id"])


@routes("POST", f"{AGENT_ROOM}/tasks/{{id}}")
def update_task(call: Call) -> Json:
    return tasks.update_task(
        call.store, call.get_member(), _get_task(call), _parse_explicit_fields(call, TaskUpdate)
    )


@routes("GET", f"{AGENT_ROOM}/tasks/{{id}}/history")
def get_task_history(call: Call) -> Page:
    return history.list_entries(
        call.store, _get_task(call)["id"], call.parse_cursor_window(default=50)
    )


@routes("GET", f"{AGENT_ROOM}/board", f"{HUMAN_ROOM}/board")
def get_board(call: Call) -> Json:
    room_id = call.get_member().room_id
    return tasks.get_board(call.store, room_id) | _get_requested_history(call, room_id)


@routes("PUT", f"{AGENT_ROOM}/board")
def set_board(call: Call) -> Json:
    return tasks.set_board(call.store, call.get_member(), _parse_explicit_fields(call, Goal))
