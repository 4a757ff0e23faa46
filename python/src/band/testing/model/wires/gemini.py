"""Gemini's generateContent API."""

import base64
import json
from collections.abc import Iterator

from band.testing.model.request import Image, Json, Message, ModelRequest, ToolCall, ToolResult
from band.testing.model.response import ModelResponse, generate_id
from band.testing.model.steps import Fail, Think
from band.testing.model.wires.base import (
    Wire,
    compute_signature,
    format_sse_event,
    join_texts,
    require_condition,
    require_paired_results,
    split_into_deltas,
)
from band.testing.model.wires.gemini_tools import convert_keys_to_camel_case, read_tools

_FINISH_REASONS = {"length": "MAX_TOKENS", "refusal": "SAFETY"}
_ERROR_BY_FAIL_KIND = {
    "overloaded": (503, "UNAVAILABLE", "The model is overloaded. Please try again later."),
    "rate_limited": (429, "RESOURCE_EXHAUSTED", "Resource has been exhausted."),
    "out_of_credit": (429, "RESOURCE_EXHAUSTED", "You exceeded your quota. Check your billing."),
    "bad_key": (400, "INVALID_ARGUMENT", "API key not valid. Please pass a valid API key."),
    "unknown_model": (404, "NOT_FOUND", "The model is not found."),
    "context_too_long": (400, "INVALID_ARGUMENT", "The input token count exceeds the maximum."),
    "server_error": (500, "INTERNAL", "An internal error has occurred."),
    "bad_request": (400, "INVALID_ARGUMENT", "Request contains an invalid argument."),
}
# Values that the API accepts instead of a signature, for calls that Gemini did not generate.
_PLACEHOLDER_SIGNATURES = (
    "skip_thought_signature_validator",
    "context_engineering_is_the_way_to_go",
)

Turn = tuple[str, list[Json]]


class Gemini(Wire):
    provider = "gemini"

    def parse_request(self, request: ModelRequest) -> None:
        body = convert_keys_to_camel_case(request.body)
        instruction_parts = body.get("systemInstruction", {}).get("parts", [])
        request.system = join_texts(part["text"] for part in instruction_parts)
        request.tools = read_tools(body.get("tools", []))
        turns = _read_turns(body.get("contents", []))
        request.messages = [_read_message(role, parts) for role, parts in turns]
        require_condition(request.messages, "contents is not specified")
        require_condition(
            not request.messages[0].calls,
            "Please ensure that function call turn comes immediately after a user turn "
            "or after a function response turn.",
        )
        # Only some models assign call ids, so the API pairs calls and results by name.
        require_paired_results(
            [_read_message(role, parts, by_name=True) for role, parts in turns],
            missing_result_error="Please ensure that the number of function response "
            "parts is equal to the number of function call parts of the function call turn",
            orphan_result_error="Please ensure that function response turn comes immediately after "
            "a function call turn",
        )
        _validate_signatures(turns)

    def render_response(self, request: ModelRequest, model_response: ModelResponse) -> Json:
        usage = model_response.usage
        token_counts = {
            "promptTokenCount": usage.prompt_tokens,
            "cachedContentTokenCount": usage.cache_read_tokens,
            "candidatesTokenCount": usage.output_tokens,
            "totalTokenCount": usage.prompt_tokens + usage.output_tokens,
        }
        response: Json = {
            "responseId": generate_id("response"),
            "modelVersion": request.model,
            # Protobuf omits zero and empty fields, in both the usage and the content.
            "usageMetadata": {
                name: token_count for name, token_count in token_counts.items() if token_count
            },
        }
        if model_response.stop == "blocked":
            return response | {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}
        stop_kind = model_response.stop or "STOP"
        candidate = _render_candidate(_render_parts(request, model_response))
        candidate["finishReason"] = _FINISH_REASONS.get(stop_kind, stop_kind)
        return response | {"candidates": [candidate]}

    def stream_response(
        self, request: ModelRequest, model_response: ModelResponse
    ) -> Iterator[str]:
        final_chunk = self.render_response(request, model_response)
        chunks: list[list[Json]] = []
        for part in _render_parts(request, model_response) if "candidates" in final_chunk else []:
            if "text" in part:
                chunks += [
                    [part | {"text": text_fragment}]
                    for text_fragment in split_into_deltas(part["text"])
                ]
            else:
                chunks.append([part])
        if model_response.failure:
            final_chunk = self.build_error(model_response.failure)[1]
        elif chunks:
            final_chunk["candidates"][0] |= _render_candidate(chunks.pop())
        for parts in chunks:
            yield format_sse_event(
                {"candidates": [_render_candidate(parts)], "modelVersion": request.model}
            )
        yield format_sse_event(final_chunk)

    def build_error(self, failure: Fail) -> tuple[int, Json]:
        code, status, message = _ERROR_BY_FAIL_KIND[failure.kind]
        error: Json = {"code": code, "message": failure.message or message, "status": status}
        rpc_type_prefix = "type.googleapis.com/google.rpc"
        if failure.kind == "bad_key":
            error["details"] = [
                {"@type": f"{rpc_type_prefix}.ErrorInfo", "reason": "API_KEY_INVALID"}
            ]
        elif failure.retry_after is not None:
            retry_delay = f"{failure.retry_after:g}s"
            error["details"] = [
                {"@type": f"{rpc_type_prefix}.RetryInfo", "retryDelay": retry_delay}
            ]
        return code, {"error": error}

    def format_context_overflow(self, token_count: int, limit: int) -> str:
        return (
            f"The input token count ({token_count}) exceeds the maximum number of tokens "
            f"allowed ({limit})."
        )


def _read_turns(contents: list[Json]) -> list[Turn]:
    """Return `contents` as (role, parts) pairs, merging the chunks of a streamed response."""
    turns: list[Turn] = []
    for index, content in enumerate(contents):
        role = content.get("role") or "user"
        require_condition(role in ("user", "model"), "Please use a valid role: user, model.")
        parts = [convert_keys_to_camel_case(part) for part in content.get("parts") or []]
        require_condition(parts, f"contents[{index}].parts: contents.parts must not be empty.")
        has_data = all(any(part.values()) for part in parts)
        require_condition(
            has_data, f"contents[{index}].parts: every part must have data, such as text."
        )
        if role == "model" and turns and turns[-1][0] == role:
            turns[-1][1].extend(parts)
        else:
            turns.append((role, parts))
    return turns


def _read_message(role: str, parts: list[Json], *, by_name: bool = False) -> Message:
    def get_call_id(call_or_response: Json) -> str:
        return str(
            call_or_response["name"]
            if by_name
            else call_or_response.get("id") or call_or_response["name"]
        )

    return Message(
        "assistant" if role == "model" else "user",
        join_texts(part.get("text", "") for part in parts if not part.get("thought")),
        calls=[
            ToolCall(get_call_id(call), call["name"], json.dumps(call.get("args") or {}))
            for call in _get_field_values("functionCall", parts)
        ],
        results=[
            _read_result(get_call_id(result), result)
            for result in _get_field_values("functionResponse", parts)
        ],
        images=_read_images(parts),
    )


def _read_result(call_id: str, result: Json) -> ToolResult:
    response = result["response"]
    require_condition(isinstance(response, dict), "function_response.response must be an object.")
    # The response must be an object, so clients wrap a non-object result in a single key.
    is_wrapped = list(response) in (["output"], ["result"], ["error"])
    value = next(iter(response.values())) if is_wrapped else response
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    images = _read_images([convert_keys_to_camel_case(part) for part in result.get("parts") or []])
    return ToolResult(call_id, text, "error" in response, images, result["name"])


def _read_images(parts: list[Json]) -> list[Image]:
    media_parts = map(
        convert_keys_to_camel_case,
        _get_field_values("inlineData", parts) + _get_field_values("fileData", parts),
    )
    return [
        # Python's SDK writes base64 in the URL-safe alphabet.
        Image(
            media_part["mimeType"],
            _to_standard_base64(media_part.get("data", "")) or None,
            media_part.get("fileUri"),
        )
        for media_part in media_parts
        if media_part.get("mimeType", "").startswith("image/")
    ]


def _get_field_values(field: str, parts: list[Json]) -> list[Json]:
    return [part[field] for part in parts if field in part]


def _validate_signatures(turns: list[Turn]) -> None:
    """Reject a modified signature, or an unsigned first call after the last user message."""
    is_current = True
    for role, parts in reversed(turns):
        if role == "user" and not _get_field_values("functionResponse", parts):
            is_current = False
        for index, part in enumerate(part for part in parts if "functionCall" in part):
            name, signature = part["functionCall"]["name"], part.get("thoughtSignature")
            require_condition(
                signature or index > 0 or not is_current,
                f"Function call `{name}` is missing a thought_signature in functionCall parts.",
            )
            require_condition(
                not signature or _is_valid_signature(signature, name),
                "Corrupted thought signature.",
            )


def _is_valid_signature(signature: str, name: str) -> bool:
    encoded_placeholders = [
        base64.b64encode(placeholder.encode()).decode() for placeholder in _PLACEHOLDER_SIGNATURES
    ]
    valid_signatures = [compute_signature(name), *_PLACEHOLDER_SIGNATURES, *encoded_placeholders]
    return _to_standard_base64(signature).rstrip("=") in [
        _to_standard_base64(valid_signature).rstrip("=") for valid_signature in valid_signatures
    ]


def _to_standard_base64(text: str) -> str:
    return text.replace("-", "+").replace("_", "/")


def _render_parts(request: ModelRequest, model_response: ModelResponse) -> list[Json]:
    parts: list[Json] = []
    for content in model_response.content:
        if isinstance(content, ToolCall):
            call = {"name": content.name, "args": content.arguments}
            if not request.model.startswith("gemini-2"):
                call["id"] = content.id
            parts.append({"functionCall": call})
            if content is model_response.calls[0]:
                parts[-1]["thoughtSignature"] = compute_signature(content.name)
        elif isinstance(content, Think):
            parts.append({"text": content.text, "thought": True})
        else:
            parts.append({"text": content.text})
    return parts


def _render_candidate(parts: list[Json]) -> Json:
    content = {"role": "model", "parts": parts} if parts else {"role": "model"}
    return {"index": 0, "content": content}
