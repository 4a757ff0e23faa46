"""Routes for rooms, participants, the working indicator, and stop and play."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, model_validator

from band.local.api.call import Body, Call, Id, check_condition
from band.local.api.routing import AGENT, AGENT_ROOM, HUMAN, HUMAN_ROOM, Routes
from band.local.store import control, peers, rooms
from band.local.store.database import Page
from band.local.wire import Json, create_forbidden_error, create_not_found_error

MAX_TITLE_LENGTH = 120
MAX_INCLUDED_PARTICIPANTS = 100
MAX_TOOL_NAME_LENGTH = 128

routes = Routes()


def _validate_title(text: str) -> str:
    title = text.strip()
    check_condition(
        1 <= len(title) <= MAX_TITLE_LENGTH, f"must be 1 to {MAX_TITLE_LENGTH} characters"
    )
    check_condition(not re.search(r"[\r\n\0]", title), "must not contain line breaks or NUL")
    return title


Title = Annotated[str, AfterValidator(_validate_title)]


class NewRoom(Body):
    title: Title | None = None
    task_id: Id | None = None


class RoomUpdate(Body):
    title: Title


class NewParticipant(Body):
    participant_id: Id
    role: Literal["owner", "admin", "member"] = "member"


class ActivityDetails(Body):
    kind: Literal["reasoning", "tool_call", "memory", "permission"] = "reasoning"
    name: str | None = None

    @model_validator(mode="after")
    def _validate_name(self) -> Self:
        is_tool_call = self.kind == "tool_call"
        check_condition(
            bool(self.name) == is_tool_call, "name goes with tool_call, and only with it"
        )
        if self.name:
            self.name = re.sub(r"[^A-Za-z0-9_.:/@-]", "_", self.name[:MAX_TOOL_NAME_LENGTH])
        return self


class ActivityReport(Body):
    working: bool
    activity: ActivityDetails | None = None


@routes("POST", f"{AGENT_ROOM}/activity")
def report_activity(call: Call) -> Json:
    member, activity_report = call.get_member(), call.parse_body(ActivityReport)
    is_working = activity_report.working and not member.stopped
    activity = (
        (activity_report.activity or ActivityDetails()).model_dump(exclude_none=True)
        if is_working
        else None
    )
    call.store.activity.report_activity(member.room_id, call.caller.id, activity)
    return {"working": is_working}


@routes("GET", f"{AGENT_ROOM}/participants")
def list_participants(call: Call) -> list[Json]:
    return _render_participants(call, call.get_member().room_id)


def _render_participants(call: Call, room_id: str) -> list[Json]:
    return [
        rooms.render_member(call.store, member) for member in rooms.get_members(call.store, room_id)
    ]


@routes("GET", f"{HUMAN_ROOM}/participants")
def list_participant_details(call: Call) -> Page:
    account_type = call.get_choice("participant_type", ("User", "Agent"))
    return rooms.list_members(
        call.store, call.get_member().room_id, account_type, call.parse_window()
    )


@routes("POST", f"{AGENT_ROOM}/participants", f"{HUMAN_ROOM}/participants", status=201)
def add_participant(call: Call) -> Json:
    store, room_id = call.store, call.get_member().room_id
    body = call.parse_body(NewParticipant, "participant")
    account = store.accounts.find(body.participant_id)
    if account is None:
        raise create_not_found_error("Participant")
    is_present = rooms.find_member(store, room_id, account) is not None
    if not is_present and not peers.can_reach(store, call.caller, account):
        raise create_forbidden_error(
            "An agent can add only its owner, its owner's agents and its contacts"
        )
    return rooms.render_member(store, rooms.add_member(store, room_id, account, body.role))


@routes("DELETE", f"{AGENT_ROOM}/participants/{{id}}", f"{HUMAN_ROOM}/participants/{{id}}")
def remove_participant(call: Call) -> Json:
    removed_member = rooms.remove_member(call.store, call.get_member(), call.get_id())
    return rooms.render_member(call.store, removed_member)


@routes("GET", f"{AGENT}/chats")
def list_agent_rooms(call: Call) -> Page:
    page = rooms.list_rooms(call.store, call.caller, call.parse_page_window())
    if call.get_choice("include", ("participants",)):
        for room in page.data:
            participants = sorted(
                _render_participants(call, room["id"]), key=lambda participant: participant["id"]
            )
            room["participants"] = participants[:MAX_INCLUDED_PARTICIPANTS]
            room["participant_count"] = len(participants)
            room["participants_truncated"] = len(participants) > MAX_INCLUDED_PARTICIPANTS
    return page


@routes("GET", f"{HUMAN}/chats")
def list_human_rooms(call: Call) -> Page:
    return rooms.list_rooms(call.store, call.caller, call.parse_window())


@routes("POST", f"{AGENT}/chats", f"{HUMAN}/chats", status=201)
def create_room(call: Call) -> Json:
    body = call.parse_body(NewRoom, "chat")
    return rooms.create_room(call.store, call.caller, body.title, body.task_id)


@routes("GET", AGENT_ROOM, HUMAN_ROOM)
def get_room(call: Call) -> Json:
    return rooms.get_room(call.store, call.get_member())


@routes("PATCH", AGENT_ROOM)
def rename_room(call: Call) -> Json:
    member = call.get_member()
    if member.role != "owner":
        raise create_forbidden_error("Only an owner of the room can rename it")
    rooms.rename_room(call.store, member.room_id, call.parse_body(RoomUpdate, "chat").title)
    return rooms.get_room(call.store, member)


@routes("POST", f"{HUMAN_ROOM}/agents/stop")
def stop_agents(call: Call) -> Json:
    return {"agent_ids": control.set_stopped(call.store, call.get_member().room_id, stopped=True)}


@routes("POST", f"{HUMAN_ROOM}/agents/play")
def play_agents(call: Call) -> Json:
    return {"agent_ids": control.set_stopped(call.store, call.get_member().room_id, stopped=False)}
