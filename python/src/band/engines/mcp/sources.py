"""Tool sources for an MCP server: one room's active turn, or any of an agent's rooms."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache, partial

from band.core.room import Room
from band.core.room_adapter import current_turn
from band.generated import texts
from band.generated.platform import AgentProfile
from band.generated.tools import CAPABILITY_DEFAULTS, TOOLS
from band.platform.rest import AsyncRestClient
from band.platform.room import RoomClient, get_unsupported_capabilities
from band.protocol.speakers import quote_value
from band.tools.agent_tools import AgentTools
from band.tools.calls import ToolCall, ToolResult
from band.tools.scope import ToolScope
from band.tools.tool import Tool
from band.tools.toolset import ToolFilter, Toolset

MAX_CACHED_ROOMS = 256
MAX_SUGGESTED_ROOMS = 20

_ROOM_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")


class TurnTools:
    """A room's tools. Calls run in its active turn, and are rejected between turns."""

    def __init__(self, room: Room) -> None:
        self._room = room

    @property
    def toolset(self) -> Toolset:
        return (self._room.active_turn or self._room).toolset

    async def call(self, call: ToolCall) -> ToolResult:
        turn = self._room.turn
        current_turn.set(turn)
        return await turn.call(call)


class AnyRoomTools:
    """An agent's tools outside any turn. Room-scoped tools take a `room_id`."""

    def __init__(
        self, rest: AsyncRestClient, profile: AgentProfile, capabilities: Iterable[str] = ()
    ) -> None:
        requested_capabilities = CAPABILITY_DEFAULTS["adapter"].union(capabilities)
        tools = ToolFilter().select_tools(
            requested_capabilities - get_unsupported_capabilities(profile)
        )
        self.toolset = Toolset(map(_add_room_argument, tools))
        self._rest_client = rest
        # A room's sends must share one outbox, which orders and deduplicates them.
        self._get_room_client = lru_cache(MAX_CACHED_ROOMS)(partial(RoomClient, rest, profile))

    async def call(self, call: ToolCall) -> ToolResult:
        room_id = ""
        if self.toolset.get(call.name) and TOOLS[call.name].room_scoped:
            room_argument = call.argument_map.get("room_id") or call.argument_map.get("chat_id")
            if not isinstance(room_argument, str) or not _ROOM_ID.fullmatch(room_argument):
                return ToolResult.from_error(call, await self._format_room_required_error())
            room_id = room_argument
        return await self.toolset.call(call, AgentTools(ToolScope(self._get_room_client(room_id))))

    async def _format_room_required_error(self) -> str:
        rooms = (await self._rest_client.get("/agent/chats", page_size=MAX_SUGGESTED_ROOMS))["data"]
        room_entries = [
            texts.mcp_room_entry(id=room["id"], title=quote_value(room.get("title") or ""))
            for room in rooms
        ]
        return texts.mcp_room_required(rooms=", ".join(room_entries) or texts.MCP_NO_ROOMS)


def _add_room_argument(tool: Tool) -> Tool:
    if not TOOLS[tool.name].room_scoped:
        return tool
    room_id_schema = {"type": "string", "description": texts.MCP_ROOM_ARGUMENT}
    input_schema = {
        **tool.parameters,
        "properties": {"room_id": room_id_schema, **tool.parameters.get("properties", {})},
        "required": ["room_id", *tool.parameters.get("required", ())],
    }
    return replace(tool, parameters=input_schema)
