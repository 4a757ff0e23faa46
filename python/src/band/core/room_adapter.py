"""`RoomAdapter`: an adapter with one agent-level scope and one scope per room."""

from abc import abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Unpack

from band.concurrency import Scope
from band.core.features import Capability, FeatureKwargs
from band.core.prompt import render_system_prompt
from band.core.room import Room
from band.core.simple_adapter import SimpleAdapter
from band.core.transcript import (
    MAX_TRANSCRIPT_CHARACTERS,
    Said,
    Transcript,
    parse_history,
    parse_text_item,
)
from band.core.turn import Turn
from band.core.types import HistoryConverter, HistoryProvider, PlatformMessage, to_history_item
from band.generated import texts
from band.generated.tools import CAPABILITY_DEFAULTS
from band.protocol.truncation import to_json, truncate_middle
from band.tools.agent_tools import AgentTools
from band.tools.tool import CustomTool
from band.tools.toolset import Toolset, create_custom_tools

Respond = Callable[[Turn], Awaitable[str | None]]
"""Runs one turn and returns its final text, if any."""

current_turn: ContextVar[Turn] = ContextVar("current_turn")
"""The current task's turn, for tool wrappers that are shared between rooms."""


@dataclass
class _RoomContext:
    room: Room
    scope: Scope[Respond] | None = None
    last_message_id: str | None = None


class RoomAdapter(SimpleAdapter[Any]):
    """Subclasses implement `join`, and override `serve` for resources shared between rooms.

    This class maintains the transcript, builds the toolset, sends final text and reports usage.
    """

    SUPPORTED_CAPABILITIES = frozenset(Capability)

    max_transcript_characters = MAX_TRANSCRIPT_CHARACTERS

    def __init__(
        self,
        *,
        additional_tools: Iterable[CustomTool] | None = None,
        history_converter: HistoryConverter[Any] | None = None,
        **features: Unpack[FeatureKwargs],
    ) -> None:
        super().__init__(history_converter=history_converter, **features)
        self.additional_tools = create_custom_tools(additional_tools or ())
        self._room_contexts: dict[str, _RoomContext] = {}

    @asynccontextmanager
    async def serve(self) -> AsyncIterator[None]:
        """Context manager that is entered when the agent starts and exited when it stops."""
        yield

    @abstractmethod
    def join(self, room: Room) -> AbstractAsyncContextManager[Respond]:
        """Context manager entered on `room`'s first turn, and exited on leave or idle timeout."""

    @property
    def toolset(self) -> Toolset:
        """The default `Toolset` of a room, constant after the agent starts."""
        return Toolset([*self.features.select_tools(self._capabilities), *self.additional_tools])

    def instructions(
        self, custom_section: str | None = "", *, include_base_instructions: bool = True
    ) -> str:
        """Return the system prompt for this agent and its capabilities."""
        return render_system_prompt(
            self.agent_name,
            self.agent_description,
            custom_section,
            include_base_instructions=include_base_instructions,
            features=self.features,
        )

    async def on_started(self, agent_name: str, agent_description: str) -> None:
        await super().on_started(agent_name, agent_description)
        serve_scope = Scope(self.serve())
        self.add_cleanup(serve_scope.close)
        await serve_scope.get_value()

    async def on_message(
        self,
        msg: PlatformMessage,
        tools: AgentTools,
        history: Any,
        participants_msg: str | None,
        contacts_msg: str | None,
        *,
        is_session_bootstrap: bool,
        room_id: str,
    ) -> None:
        context = self._room_contexts.get(room_id) or self._create_room_context(
            room_id, tools, history
        )
        room = context.room
        self._record_incoming_message(context, msg, tools, participants_msg, contacts_msg)
        turn = room.active_turn = Turn(msg, room, tools, self.features.emit)
        current_turn.set(turn)
        try:
            if context.scope is None or context.scope.has_ended:
                context.scope = Scope(self.join(room))
            respond = await context.scope.get_value()
            await turn.close(await respond(turn))
        finally:
            if room.active_turn is turn:
                room.active_turn = None
            await self.emit_usage(tools, turn.usage)

    async def on_idle(self, room_id: str) -> bool:
        await self._close_room(room_id)
        return True

    async def on_cleanup(self, room_id: str) -> None:
        await self._close_room(room_id)

    @property
    def _capabilities(self) -> frozenset[str]:
        return CAPABILITY_DEFAULTS["adapter"] | self.features.capabilities

    def _create_room_context(self, room_id: str, tools: AgentTools, history: Any) -> _RoomContext:
        is_raw = isinstance(history, HistoryProvider)
        entries = parse_history(history.raw, self.agent_name) if is_raw else []
        tools.filter = self.features
        available_tools = tools.build_toolset(self._capabilities, self.additional_tools)
        toolset = Toolset(tool for tool in available_tools if tool not in tools.extra_tools)
        transcript = Transcript(entries, self.max_transcript_characters)
        context = _RoomContext(Room(tools, toolset, transcript, None if is_raw else history))
        self._room_contexts[room_id] = context
        return context

    def _record_incoming_message(
        self,
        context: _RoomContext,
        message: PlatformMessage,
        tools: AgentTools,
        roster_text: str | None,
        contact_updates: str | None,
    ) -> None:
        transcript = context.room.transcript
        if context.last_message_id != message.id:  # On a retry, skip `begin_turn`.
            context.last_message_id = message.id
            contact_notices = [Said(contact_updates)] if contact_updates else []
            transcript.begin_turn(
                *contact_notices,
                parse_text_item(to_history_item(message, tools.agent_id)),
                roster=roster_text,
            )
        if sent_texts := tools.scope.already_sent:
            resume_notice = Said(
                texts.resumed(sent=to_json([truncate_middle(text, 500) for text in sent_texts]))
            )
            if transcript.current[-1] != resume_notice:
                transcript.add(resume_notice)

    async def _close_room(self, room_id: str) -> None:
        context = self._room_contexts.pop(room_id, None)
        if context and context.scope:
            await context.scope.close()
