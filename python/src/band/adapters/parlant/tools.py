"""Converts SDK tools to Parlant tools, whose arguments are flat and passed as strings."""

import ast
import json
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from inspect import Parameter, Signature
from typing import Any

from band.engines.framework.dispatcher import TurnDispatcher
from band.errors import require_extra
from band.generated import texts
from band.protocol.truncation import to_json, truncate_middle
from band.tools.calls import ToolCall
from band.tools.dialects import GEMINI, Schema
from band.tools.tool import Tool

with require_extra("parlant"):
    from parlant.core import tools as parlant
    from parlant.core.services.tools.plugins import TOOL_RESULT_MAX_PAYLOAD_KB, ToolEntry

# Parlant rejects larger results. 512 bytes are reserved for its JSON envelope.
MAX_RESULT_BYTES = TOOL_RESULT_MAX_PAYLOAD_KB * 1024 - 512
_SCALAR_TYPES = ("string", "number", "integer", "boolean")

dispatcher_by_session: dict[str, TurnDispatcher] = {}
"""Dispatchers by session ID. A server registers one function per tool name for all agents."""


def to_parlant_tool(tool: Tool) -> ToolEntry:
    arguments = _get_argument_schemas(tool)
    tool_declaration = parlant.Tool(
        name=tool.name,
        creation_utc=datetime.now(UTC),
        description=tool.description,
        metadata={},
        parameters={
            name: (_build_descriptor(schema), parlant.ToolParameterOptions())
            for name, schema in arguments.items()
        },
        required=tool.parameters.get("required", []),
        # By default, Parlant runs a parameterless tool without a model call.
        consequential=not arguments,
        overlap=parlant.ToolOverlap.NONE,
    )

    async def run_tool(
        context: parlant.ToolContext, /, **raw_arguments: str | None
    ) -> parlant.ToolResult:
        if (dispatcher := dispatcher_by_session.get(context.session_id)) is None:
            return parlant.ToolResult(texts.NO_TURN)
        text = (await dispatcher.call_tool(to_tool_call(tool, raw_arguments))).text
        while len(to_json(text).encode(errors="replace")) > MAX_RESULT_BYTES:
            text = truncate_middle(text, len(text) * 3 // 4)
        return parlant.ToolResult(text)

    run_tool.__signature__ = Signature(  # type: ignore[attr-defined]
        [Parameter(name, Parameter.KEYWORD_ONLY, annotation=str) for name in arguments]
    )
    return ToolEntry(tool_declaration, run_tool)


def to_tool_call(tool: Tool, arguments: Mapping[str, object]) -> ToolCall:
    """Parlant passes every argument as a string, so non-string arguments are decoded."""
    return ToolCall(
        tool.name,
        {
            name: str(value) if schema.get("type") == "string" else _parse_value(str(value))
            for name, schema in _get_argument_schemas(tool).items()
            if (value := arguments.get(name)) is not None
        },
    )


def _get_argument_schemas(tool: Tool) -> dict[str, Schema]:
    # Only the `GEMINI` dialect inlines `$ref` references.
    schema = GEMINI.translate_schema(tool.parameters)
    return {
        name: _remove_null_type(argument_schema)
        for name, argument_schema in schema["properties"].items()
    }


def _remove_null_type(schema: Schema) -> Schema:
    options = [
        subschema for subschema in schema.get("anyOf", ()) if subschema.get("type") != "null"
    ]
    if len(options) != 1:
        return schema
    return {
        schema_keyword: value
        for schema_keyword, value in (options[0] | schema).items()
        if schema_keyword != "anyOf"
    }


def _build_descriptor(schema: Schema) -> Any:
    if schema.get("type") not in _SCALAR_TYPES:
        return {"type": "string", "description": texts.argument_as_json(schema=to_json(schema))}
    schema_keywords = (
        ("type", "description", "enum") if schema["type"] == "string" else ("type", "description")
    )
    return {
        schema_keyword: schema[schema_keyword]
        for schema_keyword in schema_keywords
        if schema_keyword in schema
    }


def _parse_value(text: str) -> object:
    """Parse `text` as JSON or as a Python literal, since Parlant applies `str` to JSON values."""
    for parser in (json.loads, ast.literal_eval):
        with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            return parser(text)
    return text
