"""Runs a graph for each turn."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import lru_cache
from typing import Any, Literal, Unpack

from pydantic import PositiveInt

from band.adapters.langgraph.prebuilt import HistoryLimitMiddleware, ToolErrorMiddleware
from band.adapters.langgraph.tools import BandTool, ModelCallbackHandler, ToolCallbackHandler
from band.converters.langchain import LangChainHistoryConverter, to_tool_message
from band.core.adapter_config import AdapterConfig
from band.core.room import Room
from band.core.room_adapter import Respond
from band.core.transcript import create_unknown_result
from band.engines.context import AdapterOptions
from band.engines.framework.adapter import CACHED_TOOLSETS, FrameworkRoomAdapter
from band.engines.framework.run import Run
from band.errors import ConfigValueError, LimitError, require_extra
from band.generated import texts
from band.tools.calls import ToolCall
from band.tools.tool import Tool

with require_extra("langgraph"):
    from langchain.agents import create_agent
    from langchain_core.language_models import BaseChatModel
    from langchain_core.messages import (
        AIMessage,
        BaseMessage,
        HumanMessage,
        RemoveMessage,
        SystemMessage,
        ToolMessage,
        convert_to_messages,
    )
    from langchain_core.runnables import RunnableConfig
    from langchain_core.tools import BaseTool
    from langgraph.checkpoint.base import BaseCheckpointSaver
    from langgraph.errors import GraphRecursionError
    from langgraph.pregel import Pregel

Graph = Pregel[Any, Any, Any, Any]


class LangGraphAdapterConfig(AdapterConfig):
    """Without `inject_system_prompt`, only an agent built from `llm` receives the prompt."""

    prompt_template: Literal["default"] = "default"
    custom_section: str = ""
    recursion_limit: PositiveInt = 50
    inject_system_prompt: bool | None = None


class LangGraphAdapter(FrameworkRoomAdapter[LangGraphAdapterConfig]):
    """Runs a graph for each turn. Requires exactly one of `llm`, `graph_factory` and `graph`."""

    provider = "langgraph"
    config_type = LangGraphAdapterConfig
    converter = LangChainHistoryConverter()

    def __init__(
        self,
        config: LangGraphAdapterConfig | None = None,
        *,
        llm: BaseChatModel | str | None = None,
        checkpointer: BaseCheckpointSaver[Any] | None = None,
        graph_factory: Callable[[list[BaseTool]], Graph] | None = None,
        graph: Graph | None = None,
        **options: Unpack[AdapterOptions],
    ) -> None:
        super().__init__(config, **options)
        if sum(graph_source is not None for graph_source in (llm, graph_factory, graph)) != 1:
            raise ConfigValueError("Pass exactly one of `llm`, `graph_factory` and `graph`.")
        if checkpointer is not None and llm is None:
            raise ConfigValueError(
                "`checkpointer` requires `llm`. With `graph`, pass it to `compile()`."
            )
        if graph is not None and (self.additional_tools or self.native_tools):
            raise ConfigValueError(
                "`additional_tools` requires `llm` or `graph_factory`, not `graph`."
            )
        self.llm, self.checkpointer = llm, checkpointer
        self.graph_factory, self.graph = graph_factory, graph

    @property
    def judges_turns(self) -> bool:
        """False for a precompiled `graph`, which has no `band_no_reply` tool."""
        return self.graph is None

    def get_native_tool_name(self, tool: object) -> str | None:
        return tool.name if isinstance(tool, BaseTool) else None

    @asynccontextmanager
    async def serve(self) -> AsyncIterator[None]:
        self._prompt = self.instructions(self.config.custom_section)
        self._get_graph = lru_cache(CACHED_TOOLSETS)(self._build_graph)
        self._get_graph(tuple(self.toolset))
        yield

    @asynccontextmanager
    async def join(self, room: Room) -> AsyncIterator[Respond]:
        is_thread_synced = False

        async def run_graph(run: Run) -> str | None:
            nonlocal is_thread_synced
            graph = self._get_graph(run.tools)
            was_synced, is_thread_synced = is_thread_synced, False
            messages = (
                [_build_user_message(run)]
                if was_synced
                else await self._build_initial_messages(graph, run)
            )
            last_message = await self._invoke_graph(graph, run, messages)
            if not isinstance(last_message, AIMessage) or last_message.tool_calls:
                return None
            is_thread_synced = _has_checkpointer(graph)
            return str(last_message.text)

        yield self.create_responder(room, run_graph)

    def _build_graph(self, band_tools: tuple[Tool, ...]) -> Graph:
        if self.graph is not None:
            return self.graph
        tools: list[BaseTool] = [
            *(
                BandTool.from_tool(tool, lambda call: Run.get_current().call_tool(call))
                for tool in band_tools
            ),
            *self.native_tools.values(),
        ]
        if self.graph_factory is not None:
            return self.graph_factory(tools)
        assert self.llm is not None
        history_middleware = [] if self.checkpointer is None else [HistoryLimitMiddleware()]
        return create_agent(
            self.llm,
            tools,
            system_prompt=None if self.config.inject_system_prompt is False else self._prompt,
            checkpointer=self.checkpointer,
            middleware=[ToolErrorMiddleware(), *history_middleware],
        )

    async def _build_initial_messages(self, graph: Graph, run: Run) -> list[BaseMessage]:
        """Return the input messages, including history unless it is checkpointed."""
        if _has_checkpointer(graph):
            state_snapshot = await graph.aget_state(
                {"configurable": {"thread_id": run.turn.room.id}}
            )
            if stored_messages := state_snapshot.values.get("messages"):
                stored_messages = convert_to_messages(stored_messages)
                # A custom graph's reducer may not support `RemoveMessage`.
                removal_messages = (
                    _build_removals(stored_messages, run.rejected_id)
                    if self.llm is not None
                    else []
                )
                return [
                    *(removal_messages or _build_missing_results(stored_messages)),
                    _build_user_message(run),
                ]
        has_prompt = self.config.inject_system_prompt and self.llm is None
        prompt = [SystemMessage(self._prompt)] if has_prompt else []
        *history, last_message = run.messages
        return [*prompt, *history, last_message.model_copy(update={"id": run.turn.message.id})]

    async def _invoke_graph(self, graph: Graph, run: Run, messages: list[BaseMessage]) -> object:
        recursion_limit = self.config.recursion_limit
        callbacks: list[Any] = [ModelCallbackHandler(run)]
        # Add `ToolCallbackHandler` only if needed: it costs two thread switches per tool call.
        if self.llm is None or self.native_tools:
            callbacks.append(ToolCallbackHandler(run, self.native_tools))
        run_config = RunnableConfig(
            configurable={"thread_id": run.turn.room.id},
            recursion_limit=recursion_limit,
            callbacks=callbacks,
        )
        try:
            state = await graph.ainvoke({"messages": messages}, run_config)
        except GraphRecursionError as error:
            text = texts.framework_step_limit(limit=recursion_limit, setting="recursion_limit")
            raise LimitError(text, provider=self.provider, code="recursion_limit") from error
        match state:
            case {"messages": [*_, last_message]}:
                return convert_to_messages([last_message])[0]
        return None


def _has_checkpointer(graph: Graph) -> bool:
    return isinstance(graph.checkpointer, BaseCheckpointSaver)


def _build_user_message(run: Run) -> BaseMessage:
    """Reuse the message ID, so that a retried turn does not store a duplicate."""
    return HumanMessage(run.turn.prompt, id=run.turn.message.id)


def _build_removals(
    stored_messages: list[BaseMessage], first_id: str | None
) -> list[RemoveMessage]:
    message_ids = [message.id for message in stored_messages if message.id]
    return (
        [RemoveMessage(message_id) for message_id in message_ids[message_ids.index(first_id) :]]
        if first_id in message_ids
        else []
    )


def _build_missing_results(stored_messages: list[BaseMessage]) -> list[ToolMessage]:
    """Return a result for each pending tool call of an interrupted turn.

    Model providers reject a tool call that has no result.
    """
    completed_ids = {
        message.tool_call_id for message in stored_messages if isinstance(message, ToolMessage)
    }
    last_message = next(
        (message for message in reversed(stored_messages) if not isinstance(message, ToolMessage)),
        None,
    )
    return [
        to_tool_message(create_unknown_result(ToolCall(call["name"], call["args"], call["id"])))
        for call in getattr(last_message, "tool_calls", ())
        if call["id"] not in completed_ids
    ]
