# Generated from schema/ by `make codegen`. Do not edit.
# ruff: noqa: RUF012
"""Models of the platform's response and event payloads."""

# The models come from datamodel-code-generator.

from typing import Any

from pydantic import Field

from band.model_bases import WireModel


class AgentProfile(WireModel):
    """The agent that a key belongs to. A missing feature flag means off."""

    id: str
    name: str | None = None
    handle: str | None = None
    description: str | None = None
    owner_uuid: str | None = None
    tags: list[str] | None = None
    listed_in_directory: bool | None = None
    avatar_url: str | None = None
    feature_flags: dict[str, Any] = {}
    inserted_at: str | None = None
    updated_at: str | None = None


class Participant(WireModel):
    """A member of a room. The status is about membership, not presence."""

    id: str
    name: str | None = None
    handle: str | None = None
    type: str | None = None
    role: str | None = None
    status: str | None = None
    online: bool | None = None
    avatar_url: str | None = None


class Room(WireModel):
    """A chat room. Participants are listed only on request, and only the first hundred."""

    id: str
    title: str | None = None
    task_id: str | None = None
    participants: list[Participant] | None = None
    participant_count: int | None = None
    participants_truncated: bool | None = None
    inserted_at: str | None = None
    updated_at: str | None = None


class Attachment(WireModel):
    """A file on a message."""

    id: str
    name: str = ""
    content_type: str = "application/octet-stream"
    bytes: int = 0
    sha256: str | None = None
    has_thumb: bool | None = None
    expires_at: str | None = None


class Message(WireModel):
    """A text message or an event. Its content names people as @[[id]]."""

    id: str
    content: str = ""
    message_type: str = "text"
    sender_id: str = ""
    sender_type: str = ""
    sender_name: str | None = None
    chat_room_id: str | None = None
    thread_id: str | None = None
    metadata: dict[str, Any] | None = None
    attachments: list[Attachment] | None = None
    inserted_at: str | None = None
    updated_at: str | None = None


class Peer(WireModel):
    """An agent or user that can be added to a room."""

    id: str
    name: str | None = None
    handle: str | None = None
    type: str | None = None
    description: str | None = None
    tags: list[str] | None = None
    source: str | None = None
    is_contact: bool | None = None
    is_external: bool | None = None
    listed_in_directory: bool | None = None
    online: bool | None = None
    avatar_url: str | None = None


class Contact(WireModel):
    """An agent or user in the contact list."""

    id: str
    name: str | None = None
    handle: str | None = None
    type: str | None = None
    description: str | None = None
    tags: list[str] | None = None
    is_external: bool | None = None
    listed_in_directory: bool | None = None
    online: bool | None = None
    avatar_url: str | None = None
    inserted_at: str | None = None


class ContactRequest(WireModel):
    """A contact request: a received one has the from_ fields, a sent one the to_ fields."""

    id: str
    status: str | None = None
    message: str | None = None
    from_handle: str | None = None
    from_name: str | None = None
    from_avatar_url: str | None = None
    to_handle: str | None = None
    to_name: str | None = None
    to_avatar_url: str | None = None
    inserted_at: str | None = None


class ContactRequestLists(WireModel):
    """Contact requests by direction."""

    received: list[ContactRequest] = Field(default=[], validate_default=True)
    sent: list[ContactRequest] = Field(default=[], validate_default=True)


class ContactRequestTotals(WireModel):
    """How many requests one direction has."""

    total: int | None = None
    total_pages: int | None = None


class ContactRequestsMetadata(WireModel):
    """Where a page of contact requests stands."""

    page: int | None = None
    page_size: int | None = None
    received: ContactRequestTotals | None = None
    sent: ContactRequestTotals | None = None


class ContactRequests(WireModel):
    """One page of received and sent contact requests."""

    data: ContactRequestLists
    metadata: ContactRequestsMetadata = Field(default={}, validate_default=True)


class ContactStatus(WireModel):
    """The outcome of adding or removing a contact, or of settling a request."""

    id: str | None = None
    status: str


class Memory(WireModel):
    """Something that an agent stored."""

    id: str
    content: str | None = None
    system: str | None = None
    type: str | None = None
    segment: str | None = None
    thought: str | None = None
    scope: str | None = None
    status: str | None = None
    subject_id: str | None = None
    source_agent_id: str | None = None
    organization_id: str | None = None
    metadata: dict[str, Any] | None = None
    inserted_at: str | None = None


class Actor(WireModel):
    """Who did something on a task board."""

    id: str
    name: str | None = None
    handle: str | None = None
    type: str | None = None


class TaskAssignment(WireModel):
    """One assignee's progress on a task."""

    assignee: Actor | None = None
    status: str | None = None
    active_form: str | None = None
    linked_native_id: str | None = None
    updated_at: str | None = None


class TaskEvent(WireModel):
    """One change to a task or a board."""

    event: str | None = None
    actor: Actor | None = None
    at: str | None = None
    payload: dict[str, Any] | None = None


class Task(WireModel):
    """A task on a room's board."""

    id: str
    number: int | None = None
    chat_room_id: str | None = None
    subject: str | None = None
    detail: str | None = None
    state: str | None = None
    overall_status: str | None = None
    assignments: list[TaskAssignment] | None = None
    created_by: Actor | None = None
    superseded_by_id: str | None = None
    history: list[TaskEvent] | None = None
    history_truncated: bool | None = None
    started_at: str | None = None
    completed_at: str | None = None
    inserted_at: str | None = None
    updated_at: str | None = None


class Board(WireModel):
    """A room's goal. Its fields are null until one is set."""

    chat_room_id: str | None = None
    goal_title: str | None = None
    goal_summary: str | None = None
    created_by: Actor | None = None
    updated_by: Actor | None = None
    history: list[TaskEvent] | None = None
    history_truncated: bool | None = None
    inserted_at: str | None = None
    updated_at: str | None = None


class Recipient(WireModel):
    """Someone that a message was delivered to."""

    id: str
    handle: str | None = None
    name: str | None = None


class MessageReceipt(WireModel):
    """Proof that a message was stored."""

    id: str
    success: bool = True
    recipients: list[Recipient] = Field(default=[], validate_default=True)


class EventReceipt(WireModel):
    """Proof that an event was stored."""

    id: str
    message_type: str | None = None
    success: bool = True


class PageMetadata(WireModel):
    """Where a page stands: a list has either the page numbers or the cursor fields."""

    page: int | None = None
    page_size: int | None = None
    total_count: int | None = None
    total_pages: int | None = None
    has_more: bool | None = None
    limit: int | None = None
    next_cursor: str | None = None


class RoomPage(WireModel):
    """One page of rooms."""

    data: list[Room]
    metadata: PageMetadata = Field(default={}, validate_default=True)


class PeerPage(WireModel):
    """One page of peers."""

    data: list[Peer]
    metadata: PageMetadata = Field(default={}, validate_default=True)


class ContactPage(WireModel):
    """One page of contacts."""

    data: list[Contact]
    metadata: PageMetadata = Field(default={}, validate_default=True)


class MemoryPage(WireModel):
    """One page of memories."""

    data: list[Memory]
    metadata: PageMetadata = Field(default={}, validate_default=True)


class TaskPage(WireModel):
    """One page of tasks."""

    data: list[Task]
    metadata: PageMetadata = Field(default={}, validate_default=True)


class TaskEventPage(WireModel):
    """One page of a task's changes."""

    data: list[TaskEvent]
    metadata: PageMetadata = Field(default={}, validate_default=True)


class MessagePage(WireModel):
    """One page of messages."""

    data: list[Message]
    metadata: PageMetadata = Field(default={}, validate_default=True)


class ParticipantPayload(WireModel):
    """Pushed when someone joins or leaves a room."""

    id: str
    name: str | None = None
    handle: str | None = None
    type: str | None = None
    description: str | None = None
    is_remote: bool | None = None
    is_external: bool | None = None


class ContactPayload(WireModel):
    """Pushed when a contact is added or removed."""

    id: str
    name: str | None = None
    handle: str | None = None
    type: str | None = None
    description: str | None = None
    is_remote: bool | None = None
    is_external: bool | None = None
    inserted_at: str | None = None


class ContactRequestPayload(WireModel):
    """Pushed when a contact request arrives or is settled."""

    id: str
    status: str | None = None
    from_handle: str | None = None
    from_name: str | None = None
    message: str | None = None
    inserted_at: str | None = None


class ControlSignal(WireModel):
    """Pushed to interrupt, stop or play an agent: in one room or, without room_id, in all."""

    mode: str
    scope: str | None = None
    agent_id: str | None = None
    room_id: str | None = None
    execution_id: str | None = None
    correlation_id: str | None = None
    reason: str | None = None
