"""Telling the platform how a room's messages are getting on."""

import logging
from collections.abc import Awaitable, Callable

from band.concurrency import Notifier, Tasks
from band.errors import BandApiError, RoomExecutionStoppedError
from band.platform.room import RoomClient
from band.runtime.config import SessionConfig

logger = logging.getLogger(__name__)


class Claims:
    """Claims and acknowledgements. The platform refuses both with 204 while a room is stopped."""

    def __init__(self, room: RoomClient, config: SessionConfig) -> None:
        self._room = room
        self._probe_seconds = config.stopped_resync_seconds or config.idle_resync_seconds
        self._nudged = Notifier()
        self.nudges = 0
        self.is_known_running = False
        self.in_flight = Tasks()
        self.acknowledgements = Tasks()

    def nudge(self) -> None:
        """Something suggests that a stop has been lifted; a play may have been missed."""
        self.nudges += 1
        self._nudged.notify()

    async def wait_for_play(self, nudges_before_refusal: int) -> None:
        if self.nudges == nudges_before_refusal:
            await self._nudged.wait(self._probe_seconds)

    async def claim(self, message_id: str) -> int:
        """Open an attempt, or confirm the open one, and return its number."""
        return int((await self._mark(message_id, "processing")).get("attempt_number") or 1)

    async def close(self, message_id: str, error: str | None = None) -> None:
        """Close the open attempt, as failed if there is an `error`. Raises if it is refused."""
        if error is None:
            await self._mark(message_id, "processed")
        else:
            await self._mark(message_id, "failed", {"error": error})

    async def acknowledge(self, message_id: str, error: str | None = None) -> None:
        """`close`, waiting out a stop."""
        try:
            await self.outlast_stop(lambda: self.close(message_id, error))
        except BandApiError as refusal:
            # Most often an earlier try landed and its answer was lost. Never claim again.
            logger.info("Acknowledging message %s was refused: %s", message_id, refusal)

    async def outlast_stop(self, write: Callable[[], Awaitable[object]]) -> None:
        """Make a write, and if the room is stopped, make it again on play."""
        while True:
            nudges = self.nudges
            try:
                await write()
                return
            except RoomExecutionStoppedError:
                await self.wait_for_play(nudges)

    async def abort(self) -> None:
        await self.in_flight.cancel()
        await self.acknowledgements.cancel()

    async def _mark(
        self, message_id: str, state: str, body: dict[str, str] | None = None
    ) -> dict[str, int]:
        path = f"{self._room.path}/messages/{message_id}/{state}"
        answer: dict[str, int] | None = await self._room.rest.post(path, body, repeatable=True)
        if answer is None:
            self.is_known_running = False
            raise RoomExecutionStoppedError(self._room.id)
        if state == "processing":
            self.is_known_running = True
        return answer
