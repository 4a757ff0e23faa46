"""An event that works across threads and event loops, since the model may run in a thread."""

import asyncio
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress


class Latch:
    """A one-shot event. Any thread can call `open`, and any event loop can await `wait`."""

    def __init__(self) -> None:
        self._future: Future[None] = Future()
        # A running future cannot be cancelled, so cancelling one waiter does not affect others.
        self._future.set_running_or_notify_cancel()

    def open(self) -> None:
        with suppress(InvalidStateError):
            self._future.set_result(None)

    async def wait(self) -> None:
        await asyncio.wrap_future(self._future)
