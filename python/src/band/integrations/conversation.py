"""Send an external request to peers in a room and stream their responses."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from band.core.types import PlatformMessage
from band.errors import AskError, AskTimeoutError, BandError
from band.generated import texts
from band.generated.platform import Message, Participant, Peer
from band.integrations.question import OpenQuestion
from band.platform.log import Cursor
from band.platform.room import RoomClient
from band.protocol.mentions import get_mention_label
from band.protocol.messages import Kind, parse_kind
from band.protocol.queue import RecentIds

# The ids kept for deduplication. The runtime redelivers only messages still in the room's queue.
MAX_RECENT_MESSAGE_IDS = 1000

Listener = Callable[[PlatformMessage, bool], Awaitable[None]]
"""Called with each message or event, and whether an addressed peer sent it for this request."""


class BusyError(BandError):
    """Raised when the conversation already has a pending request."""


class PeerFailedError(AskError):
    """A peer reported a failure, or ended its turn without a response."""

    def __init__(self, message: PlatformMessage) -> None:
        super().__init__(texts.ask_failed(peer=message.sender_name, reason=message.text))
        failure = message.metadata.get("failure")
        self.failure = failure if isinstance(failure, Mapping) else None
        """The `failure` metadata of the peer's error event."""


class Conversation:
    """A bound room with at most one pending request."""

    def __init__(self, room: RoomClient) -> None:
        self.room = room
        self._message_queue: asyncio.Queue[Message] | None = None
        self._request_task: asyncio.Task[None] | None = None
        self._received_ids = RecentIds(MAX_RECENT_MESSAGE_IDS)
        self._cursors_by_peer_id: dict[str, Cursor] = {}
        self._has_ended = False

    def convert_message(self, message: Message) -> PlatformMessage:
        """Convert `message` for external clients. A failure notice becomes an error event."""
        platform_message = PlatformMessage.from_message(
            message, self.room.id, self.room.agent_id, self.room.roster.labels
        )
        return (
            replace(platform_message, message_type="error")
            if parse_kind(message)[0] is Kind.NOTICE
            else platform_message
        )

    def receive_message(self, message: Message) -> bool:
        """Enqueue `message`. Return False if it is new and no request is pending."""
        if not self._received_ids.add(message.id):
            return True
        if self._message_queue is not None:
            self._message_queue.put_nowait(message)
        return self._message_queue is not None

    def end(self) -> None:
        """Fail any pending request. Called when the agent leaves the room."""
        self._has_ended = True
        if self._request_task:
            self._request_task.cancel()

    async def ask_peers(
        self,
        peers: Sequence[Peer | Participant],
        text: str,
        listener: Listener,
        *,
        timeout: float | None,
        idle_seconds: float = 0,
    ) -> None:
        """Wait until every peer responds or fails and the room is idle for `idle_seconds`.

        Raises `PeerFailedError` if all failed, and `AskTimeoutError` after `timeout` seconds.
        """
        if self._message_queue is not None:
            raise BusyError("The conversation has a pending request. Retry after it completes.")
        message_queue = self._message_queue = asyncio.Queue()
        request = _Request(self, peers, message_queue, listener)
        self._request_task = asyncio.create_task(
            request.run(text, self._cursors_by_peer_id, timeout, idle_seconds)
        )
        try:
            await self._request_task
        except asyncio.CancelledError:
            if self._has_ended:
                raise BandError(
                    "Request cancelled: the agent has left the room, or is stopping."
                ) from None
            raise
        finally:
            self._message_queue = self._request_task = None
        while not message_queue.empty():
            await listener(self.convert_message(message_queue.get_nowait()), False)


class _Request:
    def __init__(
        self,
        conversation: Conversation,
        peers: Sequence[Peer | Participant],
        message_queue: asyncio.Queue[Message],
        listener: Listener,
    ) -> None:
        self._convert_message = conversation.convert_message
        self._room = conversation.room
        self._pending_peers = {peer.id: peer for peer in peers}
        self._message_queue = message_queue
        self._listener = listener
        self._questions_by_peer_id: dict[str, OpenQuestion] = {}
        self._failures: list[PeerFailedError] = []

    async def run(
        self,
        text: str,
        cursors_by_peer_id: dict[str, Cursor],
        timeout: float | None,
        idle_seconds: float,
    ) -> None:
        try:
            async with asyncio.timeout(timeout):
                await self._send_request(text, cursors_by_peer_id)
                while self._pending_peers:
                    await self._handle_message(await self._message_queue.get())
                if len(self._failures) == len(self._questions_by_peer_id):
                    raise self._failures[0]
                await self._drain_until_idle(idle_seconds)
        except TimeoutError:
            if self._pending_peers:
                peer_names = ", ".join(
                    f"@{get_mention_label(peer)}" for peer in self._pending_peers.values()
                )
                reason = texts.ask_timed_out(peer=peer_names, seconds=f"{timeout:g}")
                raise AskTimeoutError(reason) from None
        finally:
            for peer_id, question in self._questions_by_peer_id.items():
                cursors_by_peer_id[peer_id] = question.page
                question.close()

    async def _send_request(self, text: str, cursors_by_peer_id: Mapping[str, Cursor]) -> None:
        admitted_members = await asyncio.gather(
            *map(self._room.roster.add_peer, self._pending_peers.values())
        )
        members = [member for member, _ in admitted_members]
        message_kind = (
            Kind.QUESTION if any(member.type == "Agent" for member in members) else Kind.PLAIN
        )
        receipt = await self._room.outbox.send(message_kind.add_marker(text), members)
        for id in self._pending_peers:
            self._questions_by_peer_id[id] = OpenQuestion(
                self._room, receipt.id, id, cursors_by_peer_id.get(id)
            )

    async def _drain_until_idle(self, idle_seconds: float) -> None:
        with suppress(TimeoutError):
            while idle_seconds or not self._message_queue.empty():
                async with asyncio.timeout(idle_seconds or None):
                    message = await self._message_queue.get()
                await self._handle_message(message)

    async def _handle_message(self, message: Message) -> None:
        message_kind, question = (
            parse_kind(message)[0],
            self._questions_by_peer_id.get(message.sender_id),
        )
        is_final = message.message_type in ("text", "error")
        # Ignore a peer's `ask` question: the runtime declines it, and the peer's turn continues.
        is_relevant = question is not None and message_kind is not Kind.QUESTION
        if question and is_relevant and is_final:
            is_relevant = await question.is_subject_of(message)
        platform_message = self._convert_message(message)
        if is_relevant and is_final and message.sender_id in self._pending_peers:
            del self._pending_peers[message.sender_id]
            if platform_message.message_type == "error":
                self._failures.append(PeerFailedError(platform_message))
                if len(self._failures) == len(self._questions_by_peer_id):
                    return  # All peers failed, so `run` raises `PeerFailedError`.
        await self._listener(platform_message, is_relevant)
