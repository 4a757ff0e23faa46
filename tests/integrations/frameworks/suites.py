"""Tests that every framework adapter must pass in addition to `AdapterSuite`."""

import asyncio
import threading
from base64 import b64encode

import pytest

from band import SessionConfig, TurnEffect, declares_turn_effect
from band.core import call_order
from band.testing import AdapterSuite
from band.testing.model import Call, Fail, Hang
from band.testing.suite.cases import PASSWORD

IMAGE_BASE64 = b64encode(b"\x89PNG\r\n\x1a\n" + bytes(32)).decode()


class FrameworkSuite(AdapterSuite):
    async def test_braces_in_instructions_are_preserved(self):
        self.lab.register("Bot", "Fills in {templates}")
        exchange = await self.exchange(await self.open_room(), "Done.")
        assert "Fills in {templates}" in self.seen(exchange.requests[0])

    async def test_roster_and_tool_results_persist_to_next_turn(self):
        room = await self.open_room(additional_tools=[get_forecast])
        await self.exchange(room, Call("get_forecast", city="Oslo"), "Take a coat.")
        request_text = self.seen((await self.exchange(room, "Yes.")).requests[0])
        assert "Sleet in Oslo" in request_text
        assert "[System]" in request_text.split("Take a coat.")[0].split("[You]")[0]

    async def test_outage_after_send_does_not_duplicate_message(self):
        room = await self.open_room()
        send_call = Call("band_send_message", content="On my way.", mentions=["you"])
        exchange = await self.send(room, send_call, self.outage)
        await room.until(lambda: room.errors, self.timeout)
        exchange.answers = ["Arrived."]
        await self.settle(room)
        assert "On my way." in self.seen(exchange.requests[-1])
        assert room.replies.count("On my way.") == 1
        assert self.delivery(room, exchange) == "processed"

    async def test_rejected_api_key_is_an_outage(self):
        room = await self.open_room()
        exchange = await self.send(room, Fail("bad_key"))
        await room.until(lambda: room.errors, self.timeout)
        assert "refused the key" in room.errors[0]
        assert self.delivery(room, exchange) == "processing"

    async def test_rejected_message_is_omitted_from_later_requests(self):
        room = await self.open_room()
        await self.exchange(room, Fail("bad_request"), text="Poison")
        exchange = await self.exchange(room, "Fine.")
        assert "Poison" not in self.seen(exchange.requests[0])

    async def test_history_over_context_limit_is_truncated(self):
        room = await self.open_room()
        for _ in range(3):
            await self.exchange(room, "Noted.", text="word " * 1500)
        exchange = await self.exchange(room, "Noted.")
        self.model.context_limit = exchange.requests[0].size - 1000
        await self.send(room, "Short.")
        await room.quiet(self.timeout)
        assert self.model.refusals
        assert (room.replies[-1], room.errors) == ("Short.", [])


class ToolCallingSuite(FrameworkSuite):
    """Tests for frameworks whose model calls tools directly."""

    async def test_no_reply_makes_one_model_call(self):
        exchange = await self.exchange(await self.open_room(), Call("band_no_reply"), "Unasked.")
        assert len(exchange.requests) == 1

    async def test_only_the_last_text_is_the_reply(self):
        room = await self.open_room()
        await self.exchange(room, ["Let me look.", Call("band_get_participants")], "Two of us.")
        assert room.replies == ["Two of us."]

    async def test_sends_of_one_response_preserve_order_and_content(self):
        message_texts = ["True", "none", "3"]
        send_calls = [
            Call("band_send_message", content=text, mentions=["you"]) for text in message_texts
        ]
        room = await self.open_room()
        await self.exchange(room, send_calls, "Done.")
        await self.exchange(room, "Next.")
        assert (room.replies, room.errors) == ([*message_texts, "Next."], [])

    async def test_call_with_invalid_json_does_not_delay_a_send(self, monkeypatch):
        monkeypatch.setattr(call_order, "START_TIMEOUT_SECONDS", 3600)
        invalid_call = Call.raw("band_send_message", '{"content": ')
        valid_call = Call("band_send_message", content="Valid.", mentions=["you"])
        room = await self.open_room()
        await self.exchange(room, [invalid_call, valid_call], "Done.")
        assert (room.replies, room.errors) == (["Valid."], [])

    async def test_tool_result_image_is_sent_to_model(self):
        def take_photo() -> dict:
            """Return a PNG image."""
            return {"content": [{"type": "image", "data": IMAGE_BASE64, "mimeType": "image/png"}]}

        room = await self.open_room(additional_tools=[take_photo])
        exchange = await self.exchange(room, Call("take_photo"), "A heron.")
        assert IMAGE_BASE64 in str(exchange.requests[-1].body)
        assert IMAGE_BASE64 not in self.seen(exchange.requests[-1]) + str(room.timeline)


class NativeToolSuite(ToolCallingSuite):
    """Tests for frameworks that have a native tool type."""

    def build_native_tool_options(self, function):
        """Return the adapter options that register `function` as a native tool."""
        raise NotImplementedError

    async def test_native_tool_is_reported_and_runs_off_the_event_loop(self):
        tool_threads = []

        def get_tide(port: str) -> str:
            """Return the tide level in `port`."""
            tool_threads.append(threading.current_thread())
            return f"High in {port}"

        room = await self.open_room(**self.build_native_tool_options(get_tide))
        exchange = await self.exchange(room, Call("get_tide", port="Hull"), "Sail now.")
        call, result = (line.data for line in room.timeline.of_kind("tool_call", "tool_result"))
        assert (call["name"], call["args"]) == ("get_tide", {"port": "Hull"})
        assert (result["output"], result["tool_call_id"]) == ("High in Hull", call["tool_call_id"])
        assert self.results(exchange.requests[-1]) == ["High in Hull"]
        assert len(tool_threads) == 1 and tool_threads[0] is not threading.current_thread()
        assert "High in Hull" in self.seen((await self.exchange(room, "Yes.")).requests[0])

    @pytest.mark.parametrize("is_send_last", [True, False])
    async def test_final_text_depends_on_the_models_last_call(self, is_send_last):
        """Check the final text when the model's first tool call completes after its second."""
        second_call_ended = threading.Event()

        def get_tide(port: str) -> str:
            """Return the tide level in `port`."""
            if is_send_last:
                second_call_ended.wait(self.timeout)
            return f"High in {port}"

        async def wait_for_tide() -> str:
            """Block until `second_call_ended` is set."""
            await asyncio.to_thread(second_call_ended.wait, self.timeout)
            return "Waited."

        options = self.build_native_tool_options(get_tide)
        options["additional_tools"] = [*options.get("additional_tools", ()), wait_for_tide]
        room = await self.open_room(**options)
        send_call = Call("band_send_message", content="Checking.", mentions=["you"])
        native_call = Call("get_tide", port="Hull")
        tool_calls = (
            [native_call, send_call]
            if is_send_last
            else [Call("wait_for_tide"), send_call, native_call]
        )
        await self.send(room, tool_calls, "Sail now.")
        await room.until(lambda: room.timeline.of_kind("tool_result"), self.timeout)
        second_call_ended.set()
        await self.settle(room)
        assert room.replies == (["Checking."] if is_send_last else ["Checking.", "Sail now."])

    async def test_native_tool_exception_is_reported_without_secrets(self):
        def get_tide(port: str) -> str:
            """Return the tide level in `port`."""
            raise ValueError(f"Could not log in with {PASSWORD}")

        room = await self.open_room(**self.build_native_tool_options(get_tide))
        exchange = await self.exchange(room, Call("get_tide", port="Hull"), "It is broken.")
        assert room.timeline.of_kind("tool_result")[0].data["is_error"]
        assert PASSWORD not in self.seen(exchange.requests[-1]) + str(room.timeline)
        assert (room.replies, room.errors) == (["It is broken."], [])

    async def test_native_tool_validation_error_is_sent_to_model(self):
        room = await self.open_room(**self.build_native_tool_options(get_forecast))
        exchange = await self.exchange(room, Call("get_forecast"), "Sorry.")
        assert "city" in self.results(exchange.requests[-1])[0]

    async def test_native_tool_stops_at_max_tool_calls(self):
        requested_ports = []

        def get_tide(port: str) -> str:
            """Return the tide level in `port`."""
            requested_ports.append(port)
            return "High"

        room = await self.lab.room("Bot")
        adapter = self.make_adapter(self.model, **self.build_native_tool_options(get_tide))
        session_config = SessionConfig(max_tool_calls=2)
        await self.lab.start("Bot", adapter, session_config=session_config)
        await self.exchange(room, Call("get_tide", port="Hull"))
        assert requested_ports == ["Hull", "Hull"]
        assert ["max_tool_calls" in error for error in room.errors] == [True]

    async def test_native_tool_can_declare_reply_effect(self):
        @declares_turn_effect(TurnEffect.REPLY)
        def page_sender(text: str) -> str:
            """Page the sender."""
            return "Paged."

        room = await self.open_room(**self.build_native_tool_options(page_sender))
        exchange = await self.exchange(room, Call("page_sender", text="Hi"), "I paged them.")
        assert (room.replies, room.errors) == ([], [])
        assert self.delivery(room, exchange) == "processed"

    async def test_interrupt_during_a_tool_does_not_affect_next_turn(self):
        started_event = asyncio.Event()

        async def block_forever() -> str:
            """Set `started_event`, then block until cancelled."""
            started_event.set()
            await asyncio.Event().wait()

        room = await self.open_room(**self.build_native_tool_options(block_forever))
        await self.send(room, Call("block_forever"), Hang())
        await asyncio.wait_for(started_event.wait(), self.timeout)
        await room.interrupt()
        await self.settle(room)
        await self.exchange(room, "Ready again.")
        assert room.replies == ["Ready again."]


class AdditionalNativeToolSuite(NativeToolSuite):
    """Tests for adapters that accept native tools in `additional_tools`."""

    async def test_rejects_native_tool_with_platform_tool_name(self):
        def band_send_message(content: str) -> str:
            """Send `content` to the room."""

        with pytest.raises(ValueError, match="already called band_send_message"):
            self.make_adapter(self.model, **self.build_native_tool_options(band_send_message))


def get_forecast(city: str) -> str:
    """Return the weather forecast for `city`."""
    return f"Sleet in {city}"
