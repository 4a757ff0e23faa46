"""OpenAI's Chat Completions API."""

import time
from collections.abc import Iterator

from band.testing.model.request import Json, Message, ModelRequest, ToolCall, ToolResult, Usage
from band.testing.model.response import ModelResponse, generate_id
from band.testing.model.steps import Say, Think
from band.testing.model.wires.base import (
    format_sse_event,
    join_texts,
    require_condition,
    require_match,
    require_paired_results,
    split_into_deltas,
    to_blocks,
)
from band.testing.model.wires.openai import (
    NAME_PATTERN,
    OpenAIWire,
    get_refusal_text,
    read_image,
    read_tool,
    require_unique_tools,
)

_MAX_TOOLS = 128
_FINISH_REASONS = {"refusal": "stop", "blocked": "content_filter"}


class OpenAIChat(OpenAIWire):
    def parse_request(self, request: ModelRequest) -> None:
        tools = request.body.get("tools") or []
        require_condition(
            len(tools) <= _MAX_TOOLS, f"Invalid 'tools': more than {_MAX_TOOLS} items."
        )
        request.tools = [read_tool(tool["type"], tool[tool["type"]]) for tool in tools]
        require_unique_tools(request.tools)

        require_condition(request.body["messages"], "Invalid 'messages': empty array.")
        for index, message in enumerate(request.body["messages"]):
            _read_message(request, message, f"messages[{index}]")
        require_paired_results(
            request.messages,
            missing_result_error="An assistant message with 'tool_calls' must be "
            "followed by tool messages "
            "responding to each 'tool_call_id'. These did not have response messages",
            orphan_result_error="Messages with role 'tool' must be a response to a "
            "preceding message with 'tool_calls'",
        )

    def render_response(self, request: ModelRequest, model_response: ModelResponse) -> Json:
        message: Json = {
            "role": "assistant",
            "content": None,
            "refusal": None,
            **_render_text_fields(model_response),
        }
        if model_response.calls:
            message["tool_calls"] = [
                _render_call(call, call.argument_text) for call in model_response.calls
            ]
        choice = {
            "index": 0,
            "message": message,
            "finish_reason": _get_finish_reason(model_response),
        }
        envelope = _build_envelope(request, "chat.completion")
        return envelope | {"choices": [choice], "usage": _render_usage(model_response.usage)}

    def stream_response(
        self, request: ModelRequest, model_response: ModelResponse
    ) -> Iterator[str]:
        envelope = _build_envelope(request, "chat.completion.chunk")

        def format_chunk(delta: Json, finish_reason: str | None = None) -> str:
            choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
            return format_sse_event(envelope | {"choices": [choice]})

        yield format_chunk({"role": "assistant"})
        for name, text in _render_text_fields(model_response).items():
            yield from (
                format_chunk({name: argument_fragment})
                for argument_fragment in split_into_deltas(text) or [""]
            )
        for index, call in enumerate(model_response.calls):
            yield format_chunk({"tool_calls": [{"index": index, **_render_call(call, "")}]})
            for argument_fragment in split_into_deltas(call.argument_text):
                yield format_chunk(
                    {"tool_calls": [{"index": index, "function": {"arguments": argument_fragment}}]}
                )
        if model_response.failure:
            yield format_sse_event(self.build_error(model_response.failure)[1])
            return
        yield format_chunk({}, _get_finish_reason(model_response))
        if (request.body.get("stream_options") or {}).get("include_usage"):
            yield format_sse_event(
                envelope | {"choices": [], "usage": _render_usage(model_response.usage)}
            )
        yield "data: [DONE]\n\n"


def _read_message(request: ModelRequest, message: Json, location: str) -> None:
    role, content, tool_calls = message["role"], message.get("content"), message.get("tool_calls")
    require_condition(tool_calls != [], f"Invalid '{location}.tool_calls': empty array.")
    require_condition(content != [], f"Invalid '{location}.content': empty array.")
    require_condition(
        content is not None or tool_calls or message.get("refusal"),
        f"Invalid value for '{location}.content': expected a string, got null.",
    )
    content_parts = to_blocks(content)
    text = join_texts(part["text"] for part in content_parts if part["type"] == "text")
    image_urls = [part["image_url"]["url"] for part in content_parts if part["type"] == "image_url"]
    require_condition(
        not image_urls or role == "user", f"Invalid '{location}': only role 'user' may have images."
    )

    messages = request.messages
    if role in ("system", "developer"):
        request.system = join_texts([request.system, text])
    elif role == "user":
        messages.append(Message("user", text, images=[read_image(url) for url in image_urls]))
    elif role == "assistant":
        messages.append(Message("assistant", text, [_read_call(call) for call in tool_calls or []]))
    else:
        require_condition(role == "tool", f"Invalid value for '{location}.role': {role!r}.")
        if not (messages and messages[-1].results):
            messages.append(Message("user"))
        messages[-1].results.append(ToolResult(message["tool_call_id"], text))


def _read_call(call: Json) -> ToolCall:
    name, arguments = call["function"]["name"], call["function"]["arguments"]
    require_match(NAME_PATTERN, name, "Invalid 'tool_calls.function.name'")
    require_condition(
        isinstance(arguments, str), "Invalid 'function.arguments': expected a string."
    )
    return ToolCall(call["id"], name, arguments)


def _build_envelope(request: ModelRequest, object_type: str) -> Json:
    created_at = int(time.time())
    return {
        "id": generate_id("chatcmpl"),
        "object": object_type,
        "created": created_at,
        "model": request.model,
    }


def _render_text_fields(model_response: ModelResponse) -> dict[str, str]:
    text_by_field = {}
    # Chat Completions has no reasoning field; compatible servers such as vLLM add this field.
    if reasoning_text := model_response.get_text(Think):
        text_by_field["reasoning_content"] = reasoning_text
    if refusal_text := get_refusal_text(model_response):
        text_by_field["refusal"] = refusal_text
    elif model_response.get_text(Say) or not model_response.calls:
        text_by_field["content"] = model_response.get_text(Say)
    return text_by_field


def _render_call(call: ToolCall, arguments: str) -> Json:
    function_call = {"name": call.name, "arguments": arguments}
    return {"id": call.id, "type": "function", "function": function_call}


def _get_finish_reason(model_response: ModelResponse) -> str:
    stop_kind = model_response.stop or ("tool_calls" if model_response.calls else "stop")
    return _FINISH_REASONS.get(stop_kind, stop_kind)


def _render_usage(usage: Usage) -> Json:
    return {
        "prompt_tokens": usage.prompt_tokens,
        "completion_tokens": usage.output_tokens,
        "total_tokens": usage.prompt_tokens + usage.output_tokens,
        "prompt_tokens_details": {
            "cached_tokens": usage.cache_read_tokens,
            "cache_write_tokens": usage.cache_write_tokens,
        },
    }
