"""LangChain wrappers for Band tools, and callback handlers that report graph activity."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, Self
from uuid import UUID

from band.converters.langchain import to_tool_message
from band.core.types import TurnUsage
from band.engines.framework.run import Run, create_tool_call
from band.errors import require_extra
from band.generated.tools import TurnEffect
from band.tools.calls import ToolCall, ToolResult
from band.tools.dialects import PORTABLE
from band.tools.tool import Tool

with require_extra("langgraph"):
    from langchain_core.callbacks import BaseCallbackHandler
    from langchain_core.messages import ToolMessage
    from langchain_core.outputs import LLMResult
    from langchain_core.tools import BaseTool

ToolExecutor = Callable[[ToolCall], Awaitable[ToolResult]]

_BAND_TOOL_TAG = "band_tool"


class BandTool(BaseTool):
    """Wraps a Band tool. It is async only and passes the model's arguments unchanged."""

    execute_call: ToolExecutor

    @classmethod
    def from_tool(cls, tool: Tool, execute_call: ToolExecutor) -> Self:
        return cls(
            name=tool.name,
            description=tool.description,
            args_schema=PORTABLE.translate_schema(tool.parameters),
            return_direct=tool.effect is TurnEffect.DECLINE and not tool.is_custom,
            tags=[_BAND_TOOL_TAG],
            execute_call=execute_call,
        )

    def _to_args_and_kwargs(
        self, tool_input: str | dict[str, Any], tool_call_id: str | None
    ) -> tuple[tuple[str, ...], dict[str, Any]]:
        return (), {"arguments": tool_input, "id": tool_call_id}

    async def _arun(self, arguments: object, id: str | None) -> ToolMessage | str:
        result = await self.execute_call(create_tool_call(self.name, arguments, id))
        return to_tool_message(result) if id else result.text

    def _run(self, **call: object) -> None:
        raise NotImplementedError(
            f"Tool {self.name!r} is async only. Call `ainvoke`, not `invoke`."
        )


class ModelCallbackHandler(BaseCallbackHandler):
    """Records the tool calls, tokens and errors of every model in a graph."""

    run_inline = True
    ignore_chain = ignore_agent = True

    def __init__(self, run: Run) -> None:
        self._run = run

    def on_chat_model_start(self, *args: Any, **kwargs: Any) -> None:
        """Overridden so that LangChain does not serialize the messages for `on_llm_start`."""

    def on_llm_end(self, response: LLMResult, **kwargs: Any) -> None:
        self._run.model_error = None
        for generations in filter(None, response.generations):
            message = getattr(generations[0], "message", None)
            self._run.turn.expect_calls(
                create_tool_call(call["name"], call["args"], call["id"])
                for call in getattr(message, "tool_calls", ())
            )
            if token_counts := getattr(message, "usage_metadata", None):
                cache_counts = token_counts.get("input_token_details", {})
                self._run.turn.usage += TurnUsage(
                    token_counts["input_tokens"],
                    token_counts["output_tokens"],
                    cache_counts.get("cache_read") or 0,
                    cache_counts.get("cache_creation") or 0,
                )

    def on_llm_error(self, error: BaseException, **kwargs: Any) -> None:
        self._run.model_error = error


class ToolCallbackHandler(BaseCallbackHandler):
    """Reports and limits native tool calls. LangChain calls this handler from worker threads."""

    raise_error = True
    ignore_chain = ignore_llm = ignore_chat_model = True

    def __init__(self, run: Run, native_tools: Mapping[str, BaseTool]) -> None:
        self._run = run
        self._native_tools = native_tools
        self._loop, self._thread = asyncio.get_running_loop(), threading.current_thread()
        self._call_by_run_id: dict[UUID, ToolCall] = {}

    def on_tool_start(
        self, serialized: dict[str, Any], input_str: str, *, run_id: UUID, **kwargs: Any
    ) -> None:
        if _BAND_TOOL_TAG not in (kwargs.get("tags") or ()):
            arguments = kwargs.get("inputs") or {}
            call = create_tool_call(serialized["name"], arguments, kwargs.get("tool_call_id"))
            self._run_on_loop(lambda: self._run.begin_native_call(call))
            self._call_by_run_id[run_id] = call

    def on_tool_end(self, output: Any, *, run_id: UUID, **kwargs: Any) -> None:
        if call := self._call_by_run_id.pop(run_id, None):
            tool = self._native_tools.get(call.name)
            tool_function = getattr(tool, "coroutine", None) or getattr(tool, "func", None)
            is_error = getattr(output, "status", None) == "error"
            value = output.content if isinstance(output, ToolMessage) else output
            self._run_on_loop(
                lambda: self._run.end_native_call(call, value, tool_function, is_error=is_error)
            )

    def on_tool_error(self, error: BaseException, *, run_id: UUID, **kwargs: Any) -> None:
        if (call := self._call_by_run_id.pop(run_id, None)) and isinstance(error, Exception):
            self._run_on_loop(lambda: self._run.end_native_call(call, error))

    def _run_on_loop(self, callback: Callable[[], object]) -> None:
        async def run_when_ready() -> None:
            await self._run.turn.tools.scope.wait_until_ready()
            callback()

        if threading.current_thread() is self._thread:  # An async node called a tool's `invoke`.
            callback()
        else:
            asyncio.run_coroutine_threadsafe(run_when_ready(), self._loop).result()
