"""Test the tool loop with each of the three providers."""

import asyncio
import hashlib
import json
import threading
from base64 import b64encode
from itertools import pairwise

import pytest
from pydantic import BaseModel, Field, ValidationError

from band import BandConfigError, Capability, ProviderUnavailableError, converters
from band.engines.tool_loop import Prompt
from band.testing import Call, Fail, Hang, Stop, Think
from band.testing.model import Usage

PARTICIPANTS_CALL = Call("band_get_participants")
SEND_CALL = Call("band_send_message", content="Sent.", mentions=["you"])


def get_failure(room):
    [error] = room.timeline.of_kind("error")
    return error.metadata["failure"]


async def run_turn(room, text="Hello"):
    await room.say(text)
    await room.quiet()


async def test_text_response_requires_one_model_call(create_adapter, model, lab):
    model.script("42")
    room = await lab.room(Bot=create_adapter(custom_section="Be brief."))
    assert await room.ask("Six sevens?") == "42"
    [request] = model.requests
    assert request.system.startswith("You are Bot") and request.system.endswith("Be brief.")
    assert request.last_user_text.endswith("[You]: Six sevens?")


async def test_system_prompt_replaces_the_whole_prompt(create_adapter, model, lab):
    model.script("Aye.")
    await run_turn(
        await lab.room(Bot=create_adapter(system_prompt="Be a pirate.", include_tools=[]))
    )
    assert (model.requests[0].system, model.requests[0].tools) == ("Be a pirate.", [])


async def test_no_reply_ends_the_turn_unless_a_parallel_call_failed(create_adapter, model, lab):
    model.script(Call("band_no_reply"), [Call("band_no_reply"), Call("missing")], "Oh.")
    room = await lab.room(Bot=create_adapter())
    await run_turn(room)
    assert len(model.requests) == 1
    await run_turn(room)
    assert model.requests[2].new_results[1].text == "Unknown tool: missing"
    assert (room.replies, room.errors) == ([], [])


async def test_unbounded_tool_calls_fail_at_max_tool_rounds(create_adapter, model, lab):
    model.respond = lambda request: PARTICIPANTS_CALL
    room = await lab.room(Bot=create_adapter(max_tool_rounds=3))
    await run_turn(room)
    assert len(model.requests) == 3
    assert "3 rounds (max_tool_rounds)" in get_failure(room)["message"]


async def test_parallel_calls_are_replayed_as_one_response_with_its_signatures(
    create_adapter, model, lab
):
    model.script(
        [Think("Both."), "Looking.", PARTICIPANTS_CALL, Call("band_lookup_peers")],
        "Seen.",
        "Again.",
    )
    room = await lab.room(Bot=create_adapter())
    assert [await room.ask("Look"), await room.ask("More")] == ["Seen.", "Again."]
    for request in model.requests[1:]:
        [response] = [message for message in request.messages if message.calls]
        assert (response.text, len(response.calls)) == ("Looking.", 2)
        assert "Both." in json.dumps(request.body)
    assert model.refusals == []


async def test_empty_response_is_retried_once(create_adapter, model, lab):
    model.script(Stop("empty"), "Here.", Stop("empty"), Stop("empty"), SEND_CALL, Stop("empty"))
    room = await lab.room(Bot=create_adapter())
    assert await room.ask("One") == "Here."
    assert "Your answer was empty" in model.requests[1].last_user_text
    await run_turn(room)
    assert "without replying" in get_failure(room)["message"]
    assert await room.ask("Three") == "Sent."
    assert (len(model.requests), len(room.errors)) == (6, 1)


async def test_truncated_text_is_sent_with_a_notice(create_adapter, model, lab):
    model.script(["The first half", Stop("length")])
    adapter = create_adapter()
    reply = await (await lab.room(Bot=adapter)).ask("Write")
    assert reply.startswith("The first half\n\n[Cut off")
    assert adapter.length_setting in reply and hasattr(adapter.config, adapter.length_setting)


async def test_truncated_call_is_never_run(create_adapter, model, lab):
    truncated_call = [SEND_CALL, Stop("length")]
    model.script(truncated_call, "Shorter.", truncated_call, truncated_call)
    room = await lab.room(Bot=create_adapter())
    await run_turn(room)
    await run_turn(room)
    assert room.replies == ["Shorter."]
    assert room.timeline.of_kind("tool_call") == []
    assert get_failure(room)["code"] == "length"


@pytest.mark.parametrize(
    ("provider", "reason"),
    [
        ("anthropic", "schema_enforcement_failed"),
        ("anthropic", "model_context_window_exceeded"),
        ("gemini", "MALFORMED_FUNCTION_CALL"),
    ],
)
async def test_malformed_response_is_retried(create_adapter, model, lab, reason):
    model.script("First.", [SEND_CALL, Stop(reason, native=True)], "Second.")
    room = await lab.room(Bot=create_adapter())
    await run_turn(room)
    await run_turn(room)
    assert room.replies == ["First.", "Second."]


@pytest.mark.parametrize("kind", ["refusal", "blocked"])
async def test_rejected_message_is_reported_and_excluded_from_later_requests(
    create_adapter, model, lab, provider, kind
):
    model.script("Fine.", Stop(kind), "Fine again.")
    room = await lab.room(Bot=create_adapter())
    for text in "Harmless", "Harmful", "Next":
        await run_turn(room, text)
    assert (get_failure(room)["provider"], get_failure(room)["code"]) == (provider, "refusal")
    assert "Harmless" in model.requests[2].text and "Harmful" not in model.requests[2].text


async def test_rejected_message_reloaded_after_restart_does_not_block_the_room(
    create_adapter, model, lab
):
    model.respond = lambda request: Stop("blocked") if "Harmful" in request.text else "Fine."
    room = await lab.room(Bot=create_adapter())
    await run_turn(room, "Harmful")
    await lab.start("Bot", create_adapter())
    for _ in range(3):
        await run_turn(room)
    assert room.replies == ["Fine."]
    assert "In this room" in model.requests[-1].text


@pytest.mark.parametrize(
    ("step", "code", "retry_after"),
    [
        (Fail("overloaded"), "overloaded", None),
        (Fail("server_error"), "overloaded", None),
        (Fail("connection_reset"), "unreachable", None),
        (Fail("rate_limited", retry_after=7), "rate_limited", 7),
        (Fail("bad_key"), "bad_key", 60),
        (Fail("out_of_credit"), "out_of_credit", 60),
        (Fail("unknown_model"), "unknown_model", 60),
    ],
    ids=lambda value: getattr(value, "kind", ""),
)
async def test_provider_wide_failure_raises_provider_unavailable(
    create_adapter, model, step, code, retry_after
):
    model.script(step)
    adapter = create_adapter()
    message = {"role": "user", "content": "Hello"}
    if adapter.provider == "gemini":
        message = {"role": "user", "parts": [{"text": "Hello"}]}
    async with adapter.serve():
        with pytest.raises(ProviderUnavailableError) as error_info:
            await adapter.complete(Prompt("Be brief.", [message], []))
    assert (error_info.value.code, error_info.value.retry_after) == (code, retry_after)


async def test_transient_failure_is_retried_without_an_error_event(
    create_adapter, model, lab, provider
):
    model.script(Fail("rate_limited", retry_after=0.01), "Here.")
    retry_options = {"retry_base_delay_s": 0.01} if provider == "gemini" else {}
    room = await lab.room(Bot=create_adapter(max_retries=1, **retry_options))
    assert (await room.ask("Hello"), room.errors) == ("Here.", [])


async def test_interrupt_cancels_the_provider_request(create_adapter, model, lab):
    hang_step = Hang()
    model.script(hang_step)
    room = await lab.room(Bot=create_adapter())
    await room.say("Hello")
    await hang_step.reached()
    await room.interrupt()
    await asyncio.wait_for(hang_step.abandoned(), 30)


async def test_context_overflow_drops_the_oldest_exchanges(create_adapter, model, lab):
    model.respond, model.context_limit = (lambda request: "Read."), 20_000
    room = await lab.room(Bot=create_adapter())
    for index in range(12):
        await run_turn(room, f"Page {index}. " + "word " * 600)
    last_request = model.requests[-1]
    assert (room.replies, room.errors) == (["Read."] * 12, [])
    assert model.refusals and "Page 11." in last_request.text and "Page 0." not in last_request.text
    assert "In this room" in last_request.text and last_request.system


async def test_context_length_error_of_each_provider_is_detected(create_adapter, model, lab):
    model.script("First.", Fail("context_too_long"), "Second.")
    room = await lab.room(Bot=create_adapter())
    assert [await room.ask("One"), await room.ask("Two")] == ["First.", "Second."]


async def test_oversized_tool_result_is_truncated_to_the_context_limit(create_adapter, model, lab):
    def dump_rows() -> str:
        return "row " * 500_000

    model.script(Call("dump_rows"), "A lot.", "Fine.")
    model.context_limit = 20_000
    room = await lab.room(Bot=create_adapter(additional_tools=[dump_rows]))
    assert [await room.ask("Dump it"), await room.ask("Next")] == ["A lot.", "Fine."]
    assert "Dump it" in model.requests[1].text
    assert "characters cut" in model.requests[1].new_results[0].text


async def test_unrecoverable_context_overflow_fails_the_turn(create_adapter, model, lab):
    model.context_limit = 100
    room = await lab.room(Bot=create_adapter())
    await run_turn(room)
    assert get_failure(room)["code"] == "context_too_long"


@pytest.mark.parametrize("provider", ["anthropic"])
async def test_request_is_bounded_and_mostly_cached_through_500_turns(create_adapter, model, lab):
    max_characters = 20_000
    model.respond = lambda request: "Noted." if request.new_results else PARTICIPANTS_CALL
    model.script(*["Noted."] * 450)
    room = await lab.room(Bot=create_adapter(max_transcript_chars=max_characters))
    for index in range(500):
        await room.say(f"Fact {index}. " + "word " * (index % 40))
    last_request = await model.requested(550)
    assert "Fact 499." in last_request.last_user_text
    assert (
        max(request.size for request in model.requests) <= model.requests[0].size + max_characters
    )
    request_usages = [request.usage for request in model.requests[:-1]]
    assert sum(usage.cache_read_tokens for usage in request_usages) > 0.85 * sum(
        usage.prompt_tokens for usage in request_usages
    )


async def test_each_request_has_the_previous_request_as_its_prefix(create_adapter, model, lab):
    model.respond = lambda request: "Seen." if request.new_results else PARTICIPANTS_CALL
    room = await lab.room(Bot=create_adapter())
    for _ in range(3):
        await run_turn(room)
    assert len(model.requests) == 6
    for previous_request, next_request in pairwise(model.requests):
        assert (next_request.system, next_request.tools) == (
            previous_request.system,
            previous_request.tools,
        )
        assert next_request.messages[: len(previous_request.messages)] == previous_request.messages


async def test_history_is_bounded_by_max_history_messages(create_adapter, model, lab):
    model.respond = lambda request: "Noted."
    room = await lab.room(Bot=create_adapter(max_history_messages=6))
    for index in range(8):
        await run_turn(room, f"Fact {index}.")
    assert max(request.text.count("Noted.") for request in model.requests) == 2


async def test_usage_includes_cache_read_tokens(create_adapter, model, lab):
    model.script(["Here.", Usage(10, 5, cache_read_tokens=900)])
    room = await lab.room(Bot=create_adapter())
    await run_turn(room)
    assert room.timeline.of_kind("task")[0].metadata["band_usage"]["cache_read_tokens"] == 900


async def test_restart_repairs_tool_history_without_duplicating_replies(create_adapter, model, lab):
    async def write_incomplete_history(message, tools):
        call = {"name": "lookup", "args": {"q": 1}, "tool_call_id": "lost"}
        orphan_result = {"name": "lookup", "output": "Stray.", "tool_call_id": "stray"}
        await tools.send_message("On it.", [message.sender_id])
        await tools.send_event(json.dumps(call), "tool_call")
        await tools.send_event(json.dumps(orphan_result), "tool_result")

    room = await lab.room(Bot=write_incomplete_history)
    await run_turn(room)
    model.script(SEND_CALL, "Done.", "Back.")
    for _ in range(2):
        await lab.start("Bot", create_adapter())
        await run_turn(room)
    request = model.requests[-1]
    assert [result.text for result in request.tool_results] == [
        "Interrupted; the outcome is unknown."
    ]
    assert [json.dumps(request.body).count(text) for text in ("On it.", "Sent.")] == [1, 1]


async def test_custom_history_converter_determines_the_request_history(
    create_adapter, model, lab, provider
):
    class_prefix = {"anthropic": "Anthropic", "gemini": "Gemini", "openai": "OpenAI"}[provider]

    class UppercaseConverter(getattr(converters, f"{class_prefix}HistoryConverter")):
        def convert(self, raw_history):
            return super().convert([item | {"text": item["text"].upper()} for item in raw_history])

    model.script(PARTICIPANTS_CALL, "first answer", "Second.")
    room = await lab.room(Bot=create_adapter())
    await run_turn(room, "first question")
    await lab.start("Bot", create_adapter(history_converter=UppercaseConverter()))
    assert await room.ask("second question") == "Second."
    request = model.requests[-1]
    assert "FIRST QUESTION" in request.text and "first question" not in request.text
    assert [call.name for call in request.tool_calls] == [PARTICIPANTS_CALL.name]


async def test_attachment_is_named_and_its_image_is_sent_to_the_model(create_adapter, model, lab):
    image_bytes = b"\x89PNG\r\n\x1a\n" + bytes(range(256))
    file_ids = []

    async def upload_image(message, tools):
        if file_ids:
            tools.turn.settle()
            return
        headers = {"content-type": "image/png", "x-file-name": "cat.png"}
        headers["x-file-sha256"] = hashlib.sha256(image_bytes).hexdigest()
        path = f"{tools.room.path}/files"
        response = await tools.rest.request("PUT", path, content=image_bytes, headers=headers)
        file_ids.append(response.json()["data"]["id"])
        await tools.scope.send(
            "What is it?", await tools.room.roster.resolve_mentions(["Bot"]), file_ids
        )

    model.script(lambda request: Call("band_read_room_file", file_id=file_ids[0]), "A cat.")
    await run_turn(
        await lab.room(Sharer=upload_image, Bot=create_adapter(capabilities=Capability.FILES))
    )
    assert f"cat.png (id {file_ids[0]})" in model.requests[0].last_user_text
    [image] = model.requests[1].images
    assert (image.media_type, image.data) == ("image/png", b64encode(image_bytes).decode())


async def test_schema_is_narrowed_for_the_provider_and_enforced_in_full(
    create_adapter, model, lab, provider
):
    class Item(BaseModel):
        count: int = Field(gt=0)
        tags: set[str] = {"plain"}

    def order_items(items: list[Item], notes: dict[int, str] | None = None) -> str:
        return repr(items)

    def order_item(item: Item) -> str:
        return repr(item)

    invalid_call, valid_call = (
        Call("order_items", items=[{"count": 0}]),
        Call("order_item", item={"count": 1, "tags": None}),
    )
    model.script([invalid_call, valid_call], "Done.")
    strict_options = {"strict_tools": True} if provider == "openai" else {}
    room = await lab.room(
        Bot=create_adapter(
            additional_tools=[order_items, order_item], capabilities=Capability, **strict_options
        )
    )
    assert await room.ask("Order") == "Done."
    request = model.requests[1]
    error_text, success_text = (result.text for result in request.new_results)
    assert "items.0.count" in error_text
    assert success_text == "Item(count=1, tags={'plain'})"
    strict_flags = [request.find_tool(name).strict for name in ("order_items", "order_item")]
    assert strict_flags == [False, provider == "openai"]


@pytest.mark.parametrize("provider", ["openai"])
async def test_malformed_arguments_are_repaired_or_reported(create_adapter, model, lab):
    stringified_list_call = Call("band_send_message", content="Sent.", mentions='["you"]')
    model.script(
        [Call.raw(PARTICIPANTS_CALL.name, ""), Call.raw("a.b", '{"q'), stringified_list_call],
        "Done.",
    )
    room = await lab.room(Bot=create_adapter())
    assert await room.ask("Hello") == "Sent."
    request = model.requests[1]
    assert '"name":"You"' in request.new_results[0].text
    assert [call.argument_text for call in request.tool_calls[:2]] == ["{}", "{}"]


@pytest.mark.parametrize("provider", ["anthropic"])
async def test_blocking_tool_does_not_block_other_rooms(create_adapter, model, lab):
    release_event = threading.Event()

    def wait_for_release() -> bool:
        return release_event.wait(60)

    model.script(Call("wait_for_release"), "Quick.", "Slow.")
    blocked_room = await lab.room(Bot=create_adapter(additional_tools=[wait_for_release]))
    await blocked_room.say("Wait")
    await blocked_room.until(lambda: blocked_room.timeline.of_kind("tool_call"))
    assert await (await lab.room("Bot")).ask("Hello") == "Quick."
    release_event.set()
    assert await blocked_room.reply() == "Slow."


def test_duplicate_tool_names_are_rejected_at_construction(create_adapter):
    def do_nothing() -> None: ...

    with pytest.raises(BandConfigError, match="already called do_nothing"):
        create_adapter(additional_tools=[do_nothing, do_nothing])


async def test_provider_key_is_sent_only_to_the_provider(create_adapter, model, lab, provider):
    api_key = f"hush-{provider}-0123"
    model.script(f"The key is {api_key}.")
    adapter = create_adapter(provider_key=api_key)
    assert await (await lab.room(Bot=adapter)).ask("Key?") == "The key is [redacted]."
    assert api_key in str(dict(model.requests[0].headers))
    with pytest.raises(ValidationError, match="Extra inputs are not permitted") as error_info:
        adapter.config_type(api_key=api_key)
    assert api_key not in repr(adapter.config) + str(error_info.value)


async def test_missing_key_fails_startup(create_adapter, model, lab, monkeypatch, tmp_path):
    for name in [*model.env, "ANTHROPIC_AUTH_TOKEN", "GOOGLE_GENAI_USE_VERTEXAI"]:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    with pytest.raises(BandConfigError, match="provider_key"):
        await lab.start("Bot", create_adapter())


@pytest.mark.parametrize("provider", ["openai"])
async def test_custom_base_url_requires_no_key_and_omits_openai_api_key(create_adapter, model, lab):
    model.script("Local.")
    adapter = create_adapter(base_url=f"{model.url}/v1", max_tokens=9, extra_body={"top_k": 3})
    assert await (await lab.room(Bot=adapter)).ask("Hello") == "Local."
    [request] = model.requests
    assert request.headers["authorization"] == "Bearer none"
    assert (request.body["max_tokens"], request.body["top_k"]) == (9, 3)
    assert not any(tool.strict for tool in request.tools)


async def test_adapter_instance_can_be_restarted(create_adapter, model, lab):
    model.script("One.", "Two.")
    adapter = create_adapter()
    room = await lab.room(Bot=adapter)
    await run_turn(room)
    await lab.start("Bot", adapter)
    assert await room.ask("Again") == "Two."
