"""One agent's connection to the platform: its REST client and its socket."""

import asyncio
import logging
import math
from collections.abc import AsyncIterator, Callable
from enum import StrEnum
from typing import Any, Self
from urllib.parse import urlencode

from pydantic import BaseModel

from band.concurrency import wait_for_first
from band.config import resolve_connection
from band.errors import AuthenticationError, BandApiError, BandError
from band.generated import platform as wire
from band.platform import event as events
from band.platform.event import PlatformEvent
from band.platform.responses import KEY_REJECTED_MESSAGE
from band.platform.rest import AsyncRestClient
from band.platform.socket import JOINED, LOST, REJECTED, PhoenixSocket
from band.protocol.messages import get_sent_time
from band.protocol.queue import RecentIds

logger = logging.getLogger(__name__)

MESSAGES, PARTICIPANTS = "chat_room", "room_participants"
ROOMS, CONTACTS, CONTROL = "agent_rooms", "agent_contacts", "agent_control"
MAX_UNREAD_EVENTS = 10_000

_EVENT_TYPES: dict[str, tuple[type[PlatformEvent[Any]], type[BaseModel]]] = {
    "message_created": (events.MessageEvent, wire.Message),
    "event_created": (events.MessageEvent, wire.Message),
    "room_added": (events.RoomAddedEvent, wire.Room),
    "room_removed": (events.RoomRemovedEvent, wire.Room),
    "room_deleted": (events.RoomRemovedEvent, wire.Room),
    "participant_added": (events.ParticipantAddedEvent, wire.ParticipantPayload),
    "participant_removed": (events.ParticipantRemovedEvent, wire.ParticipantPayload),
    "contact_request_received": (events.ContactRequestReceivedEvent, wire.ContactRequestPayload),
    "contact_request_updated": (events.ContactRequestUpdatedEvent, wire.ContactRequestPayload),
    "contact_added": (events.ContactAddedEvent, wire.ContactPayload),
    "contact_removed": (events.ContactRemovedEvent, wire.ContactPayload),
    "agent.control": (events.ControlEvent, wire.ControlSignal),
}


class ConflictPolicy(StrEnum):
    """The policy that applies when the agent already has another connection."""

    SUPERSEDE = "supersede"
    REJECT = "reject"


class BandLink:
    """Provides `rest` for requests. Passes events to `listener` or, by default, `async for`."""

    def __init__(
        self,
        agent_id: str,
        api_key: str,
        ws_url: str | None = None,
        rest_url: str | None = None,
        conflict_policy: ConflictPolicy | str = ConflictPolicy.SUPERSEDE,
    ) -> None:
        self.connection = resolve_connection(agent_id, api_key, rest_url, ws_url)
        self.agent_id = self.connection.agent_id
        # The retry timeout is infinite, so that requests are retried until an outage ends.
        self.rest = AsyncRestClient(
            self.connection.api_key, self.connection.rest_url, retry_timeout=math.inf
        )
        self.listener: Callable[[PlatformEvent[Any]], None] = self._enqueue_event
        self.was_superseded = False
        query = urlencode({"vsn": "2.0.0", "agent_id": self.agent_id})
        self.socket = PhoenixSocket(
            f"{self.connection.ws_url}{'&' if '?' in self.connection.ws_url else '?'}{query}",
            self.connection.api_key,
            self._handle_event,
            # Send `on_conflict` only once: a reconnect could conflict with the stale socket.
            first_query=f"&on_conflict={ConflictPolicy(conflict_policy)}",
        )
        self._socket_task: asyncio.Task[None] | None = None
        self._pending_joins: dict[str, asyncio.Future[None]] = {}
        self._unread_events: asyncio.Queue[PlatformEvent[Any]] = asyncio.Queue(MAX_UNREAD_EVENTS)
        self._control_signal_ids = RecentIds(256)

    @property
    def is_connected(self) -> bool:
        return self.socket.is_connected

    async def __aenter__(self) -> Self:
        await self.connect()
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        await self.disconnect()

    async def __aiter__(self) -> AsyncIterator[PlatformEvent[Any]]:
        while event := await self._wait_while_running(
            asyncio.ensure_future(self._unread_events.get())
        ):
            yield event

    async def fetch_profile(self) -> wire.AgentProfile:
        """Fetch the profile for the API key, and check that its id is `agent_id`."""
        try:
            response = await self.rest.get("/agent/me")
        except BandApiError as error:
            if error.status_code == 403 and error.code:  # A proxy's 403 has no `code`.
                raise AuthenticationError(
                    f"{KEY_REJECTED_MESSAGE} `api_key` must be an agent API key."
                ) from None
            message = f"{self.rest.base_url} responded: {error}. Check rest_url."
            raise BandApiError(message, status_code=error.status_code) from None
        profile = wire.AgentProfile.model_validate(response["data"])
        if profile.id != self.agent_id:
            raise AuthenticationError(
                f"`api_key` belongs to agent {profile.id}, not to the configured `agent_id`."
            )
        return profile

    async def connect(self) -> None:
        """Return once connected. The socket then reconnects automatically until `disconnect`."""
        if self._socket_task is None or self._socket_task.done():
            self.was_superseded = False
            self._socket_task = asyncio.create_task(self.socket.run())
        await self._subscribe(self.agent_id, CONTROL)

    async def disconnect(self) -> None:
        if self._socket_task:
            self._socket_task.cancel()
            await asyncio.gather(self._socket_task, return_exceptions=True)
        self.socket.leave_all()
        await self.rest.close()

    async def run_forever(self) -> None:
        """Return when disconnected or superseded. Raise the socket's error if it fails."""
        await self._wait_while_running(asyncio.get_running_loop().create_future())

    async def subscribe_agent_rooms(self, agent_id: str | None = None) -> None:
        await self._subscribe(agent_id or self.agent_id, ROOMS)

    async def subscribe_agent_contacts(self, agent_id: str | None = None) -> None:
        await self._subscribe(agent_id or self.agent_id, CONTACTS)

    async def subscribe_room(self, room_id: str) -> None:
        await self._subscribe(room_id, PARTICIPANTS, MESSAGES)

    async def unsubscribe_room(self, room_id: str) -> None:
        self.leave_room(room_id)

    def join_room(self, room_id: str) -> None:
        """Like `subscribe_room`, but return immediately. A `SubscribedEvent` is emitted later."""
        for channel in (PARTICIPANTS, MESSAGES):
            self.socket.join(f"{channel}:{room_id}")

    def leave_room(self, room_id: str) -> None:
        for channel in (PARTICIPANTS, MESSAGES):
            self.socket.leave(f"{channel}:{room_id}")

    async def _subscribe(self, id: str, *channels: str) -> None:
        topics = [f"{channel}:{id}" for channel in channels]
        for topic in topics:
            self.socket.join(topic)
        for topic in topics:
            if not self.socket.has_joined(topic):
                join_future = self._pending_joins.setdefault(
                    topic, asyncio.get_running_loop().create_future()
                )
                await self._wait_while_running(asyncio.shield(join_future))

    async def _wait_while_running(self, future: asyncio.Future[Any]) -> Any:
        """Return the result of `future`, or None if the socket task ends first."""
        if self._socket_task is None:
            raise BandError("The link is not connected. Call connect() first.")
        try:
            await wait_for_first(future, self._socket_task, return_exceptions=True)
            if future.done():
                return future.result()
            return None if self._socket_task.cancelled() else self._socket_task.result()
        finally:
            future.cancel()

    def _handle_event(self, topic: str, name: str, payload: dict[str, Any]) -> None:
        if name in (JOINED, REJECTED) and (join_future := self._pending_joins.pop(topic, None)):
            join_future.set_result(None)
        if name == "supersede" and self._socket_task:
            # Do not reconnect: that would supersede the newer connection for this `agent_id`.
            self.was_superseded = True
            self._socket_task.cancel()
            return
        try:
            event = self._decode_event(topic, name, payload)
        except ValueError:
            logger.warning("Ignored a malformed %s event from the platform.", name)
            return
        if event:
            self.listener(event)

    def _decode_event(
        self, topic: str, name: str, raw_payload: dict[str, Any]
    ) -> PlatformEvent[Any] | None:
        channel, _, id = topic.partition(":")
        room_id = id if channel in (MESSAGES, PARTICIPANTS) else None
        if name == JOINED:
            return events.SubscribedEvent(payload=channel, room_id=room_id)
        if name == LOST:
            return events.SubscriptionLostEvent(payload=channel, room_id=room_id)
        if name == REJECTED and room_id:
            return events.RoomRemovedEvent(payload=wire.Room(id=id), room_id=id)
        if name not in _EVENT_TYPES:
            return None
        event_class, payload_model = _EVENT_TYPES[name]
        match payload := payload_model.model_validate(raw_payload):
            case wire.Message():
                get_sent_time(payload)  # Raises ValueError if the timestamp is invalid.
            case wire.Room():
                room_id = payload.id
            case wire.ControlSignal():
                room_id = payload.room_id
                if payload.correlation_id and not self._control_signal_ids.add(
                    payload.correlation_id
                ):
                    return None
        return event_class(payload=payload, room_id=room_id, raw=raw_payload)

    def _enqueue_event(self, event: PlatformEvent[Any]) -> None:
        if self._unread_events.full():
            logger.warning("Over %d unread events; dropped the oldest.", MAX_UNREAD_EVENTS)
            self._unread_events.get_nowait()
        self._unread_events.put_nowait(event)
