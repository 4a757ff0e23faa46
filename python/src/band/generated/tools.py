# Generated from schema/ by `make codegen`. Do not edit.
# ruff: noqa: E501
"""The platform tools, their groups and the defaults."""

from typing import Any, Protocol

from band.generated import inputs
from band.tool_spec import ArgumentSpec as ArgumentSpec
from band.tool_spec import CountRule as CountRule
from band.tool_spec import ToolSpec as ToolSpec
from band.tool_spec import TurnEffect as TurnEffect
from band.tool_spec import WhenRule as WhenRule

MCP_SERVER_NAME = "band"

MCP_TOOL_PREFIX = "mcp__band__"

CAPABILITY_FLAGS: dict[str, str] = {"files": "ff_file_transfer", "tasks": "ff_room_tasks"}

CAPABILITY_DEFAULTS: dict[str, frozenset[str]] = {
    "link": frozenset({"peers", "contacts", "memory"}),
    "accessor": frozenset({"peers", "contacts"}),
    "adapter": frozenset({"peers"}),
}

TOOLS: dict[str, ToolSpec] = {
    "band_send_message": ToolSpec(
        name="band_send_message",
        method="send_message",
        description="Send a message to this room. Only the agents it mentions receive it.",
        category="chat",
        capability=None,
        effect=TurnEffect.REPLY,
        writes=True,
        room_scoped=True,
        input_model=inputs.SendMessageInput,
        parameters={
            "type": "object",
            "properties": {
                "content": {"type": "string", "description": "The text; not blank."},
                "mentions": {
                    "type": "array",
                    "description": "Handles of the participants to notify.",
                    "items": {"type": "string"},
                    "minItems": 1,
                },
            },
            "required": ["content", "mentions"],
        },
        arguments={
            "content": ArgumentSpec(
                "text with a visible character (at most 524288 bytes)", max_bytes=524288
            ),
            "mentions": ArgumentSpec("a list of 1 or more strings"),
        },
        rules=(),
    ),
    "band_send_event": ToolSpec(
        name="band_send_event",
        method="send_event",
        description="Post a status note for people to see. It notifies nobody and is not a reply.",
        category="chat",
        capability=None,
        effect=TurnEffect.OBSERVE,
        writes=True,
        room_scoped=True,
        input_model=inputs.SendEventInput,
        parameters={
            "type": "object",
            "properties": {
                "content": {"type": "string", "description": "Not blank; cut if very long."},
                "message_type": {
                    "type": "string",
                    "description": "Kind of note.",
                    "enum": ["thought", "error", "task", "tool_call", "tool_result"],
                },
                "metadata": {"type": "object", "description": "Structured details."},
            },
            "required": ["content", "message_type"],
        },
        arguments={
            "content": ArgumentSpec("text with a visible character"),
            "message_type": ArgumentSpec("thought or error or task or tool_call or tool_result"),
            "metadata": ArgumentSpec("an object (at most 65536 bytes)", max_bytes=65536),
        },
        rules=(),
    ),
    "band_no_reply": ToolSpec(
        name="band_no_reply",
        method="no_reply",
        description="End your turn without posting, when no answer is needed.",
        category="chat",
        capability=None,
        effect=TurnEffect.DECLINE,
        writes=False,
        room_scoped=False,
        input_model=inputs.NoReplyInput,
        parameters={
            "type": "object",
            "properties": {"reason": {"type": "string", "description": "Why; only logged."}},
            "required": [],
        },
        arguments={"reason": ArgumentSpec("text")},
        rules=(),
    ),
    "band_add_participant": ToolSpec(
        name="band_add_participant",
        method="add_participant",
        description="Add an agent or user to this room, so that you can mention them.",
        category="chat",
        capability=None,
        effect=TurnEffect.ACT,
        writes=True,
        room_scoped=True,
        input_model=inputs.AddParticipantInput,
        parameters={
            "type": "object",
            "properties": {
                "name": {"type": "string", "description": "Handle, name or id."},
                "role": {
                    "type": "string",
                    "description": "Their role. Default: member.",
                    "enum": ["owner", "admin", "member"],
                },
            },
            "required": ["name"],
        },
        arguments={
            "name": ArgumentSpec("text that is not empty", aliases=("identifier",)),
            "role": ArgumentSpec("owner or admin or member"),
        },
        rules=(),
    ),
    "band_remove_participant": ToolSpec(
        name="band_remove_participant",
        method="remove_participant",
        description="Remove a participant from this room.",
        category="chat",
        capability=None,
        effect=TurnEffect.ACT,
        writes=True,
        room_scoped=True,
        input_model=inputs.RemoveParticipantInput,
        parameters={
            "type": "object",
            "properties": {"name": {"type": "string", "description": "Handle, name or id."}},
            "required": ["name"],
        },
        arguments={"name": ArgumentSpec("text that is not empty", aliases=("identifier",))},
        rules=(),
    ),
    "band_lookup_peers": ToolSpec(
        name="band_lookup_peers",
        method="lookup_peers",
        description="List agents and users that you can add to this room.",
        category="chat",
        capability="peers",
        effect=TurnEffect.OBSERVE,
        writes=False,
        room_scoped=True,
        input_model=inputs.LookupPeersInput,
        parameters={
            "type": "object",
            "properties": {
                "page": {
                    "type": "integer",
                    "description": "Page number. Default: 1.",
                    "minimum": 1,
                    "maximum": 100000,
                },
                "page_size": {
                    "type": "integer",
                    "description": "Results per page. Default: 50.",
                    "minimum": 1,
                    "maximum": 100,
                },
            },
            "required": [],
        },
        arguments={
            "page": ArgumentSpec("a whole number from 1 up to 100000"),
            "page_size": ArgumentSpec("a whole number from 1 up to 100"),
        },
        rules=(),
    ),
    "band_get_participants": ToolSpec(
        name="band_get_participants",
        method="get_participants",
        description="List who is in this room.",
        category="chat",
        capability=None,
        effect=TurnEffect.OBSERVE,
        writes=False,
        room_scoped=True,
        input_model=inputs.GetParticipantsInput,
        parameters={"type": "object", "properties": {}, "required": []},
        arguments={},
        rules=(),
    ),
    "band_create_chatroom": ToolSpec(
        name="band_create_chatroom",
        method="create_chatroom",
        description="Create a room and return its id.",
        category="chat",
        capability=None,
        effect=TurnEffect.ACT,
        writes=True,
        room_scoped=False,
        input_model=inputs.CreateChatroomInput,
        parameters={
            "type": "object",
            "properties": {
                "task_id": {"type": "string", "description": "Id of a task to link it to."}
            },
            "required": [],
        },
        arguments={"task_id": ArgumentSpec("text")},
        rules=(),
    ),
    "band_list_contacts": ToolSpec(
        name="band_list_contacts",
        method="list_contacts",
        description="List your contacts.",
        category="contacts",
        capability="contacts",
        effect=TurnEffect.OBSERVE,
        writes=False,
        room_scoped=False,
        input_model=inputs.ListContactsInput,
        parameters={
            "type": "object",
            "properties": {
                "page": {
                    "type": "integer",
                    "description": "Page number. Default: 1.",
                    "minimum": 1,
                    "maximum": 100000,
                },
                "page_size": {
                    "type": "integer",
                    "description": "Results per page. Default: 50.",
                    "minimum": 1,
                    "maximum": 100,
                },
            },
            "required": [],
        },
        arguments={
            "page": ArgumentSpec("a whole number from 1 up to 100000"),
            "page_size": ArgumentSpec("a whole number from 1 up to 100"),
        },
        rules=(),
    ),
    "band_add_contact": ToolSpec(
        name="band_add_contact",
        method="add_contact",
        description="Send a contact request. It is approved at once if they had already asked you.",
        category="contacts",
        capability="contacts",
        effect=TurnEffect.ACT,
        writes=True,
        room_scoped=False,
        input_model=inputs.AddContactInput,
        parameters={
            "type": "object",
            "properties": {
                "handle": {"type": "string", "description": "user or user/agent."},
                "message": {"type": "string", "description": "A note to go with the request."},
            },
            "required": ["handle"],
        },
        arguments={
            "handle": ArgumentSpec("text that is not empty"),
            "message": ArgumentSpec("text"),
        },
        rules=(),
    ),
    "band_remove_contact": ToolSpec(
        name="band_remove_contact",
        method="remove_contact",
        description="Remove a contact. Give exactly one of handle and contact_id.",
        category="contacts",
        capability="contacts",
        effect=TurnEffect.ACT,
        writes=True,
        room_scoped=False,
        input_model=inputs.RemoveContactInput,
        parameters={
            "type": "object",
            "properties": {
                "handle": {"type": "string", "description": "The contact's handle."},
                "contact_id": {"type": "string", "description": "The contact's id."},
            },
            "required": [],
        },
        arguments={
            "handle": ArgumentSpec("text that is not empty"),
            "contact_id": ArgumentSpec("text that is not empty"),
        },
        rules=(
            CountRule(
                names=("handle", "contact_id"),
                at_most=1,
                error_message="handle or contact_id: exactly one is required",
            ),
        ),
    ),
    "band_list_contact_requests": ToolSpec(
        name="band_list_contact_requests",
        method="list_contact_requests",
        description="List the pending contact requests you received, and those you sent. Each direction is paged by itself.",
        category="contacts",
        capability="contacts",
        effect=TurnEffect.OBSERVE,
        writes=False,
        room_scoped=False,
        input_model=inputs.ListContactRequestsInput,
        parameters={
            "type": "object",
            "properties": {
                "page": {
                    "type": "integer",
                    "description": "Page number. Default: 1.",
                    "minimum": 1,
                    "maximum": 100000,
                },
                "page_size": {
                    "type": "integer",
                    "description": "Results per page. Default: 50.",
                    "minimum": 1,
                    "maximum": 100,
                },
                "sent_status": {
                    "type": "string",
                    "description": "Which sent requests to list. Default: pending.",
                    "enum": ["pending", "approved", "rejected", "cancelled", "all"],
                },
            },
            "required": [],
        },
        arguments={
            "page": ArgumentSpec("a whole number from 1 up to 100000"),
            "page_size": ArgumentSpec("a whole number from 1 up to 100"),
            "sent_status": ArgumentSpec("pending or approved or rejected or cancelled or all"),
        },
        rules=(),
    ),
    "band_respond_contact_request": ToolSpec(
        name="band_respond_contact_request",
        method="respond_contact_request",
        description="Settle a contact request. Give exactly one of handle and request_id.",
        category="contacts",
        capability="contacts",
        effect=TurnEffect.ACT,
        writes=True,
        room_scoped=False,
        input_model=inputs.RespondContactRequestInput,
        parameters={
            "type": "object",
            "properties": {
                "action": {
                    "type": "string",
                    "description": "approve or reject one you received; cancel one you sent.",
                    "enum": ["approve", "reject", "cancel"],
                },
                "handle": {"type": "string", "description": "The other side's handle."},
                "request_id": {"type": "string", "description": "The request's id."},
            },
            "required": ["action"],
        },
        arguments={
            "action": ArgumentSpec("approve or reject or cancel"),
            "handle": ArgumentSpec("text that is not empty"),
            "request_id": ArgumentSpec("text that is not empty"),
        },
        rules=(
            CountRule(
                names=("handle", "request_id"),
                at_most=1,
                error_message="handle or request_id: exactly one is required",
            ),
        ),
    ),
    "band_list_memories": ToolSpec(
        name="band_list_memories",
        method="list_memories",
        description="Search stored memories. Each argument narrows the result.",
        category="memory",
        capability="memory",
        effect=TurnEffect.OBSERVE,
        writes=False,
        room_scoped=False,
        input_model=inputs.ListMemoriesInput,
        parameters={
            "type": "object",
            "properties": {
                "subject_id": {
                    "type": "string",
                    "description": "Id of the user or agent they are about.",
                },
                "scope": {
                    "type": "string",
                    "description": "Who shares them.",
                    "enum": ["agent", "subject", "organization", "all"],
                },
                "system": {
                    "type": "string",
                    "description": "How long they matter.",
                    "enum": ["sensory", "working", "long_term"],
                },
                "type": {
                    "type": "string",
                    "description": "Their kind.",
                    "enum": ["iconic", "echoic", "haptic", "episodic", "semantic", "procedural"],
                },
                "segment": {
                    "type": "string",
                    "description": "What they concern.",
                    "enum": ["user", "agent", "tool", "guideline"],
                },
                "content_query": {"type": "string", "description": "Words to look for."},
                "page_size": {
                    "type": "integer",
                    "description": "Most results to return. Default: 50.",
                    "minimum": 1,
                    "maximum": 50,
                },
                "status": {
                    "type": "string",
                    "description": "Their status.",
                    "enum": ["active", "superseded", "archived", "all"],
                },
            },
            "required": [],
        },
        arguments={
            "subject_id": ArgumentSpec("text"),
            "scope": ArgumentSpec("agent or subject or organization or all"),
            "system": ArgumentSpec("sensory or working or long_term"),
            "type": ArgumentSpec(
                "iconic or echoic or haptic or episodic or semantic or procedural"
            ),
            "segment": ArgumentSpec("user or agent or tool or guideline"),
            "content_query": ArgumentSpec("text"),
            "page_size": ArgumentSpec("a whole number from 1 up to 50"),
            "status": ArgumentSpec("active or superseded or archived or all"),
        },
        rules=(),
    ),
    "band_store_memory": ToolSpec(
        name="band_store_memory",
        method="store_memory",
        description="Store something to remember in later conversations.",
        category="memory",
        capability="memory",
        effect=TurnEffect.ACT,
        writes=True,
        room_scoped=False,
        input_model=inputs.StoreMemoryInput,
        parameters={
            "type": "object",
            "properties": {
                "content": {"type": "string", "description": "What to remember."},
                "system": {
                    "type": "string",
                    "description": "How long it matters.",
                    "enum": ["sensory", "working", "long_term"],
                },
                "type": {
                    "type": "string",
                    "description": "iconic, echoic or haptic with system sensory; otherwise episodic (an event), semantic (a fact) or procedural (a method).",
                    "enum": ["iconic", "echoic", "haptic", "episodic", "semantic", "procedural"],
                },
                "segment": {
                    "type": "string",
                    "description": "What it concerns.",
                    "enum": ["user", "agent", "tool", "guideline"],
                },
                "thought": {"type": "string", "description": "Why it is worth keeping."},
                "scope": {
                    "type": "string",
                    "description": "agent is private; subject needs subject_id; organization is shared. If omitted: subject when subject_id is given, else agent.",
                    "enum": ["agent", "subject", "organization"],
                },
                "subject_id": {
                    "type": "string",
                    "description": "Id of the user or agent it is about.",
                },
                "metadata": {
                    "type": "object",
                    "description": "May hold tags and references, each a list of strings.",
                },
            },
            "required": ["content", "system", "type", "segment", "thought"],
        },
        arguments={
            "content": ArgumentSpec("text that is not empty"),
            "system": ArgumentSpec("sensory or working or long_term"),
            "type": ArgumentSpec(
                "iconic or echoic or haptic or episodic or semantic or procedural"
            ),
            "segment": ArgumentSpec("user or agent or tool or guideline"),
            "thought": ArgumentSpec("text that is not empty"),
            "scope": ArgumentSpec("agent or subject or organization"),
            "subject_id": ArgumentSpec("text that is not empty"),
            "metadata": ArgumentSpec("an object"),
        },
        rules=(
            WhenRule(
                when="system",
                values=("sensory",),
                name="type",
                allowed=("iconic", "echoic", "haptic"),
                error_message="type: must be iconic or echoic or haptic when system is sensory",
            ),
            WhenRule(
                when="system",
                values=("working", "long_term"),
                name="type",
                allowed=("episodic", "semantic", "procedural"),
                error_message="type: must be episodic or semantic or procedural when system is working or long_term",
            ),
            WhenRule(
                when="scope",
                values=("subject",),
                name="subject_id",
                allowed=None,
                error_message="subject_id: is required when scope is subject",
            ),
        ),
    ),
    "band_get_memory": ToolSpec(
        name="band_get_memory",
        method="get_memory",
        description="Read one memory.",
        category="memory",
        capability="memory",
        effect=TurnEffect.OBSERVE,
        writes=False,
        room_scoped=False,
        input_model=inputs.GetMemoryInput,
        parameters={
            "type": "object",
            "properties": {"memory_id": {"type": "string", "description": "The memory's id."}},
            "required": ["memory_id"],
        },
        arguments={"memory_id": ArgumentSpec("an id made of letters, digits, - and _")},
        rules=(),
    ),
    "band_supersede_memory": ToolSpec(
        name="band_supersede_memory",
        method="supersede_memory",
        description="Mark a memory that you stored as outdated.",
        category="memory",
        capability="memory",
        effect=TurnEffect.ACT,
        writes=True,
        room_scoped=False,
        input_model=inputs.SupersedeMemoryInput,
        parameters={
            "type": "object",
            "properties": {"memory_id": {"type": "string", "description": "The memory's id."}},
            "required": ["memory_id"],
        },
        arguments={"memory_id": ArgumentSpec("an id made of letters, digits, - and _")},
        rules=(),
    ),
    "band_archive_memory": ToolSpec(
        name="band_archive_memory",
        method="archive_memory",
        description="Hide a memory that you stored, and keep it.",
        category="memory",
        capability="memory",
        effect=TurnEffect.ACT,
        writes=True,
        room_scoped=False,
        input_model=inputs.ArchiveMemoryInput,
        parameters={
            "type": "object",
            "properties": {"memory_id": {"type": "string", "description": "The memory's id."}},
            "required": ["memory_id"],
        },
        arguments={"memory_id": ArgumentSpec("an id made of letters, digits, - and _")},
        rules=(),
    ),
    "band_list_room_files": ToolSpec(
        name="band_list_room_files",
        method="list_room_files",
        description="List the files on the messages that you can see in this room, a page at a time.",
        category="files",
        capability="files",
        effect=TurnEffect.OBSERVE,
        writes=False,
        room_scoped=True,
        input_model=inputs.ListRoomFilesInput,
        parameters={
            "type": "object",
            "properties": {
                "cursor": {"type": "string", "description": "next_cursor of the previous page."}
            },
            "required": [],
        },
        arguments={"cursor": ArgumentSpec("text")},
        rules=(),
    ),
    "band_read_room_file": ToolSpec(
        name="band_read_room_file",
        method="read_room_file",
        description="Read a file from this room. Small text files and images are returned; others are only described.",
        category="files",
        capability="files",
        effect=TurnEffect.OBSERVE,
        writes=False,
        room_scoped=True,
        input_model=inputs.ReadRoomFileInput,
        parameters={
            "type": "object",
            "properties": {"file_id": {"type": "string", "description": "The file's id."}},
            "required": ["file_id"],
        },
        arguments={"file_id": ArgumentSpec("an id made of letters, digits, - and _")},
        rules=(),
    ),
    "band_send_room_file": ToolSpec(
        name="band_send_room_file",
        method="send_room_file",
        description="Send a text file to this room, attached to a message.",
        category="files",
        capability="files",
        effect=TurnEffect.REPLY,
        writes=True,
        room_scoped=True,
        input_model=inputs.SendRoomFileInput,
        parameters={
            "type": "object",
            "properties": {
                "content": {"type": "string", "description": "The file's text, up to 1 MB."},
                "filename": {"type": "string", "description": "Its name, in printable ASCII."},
                "caption": {
                    "type": "string",
                    "description": "The message; if blank, it names the file.",
                },
                "mentions": {
                    "type": "array",
                    "description": "Handles of the participants to notify.",
                    "items": {"type": "string"},
                    "minItems": 1,
                },
            },
            "required": ["content", "filename", "mentions"],
        },
        arguments={
            "content": ArgumentSpec("text (at most 1000000 bytes)", max_bytes=1000000),
            "filename": ArgumentSpec("a name in printable ASCII"),
            "caption": ArgumentSpec("text (at most 524288 bytes)", max_bytes=524288),
            "mentions": ArgumentSpec("a list of 1 or more strings"),
        },
        rules=(),
    ),
    "band_list_tasks": ToolSpec(
        name="band_list_tasks",
        method="list_tasks",
        description="List the tasks on this room's board, by number.",
        category="tasks",
        capability="tasks",
        effect=TurnEffect.OBSERVE,
        writes=False,
        room_scoped=True,
        input_model=inputs.ListTasksInput,
        parameters={
            "type": "object",
            "properties": {
                "state": {
                    "type": "string",
                    "description": "Which tasks; active if omitted.",
                    "enum": ["active", "cancelled", "superseded", "archived", "all"],
                },
                "cursor": {"type": "string", "description": "next_cursor of the previous page."},
                "limit": {
                    "type": "integer",
                    "description": "Results per page; 50 if omitted.",
                    "minimum": 1,
                    "maximum": 100,
                },
            },
            "required": [],
        },
        arguments={
            "state": ArgumentSpec("active or cancelled or superseded or archived or all"),
            "cursor": ArgumentSpec("text"),
            "limit": ArgumentSpec("a whole number from 1 up to 100"),
        },
        rules=(),
    ),
    "band_create_task": ToolSpec(
        name="band_create_task",
        method="create_task",
        description="Add a task to this room's board. This does not assign it to you.",
        category="tasks",
        capability="tasks",
        effect=TurnEffect.ACT,
        writes=True,
        room_scoped=True,
        input_model=inputs.CreateTaskInput,
        parameters={
            "type": "object",
            "properties": {
                "subject": {"type": "string", "description": "A short title."},
                "detail": {"type": "string", "description": "What is to be done."},
                "supersedes_id": {
                    "type": "string",
                    "description": "Id or number of a task that it replaces.",
                },
            },
            "required": ["subject"],
        },
        arguments={
            "subject": ArgumentSpec("text that is not empty"),
            "detail": ArgumentSpec("text"),
            "supersedes_id": ArgumentSpec("text"),
        },
        rules=(),
    ),
    "band_get_task": ToolSpec(
        name="band_get_task",
        method="get_task",
        description="Read one task, in any state.",
        category="tasks",
        capability="tasks",
        effect=TurnEffect.OBSERVE,
        writes=False,
        room_scoped=True,
        input_model=inputs.GetTaskInput,
        parameters={
            "type": "object",
            "properties": {
                "id": {"type": "string", "description": 'Task id or number, such as "#3".'},
                "include": {
                    "type": "string",
                    "description": "Also return the recent changes.",
                    "enum": ["history"],
                },
            },
            "required": ["id"],
        },
        arguments={
            "id": ArgumentSpec('a task id or number as text, such as "#3"'),
            "include": ArgumentSpec("history"),
        },
        rules=(),
    ),
    "band_update_task": ToolSpec(
        name="band_update_task",
        method="update_task",
        description="Change a task. Give at least one argument besides id.",
        category="tasks",
        capability="tasks",
        effect=TurnEffect.ACT,
        writes=True,
        room_scoped=True,
        input_model=inputs.UpdateTaskInput,
        parameters={
            "type": "object",
            "properties": {
                "id": {"type": "string", "description": 'Task id or number, such as "#3".'},
                "status": {
                    "type": "string",
                    "description": "Your own progress. Setting it assigns you to the task.",
                    "enum": [
                        "pending",
                        "in_progress",
                        "blocked",
                        "in_review",
                        "failed",
                        "completed",
                    ],
                },
                "active_form": {"type": "string", "description": "What you are doing on it now."},
                "comment": {"type": "string", "description": "A note for its history."},
                "subject": {"type": "string", "description": "A new title."},
                "detail": {"type": "string", "description": "A new description."},
                "state": {
                    "type": "string",
                    "description": "The state of the task itself, for everyone.",
                    "enum": ["active", "cancelled", "archived"],
                },
            },
            "required": ["id"],
        },
        arguments={
            "id": ArgumentSpec('a task id or number as text, such as "#3"'),
            "status": ArgumentSpec(
                "pending or in_progress or blocked or in_review or failed or completed"
            ),
            "active_form": ArgumentSpec("text"),
            "comment": ArgumentSpec("text"),
            "subject": ArgumentSpec("text"),
            "detail": ArgumentSpec("text"),
            "state": ArgumentSpec("active or cancelled or archived"),
        },
        rules=(
            CountRule(
                names=("status", "active_form", "comment", "subject", "detail", "state"),
                at_most=6,
                error_message="status or active_form or comment or subject or detail or state: at least one is required",
            ),
        ),
    ),
    "band_get_task_history": ToolSpec(
        name="band_get_task_history",
        method="get_task_history",
        description="List a task's changes, oldest first.",
        category="tasks",
        capability="tasks",
        effect=TurnEffect.OBSERVE,
        writes=False,
        room_scoped=True,
        input_model=inputs.GetTaskHistoryInput,
        parameters={
            "type": "object",
            "properties": {
                "id": {"type": "string", "description": 'Task id or number, such as "#3".'},
                "cursor": {"type": "string", "description": "next_cursor of the previous page."},
                "limit": {
                    "type": "integer",
                    "description": "Results per page; 50 if omitted.",
                    "minimum": 1,
                    "maximum": 100,
                },
            },
            "required": ["id"],
        },
        arguments={
            "id": ArgumentSpec('a task id or number as text, such as "#3"'),
            "cursor": ArgumentSpec("text"),
            "limit": ArgumentSpec("a whole number from 1 up to 100"),
        },
        rules=(),
    ),
    "band_get_board": ToolSpec(
        name="band_get_board",
        method="get_board",
        description="Read this room's goal. goal_title is null until one is set.",
        category="tasks",
        capability="tasks",
        effect=TurnEffect.OBSERVE,
        writes=False,
        room_scoped=True,
        input_model=inputs.GetBoardInput,
        parameters={
            "type": "object",
            "properties": {
                "include": {
                    "type": "string",
                    "description": "Also return the recent changes.",
                    "enum": ["history"],
                }
            },
            "required": [],
        },
        arguments={"include": ArgumentSpec("history")},
        rules=(),
    ),
    "band_set_board": ToolSpec(
        name="band_set_board",
        method="set_board",
        description="Set this room's goal. Give at least one argument; the other keeps its value.",
        category="tasks",
        capability="tasks",
        effect=TurnEffect.ACT,
        writes=True,
        room_scoped=True,
        input_model=inputs.SetBoardInput,
        parameters={
            "type": "object",
            "properties": {
                "goal_title": {"type": "string", "description": "The goal in one line."},
                "goal_summary": {"type": "string", "description": "The goal in more detail."},
            },
            "required": [],
        },
        arguments={"goal_title": ArgumentSpec("text"), "goal_summary": ArgumentSpec("text")},
        rules=(
            CountRule(
                names=("goal_title", "goal_summary"),
                at_most=2,
                error_message="goal_title or goal_summary: at least one is required",
            ),
        ),
    ),
}

TOOL_MODELS = {name: spec.input_model for name, spec in TOOLS.items()}

CHAT_TOOL_NAMES = frozenset(
    {
        "band_send_message",
        "band_send_event",
        "band_no_reply",
        "band_add_participant",
        "band_remove_participant",
        "band_lookup_peers",
        "band_get_participants",
        "band_create_chatroom",
    }
)

CONTACT_TOOL_NAMES = frozenset(
    {
        "band_list_contacts",
        "band_add_contact",
        "band_remove_contact",
        "band_list_contact_requests",
        "band_respond_contact_request",
    }
)

MEMORY_TOOL_NAMES = frozenset(
    {
        "band_list_memories",
        "band_store_memory",
        "band_get_memory",
        "band_supersede_memory",
        "band_archive_memory",
    }
)

FILE_TOOL_NAMES = frozenset({"band_list_room_files", "band_read_room_file", "band_send_room_file"})

TASK_TOOL_NAMES = frozenset(
    {
        "band_list_tasks",
        "band_create_task",
        "band_get_task",
        "band_update_task",
        "band_get_task_history",
        "band_get_board",
        "band_set_board",
    }
)

BASE_TOOL_NAMES = frozenset(
    {
        "band_send_message",
        "band_send_event",
        "band_no_reply",
        "band_add_participant",
        "band_remove_participant",
        "band_lookup_peers",
        "band_get_participants",
        "band_create_chatroom",
        "band_list_contacts",
        "band_add_contact",
        "band_remove_contact",
        "band_list_contact_requests",
        "band_respond_contact_request",
    }
)

ALL_TOOL_NAMES = frozenset(
    {
        "band_send_message",
        "band_send_event",
        "band_no_reply",
        "band_add_participant",
        "band_remove_participant",
        "band_lookup_peers",
        "band_get_participants",
        "band_create_chatroom",
        "band_list_contacts",
        "band_add_contact",
        "band_remove_contact",
        "band_list_contact_requests",
        "band_respond_contact_request",
        "band_list_memories",
        "band_store_memory",
        "band_get_memory",
        "band_supersede_memory",
        "band_archive_memory",
        "band_list_room_files",
        "band_read_room_file",
        "band_send_room_file",
        "band_list_tasks",
        "band_create_task",
        "band_get_task",
        "band_update_task",
        "band_get_task_history",
        "band_get_board",
        "band_set_board",
    }
)


class PlatformToolMethods(Protocol):
    """One method per tool, so that a tool with no method fails type checking."""

    async def send_message(self, content: str, mentions: list[str]) -> object: ...

    async def send_event(
        self, content: str, message_type: inputs.EventType, metadata: dict[str, Any] | None = None
    ) -> object: ...

    async def no_reply(self, reason: str | None = None) -> object: ...

    async def add_participant(
        self, name: str, role: inputs.ParticipantRole = "member"
    ) -> object: ...

    async def remove_participant(self, name: str) -> object: ...

    async def lookup_peers(self, page: int = 1, page_size: int = 50) -> object: ...

    async def get_participants(self) -> object: ...

    async def create_chatroom(self, task_id: str | None = None) -> object: ...

    async def list_contacts(self, page: int = 1, page_size: int = 50) -> object: ...

    async def add_contact(self, handle: str, message: str | None = None) -> object: ...

    async def remove_contact(
        self, handle: str | None = None, contact_id: str | None = None
    ) -> object: ...

    async def list_contact_requests(
        self, page: int = 1, page_size: int = 50, sent_status: inputs.SentStatus = "pending"
    ) -> object: ...

    async def respond_contact_request(
        self, action: inputs.ContactAction, handle: str | None = None, request_id: str | None = None
    ) -> object: ...

    async def list_memories(
        self,
        subject_id: str | None = None,
        scope: inputs.MemoryScopeFilter | None = None,
        system: inputs.MemorySystem | None = None,
        type: inputs.MemoryType | None = None,
        segment: inputs.MemorySegment | None = None,
        content_query: str | None = None,
        page_size: int = 50,
        status: inputs.MemoryStatusFilter | None = None,
    ) -> object: ...

    async def store_memory(
        self,
        content: str,
        system: inputs.MemorySystem,
        type: inputs.MemoryType,
        segment: inputs.MemorySegment,
        thought: str,
        scope: inputs.MemoryScope | None = None,
        subject_id: str | None = None,
        metadata: dict[str, Any] | None = None,
    ) -> object: ...

    async def get_memory(self, memory_id: str) -> object: ...

    async def supersede_memory(self, memory_id: str) -> object: ...

    async def archive_memory(self, memory_id: str) -> object: ...

    async def list_room_files(self, cursor: str | None = None) -> object: ...

    async def read_room_file(self, file_id: str) -> object: ...

    async def send_room_file(
        self, content: str, filename: str, caption: str = "", *, mentions: list[str]
    ) -> object: ...

    async def list_tasks(
        self,
        state: inputs.TaskStateFilter | None = None,
        cursor: str | None = None,
        limit: int | None = None,
    ) -> object: ...

    async def create_task(
        self, subject: str, detail: str | None = None, supersedes_id: str | None = None
    ) -> object: ...

    async def get_task(self, id: str, include: inputs.Include | None = None) -> object: ...

    async def update_task(
        self,
        id: str,
        status: inputs.TaskStatus | None = None,
        active_form: str | None = None,
        comment: str | None = None,
        subject: str | None = None,
        detail: str | None = None,
        state: inputs.TaskState | None = None,
    ) -> object: ...

    async def get_task_history(
        self, id: str, cursor: str | None = None, limit: int | None = None
    ) -> object: ...

    async def get_board(self, include: inputs.Include | None = None) -> object: ...

    async def set_board(
        self, goal_title: str | None = None, goal_summary: str | None = None
    ) -> object: ...
