"""What an adapter has been told about a room, and what its next turn must tell it."""

import asyncio
import logging
from collections import deque

from band.core.prompt import format_roster
from band.core.simple_adapter import SimpleAdapter
from band.core.types import AgentInput, HistoryProvider, PlatformMessage, to_history_item
from band.errors import BandApiError
from band.generated.platform import Message, Participant
from band.platform.rest import Json
from band.platform.room import RoomClient
from band.protocol.delivery import Step
from band.protocol.exchange import Handoffs
from band.protocol.messages import Kind, get_recipient_ids, parse_kind
from band.protocol.queue import Job, RoomQueue
from band.protocol.speakers import SpeakerDirectory
from band.runtime.context import AgentContext
from band.runtime.history import Past, read_past
from band.tools.agent_tools import AgentTools

logger = logging.getLogger(__name__)

MAX_CONTACT_NEWS = 50


class Session:
    def __init__(self, context: AgentContext, room: RoomClient) -> None:
        self._context = context
        self._room = room
        self._needs_history = True
        self._has_read_everything = False
        self._is_empty = False
        self._told_roster: str | None = None
        self._speakers = SpeakerDirectory()
        self.has_begun = False
        self.has_assumed_roster = False
        self.contact_news: deque[str] = deque(maxlen=MAX_CONTACT_NEWS)
        self.handoffs = Handoffs()
        self.remembered: dict[str, Json] = {}
        self.taken_ids: frozenset[str] = frozenset()

    @property
    def is_ready(self) -> bool:
        """Whether a turn could start with no read."""
        return not self._needs_history and self._room.roster.is_current

    @property
    def holds_memory(self) -> bool:
        return bool(self._room.roster.participants)

    def start_empty(self) -> None:
        """The agent has just made the room, so its first turn has nothing to read."""
        self._is_empty = self.has_assumed_roster = True
        agent = self._context.profile
        self._room.roster.add(
            Participant(
                id=agent.id, name=agent.name, handle=agent.handle, type="Agent", role="owner"
            )
        )

    async def confirm_roster(self) -> None:
        """Read the roster that `start_empty` assumed, so that the second turn need not."""
        self.has_assumed_roster = False
        await self._refresh_roster()

    async def load(self, job: Job, queue: RoomQueue) -> Past:
        """Read whatever this job's turn needs, all at once."""
        if self._is_empty:
            self._is_empty = False
            return Past()
        config = self._context.config
        # A message that was waiting may be an answer that a turn took just before a crash.
        wants_history = config.enable_context_hydration or not job.was_pushed
        needs_past = job.step is not Step.RUN or (self._needs_history and wants_history)
        if not needs_past:
            await self._refresh_roster()
            return Past()
        past, _ = await asyncio.gather(self._read_past(job, queue), self._refresh_roster())
        self.remembered.update(past.remembered)
        self.taken_ids = past.taken_ids
        if not self.has_begun:
            self._replay_handoffs(past.recent)
        return past

    def input_for(self, message: Message, tools: AgentTools, past: Past) -> AgentInput:
        room, labels = self._room, self._room.roster.labels

        def present(row: Message) -> PlatformMessage:
            return PlatformMessage.from_message(row, room.id, room.agent_id, labels).with_labels(
                self._speakers
            )

        shows_history = self._needs_history and self._context.config.enable_context_hydration
        rows = past.recent if shows_history else []
        self._record_speakers([*past.recent, message])
        roster = format_roster(room.roster.participants, room.agent_id)
        return AgentInput(
            msg=present(message),
            tools=tools,
            history=HistoryProvider([to_history_item(present(row), room.agent_id) for row in rows]),
            participants_msg=None if roster == self._told_roster else roster,
            contacts_msg="\n".join(self.contact_news) or None,
            is_session_bootstrap=self._needs_history,
            room_id=room.id,
        )

    def note_delivered(self, given: AgentInput) -> None:
        """The adapter is about to get this input, so its news is news no longer."""
        self.has_begun, self._needs_history = True, False
        self._told_roster = given.participants_msg or self._told_roster
        self.contact_news.clear()

    def note_send(self, on_behalf_of: str, recipient_ids: list[str]) -> None:
        members = map(self._room.roster.get, recipient_ids)
        self.handoffs.record_send(on_behalf_of, [m.id for m in members if m and m.type == "Agent"])

    async def release(self) -> None:
        """Let go of an idle room's memory. Its next turn rebuilds it."""
        adapter = self._context.adapter
        self._room.roster.clear()
        self.taken_ids = frozenset()
        if isinstance(adapter, SimpleAdapter) and await adapter.on_idle(self._room.id):
            self._needs_history, self._told_roster = True, None
            self._speakers = SpeakerDirectory()

    def _record_speakers(self, messages: list[Message]) -> None:
        """Names stay reserved after their participants leave, since their messages remain."""
        agent = self._context.profile
        self._speakers.add(agent.id, agent.name, agent.handle)
        # The owner may be absent from the room. An agent's handle starts with its owner's.
        self._speakers.add(agent.owner_uuid or "", (agent.handle or "").rpartition("/")[0])
        for participant in self._room.roster.participants:
            self._speakers.add(participant.id, participant.name, participant.handle)
        for message in messages:
            self._speakers.add(message.sender_id, message.sender_name)

    async def _read_past(self, job: Job, queue: RoomQueue) -> Past:
        limit = self._context.config.max_context_messages
        # Resume state may lie anywhere, so the first read covers the whole room.
        start = self._room.log.recent_pages_cursor if self._has_read_everything else None
        try:
            past = await read_past(self._room, job, queue, limit, start)
        except BandApiError as error:
            logger.warning("The history of room %s cannot be read: %s", self._room.id, error)
            return Past()
        self._has_read_everything = True
        return past

    async def _refresh_roster(self) -> None:
        try:
            if not self._room.roster.is_current:
                await self._room.roster.refresh()
        except BandApiError as error:
            logger.warning("The participants of room %s cannot be read: %s", self._room.id, error)

    def _replay_handoffs(self, rows: list[Message]) -> None:
        """Work handed out before a restart still reports to whoever asked for it."""
        self.handoffs, addressee = Handoffs(), None
        for row in rows:
            if row.sender_id != self._room.agent_id:
                addressee = self.handoffs.resolve_addressee(row)
            elif addressee and row.message_type == "text" and parse_kind(row)[0] is Kind.PLAIN:
                self.note_send(addressee, get_recipient_ids(row))
