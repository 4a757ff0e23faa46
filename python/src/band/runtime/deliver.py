"""Taking one message from the queue to `processed` or `failed`."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace

from band.core.types import AgentInput
from band.errors import (
    AuthenticationError,
    BandApiError,
    BandError,
    LimitError,
    ProviderUnavailableError,
    RoomExecutionStoppedError,
    TurnError,
)
from band.generated import texts
from band.generated.limits import ATTEMPT_INTERRUPTED, ATTEMPT_PAUSED
from band.platform.event import MessageEvent
from band.protocol.backoff import generate_backoff_delays
from band.protocol.delivery import CRASHES_BEFORE_ISOLATION, Step
from band.protocol.messages import Kind, parse_kind
from band.protocol.queue import Job
from band.runtime.attempt import Attempt, Ledger
from band.runtime.conclusion import Conclusion
from band.runtime.history import Past, follows_from_us
from band.runtime.room_state import RoomState
from band.runtime.working import show_working
from band.tools.agent_tools import AgentTools
from band.tracing import start_span

logger = logging.getLogger(__name__)

Handler = Callable[[AgentInput], Awaitable[object]]


class TurnInterruptedError(BandError):
    """A person interrupted the turn."""


class _NotOursError(BandError):
    """The platform refused the claim, or remembers attempts that we did not know of."""


class Delivery:
    """A message's turn, tried again after a stop or a provider's outage until it ends.

    With a `handler` it is a local turn: its message is in no inbox, so nothing is claimed.
    Unless it `is_patient`, a stop or an outage is raised instead, with the message left open.
    """

    def __init__(
        self, room: RoomState, job: Job, handler: Handler | None = None, *, is_patient: bool = True
    ) -> None:
        self._is_patient = is_patient
        self._room = room
        self._job = job
        self._handler = handler
        self._ledger = Ledger(job, job.message.sender_id)
        self._conclusion = Conclusion(room, self._ledger, is_local=handler is not None)
        self._attempt: Attempt | None = None
        self._claim: asyncio.Task[None] | None = None
        self._attempt_number = 1 if job.step is Step.RUN else None
        self._must_count_crash = job.step is Step.RESUME and job.attempts.is_open
        self._past: Past | None = None
        self._has_started = False
        self.result: object = None
        self.error: Exception | None = None

    def abort_turn(self, reason: BandError) -> None:
        if self._attempt:
            self._attempt.abort_turn(reason)

    async def run(self) -> None:
        if self._job.step is Step.ACKNOWLEDGE:
            await self._conclusion.acknowledge(None)
            return
        try:
            await self._try_until_done()
            await self._confirm_claim()
        except _NotOursError as refusal:
            logger.warning("Message %s was left in the inbox: %s", self._job.message.id, refusal)
            for id in (self._job.message.id, *self._ledger.taken_ids):
                self._room.inbox.queue.untrack(id)
            return
        interrupted = isinstance(self.error, TurnInterruptedError)
        await self._conclusion.conclude(None if interrupted else self.error)

    async def pause_for_shutdown(self) -> None:
        """Close the attempt that shutting down cut short, so that it is not counted as a crash."""
        if self._claim and not self._conclusion.is_acknowledging:
            with suppress(BandError):
                await self._claim
                await self._room.client.outbox.messages.tasks.wait()
                await self._room.claims.close(self._job.message.id, ATTEMPT_PAUSED)

    async def _try_until_done(self) -> None:
        room, delays, pause, failures = self._room, generate_backoff_delays(), 0.0, 0
        while True:
            nudges = room.claims.nudges
            self._attempt = Attempt(room, self._ledger)
            try:
                await self._attempt.supervise(self._try(self._attempt, pause))
                return
            except (_NotOursError, AuthenticationError):
                raise
            except RoomExecutionStoppedError as stopped:
                if not self._is_patient:
                    raise
                if self._handler:
                    self.error = stopped
                    return
                room.claims.is_known_running, self._claim = False, None
                await room.claims.wait_for_play(nudges)
            except ProviderUnavailableError as outage:
                self._conclusion.report_outage(outage)
                if not self._is_patient:
                    raise
                pause = next(delays) + (outage.retry_after or 0)
            except Exception as error:
                if _ran_out_of_time(error) and room.client.rest.outage.is_ongoing:
                    continue  # The platform's outage is no fault of this message.
                failures += 1
                is_final = isinstance(error, LimitError | TurnInterruptedError)
                if is_final or failures >= room.context.config.max_message_retries:
                    self.error = error
                    return

    async def _try(self, attempt: Attempt, pause: float) -> None:
        room, job = self._room, self._job
        if pause:
            await asyncio.sleep(pause)
        alone = job.attempts.crash_count >= CRASHES_BEFORE_ISOLATION
        async with room.context.gate.enter(alone=alone):
            starts_early = job.was_pushed and room.claims.is_known_running and room.session.is_ready
            if not self._handler:
                attempt.wait_for(self._start_claim())
            if self._needs_no_turn():
                await attempt.wait_until_ready()
                return
            if self._past is None:
                self._past = await room.session.load(job, room.inbox.queue)
                self._ledger.posts += self._past.posts_of_turn
                self._ledger.reported = self._past.errors_of_turn
            if not starts_early:
                await attempt.wait_until_ready()
            # An earlier attempt's last send must be on the ledger before this one consults it.
            await room.client.outbox.messages.tasks.wait()
            if not self._needs_no_turn():
                await self._run_handler(attempt, self._past)

    def _needs_no_turn(self) -> bool:
        if self._room.context.watcher and not self._handler:
            return True
        message = self._job.message
        return parse_kind(message)[0] is Kind.NOTICE or message.id in self._room.session.taken_ids

    async def _run_handler(self, attempt: Attempt, past: Past) -> None:
        room, job, context = self._room, self._job, self._room.context
        if job.step is Step.GIVE_UP:
            raise TurnError(
                texts.crash_limit_exceeded(count=job.attempts.crash_count), code="crashed"
            )
        if not self._has_started:
            limit = room.budget.max_depth
            if job.depth > limit and not await follows_from_us(room.client, job.message, limit):
                job = self._ledger.job = replace(job, depth=1)
            self._has_started = True
            if refusal := room.budget.consume_turn(job.message, job.depth):
                raise LimitError(refusal, code="exchange_limit")
            self._ledger.addressee_id = room.session.handoffs.resolve_addressee(job.message)

        attempt.begin()
        tools = AgentTools(attempt, is_hub_room=room.client.id == context.hub_room_id)
        self._conclusion.tools = tools
        attributes = {"band.room.id": room.client.id, "band.message.id": job.message.id}
        with (
            attempt.clock,
            show_working(room, attempt.abort_turn),
            start_span("band.turn", attributes),
        ):
            try:
                await self._call(room.session.input_for(job.message, tools, past))
            except Exception:
                # A refused claim matters more than what the handler raised.
                await attempt.wait_until_ready()
                raise
        await attempt.wait_until_ready()

    async def _call(self, given: AgentInput) -> None:
        context = self._room.context
        chosen: AgentInput | None = given
        if context.preprocessor and not self._handler:
            event = MessageEvent(payload=self._job.message, room_id=given.room_id)
            chosen = await context.preprocessor.process(given, event, context.profile.id)
        if chosen:
            self._room.session.note_delivered(given)
            self.result = await (self._handler or context.adapter.on_event)(chosen)

    def _start_claim(self) -> asyncio.Task[None]:
        """The claim is a task of its own: cancelling a turn must not leave it in doubt."""
        if self._claim is None or self._claim.done():
            self._claim = self._room.claims.in_flight.start(self._make_claim())
        return self._claim

    async def _make_claim(self) -> None:
        claims, id = self._room.claims, self._job.message.id
        try:
            if self._must_count_crash:
                await claims.close(id, ATTEMPT_INTERRUPTED)
                self._must_count_crash = False
            number = await claims.claim(id)
        except BandApiError as refusal:
            if self._must_count_crash and refusal.status_code == 422:
                self._room.inbox.invalidate()
            raise _NotOursError(str(refusal)) from refusal
        if number > (self._attempt_number or number):
            self._room.inbox.invalidate()
            raise _NotOursError("it has been attempted before, so the inbox is read again")
        self._attempt_number = number

    async def _confirm_claim(self) -> None:
        """An interrupt can end a turn before its claim has landed, or has even been made."""
        while not self._handler:
            nudges = self._room.claims.nudges
            try:
                await asyncio.shield(self._claim or self._start_claim())
                return
            except RoomExecutionStoppedError:
                self._claim = None
                await self._room.claims.wait_for_play(nudges)


def _ran_out_of_time(error: Exception) -> bool:
    return isinstance(error, LimitError) and error.code == "timeout"
