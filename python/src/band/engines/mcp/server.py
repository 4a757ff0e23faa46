"""Converts Band tools and their results to MCP types."""

from collections.abc import Callable, Iterable
from typing import Any, Protocol

from band.errors import BandError, require_extra
from band.generated.tools import MCP_SERVER_NAME
from band.generated.version import __version__
from band.tools.calls import ToolCall, ToolResult
from band.tools.tool import Tool

with require_extra("mcp"):
    from mcp import types
    from mcp.server import Server, ServerRequestContext
    from mcp.server.stdio import stdio_server

Context = ServerRequestContext[Any]


class ToolSource(Protocol):
    """The tools that are listed to a client, and the method that calls them."""

    @property
    def toolset(self) -> Iterable[Tool]: ...

    async def call(self, call: ToolCall) -> ToolResult: ...


def build_server(get_source: Callable[[Context], ToolSource]) -> Server[Any]:
    """Build a server that calls `get_source` to resolve the tools of each request."""

    async def list_tools(context: Context, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(
            tools=[_to_mcp_tool(tool) for tool in get_source(context).toolset]
        )

    async def call_tool(
        context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        call = ToolCall(params.name, params.arguments or {})
        try:
            return _to_mcp_result(await get_source(context).call(call))
        except BandError as error:
            return _to_mcp_result(ToolResult.from_error(call, str(error)))

    return Server(
        MCP_SERVER_NAME, version=__version__, on_list_tools=list_tools, on_call_tool=call_tool
    )


async def serve_stdio(source: ToolSource) -> None:
    """Serve on this process's stdin and stdout until the client closes them."""
    server = build_server(lambda context: source)
    async with stdio_server() as (read_stream, write_stream):
        await server.run(read_stream, write_stream, server.create_initialization_options())


def _to_mcp_tool(tool: Tool) -> types.Tool:
    return types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=tool.parameters,
        annotations=types.ToolAnnotations(read_only_hint=tool.is_read_only),
    )


def _to_mcp_result(result: ToolResult) -> types.CallToolResult:
    content: list[types.ContentBlock] = [
        types.ImageContent(data=image.base64, mime_type=image.media_type) for image in result.images
    ]
    return types.CallToolResult(
        content=content or [types.TextContent(text=result.text)], is_error=result.is_error
    )
