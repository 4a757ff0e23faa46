"""LangGraph helpers: wrap a graph as a tool, and convert Band tools to LangChain tools."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, Protocol
from uuid import uuid4

from band.adapters.langgraph.tools import BandTool
from band.core.features import AdapterFeatures
from band.core.types import PlatformMessage
from band.errors import ConfigValueError, require_extra
from band.generated.tools import CAPABILITY_DEFAULTS
from band.tools.agent_tools import AgentTools
from band.tools.calls import ToolCall, ToolResult
from band.tools.toolset import Toolset

with require_extra("langgraph"):
    from langchain_core.runnables import Runnable, ensure_config
    from langchain_core.tools import BaseTool, StructuredTool

__all__ = [
    "MessageFormatter",
    "agent_tools_to_langchain",
    "default_messages_state_formatter",
    "graph_as_tool",
]


def graph_as_tool(
    graph: Runnable[Any, Any],
    name: str,
    description: str,
    input_schema: Mapping[str, str],
    result_formatter: Callable[[Any], object] | None = None,
    isolate_thread: bool = True,
) -> BaseTool:
    """Return a tool that runs `graph` on its arguments and returns the final state as text.

    `input_schema` maps each argument to its description. With `isolate_thread`, each call uses a
    new thread. With `isolate_thread=False`, calls in the same room share a thread.
    """
    for parameter_name, value in {"name": name, "description": description}.items():
        if not value.strip():
            raise ConfigValueError(f"graph_as_tool requires a non-empty `{parameter_name}`.")
    if not input_schema:
        raise ConfigValueError("graph_as_tool requires at least one argument in `input_schema`.")

    async def invoke_graph(**arguments: Any) -> str:
        caller_thread_id = ensure_config().get("configurable", {}).get("thread_id")
        thread_id = uuid4() if isolate_thread or caller_thread_id is None else caller_thread_id
        # Never reuse the caller's `thread_id`: a shared checkpointer would overwrite its state.
        final_state = await graph.ainvoke(
            arguments, {"configurable": {"thread_id": f"{name}:{thread_id}"}}
        )
        return str(result_formatter(final_state) if result_formatter else final_state)

    properties = {
        argument_name: {"description": text} for argument_name, text in input_schema.items()
    }
    schema = {"type": "object", "properties": properties, "required": list(properties)}
    return StructuredTool(
        name=name, description=description, args_schema=schema, coroutine=invoke_graph
    )


def agent_tools_to_langchain(
    tools: AgentTools, *, features: AdapterFeatures | None = None
) -> list[BaseTool]:
    """Return a turn's platform tools for a custom adapter, extended and filtered by `features`."""
    features = features or AdapterFeatures()
    available_tools = tools.build_toolset(CAPABILITY_DEFAULTS["adapter"] | features.capabilities)
    toolset = Toolset(
        tool for tool in available_tools if tool.is_custom or features.is_tool_allowed(tool.name)
    )

    async def execute_tool(call: ToolCall) -> ToolResult:
        return await toolset.call(call, tools)

    return [BandTool.from_tool(tool, execute_tool) for tool in toolset]


class MessageFormatter(Protocol):
    """Converts a room message to graph input."""

    def __call__(self, message: PlatformMessage, sender_name: str) -> dict[str, Any]: ...


def default_messages_state_formatter(message: PlatformMessage, sender_name: str) -> dict[str, Any]:
    """Return the input for a graph whose state is `MessagesState`."""
    if sender_name != message.sender_name:
        message = replace(message, sender_name=sender_name, sender_label=None)
    return {"messages": [{"role": "user", "content": message.format_for_llm()}]}
