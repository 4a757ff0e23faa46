"""Render a turn's tool calls as one Block Kit message, and update it as they run."""

import asyncio
import logging
from collections.abc import Collection
from contextlib import suppress
from typing import Any
from xml.sax.saxutils import escape

from band.generated import texts
from band.integrations.slack.api import SlackApi, SlackError, await_response
from band.integrations.slack.events import SlackSessionState
from band.protocol.redaction import redact
from band.protocol.truncation import truncate_middle
from band.tools.calls import ToolCall, ToolResult

logger = logging.getLogger(__name__)

BLOCK_ID = "band_progress"
MAX_BLOCKS = 50
MAX_ERROR_CHARACTERS = 240
# Slack allows about 50 edits a minute.
EDIT_INTERVAL_SECONDS = 1.2


class Progress:
    """Records steps without blocking. Steps between two edits are batched into the next edit."""

    def __init__(
        self, api: SlackApi, thread: SlackSessionState, write_tool_names: Collection[str]
    ) -> None:
        self._api = api
        self._thread_key = thread
        self._write_tool_names = write_tool_names
        self._lines: dict[str, str] = {}
        self._running_calls: dict[str, ToolCall] = {}
        self._change_event = asyncio.Event()
        self._end_event = asyncio.Event()
        self._message_timestamp: str | None = None

    def record_step(self, step: ToolCall | ToolResult) -> None:
        if isinstance(step, ToolCall):
            self._running_calls[step.id] = step
            self._set_line(step, ":hourglass_flowing_sand:")
            return
        self._running_calls.pop(step.call.id, None)
        if step.is_error:
            self._set_line(
                step.call, ":x:", truncate_middle(redact(step.text), MAX_ERROR_CHARACTERS)
            )
        else:
            self._set_line(step.call, ":white_check_mark:")

    def end(self) -> None:
        for call in self._running_calls.values():
            self._set_line(call, ":no_entry_sign:")
        self._end_event.set()
        self._change_event.set()

    async def publish_updates(self) -> None:
        """Update the Slack message until `end` is called."""
        published_blocks: list[dict[str, Any]] = []
        while not self._end_event.is_set() or published_blocks != self._blocks:
            await self._change_event.wait()
            self._change_event.clear()
            if published_blocks != self._blocks:
                published_blocks = self._blocks
                await self._send_blocks(published_blocks)
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._end_event.wait(), EDIT_INTERVAL_SECONDS)

    def _set_line(self, call: ToolCall, icon: str, detail_text: str = "") -> None:
        name = escape(redact(call.name)[:80])
        name = f"*{name}*" if call.name in self._write_tool_names else name
        self._lines[call.id] = f"{icon} {name}\n{escape(detail_text)}".strip()
        self._change_event.set()

    @property
    def _summary(self) -> str:
        line_count = len(self._lines)
        return texts.slack_progress(done=line_count - len(self._running_calls), count=line_count)

    @property
    def _blocks(self) -> list[dict[str, Any]]:
        lines = list(self._lines.values())
        if not lines:
            return []
        if len(lines) >= MAX_BLOCKS:
            recent_lines = lines[-(MAX_BLOCKS - 2) :]
            lines = [
                texts.slack_previous_steps(count=len(lines) - len(recent_lines)),
                *recent_lines,
            ]
        return [{**_create_block(self._summary), "block_id": BLOCK_ID}, *map(_create_block, lines)]

    async def _send_blocks(self, blocks: list[dict[str, Any]]) -> None:
        try:
            if self._message_timestamp is None:
                self._message_timestamp = await self._api.post_message(
                    self._thread_key, self._summary, blocks=blocks
                )
            else:
                update_request = self._api.client.chat_update(
                    channel=self._thread_key.channel_id,
                    ts=self._message_timestamp,
                    text=self._summary,
                    blocks=blocks,
                )
                await await_response(update_request)
        except SlackError as error:
            logger.warning("Failed to post progress to Slack: %s", error.reason)


def _create_block(text: str) -> dict[str, Any]:
    # Without `verbatim`, Slack parses a plain @channel in a block as a mention.
    return {"type": "context", "elements": [{"type": "mrkdwn", "text": text, "verbatim": True}]}
