"""An adapter, connected to the platform."""

import asyncio
import logging
import os
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass
from typing import Any, Literal, Self

from band.config import load_agent_config
from band.core.protocols import FrameworkAdapter, Preprocessor
from band.errors import BandConfigError, BandError, ConfigValueError
from band.platform.event import ParticipantAddedEvent, ParticipantRemovedEvent
from band.platform.link import CONTACTS, BandLink
from band.runtime.config import AgentConfig, SessionConfig
from band.runtime.contacts import ContactEventConfig
from band.runtime.context import AgentContext
from band.runtime.host_lock import HostLock
from band.runtime.lifecycle import Cleanup, adapter_cleanups, clean_up, start_adapter
from band.runtime.runtime import ParticipantCallbacks, Runtime, fetch_profile_and_warm_up
from band.runtime.shutdown import SHUTDOWN_TIMEOUT_SECONDS, GracefulShutdown, end_with_one_line

logger = logging.getLogger(__name__)

Connection = Literal["stopped", "connecting", "connected", "reconnecting"]


@dataclass(frozen=True)
class AgentStatus:
    """For a health check."""

    connection: Connection
    rooms: int
    queue_depth: int
    running_turns: int
    last_error: str | None


class Agent:
    """Make one with `create` or `from_config`, then `await agent.run()` or use `async with`."""

    def __init__(
        self,
        adapter: FrameworkAdapter,
        link: BandLink,
        config: AgentConfig,
        session_config: SessionConfig,
        contact_config: ContactEventConfig,
        callbacks: ParticipantCallbacks,
        preprocessor: Preprocessor | None,
    ) -> None:
        if isinstance(adapter, type) or not hasattr(adapter, "on_event"):
            raise ConfigValueError("adapter must be an instance of an adapter class.")
        self.adapter = adapter
        self.link = link
        self.config = config
        self.session_config = session_config
        self.contact_config = contact_config
        self.link.rest.timeout = self.session_config.request_timeout_seconds
        self.runtime: Runtime | None = None
        self._callbacks = callbacks
        self._preprocessor = preprocessor
        self._shutdown_timeout: float | None = SHUTDOWN_TIMEOUT_SECONDS
        self._starting: asyncio.Task[None] | None = None
        self._stopping: asyncio.Task[bool] | None = None
        self._stopped = asyncio.Event()
        self._cleanups: list[Cleanup] = []
        self._fatal_error: BandError | None = None

    @classmethod
    def create(
        cls,
        adapter: FrameworkAdapter,
        agent_id: str,
        api_key: str,
        ws_url: str | None = None,
        rest_url: str | None = None,
        config: AgentConfig | None = None,
        session_config: SessionConfig | None = None,
        contact_config: ContactEventConfig | None = None,
        on_participant_added: Callable[[str, ParticipantAddedEvent], Awaitable[None]] | None = None,
        on_participant_removed: Callable[[str, ParticipantRemovedEvent], Awaitable[None]]
        | None = None,
        preprocessor: Preprocessor | None = None,
    ) -> Self:
        """Check the settings and build the agent. Nothing is sent until it starts."""
        return cls(
            adapter,
            BandLink(
                agent_id, api_key, ws_url, rest_url, (config or AgentConfig()).conflict_policy
            ),
            config or AgentConfig(),
            session_config or SessionConfig(),
            contact_config or ContactEventConfig(),
            ParticipantCallbacks(on_participant_added, on_participant_removed),
            preprocessor,
        )

    @classmethod
    def from_config(
        cls,
        name: str,
        *,
        adapter: FrameworkAdapter,
        config_path: str | os.PathLike[str] | None = None,
        **options: Any,
    ) -> Self:
        """`create`, with the credentials and URLs that `agent_config.yaml` has under `name`."""
        return cls.create(adapter, *load_agent_config(name, config_path=config_path), **options)

    @property
    def agent_name(self) -> str:
        return (self.runtime and self.runtime.profile.name) or ""

    @property
    def agent_description(self) -> str:
        return (self.runtime and self.runtime.profile.description) or ""

    @property
    def is_running(self) -> bool:
        return self._starting is not None and self._starting.done() and self._stopping is None

    @property
    def is_contacts_subscribed(self) -> bool:
        return self.link.socket.has_joined(f"{CONTACTS}:{self.link.agent_id}")

    @property
    def status(self) -> AgentStatus:
        outages = [self.link.socket.outage, self.link.rest.outage]
        ongoing = [outage.last_error for outage in outages if outage.is_ongoing]
        workers = self.runtime.workers.values() if self.runtime and self._starting else []
        errors = [
            self._fatal_error and str(self._fatal_error),
            *ongoing,
            self.runtime and self.runtime.context.last_error,
            *(outage.last_error for outage in outages),
        ]
        connection: Connection = "stopped"
        if self._starting and not self._starting.done():
            connection = "connecting"
        elif self._starting:
            connection = "connected" if self.link.is_connected and not ongoing else "reconnecting"
        return AgentStatus(
            connection=connection,
            rooms=len(workers),
            queue_depth=sum(worker.queue_depth for worker in workers),
            running_turns=sum(worker.has_turn for worker in workers),
            last_error=next((error for error in errors if isinstance(error, str)), None),
        )

    async def __aenter__(self) -> Self:
        await self.start()
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.stop(self._shutdown_timeout)

    async def start(self) -> None:
        """Connect and join the agent's rooms. An outage is waited out; a failed start is undone."""
        if self._starting:
            logger.warning("The agent has already been started.")
            return
        self._stopped.clear()
        self.runtime = self._fatal_error = None
        starting = self._starting = asyncio.create_task(self._start())
        try:
            await asyncio.wait([starting])
            if not starting.cancelled():  # Otherwise `stop` was called meanwhile.
                starting.result()
        except BaseException as error:
            await self.stop()
            if isinstance(error, BandConfigError):
                end_with_one_line(error)
            raise

    async def stop(self, timeout: float | None = None) -> bool:
        """Give running turns `timeout` seconds, then cancel them. False if any was cancelled.

        A cancelled turn is resumed by the agent's next process.
        """
        return await asyncio.shield(self._begin_stopping(timeout))

    async def run(
        self,
        shutdown_timeout: float | None = SHUTDOWN_TIMEOUT_SECONDS,
        *,
        install_signal_handlers: bool = True,
    ) -> None:
        """Start, serve until stopped or signalled, and stop."""
        self._shutdown_timeout = shutdown_timeout
        async with self._signals(install_signal_handlers), self:
            await self.run_forever(install_signal_handlers=False)

    async def run_forever(self, *, install_signal_handlers: bool = True) -> None:
        """Returns once the agent has stopped. Raises if a refused key is what stopped it."""
        if self._starting:
            async with self._signals(install_signal_handlers):
                await self._stopped.wait()
        if self._fatal_error:
            end_with_one_line(self._fatal_error)
            raise self._fatal_error

    def _signals(self, install: bool) -> AbstractAsyncContextManager[object]:
        return GracefulShutdown(self, self._shutdown_timeout) if install else nullcontext()

    async def _start(self) -> None:
        adapter, link = self.adapter, self.link
        if self.config.single_instance:
            self._cleanups.append(HostLock(link.connection).release)
        self._cleanups.append(link.disconnect)
        profile = await fetch_profile_and_warm_up(link)
        link.rest.retry_proxy_errors = True
        context = AgentContext(adapter, link.rest, profile, self.session_config, self._preprocessor)
        self.runtime = Runtime(link, context, self.config, self.contact_config, self._callbacks)
        self.runtime.ended.add_done_callback(self._on_ended)
        await start_adapter(adapter, self.runtime, link.connection)
        await self.runtime.start()
        logger.info("%s is ready in %d room(s).", profile.name, len(self.runtime.workers))

    def _on_ended(self, ended: asyncio.Future[BandError | None]) -> None:
        self._fatal_error = ended.result()
        self._begin_stopping(None)

    def _begin_stopping(self, timeout: float | None) -> asyncio.Task[bool]:
        if self._stopping is None:
            self._stopping = asyncio.create_task(self._stop(timeout or 0))
        elif self.runtime:
            self.runtime.hurry(timeout or 0)
        return self._stopping

    async def _stop(self, timeout: float) -> bool:
        is_graceful = True
        try:
            if self._starting:
                self._starting.cancel()
                await asyncio.wait([self._starting])
            if self._starting and self.runtime:
                is_graceful = await self.runtime.stop(timeout)
                self._cleanups += adapter_cleanups(self.adapter, self.runtime.visited_rooms)
            await clean_up(self._cleanups)
        finally:
            self._starting = self._stopping = None
            self._stopped.set()
        return is_graceful
