"""Adapter for a remote A2A agent. A room maps to a context, and a turn to a task step."""

import asyncio
import logging
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress
from typing import Unpack, cast

from band.converters.a2a import A2ASessionState
from band.core.features import FeatureKwargs
from band.core.room import Room
from band.core.room_adapter import Respond, RoomAdapter
from band.core.turn import Turn
from band.errors import MentionError, TurnError, require_extra
from band.generated import texts
from band.integrations.a2a import remote, results
from band.integrations.a2a.config import A2AAdapterConfig
from band.protocol.held_secrets import remove_held_secrets
from band.protocol.redaction import redact
from band.protocol.truncation import is_visible
from band.tools.chat import AgentFailure, build_failure_event

with require_extra("a2a"):
    from a2a import types as a2a
    from a2a.client import Client
    from a2a.utils.errors import A2AError, TaskNotFoundError

logger = logging.getLogger(__name__)

FIRST_POLL_SECONDS, MAX_POLL_SECONDS = 0.02, 2.0
_TERMINAL_STATE_NAMES = [a2a.TaskState.Name(task_state) for task_state in results.TERMINAL_STATES]


class A2AAdapter(RoomAdapter):
    """Forwards each message to a remote agent and posts the response."""

    SUPPORTED_CAPABILITIES = frozenset()

    _client: Client

    def __init__(self, config: A2AAdapterConfig, **features: Unpack[FeatureKwargs]) -> None:
        self.features = self._resolve_features(**features)  # Rejects `RoomAdapter` kwargs.
        super().__init__(**features)
        self.config = config
        self._contexts_by_room_id: dict[str, _Context] = {}

    @property
    def judges_turns(self) -> bool:
        return False

    @asynccontextmanager
    async def serve(self) -> AsyncIterator[None]:
        async with remote.connect(self.config) as self._client:
            yield

    @asynccontextmanager
    async def join(self, room: Room) -> AsyncIterator[Respond]:
        context = self._contexts_by_room_id[room.id] = _Context(self._client, room)
        try:
            yield context.respond
        finally:
            del self._contexts_by_room_id[room.id]

    async def on_interrupt(self, room_id: str, mode: str) -> None:
        if context := self._contexts_by_room_id.get(room_id):
            await context.cancel()


class _Context:
    """A room's A2A context, persisted across restarts in the latest event."""

    def __init__(self, client: Client, room: Room) -> None:
        self._client = client
        self._room = room
        self._last_thought = ""
        self._cancel_lock = asyncio.Lock()

    @property
    def _state(self) -> dict[str, str]:
        return self._room.recall("a2a_context_id") or {}

    @property
    def _saved_state(self) -> A2ASessionState:
        return A2ASessionState.from_metadata(self._state)

    async def respond(self, turn: Turn) -> None:
        async with self._cancel_lock:
            task = await self._fetch_unfinished_task(turn.message.id)
        if task and self._has_received(task, turn.message.id):
            await self._finalize_task(turn, await self._poll_task(turn, task))
            return
        if (
            task and task.status.state in results.TERMINAL_STATES
        ):  # The task terminated between turns.
            await self._finalize_task(turn, task, is_for_sender=False)
            task = None
        if task := await self._send_message(turn, task or a2a.Task()):
            await self._finalize_task(turn, await self._poll_task(turn, task))

    async def cancel(self) -> None:
        async with self._cancel_lock:
            saved_state = self._saved_state
            if saved_state.task_id and saved_state.task_state not in _TERMINAL_STATE_NAMES:
                try:
                    await self._client.cancel_task(a2a.CancelTaskRequest(id=saved_state.task_id))
                except A2AError as error:
                    logger.warning("Failed to cancel the remote A2A task: %s", redact(str(error)))
                self._room.remember(
                    texts.a2a_state(state="canceled"), a2a_context_id=saved_state.context_id
                )

    async def _fetch_unfinished_task(self, message_id: str) -> a2a.Task | None:
        """Return the open task, or the task that a previous attempt at `message_id` started."""
        saved_state = self._saved_state
        is_resumed = self._state.get("band_a2a_message_id") == message_id
        if not saved_state.task_id or (
            saved_state.task_state in _TERMINAL_STATE_NAMES and not is_resumed
        ):
            return None
        with remote.translate_remote_errors(is_idempotent=True), suppress(TaskNotFoundError):
            return await self._client.get_task(a2a.GetTaskRequest(id=saved_state.task_id))
        return None

    def _has_received(self, task: a2a.Task, message_id: str) -> bool:
        received_ids = [
            self._state.get("band_a2a_message_id"),
            *(history_message.message_id for history_message in task.history),
        ]
        return message_id in received_ids

    async def _send_message(self, turn: Turn, task: a2a.Task) -> a2a.Task | None:
        """Send the message and return its task, or None if the response is a bare message."""
        await turn.tools.scope.wait_until_ready()
        message = a2a.Message(
            message_id=turn.message.id,
            role=a2a.Role.ROLE_USER,
            parts=[a2a.Part(text=remove_held_secrets(turn.message.text))],
            context_id=self._saved_state.context_id,
            task_id=task.id,
        )
        # A new task's id is needed immediately, for cancellation and crash recovery.
        configuration = a2a.SendMessageConfiguration(return_immediately=not task.id)
        request = a2a.SendMessageRequest(message=message, configuration=configuration)
        event_stream = cast(AsyncGenerator[a2a.StreamResponse], self._client.send_message(request))
        has_started = False
        with remote.translate_remote_errors(is_idempotent=False):
            try:
                async with aclosing(event_stream):
                    async for event in event_stream:
                        if event.HasField("message"):
                            await self._forward_message(turn, event.message)
                            return None
                        results.apply_event(task, event)
                        if not has_started and results.is_running(task):
                            has_started = True
                            self._save_state(turn, task)
                        self._post_thought(turn, task)
                        # A task snapshot may still have the state from before this message.
                        if event.HasField("status_update") and not results.is_running(task):
                            break
            except A2AError as error:
                if not has_started:
                    raise
                logger.info("Task stream failed; falling back to polling: %s", redact(str(error)))
        return task

    async def _poll_task(self, turn: Turn, task: a2a.Task) -> a2a.Task:
        delay_seconds = FIRST_POLL_SECONDS
        while results.is_running(task):
            await asyncio.sleep(delay_seconds)
            delay_seconds = min(delay_seconds * 1.5, MAX_POLL_SECONDS)
            with remote.translate_remote_errors(is_idempotent=True):
                task = await self._client.get_task(a2a.GetTaskRequest(id=task.id))
            self._post_thought(turn, task)
        return task

    async def _forward_message(self, turn: Turn, response: a2a.Message) -> None:
        if response.context_id and response.context_id != self._saved_state.context_id:
            self._room.remember(texts.A2A_CONTEXT, a2a_context_id=response.context_id)
        text = results.format_parts(response.parts)
        await turn.close(text if is_visible(text) else texts.A2A_NO_TEXT)

    async def _finalize_task(
        self, turn: Turn, task: a2a.Task, *, is_for_sender: bool = True
    ) -> None:
        """Post the result, then save the state, so that a crash in between refetches the result."""
        state, status = task.status.state, results.get_status_text(task)
        name = _format_state_name(task)
        failure = AgentFailure(
            remote.PROVIDER, status or texts.a2a_ended(state=name), results.get_state_name(task)
        )
        has_failed = state in (a2a.TaskState.TASK_STATE_FAILED, a2a.TaskState.TASK_STATE_REJECTED)
        recipient_ids = [self._get_requester_id(turn, task)]
        if is_for_sender:
            recipient_ids.append(turn.message.sender_id)
        if state == a2a.TaskState.TASK_STATE_COMPLETED:
            await _send_reply(turn, results.get_result_text(task), recipient_ids)
        elif state == a2a.TaskState.TASK_STATE_INPUT_REQUIRED:
            await _send_reply(
                turn, status if is_visible(status) else texts.A2A_INPUT_REQUIRED, recipient_ids
            )
        elif not (has_failed and is_for_sender):
            turn.tools.scope.post_event("error", *build_failure_event(failure))
        self._save_state(turn, task, has_message=is_for_sender)
        if has_failed and is_for_sender:
            raise TurnError(failure.message, provider=failure.provider, code=failure.code)

    def _post_thought(self, turn: Turn, task: a2a.Task) -> None:
        thought_text = results.get_status_text(task) if results.is_running(task) else ""
        if is_visible(thought_text) and thought_text != self._last_thought:
            turn.tools.scope.post_event("thought", redact(thought_text))
        self._last_thought = thought_text

    def _get_requester_id(self, turn: Turn, task: a2a.Task) -> str:
        saved_requester_id = (
            self._state.get("band_a2a_requester_id") if task.id == self._saved_state.task_id else ""
        )
        return saved_requester_id or turn.message.sender_id

    def _save_state(self, turn: Turn, task: a2a.Task, *, has_message: bool = True) -> None:
        self._room.remember(
            texts.a2a_state(state=_format_state_name(task)),
            a2a_context_id=task.context_id,
            a2a_task_id=task.id,
            a2a_task_state=results.get_state_name(task),
            band_a2a_requester_id=self._get_requester_id(turn, task),
            band_a2a_message_id=turn.message.id if has_message else "",
        )


async def _send_reply(turn: Turn, text: str, recipient_ids: list[str]) -> None:
    """Reply to the `recipient_ids` in the room, else to the sender, else as a thought event."""
    try:
        await turn.reply(text, [id for id in recipient_ids if turn.tools.room.roster.get(id)])
    except MentionError:
        turn.tools.scope.post_event("thought", redact(text))


def _format_state_name(task: a2a.Task) -> str:
    return results.get_state_name(task).removeprefix("TASK_STATE_").lower().replace("_", "-")
