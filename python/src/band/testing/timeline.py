"""A room's messages and events, in a form for test assertions."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from band.generated.platform import Message
from band.protocol.mentions import render_mentions, split_leading_mentions
from band.protocol.messages import get_message_metadata, get_recipient_ids
from band.protocol.truncation import truncate_middle


@dataclass(frozen=True)
class Line:
    """A message or an event. Users and agents are identified by display name."""

    id: str
    kind: str
    """`text` for a message, or the `message_type` of an event."""
    sender: str
    text: str
    """The content without its leading mentions."""
    to: tuple[str, ...]
    delivery: dict[str, str]
    """The delivery status by agent name: delivered, processing, processed or failed."""
    metadata: dict[str, Any] = field(repr=False)
    message: Message = field(repr=False)

    @classmethod
    def from_message(cls, message: Message, name_by_id: Mapping[str, str]) -> "Line":
        delivery_states = get_message_metadata(message).get("delivery_status") or {}
        return cls(
            id=message.id,
            kind=message.message_type,
            sender=message.sender_name or "",
            text=render_mentions(split_leading_mentions(message.content)[1], name_by_id),
            to=tuple(name_by_id.get(id, id) for id in get_recipient_ids(message)),
            delivery={
                name_by_id.get(id, id): state["status"] for id, state in delivery_states.items()
            },
            metadata=get_message_metadata(message),
            message=message,
        )

    @property
    def data(self) -> dict[str, Any]:
        """The fields of a `tool_call` or a `tool_result`."""
        return dict(json.loads(self.text))

    def __str__(self) -> str:
        heading = f"to {', '.join(self.to)}" if self.kind == "text" else f"({self.kind})"
        return f"{self.sender} {heading}: {truncate_middle(self.text, 2000)}"


class Timeline(list[Line]):
    """A list of `Line` objects, oldest first."""

    def of_kind(self, *kinds: str) -> "Timeline":
        return Timeline(line for line in self if line.kind in kinds)

    def by(self, sender: str) -> "Timeline":
        return Timeline(line for line in self if line.sender == sender)

    @property
    def texts(self) -> list[str]:
        return [line.text for line in self]

    @property
    def kinds(self) -> list[str]:
        return [line.kind for line in self]

    def __str__(self) -> str:
        return "\n".join(f"{line}{_format_delivery(line.delivery.items())}" for line in self)


def _format_delivery(delivery: Iterable[tuple[str, str]]) -> str:
    return "".join(f"  [{name}: {delivery_status}]" for name, delivery_status in delivery)
