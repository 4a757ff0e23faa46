"""Subscribe to a room as a user, deduplicate its messages and track their delivery status."""

import asyncio
from collections.abc import Callable
from typing import Any

from band.cli.deployment import Deployment
from band.concurrency import Notifier, wait_for_first
from band.errors import BandError
from band.generated.platform import Message, Participant
from band.platform.human import HumanClient
from band.platform.socket import JOINED, REJECTED, PhoenixSocket
from band.protocol.messages import get_message_metadata, get_recipient_ids

_TERMINAL_STATUSES = ("processed", "failed")
_MESSAGE_EVENTS = ("message_created", "event_created", "message_updated")


class RoomFeed:
    """Calls `listener` with each message after the id `after`, and resyncs on reconnect."""

    def __init__(
        self,
        client: HumanClient,
        deployment: Deployment,
        room_id: str,
        after: str | None,
        listener: Callable[[Message], None],
    ) -> None:
        self.members: dict[str, Participant] = {}
        self._client = client
        self._room_id = room_id
        self._after_message_id = after
        self._listener = listener
        self._statuses_by_message_id: dict[str, dict[str, str | None]] = {}
        """The delivery status by message id, then by recipient agent id."""
        self._pending_ids: set[str] = set()
        self._change_notifier = Notifier()
        self._event_queue: asyncio.Queue[tuple[str, dict[str, Any]]] = asyncio.Queue()
        self._socket = PhoenixSocket(
            f"{deployment.ws_url}?vsn=2.0.0",
            deployment.api_key,
            lambda topic, event, payload: self._event_queue.put_nowait((event, payload)),
        )

    async def run(self) -> None:
        """Subscribe to the room and process its events until cancelled."""
        self._socket.join(f"chat_room:{self._room_id}")
        await wait_for_first(self._socket.run(), self._process_pushes())

    async def read_members(self) -> None:
        self.members |= {
            member.id: member for member in await self._client.list_participants(self._room_id)
        }

    def get_delivery_statuses(self, message_id: str) -> dict[str, str | None]:
        return self._statuses_by_message_id.get(message_id, {})

    async def wait_until_idle(self, message_id: str) -> None:
        """Wait until `message_id` is received and every delivery has a terminal status."""
        while message_id not in self._statuses_by_message_id or self._pending_ids:
            await self._change_notifier.wait()

    async def _process_pushes(self) -> None:
        while True:
            event, payload = await self._event_queue.get()
            if event == REJECTED:
                raise BandError("The user is no longer a participant of this room.")
            if event == JOINED:
                for message in await self._client.list_messages(
                    self._room_id, self._after_message_id
                ):
                    await self._process_message(message)
            elif event in _MESSAGE_EVENTS:
                message = Message.model_validate(payload)
                if event != "message_updated" or message.id in self._statuses_by_message_id:
                    await self._process_message(message)
            self._change_notifier.notify()

    async def _process_message(self, message: Message) -> None:
        if message.id not in self._statuses_by_message_id:
            recipient_ids = get_recipient_ids(message) if message.message_type == "text" else []
            if not self.members.keys() >= set(recipient_ids):
                await self.read_members()
            recipient_members = [self.members[id] for id in recipient_ids if id in self.members]
            self._statuses_by_message_id[message.id] = {
                member.id: None for member in recipient_members if member.type == "Agent"
            }
            self._listener(message)
        status_by_recipient = self._statuses_by_message_id[message.id]
        for id, delivery in (get_message_metadata(message).get("delivery_status") or {}).items():
            # WebSocket events can lag REST responses: only `processed` overrides a terminal status.
            if id in status_by_recipient and (
                status_by_recipient[id] not in _TERMINAL_STATUSES
                or delivery["status"] == "processed"
            ):
                status_by_recipient[id] = delivery["status"]
        if all(status in _TERMINAL_STATUSES for status in status_by_recipient.values()):
            self._pending_ids.discard(message.id)
        else:
            self._pending_ids.add(message.id)
