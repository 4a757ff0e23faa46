"""Events that the platform pushes to an agent over the WebSocket."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

from band.generated.platform import (
    ContactPayload,
    ContactRequestPayload,
    ControlSignal,
    Message,
    ParticipantPayload,
    Room,
)


@dataclass(frozen=True, kw_only=True)
class PlatformEvent[Payload]:
    type: ClassVar[str]
    payload: Payload
    room_id: str | None = None
    raw: dict[str, Any] = field(default_factory=dict, repr=False)


class MessageEvent(PlatformEvent[Message]):
    type = "message_created"


class RoomAddedEvent(PlatformEvent[Room]):
    type = "room_added"


class RoomRemovedEvent(PlatformEvent[Room]):
    type = "room_removed"


class ParticipantAddedEvent(PlatformEvent[ParticipantPayload]):
    type = "participant_added"


class ParticipantRemovedEvent(PlatformEvent[ParticipantPayload]):
    type = "participant_removed"


class ContactRequestReceivedEvent(PlatformEvent[ContactRequestPayload]):
    type = "contact_request_received"


class ContactRequestUpdatedEvent(PlatformEvent[ContactRequestPayload]):
    type = "contact_request_updated"


class ContactAddedEvent(PlatformEvent[ContactPayload]):
    type = "contact_added"


class ContactRemovedEvent(PlatformEvent[ContactPayload]):
    type = "contact_removed"


class ControlEvent(PlatformEvent[ControlSignal]):
    type = "agent.control"


class SubscribedEvent(PlatformEvent[str]):
    """The channel named by `payload` was joined. Earlier events are not replayed."""

    type = "subscribed"


class SubscriptionLostEvent(PlatformEvent[str]):
    """The channel named by `payload` is unsubscribed until its next `SubscribedEvent`."""

    type = "subscription_lost"


ContactEvent = (
    ContactRequestReceivedEvent
    | ContactRequestUpdatedEvent
    | ContactAddedEvent
    | ContactRemovedEvent
)
