"""Dispatches tool calls from a framework's threads, event loops or servers to a turn."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import CancelledError, Future
from typing import Self

from band.concurrency import Tasks
from band.core.turn import Turn
from band.errors import RoomExecutionStoppedError, TurnError
from band.tools.calls import ToolCall, ToolResult


class TurnDispatcher:
    """Thread-safe entry point to one turn, open inside `async with`.

    A framework may keep running after the turn ends. Its calls then raise `CancelledError`, which
    the framework does not catch, and never reach a later turn.
    """

    def __init__(self, turn: Turn) -> None:
        self.turn = turn
        self._loop = asyncio.get_running_loop()
        self._tasks = Tasks()
        self._is_open = False

    async def __aenter__(self) -> Self:
        self._is_open = True
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        self._is_open = False
        await self._tasks.cancel()

    async def run[Result](self, operation: Callable[[], Awaitable[Result]]) -> Result:
        """Await `operation` on the agent's event loop. Can be called from any event loop."""
        return await asyncio.wrap_future(self._submit_operation(operation))

    async def call_tool(self, call: ToolCall) -> ToolResult:
        return await self.run(lambda: self.turn.call_in_order(call))

    def call_from_thread(self, call: ToolCall) -> ToolResult:
        try:
            return self._submit_operation(lambda: self.turn.call(call)).result()
        except CancelledError:  # This `CancelledError` subclasses `Exception`, unlike asyncio's.
            raise asyncio.CancelledError from None

    def _submit_operation[Result](
        self, operation: Callable[[], Awaitable[Result]]
    ) -> Future[Result]:
        async def run_guarded_operation() -> Result:
            try:
                return await operation()
            except (RoomExecutionStoppedError, TurnError) as error:
                self.turn.tools.scope.abort_turn(error)  # A framework would catch `error`.
                raise asyncio.CancelledError from error

        async def start_task() -> Result:
            if not self._is_open:
                raise asyncio.CancelledError
            return await self._tasks.start(run_guarded_operation())

        if self._loop.is_closed():
            raise asyncio.CancelledError
        return asyncio.run_coroutine_threadsafe(start_task(), self._loop)
