"""The `tools` object that is passed to a message handler."""

from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from band.errors import BandToolError
from band.generated.tools import CAPABILITY_DEFAULTS, TOOLS, PlatformToolMethods
from band.platform.rest import Json
from band.platform.room import RoomClient, get_unsupported_capabilities
from band.tools.calls import ToolCall, ToolResult
from band.tools.chat import ChatTools
from band.tools.contacts import ContactTools
from band.tools.files import FileTools
from band.tools.memory import MemoryTools
from band.tools.scope import ToolScope
from band.tools.tasks import TaskTools
from band.tools.tool import Tool
from band.tools.toolset import ToolFilter, Toolset

ALL_CAPABILITIES = frozenset(
    tool_spec.capability for tool_spec in TOOLS.values() if tool_spec.capability
)


@dataclass(frozen=True)
class ToolCallOutcome:
    value: Any
    ok: bool
    error_message: str | None = None


class AgentTools(ChatTools, ContactTools, MemoryTools, FileTools, TaskTools):
    """Every platform tool as a method, bound to one room and one turn."""

    def __init__(self, scope: ToolScope, *, is_hub_room: bool = False) -> None:
        super().__init__(scope)
        self.is_hub_room = is_hub_room
        self.filter = ToolFilter()
        """Restricts the tools that a model can list and call. Direct method calls are exempt."""
        self.extra_tools: tuple[Tool, ...] = ()
        """Tools that a bridge adds to the platform tools."""

    @property
    def room_id(self) -> str:
        return self.room.id

    @property
    def agent_id(self) -> str:
        return self.room.agent_id

    @property
    def participants(self) -> list[Json]:
        return [participant.model_dump() for participant in self.room.roster.participants]

    def build_toolset(
        self, capabilities: Iterable[str], custom_tools: Iterable[Tool] = ()
    ) -> Toolset:
        """Return the tools that a model may call. The hub room always has the contact tools."""
        tools = self.filter.select_tools(
            set(capabilities) - get_unsupported_capabilities(self.room.profile)
        )
        if self.is_hub_room:
            tools += ToolFilter(include_categories=("contacts",)).select_tools(["contacts"])
        return Toolset([*tools, *custom_tools, *self.extra_tools])

    def get_tool_schemas(
        self, format: str, *, capabilities: Iterable[str] | None = None
    ) -> list[Json]:
        """Return the schemas of the chat tools and of `capabilities` (default: contacts)."""
        if capabilities is None:
            enabled_capabilities = CAPABILITY_DEFAULTS["accessor"]
        else:
            requested_capabilities = (
                [capabilities] if isinstance(capabilities, str) else capabilities
            )
            enabled_capabilities = CAPABILITY_DEFAULTS["adapter"].union(requested_capabilities)
        return deepcopy(self.build_toolset(enabled_capabilities).get_schemas(format))

    def get_anthropic_tool_schemas(
        self, *, capabilities: Iterable[str] | None = None
    ) -> list[Json]:
        return self.get_tool_schemas("anthropic", capabilities=capabilities)

    def get_openai_tool_schemas(self, *, capabilities: Iterable[str] | None = None) -> list[Json]:
        return self.get_tool_schemas("openai", capabilities=capabilities)

    async def execute_tool_call(self, tool_name: str, arguments: object) -> Any:
        """Run a model's call, and return its result or an error text for the model.

        A `BandToolError` other than a validation error, such as for an expired file, is raised.
        """
        result = await self._execute_call(tool_name, arguments)
        if isinstance(result.error, BandToolError) and not isinstance(result.error, ValueError):
            raise result.error
        return result.text if result.is_error else result.value

    async def execute_tool_call_structured(
        self, tool_name: str, arguments: object
    ) -> ToolCallOutcome:
        result = await self._execute_call(tool_name, arguments)
        if result.is_error:
            return ToolCallOutcome(result.text, ok=False, error_message=result.text)
        return ToolCallOutcome(result.value, ok=True)

    async def fetch_room_context(self, *, room_id: str, page: int = 1, page_size: int = 50) -> Json:
        """Fetch one page of the room history that is visible to the agent, oldest first."""
        start_index, rows, row_count = (page - 1) * page_size, [], 0
        # The endpoint is deprecating page numbers, so use cursors and compute `page` locally.
        async for row in RoomClient(self.rest, self.room.profile, room_id).log.iter_messages():
            if start_index <= row_count < start_index + page_size:
                rows.append(row.model_dump(exclude_unset=True))
            row_count += 1
        total_counts = {"total_count": row_count, "total_pages": -(-row_count // page_size)}
        return {"data": rows, "meta": {"page": page, "page_size": page_size, **total_counts}}

    async def _execute_call(self, name: str, arguments: object) -> ToolResult:
        return await self.build_toolset(ALL_CAPABILITIES).call(ToolCall(name, arguments), self)


if TYPE_CHECKING:
    # This assignment fails type checking if `AgentTools` lacks a method for a tool in the schema.
    _: type[PlatformToolMethods] = AgentTools
