import pytest

from band.adapters.google_adk import GoogleADKAdapter, GoogleADKAdapterConfig
from band.testing.model import Call, Stop
from tests.integrations.frameworks.suites import ToolCallingSuite


class TestGoogleADK(ToolCallingSuite):
    def make_adapter(self, model, max_history_messages=50, **options):
        config = GoogleADKAdapterConfig(max_retries=0, max_history_messages=max_history_messages)
        return GoogleADKAdapter(config, **options)

    @pytest.mark.parametrize("name", ["7 of Nine", "user"])
    async def test_accepts_any_agent_name(self, name):
        room = await self.lab.room(**{name: self.make_adapter(self.model)})
        await self.exchange(room, "Hello.")
        assert room.replies == ["Hello."]

    async def test_history_is_windowed(self):
        room = await self.open_room(max_history_messages=4)
        for message_text in "heron", "egret", "stork", "crane":
            exchange = await self.exchange(room, "Noted.", text=message_text)
        request_text = self.seen(exchange.requests[0])
        assert "stork" in request_text and "heron" not in request_text

    @pytest.mark.parametrize("stop_reason", ["blocked", "refusal"])
    async def test_blocked_response_fails_the_turn(self, stop_reason):
        room = await self.open_room()
        await self.exchange(room, Stop(stop_reason))
        assert ["declined to answer" in error for error in room.errors] == [True]

    async def test_empty_response_after_send_is_not_an_error(self):
        room = await self.open_room()
        send_call = Call("band_send_message", content="Hello.", mentions=["you"])
        await self.exchange(room, send_call, Stop("empty"))
        assert (room.replies, room.errors) == (["Hello."], [])
