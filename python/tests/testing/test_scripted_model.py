"""Tests of `ScriptedModel` with the providers' SDKs as clients."""

import asyncio
import base64
import json
import signal
from contextlib import asynccontextmanager
from dataclasses import dataclass

import anthropic
import httpx
import httpx2
import openai
import pytest
from google import genai
from google.genai import errors as gemini_errors
from google.genai import types as gemini_types
from openai.lib.streaming.chat import ChatCompletionStreamState

from band.testing.model import Call, Fail, Hang, Say, ScriptedModel, Stop, Think, Usage

TOOL_SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
IMAGE_BYTES = b"\x89PNG\xfb\xff\xfe"
IMAGE_BASE64 = base64.b64encode(IMAGE_BYTES).decode()
IMAGE_URL = f"data:image/png;base64,{IMAGE_BASE64}"
API_ERRORS = (anthropic.APIError, openai.APIError, gemini_errors.APIError)
CONNECTION_ERRORS = (anthropic.APIConnectionError, openai.APIConnectionError, httpx2.TransportError)


@dataclass
class ParsedResponse:
    text: str
    thought: str
    calls: list  # Each call is an `(id, name, arguments)` tuple.
    stop: str | None
    tokens: tuple  # The token counts are `(total input, cached input, output)`.


class Conversation:
    """Sends requests through one SDK and accumulates the message history, like a tool loop."""

    def __init__(self, url, streamed):
        self.client = self.create_client(url)
        self.streamed = streamed
        self.history = []
        self.tools = []

    async def close(self):
        await self.client.close()

    def add_user_message(self, text):
        self.history.append({"role": "user", "content": text})

    async def send_prompt(self, text="hi"):
        self.add_user_message(text)
        return await self.request_completion()


class Messages(Conversation):
    def create_client(self, url):
        return anthropic.AsyncAnthropic(
            base_url=url, api_key="k", max_retries=0, _strict_response_validation=True
        )

    def add_tool(self, name, schema=TOOL_SCHEMA):
        self.tools.append({"name": name, "description": "Looks up", "input_schema": schema})

    def add_image(self):
        image_source = {"type": "base64", "media_type": "image/png", "data": IMAGE_BASE64}
        self.add_user_message([{"type": "image", "source": image_source}])

    def add_results(self, calls, text):
        self.add_user_message(
            [{"type": "tool_result", "tool_use_id": call[0], "content": text} for call in calls]
        )

    async def request_completion(self, **options):
        options = {"system": "Be brief", "model": "m", "max_tokens": 99} | options
        options |= {"messages": self.history, "tools": self.tools}
        if self.streamed:
            async with self.client.messages.stream(**options) as stream:
                message = await stream.get_final_message()
        else:
            message = await self.client.messages.create(**options)
        content_blocks = message.content
        self.history.append({"role": "assistant", "content": content_blocks})
        usage = self.usage = message.usage
        cached_tokens = usage.cache_read_input_tokens
        prompt_tokens = usage.input_tokens + cached_tokens + usage.cache_creation_input_tokens
        return ParsedResponse(
            "".join(block.text for block in content_blocks if block.type == "text"),
            "".join(block.thinking for block in content_blocks if block.type == "thinking"),
            [
                (block.id, block.name, block.input)
                for block in content_blocks
                if block.type == "tool_use"
            ],
            message.stop_reason,
            (prompt_tokens, cached_tokens, usage.output_tokens),
        )


class Chat(Conversation):
    def create_client(self, url):
        return openai.AsyncOpenAI(
            base_url=f"{url}/v1", api_key="k", max_retries=0, _strict_response_validation=True
        )

    def add_tool(self, name, schema=TOOL_SCHEMA, **extra_fields):
        function_definition = {
            "name": name,
            "description": "Looks up",
            "parameters": schema,
            **extra_fields,
        }
        self.tools.append({"type": "function", "function": function_definition})

    def add_image(self):
        self.add_user_message([{"type": "image_url", "image_url": {"url": IMAGE_URL}}])

    def add_results(self, calls, text):
        self.history += [
            {"role": "tool", "tool_call_id": call[0], "content": text} for call in calls
        ]

    async def request_completion(self):
        messages = [{"role": "system", "content": "Be brief"}, *self.history]
        options = {"model": "m", "messages": messages, "tools": self.tools}
        if self.streamed:
            stream_state = ChatCompletionStreamState()
            options |= {"stream": True, "stream_options": {"include_usage": True}}
            async for chunk in await self.client.chat.completions.create(**options):
                stream_state.handle_chunk(chunk)
            completion = stream_state.current_completion_snapshot
        else:
            completion = await self.client.chat.completions.create(**options)
        message, usage = completion.choices[0].message, completion.usage
        self.history.append(message.model_dump(exclude_none=True))
        tool_calls = message.tool_calls or []
        cached_tokens = usage.prompt_tokens_details.cached_tokens
        return ParsedResponse(
            message.content or "",
            getattr(message, "reasoning_content", ""),
            [
                (call.id, call.function.name, json.loads(call.function.arguments))
                for call in tool_calls
            ],
            "refusal" if message.refusal else completion.choices[0].finish_reason,
            (usage.prompt_tokens, cached_tokens, usage.completion_tokens),
        )


class Responses(Chat):
    def add_tool(self, name, schema=TOOL_SCHEMA, strict=False):
        function_definition = {"name": name, "description": "Looks up", "parameters": schema}
        self.tools.append({"type": "function", "strict": strict, **function_definition})

    def add_image(self):
        self.add_user_message([{"type": "input_image", "image_url": IMAGE_URL}])

    def add_results(self, calls, text):
        item_type = "function_call_output"
        self.history += [{"type": item_type, "call_id": call[0], "output": text} for call in calls]

    async def request_completion(self):
        options = {"instructions": "Be brief", "input": self.history, "tools": self.tools}
        if self.streamed:
            async with self.client.responses.stream(model="m", **options) as stream:
                events = [event async for event in stream]
            response = events[-1].response
            text_deltas = [
                event.delta for event in events if event.type == "response.output_text.delta"
            ]
            assert "".join(text_deltas) == response.output_text
        else:
            response = await self.client.responses.create(model="m", **options)
        output_items, usage = response.output, response.usage
        self.history += [output_item.model_dump(exclude_none=True) for output_item in output_items]
        tool_calls = [
            output_item for output_item in output_items if output_item.type == "function_call"
        ]
        is_refusal = any(
            output_item.content[0].type == "refusal"
            for output_item in output_items
            if output_item.type == "message"
        )
        stop = response.incomplete_details.reason if response.incomplete_details else "completed"
        return ParsedResponse(
            response.output_text,
            "".join(
                output_item.summary[0].text
                for output_item in output_items
                if output_item.type == "reasoning"
            ),
            [(call.call_id, call.name, json.loads(call.arguments)) for call in tool_calls],
            "refusal" if is_refusal else stop,
            (usage.input_tokens, usage.input_tokens_details.cached_tokens, usage.output_tokens),
        )


class Gemini(Conversation):
    model = "m"

    def create_client(self, url):
        options = {"base_url": url, "retry_options": {"attempts": 1}}
        # Without a transport, the SDK switches to aiohttp if aiohttp is installed.
        options["async_client_args"] = {"transport": httpx2.AsyncHTTPTransport()}
        self.sync_client = genai.Client(api_key="k", http_options=options)
        return self.sync_client.aio

    async def close(self):
        await self.client.aclose()

    def add_user_message(self, text):
        self.history.append({"role": "user", "parts": [{"text": text}]})

    def add_tool(self, name, schema=TOOL_SCHEMA):
        function_declaration = {
            "name": name,
            "description": "Looks up",
            "parameters_json_schema": schema,
        }
        self.tools.append({"function_declarations": [function_declaration]})

    def add_image(self):
        content_part = gemini_types.Part.from_bytes(data=IMAGE_BYTES, mime_type="image/png")
        self.history.append({"role": "user", "parts": [content_part]})

    def add_results(self, calls, text):
        tool_results = [
            {"id": call[0], "name": call[1], "response": {"output": text}} for call in calls
        ]
        self.history.append(
            {"role": "user", "parts": [{"function_response": result} for result in tool_results]}
        )

    async def request_completion(self):
        config = {"system_instruction": "Be brief", "tools": self.tools}
        options = {"model": self.model, "contents": self.history, "config": config}
        if self.streamed:
            stream = await self.client.models.generate_content_stream(**options)
            chunks = [chunk async for chunk in stream]
        else:
            chunks = [await self.client.models.generate_content(**options)]
        content_parts = [content_part for chunk in chunks for content_part in chunk.parts or []]
        self.history.append({"role": "model", "parts": content_parts})
        last_chunk, usage = chunks[-1], chunks[-1].usage_metadata
        tool_calls = [
            content_part.function_call
            for content_part in content_parts
            if content_part.function_call
        ]
        return ParsedResponse(
            "".join(
                content_part.text or ""
                for content_part in content_parts
                if not content_part.thought
            ),
            "".join(content_part.text for content_part in content_parts if content_part.thought),
            [(call.id, call.name, call.args) for call in tool_calls],
            (
                last_chunk.candidates[0].finish_reason
                if last_chunk.candidates
                else last_chunk.prompt_feedback.block_reason
            ),
            (
                usage.prompt_token_count,
                usage.cached_content_token_count or 0,
                usage.candidates_token_count,
            ),
        )


CONVERSATION_CLASSES = [Messages, Chat, Responses, Gemini]


@pytest.fixture
async def model():
    async with ScriptedModel() as model:
        yield model


@asynccontextmanager
async def open_conversation(wire, model, streamed=False):
    conversation = wire(model.url, streamed)
    try:
        yield conversation
    finally:
        await conversation.close()


@pytest.fixture(params=CONVERSATION_CLASSES)
def wire(request):
    return request.param


@pytest.fixture
async def unstreamed(wire, model):
    async with open_conversation(wire, model) as conversation:
        yield conversation


@pytest.fixture(params=[False, True], ids=["unstreamed", "streamed"])
async def conversation(request, wire, model):
    async with open_conversation(wire, model, request.param) as conversation:
        yield conversation


def parametrize_wire_formats(*wires):
    return pytest.mark.parametrize("wire", wires)


def get_status(error):
    return error.code if isinstance(error, gemini_errors.APIError) else error.status_code


async def assert_rejected(model, request_coroutine, reason):
    model.respond = lambda request: "accepted"
    with pytest.raises(API_ERRORS, match=reason) as exc_info:
        await request_coroutine
    assert get_status(exc_info.value) == 400
    assert model.refusals


async def test_tool_call_round_trips_through_every_sdk(conversation, model):
    model.script([Think("hm"), Say("Voilà ☀"), Call("weather", city="Oslo"), Call("time")], "Done")
    conversation.add_tool("mcp__band__weather")
    conversation.add_image()
    first_reply = await conversation.send_prompt("Weather?")
    assert (first_reply.thought, first_reply.text) == ("hm", "Voilà ☀")
    expected_calls = [("mcp__band__weather", {"city": "Oslo"}), ("time", {})]
    assert [call[1:] for call in first_reply.calls] == expected_calls

    conversation.add_results(first_reply.calls, "sunny")
    assert (await conversation.request_completion()).text == "Done"

    first_request, request = model.requests
    assert (request.model, request.system, request.streamed) == (
        "m",
        "Be brief",
        conversation.streamed,
    )
    assert request.last_user_text == "Weather?"
    assert [(tool.description, tool.schema) for tool in request.tools] == [
        ("Looks up", TOOL_SCHEMA)
    ]
    assert [(call.name, call.arguments) for call in request.tool_calls] == expected_calls
    tool_results = [(result.name, result.text) for result in request.new_results]
    assert tool_results == [("mcp__band__weather", "sunny"), ("time", "sunny")]
    assert [(image.media_type, image.data) for image in request.images] == [
        ("image/png", IMAGE_BASE64)
    ]
    assert first_request.new_results == model.refusals == model.remaining == []
    assert first_reply.tokens[0] == first_request.usage.prompt_tokens < request.usage.prompt_tokens


async def test_usage_part_overrides_token_counts(conversation, model):
    model.script(["ok", Usage(input_tokens=10, output_tokens=3, cache_read_tokens=90)])
    assert (await conversation.send_prompt()).tokens == (100, 90, 3)


async def test_stop_kinds_map_to_provider_stop_reasons(conversation, wire, model):
    model.script(Stop("empty"), ["cut", Stop("length")], Stop("refusal"), Stop("blocked"))
    replies = []
    for _ in range(4):
        conversation.history.clear()
        replies.append(await conversation.send_prompt())
    expected = {
        Messages: ["end_turn", "max_tokens", "refusal", "refusal"],
        Chat: ["stop", "length", "refusal", "content_filter"],
        Responses: ["completed", "max_output_tokens", "refusal", "content_filter"],
        Gemini: ["STOP", "MAX_TOKENS", "SAFETY", "PROHIBITED_CONTENT"],
    }
    assert [reply.stop for reply in replies] == expected[wire]
    assert [reply.text for reply in replies] == ["", "cut", "", ""]


@parametrize_wire_formats(Messages)
async def test_native_stop_reason_is_sent_unchanged(conversation, model):
    model.script(Stop("pause_turn", native=True))
    assert (await conversation.send_prompt()).stop == "pause_turn"


async def test_fail_kinds_map_to_provider_statuses(conversation, wire, model):
    column_index = {Messages: 0, Chat: 1, Responses: 1, Gemini: 2}[wire]
    statuses_by_error_kind = {
        "overloaded": (529, 503, 503),
        "rate_limited": (429, 429, 429),
        "out_of_credit": (402, 429, 429),
        "bad_key": (401, 401, 400),
        "unknown_model": (404, 404, 404),
        "context_too_long": (400, 400, 400),
        "server_error": (500, 500, 500),
        "bad_request": (400, 400, 400),
    }
    for error_kind, expected in statuses_by_error_kind.items():
        model.script(Fail(error_kind))
        with pytest.raises(API_ERRORS) as exc_info:
            await conversation.send_prompt()
        assert get_status(exc_info.value) == expected[column_index], error_kind
    assert model.refusals == []


async def test_rate_limit_includes_retry_delay(unstreamed, wire, model):
    model.script(Fail("rate_limited", retry_after=7))
    with pytest.raises(API_ERRORS) as exc_info:
        await unstreamed.send_prompt()
    if wire is Gemini:
        assert exc_info.value.details["error"]["details"][0]["retryDelay"] == "7s"
    else:
        assert exc_info.value.response.headers["retry-after"] == "7"


async def test_failure_after_content_aborts_response(conversation, model):
    model.script(["partial", Fail("overloaded", "too busy")])
    with pytest.raises(API_ERRORS, match="too busy"):
        await conversation.send_prompt()


@pytest.mark.parametrize("initial_parts", [[], ["partial"]])
async def test_reset_raises_connection_error_and_next_request_succeeds(
    conversation, model, initial_parts
):
    model.script([*initial_parts, Fail("connection_reset")], "back")
    with pytest.raises(CONNECTION_ERRORS):
        await conversation.send_prompt()
    assert (await conversation.request_completion()).text == "back"


async def test_rejects_call_without_result(unstreamed, model):
    model.script([Call("a"), Call("b")])
    tool_calls = (await unstreamed.send_prompt()).calls
    unstreamed.add_results(tool_calls[:1], "one of two")
    await assert_rejected(
        model, unstreamed.request_completion(), "without|must be followed|No tool output|equal"
    )


async def test_rejects_result_without_call(unstreamed, model):
    model.script("no call")
    await unstreamed.send_prompt()
    unstreamed.add_results([("call_1", "a")], "stray")
    await assert_rejected(
        model, unstreamed.request_completion(), "unexpected|preceding|No tool call|immediately"
    )


@parametrize_wire_formats(Messages, Chat, Gemini)
async def test_result_must_immediately_follow_call(unstreamed, model):
    model.script(Call("a"))
    tool_calls = (await unstreamed.send_prompt()).calls
    unstreamed.add_user_message("meanwhile")
    unstreamed.add_results(tool_calls, "late")
    await assert_rejected(
        model, unstreamed.request_completion(), "must come first|must be followed|equal"
    )


async def test_rejects_invalid_and_duplicate_tool_names(unstreamed, model):
    unstreamed.add_tool("look up")
    await assert_rejected(model, unstreamed.send_prompt(), "should match pattern")
    unstreamed.tools.clear()
    unstreamed.add_tool("a")
    unstreamed.add_tool("a")
    await assert_rejected(model, unstreamed.request_completion(), "unique|Duplicate")


@pytest.mark.parametrize(
    ("wire", "content", "reason"),
    [
        (Messages, "", "non-empty content"),
        (Messages, [{"type": "text", "text": ""}], "must be non-empty"),
        (Messages, " \n", "non-whitespace"),
        (Chat, None, "got null"),
        (Gemini, "", "must have data"),
    ],
)
async def test_rejects_empty_content(unstreamed, model, content, reason):
    await assert_rejected(model, unstreamed.send_prompt(content), reason)


@parametrize_wire_formats(Messages, Gemini)
async def test_rejects_empty_response_in_history(unstreamed, model):
    model.script(Stop("empty"))
    await unstreamed.send_prompt()
    await assert_rejected(model, unstreamed.send_prompt(), "empty")


async def test_request_over_context_limit_is_rejected_and_consumes_no_step(unstreamed, model):
    model.context_limit = 2000
    model.script("fits")
    await assert_rejected(
        model, unstreamed.send_prompt("x" * 2000), "too long|context length|exceeds"
    )
    unstreamed.history.clear()
    assert (await unstreamed.send_prompt()).text == "fits"
    assert [request.size < 2000 for request in model.requests] == [True]


@parametrize_wire_formats(Chat, Responses)
@pytest.mark.parametrize(
    ("subschema", "reason"),
    [
        (TOOL_SCHEMA, "additionalProperties"),
        (TOOL_SCHEMA | {"additionalProperties": False, "required": []}, "required"),
        ({"type": "array", "items": {"type": "string"}, "uniqueItems": True}, "uniqueItems"),
        ({"description": "anything"}, "type"),
    ],
)
async def test_validates_strict_schema_at_any_depth(unstreamed, model, subschema, reason):
    def wrap_schema(schema):
        return TOOL_SCHEMA | {"properties": {"city": schema}, "additionalProperties": False}

    unstreamed.add_tool("loose", wrap_schema(subschema))
    unstreamed.add_tool("good", wrap_schema(wrap_schema({"type": ["string", "null"]})), strict=True)
    model.script("fine")
    await unstreamed.send_prompt()
    unstreamed.add_tool("bad", wrap_schema({"anyOf": [subschema, {"type": "null"}]}), strict=True)
    await assert_rejected(model, unstreamed.send_prompt(), f"'bad.*{reason}")


@pytest.mark.parametrize(
    ("field", "subschema", "status"),
    [
        ("parametersJsonSchema", {"type": "integer", "exclusiveMinimum": 0}, 400),
        ("parametersJsonSchema", {"type": ["string", "null"]}, 200),
        ("parameters", {"$ref": "#/$defs/City"}, 400),
        ("parameters", {"type": "object", "additionalProperties": False}, 400),
        ("parameters", {"type": ["string", "null"]}, 400),
        ("parameters", {"type": "integer", "enum": [1]}, 400),
        ("parameters", {"type": "OBJECT", "properties": {"uniqueItems": {"max_length": 3}}}, 200),
    ],
)
async def test_gemini_checks_schema_keywords_at_any_depth(model, field, subschema, status):
    model.script("fine")
    schema = {"type": "object", "properties": {"a": {"type": "array", "items": subschema}}}
    tools = [{"functionDeclarations": [{"name": "a", field: schema}]}]
    body = {"contents": [{"parts": [{"text": "hi"}]}], "tools": tools}
    async with httpx.AsyncClient(base_url=model.url) as client:
        response = await client.post("/v1/models/m:generateContent", json=body)
    assert response.status_code == status


@parametrize_wire_formats(Gemini)
async def test_gemini_signs_first_call_and_validates_signature(conversation, model):
    model.script([Call("a"), Call("b")], "waived", "an earlier turn")
    tool_calls = (await conversation.send_prompt()).calls
    first_part, second_part = conversation.history[-1]["parts"]
    assert first_part.thought_signature and second_part.thought_signature is None
    conversation.add_results(tool_calls, "ok")

    first_part.thought_signature += b"changed"
    await assert_rejected(model, conversation.request_completion(), "Corrupted thought signature")
    first_part.thought_signature = None
    await assert_rejected(model, conversation.request_completion(), "missing a thought_signature")
    first_part.thought_signature = b"skip_thought_signature_validator"
    assert (await conversation.request_completion()).text == "waived"
    first_part.thought_signature = None
    assert (await conversation.send_prompt()).text == "an earlier turn"


@parametrize_wire_formats(Gemini)
async def test_gemini_2_calls_have_no_id(unstreamed, model):
    unstreamed.model = "gemini-2.5-flash"
    model.script(Call("a"), "done")
    tool_calls = (await unstreamed.send_prompt()).calls
    assert tool_calls == [(None, "a", {})]
    unstreamed.add_results(tool_calls, "ok")
    assert (await unstreamed.request_completion()).text == "done"


@parametrize_wire_formats(Messages)
async def test_rejects_modified_thinking_block(unstreamed, model):
    model.script([Think("hm"), "ok"])
    await unstreamed.send_prompt()
    unstreamed.history[-1]["content"][0].thinking = "edited"
    await assert_rejected(model, unstreamed.send_prompt(), "Invalid `signature`")


def create_breakpoint_block(text):
    return {"type": "text", "text": text, "cache_control": {"type": "ephemeral"}}


@parametrize_wire_formats(Messages)
async def test_rejects_fifth_cache_breakpoint(unstreamed, model):
    model.script("four")
    await unstreamed.send_prompt([create_breakpoint_block("a")] * 4)
    await assert_rejected(
        model, unstreamed.send_prompt([create_breakpoint_block("b")]), "maximum of 4"
    )


@parametrize_wire_formats(Messages)
async def test_unchanged_prefix_hits_cache_after_breakpoint_moves(conversation, model):
    async def measure_cache_usage(**options):
        conversation.add_user_message("next")
        await conversation.request_completion(**options)
        return (
            conversation.usage.cache_read_input_tokens,
            conversation.usage.cache_creation_input_tokens,
        )

    model.respond = lambda request: "ok"
    automatic_caching = {"cache_control": {"type": "ephemeral"}}
    assert await measure_cache_usage(**automatic_caching) == (0, 0), (
        "prefix is below cache_minimum_tokens"
    )
    conversation.add_user_message("long " * 1000)
    assert await measure_cache_usage() == (0, 0), "no breakpoint"
    read_tokens, written_tokens = await measure_cache_usage(**automatic_caching)
    assert (read_tokens, conversation.usage.input_tokens) == (0, 0) and written_tokens > 1250

    conversation.add_user_message([create_breakpoint_block("explicit")])
    read_tokens, added_tokens = await measure_cache_usage()
    assert (
        read_tokens == written_tokens
        and 0 < added_tokens < 100
        and conversation.usage.input_tokens > 0
    )
    conversation.history[-3]["content"] = "explicit"
    assert (await measure_cache_usage(**automatic_caching))[0] == written_tokens + added_tokens, (
        "cache_control must not change the prefix"
    )

    assert (await measure_cache_usage(**automatic_caching, system="Changed"))[0] == 0
    conversation.add_user_message([{"type": "text", "text": "filler"}] * 20)
    assert (await measure_cache_usage(**automatic_caching))[0] == 0, (
        "prefix is outside the 20-block lookback"
    )


@parametrize_wire_formats(Messages)
async def test_token_count_consumes_no_step_and_matches_usage(unstreamed, model):
    model.script("ok")
    options = {"model": "m", "system": "Be brief", "messages": [{"role": "user", "content": "hi"}]}
    token_count_response = await unstreamed.client.messages.count_tokens(**options)
    assert (await unstreamed.send_prompt()).tokens[0] == token_count_response.input_tokens


@parametrize_wire_formats(Messages, Chat)
async def test_models_are_listed(unstreamed):
    assert [entry.id async for entry in unstreamed.client.models.list()] == ["scripted"]


@parametrize_wire_formats(Responses)
async def test_responses_have_namespaces_freeform_tools_and_stored_history(unstreamed, model):
    model.script([Call("ping"), Call.raw("exec", "await tools.ping()")], "done")
    unstreamed.add_tool("ping")
    tools = [
        {"type": "namespace", "name": "mcp__band", "description": "", "tools": unstreamed.tools}
    ]
    additional_tools_item = {"type": "additional_tools", "role": "developer"}
    additional_tools_item["tools"] = [{"type": "custom", "name": "exec"}]
    input_items = [additional_tools_item, {"role": "user", "content": "hi"}]
    async with unstreamed.client.responses.stream(
        model="m", input=input_items, tools=tools
    ) as stream:
        response = await stream.get_final_response()
    ping_call, script_call = response.output
    assert (ping_call.namespace, ping_call.name, script_call.input) == (
        "mcp__band",
        "ping",
        "await tools.ping()",
    )

    input_items = [
        {"type": f"{call.type}_output", "call_id": call.call_id, "output": "x"}
        for call in (ping_call, script_call)
    ]
    await unstreamed.client.responses.create(
        model="m", input=input_items, previous_response_id=response.id
    )
    assert model.requests[-1].last_user_text == "hi"
    assert [result.name for result in model.requests[-1].new_results] == ["ping", "exec"]


@parametrize_wire_formats(Chat)
async def test_raw_argument_text_is_sent_unchanged(unstreamed, model):
    model.script(Call.raw("a", '{"city": "Os'))
    unstreamed.add_user_message("hi")
    completion = await unstreamed.client.chat.completions.create(
        model="m", messages=unstreamed.history
    )
    assert completion.choices[0].message.tool_calls[0].function.arguments == '{"city": "Os'


@parametrize_wire_formats(Chat)
async def test_exact_tool_name_takes_precedence_over_prefixed_name(unstreamed, model):
    for name in ["band-band_ping", "band_ping", "band_band_send", "resend"]:
        unstreamed.add_tool(name)
    model.script([Call("band_ping", name="x"), Call("band_send"), Call("end")])
    tool_calls = (await unstreamed.send_prompt()).calls
    assert [call[1] for call in tool_calls] == ["band_ping", "band_band_send", "end"]


@parametrize_wire_formats(Chat)
async def test_queued_steps_take_precedence_over_respond(unstreamed, model):
    async def uppercase_prompt(request):
        return request.last_user_text.upper()

    model.respond = uppercase_prompt
    model.script("queued", lambda request: request.provider)
    assert [(await unstreamed.send_prompt(text)).text for text in "abc"] == [
        "queued",
        "openai",
        "C",
    ]


@parametrize_wire_formats(Messages, Chat)
async def test_exhausted_script_returns_non_retryable_error(unstreamed, model):
    unstreamed.client = unstreamed.client.with_options(max_retries=3)
    with pytest.raises(API_ERRORS, match=r"no queued step for .*anyone there"):
        await unstreamed.send_prompt("anyone there?")
    assert len(model.requests) == len(model.refusals) == 1


async def test_assertion_error_in_step_propagates():
    def assert_tool_names(request):
        assert request.tool_names == ["missing"]

    with pytest.raises(AssertionError, match="missing"):
        async with (
            ScriptedModel(assert_tool_names) as model,
            open_conversation(Chat, model) as conversation,
        ):
            with pytest.raises(openai.BadRequestError):
                await conversation.send_prompt()


def test_invalid_step_raises_at_construction():
    with pytest.raises(ValueError, match="overloaded"):
        Fail("overload")
    with pytest.raises(ValueError, match="native=True"):
        Stop("max_tokens")
    with pytest.raises(TypeError, match="is not a valid response part"):
        ScriptedModel({"text": "hi"})


@parametrize_wire_formats(Chat)
async def test_hang_blocks_only_one_request(unstreamed, model):
    hang_step = Hang()
    model.script([hang_step, "late"], "prompt")
    pending_task = asyncio.create_task(unstreamed.send_prompt("first"))
    assert (await model.requested(1)).last_user_text == "first"
    assert (await unstreamed.send_prompt("second")).text == "prompt"
    assert not pending_task.done()
    hang_step.release()
    assert (await pending_task).text == "late"


async def test_client_disconnect_cancels_hang_and_consumes_no_step(conversation, model):
    hang_step = Hang()
    model.script(hang_step, "next")
    pending_task = asyncio.create_task(conversation.send_prompt())
    await hang_step.reached()
    pending_task.cancel()
    await hang_step.abandoned()
    assert (await conversation.request_completion()).text == "next"


async def test_exit_drops_blocked_request_and_signal_handlers_are_unchanged():
    handler = signal.getsignal(signal.SIGINT)
    async with httpx.AsyncClient() as client:
        async with ScriptedModel(Hang()) as model:
            body = {"model": "m", "input": "hi"}
            pending_task = asyncio.create_task(client.post(f"{model.url}/v1/responses", json=body))
            await model.requested()
            assert signal.getsignal(signal.SIGINT) is handler
        with pytest.raises(httpx.TransportError):
            await pending_task


def test_blocking_clients_connect_to_threaded_model_through_env(monkeypatch):
    with ScriptedModel(respond=lambda request: request.provider) as model:
        for name, value in model.env.items():
            monkeypatch.setenv(name, value)
        options = {"model": "m", "messages": [{"role": "user", "content": "hi"}]}
        with anthropic.Anthropic() as client:
            assert str(client.base_url).startswith(model.url)
            assert client.messages.create(max_tokens=9, **options).content[0].text == "anthropic"
        with openai.OpenAI() as client:
            assert str(client.base_url).startswith(model.url)
            assert client.chat.completions.create(**options).choices[0].message.content == "openai"
        for api_version in ["v1", "v1beta"]:
            url = model.env["GOOGLE_GEMINI_BASE_URL"]
            with genai.Client(http_options={"base_url": url, "api_version": api_version}) as client:
                assert client.models.generate_content(model="m", contents="hi").text == "gemini"


async def test_threaded_model_supports_await_and_release_from_another_loop():
    hang_step = Hang()
    with ScriptedModel(hang_step, "after") as model:
        async with open_conversation(Messages, model) as conversation:
            pending_task = asyncio.create_task(conversation.send_prompt())
            await model.requested(1)
            hang_step.release()
            assert (await pending_task).text == "after"


@pytest.mark.parametrize(
    "path", ["messages", "chat/completions", "responses", "models/m:generateContent"]
)
async def test_malformed_body_returns_400(model, path):
    field_names = ["messages", "input", "contents"]
    malformed_values = [None, 1, [1], [{}], [{"role": "user", "content": [1], "parts": [1]}]]
    request_bodies = [
        {"model": "m", "max_tokens": 1} | dict.fromkeys(field_names, malformed_value)
        for malformed_value in malformed_values
    ]
    async with httpx.AsyncClient(base_url=f"{model.url}/v1") as client:
        for content in ["", "[]", "{}", "[" * 100_000, *map(json.dumps, request_bodies)]:
            assert (await client.post(f"/{path}", content=content)).status_code == 400
    assert model.requests == []


async def test_rejects_browser_requests(model):
    async with httpx.AsyncClient(base_url=model.url) as client:
        for headers in [{"origin": "http://page.test"}, {"host": "page.test"}]:
            response = await client.post("/v1/responses", json={}, headers=headers)
            assert response.status_code == 403
