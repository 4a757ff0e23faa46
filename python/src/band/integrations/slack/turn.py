"""A turn in a room that is bound to a Slack thread."""

import asyncio
import logging
import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from band.concurrency import Tasks
from band.core.types import AgentInput
from band.errors import ProviderUnavailableError, TurnError
from band.generated import texts
from band.generated.platform import MessageReceipt, Participant
from band.generated.tools import TurnEffect
from band.integrations.slack.api import SlackError
from band.integrations.slack.config import SlackAdapterConfig
from band.integrations.slack.events import USER_PREFIX, SlackMessage, parse_timestamp
from band.integrations.slack.progress import Progress
from band.integrations.slack.thread import Thread
from band.platform.outbox import build_receipt
from band.platform.roster import Mention
from band.protocol.truncation import is_visible
from band.runtime.conclusion import describe
from band.tools.calls import ToolCall, ToolResult
from band.tools.chat import build_failure_event, to_mention_list
from band.tools.group import RoomToolGroup
from band.tools.tool import Tool, to_tool

logger = logging.getLogger(__name__)

_USER_ID_PATTERN = re.compile(rf"<?@?({USER_PREFIX})?([A-Z0-9]{{2,32}})>?")


def _create_slack_tool() -> Tool:
    async def slack_send_message(content: str) -> str:
        return content

    base_tool = to_tool(slack_send_message)

    async def run(tools: RoomToolGroup, arguments: object) -> object:
        content = str(await base_tool.run(tools, arguments))
        if not tools.scope.external_participants or not is_visible(content):
            return {"ok": False, "error": texts.SLACK_BLANK}
        try:
            await tools.scope.external_participants.send(content, ())
        except SlackError as error:
            return {"ok": False, "error": error.reason}
        return {"ok": True}

    return replace(base_tool, description=texts.SLACK_TOOL, run=run, effect=TurnEffect.REPLY)


# All turns share `SEND_TOOL`, because frameworks rebuild their agents when the tools change.
SEND_TOOL = _create_slack_tool()


async def report_failure(thread: Thread, error: Exception) -> None:
    """Post `error` to `thread`, with the same redacted text as the room's error event."""
    try:
        await thread.post_markdown(
            texts.slack_failed(reason=build_failure_event(describe(error))[0])
        )
    except SlackError as slack_error:
        logger.error("Failed to post an error to Slack: %s", slack_error.reason)


class SlackTurn:
    """A turn's external participants. `trigger` is None if a room message started the turn."""

    def __init__(
        self, thread: Thread, trigger: SlackMessage | None, config: SlackAdapterConfig, tasks: Tasks
    ) -> None:
        self.last_sent_at: datetime | None = None
        self._thread = thread
        self._trigger_message = trigger
        self._config = config
        self._tasks = tasks
        self._progress: Progress | None = None
        self._sent_messages: list[tuple[str, str]] = []
        self._sent_ts_by_content: dict[str, str] = {}
        self._has_reported_outage = False

    async def run(
        self, agent_input: AgentInput, adapter: Callable[[AgentInput], Awaitable[None]]
    ) -> None:
        """Run one attempt. A retry after a provider outage does not resend messages."""
        tools, thread, end_event = agent_input.tools, self._thread, asyncio.Event()
        tools.extra_tools += (SEND_TOOL,)
        tools.scope.external_participants, thread.scope = self, tools.scope
        self._sent_ts_by_content = dict(self._sent_messages)
        tools.scope.already_sent = [*tools.scope.already_sent, *self._sent_ts_by_content]
        progress = self._progress = Progress(thread.api, thread.key, self._config.write_tool_names)
        self._tasks.spawn(progress.publish_updates())
        self._tasks.spawn(self._publish_status(end_event))
        try:
            await adapter(await thread.prepare_input(agent_input, self._trigger_message))
            if self._trigger_message and tools.turn.failure_reported and not tools.turn.replied:
                raise TurnError(texts.TURN_FAILED)
        except ProviderUnavailableError as outage:
            if self._trigger_message and not self._has_reported_outage:
                self._has_reported_outage = True
                await report_failure(thread, TurnError(texts.provider_paused(reason=outage)))
            raise
        finally:
            if thread.scope is tools.scope:
                thread.scope = None
            progress.end()
            end_event.set()

    def find_participant(self, mention: Mention) -> Participant | None:
        """Resolve `slack:U123` to any Slack user, and a bare id to a user in this thread."""
        if isinstance(mention, Mapping):
            mention = mention.get("id") or mention.get("handle") or mention.get("name") or ""
        match = _USER_ID_PATTERN.fullmatch(str(mention).strip())
        if match and (match[1] or match[2] in self._thread.user_ids):
            return Participant(id=USER_PREFIX + match[2], name=match[2], type="User")
        return None

    async def send(self, content: str, recipients: Sequence[Participant]) -> MessageReceipt:
        message_timestamp = self._sent_ts_by_content.pop(content, None)
        if message_timestamp is None:
            sender_id = self._trigger_message and self._trigger_message.user
            # Omit `sender_id`: Slack already notifies that user of replies in the thread.
            mentioned_user_ids = [
                recipient.name
                for recipient in recipients
                if recipient.name and recipient.name != sender_id
            ]
            reply_to_ts = self._trigger_message.ts if self._trigger_message else None
            message_timestamp = await self._thread.post_markdown(
                content, mentioned_user_ids=mentioned_user_ids, reply_to_ts=reply_to_ts
            )
            self._sent_messages.append((content, message_timestamp))
        self.last_sent_at = parse_timestamp(message_timestamp)
        return build_receipt(f"slack:{message_timestamp}", recipients)

    def report_tool_step(self, step: ToolCall | ToolResult) -> None:
        call = step if isinstance(step, ToolCall) else step.call
        if (
            self._progress
            and self._config.show_tool_progress
            and not self._is_hidden_from_progress(call)
        ):
            self._progress.record_step(step)

    def _is_hidden_from_progress(self, call: ToolCall) -> bool:
        if call.name != "band_send_message":
            return call.name in (SEND_TOOL.name, "band_no_reply")
        mentions = call.argument_map.get("mentions")
        return all(map(self.find_participant, to_mention_list(mentions)))

    async def _publish_status(self, end_event: asyncio.Event) -> None:
        api, thread_key = self._thread.api, self._thread.key
        async with self._thread.status_lock:  # Serializes status updates across turns.
            await api.set_status(thread_key, "processing")
            await end_event.wait()
            await api.set_status(thread_key, "active")
