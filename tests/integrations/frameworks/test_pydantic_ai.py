import pytest
from openai import AsyncOpenAI
from pydantic_ai import ModelRetry, RunContext, Tool
from pydantic_ai.models.openai import OpenAIResponsesModel
from pydantic_ai.models.test import TestModel as FakeModel
from pydantic_ai.providers.openai import OpenAIProvider

from band.adapters.pydantic_ai import PydanticAIAdapter, PydanticAIAdapterConfig
from band.testing.model import Call, Stop
from band.tools.agent_tools import AgentTools
from tests.integrations.frameworks.suites import AdditionalNativeToolSuite


class TestPydanticAI(AdditionalNativeToolSuite):
    def make_adapter(self, model, config=None, **options):
        if config is None:
            provider = OpenAIProvider(openai_client=AsyncOpenAI(max_retries=0))
            options["llm"] = OpenAIResponsesModel("scripted", provider=provider)
        return PydanticAIAdapter(config, **options)

    def build_native_tool_options(self, function):
        return {"additional_tools": [Tool(function)]}

    @pytest.mark.parametrize("provider", ["anthropic", "openai-chat", "google"])
    async def test_model_is_resolved_by_name(self, provider):
        config = PydanticAIAdapterConfig(model=f"{provider}:scripted", system_prompt="Only this.")
        room = await self.open_room(config=config, capabilities=["memory", "tasks", "contacts"])
        await self.exchange(room, Call("band_get_participants"), "Two.")
        exchange = await self.exchange(room, "Still two.")
        assert exchange.requests[0].system == "Only this."
        assert room.replies == ["Two.", "Still two."]

    async def test_run_context_exposes_room_tools(self):
        async def send_uppercase(ctx: RunContext[AgentTools], text: str) -> str:
            """Send `text`, or request a retry if it is lowercase."""
            if text.islower():
                raise ModelRetry("Louder.")
            await ctx.deps.send_message(text, ["you"])
            return "Shouted."

        room = await self.open_room(additional_tools=[send_uppercase])
        tool_calls = Call("send_uppercase", text="hey"), Call("send_uppercase", text="HEY")
        exchange = await self.exchange(room, *tool_calls, Stop("empty"))
        assert "Louder." in self.seen(exchange.requests[1])
        assert (room.replies, room.errors) == (["HEY"], [])


@pytest.mark.parametrize(("model", "llm"), [(None, None), ("openai:any", FakeModel())])
def test_requires_exactly_one_of_model_and_llm(model, llm):
    with pytest.raises(ValueError, match="exactly one"):
        PydanticAIAdapter(PydanticAIAdapterConfig(model=model), llm=llm)
