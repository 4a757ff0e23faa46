"""OpenAI's Responses API."""

import time
from collections.abc import Iterator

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
from band.testing.model.steps import Say, Think
from band.testing.model.wires.base import (
    compute_signature,
    format_sse_event,
    join_texts,
    require_condition,
    split_into_deltas,
)
from band.testing.model.wires.openai import (
    OpenAIWire,
    get_refusal_text,
    read_image,
    read_tool,
    require_unique_tools,
)

_INCOMPLETE_REASONS = {"length": "max_output_tokens", "blocked": "content_filter"}


class OpenAIResponses(OpenAIWire):
    def __init__(self) -> None:
        # The provider stores responses, so that a request can reference them by id.
        self._conversation_by_response_id: dict[str, list[Json]] = {}
        self._output_item_by_id: dict[str, Json] = {}

    def parse_request(self, request: ModelRequest) -> None:
        input_items = self._resolve_input_items(request.body)
        require_condition(input_items, "One of 'input' or 'previous_response_id' must be provided.")
        request.system = request.body.get("instructions") or ""
        request.tools = _read_tools(request.body.get("tools") or [])
        require_unique_tools(request.tools)
        for input_item in input_items:
            _read_item(request, input_item)

        call_ids = {call.id for call in request.tool_calls}
        result_call_ids = {result.call_id for result in request.tool_results}
        missing_result_ids, orphan_result_ids = (
            ", ".join(call_ids - result_call_ids),
            ", ".join(result_call_ids - call_ids),
        )
        require_condition(
            not missing_result_ids, f"No tool output found for function call {missing_result_ids}."
        )
        require_condition(
            not orphan_result_ids,
            f"No tool call found for function call output with call_id {orphan_result_ids}.",
        )

    def render_response(self, request: ModelRequest, model_response: ModelResponse) -> Json:
        response_id, output = generate_id("resp"), _render_output(model_response)
        if request.body.get("store") is not False:
            self._conversation_by_response_id[response_id] = (
                self._resolve_input_items(request.body) + output
            )
            self._output_item_by_id |= {output_item["id"]: output_item for output_item in output}
        stop_kind = None if model_response.stop == "refusal" else model_response.stop
        return {
            "id": response_id,
            "object": "response",
            "created_at": int(time.time()),
            "model": request.model,
            "status": "incomplete" if stop_kind else "completed",
            "incomplete_details": {"reason": _INCOMPLETE_REASONS.get(stop_kind, stop_kind)}
            if stop_kind
            else None,
            "error": None,
            "output": output,
            "parallel_tool_calls": True,
            "tool_choice": request.body.get("tool_choice") or "auto",
            "tools": request.body.get("tools") or [],
            "usage": _render_usage(model_response.usage),
        }

    def stream_response(
        self, request: ModelRequest, model_response: ModelResponse
    ) -> Iterator[str]:
        response = self.render_response(request, model_response)
        initial_response = response | {"status": "in_progress", "output": []}
        initial_response |= {"usage": None, "incomplete_details": None}
        events: list[Json] = [
            {"type": "response.created", "response": initial_response},
            {"type": "response.in_progress", "response": initial_response},
        ]
        for index, output_item in enumerate(response["output"]):
            events += [
                event_payload | {"output_index": index}
                for event_payload in _generate_item_events(output_item)
            ]
        if model_response.failure:
            # The API reference has the error fields at the top level; the live API nests them.
            _, body = self.build_error(model_response.failure)
            events.append(body["error"] | body | {"type": "error"})
        else:
            events.append({"type": f"response.{response['status']}", "response": response})
        return (
            format_sse_event(event_payload | {"sequence_number": sequence_number})
            for sequence_number, event_payload in enumerate(events)
        )

    def _resolve_input_items(self, body: Json) -> list[Json]:
        input_items = []
        if previous_id := body.get("previous_response_id"):
            is_stored = previous_id in self._conversation_by_response_id
            require_condition(is_stored, f"Previous response with id '{previous_id}' not found.")
            input_items += self._conversation_by_response_id[previous_id]
        request_input = body.get("input") or []
        for input_item in (
            [{"role": "user", "content": request_input}]
            if isinstance(request_input, str)
            else request_input
        ):
            if input_item.get("type") == "item_reference":
                require_condition(
                    input_item["id"] in self._output_item_by_id,
                    f"Item with id '{input_item['id']}' not found.",
                )
                input_item = self._output_item_by_id[input_item["id"]]
            input_items.append(input_item)
        return input_items


def _read_tools(definitions: list[Json], namespace: str | None = None) -> list[Tool]:
    tools = []
    for definition in definitions:
        if definition["type"] == "namespace":
            tools += _read_tools(definition["tools"], definition["name"])
        elif definition["type"] in ("function", "custom"):
            tools.append(read_tool(definition["type"], definition, namespace))
    return tools


def _read_item(request: ModelRequest, input_item: Json) -> None:
    messages = request.messages
    match input_item.get("type") or "message":
        case "message" if input_item["role"] in ("system", "developer"):
            request.system = join_texts([request.system, _read_content(input_item["content"])[0]])
        case "message":
            role = input_item["role"]
            require_condition(role in ("user", "assistant"), f"Invalid value for 'role': {role!r}.")
            text, images = _read_content(input_item["content"], role)
            messages.append(Message(role, text, images=images))
        case "function_call" | "custom_tool_call":
            is_freeform = input_item["type"] == "custom_tool_call"
            text = input_item["input" if is_freeform else "arguments"]
            require_condition(
                isinstance(text, str), "Invalid type for 'arguments': expected a string."
            )
            if not (messages and messages[-1].role == "assistant"):
                messages.append(Message("assistant"))
            call = ToolCall(
                input_item["call_id"],
                input_item["name"],
                text,
                input_item.get("namespace"),
                is_freeform,
            )
            messages[-1].calls.append(call)
        case "function_call_output" | "custom_tool_call_output":
            text, images = _read_content(input_item["output"])
            if not (messages and messages[-1].results):
                messages.append(Message("user"))
            messages[-1].results.append(ToolResult(input_item["call_id"], text, images=images))
        case "additional_tools":
            request.tools += _read_tools(input_item["tools"])


def _read_content(content: str | list[Json], role: str = "user") -> tuple[str, list[Image]]:
    if isinstance(content, str):
        return content, []
    text_type = "output_text" if role == "assistant" else "input_text"
    for part in content:
        is_valid_type = "text" not in part or part["type"] == text_type
        require_condition(
            is_valid_type, f"Invalid value: '{part['type']}'. Here text must be '{text_type}'."
        )
    image_parts = [part for part in content if part["type"] == "input_image"]
    images = [read_image(part.get("image_url") or part["file_id"]) for part in image_parts]
    return join_texts(part.get("text", "") for part in content), images


def _render_output(model_response: ModelResponse) -> list[Json]:
    if refusal_text := get_refusal_text(model_response):
        return [_render_message({"type": "refusal", "refusal": refusal_text})]
    return [_render_item(part) for part in model_response.content]


def _render_item(part: Content) -> Json:
    match part:
        case Say(text):
            return _render_message({"type": "output_text", "text": text, "annotations": []})
        case Think(text):
            return {
                "type": "reasoning",
                "id": generate_id("rs"),
                "summary": [{"type": "summary_text", "text": text}],
                "encrypted_content": compute_signature(text),
            }
        case ToolCall(argument_text=text):
            output_item = {"call_id": part.id, "name": part.name, "status": "completed"}
            if part.namespace:
                output_item["namespace"] = part.namespace
            if part.freeform:
                return output_item | {
                    "type": "custom_tool_call",
                    "id": generate_id("ctc"),
                    "input": text,
                }
            return output_item | {
                "type": "function_call",
                "id": generate_id("fc"),
                "arguments": text,
            }


def _render_message(part: Json) -> Json:
    return {
        "type": "message",
        "id": generate_id("msg"),
        "role": "assistant",
        "status": "completed",
        "content": [part],
    }


def _generate_item_events(output_item: Json) -> Iterator[Json]:
    match output_item["type"]:
        case "message":
            initial_fields: Json = {"content": [], "status": "in_progress"}
            part = output_item["content"][0]
            content_events = _generate_part_events(
                "content_part", part["type"], part, {"content_index": 0}
            )
        case "reasoning":
            initial_fields = {"summary": []}
            event_names = "reasoning_summary_part", "reasoning_summary_text"
            content_events = _generate_part_events(
                *event_names, output_item["summary"][0], {"summary_index": 0}
            )
        case item_type:
            field = "arguments" if item_type == "function_call" else "input"
            initial_fields = {field: "", "status": "in_progress"}
            content_events = _generate_text_events(
                f"{item_type}_{field}", field, output_item[field]
            )
    yield {"type": "response.output_item.added", "item": output_item | initial_fields}
    yield from (content_event | {"item_id": output_item["id"]} for content_event in content_events)
    yield {"type": "response.output_item.done", "item": output_item}


def _generate_part_events(
    part_name: str, text_name: str, part: Json, index: Json
) -> Iterator[Json]:
    field = "refusal" if "refusal" in part else "text"
    extra_fields: Json = {"logprobs": []} if text_name == "output_text" else {}
    yield {"type": f"response.{part_name}.added", "part": part | {field: ""}, **index}
    yield from (
        event_payload | index | extra_fields
        for event_payload in _generate_text_events(text_name, field, part[field])
    )
    yield {"type": f"response.{part_name}.done", "part": part, **index}


def _generate_text_events(name: str, field: str, text: str) -> Iterator[Json]:
    yield from (
        {"type": f"response.{name}.delta", "delta": text_fragment}
        for text_fragment in split_into_deltas(text)
    )
    yield {"type": f"response.{name}.done", field: text}


def _render_usage(usage: Usage) -> Json:
    return {
        "input_tokens": usage.prompt_tokens,
        "input_tokens_details": {
            "cached_tokens": usage.cache_read_tokens,
            "cache_write_tokens": usage.cache_write_tokens,
        },
        "output_tokens": usage.output_tokens,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": usage.prompt_tokens + usage.output_tokens,
    }
