"""Anthropic's Messages API."""

import json
from collections.abc import Iterator
from itertools import groupby

from band.testing.model.request import (
    Image,
    Json,
    Message,
    ModelRequest,
    Tool,
    ToolCall,
    ToolResult,
    Usage,
)
from band.testing.model.response import Content, ModelResponse, generate_id
from band.testing.model.steps import Fail, Say, Think
from band.testing.model.wires.anthropic_cache import (
    PromptCache,
    compute_prefixes,
    count_breakpoints,
)
from band.testing.model.wires.base import (
    Wire,
    compute_signature,
    find_duplicates,
    format_sse_event,
    join_texts,
    require_condition,
    require_match,
    require_paired_results,
    split_into_deltas,
    to_blocks,
)

_MAX_BREAKPOINTS = 4
_STOP_REASONS = {"length": "max_tokens", "blocked": "refusal"}
_ERROR_BY_FAIL_KIND = {
    "overloaded": (529, "overloaded_error", "Overloaded"),
    "rate_limited": (429, "rate_limit_error", "This request would exceed your rate limit."),
    "out_of_credit": (402, "billing_error", "Your credit balance is too low."),
    "bad_key": (401, "authentication_error", "invalid x-api-key"),
    "unknown_model": (404, "not_found_error", "model: not found"),
    "context_too_long": (400, "invalid_request_error", "prompt is too long"),
    "server_error": (500, "api_error", "Internal server error"),
    "bad_request": (400, "invalid_request_error", "Invalid request."),
}


class AnthropicMessages(Wire):
    provider = "anthropic"

    def __init__(self, cache_minimum_tokens: int) -> None:
        self._cache = PromptCache(cache_minimum_tokens)

    def parse_request(self, request: ModelRequest) -> None:
        require_condition(
            isinstance(request.body.get("max_tokens"), int), "max_tokens: Field required"
        )
        _read_prompt(request)

    def count_tokens(self, request: ModelRequest) -> Json:
        _read_prompt(request)
        return {"input_tokens": compute_prefixes(request.body)[-1].tokens}

    def compute_input_usage(self, request: ModelRequest) -> Usage:
        return self._cache.record_prompt(request.body)

    def render_response(self, request: ModelRequest, model_response: ModelResponse) -> Json:
        return {
            "id": generate_id("msg"),
            "type": "message",
            "role": "assistant",
            "model": request.model,
            "content": [_render_block(part) for part in model_response.content],
            **_render_stop_fields(model_response),
            "usage": {
                "input_tokens": model_response.usage.input_tokens,
                "output_tokens": model_response.usage.output_tokens,
                "cache_read_input_tokens": model_response.usage.cache_read_tokens,
                "cache_creation_input_tokens": model_response.usage.cache_write_tokens,
            },
        }

    def stream_response(
        self, request: ModelRequest, model_response: ModelResponse
    ) -> Iterator[str]:
        message = self.render_response(request, model_response)
        initial_message = message | dict.fromkeys(_render_stop_fields(model_response))
        initial_message |= {"content": [], "usage": message["usage"] | {"output_tokens": 0}}
        yield format_sse_event({"type": "message_start", "message": initial_message})
        yield format_sse_event({"type": "ping"})
        for index, part in enumerate(model_response.content):
            empty_block, deltas = _render_streamed_block(part)
            yield format_sse_event(
                {"type": "content_block_start", "index": index, "content_block": empty_block}
            )
            for delta in deltas:
                yield format_sse_event(
                    {"type": "content_block_delta", "index": index, "delta": delta}
                )
            yield format_sse_event({"type": "content_block_stop", "index": index})
        if model_response.failure:
            yield format_sse_event(self.build_error(model_response.failure)[1])
            return
        yield format_sse_event(
            {
                "type": "message_delta",
                "delta": _render_stop_fields(model_response),
                "usage": message["usage"],
            }
        )
        yield format_sse_event({"type": "message_stop"})

    def build_error(self, failure: Fail) -> tuple[int, Json]:
        status, error_type, message = _ERROR_BY_FAIL_KIND[failure.kind]
        error = {"type": error_type, "message": failure.message or message}
        return status, {"type": "error", "error": error, "request_id": generate_id("req")}

    def format_context_overflow(self, token_count: int, limit: int) -> str:
        return f"prompt is too long: {token_count} tokens > {limit} maximum"


def _read_prompt(request: ModelRequest) -> None:
    body = request.body
    request.tools = [_read_tool(tool, index) for index, tool in enumerate(body.get("tools") or [])]
    require_condition(not find_duplicates(request.tool_names), "tools: Tool names must be unique.")

    messages = body["messages"]
    require_condition(messages, "messages: at least one message is required")
    for index, message in enumerate(messages):
        role = message["role"]
        require_condition(
            role in ("user", "assistant", "system"), f"messages: Unexpected role {role!r}"
        )
        require_condition(
            message["content"] or (role == "assistant" and 0 < index == len(messages) - 1),
            f"messages.{index}: all messages must have non-empty content "
            "except for the optional final assistant message",
        )

    system_texts = [_read_text(to_blocks(body.get("system")))]
    # The provider merges consecutive messages that have the same role.
    for role, role_messages in groupby(messages, key=lambda message: message["role"]):
        blocks = [block for message in role_messages for block in to_blocks(message["content"])]
        if role == "system":
            system_texts.append(_read_text(blocks))
        else:
            request.messages.append(
                _read_user_message(blocks) if role == "user" else _read_assistant_message(blocks)
            )
    request.system = join_texts(system_texts)

    require_condition(
        not find_duplicates(call.id for call in request.tool_calls), "`tool_use` ids must be unique"
    )
    require_paired_results(
        request.messages,
        missing_result_error="`tool_use` ids were found without `tool_result` blocks "
        "immediately after",
        orphan_result_error="unexpected `tool_use_id` found in `tool_result` blocks",
    )
    breakpoint_count = count_breakpoints(body)
    require_condition(
        breakpoint_count <= _MAX_BREAKPOINTS,
        f"A maximum of {_MAX_BREAKPOINTS} blocks with cache_control may be provided. "
        f"Found {breakpoint_count}.",
    )


def _read_tool(tool: Json, index: int) -> Tool:
    if tool.get("type") not in (None, "custom"):
        return Tool(tool.get("name") or tool["type"])
    location = f"tools.{index}.custom"
    require_match(r"[a-zA-Z0-9_-]{1,128}", tool["name"], f"{location}.name")
    schema = tool["input_schema"]
    require_condition(
        schema.get("type") == "object", f"{location}.input_schema.type: Input should be 'object'"
    )
    require_condition(
        schema.keys().isdisjoint(["oneOf", "allOf", "anyOf"]),
        f"{location}.input_schema: does not support oneOf, allOf, or anyOf at the top level",
    )
    for name in schema.get("properties") or {}:
        require_match(r"[a-zA-Z0-9_.-]{1,64}", name, f"{location}.input_schema.properties")
    return Tool(tool["name"], tool.get("description") or "", schema, bool(tool.get("strict")))


def _read_user_message(blocks: list[Json]) -> Message:
    result_blocks = _filter_blocks("tool_result", blocks)
    require_condition(
        blocks[: len(result_blocks)] == result_blocks,
        "`tool_result` blocks must come first in the message after their `tool_use` blocks",
    )
    require_condition(
        not _filter_blocks("tool_use", blocks),
        "`tool_use` blocks can only be in assistant messages",
    )
    return Message(
        "user",
        _read_text(blocks),
        results=[_read_result(block) for block in result_blocks],
        images=_read_images(blocks),
    )


def _read_assistant_message(blocks: list[Json]) -> Message:
    require_condition(
        not _filter_blocks("tool_result", blocks), "`tool_result` blocks must be in user messages"
    )
    for block in _filter_blocks("thinking", blocks):
        is_unchanged = block["signature"] == compute_signature(block["thinking"])
        require_condition(is_unchanged, "Invalid `signature` in `thinking` block")
    tool_calls = [_read_call(block) for block in _filter_blocks("tool_use", blocks)]
    return Message("assistant", _read_text(blocks), calls=tool_calls)


def _read_call(block: Json) -> ToolCall:
    require_match(r"[a-zA-Z0-9_-]+", block["id"], "tool_use.id")
    require_condition(
        isinstance(block["input"], dict), "tool_use.input: Input should be a valid dictionary"
    )
    return ToolCall(block["id"], block["name"], json.dumps(block["input"]))


def _read_result(block: Json) -> ToolResult:
    content, is_error = block.get("content"), bool(block.get("is_error"))
    require_condition(
        content or not is_error, "tool_result: content cannot be empty if `is_error` is true"
    )
    if isinstance(content, str):
        return ToolResult(block["tool_use_id"], content, is_error)
    return ToolResult(
        block["tool_use_id"], _read_text(content or []), is_error, _read_images(content or [])
    )


def _read_text(blocks: list[Json]) -> str:
    block_texts = [block["text"] for block in _filter_blocks("text", blocks)]
    require_condition(all(block_texts), "text content blocks must be non-empty")
    require_condition(
        all(map(str.strip, block_texts)), "text content blocks must contain non-whitespace text"
    )
    return join_texts(block_texts)


def _read_images(blocks: list[Json]) -> list[Image]:
    images = []
    for block in _filter_blocks("image", blocks):
        image_source = block["source"]
        if image_source["type"] == "base64":
            require_match(
                "image/(jpeg|png|gif|webp)", image_source["media_type"], "image.media_type"
            )
            images.append(Image(image_source["media_type"], image_source["data"]))
        else:
            images.append(Image(url=image_source.get("url") or image_source["file_id"]))
    return images


def _filter_blocks(block_type: str, blocks: list[Json]) -> list[Json]:
    return [block for block in blocks if block["type"] == block_type]


def _render_block(part: Content) -> Json:
    match part:
        case Say(text):
            return {"type": "text", "text": text}
        case Think(text):
            return {"type": "thinking", "thinking": text, "signature": compute_signature(text)}
        case ToolCall():
            return {"type": "tool_use", "id": part.id, "name": part.name, "input": part.arguments}


def _render_streamed_block(part: Content) -> tuple[Json, list[Json]]:
    """Return the initial empty block of `part`, and its content deltas."""
    match part:
        case Say(text):
            deltas = [
                {"type": "text_delta", "text": text_fragment}
                for text_fragment in split_into_deltas(text)
            ]
            return _render_block(part) | {"text": ""}, deltas
        case Think(text):
            deltas = [
                {"type": "thinking_delta", "thinking": text_fragment}
                for text_fragment in split_into_deltas(text)
            ]
            deltas.append({"type": "signature_delta", "signature": compute_signature(text)})
            return _render_block(part) | {"thinking": "", "signature": ""}, deltas
        case ToolCall(argument_text=text):
            deltas = [
                {"type": "input_json_delta", "partial_json": text_fragment}
                for text_fragment in split_into_deltas(text)
            ]
            return _render_block(part) | {"input": {}}, deltas


def _render_stop_fields(model_response: ModelResponse) -> Json:
    stop_kind = model_response.stop or ("tool_use" if model_response.calls else "end_turn")
    reason = _STOP_REASONS.get(stop_kind, stop_kind)
    refusal_details = {"type": "refusal", "category": None, "explanation": None}
    return {
        "stop_reason": reason,
        "stop_sequence": None,
        "stop_details": refusal_details if reason == "refusal" else None,
    }
