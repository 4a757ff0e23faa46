"""A room's incoming messages, from pushes and from the platform's inbox."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager
from datetime import datetime

from band.generated.platform import Message
from band.platform.rest import PAGE_SIZE
from band.platform.room import RoomClient
from band.protocol.delivery import Attempts, Step, choose_step, get_latest_claim_time
from band.protocol.exchange import ExchangeBudget
from band.protocol.messages import MIN_TIME, is_addressed_to
from band.protocol.queue import Job, RoomQueue
from band.runtime.context import AgentContext
from band.tools.scope import Interceptor


class Inbox:
    """Nothing is handed out until the inbox has been read since the room's channel was joined."""

    def __init__(self, context: AgentContext, room: RoomClient, budget: ExchangeBudget) -> None:
        self._context = context
        self._room = room
        self._budget = budget
        self._reading = asyncio.Lock()
        self._interceptors: list[Interceptor] = []
        self.queue = RoomQueue()
        self.is_stale = True

    @property
    def is_behind(self) -> bool:
        return self.is_stale or (not self.queue and self.queue.overflow_time is not None)

    @property
    def is_awaited(self) -> bool:
        """Whether a turn is waiting for something to arrive."""
        return bool(self._interceptors)

    def invalidate(self) -> None:
        """Pushes may have been missed, or another process may have been at work."""
        self.is_stale = True
        self.queue.clear()

    def receive(self, message: Message) -> None:
        """A push. Only text that mentions the agent can start a turn."""
        if is_addressed_to(message, self._room.agent_id):
            self._offer(message, was_pushed=True)
        elif message.message_type != "text" and message.sender_id != self._room.agent_id:
            self._is_intercepted(message)

    @contextmanager
    def intercept(self, interceptor: Interceptor) -> Iterator[None]:
        self._interceptors.append(interceptor)
        try:
            yield
        finally:
            self._interceptors.remove(interceptor)

    async def catch_up(self, is_needed: Callable[[], bool] = lambda: True) -> None:
        """Read the platform's inbox, after any read in progress, if that `is_needed` by then."""
        async with self._reading:
            if is_needed():
                self.is_stale = False
                try:
                    await self._read()
                except asyncio.CancelledError:
                    self.is_stale = True
                    raise

    async def _read(self) -> None:
        claimed, latest = await self._read_pages()
        wait = self._context.resume_after - asyncio.get_running_loop().time()
        if wait > 0 and any(attempts.is_open for _, attempts in claimed):
            await asyncio.sleep(wait)
            self.queue.clear()
            claimed, latest = await self._read_pages()
        if claimed:
            latest = max(latest, await self._latest_claim_among_processed())
        for message, attempts in claimed:
            if attempts.is_terminal:  # A stray claim reopened it, perhaps after we were done.
                self.queue.reopen(message.id)
            self._offer(message, step=choose_step(attempts, latest), attempts=attempts)

    async def _read_pages(self) -> tuple[list[tuple[Message, Attempts]], datetime]:
        """Queue what is new. Returns what an earlier attempt left behind, and the latest claim."""
        claimed, latest = {}, MIN_TIME
        self.queue.overflow_time = None
        async for message in self._unprocessed():
            attempts = Attempts.from_message(message, self._room.agent_id)
            latest = max(latest, attempts.last_claim)
            if attempts.count == 0:
                self._offer(message)
            elif self._needs_attention(message, attempts):
                claimed[message.id] = message, attempts
        return list(claimed.values()), latest

    async def _unprocessed(self, status: str | None = None) -> AsyncIterator[Message]:
        async for _, rows in self._room.rest.iter_pages(
            f"{self._room.path}/messages", status=status
        ):
            messages = [Message.model_validate(row) for row in rows]
            for message in messages:
                yield message
            # A flood stays on the platform, unless a turn is waiting for something in it.
            is_flood = status is None and messages and self.queue.is_overflow(messages[-1])
            if is_flood and not self.is_awaited:
                for state in ("processing", "failed"):  # An unfinished turn may lie behind it.
                    async for message in self._unprocessed(state):
                        yield message
                return

    def _needs_attention(self, message: Message, attempts: Attempts) -> bool:
        return attempts.is_open if attempts.is_terminal else not self.queue.is_tracked(message.id)

    async def _latest_claim_among_processed(self) -> datetime:
        page = await self._room.rest.get(
            f"{self._room.path}/messages", status="processed", sort_order="desc", limit=PAGE_SIZE
        )
        return get_latest_claim_time(map(Message.model_validate, page["data"]), self._room.agent_id)

    def _offer(
        self,
        message: Message,
        *,
        step: Step = Step.RUN,
        attempts: Attempts | None = None,
        was_pushed: bool = False,
    ) -> None:
        if self.queue.is_tracked(message.id) or (
            step is Step.RUN and self._is_intercepted(message)
        ):
            return
        depth = self._budget.record_arrival(message)
        self.queue.enqueue(Job(message, step, attempts or Attempts(), was_pushed, depth))

    def _is_intercepted(self, message: Message) -> bool:
        if self._context.watcher:
            self._context.watcher.on_message_received(self._room.id, message)
        return any(interceptor(message) for interceptor in tuple(self._interceptors))
