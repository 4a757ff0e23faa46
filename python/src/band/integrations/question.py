"""Distinguish a peer's answer to a question from its responses to previous messages."""

import asyncio
from dataclasses import dataclass, field

from band.generated.platform import Message
from band.platform.log import Cursor
from band.platform.room import RoomClient
from band.protocol.delivery import Attempts
from band.protocol.exchange import is_sent_after_claim
from band.protocol.messages import get_recipient_ids


@dataclass
class _LogSnapshot:
    """The result of one read of the room log."""

    question: Message | None = None
    peer_has_claimed: bool = False
    peer_is_busy: bool = False
    """True if the peer has a previous message whose delivery status is not terminal."""
    later_ids: set[str] = field(default_factory=set)


class OpenQuestion:
    """A question that has been sent to one peer.

    Only the room log shows which message a peer is processing. The read starts immediately and
    runs concurrently with the peer's turn, so a typical answer needs no extra round trip.
    """

    def __init__(self, room: RoomClient, id: str, peer_id: str, start_cursor: Cursor) -> None:
        self._room = room
        self._id = id
        self._peer_id = peer_id
        self.page = start_cursor
        """The start cursor for the peer's next question: at or before this question."""
        self._initial_read_task = asyncio.create_task(self._read_snapshot(start_cursor))
        self._start_cursor = start_cursor

    def close(self) -> None:
        if not self._initial_read_task.cancel() and not self._initial_read_task.cancelled():
            self._initial_read_task.exception()  # Mark the exception as retrieved.

    async def is_subject_of(self, message: Message) -> bool:
        """Return whether the peer sent `message` while processing this question."""
        snapshot = await asyncio.shield(self._initial_read_task)
        is_newer = message.message_type == "text" and message.id not in snapshot.later_ids
        is_unambiguous = snapshot.question and (
            Attempts.from_message(snapshot.question, self._peer_id).count
            or (is_newer and not snapshot.peer_is_busy)
        )
        if not is_unambiguous:
            snapshot = await self._read_snapshot(self._start_cursor)
        if snapshot.question is None:
            return True
        would_claim = not is_unambiguous and snapshot.peer_has_claimed
        return is_sent_after_claim(message, snapshot.question, would_claim=would_claim)

    async def _read_snapshot(self, start_cursor: Cursor) -> _LogSnapshot:
        snapshot = _LogSnapshot()
        async for cursor, rows in self._room.log.iter_pages(start_cursor):
            for row in rows:
                if row.id == self._id:
                    snapshot.question, self.page = row, cursor
                elif snapshot.question:
                    snapshot.later_ids.add(row.id)
                elif row.message_type == "text" and self._peer_id in get_recipient_ids(row):
                    attempts = Attempts.from_message(row, self._peer_id)
                    snapshot.peer_has_claimed |= attempts.count > 0
                    snapshot.peer_is_busy |= not attempts.is_terminal
        return snapshot
