"""An editor session and its room history."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from dataclasses import dataclass, field, replace

from band.core.types import PlatformMessage
from band.errors import BandApiError
from band.generated import texts
from band.integrations.acp.prompts import strip_context
from band.integrations.conversation import Conversation
from band.platform.rest import Json
from band.platform.room import RoomClient
from band.protocol.speakers import SpeakerDirectory, format_message
from band.protocol.truncation import truncate_middle

DEFAULT_MODE = "default"
MAX_TRANSCRIPT_CHARACTERS = 50_000
ANCESTORS_KEY = "band_acp_ancestors"
"""The binding key that lists a fork's ancestor rooms, each with its last message id."""


@dataclass
class Session:
    id: str
    conversation: Conversation
    cwd: str
    mcp_servers: list[Json]
    ancestors: list[Json]
    mode: str = DEFAULT_MODE
    prompt: asyncio.Task[None] | None = None
    recipient_ids: list[str] = field(default_factory=list)
    """The ids of the latest prompt's recipients."""
    transcript_recipient_ids: set[str] = field(default_factory=set)
    """The ids of the peers that have received the fork's transcript."""
    has_output: bool = False
    """True if a message chunk was sent to the editor since the latest prompt."""

    @property
    def room(self) -> RoomClient:
        return self.conversation.room

    async def iterate_history(self) -> AsyncIterator[PlatformMessage]:
        """Yield prompts and responses, oldest first, starting with the `ancestors` rooms."""
        for ancestor in self.ancestors:
            room = RoomClient(self.room.rest, self.room.profile, ancestor["room_id"])
            try:
                async for message in _iterate_messages(Conversation(room), ancestor["until"]):
                    yield message
            except BandApiError as error:
                if error.status_code != 404:  # Skip a deleted ancestor room.
                    raise
        async for message in _iterate_messages(self.conversation):
            yield message

    async def build_transcript(self) -> str:
        """Return the most recent history as text, for a peer that has not received it."""
        speaker_directory = SpeakerDirectory()
        speaker_directory.add(self.room.agent_id, texts.EDITOR_USER)
        lines, total_size = deque[str](), 0
        async for message in self.iterate_history():
            sender_label = texts.EDITOR_USER
            if message.sender_id != self.room.agent_id:
                speaker_directory.add(message.sender_id, message.sender_name)
                sender_label = speaker_directory.get_label(
                    message.sender_id, message.sender_name, message.sender_type
                )
            # Truncate at message boundaries, so that every text retains its sender label.
            lines.append(
                format_message(
                    sender_label, truncate_middle(message.text, MAX_TRANSCRIPT_CHARACTERS * 3 // 4)
                )
            )
            total_size += len(lines[-1]) + 1
            while total_size > MAX_TRANSCRIPT_CHARACTERS:
                total_size -= len(lines.popleft()) + 1
        return "\n".join(lines).rstrip()

    async def get_fork_ancestors(self) -> list[Json]:
        """Return the `ancestors` value for a new fork of this session."""
        message_ids = [
            row.id async for row in self.room.log.iter_messages(self.room.log.last_page_cursor)
        ]
        return self.ancestors + [{"room_id": self.room.id, "until": id} for id in message_ids[-1:]]


async def _iterate_messages(
    conversation: Conversation, last_message_id: str | None = None
) -> AsyncIterator[PlatformMessage]:
    room = conversation.room
    async for row in room.log.iter_messages():
        message = conversation.convert_message(row)
        if row.message_type == "text" and row.sender_id != room.agent_id:
            yield message
        elif row.message_type == "text" and (prompt := strip_context(message.content)):
            yield replace(message, content=prompt, leading_mentions=("", ""))
        if row.id == last_message_id:
            return
