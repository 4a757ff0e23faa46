"""Maps one room to a Parlant session."""

# Parlant's container is keyed by abstract classes.
# mypy: disable-error-code="type-abstract"

import asyncio
from collections.abc import Mapping, Sequence
from contextvars import ContextVar
from typing import Any

from band.adapters.parlant.tools import dispatcher_by_session, to_tool_call
from band.converters.parlant import ParlantMessages
from band.core.room import Room
from band.core.turn import Turn
from band.engines.framework.dispatcher import TurnDispatcher
from band.errors import require_extra

with require_extra("parlant"):
    import parlant.sdk as parlant
    from parlant.core.agents import AgentStore
    from parlant.core.emission.event_buffer import EventBuffer
    from parlant.core.engines.alpha.tool_calling.tool_caller import ToolCall, ToolCaller
    from parlant.core.engines.types import Context, Engine
    from parlant.core.sessions import EventKind, EventSource, SessionId, SessionStore
    from parlant.core.tags import Tag

_CUSTOMER_NAME = "Band room"
_engine_errors: ContextVar[list[Exception]] = ContextVar("failures")


async def record_failure(context: Any, payload: Any, error: Exception | None) -> Any:
    """Engine hook that records `error`. The engine reports only the traceback, as text."""
    if error:
        _engine_errors.get([]).append(error)
    return parlant.EngineHookResult.CALL_NEXT


async def skip_message_after_reply(context: Any, payload: Any, error: Exception | None) -> Any:
    """Engine hook that skips message generation after a tool replied or declined to reply.

    Parlant does not order its tool calls, so a tool's reply or `band_no_reply` is final.
    """
    dispatcher = dispatcher_by_session.get(context.session.id)
    if dispatcher and dispatcher.turn.tools.turn.replied:
        return parlant.EngineHookResult.BAIL
    return parlant.EngineHookResult.CALL_NEXT


def record_call_order(server: parlant.Server) -> None:
    """Record the order of tool calls, which Parlant sends as concurrent HTTP requests."""
    tool_caller = server.container[ToolCaller]
    original_execute = tool_caller.execute_tool_calls

    async def execute_tool_calls(context: parlant.ToolContext, calls: Sequence[ToolCall]) -> Any:
        if dispatcher := dispatcher_by_session.get(context.session_id):
            dispatcher.turn.expect_calls(
                to_tool_call(tool, call.arguments)
                for call in calls
                if (tool := dispatcher.turn.toolset.get(call.tool_id.tool_name))
            )
        return await original_execute(context, calls)

    vars(tool_caller).update(execute_tool_calls=execute_tool_calls)


class Session:
    """Mirrors the room's transcript in a Parlant session."""

    def __init__(self, server: parlant.Server, agent: parlant.Agent, room: Room) -> None:
        self._server = server
        self._agent = agent
        self._room = room
        self._customer_id = parlant.CustomerId(f"band-{room.id}")
        self._store = server.container[SessionStore]
        self._id: SessionId | None = None
        self._synced_messages: ParlantMessages = []
        self._is_stale = False

    async def run(self, turn: Turn, messages: ParlantMessages) -> str:
        """Process the room's new messages with the engine and return the generated text."""
        id = await self._sync_messages(messages)
        container = self._server.container
        output = EventBuffer(await container[AgentStore].read_agent(self._agent.id))
        engine_errors: list[Exception] = []
        _engine_errors.set(engine_errors)
        async with TurnDispatcher(turn) as dispatcher:
            dispatcher_by_session[id] = dispatcher
            # Use a separate task because the engine suppresses or delays cancellation.
            engine_task = asyncio.create_task(
                container[Engine].process(Context(id, self._agent.id), output)
            )
            try:
                await asyncio.shield(engine_task)
            except asyncio.CancelledError:
                engine_task.cancel()
                self._is_stale = True  # The old task must not call tools in the next turn.
                raise
            finally:
                del dispatcher_by_session[id]
        response_texts = []
        for event in output.events:
            event_data: Any = event.data
            if event.kind is EventKind.TOOL:
                await self._add_event(id, event.source, event.kind, event_data)
            elif event.kind is EventKind.MESSAGE and Tag.preamble().id not in event_data.get(
                "tags", ()
            ):
                response_texts.append(event_data["message"])
        if engine_errors and not response_texts:  # Ignore errors in post-response analysis.
            raise engine_errors[0]
        return "\n\n".join(response_texts)

    async def close(self) -> None:
        if id := self._id:
            self._id, self._synced_messages, self._is_stale = None, [], False
            await self._store.delete_session(id)

    async def _sync_messages(self, messages: ParlantMessages) -> SessionId:
        was_trimmed = messages[: len(self._synced_messages)] != self._synced_messages
        if was_trimmed or self._is_stale:
            await self.close()
        if self._id is None:
            if not await self._server.find_customer(id=self._customer_id):
                await self._server.create_customer(_CUSTOMER_NAME, id=self._customer_id)
            self._id = (await self._store.create_session(self._customer_id, self._agent.id)).id
        for message in messages[len(self._synced_messages) :]:
            if message["role"] == "assistant":
                event_source, sender_identity = (
                    EventSource.AI_AGENT,
                    (str(self._agent.id), self._agent.name),
                )
            else:
                event_source, sender_identity = (
                    EventSource.CUSTOMER,
                    (str(self._customer_id), _CUSTOMER_NAME),
                )
            participant = {"id": sender_identity[0], "display_name": sender_identity[1]}
            event_data = {"message": message["content"], "participant": participant}
            await self._add_event(self._id, event_source, EventKind.MESSAGE, event_data)
            self._synced_messages.append(message)
        return self._id

    async def _add_event(
        self,
        id: SessionId,
        event_source: EventSource,
        event_kind: EventKind,
        event_data: Mapping[str, Any],
    ) -> None:
        await self._store.create_event(
            id, event_source, event_kind, trace_id=self._room.id, data=event_data
        )
