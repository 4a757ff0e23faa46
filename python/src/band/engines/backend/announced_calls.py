"""Orders a coding agent's concurrent Band tool calls by the order of its notifications."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext, suppress

from band.concurrency import Notifier
from band.core.call_order import CallOrder, ExpectedCall
from band.tools.calls import ToolCall
from band.tools.tool import Tool

# Maximum wait for the agent's notification of a call, which can arrive after the MCP request.
ANNOUNCEMENT_TIMEOUT_SECONDS = 1.0


class AnnouncedCalls(CallOrder):
    """Tracks one session's tool call order and whether the agent sends call notifications."""

    def __init__(self, *, expects_announcements: bool) -> None:
        super().__init__()
        self._expects_announcements = expects_announcements
        self._open_calls: dict[str, ExpectedCall] = {}
        self._announcement_notifier = Notifier()

    def announce(self, call_id: str, tool: Tool, arguments: object) -> None:
        """Record a model's tool call, or update its arguments from a later notification."""
        call = ToolCall(tool.name, arguments, call_id)
        if expected_call := self._open_calls.get(call.id):
            expected_call.call = call
        else:
            expected_call = ExpectedCall(call, tool.is_read_only, self._open_calls.values())
            self._open_calls[call.id] = expected_call
            self._pending_calls.append(expected_call)
        self._announcement_notifier.notify()

    def discard(self, call_id: str) -> None:
        """Remove `call_id`, which the agent reported as finished but may not have executed."""
        if expected_call := self._open_calls.pop(call_id, None):
            expected_call.finish()
            with suppress(ValueError):
                self._pending_calls.remove(expected_call)

    def clear(self) -> None:
        for call_id in list(self._open_calls):
            self.discard(call_id)

    @asynccontextmanager
    async def acquire_announced(self, call: ToolCall) -> AsyncIterator[None]:
        """Wait until `call` is announced and its predecessors have finished.

        After an announcement times out, later calls do not wait for theirs until one matches.
        """
        with suppress(TimeoutError):
            async with asyncio.timeout(ANNOUNCEMENT_TIMEOUT_SECONDS):
                while self._expects_announcements and not self._find_match(call):
                    await self._announcement_notifier.wait()
        expected_call = self._find_match(call)
        self._expects_announcements = expected_call is not None
        async with self._run_expected(expected_call) if expected_call else nullcontext():
            yield
