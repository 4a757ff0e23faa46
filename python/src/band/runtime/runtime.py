"""Keeps a worker for each room that an agent is in, and routes the platform's events to them."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, cast

from band.concurrency import Tasks, wait_for_first
from band.core.protocols import Watcher
from band.core.types import AgentInput
from band.errors import AuthenticationError, BandApiError, BandError
from band.generated.platform import AgentProfile, Message, Participant
from band.platform import event as events
from band.platform.connections import KEEP_ALIVE_SECONDS
from band.platform.link import CONTACTS, CONTROL, MESSAGES, PARTICIPANTS, ROOMS, BandLink
from band.platform.outbox import PERSIST_DELAY_SECONDS
from band.platform.rest import AsyncRestClient
from band.platform.room import RoomClient
from band.runtime.config import AgentConfig
from band.runtime.contacts import ContactEventConfig, ContactEvents
from band.runtime.context import AgentContext
from band.runtime.worker import RoomWorker

logger = logging.getLogger(__name__)

# Fewer than the client's connections, so that catching up never holds up a turn.
INBOX_READS_AT_ONCE = 32
# A room's first turn sends its claim and two reads together.
WARM_CONNECTIONS = 3
FLUSH_SECONDS = 5.0


@dataclass(frozen=True)
class ParticipantCallbacks:
    added: Callable[[str, events.ParticipantAddedEvent], Awaitable[None]] | None = None
    removed: Callable[[str, events.ParticipantRemovedEvent], Awaitable[None]] | None = None


async def fetch_profile_and_warm_up(link: BandLink) -> AgentProfile:
    """Fetch the profile over several connections at once, which leaves them open."""
    others = [asyncio.create_task(link.fetch_profile()) for _ in range(WARM_CONNECTIONS - 1)]
    try:
        return await link.fetch_profile()
    except BaseException:
        for other in others:
            other.cancel()
        raise
    finally:
        await asyncio.gather(*others, return_exceptions=True)


class Runtime:
    def __init__(
        self,
        link: BandLink,
        context: AgentContext,
        config: AgentConfig,
        contacts: ContactEventConfig,
        callbacks: ParticipantCallbacks,
    ) -> None:
        self.link = link
        self.context = context
        self.workers: dict[str, RoomWorker] = {}
        self.ended: asyncio.Future[BandError | None] = asyncio.get_running_loop().create_future()
        """Done when the agent cannot go on: with the error, or None if it was superseded."""
        self._contacts = ContactEvents(self, contacts)
        self._callbacks = callbacks
        self._ignored_rooms: set[str] | None = (
            set() if config.auto_subscribe_existing_rooms else None
        )
        self._inbox_reads = asyncio.Semaphore(INBOX_READS_AT_ONCE)
        self._upkeep = Tasks()
        self._leaving = Tasks()
        self._has_started = False
        self._is_stopping = False
        self._out_of_time = asyncio.Event()

    @property
    def rest(self) -> AsyncRestClient:
        return self.link.rest

    @property
    def profile(self) -> AgentProfile:
        return self.context.profile

    @property
    def visited_rooms(self) -> list[str]:
        """The rooms in which the adapter has had a turn."""
        return [id for id, worker in self.workers.items() if worker.room.session.has_begun]

    async def start(self) -> None:
        """Returns when every room's channel is joined. Their backlogs follow."""
        self.link.listener = self._dispatch
        await asyncio.gather(self.link.connect(), self.link.subscribe_agent_rooms())
        self._keep(self._watch_link())
        self._has_started = True
        await asyncio.gather(self._find_rooms(), self._contacts.start())
        for room_id in list(self.workers):
            if room_id in self.workers:
                await self.link.subscribe_room(room_id)
        self._keep(self._resync_forever())
        self._keep(self._stay_warm())

    async def stop(self, timeout: float) -> bool:
        """The socket stays up while turns finish, because they may be waiting for answers."""
        self._is_stopping = True
        if self.context.watcher:
            for room_id in self.workers:
                self.context.watcher.on_room_left(room_id)
        workers = list(self.workers.values())
        finishing = asyncio.gather(*(worker.finish(timeout) for worker in workers))
        await wait_for_first(
            finishing, self._out_of_time.wait(), self.ended, return_exceptions=True
        )
        is_ours = not self.ended.done()
        flush_seconds = FLUSH_SECONDS if is_ours else PERSIST_DELAY_SECONDS / 2
        closed = await asyncio.gather(*(w.close(flush_seconds, is_ours=is_ours) for w in workers))
        await finishing
        await self._upkeep.cancel()
        await self._leaving.wait()
        await self.context.background.wait(min(timeout, 1))
        await self.context.background.cancel()
        return all(closed)

    def hurry(self, timeout: float) -> None:
        """Have a stop that is under way wait no more than `timeout` seconds from now."""
        asyncio.get_running_loop().call_later(timeout, self._out_of_time.set)

    async def submit[Result](
        self,
        room_id: str,
        message: Message,
        handler: Callable[[AgentInput], Awaitable[Result]],
        *,
        is_new_room: bool = False,
    ) -> Result:
        worker = self._worker(room_id)
        return cast(Result, await worker.submit(message, handler, is_new_room=is_new_room))

    def get_room(self, room_id: str) -> RoomClient:
        return self._worker(room_id).room.client

    def watch(self, watcher: Watcher) -> None:
        self.context.watcher = watcher

    def _worker(self, room_id: str) -> RoomWorker:
        worker = self._enter(room_id)
        if worker is None or self._is_stopping:
            raise BandError("The agent is stopping.")
        return worker

    def _dispatch(self, event: events.PlatformEvent[Any]) -> None:
        worker = self.workers.get(event.room_id or "")
        match event:
            case events.MessageEvent() if worker:
                worker.receive(event.payload)
            case events.SubscribedEvent():
                self._on_subscribed(event.payload, worker)
            case events.SubscriptionLostEvent() if worker and event.payload == MESSAGES:
                worker.set_online(False)
            case events.RoomAddedEvent():
                self._enter(event.payload.id)
            case events.RoomRemovedEvent():
                self._leave(event.payload.id)
            case events.ControlEvent() if event.payload.mode in ("interrupt", "stop", "play"):
                is_for_all = event.room_id is None and event.payload.scope != "room"
                for each in self.workers.values() if is_for_all else filter(None, [worker]):
                    each.control(event.payload.mode)
            case events.ParticipantAddedEvent() if worker:
                worker.room.client.roster.add(Participant.model_validate(event.raw))
                self._call_back(self._callbacks.added, event)
            case events.ParticipantRemovedEvent() if worker:
                worker.room.client.roster.remove(event.payload.id)
                self._call_back(self._callbacks.removed, event)
            case _ if isinstance(event, events.ContactEvent):
                self._contacts.receive(event)

    def _on_subscribed(self, channel: str, worker: RoomWorker | None) -> None:
        """Nothing is replayed on a join, so each one is followed by a read."""
        if channel == MESSAGES and worker:
            worker.set_online(True)
            self._keep(self._catch_up(worker))
        elif channel == PARTICIPANTS and worker:
            worker.room.client.roster.is_current = False
            if worker.room.session.has_assumed_roster:
                self._keep(worker.room.session.confirm_roster())
        elif channel == ROOMS and self._has_started:
            self._keep(self._find_rooms())
        elif channel == CONTACTS:
            self._keep(self._contacts.catch_up())
        elif channel == CONTROL:
            self.context.resume_after = asyncio.get_running_loop().time() + PERSIST_DELAY_SECONDS

    def _call_back(
        self,
        callback: Callable[[str, Any], Awaitable[None]] | None,
        event: events.PlatformEvent[Any],
    ) -> None:
        async def call() -> None:
            if callback and event.room_id:
                await callback(event.room_id, event)

        self.context.background.spawn(call())

    def _enter(self, room_id: str) -> RoomWorker | None:
        if room_id not in self.workers and not self._is_stopping:
            self.workers[room_id] = RoomWorker(self.context, room_id, self._on_fatal)
            self.link.join_room(room_id)
        return self.workers.get(room_id)

    def _leave(self, room_id: str) -> None:
        async def clean_up(worker: RoomWorker) -> None:
            await worker.close(0, is_ours=False)
            if worker.room.session.has_begun:
                await self.context.adapter.on_cleanup(room_id)

        if not self._is_stopping and (worker := self.workers.pop(room_id, None)):
            self.link.leave_room(room_id)
            if self.context.watcher:
                self.context.watcher.on_room_left(room_id)
            self._leaving.spawn(clean_up(worker))

    def _on_fatal(self, room_id: str, error: BandError) -> None:
        if isinstance(error, AuthenticationError):
            self._end(error)
        else:
            self._leave(room_id)

    def _end(self, error: BandError | None) -> None:
        if not self.ended.done():
            self.ended.set_result(error)

    def _keep(self, work: Coroutine[Any, Any, None]) -> None:
        """Run upkeep in the background. A refused key there ends the agent."""

        def check(task: asyncio.Task[None]) -> None:
            if not task.cancelled() and isinstance(error := task.exception(), AuthenticationError):
                self._end(error)

        self._upkeep.spawn(work).add_done_callback(check)

    async def _watch_link(self) -> None:
        try:
            await self.link.run_forever()
            logger.warning("Another process has connected as this agent, so this one is stopping.")
            self._end(None)
        except BandError as error:
            self._end(error)

    async def _find_rooms(self) -> None:
        """Rooms that we have left show themselves when their channel or inbox is refused."""
        ids = [room["id"] for room in await self.rest.list_all("/agent/chats")]
        if self._ignored_rooms is None:
            self._ignored_rooms = set(ids)
        for room_id in ids:
            if room_id not in self._ignored_rooms:
                self._enter(room_id)

    async def _catch_up(self, worker: RoomWorker, *, even_if_current: bool = False) -> None:
        async with self._inbox_reads:
            await worker.catch_up(even_if_current=even_if_current)

    async def _resync_forever(self) -> None:
        """A push can go missing on a healthy socket, so everything is read now and then."""
        config = self.context.config
        seconds = config.idle_resync_seconds
        while True:
            await asyncio.sleep(seconds)
            seconds = max(min(seconds * 2, config.idle_resync_max_seconds), seconds)
            with suppress(BandApiError):
                await self._find_rooms()
            for worker in list(self.workers.values()):
                await worker.catch_up(even_if_current=True)

    async def _stay_warm(self) -> None:
        while True:
            await asyncio.sleep(KEEP_ALIVE_SECONDS / 2)
            with suppress(BandApiError):
                await fetch_profile_and_warm_up(self.link)
