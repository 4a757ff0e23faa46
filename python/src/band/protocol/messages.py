"""Accessors for a stored message's timestamp, recipients and kind."""

from datetime import UTC, datetime
from enum import Enum
from typing import Any

from band.generated.limits import NOTICE_MARKER, QUESTION_MARKER, RESUME_KEYS
from band.generated.platform import Message
from band.protocol.mentions import parse_mentioned_ids, split_leading_mentions

MIN_TIME = datetime.min.replace(tzinfo=UTC)


class Kind(Enum):
    """The platform has no reply-to field, so questions and notices carry a text marker."""

    PLAIN = ""
    QUESTION = QUESTION_MARKER
    NOTICE = NOTICE_MARKER

    def add_marker(self, text: str) -> str:
        return text if self is Kind.PLAIN else f"{self.value} {text}"


def parse_kind(message: Message) -> tuple[Kind, str]:
    """Return the kind of `message` and its content without the marker, if an agent sent it."""
    if message.sender_type == "Agent" and message.message_type == "text":
        leading_mentions, body = split_leading_mentions(message.content)
        for message_kind in (Kind.QUESTION, Kind.NOTICE):
            if body.startswith(message_kind.add_marker("")):
                return message_kind, leading_mentions + body.removeprefix(
                    message_kind.add_marker("")
                )
    return Kind.PLAIN, message.content


def parse_time(text: str | None) -> datetime:
    if not text:
        return MIN_TIME
    timestamp = datetime.fromisoformat(text)
    return timestamp if timestamp.tzinfo else timestamp.replace(tzinfo=UTC)


def get_sent_time(message: Message) -> datetime:
    return parse_time(message.inserted_at)


def get_message_metadata(message: Message) -> dict[str, Any]:
    return message.metadata or {}


def is_reserved_key(key: str) -> bool:
    """Whether an event metadata key holds state that the agent trusts after a restart."""
    return key.startswith("band_") or key.partition(":")[0] in RESUME_KEYS


def get_message_mentions(message: Message) -> list[dict[str, Any]]:
    mentions = get_message_metadata(message).get("mentions")
    if not isinstance(mentions, list):
        return [{"id": id} for id in parse_mentioned_ids(message.content)]
    return [mention for mention in mentions if isinstance(mention, dict) and "id" in mention]


def get_recipient_ids(message: Message) -> list[str]:
    """Return the ids that `message` is delivered to, excluding mentions of kind `reference`."""
    return [
        mention["id"]
        for mention in get_message_mentions(message)
        if mention.get("kind") != "reference"
    ]


def is_addressed_to(message: Message, agent_id: str) -> bool:
    return (
        message.message_type == "text"
        and message.sender_id != agent_id
        and agent_id in get_recipient_ids(message)
    )
