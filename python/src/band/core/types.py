"""The input types that an adapter receives for a turn."""

from collections.abc import Mapping
from dataclasses import asdict, astuple, dataclass, field, replace
from datetime import datetime
from typing import Any, Protocol

from band.config import PlatformConnection
from band.core.features import AdapterFeatures, Capability, Emit, FeatureKwargs
from band.generated import texts
from band.generated.platform import Attachment, Message
from band.protocol.mentions import remove_mention, render_mentions, split_leading_mentions
from band.protocol.messages import (
    get_message_mentions,
    get_message_metadata,
    get_sent_time,
    parse_kind,
)
from band.protocol.speakers import SpeakerDirectory, format_message
from band.tools.agent_tools import AgentTools

__all__ = [
    "AdapterFeatures",
    "AgentInput",
    "Capability",
    "Emit",
    "FeatureKwargs",
    "HistoryConverter",
    "HistoryProvider",
    "PlatformConnection",
    "PlatformMessage",
    "TurnUsage",
]


@dataclass(frozen=True)
class PlatformMessage:
    """An incoming message. In `content` and `text`, mentions are rendered as @handles."""

    id: str
    room_id: str
    content: str
    sender_id: str
    sender_type: str
    sender_name: str | None
    message_type: str
    metadata: dict[str, Any]
    created_at: datetime
    attachments: tuple[Attachment, ...] = ()
    leading_mentions: tuple[str, str] = field(default=("", ""), repr=False)
    """The leading mentions of `content`, with and without this agent's mention."""
    sender_label: str | None = field(default=None, repr=False, compare=False)
    """The sender's label in model input, unique among the room's speakers."""
    code_labels: tuple[str, ...] = field(default=(), repr=False, compare=False)
    """The labels of link definitions and other code in the content that need no escape."""

    @classmethod
    def from_message(
        cls, message: Message, room_id: str, agent_id: str, labels: Mapping[str, str]
    ) -> "PlatformMessage":
        """Convert a stored `message` for an adapter. `labels` maps participant ids to handles."""
        mentioned_handles = {
            mention["id"]: mention["handle"]
            for mention in get_message_mentions(message)
            if mention.get("handle")
        }
        labels = {**mentioned_handles, **labels}
        content = parse_kind(message)[1]
        leading_mentions = split_leading_mentions(content)[0]
        return cls(
            id=message.id,
            room_id=room_id,
            content=render_mentions(content, labels),
            sender_id=message.sender_id,
            sender_type=message.sender_type,
            sender_name=message.sender_name,
            message_type=message.message_type,
            metadata=get_message_metadata(message),
            created_at=get_sent_time(message),
            attachments=tuple(message.attachments or ()),
            leading_mentions=(
                render_mentions(leading_mentions, labels),
                render_mentions(remove_mention(leading_mentions, agent_id), labels),
            ),
        )

    @property
    def text(self) -> str:
        """`content` without the leading mention of this agent. Other whitespace is preserved."""
        all_mentions, other_mentions = self.leading_mentions
        return (
            other_mentions + self.content[len(all_mentions) :]
            if self.content.startswith(all_mentions)
            else self.content
        )

    def with_labels(self, speakers: SpeakerDirectory) -> "PlatformMessage":
        """Return a copy with `sender_label` and `code_labels` resolved against `speakers`."""
        return replace(
            self,
            sender_label=speakers.get_label(self.sender_id, self.sender_name, self.sender_type),
            code_labels=speakers.list_code_labels(self.text),
        )

    def format_for_llm(self) -> str:
        """Return `[sender]: content`, escaped to prevent spoofing another speaker's message."""
        sender_label = self.sender_label or SpeakerDirectory().get_label(
            self.sender_id, self.sender_name, self.sender_type
        )
        return format_message(sender_label, self.content, self.code_labels)


class HistoryConverter[Converted](Protocol):
    def convert(self, raw: list[dict[str, Any]]) -> Converted: ...


@dataclass(frozen=True)
class HistoryProvider:
    """The room's history before the current message, oldest first."""

    raw: list[dict[str, Any]] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.raw)

    def convert[Converted](self, converter: HistoryConverter[Converted]) -> Converted:
        return converter.convert(self.raw)


def to_history_item(message: PlatformMessage, agent_id: str) -> dict[str, Any]:
    """Convert `message` to an item of `HistoryProvider.raw`."""
    return {
        "role": "assistant" if message.sender_type == "Agent" else "user",
        "content": message.content,
        "sender_name": message.sender_name,
        "sender_type": message.sender_type,
        "message_type": message.message_type,
        "metadata": message.metadata,
        "id": message.id,
        "sender_id": message.sender_id,
        "is_own": message.sender_id == agent_id,
        "text": message.text,
        "sender_label": message.sender_label,
        "code_labels": list(message.code_labels),
        "attachments": [
            attachment.model_dump(exclude_unset=True) for attachment in message.attachments
        ],
    }


@dataclass(frozen=True)
class AgentInput:
    msg: PlatformMessage
    tools: AgentTools
    history: HistoryProvider
    participants_msg: str | None
    contacts_msg: str | None
    is_session_bootstrap: bool
    room_id: str


@dataclass(frozen=True)
class TurnUsage:
    """Token counts reported by the provider. `output_tokens` includes reasoning tokens."""

    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0

    def __add__(self, other: "TurnUsage") -> "TurnUsage":
        return TurnUsage(*map(sum, zip(astuple(self), astuple(other), strict=True)))

    def __bool__(self) -> bool:
        return any(astuple(self))

    def as_event(self) -> tuple[str, dict[str, Any]]:
        usage_summary = texts.usage_summary(input=self.input_tokens, output=self.output_tokens)
        return usage_summary, {"band_usage": asdict(self)}
