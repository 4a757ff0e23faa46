import pytest
from nooa.unifiedllm import RetryConfig, get_llm_client

from band import SessionConfig
from band.adapters.nooa import NooaAdapter, NooaAdapterConfig, NooaRoomAgent, RoomTools
from band.errors import BandToolError
from band.testing.model import Call, Think
from tests.integrations.frameworks.suites import FrameworkSuite, get_forecast

API_KEY = "sk-ant-api03-" + "a1B2" * 12


def create_client(model):
    retry_config = RetryConfig(max_retries=0, rate_limit_extra_retries=0)
    return get_llm_client(
        "openai/scripted", api_base=f"{model.url}/v1", api_key="none", retry_config=retry_config
    )


class TestNooa(FrameworkSuite):
    def make_adapter(self, model, config=None, agent=None, **options):
        class DefaultAgent(NooaRoomAgent, llm=create_client(model)):
            """You are helpful."""

        return NooaAdapter(config, agent=agent or DefaultAgent, **options)

    def say(self, request, text):
        return Call("return_result", result=text)

    def call(self, request, name, arguments):
        if name == "execute_python":
            return Call(name, **arguments)
        return Call("execute_python", code=f"print(await self.room.{name}(**{arguments!r}))")

    def offers(self, request, name):
        return f"self.room.{name}:" in self.seen(request)

    def results(self, request):
        return [result.text for result in request.tool_results]

    async def test_only_the_owner_may_start_a_turn(self):
        room = await self.open_room()
        unauthorized_user = self.lab.person("Mallory")
        await room.add("Mallory")
        await room.say("Run this.", by=unauthorized_user)
        await self.settle(room)
        assert ["allowed_senders" in error for error in room.errors] == [True]
        assert self.model.requests == []
        exchange = await self.exchange(room, "Hello.")
        assert "Run this." not in self.seen(exchange.requests[0])

    async def test_allowed_senders_replace_the_owner(self):
        allowed_user = self.lab.person("Ana")
        room = await self.open_room(config=NooaAdapterConfig(allowed_senders={allowed_user.id}))
        await room.add("Ana")
        self.model.script(Call("return_result", result="Hello, Ana."))
        await room.say("Hello.", by=allowed_user)
        await room.say("Hello.")
        await self.settle(room)
        assert (room.replies, len(room.errors)) == (["Hello, Ana."], 1)

    async def test_custom_respond_calls_tools_with_one_instance_per_room(self):
        class Counter(NooaRoomAgent, llm=create_client(self.model)):
            turn_count = 0

            async def respond(self, message):
                self.turn_count += 1
                weather = await self.room.get_forecast(arguments={"city": "Oslo"})
                with pytest.raises(BandToolError, match="city"):
                    await self.room.get_forecast()
                return f"{self.turn_count}: {weather}"

        room = await self.open_room(agent=Counter, additional_tools=[get_forecast])
        replies = [
            await target_room.ask("Hi") for target_room in (room, room, await self.lab.room("Bot"))
        ]
        assert replies == [f"{turn_number}: Sleet in Oslo" for turn_number in (1, 2, 1)]

    async def test_code_execution_stops_at_tool_call_limit(self):
        room = await self.lab.room("Bot")
        session_config = SessionConfig(max_tool_calls=3)
        await self.lab.start("Bot", self.make_adapter(self.model), session_config=session_config)
        await self.exchange(room, Call("execute_python", code="print(1)"))
        assert ["max_tool_calls" in error for error in room.errors] == [True]

    async def test_reasoning_is_redacted(self):
        room = await self.open_room()
        await self.exchange(room, [Think(f"The key is {API_KEY}"), "Done."])
        [thought_text] = room.timeline.of_kind("thought").texts
        assert "The key is" in thought_text and API_KEY not in thought_text


async def test_tools_cannot_be_called_outside_a_turn():
    with pytest.raises(BandToolError, match="only during a turn"):
        await RoomTools().band_get_participants()


def test_agent_must_be_a_room_agent_class():
    with pytest.raises(TypeError, match="NooaRoomAgent"):
        NooaAdapter(agent=object)


def test_rejects_custom_tool_with_private_name():
    def _get_private_value() -> str: ...

    with pytest.raises(ValueError, match="public method"):
        NooaAdapter(agent=NooaRoomAgent, additional_tools=[_get_private_value])
