"""Orders the tool calls that a framework starts concurrently."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext, suppress

from band.tools.calls import ToolCall

# Maximum wait for a predecessor to start: a framework may silently reject or drop a call.
START_TIMEOUT_SECONDS = 5.0


class ExpectedCall:
    """A tool call that runs after `previous_calls`. Read-only calls run concurrently."""

    def __init__(
        self, call: ToolCall, is_read_only: bool, previous_calls: Iterable["ExpectedCall"]
    ) -> None:
        self.call = call
        self.is_read_only = is_read_only
        self._predecessors = [
            predecessor
            for predecessor in previous_calls
            if not (is_read_only and predecessor.is_read_only)
        ]
        self._started_event = asyncio.Event()
        self._finished_event = asyncio.Event()

    async def start(self) -> None:
        """Return once each predecessor has finished, or has not started within the timeout."""
        self._started_event.set()
        with suppress(TimeoutError):
            async with asyncio.timeout(START_TIMEOUT_SECONDS):
                for predecessor in self._predecessors:
                    await predecessor._started_event.wait()
        for predecessor in self._predecessors:
            if not predecessor._started_event.is_set():
                predecessor.finish()
            await predecessor._finished_event.wait()

    def finish(self) -> None:
        self._started_event.set()
        self._finished_event.set()


class CallOrder:
    """Runs the tool calls of each model response in the response's order."""

    def __init__(self) -> None:
        self._pending_calls: list[ExpectedCall] = []
        self._write_lock = asyncio.Lock()

    def record_expected_calls(self, calls: Sequence[tuple[ToolCall, bool]]) -> None:
        """Record one response's calls, each with whether it is read-only."""
        response_calls: list[ExpectedCall] = []
        for call, is_read_only in calls:
            response_calls.append(ExpectedCall(call, is_read_only, response_calls))
        # Prepend, because providers reuse ids and an older response may have a dropped call.
        self._pending_calls[:0] = response_calls

    def acquire(self, call: ToolCall, *, is_read_only: bool) -> AbstractAsyncContextManager[None]:
        """Wait for the predecessors of `call`. Unrecorded writes run in FIFO order."""
        if expected_call := self._find_match(call):
            return self._run_expected(expected_call)
        return nullcontext() if is_read_only else self._write_lock

    @asynccontextmanager
    async def _run_expected(self, expected_call: ExpectedCall) -> AsyncIterator[None]:
        self._pending_calls.remove(expected_call)
        try:
            await expected_call.start()
            yield
        finally:
            expected_call.finish()

    def _find_match(self, call: ToolCall) -> ExpectedCall | None:
        """Find `call` by id, then by arguments. Ids may be missing or reused, arguments coerced."""

        def score_match(expected_call: ExpectedCall) -> tuple[bool, bool]:
            return (
                expected_call.call.id == call.id,
                expected_call.call.argument_map == call.argument_map,
            )

        candidate_calls = [
            pending_call
            for pending_call in self._pending_calls
            if pending_call.call.name == call.name
        ]
        match = max(candidate_calls, key=score_match, default=None)
        return match if match and any(score_match(match)) else None
