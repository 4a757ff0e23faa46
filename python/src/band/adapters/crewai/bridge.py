"""Runs blocking CrewAI calls in worker threads and converts SDK tools to CrewAI tools."""

import json
import math
import sys
from collections.abc import Callable
from contextvars import ContextVar
from functools import lru_cache
from typing import Any

from anyio import CapacityLimiter, to_thread
from pydantic import BaseModel

from band.engines.framework.dispatcher import TurnDispatcher
from band.errors import require_extra
from band.generated import texts
from band.protocol.truncation import to_json
from band.tools.calls import ToolCall
from band.tools.dialects import GEMINI, Schema, to_openai_strict
from band.tools.tool import Tool

with require_extra("crewai"):
    from crewai.tools import BaseTool


current_dispatcher: ContextVar[TurnDispatcher] = ContextVar("current_dispatcher")
"""The dispatcher of the turn that the current CrewAI thread belongs to."""


async def run_in_thread[Result](function: Callable[[], Result]) -> Result:
    """Run `function` in a worker thread. Cancellation abandons the thread."""
    # With the default limiter, kickoffs could occupy all threads and deadlock their tool calls.
    return await to_thread.run_sync(
        function, abandon_on_cancel=True, limiter=CapacityLimiter(math.inf)
    )


class _RoomTool(BaseTool):
    def _run(self, /, **arguments: Any) -> str:
        return current_dispatcher.get().call_from_thread(ToolCall(self.name, arguments)).text


def _should_cache(*call: object) -> bool:
    return False


@lru_cache(maxsize=1024)
def to_crewai_tool(tool: Tool) -> BaseTool:
    """Convert `tool` to a CrewAI tool that all rooms can share."""
    schema = to_json(_to_strict_schema(tool.parameters))

    class Arguments(BaseModel):
        """A model without fields, so CrewAI forwards the arguments for the SDK to validate."""

        @classmethod
        def model_json_schema(cls, *_: Any, **__: Any) -> Any:
            return json.loads(schema)  # CrewAI mutates the returned schema.

    return _RoomTool(
        name=tool.name,
        description=tool.description,
        args_schema=Arguments,
        cache_function=_should_cache,
        # With any limit set, CrewAI runs a response's tool calls sequentially.
        max_usage_count=sys.maxsize,
    )


def _to_strict_schema(parameter_schema: Schema) -> Schema:
    """Return a strict-mode schema, as CrewAI requires. Unsupported arguments become strings."""
    # Only the `GEMINI` dialect inlines `$ref` references.
    schema = GEMINI.translate_schema(parameter_schema)
    strict_properties = {
        name: argument_schema
        if to_openai_strict({"properties": {name: argument_schema}})
        else {
            "type": "string",
            "description": texts.argument_as_json(schema=to_json(argument_schema)),
        }
        for name, argument_schema in schema["properties"].items()
    }
    return (
        to_openai_strict({"properties": strict_properties, "required": schema.get("required", [])})
        or {}
    )
