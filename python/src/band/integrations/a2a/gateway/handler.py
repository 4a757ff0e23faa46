"""A2A request handlers. The A2A SDK dispatches every protocol version and binding to them."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Coroutine
from dataclasses import dataclass
from typing import Any, NoReturn

from band.concurrency import Tasks
from band.errors import require_extra
from band.generated.limits import MAX_MESSAGE_BYTES
from band.generated.platform import Peer
from band.integrations.a2a.gateway.tasks import Event, Owner, PendingA2ATask, TaskTable
from band.protocol.messages import Kind
from band.protocol.truncation import is_visible

with require_extra("a2a-gateway"):
    from a2a import types as a2a
    from a2a.server.context import ServerCallContext
    from a2a.server.request_handlers.request_handler import RequestHandler, validate_request_params
    from a2a.utils import errors
    from a2a.utils.task import apply_history_length, validate_history_length

MAX_CONTEXT_ID_CHARACTERS = 256
MAX_TEXT_BYTES = MAX_MESSAGE_BYTES - len(Kind.QUESTION.add_marker(""))


@dataclass(frozen=True)
class Call:
    """The caller's identity and the peer in the request path."""

    caller: str
    peer: Peer
    card: Callable[[], a2a.AgentCard]

    @property
    def owner(self) -> Owner:
        return self.caller, self.peer.id


TaskExecutor = Callable[[Call, str, PendingA2ATask], Coroutine[Any, Any, None]]
"""Sends the text to the peer and completes the task."""


class GatewayHandler(RequestHandler):
    """Runs tasks in the background, so a disconnected caller can still fetch the result."""

    def __init__(self, execute_task: TaskExecutor) -> None:
        self._execute_task = execute_task
        self._task_table = TaskTable()
        self.worker_tasks = Tasks()

    @validate_request_params
    async def on_message_send(
        self, params: a2a.SendMessageRequest, context: ServerCallContext
    ) -> a2a.Task:
        pending_task = self._start_task(params, _get_call(context))
        if not params.configuration.return_immediately:
            await pending_task.terminal_event.wait()
        return apply_history_length(pending_task.create_snapshot(), params.configuration)

    @validate_request_params
    async def on_message_send_stream(
        self, params: a2a.SendMessageRequest, context: ServerCallContext
    ) -> AsyncGenerator[Event]:
        async for event in self._start_task(params, _get_call(context)).subscribe():
            yield event

    @validate_request_params
    async def on_get_task(self, params: a2a.GetTaskRequest, context: ServerCallContext) -> a2a.Task:
        validate_history_length(params)
        pending_task = self._task_table.get(_get_call(context).owner, params.id)
        return apply_history_length(pending_task.create_snapshot(), params)

    @validate_request_params
    async def on_cancel_task(
        self, params: a2a.CancelTaskRequest, context: ServerCallContext
    ) -> a2a.Task:
        pending_task = self._task_table.get(_get_call(context).owner, params.id)
        if pending_task.terminal_event.is_set() or not pending_task.worker_task:
            raise errors.TaskNotCancelableError
        pending_task.set_status(a2a.TaskState.TASK_STATE_CANCELED)
        pending_task.worker_task.cancel()
        # Wait for `worker_task` to exit, so that the A2A context accepts the next request.
        await asyncio.wait([pending_task.worker_task])
        return pending_task.create_snapshot()

    @validate_request_params
    async def on_subscribe_to_task(
        self, params: a2a.SubscribeToTaskRequest, context: ServerCallContext
    ) -> AsyncGenerator[Event]:
        pending_task = self._task_table.get(_get_call(context).owner, params.id)
        if pending_task.terminal_event.is_set():
            raise errors.UnsupportedOperationError(
                f"Task {params.id!r} is in a terminal state. Call GetTask instead."
            )
        async for event in pending_task.subscribe():
            yield event

    async def on_get_extended_agent_card(
        self, params: a2a.GetExtendedAgentCardRequest, context: ServerCallContext
    ) -> a2a.AgentCard:
        return _get_call(context).card()

    async def _reject_unsupported_method(
        self, params: object, context: ServerCallContext
    ) -> NoReturn:
        raise errors.MethodNotFoundError

    on_list_tasks = _reject_unsupported_method
    on_create_task_push_notification_config = _reject_unsupported_method
    on_get_task_push_notification_config = _reject_unsupported_method
    on_list_task_push_notification_configs = _reject_unsupported_method
    on_delete_task_push_notification_config = _reject_unsupported_method

    def _start_task(self, params: a2a.SendMessageRequest, call: Call) -> PendingA2ATask:
        validate_history_length(params.configuration)
        if params.configuration.HasField("task_push_notification_config"):
            raise errors.PushNotificationNotSupportedError
        if params.message.task_id:
            self._task_table.get(call.owner, params.message.task_id)
            raise errors.UnsupportedOperationError(
                "A task accepts only one message. Omit `taskId` and send the task's `contextId`."
            )
        text = _extract_text(params.message)
        pending_task = PendingA2ATask(call.owner, params.message)
        self._task_table.add(pending_task)
        pending_task.worker_task = self.worker_tasks.spawn(
            self._execute_task(call, text, pending_task)
        )
        pending_task.worker_task.add_done_callback(lambda _: self._finalize_task(pending_task))
        return pending_task

    def _finalize_task(self, pending_task: PendingA2ATask) -> None:
        if not pending_task.terminal_event.is_set():
            pending_task.set_status(a2a.TaskState.TASK_STATE_FAILED, "The gateway is stopping.")
        pending_task.worker_task = None
        self._task_table.mark_finished(pending_task)


def _get_call(context: ServerCallContext) -> Call:
    call: Call = context.state["call"]
    return call


def _extract_text(message: a2a.Message) -> str:
    if len(message.context_id) > MAX_CONTEXT_ID_CHARACTERS:
        raise errors.InvalidParamsError(
            f"`contextId` exceeds {MAX_CONTEXT_ID_CHARACTERS} characters, "
            f"got {len(message.context_id)}."
        )
    if not all(part.HasField("text") for part in message.parts):
        raise errors.ContentTypeNotSupportedError("`message.parts` must contain only text parts.")
    text = "\n".join(part.text for part in message.parts)
    if not is_visible(text):
        raise errors.InvalidParamsError("`message.parts` must contain non-blank text.")
    if len(text.encode()) > MAX_TEXT_BYTES:
        raise errors.InvalidParamsError(
            f"`message.parts` text exceeds {MAX_TEXT_BYTES} bytes, got {len(text.encode())}."
        )
    return text
