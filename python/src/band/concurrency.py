"""Shared asyncio helpers for waiting, cancellation and background tasks."""

import asyncio
import logging
from collections.abc import Awaitable, Coroutine
from contextlib import AbstractAsyncContextManager, suppress
from typing import Any

from band.errors import BandError

logger = logging.getLogger(__name__)

# Time that a cancelled task has to clean up before `Tasks.cancel` stops waiting for it.
CANCEL_GRACE_SECONDS = 5.0


async def wait_for_first(*awaitables: Awaitable[Any], return_exceptions: bool = False) -> Any:
    """Return the result, or raise the error, of the first of `awaitables` to complete.

    Coroutines are then cancelled and awaited; futures and tasks are not cancelled. With
    `return_exceptions`, an error or a cancellation is returned instead, as in `asyncio.gather`.
    """
    futures = [asyncio.ensure_future(awaitable) for awaitable in awaitables]
    created_tasks = [future for future in futures if future not in awaitables]
    try:
        completed_futures, _ = await asyncio.wait(futures, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in created_tasks:
            task.cancel()
        await asyncio.gather(*created_tasks, return_exceptions=True)
    first_done = next(future for future in futures if future in completed_futures)
    try:
        return first_done.result()
    except (Exception, asyncio.CancelledError) as error:
        if return_exceptions:
            return error
        raise


class Tasks:
    """A set of background tasks. Unlike in `asyncio.TaskGroup`, a failure cancels no other task."""

    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[Any]] = set()

    def __len__(self) -> int:
        return len(self._tasks)

    def start[T](self, coroutine: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Run `coroutine` as a task. The caller must handle its result or exception."""
        task = asyncio.create_task(coroutine)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def spawn[T](self, coroutine: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Run `coroutine` as a task and log its exception, if any."""
        task = self.start(coroutine)
        task.add_done_callback(self._log_failure)
        return task

    async def finish[T](self, coroutine: Coroutine[Any, Any, T]) -> T:
        """Await `coroutine`, which continues in the background if the caller is cancelled."""
        return await asyncio.shield(self.start(coroutine))

    def _log_failure(self, task: asyncio.Task[Any]) -> None:
        if task.cancelled() or (error := task.exception()) is None:
            return
        if isinstance(error, BandError):
            logger.warning("%s", error)
        else:
            logger.error("A background task failed", exc_info=error)

    async def wait(self, timeout: float | None = None) -> bool:
        """Wait up to `timeout` seconds for the current tasks. Return whether all completed."""
        other_tasks = self._tasks - {asyncio.current_task()}
        return not other_tasks or not (await asyncio.wait(other_tasks, timeout=timeout))[1]

    async def cancel(self) -> None:
        for task in self._tasks - {asyncio.current_task()}:
            task.cancel()
        await self.wait(CANCEL_GRACE_SECONDS)


class Notifier:
    """`notify` resolves pending `wait` calls only. Later calls block until the next `notify`."""

    def __init__(self) -> None:
        self._event = asyncio.Event()

    def notify(self) -> None:
        self._event.set()
        self._event.clear()

    async def wait(self, timeout: float | None = None) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                await self._event.wait()


class Scope[T]:
    """Keeps an async context manager open in a dedicated task.

    Libraries built on anyio must exit a context in the task that entered it, but a room's scope
    is opened by one turn's task and closed later by another task.
    """

    def __init__(self, manager: AbstractAsyncContextManager[T]) -> None:
        self._enter_future: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._close_requested = asyncio.Event()
        self._task = asyncio.create_task(self._run_manager(manager))

    async def _run_manager(self, manager: AbstractAsyncContextManager[T]) -> None:
        async with manager as value:
            self._enter_future.set_result(value)
            await self._close_requested.wait()

    @property
    def has_ended(self) -> bool:
        return self._task.done()

    async def get_value(self) -> T:
        """Return the value that the context manager yields, or raise its `__aenter__` error."""
        if not self._enter_future.done():
            await wait_for_first(self._enter_future, self._task)
        return self._enter_future.result()

    async def close(self) -> None:
        self._close_requested.set()
        if not self._enter_future.done():
            self._task.cancel()
        await asyncio.wait([self._task])
        error = None if self._task.cancelled() else self._task.exception()
        if error and self._enter_future.done():
            raise error
