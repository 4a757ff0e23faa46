"""Exposes SDK tools as methods."""

from collections.abc import Awaitable, Callable
from typing import Any

from band.engines.framework.run import Run
from band.errors import BandToolError
from band.generated import texts
from band.protocol.truncation import to_json
from band.tools.calls import ToolCall
from band.tools.tool import Tool


class RoomTools:
    """Exposes Band tools as async methods that take keyword arguments and raise on failure."""

    def __getattr__(self, name: str) -> Callable[..., Awaitable[Any]]:
        if name.startswith("_"):
            raise AttributeError(name)

        async def call_tool(**kwargs: Any) -> Any:
            run = Run.get_current()
            tool = run.turn.toolset.get(name)
            properties = tool.parameters.get("properties", {}) if tool else {}
            is_wrapped = list(kwargs) == ["arguments"] and "arguments" not in properties
            result = await run.call_tool(
                ToolCall(name, kwargs["arguments"] if is_wrapped else kwargs)
            )
            if result.is_error:
                raise BandToolError(result.text)
            return result.value

        return call_tool


def describe_tools(tools: tuple[Tool, ...]) -> str:
    lines = [
        f"self.room.{tool.name}: {tool.description} {to_json(tool.parameters)}" for tool in tools
    ]
    return "\n".join([texts.NOOA_TOOLS, *lines])
