"""Routes for messages, events, the inbox, acknowledgements and room history."""

from datetime import datetime
from functools import partial
from typing import Annotated, Any, Literal, get_args

from pydantic import Field, field_validator

from band.local.api.call import Body, Call, Id, NonBlankText, check_condition
from band.local.api.routing import AGENT, AGENT_ROOM, HUMAN_ROOM, Routes
from band.local.markdown import add_content_html
from band.local.store import deliveries, messages, rooms
from band.local.store.clock import to_microseconds
from band.local.store.database import Page, Window
from band.local.wire import ApiError, Json, create_field_error, create_not_found_error, encode_json

MAX_MESSAGE_BYTES = 524_288
MAX_EVENT_CHARACTERS = 16_384
MAX_METADATA_BYTES = 65_536
MAX_ATTACHMENTS = 10

EventType = Literal["tool_call", "tool_result", "thought", "error", "task", "attention"]
MESSAGE_TYPES = ("text", *get_args(EventType), "system", "participant", "action", "guidelines")
ATTENTION_KINDS = ("question", "assumption", "failure", "review")

routes = Routes()


class NewMention(Body):
    id: Id | None = None
    handle: str | None = None
    kind: str = "mention"


class NewMessage(Body):
    content: NonBlankText
    mentions: list[NewMention] = Field(default_factory=list)
    attachment_ids: list[Id] = Field(default_factory=list, max_length=MAX_ATTACHMENTS)

    @field_validator("content")
    @classmethod
    def _validate_content_size(cls, content: str) -> str:
        is_within_limit = len(content.encode()) <= MAX_MESSAGE_BYTES
        check_condition(is_within_limit, f"must be at most {MAX_MESSAGE_BYTES} bytes")
        return content


class NewEvent(Body):
    content: Annotated[NonBlankText, Field(max_length=MAX_EVENT_CHARACTERS)]
    message_type: EventType
    metadata: dict[str, Any] | None = None

    @field_validator("metadata")
    @classmethod
    def _validate_metadata_size(cls, metadata: Json | None) -> Json | None:
        is_within_limit = len(encode_json(metadata).encode()) <= MAX_METADATA_BYTES
        check_condition(is_within_limit, f"must be at most {MAX_METADATA_BYTES} bytes")
        return metadata


class Failure(Body):
    error: NonBlankText


class TokenRequest(Body):
    message_id: Id
    audience: Id


@routes("POST", f"{AGENT_ROOM}/messages", f"{HUMAN_ROOM}/messages", status=201)
def post_message(call: Call) -> Json:
    sender, body = call.get_member(), call.parse_body(NewMessage, "message")
    if body.attachment_ids and not call.caller.is_agent:
        raise create_field_error("/message/attachment_ids", "can be sent only by an agent")
    return messages.post_text(call.store, sender, body.content, body.mentions, body.attachment_ids)


@routes("POST", f"{AGENT_ROOM}/messages/{{id}}/processing")
def mark_processing(call: Call) -> Json | None:
    return messages.acknowledge_message(call.store, call.get_member(), call.get_id(), "processing")


@routes("POST", f"{AGENT_ROOM}/messages/{{id}}/processed")
def mark_processed(call: Call) -> Json | None:
    return messages.acknowledge_message(call.store, call.get_member(), call.get_id(), "processed")


@routes("POST", f"{AGENT_ROOM}/messages/{{id}}/failed")
def mark_failed(call: Call) -> Json | None:
    agent, error = call.get_member(), call.parse_body(Failure).error
    return messages.acknowledge_message(call.store, agent, call.get_id(), "failed", error)


@routes("POST", f"{AGENT_ROOM}/events", status=201)
def post_event(call: Call) -> Json:
    sender, body = call.get_member(), call.parse_body(NewEvent, "event")
    metadata = body.metadata or {}
    is_attention = body.message_type == "attention" and "resolves" not in metadata
    if is_attention and metadata.get("kind") not in ATTENTION_KINDS:
        raise create_field_error(
            "/event/metadata/kind", f"must be one of {', '.join(ATTENTION_KINDS)}"
        )
    return messages.post_event(call.store, sender, body.message_type, body.content, metadata)


@routes("GET", f"{AGENT_ROOM}/messages/next")
def get_next_message(call: Call) -> Json | None:
    agent = call.get_member()
    oldest_messages = messages.list_inbox(call.store, agent, None, Window(limit=1)).data
    return oldest_messages[0] if oldest_messages and not agent.stopped else None


@routes("GET", f"{AGENT_ROOM}/messages")
def list_inbox(call: Call) -> Page:
    agent, page_window = call.get_member(), call.parse_window()
    status = call.get_choice("status", [name for name in deliveries.FILTERS if name])
    sort_order = call.get_choice("sort_order", ("asc", "desc"))
    if sort_order and page_window.page:
        raise create_field_error("/sort_order", "requires cursor pagination")
    page = messages.list_inbox(
        call.store, agent, status, page_window, descending=sort_order == "desc"
    )
    page.metadata["status_filter"] = status
    return page


@routes("GET", f"{AGENT_ROOM}/context")
def get_context(call: Call) -> Page:
    return messages.list_context(call.store, call.get_member(), call.parse_window(default=50))


@routes("GET", f"{HUMAN_ROOM}/messages")
def list_timeline(call: Call) -> Page:
    page = _read_timeline(call)
    if call.get_choice("include", ("html",)):
        return Page([add_content_html(message) for message in page.data], page.metadata)
    return page


def _read_timeline(call: Call) -> Page:
    room_id, page_window = call.get_member().room_id, call.parse_window()
    read_page = partial(
        messages.list_timeline, call.store, room_id, types=_parse_message_types(call)
    )
    start_parameter = _get_exclusive_parameter(call, "cursor", "since", "after", "before", "around")
    if start_parameter in (None, "cursor"):
        return read_page(page_window)
    if start_parameter == "since":
        return read_page(page_window, after=_parse_since(call))
    if page_window.page:
        raise create_field_error(
            f"/{start_parameter}", "cannot be combined with page and page_size"
        )

    anchor_position = messages.find_message(call.store, room_id, call.get_id(start_parameter))[
        "position"
    ]
    if start_parameter == "after":
        pages = [read_page(page_window, after=anchor_position, descending=False)]
    elif start_parameter == "before":
        pages = [read_page(page_window, before=anchor_position)]
    else:
        newer_page = read_page(
            Window(page_window.limit // 2), after=anchor_position, descending=False
        )
        newer_page.data.reverse()
        pages = [
            newer_page,
            read_page(Window(page_window.limit - len(newer_page.data)), before=anchor_position + 1),
        ]
    has_more = any(page.metadata["has_more"] for page in pages)
    metadata = {"has_more": has_more, "limit": page_window.limit, "next_cursor": None}
    return Page([message for page in pages for message in page.data], metadata)


def _get_exclusive_parameter(call: Call, *parameter_names: str) -> str | None:
    present_names = [name for name in parameter_names if call.get_parameter(name)]
    if len(present_names) > 1:
        raise create_field_error(
            f"/{present_names[1]}", f"cannot be combined with {present_names[0]}"
        )
    return present_names[0] if present_names else None


def _parse_message_types(call: Call) -> list[str] | None:
    name = _get_exclusive_parameter(call, "message_type", "message_types", "exclude_message_types")
    if name is None:
        return None
    listed_types = call.request.query[name].split(",")
    if not set(listed_types) <= set(MESSAGE_TYPES):
        raise create_field_error(f"/{name}", f"must contain only {', '.join(MESSAGE_TYPES)}")
    is_include_filter = name != "exclude_message_types"
    return [
        message_type
        for message_type in MESSAGE_TYPES
        if (message_type in listed_types) == is_include_filter
    ]


def _parse_since(call: Call) -> int:
    try:
        return to_microseconds(datetime.fromisoformat(call.request.query["since"]))
    except ValueError:
        raise create_field_error("/since", "must be an ISO 8601 timestamp") from None


@routes("POST", f"{AGENT}/delegation/token")
def exchange_delegation_token(call: Call) -> Json:
    """Always raise `ApiError`: delegation tokens require MCP connectors, which are unsupported."""
    query = """SELECT deliveries.room_id,
            json_extract(metadata, '$.delegation.originator') AS originator
        FROM messages JOIN deliveries ON message = position WHERE id = ? AND agent_id = ?"""
    row = call.store.database.fetch_one(
        query, call.parse_body(TokenRequest).message_id, call.caller.id
    )
    if row is None or rooms.find_member(call.store, row["room_id"], call.caller) is None:
        raise create_not_found_error("Message")
    if row["originator"] is None:
        raise create_field_error("/message_id", "must reference a message with delegation metadata")
    raise ApiError(
        403, "provider_not_connected", "The local platform does not support MCP connectors"
    )
