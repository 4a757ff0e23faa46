"""What an agent's rooms share."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from band.concurrency import Notifier, Tasks
from band.core.protocols import FrameworkAdapter, Preprocessor, Watcher
from band.generated.platform import AgentProfile
from band.platform.rest import AsyncRestClient
from band.protocol.held_secrets import hold_environment_keys
from band.runtime.config import SessionConfig


class TurnGate:
    """Turns run side by side, except one that is suspected of killing the process."""

    def __init__(self) -> None:
        self._entry = asyncio.Lock()
        self._left = Notifier()
        self._running = 0

    @asynccontextmanager
    async def enter(self, *, alone: bool) -> AsyncIterator[None]:
        async with self._entry:
            if alone:
                while self._running:
                    await self._left.wait()
                yield
                return
        self._running += 1
        try:
            yield
        finally:
            self._running -= 1
            self._left.notify()


@dataclass
class AgentContext:
    adapter: FrameworkAdapter
    rest: AsyncRestClient
    profile: AgentProfile
    config: SessionConfig
    preprocessor: Preprocessor | None = None
    gate: TurnGate = field(default_factory=TurnGate)
    background: Tasks = field(default_factory=Tasks)
    """Work that nothing waits for, such as the working indicator and callbacks."""
    watcher: Watcher | None = None
    hub_room_id: str | None = None
    last_error: str | None = None
    resume_after: float = 0.0
    """On the loop's clock: until then, a process that we replaced may still be finishing."""

    def __post_init__(self) -> None:
        hold_environment_keys()
