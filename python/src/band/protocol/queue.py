"""A bounded queue of a room's pending messages, deduplicated by id and ordered oldest first."""

from bisect import insort
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime

from band.generated.platform import Message
from band.protocol.delivery import Attempts, Step
from band.protocol.messages import get_sent_time

MAX_WAITING_MESSAGES = 200
MAX_WAITING_CHARACTERS = 2_000_000
# A duplicate of an evicted message id is detected by the attempt number in the claim response.
MAX_FINISHED_IDS = 32


class RecentIds:
    """A bounded set that evicts its oldest id above `max_size`."""

    def __init__(self, max_size: int) -> None:
        self._max_size = max_size
        self._ids: dict[str, None] = {}

    def __contains__(self, id: object) -> bool:
        return id in self._ids

    def add(self, id: str) -> bool:
        """Add `id`. Return False if it was already present."""
        if id in self._ids:
            return False
        self._ids[id] = None
        if len(self._ids) > self._max_size:
            del self._ids[next(iter(self._ids))]
        return True

    def discard(self, id: str) -> None:
        self._ids.pop(id, None)


@dataclass(frozen=True, slots=True)
class Job:
    message: Message
    step: Step = Step.RUN
    attempts: Attempts = field(default_factory=Attempts)
    was_pushed: bool = False
    depth: int = 0

    def get_sort_key(self) -> tuple[bool, datetime]:
        # Sort resumed jobs first: claiming a newer message would make them appear finished.
        return self.step is Step.RUN, get_sent_time(self.message)


class RoomQueue:
    """Tracks each message from arrival to acknowledgement, and the recently finished ids."""

    def __init__(self) -> None:
        self._pending_jobs: list[Job] = []
        self._character_count = 0
        self._unfinished_ids: set[str] = set()
        self._finished_ids = RecentIds(MAX_FINISHED_IDS)
        self.overflow_time: datetime | None = None
        """Messages sent at or after this time remain in the inbox until the queue drains."""

    def __len__(self) -> int:
        return len(self._pending_jobs)

    def __iter__(self) -> Iterator[Job]:
        return iter(self._pending_jobs)

    def is_tracked(self, id: str) -> bool:
        return id in self._unfinished_ids or id in self._finished_ids

    def enqueue(self, job: Job) -> None:
        if self.is_tracked(job.message.id) or (
            job.step is Step.RUN and self.is_overflow(job.message)
        ):
            return
        insort(self._pending_jobs, job, key=Job.get_sort_key)
        self._character_count += len(job.message.content)
        self._unfinished_ids.add(job.message.id)
        while len(self) > MAX_WAITING_MESSAGES or self._character_count > MAX_WAITING_CHARACTERS:
            newest_message = self._remove_job(-1).message
            self.untrack(newest_message.id)
            self.overflow_time = get_sent_time(newest_message)

    def is_overflow(self, message: Message) -> bool:
        """Whether `message` is at or after the overflow time. Queuing it would break the order."""
        return self.overflow_time is not None and get_sent_time(message) >= self.overflow_time

    def pop(self) -> Job | None:
        return self._remove_job(0) if self._pending_jobs else None

    def mark_consumed(self, id: str) -> None:
        """Mark `id` as handled outside the queue, whether or not it has arrived yet."""
        self._unfinished_ids.add(id)
        for index, job in enumerate(self._pending_jobs):
            if job.message.id == id:
                self._remove_job(index)
                return

    def mark_finished(self, id: str) -> None:
        self._unfinished_ids.discard(id)
        self._finished_ids.add(id)

    def reopen(self, id: str) -> None:
        """Allow a finished message to be enqueued again."""
        self._finished_ids.discard(id)

    def untrack(self, id: str) -> None:
        """Stop tracking an unfinished message, so that it can be enqueued again."""
        self._unfinished_ids.discard(id)

    def clear(self) -> None:
        """Drop the pending jobs before a resync: another process may have handled them."""
        while job := self.pop():
            self.untrack(job.message.id)
        self.overflow_time = None

    def _remove_job(self, index: int) -> Job:
        job = self._pending_jobs.pop(index)
        self._character_count -= len(job.message.content)
        return job
