"""Posts to a room exactly once, although the platform has no idempotency key."""

import asyncio
import logging
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from band.concurrency import Tasks
from band.errors import BandToolError, UnknownOutcomeError
from band.generated import texts
from band.generated.limits import MAX_EVENT_CHARACTERS, MAX_MESSAGE_BYTES
from band.generated.platform import EventReceipt, Message, MessageReceipt, Participant
from band.platform.log import Cursor, RoomLog
from band.platform.rest import AsyncRestClient, Json, drop_none_values
from band.protocol.delivery import Attempts
from band.protocol.held_secrets import remove_held_secrets
from band.protocol.mentions import is_same_text
from band.protocol.messages import MIN_TIME, get_sent_time
from band.protocol.truncation import truncate_middle

logger = logging.getLogger(__name__)

# The delay before searching the room history for a write that received no response.
PERSIST_DELAY_SECONDS = 2.0
MAX_QUEUED_EVENTS = 1000


def build_receipt(id: str, recipients: Sequence[Participant]) -> MessageReceipt:
    """Build the receipt of a message that is known to be persisted."""
    return MessageReceipt.model_validate(
        {"id": id, "success": True, "recipients": _dump_participants(recipients, "name")}
    )


def _dump_participants(participants: Sequence[Participant], *extra_fields: str) -> list[Json]:
    return [
        participant.model_dump(include={"id", "handle", *extra_fields}, exclude_none=True)
        for participant in participants
    ]


class SendQueue:
    """A FIFO queue that sends either messages or events, one request at a time."""

    def __init__(self) -> None:
        self.lock = asyncio.Lock()
        self.tasks = Tasks()
        self.newest_id: str | None = None
        """The id of the agent's last confirmed post. Unconfirmed posts follow it in the history."""


class Outbox:
    """Sends messages and events through separate queues, so that neither blocks the other."""

    def __init__(self, rest: AsyncRestClient, room_path: str, agent_id: str, log: RoomLog) -> None:
        self._rest_client = rest
        self._path = room_path
        self._agent_id = agent_id
        self._room_log = log
        self.messages = SendQueue()
        self.events = SendQueue()

    async def send(
        self,
        content: str,
        recipients: Sequence[Participant],
        attachment_ids: Sequence[str] = (),
        on_sent: Callable[[MessageReceipt], None] = lambda receipt: None,
    ) -> MessageReceipt:
        """Send a message. A started request completes even if the caller is cancelled."""
        content = remove_held_secrets(content)  # `MAX_MESSAGE_BYTES` applies after redaction.
        if (byte_count := len(content.encode(errors="replace"))) > MAX_MESSAGE_BYTES:
            raise BandToolError(texts.message_too_long(size=byte_count, limit=MAX_MESSAGE_BYTES))
        message: Json = {"content": content, "mentions": _dump_participants(recipients)}
        if attachment_ids:
            message["attachment_ids"] = attachment_ids

        def is_match(row: Message) -> bool:
            return row.message_type == "text" and is_same_text(row.content, content, recipients)

        async def post_message() -> MessageReceipt:
            response_data = await self._post_once(self.messages, "message", message, is_match)
            receipt = (
                MessageReceipt.model_validate(response_data)
                if "recipients" in response_data
                else build_receipt(response_data["id"], recipients)
            )
            on_sent(receipt)
            return receipt

        async with self.messages.lock:
            await self.messages.tasks.wait()
            return await self.messages.tasks.finish(post_message())

    async def send_event(
        self, kind: str, content: str, metadata: Mapping[str, Any] | None = None
    ) -> EventReceipt:
        return await self.events.tasks.finish(self._post_event(kind, content, metadata))

    def queue_event(
        self, kind: str, content: str, metadata: Mapping[str, Any] | None = None
    ) -> None:
        """Post an event in the background. If the queue is full, drop it unless it has metadata."""
        if len(self.events.tasks) >= MAX_QUEUED_EVENTS and not metadata:
            logger.warning("Over %d events are queued; dropped a %s.", MAX_QUEUED_EVENTS, kind)
            return
        self.events.tasks.spawn(self._post_event(kind, content, metadata))

    def record_agent_post(self, post: Message) -> None:
        """Record `post`, an agent's post from the room history, as the last confirmed one."""
        send_queue = self.messages if post.message_type == "text" else self.events
        if not send_queue.tasks:
            send_queue.newest_id = post.id

    async def abort(self) -> None:
        await asyncio.gather(self.messages.tasks.cancel(), self.events.tasks.cancel())

    async def _post_event(
        self, message_type: str, content: str, metadata: Mapping[str, Any] | None
    ) -> EventReceipt:
        # Redact first: truncation could split a secret, and `is_match` compares redacted text.
        content = truncate_middle(remove_held_secrets(content), MAX_EVENT_CHARACTERS)
        event = drop_none_values(
            {"content": content, "message_type": message_type, "metadata": metadata}
        )

        def is_match(row: Message) -> bool:
            return row.message_type == message_type and row.content.strip() == content.strip()

        async with self.events.lock:
            response_data = await self._post_once(self.events, "event", event, is_match)
        return EventReceipt.model_validate(
            {"message_type": message_type, "success": True, **response_data}
        )

    async def _post_once(
        self,
        send_queue: SendQueue,
        resource_name: str,
        body: Json,
        is_match: Callable[[Message], bool],
    ) -> Json:
        response_data: Json | None = None
        start_cursor = (
            self._room_log.last_page_cursor
        )  # A concurrent read may move the cursor past this post.
        while response_data is None:
            try:
                response_data = await self._rest_client.post(
                    f"{self._path}/{resource_name}s", {resource_name: body}
                )
            except UnknownOutcomeError as error:
                await asyncio.sleep(max(PERSIST_DELAY_SECONDS, error.retry_after or 0))
                if persisted_post := await self._find_persisted_post(
                    send_queue, is_match, start_cursor
                ):
                    response_data = {"id": persisted_post.id}
        send_queue.newest_id = response_data["id"]
        return response_data

    async def _find_persisted_post(
        self, send_queue: SendQueue, is_match: Callable[[Message], bool], start_cursor: Cursor
    ) -> Message | None:
        """Return a matching, unconfirmed post that the agent made since the latest turn began."""
        persisted_post, turn_started_at = None, MIN_TIME
        async for row in self._room_log.iter_messages(start_cursor):
            if row.sender_id != self._agent_id:
                turn_started_at = max(
                    turn_started_at, Attempts.from_message(row, self._agent_id).first_claim
                )
            elif row.id == send_queue.newest_id:
                persisted_post = None
            elif is_match(row):
                persisted_post = row
        # Without `newest_id`, only the claim time separates this turn's posts from older ones.
        return (
            persisted_post
            if persisted_post
            and (send_queue.newest_id or get_sent_time(persisted_post) >= turn_started_at)
            else None
        )
