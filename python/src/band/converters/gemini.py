"""Convert room history to Gemini contents, and Gemini token counts to `TurnUsage`."""

from base64 import b64encode
from typing import Any

from band.core.transcript import Entry, Said, ToolUse
from band.core.types import TurnUsage
from band.engines.rendering import MessageConverter
from band.errors import require_extra

with require_extra("gemini"):
    from google.genai.types import Content, GenerateContentResponseUsageMetadata

Json = dict[str, Any]
GeminiMessages = list[Content]

# The API accepts this `thoughtSignature` on calls that the model did not generate.
_PLACEHOLDER_SIGNATURE = b64encode(b"skip_thought_signature_validator").decode()


class GeminiJsonConverter(MessageConverter[Json]):
    """Renders contents as request JSON."""

    def render(self, entry: Entry) -> list[Json]:
        match entry:
            case Said(own=True):
                return [{"role": "model", "parts": [{"text": entry.text}]}]
            case Said():
                return [{"role": "user", "parts": [{"text": entry.attributed}]}]
        parts = entry.native or _render_calls(entry)
        contents = [
            {"role": "model", "parts": parts},
            {"role": "user", "parts": _render_responses(entry, parts)},
            {"role": "user", "parts": _render_images(entry)},
        ]
        return [content for content in contents if content["parts"]]

    def merge(self, first: Json, second: Json) -> Json | None:
        """Merge `model` contents, since a function call must directly follow a `user` content."""
        if first["role"] == second["role"] == "model":
            return {"role": "model", "parts": first["parts"] + second["parts"]}
        return None


class GeminiHistoryConverter:
    """Renders other senders as named `user` contents, and each call with its response."""

    def __init__(self, agent_name: str = "") -> None:
        self._json_converter = GeminiJsonConverter(agent_name)

    def set_agent_name(self, name: str) -> None:
        self._json_converter.set_agent_name(name)

    def convert(self, raw: list[dict[str, Any]]) -> GeminiMessages:
        return [Content.model_validate(content) for content in self._json_converter.convert(raw)]


def parse_usage(token_counts: GenerateContentResponseUsageMetadata | None) -> TurnUsage:
    if token_counts is None:
        return TurnUsage()
    return TurnUsage(
        token_counts.prompt_token_count or 0,
        (token_counts.candidates_token_count or 0) + (token_counts.thoughts_token_count or 0),
        token_counts.cached_content_token_count or 0,
    )


def _render_calls(tool_use: ToolUse) -> list[Json]:
    function_calls = [{"name": call.name, "args": call.argument_map} for call in tool_use.calls]
    return [
        {"functionCall": call, "thoughtSignature": _PLACEHOLDER_SIGNATURE}
        for call in function_calls
    ]


def _render_responses(tool_use: ToolUse, model_parts: list[Json]) -> list[Json]:
    function_calls = [part["functionCall"] for part in model_parts if "functionCall" in part]
    response_parts = []
    for call, result in zip(function_calls, tool_use.results, strict=True):
        # Only some models assign call IDs.
        call_fields = {
            field_name: call[field_name] for field_name in ("id", "name") if field_name in call
        }
        response = {"error" if result.is_error else "output": result.text}
        response_parts.append({"functionResponse": call_fields | {"response": response}})
    return response_parts


def _render_images(tool_use: ToolUse) -> list[Json]:
    return [
        {"inlineData": {"mimeType": image.media_type, "data": image.base64}}
        for result in tool_use.results
        for image in result.images
    ]
