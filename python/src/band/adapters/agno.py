"""Adapter for an existing Agno agent."""

import asyncio
import re
import warnings
from base64 import b64decode
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager
from copy import copy
from functools import lru_cache, partial
from typing import Any, Unpack
from uuid import uuid4

from band.converters.agno import AgnoHistoryConverter
from band.core.adapter_config import AdapterConfig
from band.core.features import Capability, Emit
from band.core.room import Room
from band.core.room_adapter import Respond
from band.core.types import TurnUsage
from band.engines.context import AdapterOptions
from band.engines.framework.adapter import CACHED_TOOLSETS, FrameworkRoomAdapter
from band.engines.framework.run import Run, create_tool_call
from band.errors import ConfigValueError, require_extra
from band.generated import texts
from band.generated.tools import TurnEffect
from band.protocol.truncation import to_json
from band.tools.calls import ToolCall, to_data
from band.tools.dialects import PORTABLE
from band.tools.tool import Tool

with require_extra("agno"):
    from agno.agent import Agent
    from agno.media import Image
    from agno.models.base import Model
    from agno.run import RunContext, RunStatus
    from agno.run.agent import RunOutput
    from agno.tools.function import Function, FunctionCall, ToolResult


class AgnoAdapterConfig(AdapterConfig):
    """Empty configuration: the Agno agent defines the model, instructions and storage."""


class AgnoAdapter(FrameworkRoomAdapter[AgnoAdapterConfig]):
    """Runs a shallow copy of `agent` in each room, with the SDK's prompt and tools added."""

    SUPPORTED_EMIT = frozenset({Emit.TOOL_CALLS, Emit.THOUGHTS, Emit.USAGE})

    provider = "agno"
    config_type = AgnoAdapterConfig
    converter = AgnoHistoryConverter()

    def __init__(
        self,
        config: AgnoAdapterConfig | None = None,
        *,
        agent: Agent,
        session_id_factory: Callable[[str], str] = str,
        **options: Unpack[AdapterOptions],
    ) -> None:
        super().__init__(config, **options)
        self.agent = agent
        self.session_id_factory = session_id_factory
        self._agno_stores_history = agent.db is not None and agent.add_history_to_context
        if self._agno_stores_history:
            warnings.warn(
                "`agent.add_history_to_context` is set, so the room history is ignored.",
                stacklevel=2,
            )
        has_memory = agent.enable_agentic_memory or agent.update_memory_on_run
        if has_memory and Capability.MEMORY in self.features.capabilities:
            warnings.warn(
                "Agno memory and `Capability.MEMORY` are both enabled. Disable one of them.",
                stacklevel=2,
            )

    @asynccontextmanager
    async def serve(self) -> AsyncIterator[None]:
        await asyncio.to_thread(self.agent.initialize_agent)
        if not isinstance(self.agent.model, Model):
            raise ConfigValueError(
                f"`agent.model` is a {type(self.agent.model).__name__}, which cannot call tools. "
                "Pass an agent with a chat model."
            )
        self._model = _instrument_model(self.agent.model)
        self._get_functions = lru_cache(CACHED_TOOLSETS)(_to_functions)
        yield

    @asynccontextmanager
    async def join(self, room: Room) -> AsyncIterator[Respond]:
        agent = copy(self.agent)
        agent.model = self._model
        agent.description = "\n\n".join(filter(None, [self.instructions(), agent.description]))
        yield self.create_responder(
            room, partial(self._run_agent, agent, self.session_id_factory(room.id))
        )

    async def _run_agent(self, agent: Agent, session_id: str, run: Run) -> str | None:
        prompt = run.turn.prompt
        if not self._agno_stores_history:
            agent.additional_input = [*(self.agent.additional_input or ()), *run.messages[:-1]]
            prompt = run.messages[-1].content
        context = RunContext(
            str(uuid4()), session_id, agent.user_id, client_tools=self._get_functions(run.tools)
        )
        output: RunOutput = await agent.arun(
            prompt, stream=False, session_id=session_id, run_id=context.run_id, run_context=context
        )
        if metrics := output.metrics:
            run.turn.usage += TurnUsage(
                metrics.input_tokens,
                metrics.output_tokens,
                metrics.cache_read_tokens,
                metrics.cache_write_tokens,
            )
        if output.status is not RunStatus.completed:  # `content` is the exception message.
            raise RuntimeError(
                f"Agno run ended with status {output.status.value}: {output.content}"
            )
        run.turn.think(output.reasoning_content or "")
        return _get_final_text(output)


def _get_final_text(output: RunOutput) -> str | None:
    if output.content is not None and not isinstance(output.content, str):
        return to_json(to_data(output.content))
    # `output.content` also contains the text that the model generated before each tool call.
    assistant_messages = [
        message for message in output.messages or () if message.role == "assistant"
    ]
    intermediate_text = "".join(
        assistant_message.get_content_string()
        for assistant_message in assistant_messages[:-1]
        if not assistant_message.from_history
    )
    return (output.content or "").removeprefix(intermediate_text)


def _instrument_model(model: Model) -> Model:
    """Return a copy of `model` that intercepts errors and tool calls.

    Agno converts a model error to text and drops its status code. Agno's tool hooks are not used
    because they would run the user's blocking tools on the event loop.
    """
    instrumented_model = copy(model)
    original_aresponse, run_function = (
        instrumented_model.aresponse,
        instrumented_model.arun_function_call,
    )
    run_functions = instrumented_model.arun_function_calls

    async def aresponse(*arguments: Any, **kwargs: Any) -> Any:
        with Run.get_current().capture_model_error():
            return await original_aresponse(*arguments, **kwargs)

    def arun_function_calls(function_calls: list[FunctionCall], **kwargs: Any) -> Any:
        Run.get_current().turn.expect_calls(map(_to_tool_call, function_calls))
        return run_functions(function_calls, **kwargs)

    async def arun_function_call(function_call: FunctionCall) -> Any:
        function = function_call.function
        if function.entrypoint is _call_band_tool:
            return await run_function(function_call)
        run = Run.get_current()
        call = _to_tool_call(function_call)
        await run.authorize_native_call(call)
        execution_result = await run_function(function_call)
        error = function_call.error or ""
        is_validation_error = re.match(rf"\d+ validation errors? for \S*{call.name}\n", error)
        if execution_result[0] is False and not is_validation_error:
            # Agno stores only the exception message, which may contain a secret.
            function_call.error = run.end_native_call(call, RuntimeError(error)).text
        else:
            reported_value = error or _get_reported_value(function_call.result)
            run.end_native_call(call, reported_value, function.entrypoint, is_error=bool(error))
        return execution_result

    vars(instrumented_model).update(
        aresponse=aresponse,
        arun_function_call=arun_function_call,
        arun_function_calls=arun_function_calls,
    )
    return instrumented_model


def _to_tool_call(call: FunctionCall) -> ToolCall:
    return create_tool_call(call.function.name, call.arguments or {}, call.call_id)


def _get_reported_value(result: object) -> object:
    # Serializing `result` would exhaust the iterator.
    if isinstance(result, Iterator | AsyncIterator):
        return texts.FRAMEWORK_STREAMED_RESULT
    return result.content if isinstance(result, ToolResult) else result


def _to_functions(tools: tuple[Tool, ...]) -> list[Function]:
    return [
        Function(
            name=tool.name,
            description=tool.description,
            parameters=PORTABLE.translate_schema(tool.parameters),
            strict=False,
            entrypoint=_call_band_tool,
            skip_entrypoint_processing=True,
            stop_after_tool_call=tool.effect is TurnEffect.DECLINE and not tool.is_custom,
        )
        for tool in tools
    ]


async def _call_band_tool(
    fc: FunctionCall, run_context: RunContext, **arguments: object
) -> ToolResult:
    # Agno coerces strings such as "True" and "none", so look up the model's raw arguments.
    raw_arguments = (
        call["function"].get("arguments")
        for message in reversed(run_context.messages or ())
        for call in message.tool_calls or ()
        if call.get("id") == fc.call_id
    )
    call = create_tool_call(fc.function.name, next(raw_arguments, None) or arguments, fc.call_id)
    result = await Run.get_current().call_tool(call)
    images = [
        Image(content=b64decode(image.base64), mime_type=image.media_type)
        for image in result.images
    ]
    return ToolResult(content=result.text, images=images or None)
