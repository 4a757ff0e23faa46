"""What an agent does when its contacts change."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from typing import TYPE_CHECKING
from uuid import UUID, uuid4

from band.core.simple_adapter import CONTACT_HUB_SENDER
from band.errors import ConfigValueError
from band.generated import texts
from band.generated.platform import ContactRequestPayload, Message
from band.platform.event import (
    ContactAddedEvent,
    ContactEvent,
    ContactRemovedEvent,
    ContactRequestReceivedEvent,
    ContactRequestUpdatedEvent,
)
from band.platform.rest import PAGE_SIZE, drop_none_values
from band.protocol.escaping import quote_text
from band.protocol.queue import RecentIds
from band.protocol.speakers import quote_name
from band.tools.contacts import ContactTools

if TYPE_CHECKING:
    from band.runtime.runtime import Runtime

logger = logging.getLogger(__name__)

REMEMBERED_REQUESTS = 10_000


class ContactEventStrategy(StrEnum):
    DISABLED = "disabled"
    CALLBACK = "callback"
    HUB_ROOM = "hub_room"


@dataclass
class ContactEventConfig:
    """Ignore contact events, call `on_event`, or put them to the adapter in a room of their own."""

    strategy: ContactEventStrategy = ContactEventStrategy.DISABLED
    hub_task_id: str | None = None
    on_event: Callable[[ContactEvent, ContactTools], Awaitable[None]] | None = None
    broadcast_changes: bool = False
    """Tell every room's next turn of added and removed contacts, under any strategy."""

    def __post_init__(self) -> None:
        self.strategy = ContactEventStrategy(self.strategy)
        if self.strategy is ContactEventStrategy.CALLBACK and self.on_event is None:
            raise ConfigValueError("The callback strategy needs on_event.")
        try:
            if self.hub_task_id is not None:
                UUID(self.hub_task_id)
        except ValueError:
            raise ConfigValueError("hub_task_id must be a UUID.") from None

    @property
    def is_listening(self) -> bool:
        return self.broadcast_changes or self.strategy is not ContactEventStrategy.DISABLED


def describe_contact_event(event: ContactEvent) -> str:
    match event:
        case ContactRequestReceivedEvent(payload=request):
            return texts.contact_request_received(
                id=request.id,
                name=quote_name(request.from_name or ""),
                handle=quote_name(request.from_handle or ""),
                message=quote_text(request.message or ""),
            )
        case ContactRequestUpdatedEvent(payload=request):
            return texts.contact_request_updated(id=request.id, status=request.status)
        case ContactAddedEvent(payload=contact):
            return texts.contact_added(
                name=quote_name(contact.name or ""), handle=quote_name(contact.handle or "")
            )
    return texts.contact_removed(id=event.payload.id)


class ContactEvents:
    """Handles contact events one at a time, in the order that they came."""

    def __init__(self, runtime: "Runtime", config: ContactEventConfig) -> None:
        self._runtime = runtime
        self._config = config
        self._turn = asyncio.Lock()
        self._requests = RecentIds(REMEMBERED_REQUESTS)

    async def start(self) -> None:
        if self._config.strategy is ContactEventStrategy.HUB_ROOM:
            hub = {"title": texts.CONTACT_HUB_TITLE, "task_id": self._config.hub_task_id}
            room = await self._runtime.rest.post("/agent/chats", {"chat": drop_none_values(hub)})
            self._runtime.context.hub_room_id = room["id"]
        if self._config.is_listening:
            await self._runtime.link.subscribe_agent_contacts()

    async def catch_up(self) -> None:
        """Requests that came while we were offline are not replayed, but they are still pending."""
        if self._config.strategy is ContactEventStrategy.DISABLED:
            return
        tools, page, pending = ContactTools(self._runtime.rest), 1, []
        while True:
            received = (await tools.list_contact_requests(page, PAGE_SIZE)).data.received
            pending += [request.model_dump(exclude_unset=True) for request in received]
            if len(received) < PAGE_SIZE:
                break
            page += 1
        for raw in pending:
            self.receive(ContactRequestReceivedEvent(payload=ContactRequestPayload(**raw), raw=raw))

    def receive(self, event: ContactEvent) -> None:
        is_request = isinstance(event, ContactRequestReceivedEvent)
        if is_request and not self._requests.add(f"{event.payload.id} {event.payload.inserted_at}"):
            return
        is_change = isinstance(event, ContactAddedEvent | ContactRemovedEvent)
        if is_change and self._config.broadcast_changes:
            for worker in self._runtime.workers.values():
                worker.room.session.contact_news.append(describe_contact_event(event))
        self._runtime.context.background.spawn(self._handle(event))

    async def _handle(self, event: ContactEvent) -> None:
        context = self._runtime.context
        async with self._turn:
            if self._config.strategy is ContactEventStrategy.CALLBACK and self._config.on_event:
                await self._config.on_event(event, ContactTools(context.rest))
            elif context.hub_room_id:
                message = Message(
                    id=str(uuid4()),
                    content=describe_contact_event(event),
                    sender_id=CONTACT_HUB_SENDER,
                    sender_type="System",
                    inserted_at=datetime.now(UTC).isoformat(),
                )
                await self._runtime.submit(context.hub_room_id, message, context.adapter.on_event)
