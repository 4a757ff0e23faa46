"""The indicator that shows people an agent is working."""

import asyncio
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from band.errors import BandError, RoomExecutionStoppedError
from band.protocol.truncation import to_json
from band.runtime.room_state import RoomState

# A quicker turn shows nothing, and so costs no requests.
SHOW_AFTER_SECONDS = 0.5


@contextmanager
def show_working(room: RoomState, on_stopped: Callable[[BandError], None]) -> Iterator[None]:
    """Show the indicator while the block runs. Its answers also reveal a stop that was missed."""
    if not room.context.config.enable_working_state:
        yield
        return
    done = asyncio.Event()
    timer = asyncio.get_running_loop().call_later(
        SHOW_AFTER_SECONDS,
        lambda: room.context.background.spawn(_keep_alive(room, done, on_stopped)),
    )
    try:
        yield
    finally:
        timer.cancel()
        done.set()


async def _keep_alive(
    room: RoomState, done: asyncio.Event, on_stopped: Callable[[BandError], None]
) -> None:
    config, loop = room.context.config, asyncio.get_running_loop()
    deadline = loop.time() + (config.max_working_state_seconds or math.inf)
    while not done.is_set() and loop.time() < deadline:
        if await _report(room, working=True) is False and not done.is_set():
            on_stopped(RoomExecutionStoppedError(room.client.id))
        with suppress(TimeoutError):
            wait = min(config.working_keep_alive_seconds, deadline - loop.time())
            await asyncio.wait_for(done.wait(), wait)
    await _report(room, working=False)


async def _report(room: RoomState, *, working: bool) -> object:
    """What the platform says the state is, or None. The indicator is never worth a retry."""
    with suppress(BandError, ValueError, LookupError):
        response = await room.client.rest.request(
            "POST",
            f"{room.client.path}/activity",
            content=to_json({"working": working}).encode(),
            timeout=room.context.config.working_request_timeout_seconds,
            retry_timeout=0,
        )
        return response.json()["data"]["working"]
    return None
