"""The set of tools that is available to a model, and the execution of their calls."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from band.errors import (
    BandError,
    ConfigValueError,
    RoomExecutionStoppedError,
    ToolArgumentsError,
    TurnError,
)
from band.generated import texts
from band.generated.tools import TOOLS, TurnEffect
from band.tools.calls import ToolCall, ToolResult
from band.tools.group import RoomToolGroup
from band.tools.tool import PLATFORM_TOOLS, CustomTool, Tool, to_tool
from band.tracing import start_span

logger = logging.getLogger(__name__)

Reporter = Callable[[ToolCall | ToolResult], None]


@dataclass(frozen=True)
class ToolFilter:
    """Filters the platform tools by category, then by name, then removes `exclude_tools`."""

    include_categories: tuple[str, ...] | None = None
    include_tools: tuple[str, ...] | None = None
    exclude_tools: tuple[str, ...] | None = None

    def is_tool_allowed(self, name: str) -> bool:
        return (
            (self.include_categories is None or TOOLS[name].category in self.include_categories)
            and (self.include_tools is None or name in self.include_tools)
            and name not in (self.exclude_tools or ())
        )

    def select_tools(self, capabilities: Iterable[str]) -> list[Tool]:
        """Return the platform tools that `capabilities` enable and that this filter allows."""
        enabled_capabilities = {None, *capabilities}
        return [
            tool
            for name, tool in PLATFORM_TOOLS.items()
            if TOOLS[name].capability in enabled_capabilities and self.is_tool_allowed(name)
        ]


def create_custom_tools(definitions: Iterable[CustomTool]) -> list[Tool]:
    """Create and validate custom tools, so that errors occur at construction, not on first call."""
    tools: dict[str, Tool] = {}
    for tool in map(to_tool, definitions):
        if tool.name in tools or tool.name in TOOLS:
            conflicting_tool_label = (
                "Another custom tool" if tool.name in tools else "A platform tool"
            )
            raise ConfigValueError(
                f"{conflicting_tool_label} is already called {tool.name}. Rename the custom tool."
            )
        tools[tool.name] = tool
    return list(tools.values())


class Toolset:
    """An immutable set of tools. A model can list and call only the tools in the set."""

    def __init__(self, tools: Iterable[Tool]) -> None:
        self._tools = {tool.name: tool for tool in tools}

    def __iter__(self) -> Iterator[Tool]:
        return iter(self._tools.values())

    def __len__(self) -> int:
        return len(self._tools)

    def get(self, name: str) -> Tool | None:
        return self._tools.get(name)

    def get_schemas(self, format: str) -> list[dict[str, Any]]:
        if format == "anthropic":
            return [_build_schema(tool, "input_schema") for tool in self]
        if format == "openai":
            return [
                {"type": "function", "function": _build_schema(tool, "parameters")} for tool in self
            ]
        raise ValueError(f'`format` must be "anthropic" or "openai", got {format!r}.')

    async def call(
        self, call: ToolCall, tools: RoomToolGroup, report: Reporter = lambda step: None
    ) -> ToolResult:
        """Validate, run, report and record `call`. A failure is returned as an error result."""
        await tools.scope.wait_until_ready()
        tools.scope.count_call()
        report(call)
        if external_participants := tools.scope.external_participants:
            external_participants.report_tool_step(call)
        # Reset `last_effect`, so that a failed call does not inherit the previous reply effect.
        tools.turn.last_effect = TurnEffect.OBSERVE
        with start_span(f"execute_tool {call.name}", {"gen_ai.tool.name": call.name}):
            result = await self._run_call(call, tools)
        report(result)
        if external_participants:
            external_participants.report_tool_step(result)
        return result

    async def _run_call(self, call: ToolCall, tools: RoomToolGroup) -> ToolResult:
        tool = self.get(call.name)
        if tool is None:
            return ToolResult.from_error(call, texts.unknown_tool(name=call.name))
        try:
            value = await tool.run(tools, call.arguments)
            result = ToolResult.from_value(
                call, value, is_error=tool.is_custom and _is_failure_value(value)
            )
        except (RoomExecutionStoppedError, TurnError):
            raise
        except Exception as error:
            return build_failure_result(call, error)
        if not result.is_error:
            tools.turn.record(tool.effect)
        return result


def _build_schema(tool: Tool, schema_key: str) -> dict[str, Any]:
    return {"name": tool.name, "description": tool.description, schema_key: tool.parameters}


def _is_failure_value(value: object) -> bool:
    if isinstance(value, str):
        return value[:16].lower().startswith(("error:", "error executing "))
    return isinstance(value, Mapping) and value.get("ok") is False


def build_failure_result(call: ToolCall, error: Exception) -> ToolResult:
    """Build the result of a call that raised, with text that is safe for the model and room."""
    return ToolResult.from_error(call, _format_error(call.name, error), error)


def _format_error(name: str, error: Exception) -> str:
    if isinstance(error, ToolArgumentsError):
        return str(error)
    if isinstance(error, BandError):
        return texts.tool_failed(name=name, reason=error)
    # An exception's text may contain a password, which the model could repeat.
    logger.error("Tool %s failed", name, exc_info=error)
    return texts.tool_failed(name=name, reason=texts.tool_crashed(error=type(error).__name__))
