import pytest
from agno.agent import Agent
from agno.db.in_memory import InMemoryDb
from agno.models.openai import OpenAIChat

from band.adapters.agno import AgnoAdapter
from band.testing.model import Call, Think
from tests.integrations.frameworks.suites import NativeToolSuite

API_KEY = "sk-ant-api03-" + "a1B2" * 12


class TestAgno(NativeToolSuite):
    def make_adapter(self, model, settings=None, **options):
        chat_model = OpenAIChat(id="scripted", max_retries=0)
        return AgnoAdapter(
            agent=Agent(model=chat_model, telemetry=False, **settings or {}), **options
        )

    def build_native_tool_options(self, function):
        return {"settings": {"tools": [function]}}

    async def test_sdk_prompt_is_prepended_without_mutating_agent(self):
        room = await self.open_room(settings={"description": "A poet.", "instructions": "Rhyme."})
        system_prompt = (await self.exchange(room, "Done.")).requests[0].system
        assert (
            system_prompt.index("You are Bot")
            < system_prompt.index("A poet.")
            < system_prompt.index("Rhyme.")
        )
        assert (self.adapter.agent.description, self.adapter.agent.tools) == ("A poet.", [])

    async def test_agno_storage_saves_history_under_configured_session_id(self):
        agent_settings = {"db": InMemoryDb(), "add_history_to_context": True}
        with pytest.warns(UserWarning, match="history"):
            room = await self.open_room(
                settings=agent_settings, session_id_factory="band-{}".format
            )
        await self.exchange(room, "Noted.", text="The grey heron.")
        exchange = await self.exchange(room, "Yes.")
        assert self.seen(exchange.requests[0]).count("The grey heron.") == 1
        assert len(self.adapter.agent.get_session(f"band-{room.id}").runs) == 2

    async def test_generator_tool_output_is_sent_to_model_in_full(self):
        def list_birds():
            """Yield bird names in two chunks."""
            yield from ("heron ", "egret")

        room = await self.open_room(**self.build_native_tool_options(list_birds))
        exchange = await self.exchange(room, Call("list_birds"), "Two.")
        assert self.results(exchange.requests[-1]) == ["heron egret"]

    async def test_warns_when_agno_and_band_memory_are_enabled(self):
        with pytest.warns(UserWarning, match="memory"):
            self.make_adapter(self.model, {"enable_agentic_memory": True}, capabilities=["memory"])

    async def test_reasoning_is_redacted(self):
        room = await self.open_room()
        await self.exchange(room, [Think(f"The key is {API_KEY}"), "Done."])
        [thought_text] = room.timeline.of_kind("thought").texts
        assert "The key is" in thought_text and API_KEY not in thought_text
