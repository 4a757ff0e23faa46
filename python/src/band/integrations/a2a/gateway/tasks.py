"""The gateway's tasks and their event subscriptions."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from uuid import uuid4

from band.errors import require_extra
from band.platform.rest import Json
from band.protocol.held_secrets import remove_held_secrets

with require_extra("a2a-gateway"):
    from a2a import types as a2a
    from a2a.utils.errors import InternalError, TaskNotFoundError

MAX_RUNNING_TASKS = 1000
MAX_FINISHED_TASKS = 10_000
MAX_FINISHED_BYTES = 64 * 1024 * 1024

Event = a2a.Task | a2a.TaskStatusUpdateEvent | a2a.TaskArtifactUpdateEvent
Owner = tuple[str, str]
"""A caller's name and a peer's id. A task is visible only to that caller, at that peer's path."""


def _create_part(text: str) -> a2a.Part:
    """Create a text part with registered secrets redacted. Use this for all client-bound text."""
    return a2a.Part(text=remove_held_secrets(text))


class PendingA2ATask:
    """A task for one peer request. Its initial state is `working`."""

    def __init__(self, owner: Owner, request: a2a.Message) -> None:
        self.owner = owner
        self.task = a2a.Task(id=str(uuid4()), context_id=request.context_id or str(uuid4()))
        self.task.history.append(request)
        self.task.history[0].task_id = self.task.id
        self.task.history[0].context_id = self.task.context_id
        self.worker_task: asyncio.Task[None] | None = None
        self.terminal_event = asyncio.Event()
        self._subscriber_queues: list[asyncio.Queue[Event | None]] = []
        self.set_status(a2a.TaskState.TASK_STATE_WORKING)

    @property
    def response_text(self) -> str:
        return "".join(part.text for artifact in self.task.artifacts for part in artifact.parts)

    def set_status(
        self, state: a2a.TaskState, text: str = "", metadata: Json | None = None
    ) -> None:
        """Set the status. Every state except `working` is terminal."""
        if self.terminal_event.is_set():
            return
        task_identifiers = {"task_id": self.task.id, "context_id": self.task.context_id}
        status_update = a2a.TaskStatusUpdateEvent(
            status=a2a.TaskStatus(state=state), **task_identifiers
        )
        status_update.status.timestamp.GetCurrentTime()
        if text:
            parts, role = [_create_part(text)], a2a.Role.ROLE_AGENT
            message = a2a.Message(
                message_id=str(uuid4()), role=role, parts=parts, **task_identifiers
            )
            status_update.status.message.CopyFrom(message)
        if metadata:
            status_update.metadata.update(metadata)
            self.task.metadata.update(metadata)
        self.task.status.CopyFrom(status_update.status)
        self._publish_event(status_update)
        if state != a2a.TaskState.TASK_STATE_WORKING:
            self.terminal_event.set()
            self._publish_event(None)

    def append_response(self, text: str, *, is_last: bool) -> None:
        """Append `text` as a chunk of the task's single artifact."""
        should_append = bool(self.task.artifacts)
        part = _create_part(f"\n\n{text}" if should_append else text)
        artifact = (
            self.task.artifacts[0]
            if should_append
            else self.task.artifacts.add(artifact_id="answer")
        )
        artifact.parts.append(part)
        self._publish_event(
            a2a.TaskArtifactUpdateEvent(
                task_id=self.task.id,
                context_id=self.task.context_id,
                artifact=a2a.Artifact(artifact_id=artifact.artifact_id, parts=[part]),
                append=should_append,
                last_chunk=is_last,
            )
        )

    def create_snapshot(self) -> a2a.Task:
        snapshot = a2a.Task()
        snapshot.CopyFrom(self.task)
        return snapshot

    async def subscribe(self) -> AsyncIterator[Event]:
        """Yield a snapshot of the task, then each update until a terminal state."""
        event_queue: asyncio.Queue[Event | None] = asyncio.Queue()
        self._subscriber_queues.append(event_queue)
        if self.terminal_event.is_set():
            event_queue.put_nowait(None)
        try:
            yield self.create_snapshot()
            while (event := await event_queue.get()) is not None:
                yield event
        finally:
            self._subscriber_queues.remove(event_queue)

    def _publish_event(self, event: Event | None) -> None:
        for event_queue in self._subscriber_queues:
            event_queue.put_nowait(event)


class TaskTable:
    """Stores running tasks and the most recently finished tasks."""

    def __init__(self) -> None:
        self._tasks_by_id: dict[str, PendingA2ATask] = {}
        self._finished_task_sizes: deque[tuple[str, int]] = deque()
        self._finished_bytes = 0

    def add(self, pending_task: PendingA2ATask) -> None:
        if len(self._tasks_by_id) - len(self._finished_task_sizes) >= MAX_RUNNING_TASKS:
            raise InternalError(
                f"Running task limit ({MAX_RUNNING_TASKS}) reached. Retry after a task finishes."
            )
        self._tasks_by_id[pending_task.task.id] = pending_task

    def get(self, owner: Owner, id: str) -> PendingA2ATask:
        if id not in self._tasks_by_id or self._tasks_by_id[id].owner != owner:
            raise TaskNotFoundError
        return self._tasks_by_id[id]

    def mark_finished(self, pending_task: PendingA2ATask) -> None:
        size_bytes = pending_task.task.ByteSize()
        self._finished_task_sizes.append((pending_task.task.id, size_bytes))
        self._finished_bytes += size_bytes
        while (
            len(self._finished_task_sizes) > MAX_FINISHED_TASKS
            or self._finished_bytes > MAX_FINISHED_BYTES
        ):
            id, size_bytes = self._finished_task_sizes.popleft()
            self._finished_bytes -= size_bytes
            del self._tasks_by_id[id]
