"""Runs one room's turns, one at a time."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from band.concurrency import Tasks
from band.core.simple_adapter import SimpleAdapter
from band.errors import AuthenticationError, BandApiError, BandError, RoomExecutionStoppedError
from band.generated.platform import Message
from band.protocol.delivery import Step
from band.protocol.queue import MAX_WAITING_MESSAGES, Job
from band.runtime.context import AgentContext
from band.runtime.deliver import Delivery, Handler, TurnInterruptedError
from band.runtime.room_state import RoomState

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _LocalTurn:
    message: Message
    handler: Handler
    outcome: asyncio.Future[object]


class RoomWorker:
    """Has a task only while it has work, so an idle room costs next to nothing."""

    def __init__(
        self, context: AgentContext, room_id: str, on_fatal: Callable[[str, BandError], None]
    ) -> None:
        self.room = RoomState(context, room_id)
        self._on_fatal = on_fatal
        self._tasks = Tasks()
        self._local_turns: deque[_LocalTurn] = deque()
        self._delivery: Delivery | None = None
        self._idle_timer: asyncio.TimerHandle | None = None
        self._is_online = False
        self._is_working = False
        self._is_closing = False
        self._should_release = False

    @property
    def queue_depth(self) -> int:
        return len(self.room.inbox.queue) + len(self._local_turns)

    @property
    def has_turn(self) -> bool:
        return self._delivery is not None

    def set_online(self, is_online: bool) -> None:
        """No turn starts while the channel is down: we could not know if we had been replaced."""
        self._is_online = is_online
        self.room.inbox.invalidate()
        self.room.claims.is_known_running = False
        if is_online:
            self.room.claims.nudge()

    def receive(self, message: Message) -> None:
        self.room.inbox.receive(message)
        self.room.claims.nudge()
        self._wake()

    async def catch_up(self, *, even_if_current: bool = False) -> None:
        """Read the inbox, also during a turn: it may be waiting for an answer that is there."""
        inbox = self.room.inbox
        if self._is_online and not self._is_closing:
            await self._read(lambda: even_if_current or inbox.is_stale)
        if self.queue_depth:
            self._wake()

    def control(self, mode: str) -> None:
        context, room_id = self.room.context, self.room.client.id
        if mode == "play":
            self.room.claims.nudge()
            context.background.spawn(self.catch_up(even_if_current=True))
            return
        if mode == "stop":
            self.room.claims.is_known_running = False
        if self._delivery:
            interrupted = TurnInterruptedError("A person interrupted the turn.")
            self._delivery.abort_turn(
                RoomExecutionStoppedError(room_id) if mode == "stop" else interrupted
            )
        if isinstance(context.adapter, SimpleAdapter) and self.room.session.has_begun:
            context.background.spawn(context.adapter.on_interrupt(room_id, mode))

    async def submit(self, message: Message, handler: Handler, *, is_new_room: bool) -> object:
        """Run a local turn after those before it. Cancelling the call interrupts the turn."""
        if self._is_closing:
            raise BandError("The agent has left this room, or is stopping.")
        if len(self._local_turns) >= MAX_WAITING_MESSAGES:
            raise BandError(f"This room already has {MAX_WAITING_MESSAGES} requests waiting.")
        turn = _LocalTurn(message, handler, asyncio.get_running_loop().create_future())
        self._local_turns.append(turn)
        if is_new_room and not self._is_working and not self.room.session.has_begun:
            self.room.session.start_empty()
            self._is_working = True
            self._tasks.spawn(self._work(in_new_room=True))
        self._wake()
        return await turn.outcome

    async def wait_until_idle(self) -> None:
        """Returns when nothing is left to run, post or acknowledge."""
        await self._tasks.wait()
        await self._flush()

    async def finish(self, timeout: float) -> None:
        """Start no more turns, and give the running one `timeout` seconds."""
        self._is_closing = True
        if self._delivery and timeout:
            await self._tasks.wait(timeout)

    async def close(self, flush_seconds: float, *, is_ours: bool) -> bool:
        """Cancel any turn, and let what is in flight land. False if a turn was cancelled.

        If the room `is_ours` no longer, a cancelled turn is left exactly as it stands.
        """
        self._is_closing = True
        if self._idle_timer:
            self._idle_timer.cancel()
        cut_short, outbox = self._delivery, self.room.client.outbox
        if not is_ours:
            await asyncio.gather(outbox.abort(), self._tasks.cancel())
        await self._tasks.cancel()
        with suppress(TimeoutError):
            async with asyncio.timeout(flush_seconds):
                if cut_short and is_ours:
                    await cut_short.pause_for_shutdown()
                await self._flush()
        await asyncio.gather(outbox.abort(), self.room.claims.abort())
        while self._local_turns:
            _fail(self._local_turns.popleft())
        return cut_short is None

    async def _flush(self) -> None:
        await self.room.client.outbox.events.tasks.wait()
        await self.room.claims.acknowledgements.wait()

    def _wake(self) -> None:
        if self._is_online and not self._is_working and not self._is_closing:
            self._is_working = True
            self._tasks.spawn(self._work())

    async def _work(self, *, in_new_room: bool = False) -> None:
        if self._idle_timer:
            self._idle_timer.cancel()
        try:
            if in_new_room:  # Nothing can be ahead of this turn, so it need not wait for the join.
                await self._run_local(self._local_turns.popleft())
            if self._should_release:
                self._should_release = False
                await self._release()
            while self._is_online and not self._is_closing and await self._run_next():
                pass
        except AuthenticationError as error:
            self._on_fatal(self.room.client.id, error)
        finally:
            self._is_working = False

    async def _run_next(self) -> bool:
        inbox = self.room.inbox
        await self._read(lambda: inbox.is_behind)
        if inbox.is_stale or not self._is_online or self._is_closing:
            return True
        is_resuming = any(job.step is not Step.RUN for job in inbox.queue)
        if self._local_turns and not is_resuming:
            await self._run_local(self._local_turns.popleft())
        elif job := inbox.queue.pop():
            await self._deliver(Delivery(self.room, job))
        else:
            self._start_idle_timer()
            return False
        return True

    async def _run_local(self, turn: _LocalTurn) -> None:
        if turn.outcome.cancelled():
            return
        delivery = Delivery(self.room, Job(turn.message), turn.handler)
        turn.outcome.add_done_callback(
            lambda _: delivery.abort_turn(TurnInterruptedError("Cancelled."))
        )
        try:
            await self._deliver(delivery)
            if not delivery.error and not turn.outcome.done():
                turn.outcome.set_result(delivery.result)
        finally:
            _fail(turn, delivery.error)

    async def _deliver(self, delivery: Delivery) -> None:
        self._delivery = delivery
        try:
            await delivery.run()
        finally:
            self._delivery = None

    async def _read(self, is_needed: Callable[[], bool]) -> None:
        try:
            await self.room.inbox.catch_up(is_needed)
        except BandApiError as error:
            if error.status_code == 404:
                self._on_fatal(self.room.client.id, error)
            else:
                logger.warning(
                    "The inbox of room %s cannot be read: %s", self.room.client.id, error
                )

    def _start_idle_timer(self) -> None:
        def expire() -> None:
            self._should_release = True
            self._wake()

        if self.room.session.holds_memory:
            seconds = self.room.context.config.idle_release_seconds
            self._idle_timer = asyncio.get_running_loop().call_later(seconds, expire)

    async def _release(self) -> None:
        try:
            await self.room.session.release()
        except Exception:
            logger.exception("Releasing idle room %s failed", self.room.client.id)


def _fail(turn: _LocalTurn, error: Exception | None = None) -> None:
    if not turn.outcome.done():
        turn.outcome.set_exception(error or BandError("The agent left the room, or stopped."))
