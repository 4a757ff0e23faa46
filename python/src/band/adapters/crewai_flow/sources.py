"""Sources that load a room's flow state on the room's first turn in a process."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from band.converters.crewai_flow import CrewAIFlowSessionState
from band.errors import ConfigValueError
from band.protocol.messages import get_message_metadata
from band.tools.agent_tools import AgentTools

Events = Sequence[Mapping[str, Any]]


class CrewAIFlowStateSource(Protocol):
    async def load_task_events(
        self, *, room_id: str, metadata_namespace: str, tools: AgentTools, history: Any
    ) -> Events:
        """Return the agent's task events, oldest first, each with its `metadata`."""


class RestCrewAIFlowStateSource:
    """Loads task events from the room's full history through the REST API."""

    async def load_task_events(
        self, *, room_id: str, metadata_namespace: str, tools: AgentTools, history: Any
    ) -> Events:
        return [
            {"id": row.id, "metadata": row.metadata}
            async for row in tools.room.log.iter_messages()
            if row.sender_id == tools.agent_id
            and row.message_type == "task"
            and metadata_namespace in get_message_metadata(row)
        ]


class HistoryCrewAIFlowStateSource:
    """Loads state from the turn's history, which omits older runs in a long room."""

    def __init__(self, *, acknowledge_test_only: bool = False) -> None:
        if not acknowledge_test_only:
            raise ConfigValueError(
                "`HistoryCrewAIFlowStateSource` omits older runs when the history is truncated. "
                "Pass `acknowledge_test_only=True` to use it."
            )

    async def load_task_events(
        self,
        *,
        room_id: str,
        metadata_namespace: str,
        tools: AgentTools,
        history: CrewAIFlowSessionState,
    ) -> Events:
        return [{"metadata": {metadata_namespace: run}} for run in history.runs.values()]
