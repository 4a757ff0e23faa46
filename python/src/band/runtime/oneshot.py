"""One message in, one turn, no socket: for serverless hosts and job queues."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NoReturn, Self
from uuid import uuid4
from weakref import WeakValueDictionary

from band.core.protocols import FrameworkAdapter
from band.errors import (
    BandApiError,
    BandError,
    ConfigValueError,
    ProviderUnavailableError,
    RoomExecutionStoppedError,
)
from band.generated.platform import AgentProfile, Message
from band.platform.link import BandLink
from band.platform.rest import AsyncRestClient, Json
from band.platform.room import RoomClient
from band.protocol.delivery import Step
from band.protocol.messages import get_sent_time
from band.protocol.queue import Job
from band.runtime.config import SessionConfig
from band.runtime.context import AgentContext
from band.runtime.deliver import Delivery
from band.runtime.lease import lease_name, take_lease
from band.runtime.lifecycle import adapter_cleanups, clean_up, start_adapter
from band.runtime.room_state import RoomState

TIMEOUT_SECONDS = 300.0
POLL_SECONDS = 1.0
# What a turn that has run out of time gets to report that, and then again to be put down.
GRACE_SECONDS = 5.0


class OneShotStatus(StrEnum):
    DONE = "done"
    FAILED = "failed"
    ALREADY_PROCESSED = "already_processed"
    SKIPPED_SELF = "skipped_self"
    CLEANED_UP = "cleaned_up"
    IGNORED = "ignored"


class OneShotEnvelopeError(BandError, ValueError):
    """The event cannot be read, so delivering it again will not help."""


class OneShotRetryError(BandError):
    """The message is still in the inbox. Deliver the event again later, and its turn resumes."""

    def __init__(self, reason: object, *, retry_after: float | None = None) -> None:
        super().__init__(f"{reason} Deliver the event again later.")
        self.retry_after = retry_after


class OneShotInvoker:
    """Call `startup` once, `handle_event` for each forwarded event, then `shutdown`.

    Any number of invokers may serve one agent, but not beside a connected `Agent`. Each turn, and
    each wait for the platform, gets `timeout_seconds`.
    """

    def __init__(
        self,
        *,
        link: BandLink,
        adapter: FrameworkAdapter,
        agent_id: str,
        session_config: SessionConfig | None = None,
        timeout_seconds: float = TIMEOUT_SECONDS,
    ) -> None:
        if agent_id != link.agent_id:
            raise ConfigValueError("agent_id must be the id that the link was made with.")
        if not 0 < timeout_seconds < math.inf:
            raise ConfigValueError("timeout_seconds must be a finite number above 0.")
        config = session_config or SessionConfig()
        turn_seconds = min(config.max_cycle_seconds or math.inf, timeout_seconds)
        self.link = link
        self.adapter = adapter
        self.agent_id = agent_id
        self.link.rest.timeout = config.request_timeout_seconds
        self._config = config.model_copy(update={"max_cycle_seconds": turn_seconds})
        self._timeout = timeout_seconds
        self._context: AgentContext | None = None
        self._starting = asyncio.Lock()
        self._room_locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def __aenter__(self) -> Self:
        await self.startup()
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.shutdown()

    async def startup(self) -> None:
        """Check the key and start the adapter. A failed start is undone; a repeat does nothing."""
        async with self._starting:
            if self._context:
                return
            try:
                async with _time_limit(self._timeout):
                    profile = await self.link.fetch_profile()
                self.link.rest.retry_proxy_errors = True
                host = _HostWithoutSocket(self.link.rest, profile)
                await start_adapter(self.adapter, host, self.link.connection)
            except BaseException:
                await self._clean_up()
                raise
            self._context = AgentContext(self.adapter, self.link.rest, profile, self._config)

    async def shutdown(self) -> None:
        """Stop the adapter and close the connections."""
        if self._context:
            self._context = None
            await self._clean_up()

    async def handle_event(self, body: Mapping[str, Any]) -> Json:
        """Answer the message in `{"event_type", "room_id", "payload"}`, after any older ones.

        The event only says where to look: what is answered is read from the platform's inbox.
        Raises `OneShotRetryError` if the message could not be finished now.
        """
        context = self._context
        if context is None:
            raise RuntimeError("Call startup() before handle_event().")
        if not isinstance(body, Mapping):
            raise OneShotEnvelopeError("The event must be an object. Decode its JSON first.")
        kind = body.get("event_type", "")
        if kind in ("room_removed", "room_deleted"):  # No state outlives a turn.
            room_id = body.get("room_id")
            return {"status": OneShotStatus.CLEANED_UP, "event_type": kind, "room_id": room_id}
        if kind != "message_created":
            return {"status": OneShotStatus.IGNORED, "event_type": kind}

        room_id, message = _read_envelope(body)
        status = OneShotStatus.SKIPPED_SELF
        if message.sender_id != self.agent_id:
            async with self._room_locks.setdefault(room_id, asyncio.Lock()):
                status = await _Invocation(context, room_id, message, self._timeout).run()
        return {"status": status, "room_id": room_id, "message_id": message.id}

    async def _clean_up(self) -> None:
        await clean_up([self.link.disconnect, *adapter_cleanups(self.adapter, ())])


@dataclass(frozen=True)
class _HostWithoutSocket:
    rest: AsyncRestClient
    profile: AgentProfile

    def get_room(self, room_id: str) -> RoomClient:
        return RoomClient(self.rest, self.profile, room_id)

    def watch(self, *arguments: object, **options: object) -> NoReturn:
        raise ConfigValueError("A bridge needs a connection. Run this adapter in an Agent.")

    submit = watch


class _Invocation:
    """Works through a room's inbox, oldest first, until one message has left it."""

    def __init__(
        self, context: AgentContext, room_id: str, message: Message, timeout: float
    ) -> None:
        self._id = str(uuid4())
        self._context = context
        self._room_id = room_id
        self._message = message
        self._timeout = timeout
        self._lease_seconds = timeout + 2 * GRACE_SECONDS
        self._leased_until: dict[str, float] = {}
        self._status = OneShotStatus.ALREADY_PROCESSED

    async def run(self) -> OneShotStatus:
        last_served = None
        while True:
            # Another invoker may have served the room meanwhile, so no state is carried over.
            room = RoomState(self._context, self._room_id)
            job = await self._next_job(room)
            if job is None:
                return self._status
            if job == last_served:
                raise OneShotRetryError("The platform refuses to mark a message.")
            if await self._serve(room, job):
                last_served = job
            else:
                await asyncio.sleep(POLL_SECONDS)

    async def _next_job(self, room: RoomState) -> Job | None:
        try:
            async with _time_limit(self._timeout):
                await room.inbox.catch_up()
        except BandApiError as error:
            if error.status_code != 404:
                raise
            self._status = OneShotStatus.IGNORED  # The agent has left the room.
            return None
        queue = room.inbox.queue
        is_waiting = queue.is_tracked(self._message.id) or queue.is_overflow(self._message)
        return queue.pop() if is_waiting else None

    async def _serve(self, room: RoomState, job: Job) -> bool:
        """False if the job is another invocation's."""
        delivery, id = None, job.message.id
        try:
            async with _time_limit(self._timeout + GRACE_SECONDS):
                leased = job if job.step is Step.ACKNOWLEDGE else await self._lease(room, job)
                if leased is None:
                    return False
                delivery = Delivery(room, leased, is_patient=False)
                await _run_without_socket(room, delivery)
        except ProviderUnavailableError as outage:
            raise OneShotRetryError(outage, retry_after=outage.retry_after) from outage
        except RoomExecutionStoppedError as stopped:
            raise OneShotRetryError(stopped) from stopped
        finally:
            await self._put_down(room, delivery)
        if id == self._message.id and room.inbox.queue.is_tracked(id):
            self._status = OneShotStatus.FAILED if delivery.error else OneShotStatus.DONE
        return True

    async def _lease(self, room: RoomState, job: Job) -> Job | None:
        name, now = lease_name(job), time.time()
        if job.attempts.is_open:  # Spares the room a bid that would surely lose.
            claimed = min(job.attempts.last_claim.timestamp(), now)
            self._leased_until.setdefault(name, claimed + self._lease_seconds)
        if now < self._leased_until.get(name, 0):
            return None
        outcome = await take_lease(room, job, self._id, self._lease_seconds)
        if isinstance(outcome, Job):
            self._leased_until[name] = 0
            return outcome
        self._leased_until[name] = time.time() + outcome
        return None

    async def _put_down(self, room: RoomState, delivery: Delivery | None) -> None:
        """The host may freeze the process once the call returns, so nothing is left running."""
        with suppress(TimeoutError):
            async with asyncio.timeout(GRACE_SECONDS):
                await room.client.outbox.events.tasks.wait()
                if delivery:
                    await delivery.pause_for_shutdown()
                await self._context.background.wait(POLL_SECONDS)
        await asyncio.gather(room.client.outbox.abort(), room.claims.abort())
        if room.session.has_begun:
            await self._context.adapter.on_cleanup(self._room_id)


async def _run_without_socket(room: RoomState, delivery: Delivery) -> None:
    async def look_for_answers() -> None:
        while True:
            await asyncio.sleep(POLL_SECONDS)
            await room.inbox.catch_up(lambda: room.inbox.is_awaited)

    looking = room.context.background.spawn(look_for_answers())
    try:
        await delivery.run()
    finally:
        looking.cancel()
    await room.claims.acknowledgements.wait()


@asynccontextmanager
async def _time_limit(seconds: float) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError:
        raise OneShotRetryError("The invocation ran out of time (timeout_seconds).") from None


def _read_envelope(body: Mapping[str, Any]) -> tuple[str, Message]:
    try:
        message = Message.model_validate(body.get("payload"))
        get_sent_time(message)
    except ValueError:
        raise OneShotEnvelopeError('"payload" must be a message, with its "id".') from None
    room_id = body.get("room_id") or message.chat_room_id
    if not room_id or not isinstance(room_id, str):
        raise OneShotEnvelopeError('The event must name its room in "room_id".')
    return room_id, message
