"""Parse Slack messages, select those that start a turn, and convert them to room messages.

The schemas follow https://docs.slack.dev/reference/events/message and `app_mention`.
"""

import logging
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, NamedTuple
from xml.sax.saxutils import unescape

from pydantic import BaseModel, Field, ValidationError

from band.generated import texts
from band.generated.platform import Message
from band.protocol.speakers import quote_value

logger = logging.getLogger(__name__)

USER_PREFIX = "slack:"
POST_EVENT = "band_post"
"""The metadata type of the bridge's posts. Its payload has an id and an optional `to` timestamp."""

# Every other subtype is an edit, a deletion, a bot post or a system message.
_USER_MESSAGE_SUBTYPES = (None, "file_share", "me_message", "thread_broadcast")
_TIMESTAMP_PATTERN = r"^[0-9]{1,10}\.[0-9]{1,6}$"


class SlackSessionState(NamedTuple):
    """The thread that a room is bound to."""

    app_slug: str
    channel_id: str
    thread_ts: str


class SlackMessage(BaseModel):
    """A message in an event or in a `conversations.replies` response."""

    ts: str = Field(pattern=_TIMESTAMP_PATTERN)
    thread_ts: str | None = Field(default=None, pattern=_TIMESTAMP_PATTERN)
    subtype: str | None = None
    channel: str = ""
    channel_type: str | None = None
    user: str | None = None
    bot_id: str | None = None
    text: str | None = None
    files: list[dict[str, Any]] = []
    blocks: list[dict[str, Any]] = []
    edited: dict[str, Any] | None = None
    metadata: dict[str, Any] = {}

    @property
    def is_from_user(self) -> bool:
        return self.subtype in _USER_MESSAGE_SUBTYPES and bool(self.user) and not self.bot_id

    @property
    def sender_id(self) -> str:
        return f"slack-bot:{self.bot_id}" if self.bot_id else f"{USER_PREFIX}{self.user}"

    @property
    def sent_at(self) -> datetime:
        return parse_timestamp(self.ts)

    @property
    def plain_text(self) -> str:
        """The unescaped message text and the names of attached files."""
        text = unescape(self.text or "")
        file_names = (str(file.get("name") or file.get("id")) for file in self.files)
        if quoted_file_names := ", ".join(map(quote_value, file_names)):
            text += "\n" + texts.slack_files(names=quoted_file_names)
        return text.strip()

    def is_reply_to(self, ts: str) -> bool:
        return bool(self.metadata.get("event_payload", {}).get("to") == ts)

    def to_room_message(self, bot_user_id: str, agent_id: str) -> Message:
        """Convert to a room message, replacing mentions of `bot_user_id` with `agent_id`."""
        mention_pattern = rf"<@{re.escape(bot_user_id)}(?:\|[^<>]*)?>"
        is_own = self.user == bot_user_id
        return Message(
            id=f"slack:{self.ts}",
            content=re.sub(mention_pattern, f"@[[{agent_id}]]", self.plain_text),
            sender_id=agent_id if is_own else self.sender_id,
            sender_type="Agent" if is_own else "User",
            sender_name=self.sender_id if self.bot_id else self.user,
            inserted_at=self.sent_at.isoformat(),
        )


def parse_timestamp(ts: str) -> datetime:
    return datetime.fromtimestamp(float(ts), UTC)


def build_post_metadata(id: str, reply_to_ts: str | None) -> dict[str, Any]:
    payload = {"id": id, "to": reply_to_ts} if reply_to_ts else {"id": id}
    return {"event_type": POST_EVENT, "event_payload": payload}


def parse_trigger(payload: Mapping[str, Any]) -> SlackMessage | None:
    """Return the message in an Events API `payload` if a user sent it to the bot, else None."""
    match payload:
        case {
            "type": "event_callback",
            "event": {"type": "app_mention"} | {"type": "message", "channel_type": "im"},
        }:
            try:
                message = SlackMessage.model_validate(payload["event"])
            except ValidationError:
                logger.warning(
                    "Ignoring Slack event %r: invalid message payload.", payload.get("event_id")
                )
                return None
            if message.is_from_user and message.channel and message.plain_text:
                return message
        case {"type": "app_rate_limited"}:
            logger.warning("Slack is dropping this app's events: rate limit exceeded.")
    return None
