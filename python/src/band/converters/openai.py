"""Convert room history to Chat Completions API messages."""

from typing import Any

from band.core.transcript import Entry, Said, ToolUse, sanitize_tool_name
from band.engines.rendering import MessageConverter
from band.protocol.truncation import to_json
from band.tools.calls import ToolCall

Json = dict[str, Any]
OpenAIMessages = list[Json]


class OpenAIHistoryConverter(MessageConverter[Json]):
    """Renders other senders as named `user` messages, and each tool call with its result."""

    def render(self, entry: Entry) -> OpenAIMessages:
        match entry:
            case Said(own=True):
                return [{"role": "assistant", "content": entry.text}]
            case Said():
                return [{"role": "user", "content": entry.attributed}]
        result_messages = [
            {"role": "tool", "tool_call_id": result.call.id, "content": result.text}
            for result in entry.results
        ]
        return [_render_calls(entry), *result_messages, *_render_images(entry)]

    def merge(self, first: Json, second: Json) -> Json | None:
        """Merge same-role messages, since many chat templates require alternating roles."""
        message_contents = [first["content"], second["content"]]
        is_same_role = first["role"] == second["role"] != "tool"
        if not is_same_role or not all(isinstance(content, str) for content in message_contents):
            return None
        return second | {"content": "\n\n".join(filter(None, message_contents))}


def render_function_call(call: ToolCall) -> Json:
    # Servers parse tool calls in the history, so sanitize the name and the arguments.
    function_call = {"name": sanitize_tool_name(call.name), "arguments": to_json(call.argument_map)}
    return {"id": call.id, "type": "function", "function": function_call}


def _render_calls(tool_use: ToolUse) -> Json:
    tool_calls = [render_function_call(call) for call in tool_use.calls]
    return {
        **(tool_use.native or {}),
        "role": "assistant",
        "content": tool_use.text,
        "tool_calls": tool_calls,
    }


def _render_images(tool_use: ToolUse) -> OpenAIMessages:
    """Return the images as a `user` message, the only role that accepts them."""
    image_parts = [
        {
            "type": "image_url",
            "image_url": {"url": f"data:{image.media_type};base64,{image.base64}"},
        }
        for result in tool_use.results
        for image in result.images
    ]
    return [{"role": "user", "content": image_parts}] if image_parts else []
