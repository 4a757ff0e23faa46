"""Convert room history to LangChain messages."""

from band.core.transcript import Entry, Said
from band.engines.rendering import MessageConverter
from band.errors import require_extra
from band.tools.calls import ToolResult

with require_extra("langgraph"):
    from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage

LangChainMessages = list[BaseMessage]


class LangChainHistoryConverter(MessageConverter[BaseMessage]):
    """Renders other senders as named `user` messages, and each tool call with its result."""

    def render(self, entry: Entry) -> LangChainMessages:
        match entry:
            case Said(own=True):
                return [AIMessage(entry.text)]
            case Said():
                return [HumanMessage(entry.attributed)]
        tool_calls = [
            {"id": call.id, "name": call.name, "args": call.argument_map} for call in entry.calls
        ]
        return [AIMessage(entry.text, tool_calls=tool_calls), *map(to_tool_message, entry.results)]


def to_tool_message(result: ToolResult) -> ToolMessage:
    image_blocks = [
        {"type": "image", "base64": image.base64, "mime_type": image.media_type}
        for image in result.images
    ]
    return ToolMessage(
        [*image_blocks] or result.text,
        tool_call_id=result.call.id,
        name=result.call.name,
        status="error" if result.is_error else "success",
    )
