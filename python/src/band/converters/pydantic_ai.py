"""Converts room history to Pydantic AI messages."""

from base64 import b64decode

from band.core.transcript import Entry, Said
from band.engines.rendering import MessageConverter
from band.errors import require_extra
from band.tools.calls import ToolResult

with require_extra("pydantic-ai"):
    from pydantic_ai.messages import (
        BinaryContent,
        ModelMessage,
        ModelRequest,
        ModelResponse,
        TextPart,
        ToolCallPart,
        ToolReturnPart,
        UserPromptPart,
    )

PydanticAIMessages = list[ModelMessage]


class PydanticAIHistoryConverter(MessageConverter[ModelMessage]):
    """Renders other senders as named `user` messages, and each tool call with its result."""

    def render(self, entry: Entry) -> PydanticAIMessages:
        match entry:
            case Said(own=True):
                return [ModelResponse([TextPart(entry.text)])]
            case Said():
                return [ModelRequest([UserPromptPart(entry.attributed)])]
        tool_call_parts = [
            ToolCallPart(call.name, call.argument_map, call.id) for call in entry.calls
        ]
        return [
            ModelResponse(tool_call_parts),
            ModelRequest([_to_return_part(result) for result in entry.results]),
        ]


def get_result_content(result: ToolResult) -> str | list[BinaryContent]:
    images = [
        BinaryContent(b64decode(image.base64), media_type=image.media_type)
        for image in result.images
    ]
    return images or result.text


def _to_return_part(result: ToolResult) -> ToolReturnPart:
    return ToolReturnPart(
        result.call.name,
        get_result_content(result),
        result.call.id,
        outcome="failed" if result.is_error else "success",
    )
