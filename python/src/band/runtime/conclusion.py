"""The end of a turn: telling the room and the sender what went wrong, then acknowledging."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress

from band.errors import (
    BandApiError,
    BandError,
    LimitError,
    ProviderUnavailableError,
    RoomExecutionStoppedError,
    TurnError,
)
from band.generated import texts
from band.generated.platform import Participant
from band.protocol.mentions import is_same_text
from band.protocol.messages import Kind, parse_kind
from band.runtime.attempt import Ledger
from band.runtime.history import TAKEN_KEY
from band.runtime.room_state import RoomState
from band.tools.agent_tools import AgentTools
from band.tools.chat import AgentFailure, build_failure_event

logger = logging.getLogger(__name__)

# So many ids fit in one event's metadata.
TAKEN_IDS_PER_EVENT = 1000
# Past this, the room waits for its events and acknowledgements to catch up.
MAX_PENDING_ACKNOWLEDGEMENTS = 32


def describe(error: Exception) -> AgentFailure:
    """What the room may know. Only our own errors have text that is fit for it."""
    if isinstance(error, TurnError):
        provider = error.provider or texts.RUNTIME_PROVIDER
        return AgentFailure(provider, str(error), error.code, error.detail)
    if isinstance(error, BandError):
        return AgentFailure(texts.RUNTIME_PROVIDER, str(error))
    return AgentFailure(texts.RUNTIME_PROVIDER, texts.turn_crashed(error=type(error).__name__))


class Conclusion:
    def __init__(self, room: RoomState, ledger: Ledger, *, is_local: bool) -> None:
        self._room = room
        self._ledger = ledger
        self._message = ledger.job.message
        self._outbox = room.client.outbox
        self._is_local = is_local
        self._has_reported_outage = False
        self.tools: AgentTools | None = None
        """The tools of the latest attempt, if a handler ran."""
        self.is_acknowledging = False

    def report_outage(self, outage: ProviderUnavailableError) -> None:
        if not self._has_reported_outage:
            self._has_reported_outage = True
            text = texts.provider_paused(reason=outage)
            self._report(TurnError(text, provider=outage.provider, code=outage.code), None)

    async def conclude(self, error: Exception | None) -> None:
        await self._outbox.messages.tasks.wait()
        text = None
        if error:
            text, metadata = build_failure_event(describe(error))
            if self._note(error, text, self.tools):
                await self._insist(lambda: self._outbox.send_event("error", text, metadata))
        await self._notify_sender(error, text)
        if self.tools and (work := self.tools.turn.detached_task) and not error:
            self._room.context.background.spawn(self._judge_after(work, self.tools))
        if self._ledger.taken_ids:
            await self._record_taken()
        await self.acknowledge(text)
        if self._ledger.taken_ids:
            await asyncio.gather(*map(self._acknowledge_taken, self._ledger.taken_ids))

    async def acknowledge(self, error_text: str | None) -> None:
        """A success is acknowledged in the background, once its events have been posted."""
        if self._is_local:
            return
        self.is_acknowledging = True
        pending = self._room.claims.acknowledgements
        landed = pending.spawn(self._close(self._message.id, error_text))
        # After a crash, a message still open behind a later claim is taken to have succeeded.
        if error_text is not None or len(pending) > MAX_PENDING_ACKNOWLEDGEMENTS:
            await asyncio.shield(landed)

    async def _close(self, id: str, error_text: str | None) -> None:
        await self._outbox.events.tasks.wait()
        await self._room.claims.acknowledge(id, error_text)
        self._room.inbox.queue.mark_finished(id)

    async def _insist(self, post: Callable[[], Awaitable[object]]) -> None:
        """A stop delays what a turn owes the room, as it does the acknowledgement."""
        with suppress(BandApiError, RoomExecutionStoppedError):
            await (post() if self._is_local else self._room.claims.outlast_stop(post))

    def _report(self, error: Exception, tools: AgentTools | None) -> None:
        content, metadata = build_failure_event(describe(error))
        if self._note(error, content, tools):
            self._outbox.queue_event("error", content, metadata)

    def _note(self, error: Exception, content: str, tools: AgentTools | None) -> bool:
        """Log a failure, and say whether the room has yet to hear of it."""
        context, budget = self._room.context, self._room.budget
        context.last_error = content
        if isinstance(error, LimitError) and error.code == "exchange_limit":
            if budget.is_reported:
                return False
            budget.is_reported = True
        cause = error.__cause__ if isinstance(error, BandError) else error
        logger.error("A turn in room %s failed: %s", self._room.client.id, content, exc_info=cause)
        is_reported = tools is not None and tools.turn.failure_reported
        is_news = not is_reported and content not in self._ledger.reported
        return is_news and context.config.report_turn_failures_to_room

    async def _notify_sender(self, error: Exception | None, text: str | None) -> None:
        """Agents do not receive events, so one that would wait in vain gets a notice."""
        message, kind = self._message, parse_kind(self._message)[0]
        if message.sender_type != "Agent" or kind is Kind.NOTICE or self._is_local:
            return
        if kind is Kind.QUESTION:
            may_answer_later = self.tools is not None and self.tools.turn.is_detached
            was_taken = message.id in self._room.session.taken_ids
            if not (text or self._ledger.has_replied or may_answer_later or was_taken):
                text = texts.ASK_DECLINED
        elif isinstance(error, LimitError):
            return  # An agent that is not ours might answer it, and the exchange would go on.
        notice, sender = Kind.NOTICE.add_marker(text or ""), Participant(id=message.sender_id)
        if text and not any(is_same_text(post.content, notice, ()) for post in self._ledger.posts):
            await self._insist(lambda: self._outbox.send(notice, [sender]))

    async def _record_taken(self) -> None:
        """If a crash comes before the answers are acknowledged, this says they were dealt with."""
        ids = list(self._ledger.taken_ids)
        for start in range(0, len(ids), TAKEN_IDS_PER_EVENT):
            some = ids[start : start + TAKEN_IDS_PER_EVENT]
            self._outbox.queue_event(
                "task", texts.answers_consumed(count=len(some)), {TAKEN_KEY: some}
            )
        await self._outbox.events.tasks.wait()

    async def _acknowledge_taken(self, id: str) -> None:
        """Claimed before the next turn is, which must stay the room's latest claim."""
        claims = self._room.claims
        try:
            await claims.claim(id)
        except (BandApiError, RoomExecutionStoppedError):
            self._room.session.taken_ids |= {id}
            self._room.inbox.queue.untrack(id)
        else:
            claims.acknowledgements.spawn(self._close(id, None))

    async def _judge_after(self, work: Awaitable[object], tools: AgentTools) -> None:
        try:
            await work
            if not tools.turn.complete:
                raise TurnError(texts.MISSING_REPLY)
        except Exception as error:
            self._report(error, tools)
