"""A Slack thread bound to a room: reads context for turns and posts replies."""

import asyncio
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from band.core.transcript import join_messages, parse_text_item
from band.core.types import AgentInput, HistoryProvider, PlatformMessage, to_history_item
from band.errors import BandToolError
from band.generated import texts
from band.generated.limits import MAX_MESSAGE_BYTES
from band.integrations.slack import progress
from band.integrations.slack.api import SlackApi
from band.integrations.slack.events import SlackMessage, SlackSessionState, parse_timestamp
from band.integrations.slack.mrkdwn import to_messages
from band.protocol.held_secrets import remove_held_secrets
from band.tools.scope import ToolScope

MAX_UNREAD_CHARACTERS = 20_000


class Thread:
    def __init__(self, api: SlackApi, thread_key: SlackSessionState) -> None:
        self.api = api
        self.key = thread_key
        self.user_ids: set[str] = set()
        """The ids of the users known to have posted in this thread."""
        self.scope: ToolScope | None = None
        """The tool scope of the running turn, which may be waiting for an answer."""
        self.status_lock = asyncio.Lock()
        self.mirror_lock = asyncio.Lock()
        self._post_lock = asyncio.Lock()
        self._last_read_ts: str | None = None

    async def post_markdown(
        self,
        markdown: str,
        *,
        mentioned_user_ids: Iterable[str] = (),
        reply_to_ts: str | None = None,
    ) -> str:
        """Post text, and return its last part's timestamp. Only that part is marked as a reply."""
        if (size_bytes := len(markdown.encode(errors="replace"))) > MAX_MESSAGE_BYTES:
            raise BandToolError(texts.message_too_long(size=size_bytes, limit=MAX_MESSAGE_BYTES))
        message_chunks = await asyncio.to_thread(to_messages, remove_held_secrets(markdown))
        message_chunks = message_chunks or ["\u200b"]
        if mention_prefix := " ".join(f"<@{id}>" for id in mentioned_user_ids):
            message_chunks[0] = f"{mention_prefix}\n{message_chunks[0]}"
        async with self._post_lock:
            for message_chunk in message_chunks[:-1]:
                await self.api.post_message(self.key, message_chunk)
            return await self.api.post_message(
                self.key, message_chunks[-1], reply_to_ts=reply_to_ts
            )

    async def prepare_input(
        self, agent_input: AgentInput, trigger: SlackMessage | None
    ) -> AgentInput:
        """Add the thread's history on bootstrap, or else the messages since the previous turn."""
        extended_input = await self._add_context(agent_input, trigger)
        # Slack user ids are also sender labels, but are not in the room's roster.
        code_labels = tuple(
            label for label in agent_input.msg.code_labels if label not in self.user_ids
        )
        return replace(extended_input, msg=replace(agent_input.msg, code_labels=code_labels))

    async def _add_context(
        self, agent_input: AgentInput, trigger_message: SlackMessage | None
    ) -> AgentInput:
        if agent_input.participants_msg:
            agent_input = replace(
                agent_input, participants_msg=f"{agent_input.participants_msg}\n{texts.SLACK_NOTE}"
            )
        if agent_input.is_session_bootstrap:
            thread_messages = await self._read_history(agent_input, trigger_message, None)
            # The thread contains the replies, so old tool calls would duplicate them out of order.
            room_history = [
                history_item
                for history_item in agent_input.history.raw
                if "tool_" not in history_item["message_type"]
            ]
            return replace(agent_input, history=HistoryProvider([*room_history, *thread_messages]))
        if (
            trigger_message is None or trigger_message.channel_type == "im"
        ):  # Every DM starts a turn, so a DM thread has no unread messages.
            return agent_input
        thread_messages = await self._read_history(agent_input, trigger_message, self._last_read_ts)
        unread_messages = [
            parse_text_item(history_item)
            for history_item in thread_messages
            if not history_item["is_own"]
        ]
        if not unread_messages:
            return agent_input
        unread_text = texts.slack_unseen(
            messages=join_messages(unread_messages, MAX_UNREAD_CHARACTERS)
        )
        return replace(
            agent_input, contacts_msg=f"{agent_input.contacts_msg or ''}\n{unread_text}".strip()
        )

    async def _read_history(
        self, agent_input: AgentInput, trigger: SlackMessage | None, after_ts: str | None
    ) -> list[dict[str, Any]]:
        is_first = trigger is not None and trigger.thread_ts in (None, trigger.ts)
        rows = [] if is_first else await self.api.fetch_replies(self.key, after_ts)
        thread_messages = [row for row in rows if self._is_context(row, trigger, after_ts)]
        self.user_ids.update(row.user for row in thread_messages if row.user and row.is_from_user)
        if newest_message := trigger or (thread_messages[-1] if thread_messages else None):
            self._last_read_ts = max(
                newest_message.ts, after_ts or newest_message.ts, key=parse_timestamp
            )
        room = agent_input.tools.room
        messages = (
            row.to_room_message(self.api.bot_user_id, room.agent_id) for row in thread_messages
        )
        return [
            to_history_item(
                PlatformMessage.from_message(message, room.id, room.agent_id, room.roster.labels),
                room.agent_id,
            )
            for message in messages
        ]

    def _is_context(
        self, row: SlackMessage, trigger: SlackMessage | None, after_ts: str | None
    ) -> bool:
        if not row.plain_text or (
            after_ts and row.sent_at <= parse_timestamp(after_ts)
        ):  # `conversations.replies` returns the root message regardless of `after_ts`.
            return False
        if row.user == self.api.bot_user_id:
            return all(block.get("block_id") != progress.BLOCK_ID for block in row.blocks)
        precedes_trigger = trigger is None or row.sent_at < trigger.sent_at
        return precedes_trigger and (row.is_from_user or row.bot_id is not None)
