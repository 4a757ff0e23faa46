# Generated from schema/ by `make codegen`. Do not edit.
# ruff: noqa: E501
"""The arguments of each platform tool."""

# The models come from datamodel-code-generator.

from typing import Any, Literal

from pydantic import AliasChoices, Field

from band.model_bases import InputModel

type EventType = Literal["thought", "error", "task", "tool_call", "tool_result"]


type ParticipantRole = Literal["owner", "admin", "member"]


type SentStatus = Literal["pending", "approved", "rejected", "cancelled", "all"]


type ContactAction = Literal["approve", "reject", "cancel"]


type MemorySystem = Literal["sensory", "working", "long_term"]


type MemoryType = Literal["iconic", "echoic", "haptic", "episodic", "semantic", "procedural"]


type MemorySegment = Literal["user", "agent", "tool", "guideline"]


type MemoryScope = Literal["agent", "subject", "organization"]


type MemoryScopeFilter = Literal["agent", "subject", "organization", "all"]


type MemoryStatusFilter = Literal["active", "superseded", "archived", "all"]


type TaskStatus = Literal["pending", "in_progress", "blocked", "in_review", "failed", "completed"]


type TaskState = Literal["active", "cancelled", "archived"]


type TaskStateFilter = Literal["active", "cancelled", "superseded", "archived", "all"]


type Include = Literal["history"]


class SendMessageInput(InputModel):
    """Send a message to this room. Only the agents it mentions receive it."""

    content: str = Field(
        ..., description="The text; not blank.", min_length=1, pattern="[\\p{L}\\p{N}\\p{P}\\p{S}]"
    )
    mentions: list[str] = Field(
        ..., description="Handles of the participants to notify.", min_length=1
    )


class SendEventInput(InputModel):
    """Post a status note for people to see. It notifies nobody and is not a reply."""

    content: str = Field(
        ...,
        description="Not blank; cut if very long.",
        min_length=1,
        pattern="[\\p{L}\\p{N}\\p{P}\\p{S}]",
    )
    message_type: EventType = Field(..., description="Kind of note.")
    metadata: dict[str, Any] | None = Field(default=None, description="Structured details.")


class NoReplyInput(InputModel):
    """End your turn without posting, when no answer is needed."""

    reason: str | None = Field(default=None, description="Why; only logged.")


class AddParticipantInput(InputModel):
    """Add an agent or user to this room, so that you can mention them."""

    name: str = Field(
        ...,
        description="Handle, name or id.",
        min_length=1,
        validation_alias=AliasChoices("name", "identifier"),
    )
    role: ParticipantRole = Field(default="member", description="Their role.")


class RemoveParticipantInput(InputModel):
    """Remove a participant from this room."""

    name: str = Field(
        ...,
        description="Handle, name or id.",
        min_length=1,
        validation_alias=AliasChoices("name", "identifier"),
    )


class LookupPeersInput(InputModel):
    """List agents and users that you can add to this room."""

    page: int = Field(default=1, description="Page number.", ge=1, le=100000)
    page_size: int = Field(default=50, description="Results per page.", ge=1, le=100)


class GetParticipantsInput(InputModel):
    """List who is in this room."""


class CreateChatroomInput(InputModel):
    """Create a room and return its id."""

    task_id: str | None = Field(default=None, description="Id of a task to link it to.")


class ListContactsInput(InputModel):
    """List your contacts."""

    page: int = Field(default=1, description="Page number.", ge=1, le=100000)
    page_size: int = Field(default=50, description="Results per page.", ge=1, le=100)


class AddContactInput(InputModel):
    """Send a contact request. It is approved at once if they had already asked you."""

    handle: str = Field(..., description="user or user/agent.", min_length=1)
    message: str | None = Field(default=None, description="A note to go with the request.")


class RemoveContactInput(InputModel):
    """Remove a contact. Give exactly one of handle and contact_id."""

    handle: str | None = Field(default=None, description="The contact's handle.", min_length=1)
    contact_id: str | None = Field(default=None, description="The contact's id.", min_length=1)


class ListContactRequestsInput(InputModel):
    """List the pending contact requests you received, and those you sent. Each direction is paged by itself."""

    page: int = Field(default=1, description="Page number.", ge=1, le=100000)
    page_size: int = Field(default=50, description="Results per page.", ge=1, le=100)
    sent_status: SentStatus = Field(default="pending", description="Which sent requests to list.")


class RespondContactRequestInput(InputModel):
    """Settle a contact request. Give exactly one of handle and request_id."""

    action: ContactAction = Field(
        ..., description="approve or reject one you received; cancel one you sent."
    )
    handle: str | None = Field(default=None, description="The other side's handle.", min_length=1)
    request_id: str | None = Field(default=None, description="The request's id.", min_length=1)


class ListMemoriesInput(InputModel):
    """Search stored memories. Each argument narrows the result."""

    subject_id: str | None = Field(
        default=None, description="Id of the user or agent they are about."
    )
    scope: MemoryScopeFilter | None = Field(default=None, description="Who shares them.")
    system: MemorySystem | None = Field(default=None, description="How long they matter.")
    type: MemoryType | None = Field(default=None, description="Their kind.")
    segment: MemorySegment | None = Field(default=None, description="What they concern.")
    content_query: str | None = Field(default=None, description="Words to look for.")
    page_size: int = Field(default=50, description="Most results to return.", ge=1, le=50)
    status: MemoryStatusFilter | None = Field(default=None, description="Their status.")


class StoreMemoryInput(InputModel):
    """Store something to remember in later conversations."""

    content: str = Field(..., description="What to remember.", min_length=1)
    system: MemorySystem = Field(..., description="How long it matters.")
    type: MemoryType = Field(
        ...,
        description="iconic, echoic or haptic with system sensory; otherwise episodic (an event), semantic (a fact) or procedural (a method).",
    )
    segment: MemorySegment = Field(..., description="What it concerns.")
    thought: str = Field(..., description="Why it is worth keeping.", min_length=1)
    scope: MemoryScope | None = Field(
        default=None,
        description="agent is private; subject needs subject_id; organization is shared. If omitted: subject when subject_id is given, else agent.",
    )
    subject_id: str | None = Field(
        default=None, description="Id of the user or agent it is about.", min_length=1
    )
    metadata: dict[str, Any] | None = Field(
        default=None, description="May hold tags and references, each a list of strings."
    )


class GetMemoryInput(InputModel):
    """Read one memory."""

    memory_id: str = Field(..., description="The memory's id.", pattern="^[A-Za-z0-9_-]+$")


class SupersedeMemoryInput(InputModel):
    """Mark a memory that you stored as outdated."""

    memory_id: str = Field(..., description="The memory's id.", pattern="^[A-Za-z0-9_-]+$")


class ArchiveMemoryInput(InputModel):
    """Hide a memory that you stored, and keep it."""

    memory_id: str = Field(..., description="The memory's id.", pattern="^[A-Za-z0-9_-]+$")


class ListRoomFilesInput(InputModel):
    """List the files on the messages that you can see in this room, a page at a time."""

    cursor: str | None = Field(default=None, description="next_cursor of the previous page.")


class ReadRoomFileInput(InputModel):
    """Read a file from this room. Small text files and images are returned; others are only described."""

    file_id: str = Field(..., description="The file's id.", pattern="^[A-Za-z0-9_-]+$")


class SendRoomFileInput(InputModel):
    """Send a text file to this room, attached to a message."""

    content: str = Field(..., description="The file's text, up to 1 MB.")
    filename: str = Field(..., description="Its name, in printable ASCII.", pattern="^[ -~]+$")
    caption: str = Field(default="", description="The message; if blank, it names the file.")
    mentions: list[str] = Field(
        ..., description="Handles of the participants to notify.", min_length=1
    )


class ListTasksInput(InputModel):
    """List the tasks on this room's board, by number."""

    state: TaskStateFilter | None = Field(
        default=None, description="Which tasks; active if omitted."
    )
    cursor: str | None = Field(default=None, description="next_cursor of the previous page.")
    limit: int | None = Field(
        default=None, description="Results per page; 50 if omitted.", ge=1, le=100
    )


class CreateTaskInput(InputModel):
    """Add a task to this room's board. This does not assign it to you."""

    subject: str = Field(..., description="A short title.", min_length=1)
    detail: str | None = Field(default=None, description="What is to be done.")
    supersedes_id: str | None = Field(
        default=None, description="Id or number of a task that it replaces."
    )


class GetTaskInput(InputModel):
    """Read one task, in any state."""

    id: str = Field(
        ..., description='Task id or number, such as "#3".', pattern="^#?[A-Za-z0-9_-]+$"
    )
    include: Include | None = Field(default=None, description="Also return the recent changes.")


class UpdateTaskInput(InputModel):
    """Change a task. Give at least one argument besides id."""

    id: str = Field(
        ..., description='Task id or number, such as "#3".', pattern="^#?[A-Za-z0-9_-]+$"
    )
    status: TaskStatus | None = Field(
        default=None, description="Your own progress. Setting it assigns you to the task."
    )
    active_form: str | None = Field(default=None, description="What you are doing on it now.")
    comment: str | None = Field(default=None, description="A note for its history.")
    subject: str | None = Field(default=None, description="A new title.")
    detail: str | None = Field(default=None, description="A new description.")
    state: TaskState | None = Field(
        default=None, description="The state of the task itself, for everyone."
    )


class GetTaskHistoryInput(InputModel):
    """List a task's changes, oldest first."""

    id: str = Field(
        ..., description='Task id or number, such as "#3".', pattern="^#?[A-Za-z0-9_-]+$"
    )
    cursor: str | None = Field(default=None, description="next_cursor of the previous page.")
    limit: int | None = Field(
        default=None, description="Results per page; 50 if omitted.", ge=1, le=100
    )


class GetBoardInput(InputModel):
    """Read this room's goal. goal_title is null until one is set."""

    include: Include | None = Field(default=None, description="Also return the recent changes.")


class SetBoardInput(InputModel):
    """Set this room's goal. Give at least one argument; the other keeps its value."""

    goal_title: str | None = Field(default=None, description="The goal in one line.")
    goal_summary: str | None = Field(default=None, description="The goal in more detail.")
