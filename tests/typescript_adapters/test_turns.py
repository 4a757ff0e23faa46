"""Tests beyond `AdapterSuite`: finish reasons, errors, schemas, images and long histories."""

import asyncio
import json
import threading
from base64 import b64encode

import pytest
from pydantic import BaseModel, Field

from band import BandConfigError, Capability
from band.testing import Call, Fail, Hang, Stop, Think
from band.testing.model import Usage
from tests.typescript_adapters.bridge import OnTypeScript

PARTICIPANTS_CALL = Call("band_get_participants")
SEND_CALL = Call("band_send_message", content="Sent.", mentions=["you"])
PROVIDERS = ["anthropic", "gemini", "openai", "vercel"]


def parametrize_adapters(*adapter_names):
    return pytest.mark.parametrize("name", adapter_names)


def get_failure(room):
    [error] = room.timeline.of_kind("error")
    return error.metadata["failure"]


def get_forecast(city: str) -> str:
    """Return the weather forecast for `city`."""
    if city == "Atlantis":
        raise RuntimeError("Could not log in with opensesame1234")
    return f"Sleet in {city}"


class TestTurns(OnTypeScript):
    @pytest.fixture(autouse=True)
    def _select_adapter(self, name):
        self.adapter_name = name

    async def run_turns(self, room, *texts):
        for text in texts:
            await room.say(text)
            await room.quiet()

    @parametrize_adapters(*PROVIDERS, "langgraph")
    async def test_parallel_calls_are_replayed_as_one_response_with_its_signatures(self):
        self.model.script(
            [Think("Both."), "Looking.", PARTICIPANTS_CALL, Call("band_lookup_peers")], "Seen."
        )
        room = await self.open_room()
        assert await room.ask("Look") == "Seen."
        request = self.model.requests[1]
        [response] = [message for message in request.messages if message.calls]
        assert (response.text, len(response.calls)) == ("Looking.", 2)
        assert "Both." in json.dumps(request.body)

    @parametrize_adapters(*PROVIDERS)
    async def test_empty_or_truncated_response_is_retried_and_its_calls_are_never_run(self):
        truncated_call, truncated_text = (
            [SEND_CALL, Stop("length")],
            ["The first half", Stop("length")],
        )
        self.model.script(
            Stop("empty"), "Here.", truncated_call, truncated_text, truncated_call, truncated_call
        )
        room = await self.open_room()
        await self.run_turns(room, "One", "Two", "Three")
        assert room.replies == [
            "Here.",
            "The first half\n\n[Cut off at the length limit (max_tokens).]",
        ]
        assert get_failure(room)["code"] == "length"

    @pytest.mark.parametrize(
        ("name", "reason"),
        [
            ("anthropic", "schema_enforcement_failed"),
            ("anthropic", "model_context_window_exceeded"),
            ("vercel", "model_context_window_exceeded"),
            ("gemini", "MALFORMED_FUNCTION_CALL"),
        ],
    )
    async def test_malformed_response_is_retried(self, reason):
        self.model.script("First.", [SEND_CALL, Stop(reason, native=True)], "Second.")
        room = await self.open_room()
        await self.run_turns(room, "One", "Two")
        assert room.replies == ["First.", "Second."]

    @parametrize_adapters("langgraph")
    async def test_truncated_call_fails_the_turn_and_is_never_run(self):
        self.model.script([SEND_CALL, Stop("length")])
        room = await self.open_room()
        await self.run_turns(room, "Hello")
        assert (room.replies, get_failure(room)["code"]) == ([], "length")

    @parametrize_adapters(*PROVIDERS, "langgraph", "langgraph_checkpointer")
    @pytest.mark.parametrize("kind", ["refusal", "blocked"])
    async def test_rejected_message_is_reported_and_excluded_from_later_requests(self, kind):
        self.model.script("Fine.", Stop(kind), "Fine again.")
        room = await self.open_room()
        await self.run_turns(room, "Harmless", "Harmful", "Next")
        assert get_failure(room)["code"] == "refusal"
        next_request_text = self.model.requests[2].text
        assert "Harmless" in next_request_text and "Harmful" not in next_request_text

    @parametrize_adapters(*PROVIDERS, "langgraph")
    async def test_each_outage_reports_its_code_and_the_message_stays_processing(self):
        expected_codes = {
            error_kind: error_kind for error_kind in ("rate_limited", "bad_key", "out_of_credit")
        } | {
            "unknown_model": "unknown_model",
            "server_error": "overloaded",
            "connection_reset": "unreachable",
        }
        self.model.respond = lambda request: Fail(request.last_user_text.split()[-1])
        room_by_error_kind = {
            error_kind: await self.lab.room("Bot") for error_kind in expected_codes
        }
        await self.start()
        for error_kind, room in room_by_error_kind.items():
            await room.say(error_kind)
            await room.until(lambda room=room: room.errors)
            assert get_failure(room)["code"] == expected_codes[error_kind]
            assert room.timeline.of_kind("text")[0].delivery["Bot"] == "processing"

    @parametrize_adapters("anthropic", "openai", "vercel")
    async def test_transient_failure_is_retried_without_an_error_event(self):
        self.model.script(Fail("rate_limited", retry_after=0.01), "Here.")
        room = await self.open_room(max_retries=1)
        assert (await room.ask("Hello"), room.errors) == ("Here.", [])

    @parametrize_adapters(*PROVIDERS, "langgraph")
    async def test_interrupt_cancels_the_provider_request(self):
        hang_step = Hang()
        self.model.script(hang_step)
        room = await self.open_room()
        await room.say("Hello")
        await asyncio.wait_for(hang_step.reached(), self.timeout)
        await room.interrupt()
        await asyncio.wait_for(hang_step.abandoned(), self.timeout)

    @parametrize_adapters(*PROVIDERS, "langgraph", "langgraph_checkpointer")
    async def test_context_overflow_drops_the_oldest_exchanges(self):
        self.model.respond, self.model.context_limit = (lambda request: "Read."), 20_000
        room = await self.open_room()
        await self.run_turns(room, *(f"Page {index}. " + "word " * 1000 for index in range(5)))
        last_request = self.model.requests[-1]
        assert (room.replies, room.errors) == (["Read."] * 5, [])
        assert (
            self.model.refusals
            and "Page 4." in last_request.text
            and "Page 0." not in last_request.text
        )

    @parametrize_adapters("anthropic", "langgraph", "langgraph_checkpointer")
    async def test_oversized_tool_result_is_truncated_to_the_context_limit(self):
        def dump_rows() -> str:
            return "row " * 500_000

        self.model.script(Call("dump_rows"), "A lot.", "Fine.")
        self.model.context_limit = 20_000
        room = await self.open_room(additional_tools=[dump_rows])
        assert [await room.ask("Dump it"), await room.ask("Next")] == ["A lot.", "Fine."]
        assert "Dump it" in self.model.requests[1].text
        assert "characters cut" in self.model.requests[1].tool_results[0].text

    @parametrize_adapters("anthropic", "vercel")
    async def test_request_is_bounded_and_mostly_cached_with_a_long_history(self):
        max_characters = 8000
        self.model.respond = lambda request: "Noted."
        room = await self.open_room(max_transcript_characters=max_characters)
        for index in range(60):
            await room.say(f"Fact {index}. " + "word " * 40)
        await room.quiet()
        model_requests = self.model.requests
        assert "Fact 0." not in model_requests[-1].text
        assert (
            max(request.size for request in model_requests)
            <= model_requests[0].size + max_characters
        )
        cache_read_tokens = sum(request.usage.cache_read_tokens for request in model_requests)
        assert cache_read_tokens > 0.85 * sum(
            request.usage.prompt_tokens for request in model_requests
        )

    @parametrize_adapters("openai", "langgraph", "langgraph_checkpointer")
    async def test_history_is_bounded_by_max_history_messages(self):
        self.model.respond = lambda request: "Noted."
        room = await self.open_room(max_history_messages=6)
        await self.run_turns(room, *(f"Fact {index}." for index in range(8)))
        assert 0 < max(request.text.count("Noted.") for request in self.model.requests) <= 3

    @parametrize_adapters(*PROVIDERS, "langgraph")
    async def test_usage_includes_cache_read_tokens(self):
        self.model.script(["Here.", Usage(10, 5, cache_read_tokens=900)])
        room = await self.open_room()
        await self.run_turns(room, "Hello")
        assert room.timeline.of_kind("task")[0].metadata["band_usage"]["cache_read_tokens"] == 900

    @parametrize_adapters(*PROVIDERS, "langgraph")
    async def test_restart_repairs_tool_history(self):
        async def write_incomplete_history(message, tools):
            call = {"name": "lookup", "args": {"q": 1}, "tool_call_id": "lost"}
            orphan_result = {"name": "lookup", "output": "Stray.", "tool_call_id": "stray"}
            await tools.send_message("On it.", [message.sender_id])
            await tools.send_event(json.dumps(call), "tool_call")
            await tools.send_event(json.dumps(orphan_result), "tool_result")

        room = await self.lab.room(Bot=write_incomplete_history)
        await self.run_turns(room, "Hello")
        await self.lab.agents["Bot"].stop()
        self.model.script("Back.")
        await self.start()
        assert await room.ask("Again") == "Back."
        [result] = self.model.requests[0].tool_results
        assert "Interrupted; the outcome is unknown." in result.text

    @parametrize_adapters(*PROVIDERS, "langgraph", "langgraph_factory")
    async def test_image_from_a_tool_is_sent_to_the_model_as_an_image(self):
        image_base64 = b64encode(b"\x89PNG\r\n\x1a\n" + bytes(range(256))).decode()

        def draw_image() -> dict:
            return {"content": [{"type": "image", "data": image_base64, "mimeType": "image/png"}]}

        self.model.script(Call("draw_image"), "A cat.")
        assert await (await self.open_room(additional_tools=[draw_image])).ask("Draw") == "A cat."
        [image] = self.model.requests[1].images
        assert (image.media_type, image.data) == ("image/png", image_base64)

    @parametrize_adapters(*PROVIDERS, "langgraph_factory")
    async def test_schema_is_narrowed_for_the_provider_and_enforced_in_full(self, name):
        class Item(BaseModel):
            count: int = Field(gt=0)
            tags: list[str] = ["plain"]

        def order_items(items: list[Item], notes: dict[str, str] | None = None) -> str:
            return repr(items)

        def order_item(item: Item) -> str:
            return repr(item)

        valid_call = Call("order_item", item={"count": 1, "tags": None})
        self.model.script([Call("order_items", items=[{"count": 0}]), valid_call], "Done.")
        room = await self.open_room(
            additional_tools=[order_items, order_item], capabilities=Capability
        )
        assert await room.ask("Order") == "Done."
        request = self.model.requests[1]
        error_text, success_text = (result.text for result in request.new_results)
        assert "items.0.count" in error_text
        assert "Item(count=1, tags=['plain'])" in success_text
        strict_flags = [
            request.find_tool(tool_name).strict for tool_name in ("order_items", "order_item")
        ]
        assert strict_flags == [False, name == "openai"]

    @parametrize_adapters("openai")
    async def test_malformed_arguments_are_repaired_or_reported(self):
        stringified_list_call = Call("band_send_message", content="Sent.", mentions='["you"]')
        self.model.script(
            [Call.raw(PARTICIPANTS_CALL.name, ""), Call.raw("a.b", '{"q'), stringified_list_call],
            "Ok.",
        )
        assert await (await self.open_room()).ask("Hello") == "Sent."
        request = self.model.requests[1]
        assert '"name":"You"' in request.new_results[0].text
        assert [call.argument_text for call in request.tool_calls[:2]] == ["{}", "{}"]

    @parametrize_adapters("anthropic")
    async def test_slow_tool_does_not_block_other_rooms(self):
        release_event = threading.Event()

        def wait_for_release() -> bool:
            return release_event.wait(60)

        self.model.script(Call("wait_for_release"), "Quick.", "Slow.")
        blocked_room = await self.open_room(additional_tools=[wait_for_release])
        await blocked_room.say("Wait")
        await blocked_room.until(lambda: blocked_room.timeline.of_kind("tool_call"))
        assert await (await self.lab.room("Bot")).ask("Hello") == "Quick."
        release_event.set()
        assert await blocked_room.reply() == "Slow."

    @pytest.mark.parametrize(
        ("name", "setting"), [("gemini", "max_tool_rounds"), ("langgraph", "recursion_limit")]
    )
    async def test_unbounded_tool_calls_fail_at_max_tool_rounds(self, setting):
        self.model.respond = lambda request: PARTICIPANTS_CALL
        room = await self.open_room(**{setting: 3})
        await self.run_turns(room, "Hello")
        assert setting in get_failure(room)["message"]
        assert len(self.model.requests) <= 3

    @parametrize_adapters("openai", "langgraph")
    async def test_duplicate_tool_names_are_rejected_at_construction(self):
        def band_no_reply() -> None: ...

        with pytest.raises(BandConfigError, match="already called band_no_reply"):
            await self.open_room(additional_tools=[band_no_reply], native_tools=True)

    @parametrize_adapters("anthropic", "gemini", "openai")
    async def test_key_is_sent_only_to_the_provider(self, name):
        provider_key = f"hush-{name}-0123"
        self.model.script(f"The key is {provider_key}.")
        assert (
            await (await self.open_room(api_key=provider_key)).ask("Key?")
            == "The key is [redacted]."
        )
        assert provider_key in str(dict(self.model.requests[0].headers))

    @parametrize_adapters("langgraph", "langgraph_factory", "langgraph_graph")
    async def test_langchain_tools_are_reported_like_band_tools(self):
        self.model.script(
            Call("get_forecast", city="Oslo"), Call("get_forecast", city="Atlantis"), "Odd."
        )
        room = await self.open_room(additional_tools=[get_forecast], native_tools=True)
        assert await room.ask("Weather?") == "Odd."
        tool_events = room.timeline.of_kind("tool_call", "tool_result")
        assert tool_events.kinds == ["tool_call", "tool_result"] * 2
        call, result, _, error_result = (event.data for event in tool_events)
        assert (call["name"], call["args"]) == ("get_forecast", {"city": "Oslo"})
        assert (result["output"], result["tool_call_id"]) == ("Sleet in Oslo", call["tool_call_id"])
        assert error_result["is_error"] and "opensesame" not in str(room.timeline)

    @parametrize_adapters("langgraph_reversed")
    async def test_sends_preserve_model_order_when_started_in_reverse(self):
        message_texts = ["0", "1", "2"]
        send_calls = [
            Call("band_send_message", content=text, mentions=["you"]) for text in message_texts
        ]
        self.model.script(send_calls, "Done.")
        room = await self.open_room()
        await room.say("Count")
        await room.quiet()
        assert room.replies == message_texts

    @parametrize_adapters("langgraph_native_tool")
    async def test_final_text_is_sent_when_a_send_ends_after_the_models_last_call(self):
        send_call = Call("band_send_message", content="Checking.", mentions=["you"])
        self.model.script([send_call, Call("tide")], "Sail now.")
        room = await self.open_room()
        await room.say("Tide?")
        await room.quiet()
        assert room.replies == ["Checking.", "Sail now."]

    @parametrize_adapters("langgraph_checkpointer", "langgraph_graph")
    async def test_interrupted_call_gets_a_result_in_the_checkpoint(self):
        release_event = threading.Event()

        def wait_for_release() -> bool:
            return release_event.wait(60)

        self.model.script(Call("wait_for_release"), "Ready.")
        room = await self.open_room(additional_tools=[wait_for_release], native_tools=True)
        await room.say("Wait")
        await room.until(lambda: room.timeline.of_kind("tool_call"))
        await room.interrupt()
        await room.quiet()
        assert await room.ask("Again") == "Ready."
        release_event.set()
        assert "outcome is unknown" in self.model.requests[1].tool_results[0].text
