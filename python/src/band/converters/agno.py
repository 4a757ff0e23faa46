"""Converts room history to Agno messages."""

from band.converters.openai import render_function_call
from band.core.transcript import Entry, Said
from band.engines.rendering import MessageConverter
from band.errors import require_extra
from band.tools.calls import ToolResult

with require_extra("agno"):
    from agno.models.message import Message

AgnoMessages = list[Message]


class AgnoHistoryConverter(MessageConverter[Message]):
    """Maps other senders to the `user` role. `from_history` excludes messages from storage."""

    def render(self, entry: Entry) -> AgnoMessages:
        match entry:
            case Said(own=True):
                return [Message(role="assistant", content=entry.text, from_history=True)]
            case Said():
                return [Message(role="user", content=entry.attributed, from_history=True)]
        tool_calls = [render_function_call(call) for call in entry.calls]
        call_message = Message(role="assistant", tool_calls=tool_calls, from_history=True)
        return [call_message, *map(_render_result, entry.results)]


def _render_result(result: ToolResult) -> Message:
    return Message(
        role="tool",
        content=result.text,
        tool_call_id=result.call.id,
        tool_name=result.call.name,
        tool_call_error=result.is_error,
        from_history=True,
    )
