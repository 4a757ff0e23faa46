import pytest
from strands import ToolContext, tool
from strands.models.anthropic import AnthropicModel

from band.adapters.strands import StrandsAdapter, StrandsAdapterConfig
from band.testing.model import Call
from tests.integrations.frameworks.suites import AdditionalNativeToolSuite


def create_model():
    return AnthropicModel(client_args={"max_retries": 0}, model_id="scripted", max_tokens=1000)


class TestStrands(AdditionalNativeToolSuite):
    def make_adapter(self, model, **options):
        return StrandsAdapter(llm=create_model(), **options)

    def build_native_tool_options(self, function):
        return {"additional_tools": [tool(function)]}

    async def test_agent_state_persists_per_room(self):
        @tool(context=True)
        def increment_count(tool_context: ToolContext) -> str:
            """Increment `count` in the agent state and return it."""
            agent_state = tool_context.agent.state
            agent_state.set("count", (agent_state.get("count") or 0) + 1)
            return str(agent_state.get("count"))

        room = await self.open_room(additional_tools=[increment_count])
        tool_results = []
        for target_room in room, room, await self.lab.room("Bot"):
            exchange = await self.exchange(target_room, Call("increment_count"), "Counted.")
            tool_results += self.results(exchange.requests[-1])
        assert tool_results == ["1", "2", "1"]


@pytest.mark.parametrize("has_both_options", [False, True])
def test_requires_exactly_one_of_model_and_llm(has_both_options):
    with pytest.raises(ValueError, match="exactly one"):
        StrandsAdapter(
            StrandsAdapterConfig(model="any"), llm=create_model()
        ) if has_both_options else StrandsAdapter()
