"""Convert room history to Anthropic Messages API messages."""

from typing import Any

from band.core.transcript import Entry, Said, ToolUse
from band.engines.rendering import MessageConverter
from band.tools.calls import ToolResult

Json = dict[str, Any]
AnthropicMessages = list[Json]


class AnthropicHistoryConverter(MessageConverter[Json]):
    """Renders other senders as named `user` messages, and each tool call with its result."""

    def render(self, entry: Entry) -> AnthropicMessages:
        match entry:
            case Said(own=True):
                return [{"role": "assistant", "content": entry.text}]
            case Said():
                return [{"role": "user", "content": entry.attributed}]
        return [
            {"role": "assistant", "content": entry.native or _render_calls(entry)},
            {"role": "user", "content": [_render_result(result) for result in entry.results]},
        ]


def _render_calls(tool_use: ToolUse) -> list[Json]:
    return [
        {"type": "tool_use", "id": call.id, "name": call.name, "input": call.argument_map}
        for call in tool_use.calls
    ]


def _render_result(result: ToolResult) -> Json:
    image_blocks = [
        {
            "type": "image",
            "source": {"type": "base64", "media_type": image.media_type, "data": image.base64},
        }
        for image in result.images
    ]
    result_block: Json = {"type": "tool_result", "tool_use_id": result.call.id}
    if result.is_error:
        result_block["is_error"] = True
    return result_block | {"content": image_blocks or result.text}
