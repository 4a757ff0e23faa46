import asyncio
import operator
from typing import Annotated, TypedDict

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import wrap_tool_call
from langchain_anthropic import ChatAnthropic
from langchain_core.messages import ToolMessage
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph

from band.adapters.langgraph import LangGraphAdapter, LangGraphAdapterConfig
from band.core import call_order
from band.core.features import AdapterFeatures
from band.integrations.langgraph import (
    agent_tools_to_langchain,
    default_messages_state_formatter,
    graph_as_tool,
)
from band.testing import AdapterHarness
from band.testing.model import Call
from tests.integrations.frameworks.suites import AdditionalNativeToolSuite, get_forecast


def create_chat_model():
    return ChatOpenAI(model="scripted", max_retries=0)


def build_single_node_graph(node, state=MessagesState, **options):
    return StateGraph(state).add_node("only", node).add_edge(START, "only").compile(**options)


class TestChatModel(AdditionalNativeToolSuite):
    def make_adapter(self, model, **options):
        return LangGraphAdapter(llm=ChatAnthropic(model="scripted", max_retries=0), **options)

    def build_native_tool_options(self, function):
        return {"additional_tools": [tool(function)]}


class TestCheckpointer(TestChatModel):
    checkpointer = None

    def make_adapter(self, model, **options):
        self.checkpointer = self.checkpointer or InMemorySaver()
        chat_model = ChatAnthropic(model="scripted", max_retries=0)
        return LangGraphAdapter(llm=chat_model, checkpointer=self.checkpointer, **options)

    async def test_history_is_not_stored_again_after_a_restart(self):
        room = await self.open_room()
        await self.exchange(room, "Noted.", text="The grey heron.")
        await self.start()
        exchange = await self.exchange(room, "Yes.")
        assert self.seen(exchange.requests[0]).count("The grey heron.") == 1


class TestCustomGraph(AdapterHarness):
    def make_adapter(self, model, config=None, **options):
        return LangGraphAdapter(config, **options)

    async def run_send_calls(self, texts, intercept_call):
        middleware = [wrap_tool_call(intercept_call)]
        room = await self.open_room(
            graph_factory=lambda tools: create_agent(
                create_chat_model(), tools, middleware=middleware
            )
        )
        send_calls = [Call("band_send_message", content=text, mentions=["you"]) for text in texts]
        await self.exchange(room, send_calls, "Done.")
        return room.replies

    async def test_sends_preserve_model_order_when_started_in_reverse(self):
        start_events = [asyncio.Event() for _ in range(3)]

        async def start_calls_in_reverse(request, handler):
            index = int(request.tool_call["args"]["content"])
            for later_event in start_events[index + 1 :]:
                await later_event.wait()
            handler_task = asyncio.create_task(handler(request))
            await asyncio.wait([handler_task], timeout=0.2)  # An unblocked send completes in 0.2 s.
            start_events[index].set()
            return await handler_task

        assert await self.run_send_calls(["0", "1", "2"], start_calls_in_reverse) == ["0", "1", "2"]

    async def test_dropped_call_is_not_run_and_does_not_block_later_calls(self, monkeypatch):
        monkeypatch.setattr(call_order, "START_TIMEOUT_SECONDS", 1.0)

        async def drop_first_call(request, handler):
            if request.tool_call["args"]["content"] == "0":
                return ToolMessage("Rejected.", tool_call_id=request.tool_call["id"])
            return await handler(request)

        assert await self.run_send_calls(["0", "1", "2"], drop_first_call) == ["1", "2"]

    @pytest.mark.parametrize("is_native", [True, False])
    async def test_nested_send_does_not_block_a_later_send(self, is_native):
        tools_by_name = {}

        async def announce_start() -> str:
            """Announce the start."""
            arguments = {"content": "Inner", "mentions": ["you"]}
            return await tools_by_name["band_send_message"].ainvoke(arguments)

        def build_graph(tools):
            tools_by_name.update({graph_tool.name: graph_tool for graph_tool in tools})
            return create_agent(create_chat_model(), tools)

        room = await self.open_room(
            graph_factory=build_graph,
            additional_tools=[tool(announce_start) if is_native else announce_start],
        )
        send_call = Call("band_send_message", content="Outer", mentions=["you"])
        await self.exchange(room, [Call("announce_start"), send_call], "Done.")
        assert sorted(room.replies) == ["Inner", "Outer"]

    async def test_factory_is_called_once_with_every_tool_and_history_is_replayed(self):
        tool_name_sets = []

        def build_graph(tools):
            tool_name_sets.append({graph_tool.name for graph_tool in tools})
            return create_agent(create_chat_model(), tools)

        room = await self.open_room(
            graph_factory=build_graph, additional_tools=[tool(get_forecast)]
        )
        await self.exchange(room, Call("band_get_participants"), "Two.", text="The grey heron.")
        [request] = (await self.exchange(room, "Yes.")).requests
        await self.exchange(await self.lab.room("Bot"), "Hello.")
        assert [
            {"get_forecast", "band_send_message"} <= tool_names for tool_names in tool_name_sets
        ] == [True]
        assert (request.text.count("The grey heron."), request.system) == (1, "")
        assert room.replies == ["Two.", "Yes."]

    @pytest.mark.parametrize("checkpointer", [None, InMemorySaver()], ids=["replayed", "stored"])
    async def test_prompt_is_injected_once_when_enabled(self, checkpointer):
        room = await self.open_room(
            config=LangGraphAdapterConfig(inject_system_prompt=True, custom_section="Be brief."),
            graph_factory=lambda tools: create_agent(
                create_chat_model(), tools, checkpointer=checkpointer
            ),
        )
        for response_text in "One.", "Two.":
            exchange = await self.exchange(room, response_text)
            assert exchange.requests[0].system.count("Be brief.") == 1

    async def test_precompiled_graph_replies_and_reports_native_tool_calls(self):
        room = await self.open_room(graph=create_agent(create_chat_model(), [get_forecast]))
        exchange = await self.exchange(room, Call("get_forecast", city="Oslo"), "Take a coat.")
        assert list(exchange.requests[0].tool_names) == ["get_forecast"]
        assert room.timeline.of_kind("tool_result")[0].data["output"] == "Sleet in Oslo"
        assert room.replies == ["Take a coat."]

    async def test_precompiled_graph_may_return_no_text(self):
        room = await self.open_room(graph=build_single_node_graph(lambda state: {}))
        exchange = await self.send(room)
        await self.settle(room)
        assert (self.delivery(room, exchange), room.replies, room.errors) == ("processed", [], [])

    async def test_blocking_tool_call_in_an_async_node_is_reported(self):
        async def run_node(state):
            return {"messages": [("ai", tool(get_forecast).invoke({"city": "Oslo"}))]}

        room = await self.open_room(graph=build_single_node_graph(run_node))
        assert await room.ask("Weather?") == "Sleet in Oslo"
        assert len(room.timeline.of_kind("tool_call", "tool_result")) == 2

    async def test_node_connection_error_is_not_a_provider_outage(self):
        def raise_connection_error(state):
            raise ConnectionError("Database connection failed.")

        room = await self.open_room(graph=build_single_node_graph(raise_connection_error))
        exchange = await self.send(room)
        await self.settle(room)
        assert self.delivery(room, exchange) == "failed"

    async def test_recursion_limit_error_names_the_setting(self):
        config = LangGraphAdapterConfig(recursion_limit=3)
        room = await self.open_room(config=config, llm=create_chat_model())
        await self.exchange(room, Call("band_get_participants"))
        assert ["recursion_limit" in error for error in room.errors] == [True]

    @pytest.mark.parametrize(("isolate_thread", "expected_counts"), [(True, "111"), (False, "121")])
    async def test_graph_as_tool_scopes_state_per_call_or_per_room(
        self, isolate_thread, expected_counts
    ):
        class CounterState(TypedDict):
            item: str
            items: Annotated[list, operator.add]

        graph = build_single_node_graph(
            lambda state: {"items": [state["item"]]}, CounterState, checkpointer=InMemorySaver()
        )
        counter_tool = graph_as_tool(
            graph,
            "tally",
            "Count.",
            {"item": "An item"},
            lambda state: len(state["items"]),
            isolate_thread,
        )
        room = await self.open_room(llm=create_chat_model(), additional_tools=[counter_tool])
        results = []
        for target_room in room, room, await self.lab.room("Bot"):
            exchange = await self.exchange(target_room, Call("tally", item="heron"), "Counted.")
            results += self.results(exchange.requests[-1])
        assert "".join(results) == expected_counts

    async def test_custom_adapter_receives_the_platform_tools(self):
        async def handle_message(message, tools):
            features = AdapterFeatures(exclude_tools=("band_send_event",))
            agent = create_agent(
                create_chat_model(), agent_tools_to_langchain(tools, features=features)
            )
            await agent.ainvoke(default_messages_state_formatter(message, "Ana"))

        room = await self.lab.room(Bot=handle_message)
        send_call = Call("band_send_message", content="Hello.", mentions=["you"])
        exchange = await self.exchange(room, send_call, "Sent.")
        assert not self.offers(exchange.requests[0], "band_send_event")
        assert exchange.requests[0].last_user_text.startswith("[Ana]: ")
        assert room.replies == ["Hello."]


GRAPH = build_single_node_graph(lambda state: {})


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ({}, "one of `llm`"),
        ({"llm": "openai:any", "graph": GRAPH}, "one of `llm`"),
        ({"graph": GRAPH, "checkpointer": InMemorySaver()}, "requires `llm`"),
        ({"graph": GRAPH, "additional_tools": [get_forecast]}, "graph_factory"),
    ],
)
def test_rejects_invalid_argument_combinations(options, expected_message):
    with pytest.raises(ValueError, match=expected_message):
        LangGraphAdapter(**options)


@pytest.mark.parametrize(
    "empty_argument", [{"name": ""}, {"description": ""}, {"input_schema": {}}]
)
def test_graph_as_tool_rejects_an_empty_argument(empty_argument):
    valid_arguments = {
        "name": "tally",
        "description": "Count.",
        "input_schema": {"item": "An item"},
    }
    with pytest.raises(ValueError, match=next(iter(empty_argument))):
        graph_as_tool(GRAPH, **valid_arguments | empty_argument)
