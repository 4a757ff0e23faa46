"""Adapter for Strands Agents."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import lru_cache
from typing import Any, Unpack

from band.converters.strands import StrandsHistoryConverter, render_tool_result
from band.core.room import Room
from band.core.room_adapter import Respond
from band.core.types import TurnUsage
from band.engines.context import AdapterOptions
from band.engines.framework.adapter import CACHED_TOOLSETS, FrameworkRoomAdapter
from band.engines.framework.config import ModelConfig
from band.engines.framework.run import Run, create_tool_call
from band.errors import TurnError, require_extra
from band.generated import texts
from band.tools.calls import ToolCall
from band.tools.dialects import PORTABLE
from band.tools.tool import Tool

with require_extra("strands"):
    from strands import Agent
    from strands.hooks import (
        AfterToolCallEvent,
        AfterToolsEvent,
        BeforeToolCallEvent,
        BeforeToolsEvent,
    )
    from strands.models import BedrockModel, Model
    from strands.telemetry.metrics import EventLoopMetrics
    from strands.tools.tools import PythonAgentTool
    from strands.types.exceptions import MaxTokensReachedException
    from strands.types.tools import AgentTool, ToolSpec, ToolUse


class StrandsAdapterConfig(ModelConfig):
    """`model` is a Bedrock model ID. Omit it to pass a model object as `llm`."""


class StrandsAdapter(FrameworkRoomAdapter[StrandsAdapterConfig]):
    """Runs one Strands agent per room. `additional_tools` also accepts `@tool` functions."""

    provider = "strands"
    config_type = StrandsAdapterConfig
    converter = StrandsHistoryConverter()

    def __init__(
        self,
        config: StrandsAdapterConfig | None = None,
        *,
        llm: Model | None = None,
        **options: Unpack[AdapterOptions],
    ) -> None:
        super().__init__(config, **options)
        self.model = self.config.resolve_model(llm)

    def get_native_tool_name(self, tool: object) -> str | None:
        return tool.tool_name if isinstance(tool, AgentTool) else None

    @asynccontextmanager
    async def serve(self) -> AsyncIterator[None]:
        if isinstance(self.model, str):  # Creating the client does file and network I/O.
            self.model = await asyncio.to_thread(BedrockModel, model_id=self.model)
        self._prompt = self.config.system_prompt or self.instructions(self.config.custom_section)
        self._get_agent_tools = lru_cache(CACHED_TOOLSETS)(_to_agent_tools)
        yield

    @asynccontextmanager
    async def join(self, room: Room) -> AsyncIterator[Respond]:
        get_agent = lru_cache(1)(self._build_agent)
        yield self.create_responder(room, lambda run: self._run_agent(get_agent(run.tools), run))

    def _build_agent(self, tools: tuple[Tool, ...]) -> Agent:
        return Agent(
            self.model,
            name=self.agent_name,
            system_prompt=self._prompt,
            tools=[*self._get_agent_tools(tools), *self.native_tools.values()],
            hooks=[_on_before_tools, _on_before_tool_call, _on_after_tool_call, _on_after_tools],
            callback_handler=None,
            # The SDK already bounds the transcript and pauses the room during an outage.
            context_manager=False,
            retry_strategy=None,
        )

    async def _run_agent(self, agent: Agent, run: Run) -> str | None:
        agent.messages = run.messages[:-1]
        agent.event_loop_metrics = metrics = EventLoopMetrics()
        try:
            with run.capture_model_error():
                result = await agent.invoke_async(run.messages[-1]["content"])
        except MaxTokensReachedException as error:
            text = texts.loop_length(setting="max_tokens")
            raise TurnError(text, provider=self.provider, code="length") from error
        finally:
            usage = metrics.accumulated_usage
            run.turn.usage += TurnUsage(
                usage["inputTokens"],
                usage["outputTokens"],
                usage.get("cacheReadInputTokens", 0),
                usage.get("cacheWriteInputTokens", 0),
            )
        if result.stop_reason in ("refusal", "content_filtered"):
            raise TurnError(texts.LOOP_REFUSAL, provider=self.provider, code="refusal")
        return "".join(block.get("text", "") for block in result.message["content"])


class _BandTool(PythonAgentTool):
    """Marks an SDK tool, whose calls the turn already reports."""


def _to_agent_tools(tools: tuple[Tool, ...]) -> list[AgentTool]:
    return [_BandTool(tool.name, _build_tool_spec(tool), _call_band_tool) for tool in tools]


def _build_tool_spec(tool: Tool) -> ToolSpec:
    schema = PORTABLE.translate_schema(tool.parameters)
    return {"name": tool.name, "description": tool.description, "inputSchema": {"json": schema}}


def _to_tool_call(tool_use: ToolUse) -> ToolCall:
    return create_tool_call(tool_use["name"], tool_use["input"], tool_use["toolUseId"])


async def _call_band_tool(tool_use: ToolUse, /, **invocation_state: Any) -> Any:
    return render_tool_result(await Run.get_current().call_tool(_to_tool_call(tool_use)))


def _on_before_tools(event: BeforeToolsEvent) -> None:
    content_blocks = event.message["content"]
    Run.get_current().turn.expect_calls(
        _to_tool_call(block["toolUse"]) for block in content_blocks if "toolUse" in block
    )


async def _on_before_tool_call(event: BeforeToolCallEvent) -> None:
    if not isinstance(event.selected_tool, _BandTool):
        await Run.get_current().authorize_native_call(_to_tool_call(event.tool_use))


def _on_after_tool_call(event: AfterToolCallEvent) -> None:
    if isinstance(event.selected_tool, _BandTool):
        return
    run, call = Run.get_current(), _to_tool_call(event.tool_use)
    # For an unknown tool or invalid arguments, keep Strands' more specific error message.
    if event.exception and event.selected_tool and not _is_validation_error(event.exception):
        error_result: Any = render_tool_result(run.end_native_call(call, event.exception))
        event.result = error_result
    else:
        content_values = [block.get("text", block.get("json")) for block in event.result["content"]]
        value = content_values[0] if len(content_values) == 1 else content_values
        run.end_native_call(
            call, value, event.selected_tool, is_error=event.result["status"] == "error"
        )


def _is_validation_error(error: Exception) -> bool:
    return str(error).startswith("Validation failed for input parameters")


def _on_after_tools(event: AfterToolsEvent) -> None:
    event.end_turn = Run.get_current().should_end_without_reply()
