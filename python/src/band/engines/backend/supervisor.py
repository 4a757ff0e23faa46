"""The lifecycle of a room's agent process: lazy start, idle timeout and a process limit."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from typing import Any, Protocol

from band.concurrency import Scope, Tasks
from band.engines.backend.config import BackendConfig

logger = logging.getLogger(__name__)


class Backend(Protocol):
    """A coding agent process that hosts one room's session."""

    @property
    def session_id(self) -> str:
        """The session id. If it differs from `resume_id`, the prompt includes the room history."""

    @property
    def is_alive(self) -> bool:
        """If False, the process is restarted for the next turn."""

    async def run(self, prompt: str) -> None:
        """Run one turn, and write its output to `session.stream`.

        Raise `TurnError` to report a failure to the room. Any other error also stops the process.
        """

    async def interrupt(self) -> None:
        """Make `run` return. After a timeout, `run` is cancelled and the process is stopped."""


class ProcessPool:
    """Limits an adapter's process count by evicting the process that has been idle longest."""

    def __init__(self, max_processes: int) -> None:
        self._max_processes = max_processes
        self._semaphore = asyncio.Semaphore(max_processes)
        self._first_start_lock = asyncio.Lock()
        self._has_started_one = False
        self._supervisors: dict[ProcessSupervisor[Any], None] = {}

    @asynccontextmanager
    async def run[BackendT: Backend](
        self, backend_context: AbstractAsyncContextManager[BackendT]
    ) -> AsyncIterator[BackendT]:
        async with self._semaphore, AsyncExitStack() as stack:
            yield await self._start_backend(lambda: stack.enter_async_context(backend_context))

    async def _start_backend[BackendT: Backend](
        self, start_backend: Callable[[], Awaitable[BackendT]]
    ) -> BackendT:
        """Start the first process exclusively: it may create shared files, as OpenCode does."""
        async with self._first_start_lock:
            if not self._has_started_one:
                backend = await start_backend()
                self._has_started_one = True
                return backend
        return await start_backend()

    def update_supervisor(self, supervisor: "ProcessSupervisor[Any]") -> None:
        """Record that `supervisor` started, became idle or stopped, and evict if over the limit."""
        self._supervisors.pop(supervisor, None)
        if supervisor.is_started:
            self._supervisors[supervisor] = None
        idle_supervisor = next(
            (candidate for candidate in self._supervisors if candidate.is_idle), None
        )
        if idle_supervisor and len(self._supervisors) > self._max_processes:
            idle_supervisor.stop()


class ProcessSupervisor[BackendT: Backend]:
    def __init__(
        self,
        start_backend: Callable[[], AbstractAsyncContextManager[BackendT]],
        pool: ProcessPool,
        config: BackendConfig,
    ) -> None:
        self._start_backend = start_backend
        self._process_pool = pool
        self._config = config
        self._backend_scope: Scope[BackendT] | None = None
        self._reference_count = 0
        self._idle_timer: asyncio.TimerHandle | None = None
        self._start_lock = asyncio.Lock()
        self._background_tasks = Tasks()

    @property
    def is_started(self) -> bool:
        return self._backend_scope is not None

    @property
    def is_idle(self) -> bool:
        return not self._reference_count

    @asynccontextmanager
    async def acquire_backend(self) -> AsyncIterator[BackendT]:
        """Yield the backend, starting it if needed. The idle timeout is suspended in this block."""
        self._acquire_reference()
        try:
            async with self._start_lock:
                backend = await self._ensure_backend()
            yield backend
        finally:
            self._release_reference()

    def abort_turn(self, backend: BackendT, run_task: asyncio.Task[None]) -> None:
        """Interrupt a cancelled turn in the background. The next turn waits for the interrupt."""
        self._acquire_reference()
        self._background_tasks.spawn(self._interrupt_turn(backend, run_task))

    def stop(self) -> None:
        """Stop the process in the background. Its pool slot is released when it exits."""
        backend_scope, self._backend_scope = self._backend_scope, None
        if backend_scope:
            self._background_tasks.spawn(backend_scope.close())
            self._process_pool.update_supervisor(self)

    async def close(self) -> None:
        try:
            await self._wait_for_background_tasks()
        finally:
            self.stop()
            if self._idle_timer:
                self._idle_timer.cancel()
        await self._wait_for_background_tasks()

    async def _ensure_backend(self) -> BackendT:
        await self._wait_for_background_tasks()
        if self._backend_scope and (
            self._backend_scope.has_ended or not (await self._backend_scope.get_value()).is_alive
        ):
            self.stop()
            await self._wait_for_background_tasks()
        if self._backend_scope is None:
            self._backend_scope = Scope(self._process_pool.run(self._start_backend()))
            self._process_pool.update_supervisor(self)
        try:
            return await self._backend_scope.get_value()
        except Exception:
            self.stop()
            raise

    async def _interrupt_turn(self, backend: BackendT, run_task: asyncio.Task[None]) -> None:
        try:
            async with asyncio.timeout(self._config.turn_settle_timeout_s):
                if not run_task.done():
                    await backend.interrupt()
                await asyncio.gather(run_task, return_exceptions=True)
        except Exception as error:
            logger.warning(
                "Stopping a coding agent that did not finish within turn_settle_timeout_s: %r",
                error,
            )
            run_task.cancel()
            self.stop()
        finally:
            self._release_reference()

    async def _wait_for_background_tasks(self) -> None:
        while self._background_tasks:  # A task can spawn another task.
            await self._background_tasks.wait()
            await asyncio.sleep(0)

    def _acquire_reference(self) -> None:
        self._reference_count += 1
        if self._idle_timer:
            self._idle_timer.cancel()

    def _release_reference(self) -> None:
        self._reference_count -= 1
        if self.is_idle and self.is_started:
            if idle_timeout_seconds := self._config.idle_timeout_s:
                self._idle_timer = asyncio.get_running_loop().call_later(
                    idle_timeout_seconds, self.stop
                )
            self._process_pool.update_supervisor(self)
