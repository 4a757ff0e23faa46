"""Convert room messages to ACP session updates."""

import json
from contextlib import suppress

from band.core.types import PlatformMessage
from band.errors import require_extra
from band.protocol.held_secrets import remove_held_secrets_from_json
from band.protocol.messages import is_reserved_key
from band.protocol.redaction import redact, redact_data
from band.protocol.truncation import to_json

with require_extra("acp"):
    from acp import schema

FAILURE_KEY = "band.ai/failure"

Update = (
    schema.UserMessageChunk
    | schema.AgentMessageChunk
    | schema.AgentThoughtChunk
    | schema.ToolCallStart
    | schema.ToolCallProgress
    | schema.AgentPlanUpdate
    | schema.AvailableCommandsUpdate
)


def create_text_block(text: str) -> schema.TextContentBlock:
    return schema.TextContentBlock(type="text", text=text)


def create_agent_chunk(text: str, id: str | None = None) -> schema.AgentMessageChunk:
    return schema.AgentMessageChunk(
        session_update="agent_message_chunk", content=create_text_block(text), message_id=id
    )


def create_user_chunk(text: str, id: str) -> schema.UserMessageChunk:
    return schema.UserMessageChunk(
        session_update="user_message_chunk", content=create_text_block(text), message_id=id
    )


def remove_secrets_from_update(update: Update) -> Update:
    """Redact registered secrets from `update`, immediately before it is sent to the editor."""
    update_json = update.model_dump_json(by_alias=True, exclude_none=True)
    redacted_document = remove_held_secrets_from_json(update_json)
    return (
        update
        if redacted_document == update_json
        else update.model_validate_json(redacted_document)
    )


class EventConverter:
    """Maps a message or event to an update. Events are redacted; text messages are not."""

    @staticmethod
    def convert(msg: PlatformMessage, heading: str = "") -> Update | None:
        """Return the update for `msg`, or None if it has none. `heading` prefixes message text."""
        match msg.message_type:
            case "text":
                return create_agent_chunk(heading + msg.text, msg.id)
            case "error":
                update = create_agent_chunk(f"{heading}[Error] {redact(msg.text)}", msg.id)
                if failure := msg.metadata.get("failure"):
                    update.field_meta = {FAILURE_KEY: redact_data(failure)}
                return update
            case "thought":
                return schema.AgentThoughtChunk(
                    session_update="agent_thought_chunk",
                    content=create_text_block(redact(msg.text)),
                )
            case "tool_call" | "tool_result":
                return _create_tool_update(msg) or create_agent_chunk(
                    heading + redact(msg.text), msg.id
                )
            # Reserved keys mark an adapter's internal events, such as usage.
            case "task" if not any(map(is_reserved_key, msg.metadata)):
                entry = schema.PlanEntry(
                    content=redact(msg.text), priority="medium", status="in_progress"
                )
                return schema.AgentPlanUpdate(session_update="plan", entries=[entry])
        return None


def _create_tool_update(event: PlatformMessage) -> Update | None:
    tool_record = None
    with suppress(ValueError, RecursionError):
        tool_record = redact_data(json.loads(event.content))
    match event.message_type, tool_record:
        case "tool_call", {"name": str(name), "tool_call_id": str(id), **fields}:
            return schema.ToolCallStart(
                session_update="tool_call",
                tool_call_id=id,
                title=name,
                kind="other",
                status="in_progress",
                raw_input=fields.get("args"),
            )
        case "tool_result", {"tool_call_id": str(id), **fields}:
            output = fields.get("output", "")
            output_block = create_text_block(output if isinstance(output, str) else to_json(output))
            return schema.ToolCallProgress(
                session_update="tool_call_update",
                tool_call_id=id,
                status="failed" if fields.get("is_error") else "completed",
                content=[schema.ContentToolCallContent(type="content", content=output_block)],
                raw_output=output,
            )
    return None
