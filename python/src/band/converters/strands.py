"""Converts room history to Strands messages."""

from base64 import b64decode
from typing import Any

from band.core.transcript import Entry, Said
from band.engines.rendering import MessageConverter
from band.tools.calls import ToolResult

Json = dict[str, Any]
StrandsMessages = list[Json]


class StrandsHistoryConverter(MessageConverter[Json]):
    """Renders other senders as named `user` messages, and each tool call with its result."""

    def render(self, entry: Entry) -> StrandsMessages:
        match entry:
            case Said(own=True):
                return [{"role": "assistant", "content": [{"text": entry.text}]}]
            case Said():
                return [{"role": "user", "content": [{"text": entry.attributed}]}]
        tool_uses = [
            {"toolUseId": call.id, "name": call.name, "input": call.argument_map}
            for call in entry.calls
        ]
        result_blocks = [{"toolResult": render_tool_result(result)} for result in entry.results]
        return [
            {"role": "assistant", "content": [{"toolUse": tool_use} for tool_use in tool_uses]},
            {"role": "user", "content": result_blocks},
        ]

    def merge(self, first: Json, second: Json) -> Json | None:
        """Merge same-role messages, except tool results. Bedrock requires alternating roles."""
        if first["role"] == second["role"] and "toolResult" not in first["content"][0]:
            return {"role": first["role"], "content": first["content"] + second["content"]}
        return None


def render_tool_result(result: ToolResult) -> Json:
    image_blocks = [
        {
            "image": {
                "format": image.media_type.removeprefix("image/"),
                "source": {"bytes": b64decode(image.base64)},
            }
        }
        for image in result.images
    ]
    return {
        "toolUseId": result.call.id,
        "status": "error" if result.is_error else "success",
        "content": image_blocks or [{"text": result.text}],
    }
