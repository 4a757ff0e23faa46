"""Room data and operations available to a flow's methods."""

from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from band.adapters.crewai.bridge import to_crewai_tool
from band.converters.crewai_flow import Peer
from band.core.features import Capability
from band.engines.framework.dispatcher import TurnDispatcher
from band.errors import BandToolError
from band.generated.tools import CAPABILITY_DEFAULTS
from band.tools import toolset
from band.tools.calls import ToolCall
from band.tools.tool import CustomTool

if TYPE_CHECKING:
    from crewai.tools import BaseTool

current_runtime: ContextVar["CrewAIFlowRuntime"] = ContextVar("current_runtime")


def get_current_flow_runtime() -> "CrewAIFlowRuntime | None":
    """Return the runtime of the current flow, or None outside a flow."""
    return current_runtime.get(None)


@dataclass(frozen=True)
class CrewAIFlowRuntime:
    room_id: str
    run_id: str
    agent_name: str
    agent_description: str
    participants: list[Peer]
    dispatcher: TurnDispatcher = field(repr=False)

    @property
    def tools(self) -> "_ToolMethods":
        """Exposes each tool as an async method that takes keyword arguments."""
        return _ToolMethods(self)

    async def call_tool(self, name: str, arguments: Mapping[str, Any] | None = None) -> Any:
        """Call the tool `name` and return its value. Raises `BandToolError` if it fails."""
        result = await self.dispatcher.call_tool(ToolCall(name, arguments))
        if result.is_error:
            raise BandToolError(result.text)
        return result.value

    async def lookup_peers(self, page: int = 1, page_size: int = 50) -> Any:
        return await self.call_tool("band_lookup_peers", {"page": page, "page_size": page_size})

    async def get_participants(self) -> Any:
        return await self.call_tool("band_get_participants")

    async def ensure_participant(self, participant_id: str, role: str = "member") -> Any:
        """Add a peer to the room unless the peer is already a participant."""
        return await self.call_tool("band_add_participant", {"name": participant_id, "role": role})

    def create_crewai_tools(
        self,
        *,
        capabilities: Capability | Iterable[Capability] | None = None,
        custom_tools: Iterable[CustomTool] | None = None,
    ) -> list["BaseTool"]:
        """Return tools for a crew that the flow runs. `capabilities` defaults to the adapter's."""
        turn = self.dispatcher.turn
        tools = list(turn.room.toolset)
        if capabilities is not None:
            capability_groups = [capabilities] if isinstance(capabilities, str) else capabilities
            adapter_custom_tools = [tool for tool in tools if tool.is_custom]
            tools = list(
                turn.tools.build_toolset(
                    CAPABILITY_DEFAULTS["adapter"].union(capability_groups), adapter_custom_tools
                )
            )
        crew_toolset = toolset.Toolset(
            [*tools, *turn.tools.extra_tools, *toolset.create_custom_tools(custom_tools or ())]
        )
        turn.toolset = toolset.Toolset([*turn.toolset, *crew_toolset])
        return [to_crewai_tool(tool) for tool in crew_toolset]


@dataclass(frozen=True)
class _ToolMethods:
    _runtime: CrewAIFlowRuntime

    def __getattr__(self, name: str) -> Callable[..., Awaitable[Any]]:
        if self._runtime.dispatcher.turn.toolset.get(name) is None:
            raise AttributeError(f"Unknown tool {name!r}. It is not in this turn's toolset.")
        return lambda **arguments: self._runtime.call_tool(name, arguments)
