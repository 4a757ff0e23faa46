"""Runs a new flow for each message."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine, Iterable
from concurrent.futures import Future
from contextlib import asynccontextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, Unpack

from band.adapters.crewai.bridge import current_dispatcher, run_in_thread
from band.adapters.crewai_flow.config import CrewAIFlowAdapterConfig
from band.adapters.crewai_flow.coordinator import Coordinator
from band.adapters.crewai_flow.decisions import PROVIDER
from band.adapters.crewai_flow.rules import to_peer
from band.adapters.crewai_flow.runtime import CrewAIFlowRuntime, current_runtime
from band.adapters.crewai_flow.sources import CrewAIFlowStateSource, RestCrewAIFlowStateSource
from band.converters.crewai_flow import CrewAIFlowStateConverter, Run
from band.core.features import Emit, FeatureKwargs
from band.core.room import Room
from band.core.room_adapter import Respond, RoomAdapter
from band.core.turn import Turn
from band.core.types import AgentInput, HistoryConverter
from band.engines.framework.dispatcher import TurnDispatcher
from band.engines.framework.errors import convert_provider_errors
from band.errors import ConfigValueError
from band.protocol.messages import is_reserved_key
from band.tools.tool import CustomTool

if TYPE_CHECKING:
    from crewai.flow import Flow

_MESSAGE_FIELDS = ("id", "content", "sender_id", "sender_name", "sender_type", "message_type")
_notices: ContextVar[dict[str, str | None]] = ContextVar("notices")


class CrewAIFlowAdapter(RoomAdapter):
    """Runs a CrewAI Flow for each message and executes the decision that it returns."""

    SUPPORTED_EMIT = frozenset({Emit.TOOL_CALLS})

    def __init__(
        self,
        config: CrewAIFlowAdapterConfig | None = None,
        *,
        flow_factory: Callable[[], "Flow[Any]"],
        state_source: CrewAIFlowStateSource | None = None,
        history_converter: HistoryConverter[Any] | None = None,
        additional_tools: Iterable[CustomTool] | None = None,
        **features: Unpack[FeatureKwargs],
    ) -> None:
        if not callable(flow_factory):
            raise ConfigValueError(
                "`flow_factory` must be callable. Pass the `Flow` class, not an instance."
            )
        self._converter = CrewAIFlowStateConverter()
        super().__init__(
            history_converter=history_converter or self._converter,
            additional_tools=additional_tools,
            **features,
        )
        self.config = config or CrewAIFlowAdapterConfig()
        self._flow_factory = flow_factory
        self._state_source = state_source or RestCrewAIFlowStateSource()

    @property
    def judges_turns(self) -> bool:
        return False

    @asynccontextmanager
    async def serve(self) -> AsyncIterator[None]:
        name = self.config.metadata_namespace or self.require_platform().agent_id
        # If the state had any other metadata key, a crew's model could forge it by calling
        # `band_send_event`.
        self._converter.metadata_namespace = name if is_reserved_key(name) else f"{PROVIDER}:{name}"
        yield

    async def on_event(self, inp: AgentInput) -> None:
        _notices.set({"participants_msg": inp.participants_msg, "contacts_msg": inp.contacts_msg})
        await super().on_event(inp)

    @asynccontextmanager
    async def join(self, room: Room) -> AsyncIterator[Respond]:
        metadata_namespace = self._converter.metadata_namespace
        task_events = await self._state_source.load_task_events(
            room_id=room.id,
            metadata_namespace=metadata_namespace,
            tools=room.turn.tools,
            history=room.converted_history,
        )
        session_state = self._converter.convert(
            {"message_type": "task", "is_own": True, **event} for event in task_events
        )
        yield Coordinator(self.config, metadata_namespace, session_state, self._run_flow).respond

    async def _run_flow(self, turn: Turn, run: Run, run_by_id: dict[str, Run]) -> object:
        peers = [to_peer(participant) for participant in turn.tools.room.roster.participants]
        message = {name: getattr(turn.message, name) for name in _MESSAGE_FIELDS}
        message["created_at"] = turn.message.created_at.isoformat()
        message["attributed"] = turn.message.format_for_llm()
        flow_inputs = {
            "room_id": run.room_id,
            "message": message,
            "current_message": message,
            "requester": run.requester.model_dump(),
            "state": {
                "runs": {id: flow_run.model_dump(mode="json") for id, flow_run in run_by_id.items()}
            },
            "agent": {"name": self.agent_name, "description": self.agent_description},
            "participants": [peer.model_dump() for peer in peers],
            **_notices.get(),
        }
        async with TurnDispatcher(turn) as dispatcher:
            runtime = CrewAIFlowRuntime(
                run.room_id, run.run_id, self.agent_name, self.agent_description, peers, dispatcher
            )

            async def run_kickoff() -> object:
                current_dispatcher.set(dispatcher)
                current_runtime.set(runtime)
                return await self._flow_factory().kickoff_async(flow_inputs)

            with convert_provider_errors(PROVIDER):
                return await _run_in_new_loop(run_kickoff)


async def _run_in_new_loop(operation: Callable[[], Coroutine[Any, Any, object]]) -> object:
    """Run `operation` in a new thread and loop (`kickoff_async` blocks); forward cancellation."""
    cancel_future: Future[None] = Future()

    async def run_cancellable() -> object:
        task = asyncio.create_task(operation())
        asyncio.wrap_future(cancel_future).add_done_callback(lambda _: task.cancel())
        return await task

    try:
        return await run_in_thread(lambda: asyncio.run(run_cancellable()))
    except asyncio.CancelledError:
        cancel_future.set_result(None)
        raise
