"""Deduplicate Slack events and run each as a turn in the thread's room."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import Any

from band.concurrency import Tasks
from band.core.protocols import Host
from band.core.types import AgentInput
from band.errors import ProviderUnavailableError, RoomExecutionStoppedError
from band.generated import texts
from band.generated.limits import MAX_EVENT_CHARACTERS
from band.integrations.binding import Bindings
from band.integrations.slack.api import SlackApi
from band.integrations.slack.config import SlackAdapterConfig
from band.integrations.slack.events import SlackMessage, SlackSessionState, parse_trigger
from band.integrations.slack.thread import Thread
from band.integrations.slack.turn import SlackTurn, report_failure
from band.platform.rest import AsyncRestClient
from band.protocol.queue import RecentIds
from band.protocol.redaction import redact
from band.protocol.truncation import truncate_middle

KEY_FIELDS = tuple(f"slack_{name}" for name in SlackSessionState._fields)
MAX_RECENT_MESSAGE_IDS = 10_000
MAX_OPEN_MESSAGES = 10_000
# The shutdown timeout for notifying the Slack threads that have an unfinished turn.
SHUTDOWN_GRACE_SECONDS = 3.0


class Bridge:
    """The Slack bridge's state between agent start and stop."""

    def __init__(
        self,
        host: Host,
        config: SlackAdapterConfig,
        apis: Mapping[str, SlackApi],
        run_inner_adapter: Callable[[AgentInput], Awaitable[None]],
        rest: AsyncRestClient | None,
    ) -> None:
        self.bindings = Bindings(host, "slack", KEY_FIELDS, "slack_room_id", rest)
        self._host = host
        self._config = config
        self._apis_by_slug = apis
        self._run_inner_adapter = run_inner_adapter
        self._threads_by_room_id: dict[str, Thread] = {}
        self._accepted_ids = RecentIds(MAX_RECENT_MESSAGE_IDS)
        self._messages = Tasks()
        self._background_tasks = Tasks()

    def accept_event(self, slug: str, payload: Mapping[str, Any], is_retry: bool) -> bool:
        if len(self._messages) >= MAX_OPEN_MESSAGES:
            return False
        if message := parse_trigger(payload):
            # Do not use the event id: one message can produce two events, and another when edited.
            deduplication_key = f"{slug} {message.channel} {message.ts}"
            if self._accepted_ids.add(deduplication_key):
                self._messages.spawn(
                    self._process_message(
                        self._apis_by_slug[slug], message, deduplication_key, is_retry
                    )
                )
        return True

    async def on_room_message(self, agent_input: AgentInput) -> None:
        """Run a turn started by a room message. In a bound room, it can post to the thread."""
        thread = await self._find_thread(agent_input.room_id)
        if thread is None:
            return await self._run_inner_adapter(agent_input)
        turn = SlackTurn(thread, None, self._config, self._background_tasks)
        try:
            await turn.run(agent_input, self._run_inner_adapter)
        except (ProviderUnavailableError, RoomExecutionStoppedError):
            raise  # Do not report these errors to Slack: the runtime retries the turn.
        except Exception as error:
            if turn.find_participant(agent_input.tools.scope.addressee_id or ""):
                await report_failure(thread, error)
            raise

    def release_thread(self, room_id: str) -> None:
        self._threads_by_room_id.pop(room_id, None)

    async def wait_idle(self) -> None:
        while self._messages or self._background_tasks:
            await self._messages.wait()
            await self._background_tasks.wait()

    async def close(self) -> None:
        await self.bindings.close()
        for tasks in (self._messages, self._background_tasks):
            await tasks.wait(SHUTDOWN_GRACE_SECONDS)
            await tasks.cancel()

    async def _process_message(
        self, api: SlackApi, message: SlackMessage, deduplication_key: str, is_retry: bool
    ) -> None:
        thread_key = SlackSessionState(
            api.app.slug, message.channel, message.thread_ts or message.ts
        )
        try:
            if not ((is_retry or message.edited) and await _has_reply(api, thread_key, message)):
                await self._submit_turn(api, thread_key, message)
        except Exception as error:
            await report_failure(Thread(api, thread_key), error)
            self._accepted_ids.discard(deduplication_key)
            raise

    async def _submit_turn(
        self, api: SlackApi, thread_key: SlackSessionState, slack_message: SlackMessage
    ) -> None:
        room_title = texts.slack_title(
            text=slack_message.plain_text.removeprefix(f"<@{api.bot_user_id}>")
        )
        binding, is_new = await self.bindings.bind_room(
            thread_key, room_title, {"slack_user_id": slack_message.user}
        )
        thread = self._threads_by_room_id.setdefault(binding.room_id, Thread(api, thread_key))
        thread.user_ids.add(slack_message.user or "")
        if self._config.mirror_slack_context:
            self._background_tasks.spawn(
                self._mirror_message(binding.room_id, thread, slack_message)
            )
        message = slack_message.to_room_message(api.bot_user_id, self._host.profile.id)
        if thread.scope is None or not thread.scope.run_interceptors(message):
            turn = SlackTurn(thread, slack_message, self._config, self._background_tasks)
            handler = partial(turn.run, adapter=self._run_inner_adapter)
            await self._host.submit(binding.room_id, message, handler, is_new_room=is_new)

    async def _find_thread(self, room_id: str) -> Thread | None:
        if room_id not in self._threads_by_room_id and (
            binding := await self.bindings.get_for_room(room_id)
        ):
            thread_key = SlackSessionState(*(binding.state[field] for field in KEY_FIELDS))
            if api := self._apis_by_slug.get(thread_key.app_slug):
                thread = self._threads_by_room_id.setdefault(room_id, Thread(api, thread_key))
                thread.user_ids.add(binding.state.get("slack_user_id", ""))
        return self._threads_by_room_id.get(room_id)

    async def _mirror_message(
        self, room_id: str, thread: Thread, slack_message: SlackMessage
    ) -> None:
        async with thread.mirror_lock:  # Keep thoughts in order while `fetch_names` is awaited.
            user_names, channel_names = await asyncio.gather(
                thread.api.fetch_names("user", slack_message.user or ""),
                thread.api.fetch_names("channel", slack_message.channel),
            )
            name = user_names.get("real_name") or user_names.get("name") or slack_message.user
            channel_label = f"#{channel_names.get('name') or slack_message.channel}"
            if slack_message.channel_type == "im":
                channel_label = texts.SLACK_DIRECT_MESSAGE
            metadata = {
                **dict(zip(KEY_FIELDS, thread.key, strict=True)),
                "slack_user_id": slack_message.user,
                "slack_mirror": True,
                "slack_channel_label": channel_label,
                "slack_user_handle": user_names.get("name"),
                "slack_user_name": name,
                "slack_ts": slack_message.ts,
            }
            text = redact(
                texts.slack_mirror(user=name, channel=channel_label, text=slack_message.plain_text)
            )
            outbox = self._host.get_room(room_id).outbox
            outbox.queue_event("thought", truncate_middle(text, MAX_EVENT_CHARACTERS), metadata)


async def _has_reply(api: SlackApi, thread_key: SlackSessionState, message: SlackMessage) -> bool:
    """Return whether a previous process replied to `message`."""
    replies = await api.fetch_replies(thread_key, message.ts)
    return any(row.user == api.bot_user_id and row.is_reply_to(message.ts) for row in replies)
