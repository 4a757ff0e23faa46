"""One attempt at a turn, as its tools see it."""

import asyncio
from collections import defaultdict
from collections.abc import Coroutine, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import Any

from band.concurrency import CANCEL_GRACE_SECONDS, wait_for_first
from band.errors import AskError, BandError, LimitError, RoomExecutionStoppedError, TurnError
from band.generated import texts
from band.generated.platform import Message, MessageReceipt, Participant
from band.platform.outbox import build_receipt
from band.platform.rest import Json
from band.protocol.mentions import is_same_text
from band.protocol.messages import Kind
from band.protocol.queue import Job
from band.runtime.asking import ask
from band.runtime.clock import TurnClock
from band.runtime.history import Post
from band.runtime.room_state import RoomState
from band.tools.scope import Interceptor, ToolScope


@dataclass
class Ledger:
    """What a turn has done, across all its attempts."""

    job: Job
    addressee_id: str
    posts: list[Post] = field(default_factory=list)
    reported: list[str] = field(default_factory=list)
    """The error events that earlier processes posted for it."""
    taken_ids: dict[str, None] = field(default_factory=dict)
    """Messages that reached the turn past the queue. They stay unclaimed until it ends."""
    has_replied: bool = False


class Attempt(ToolScope):
    """Holds back the handler's first act until the claim lands, and can cancel it for a reason."""

    def __init__(self, state: RoomState, ledger: Ledger) -> None:
        super().__init__(state.client)
        self.state = state
        self.ledger = ledger
        self.stored_state = state.session.remembered
        self.clock = TurnClock(state.context.config.max_cycle_seconds, self._time_out)
        self.asking: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._halted: asyncio.Future[BandError] = asyncio.get_running_loop().create_future()
        self._claim: asyncio.Future[None] | None = None
        self._held_events: list[tuple[str, str, Json | None]] = []
        self._earlier_posts: list[Post] = []
        self._interceptors: list[Interceptor] = []
        self._tool_calls = 0
        self._is_over = False

    def wait_for(self, claim: asyncio.Future[None]) -> None:
        self._claim = claim
        claim.add_done_callback(self._release_events)

    def begin(self) -> None:
        """The handler is about to start. What earlier attempts sent will not be sent again."""
        self.addressee_id = self.ledger.addressee_id
        self._earlier_posts = list(self.ledger.posts)
        self.already_sent = [post.content for post in self._earlier_posts]

    async def supervise[Result](self, work: Coroutine[Any, Any, Result]) -> Result:
        """Run `work` until it ends or `abort_turn` is called, and then raise the reason."""
        task = asyncio.create_task(work)
        try:
            await wait_for_first(task, self._halted, return_exceptions=True)
        except asyncio.CancelledError:
            self.abort_turn(TurnError(texts.TURN_CANCELLED))
            raise
        finally:
            self._is_over = True
            if task.cancel():
                await asyncio.wait([task], timeout=CANCEL_GRACE_SECONDS)
        if self._halted.done():
            if task.done() and not task.cancelled():
                task.exception()  # Whatever a cancelled handler raises on its way out is noise.
            raise self._halted.result()
        if task.cancelled():
            raise TurnError(texts.turn_crashed(error="CancelledError"))
        return task.result()

    def abort_turn(self, reason: BandError) -> None:
        if not self._halted.done() and not self._is_over:
            self._halted.set_result(reason)

    async def wait_until_ready(self) -> None:
        if self._claim is not None:
            await asyncio.wait([self._claim])
        if self._halted.done():
            raise TurnError(texts.TURN_CANCELLED)

    def count_call(self) -> None:
        self._tool_calls += 1
        if self._tool_calls > (limit := self.state.context.config.max_tool_calls):
            error = LimitError(texts.too_many_tool_calls(limit=limit), code="limit")
            self.abort_turn(error)  # A framework may catch what its tools raise.
            raise error

    def pause_timeout(self) -> AbstractContextManager[None]:
        return self.clock.paused()

    @contextmanager
    def intercept(self, interceptor: Interceptor) -> Iterator[None]:
        if self._is_over:
            raise AskError(texts.ASK_OUTSIDE_TURN)

        def take_if_wanted(message: Message) -> bool:
            is_wanted = interceptor(message)
            if is_wanted and message.message_type == "text":
                self.take(message)
            return is_wanted

        self._interceptors.append(interceptor)
        try:
            with self.state.inbox.intercept(take_if_wanted):
                yield
        finally:
            self._interceptors.remove(interceptor)

    def run_interceptors(self, message: Message) -> bool:
        return any(interceptor(message) for interceptor in tuple(self._interceptors))

    def take(self, message: Message) -> None:
        """Make a message part of this turn, so that it starts none of its own."""
        self.ledger.taken_ids[message.id] = None
        self.state.inbox.queue.mark_consumed(message.id)

    def post_event(self, kind: str, content: str, metadata: Json | None = None) -> None:
        if self._claim is not None:
            self._held_events.append((kind, content, metadata))
        else:
            super().post_event(kind, content, metadata)

    async def send(
        self, content: str, recipients: Sequence[Participant], attachment_ids: Sequence[str] = ()
    ) -> MessageReceipt:
        # Noted first, because the peer's answer can arrive ahead of our receipt.
        if any(who.type != "User" for who in recipients):
            self.state.budget.record_send(self.ledger.job.depth)
        _, receipt = await self.post(Kind.PLAIN, content, recipients, attachment_ids)
        self.ledger.has_replied = True
        return receipt

    async def post(
        self,
        kind: Kind,
        text: str,
        recipients: Sequence[Participant],
        attachment_ids: Sequence[str] = (),
    ) -> tuple[Post, MessageReceipt]:
        """Send a message, unless an earlier attempt at this turn did."""
        await self.wait_until_ready()
        content, ids = kind.add_marker(text), frozenset(who.id for who in recipients)
        if earlier := self._take_earlier_post(kind, content, ids):
            return earlier, build_receipt(earlier.id, recipients)
        page = self.room.log.last_page_cursor

        def record(receipt: MessageReceipt) -> None:
            self.ledger.posts.append(Post(receipt.id, content, ids, page))
            if kind is Kind.PLAIN:
                self.state.session.note_send(self.ledger.addressee_id, list(ids))

        try:
            receipt = await self.room.outbox.send(content, recipients, attachment_ids, record)
        except RoomExecutionStoppedError as stopped:
            self.abort_turn(stopped)  # A handler may catch what its tools raise.
            raise
        return Post(receipt.id, content, ids, page), receipt

    async def ask(self, peer: Participant, question: str, timeout: float | None) -> str:
        return await ask(self, peer, question, timeout)

    def _take_earlier_post(self, kind: Kind, content: str, ids: frozenset[str]) -> Post | None:
        people = self.room.roster.participants
        equal = [
            post for post in self._earlier_posts if is_same_text(post.content, content, people)
        ]
        same_recipients = [post for post in equal if post.recipient_ids == ids]
        matches = same_recipients or (equal if kind is Kind.PLAIN else [])
        if not matches:
            return None
        self._earlier_posts.remove(matches[0])
        return matches[0]

    def _release_events(self, claim: asyncio.Future[None]) -> None:
        error = TurnError(texts.TURN_CANCELLED) if claim.cancelled() else claim.exception()
        if error:
            self.abort_turn(error if isinstance(error, BandError) else TurnError(texts.TURN_FAILED))
            return
        self._claim = None
        for event in self._held_events:
            super().post_event(*event)

    def _time_out(self) -> None:
        seconds = f"{self.state.context.config.max_cycle_seconds:g}"
        self.abort_turn(LimitError(texts.turn_timed_out(seconds=seconds), code="timeout"))
