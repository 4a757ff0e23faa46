"""Adapter for Pydantic AI."""

import asyncio
import inspect
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import lru_cache
from typing import Any, Unpack

from band.converters.pydantic_ai import PydanticAIHistoryConverter, get_result_content
from band.core.room import Room
from band.core.room_adapter import Respond
from band.core.types import TurnUsage
from band.engines.context import AdapterOptions
from band.engines.framework.adapter import CACHED_TOOLSETS, FrameworkRoomAdapter
from band.engines.framework.config import ModelConfig
from band.engines.framework.run import Run, create_tool_call
from band.errors import TurnError, require_extra
from band.generated import texts
from band.tools.agent_tools import AgentTools
from band.tools.dialects import PORTABLE
from band.tools.tool import Tool

with require_extra("pydantic-ai"):
    import pydantic_ai
    from pydantic_ai import Agent, FunctionToolset, RunContext, RunUsage, UsageLimits
    from pydantic_ai.exceptions import ContentFilterError, ModelRetry, ToolFailed
    from pydantic_ai.messages import INVALID_JSON_KEY
    from pydantic_ai.models import Model
    from pydantic_ai.models.instrumented import InstrumentationSettings
    from pydantic_ai.toolsets import ToolsetTool, WrapperToolset

TOOL_RETRIES = 3

Context = RunContext[AgentTools]


class PydanticAIAdapterConfig(ModelConfig):
    """`model` has the form `provider:name`. Omit it to pass a model object as `llm`."""


class PydanticAIAdapter(FrameworkRoomAdapter[PydanticAIAdapterConfig]):
    """Runs a Pydantic AI agent. `RunContext.deps` holds the room's `AgentTools`."""

    provider = "pydantic_ai"
    config_type = PydanticAIAdapterConfig
    converter = PydanticAIHistoryConverter()

    def __init__(
        self,
        config: PydanticAIAdapterConfig | None = None,
        *,
        llm: Model | None = None,
        instrument: bool | InstrumentationSettings | None = None,
        **options: Unpack[AdapterOptions],
    ) -> None:
        super().__init__(config, **options)
        self.model = self.config.resolve_model(llm)
        self.instrument = instrument

    def get_native_tool_name(self, tool: object) -> str | None:
        if isinstance(tool, pydantic_ai.Tool):
            return tool.name
        if inspect.isroutine(tool):
            first_parameter = next(iter(inspect.signature(tool).parameters.values()), None)
            if first_parameter and "RunContext" in str(first_parameter.annotation):
                return tool.__name__
        return None

    @asynccontextmanager
    async def serve(self) -> AsyncIterator[None]:
        self._get_toolset = lru_cache(CACHED_TOOLSETS)(_to_toolset)
        # `_build_agent` imports the provider's SDK, so it runs in a worker thread.
        self._agent = await asyncio.to_thread(self._build_agent)
        async with self._agent:
            yield

    @asynccontextmanager
    async def join(self, room: Room) -> AsyncIterator[Respond]:
        yield self.create_responder(room, self._run_agent)

    def _build_agent(self) -> Agent[AgentTools, str | None]:
        native_toolset = FunctionToolset[AgentTools](list(self.native_tools.values()))
        agent = Agent[AgentTools, str | None](
            self.model,
            name=self.agent_name,
            instructions=self.config.system_prompt or self.instructions(self.config.custom_section),
            deps_type=AgentTools,
            # Allow None: the model may return no text after it sends a message with a tool.
            output_type=[str, type(None)],
            retries=TOOL_RETRIES,
            toolsets=[_ReportingToolset(native_toolset)] if self.native_tools else None,
        )
        agent.instrument = self.instrument
        return agent

    async def _run_agent(self, run: Run) -> str | None:
        usage = RunUsage()
        try:
            async with self._agent.iter(
                message_history=run.messages,
                deps=run.turn.tools,
                toolsets=[self._get_toolset(run.tools)],
                usage=usage,
                # Disable `request_limit`, because the turn enforces its own limits.
                usage_limits=UsageLimits(request_limit=None),
            ) as agent_run:
                async for node in agent_run:
                    if Agent.is_model_request_node(node) and run.should_end_without_reply():
                        return None
                    if Agent.is_call_tools_node(node):
                        run.turn.expect_calls(
                            create_tool_call(
                                tool_call_part.tool_name,
                                tool_call_part.args,
                                tool_call_part.tool_call_id,
                            )
                            for tool_call_part in node.model_response.tool_calls
                            # Pydantic AI rejects a call with invalid JSON without running the tool.
                            if INVALID_JSON_KEY not in tool_call_part.args_as_dict()
                        )
            return agent_run.result.output if agent_run.result else None
        except ContentFilterError as error:
            raise TurnError(texts.LOOP_REFUSAL, provider=self.provider, code="refusal") from error
        except Exception as error:
            # Tool exceptions do not reach this handler, so `error` is a model error.
            run.model_error = error
            raise
        finally:
            run.turn.usage += TurnUsage(
                usage.input_tokens,
                usage.output_tokens,
                usage.cache_read_tokens,
                usage.cache_write_tokens,
            )


class _ReportingToolset(WrapperToolset[AgentTools]):
    """Applies the SDK's reporting and call limits to native Pydantic AI tools."""

    async def call_tool(
        self, name: str, tool_args: dict[str, Any], ctx: Context, tool: ToolsetTool[AgentTools]
    ) -> Any:
        run, call = Run.get_current(), create_tool_call(name, tool_args, ctx.tool_call_id)
        await run.authorize_native_call(call)
        try:
            value = await self.wrapped.call_tool(name, tool_args, ctx, tool)
        # The messages of `ModelRetry` and `ToolFailed` are intended for the model.
        except (ModelRetry, ToolFailed) as error:
            run.end_native_call(call, error.message, is_error=True)
            raise
        except TurnError:
            raise
        except Exception as error:
            raise ToolFailed(run.end_native_call(call, error).text) from error
        assert isinstance(self.wrapped, FunctionToolset)
        reported_value = value.return_value if isinstance(value, pydantic_ai.ToolReturn) else value
        run.end_native_call(call, reported_value, self.wrapped.tools[name].function)
        return value


def _to_toolset(tools: tuple[Tool, ...]) -> FunctionToolset[AgentTools]:
    return FunctionToolset([_to_tool(tool) for tool in tools])


def _to_tool(tool: Tool) -> pydantic_ai.Tool[AgentTools]:
    async def call_band_tool(ctx: Context, /, **arguments: object) -> object:
        result = await Run.get_current().call_tool(
            create_tool_call(tool.name, arguments, ctx.tool_call_id)
        )
        if result.is_error:
            raise ToolFailed(result.text)
        return get_result_content(result)

    schema = PORTABLE.translate_schema(tool.parameters)
    return pydantic_ai.Tool.from_schema(
        call_band_tool, tool.name, tool.description, schema, takes_ctx=True, strict=False
    )
